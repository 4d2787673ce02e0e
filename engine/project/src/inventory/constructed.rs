//! The `constructed` plugin: variables and groups computed from what earlier sources gave each host.

use std::rc::Rc;

use kjinja_core::source::{At, Error, ErrorKind, Result, Snippet, bail};
use kjinja_core::value::{Layer, Name, Rung, Value, ops};
use kjinja_core::yaml::{Loader, Node};
use kjinja_plugins::to_bool;

use super::groups::sanitized;
use super::{HostId, Inventory, InventoryEvaluator};

struct ConstructedPlugin<'a> {
    evaluator: &'a dyn InventoryEvaluator,
    /// Whether a condition must be a boolean.
    has_strict_conditions: bool,
    /// Set when `group_vars` and `host_vars` count too.
    loader: Option<&'a Loader>,
    is_strict: bool,
    has_leading_separator: bool,
}

/// An entry of `compose`, `groups` or `keyed_groups`, with its expression parsed once for all hosts.
type ConstructedEntry<'a> = (&'a Node, Rc<Snippet>);

pub(super) fn read(
    inventory: &mut Inventory,
    root: &Node,
    loader: &Loader,
    evaluator: &dyn InventoryEvaluator,
) -> Result<()> {
    let plugin = ConstructedPlugin {
        evaluator,
        has_strict_conditions: inventory.dialect.strict_conditionals,
        loader: flag(root, "use_vars_plugins").unwrap_or(false).then_some(loader),
        is_strict: flag(root, "strict").unwrap_or(false),
        has_leading_separator: flag(root, "leading_separator").unwrap_or(true),
    };
    let named =
        |key: &str| root.get(key).map_or(&[][..], Node::entries).iter().map(|(name, source)| (name, snippet(source)));
    let composed: Vec<ConstructedEntry> = named("compose").collect();
    let conditional: Vec<ConstructedEntry> =
        named("groups").map(|(name, condition)| (name, plugin.as_boolean(condition))).collect();
    let keyed = root.get("keyed_groups").map_or(&[][..], Node::items).iter().map(|entry| match entry.get("key") {
        Some(key) => Ok((entry, snippet(key))),
        None => Err(Error::new(ErrorKind::InvalidInventory, "each of `keyed_groups` needs a `key`").at(&entry.span)),
    });
    let keyed: Vec<ConstructedEntry> = keyed.collect::<Result<_>>()?;

    for host in (0..inventory.hosts.len() as u32).map(HostId) {
        let layers = plugin.variables(inventory, host)?;
        for (name, expression) in &composed {
            if let Some(value) = plugin.tolerate(evaluator.expression(expression, &layers).at(&name.span))? {
                inventory.set_host_variable(host, &text(name), value, &name.span);
            }
        }
        let layers = plugin.variables(inventory, host)?;
        for (name, condition) in &conditional {
            if plugin.tolerate(plugin.holds(condition, &layers).at(&name.span))? == Some(true) {
                let group = inventory.declare_group(&sanitized(&text(name)), Some(&name.span))?;
                inventory.join(host, group)?;
            }
        }
        for (entry, key) in &keyed {
            plugin.add_keyed_groups(inventory, host, entry, key, &layers).at(&entry.span)?;
        }
    }
    Ok(())
}

fn text(node: &Node) -> String {
    node.as_str().map_or_else(|| node.to_value().to_text(), str::to_owned)
}

fn snippet(node: &Node) -> Rc<Snippet> {
    Snippet::new(text(node), Some(node.span.clone()))
}

fn flag(map: &Node, key: &str) -> Option<bool> {
    to_bool(map.get(key)?.as_scalar()?)
}

impl ConstructedPlugin<'_> {
    /// Unless the plugin is strict, a rule that fails is passed over.
    fn tolerate<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        match outcome {
            Err(error) if !self.is_strict && !error.is_fatal() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn variables(&self, inventory: &Inventory, host: HostId) -> Result<Vec<Rc<Layer>>> {
        let (mut layers, mut own) = (inventory.layers_so_far(host, self.loader)?, Layer::default());
        for (name, value) in [
            ("inventory_hostname", inventory.name(host).clone().into()),
            ("inventory_hostname_short", inventory.short_name(host).into()),
            ("group_names", inventory.group_names(host)),
        ] {
            own.set(Name::new(name), value, None, Rung::Magic);
        }
        layers.push(Rc::new(own));
        Ok(layers)
    }

    /// Where results are text, `0` would come back as a true `"0"`; so Jinja decides what is true.
    fn as_boolean(&self, condition: Rc<Snippet>) -> Rc<Snippet> {
        if self.has_strict_conditions {
            return condition;
        }
        Snippet::new(format!("not not ({})", condition.text), condition.span.clone())
    }

    fn holds(&self, condition: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<bool> {
        match self.evaluator.expression(condition, layers)? {
            Value::Bool(answer) => Ok(answer),
            Value::Unknown(unknown) => Ok(matches!(unknown.usual, Some(Value::Bool(true)))),
            other => bail!(Conditional, "a group's condition must give a boolean, not {}", other.describe()),
        }
    }

    fn add_keyed_groups(
        &self,
        inventory: &mut Inventory,
        host: HostId,
        entry: &Node,
        key: &Rc<Snippet>,
        layers: &[Rc<Layer>],
    ) -> Result<()> {
        let setting = |name: &str| entry.get(name).filter(|node| !node.is_null());
        let Some(key) = self.tolerate(self.evaluator.expression(key, layers))? else { return Ok(()) };
        if key.has_unknown() {
            return Ok(());
        }
        let default = setting("default_value").map(text);
        let takes_default = key.as_str() == Some("") && default.is_some();
        if !ops::is_true(&key)? && !takes_default {
            if self.is_strict && key.as_list().is_none() && key.as_dict().is_none() {
                bail!(InvalidInventory, "this key is empty for `{}`", inventory.name(host));
            }
            return Ok(());
        }
        let parent = match setting("parent_group").map(|parent| self.evaluator.string(&snippet(parent), layers)) {
            Some(outcome) if let Some(parent) = self.tolerate(outcome.clone())? => Some(sanitized(&parent.to_text())),
            Some(_) => return Ok(()),
            None => None,
        };
        let (prefix, separator) =
            (setting("prefix").map(text).unwrap_or_default(), setting("separator").map_or("_".to_owned(), text));
        let or_default =
            |value: &Value| default.clone().filter(|_| value.as_str() == Some("")).unwrap_or_else(|| value.to_text());
        let keeps_separator = default.is_some() || flag(entry, "trailing_separator") != Some(false);
        let names = match &key {
            Value::Str(_) => vec![or_default(&key)],
            Value::List(items) => items.iter().map(or_default).collect(),
            Value::Dict(entries) => (entries.iter())
                .map(|(name, value)| match or_default(value) {
                    value if value.is_empty() && !keeps_separator => name.to_text(),
                    value => format!("{}{separator}{value}", name.to_text()),
                })
                .collect(),
            other => {
                bail!(InvalidInventory, "a group's key must be a string, a list or a dict, not {}", other.describe())
            }
        };
        let lead = if prefix.is_empty() && !self.has_leading_separator { prefix } else { prefix + &separator };
        for name in names {
            let group = inventory.declare_group(&sanitized(&format!("{lead}{name}")), None)?;
            inventory.join(host, group)?;
            if let Some(parent) = parent.as_deref().filter(|parent| !parent.is_empty()) {
                let parent = inventory.declare_group(parent, None)?;
                inventory.add_child(parent, group)?;
            }
        }
        Ok(())
    }
}
