//! `add_host` and `group_by`.

use super::super::Runner;
use super::super::arguments::entries;
use super::{Execution, Reply, argument, names};
use crate::builtins::LookupHost;
use crate::inventory::HostId;
use crate::source::{At, Result, Span};
use crate::value::{Layer, Name, Rung, Truth, Unknown, Value};

const HOST_NAME: &[&str] = &["name", "hostname", "host"];
const HOST_GROUPS: &[&str] = &["groupname", "groups", "group"];

pub(in super::super) enum InventoryChange {
    AddHost {
        name: String,
        groups: Vec<String>,
        variables: Layer,
        span: Span,
    },
    AddToGroup {
        host: HostId,
        group: String,
        parents: Vec<String>,
        span: Span,
    },
    /// A group or host whose name is unknown was added.
    Unknown(Unknown),
}

impl Execution<'_, '_> {
    /// The name to use, unless it is unknown or the task may well not run.
    fn name_to_add(&mut self, name: &Value, what: &str) -> Option<String> {
        let doubts = self.view.doubts().filter(|doubts| doubts.is_usual == Some(false));
        let known = name.usual().filter(|_| doubts.is_none());
        if known.is_none() {
            if doubts.is_none() {
                self.view.unsupported(&format!("{what} of a name that only a real host could tell"));
            }
            self.outcome
                .inventory_changes
                .push(InventoryChange::Unknown(Unknown::new("groups", Some(self.step.task.span.clone()))));
        }
        known.map(|name| name.to_text())
    }

    pub(super) fn add_host(&mut self, args: &Value) -> Result<Reply> {
        let action = &self.step.task.action;
        let given = argument(args, HOST_NAME).ok_or_else(|| self.misuse("", "`add_host` needs a `name`"))?;
        let groups = names(argument(args, HOST_GROUPS));
        let is_variable =
            |key: &Value| key.as_str().is_some_and(|key| !["name", "hostname", "groupname", "groups"].contains(&key));
        let given_variables: Vec<_> = entries(args).filter(|(key, _)| is_variable(key)).collect();
        let mut variables = Layer::default();
        for (key, value) in &given_variables {
            let key = key.to_shared_text();
            variables.set(Name::new(&key), value.clone(), Some(action.arg_span(&key).clone()), Rung::InventoryHost);
        }
        let added = Value::record([
            ("host_name", given.clone()),
            ("groups", groups.iter().cloned().collect()),
            ("host_vars", Value::dict(given_variables.into_iter().collect())),
        ]);
        let mut changed = Truth::Yes;
        if let Some(name) = self.name_to_add(given, "add_host") {
            let inventory = self.view.store.inventory();
            let own = inventory.find(&name).map(|host| inventory.group_names(host));
            let is_in = |group: &String| {
                own.as_ref().and_then(Value::as_list).is_some_and(|own| own.position(&group.as_str().into()).is_some())
            };
            changed = (own.is_none() || !variables.is_empty() || !groups.iter().all(is_in)).into();
            self.outcome.inventory_changes.push(InventoryChange::AddHost {
                name,
                groups,
                variables,
                span: action.name.span.clone(),
            });
        }
        Ok(Reply { changed, ..Reply::ok() }.with("add_host", added))
    }

    pub(super) fn group_by(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["key", "parents"])?;
        let key = args.field("key").ok_or_else(|| self.misuse("", "`group_by` needs a `key`"))?;
        let parents =
            if args.field("parents").is_some() { names(args.field("parents")) } else { vec!["all".to_owned()] };
        let replaces_spaces = self.runner.dialect().group_by_replaces_spaces;
        let tidy = |name: String| if replaces_spaces { name.replace(' ', "-") } else { name };
        let parents: Vec<_> = parents.into_iter().map(tidy).collect();
        let reply = Reply::ok().with("parent_groups", parents.iter().cloned().collect::<Value>());
        let Some(group) = self.name_to_add(key, "group_by").map(tidy) else {
            return Ok(reply);
        };
        let own = self.view.store.inventory().group_names(self.host);
        let is_member = own.as_list().is_some_and(|own| own.position(&group.as_str().into()).is_some());
        let reply = Reply { changed: (!is_member).into(), ..reply }.with("add_group", group.as_str());
        let span = self.step.task.action.name.span.clone();
        self.outcome.inventory_changes.push(InventoryChange::AddToGroup { host: self.host, group, parents, span });
        Ok(reply)
    }
}

impl Runner<'_> {
    pub(super) fn change_inventory(&mut self, change: InventoryChange) -> Result<()> {
        if self.pristine_inventory.is_none() {
            self.pristine_inventory = Some(self.store.inventory().clone());
        }
        let known_hosts = self.store.inventory().host_count();
        let changed = match change {
            InventoryChange::AddHost { name, groups, variables, span } => {
                let groups: Vec<_> = groups.iter().map(String::as_str).collect();
                self.store
                    .change_inventory(|inventory| inventory.add_host(&name, &groups, variables))
                    .at(&span)
                    .map(|(host, _)| host)
            }
            InventoryChange::AddToGroup { host, group, parents, span } => {
                let parents: Vec<_> = parents.iter().map(String::as_str).collect();
                self.store
                    .change_inventory(|inventory| inventory.add_to_group(host, &group, &parents))
                    .at(&span)
                    .map(|_| host)
            }
            InventoryChange::Unknown(why) => {
                self.store.doubt_groups(why);
                return Ok(());
            }
        };
        match changed {
            Ok(host) => {
                if host.index() >= known_hosts && self.dialect().added_hosts_join_play {
                    self.play.hosts.push(host);
                    self.publish_all_hosts();
                    self.publish_play_hosts();
                }
                self.store.reread_hosts([host]);
                self.store.read_inventory_variables(host)
            }
            Err(error) => self.refuse(error, None),
        }
    }
}
