//! YAML and JSON inventories, and what `ansible-inventory --list` prints, which differs only in listing names.

use kjinja_core::source::{At, Error, ErrorKind, Result, Span};
use kjinja_core::value::Value;
use kjinja_core::yaml::Node;

use super::groups::GroupId;
use super::{HostId, Inventory, address};

pub(super) fn read(inventory: &mut Inventory, root: &Node) -> Result<()> {
    let host_variables = root.get("_meta").and_then(|meta| meta.get("hostvars"));
    let mut reader = TreeReader { inventory, is_listing: host_variables.is_some() };
    for (name, body) in root.entries() {
        if !(reader.is_listing && name.as_str() == Some("_meta")) {
            reader.group(name, Some(body))?;
        }
    }
    for (name, variables) in host_variables.map_or(&[][..], Node::entries) {
        if let Some(&host) = name.as_str().and_then(|name| inventory.host_ids.get(name)) {
            set_variables(inventory, host, variables)?;
        }
    }
    Ok(())
}

/// As YAML, but `children` is a list of names.
pub(super) fn read_toml(inventory: &mut Inventory, root: &Node) -> Result<()> {
    let mut reader = TreeReader { inventory, is_listing: true };
    for (name, body) in root.entries() {
        reader.group(name, Some(body))?;
    }
    Ok(())
}

struct TreeReader<'a> {
    inventory: &'a mut Inventory,
    is_listing: bool,
}

fn invalid(message: String, span: &Span) -> Error {
    Error::new(ErrorKind::InvalidInventory, message).at(span)
}

fn name_of<'a>(node: &'a Node, whose: &str) -> Result<&'a str> {
    node.as_str().filter(|name| !name.is_empty()).ok_or_else(|| {
        invalid(format!("a {whose}'s name must be text, but YAML reads this as {}", node.describe()), &node.span)
            .help("put it in quotes")
    })
}

impl TreeReader<'_> {
    fn group(&mut self, name: &Node, body: Option<&Node>) -> Result<Option<GroupId>> {
        let body = body.filter(|body| !body.is_null());
        if let Some(body) = body.filter(|body| !(body.is_map() || self.is_listing && body.is_list())) {
            let message =
                format!("Ansible skips `{}`: a group is a dict, and this is {}", name.span.text(), body.describe());
            self.inventory
                .skipped
                .push(invalid(message, &name.span).help("list a group's hosts as the keys of its `hosts`"));
            return Ok(None);
        }
        let group = self.inventory.declare_group(name_of(name, "group")?, Some(&name.span)).at(&name.span)?;
        for host in body.map_or(&[][..], Node::items) {
            self.hosts(group, host, None)?;
        }
        for (key, section) in body.map_or(&[][..], Node::entries) {
            match key.as_str() {
                Some("vars") => {
                    for (name, value) in self.entries(key, section)? {
                        let Some(text) = name.as_str() else { continue };
                        let value = value.map_or(Value::None, Node::to_value);
                        self.inventory.set_group_variable(group, text, value, &name.span)?;
                    }
                }
                Some("children") => {
                    for (name, body) in self.entries(key, section)? {
                        if let Some(child) = self.group(name, body)? {
                            self.inventory.add_child(group, child).at(&name.span)?;
                        }
                    }
                }
                Some("hosts") => {
                    for (pattern, variables) in self.entries(key, section)? {
                        self.hosts(group, pattern, variables)?;
                    }
                }
                _ => {
                    let message = format!(
                        "Ansible skips `{}`: a group holds only `hosts`, `vars` and `children`",
                        key.span.text()
                    );
                    self.inventory.skipped.push(invalid(message, &key.span).help("move it below one of them"));
                }
            }
        }
        Ok(Some(group))
    }

    /// The names in a group's section, each with what it holds. A bare name stands for itself.
    fn entries<'n>(&mut self, key: &Node, section: &'n Node) -> Result<Vec<(&'n Node, Option<&'n Node>)>> {
        if section.is_map() || section.is_null() {
            Ok(section.entries().iter().map(|(name, body)| (name, Some(body))).collect())
        } else if self.is_listing && section.is_list() {
            Ok(section.items().iter().map(|name| (name, None)).collect())
        } else if let Some(text) = section.as_str() {
            if key.as_str() == Some("vars") && text.contains([':', '=']) {
                let message = "Ansible takes all of this for the name of one variable".to_owned();
                let help = "write `name: value`, with an ordinary space after the colon";
                self.inventory.skipped.push(invalid(message, &section.span).help(help));
            }
            Ok(vec![(section, None)])
        } else {
            Err(invalid(format!("`{}` must be a dict, but this is {}", key.span.text(), section.describe()), &key.span)
                .help("write each entry as `name:`, with no dash before it"))
        }
    }

    fn hosts(&mut self, group: GroupId, pattern: &Node, variables: Option<&Node>) -> Result<()> {
        let (text, span) = (name_of(pattern, "host")?, &pattern.span);
        if text.contains(char::is_whitespace) && !self.is_listing {
            let message = "Ansible takes all of this for the name of one host".to_owned();
            self.inventory.skipped.push(invalid(message, span).help("end each host's name with a colon"));
        }
        let (text, port) = address::split_port(text);
        for name in address::expand(text, &self.inventory.budget).at(span)? {
            let host = self.inventory.declare_host(&name, port, Some(span)).at(span)?;
            self.inventory.join(host, group)?;
            if let Some(variables) = variables {
                set_variables(self.inventory, host, variables)?;
            }
        }
        Ok(())
    }
}

fn set_variables(inventory: &mut Inventory, host: HostId, variables: &Node) -> Result<()> {
    let is_empty =
        variables.is_null() || variables.as_str() == Some("") || (variables.is_list() && variables.items().is_empty());
    if !variables.is_map() && !is_empty {
        let message = format!("a host's variables must be a dict, but this is {}", variables.describe());
        return Err(invalid(message, &variables.span).help("write each below the host as `name: value`"));
    }
    for (name, value) in variables.entries() {
        let (Some(text), value) = (name.as_str(), value.to_value()) else { continue };
        inventory.budget.spend(value.holds().weight() * 8).at(&name.span)?;
        inventory.set_host_variable(host, text, value, &name.span);
    }
    Ok(())
}
