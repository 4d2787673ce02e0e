//! `add_host` and `group_by`.

use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Layer, Name, Rung, Unknown, Value};
use kjinja_plugins::LookupHost;
use kjinja_project::inventory::{HostId, Inventory};

use super::super::arguments::entries;
use super::super::{HiddenArguments, Runner};
use super::{Execution, Reply, argument, names};

const HOST_NAME: &[&str] = &["name", "hostname", "host"];
const HOST_GROUPS: &[&str] = &["groupname", "groups", "group"];

fn as_strs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

impl Execution<'_, '_> {
    /// The name to use, unless it is unknown or the task usually does not run. Then any group may exist.
    fn name_to_add(&mut self, name: &Value) -> Option<String> {
        let usually_runs = self.view.doubts().is_none_or(|doubts| doubts.is_usual != Some(false));
        let known = name.usual().filter(|_| usually_runs);
        if known.is_none() {
            if usually_runs {
                let action = &self.step.task.action.short_name;
                self.view.unsupported(&format!("{action} of a name that only a real host could tell"));
            }
            self.view.store.doubt_groups(Unknown::new("groups", Some(self.step.task.span.clone())));
        }
        known.map(|name| name.to_text())
    }

    pub(super) fn add_host(&mut self, args: &Value, hidden: &HiddenArguments) -> Result<Reply> {
        let action = &self.step.task.action;
        let args = args.field("_raw_params").filter(|whole| whole.as_dict().is_some()).unwrap_or(args);
        let given = argument(args, HOST_NAME).ok_or_else(|| self.misuse("", "`add_host` needs a `name`"))?;
        let Some(name) = self.name_to_add(given) else { return Ok(Reply::ok()) };
        for key in HOST_GROUPS {
            self.check_type_of(args, key, "a list or a string", |it| {
                matches!(it.kind(), Some(Kind::List | Kind::Text))
            })?;
        }
        let groups = names(argument(args, HOST_GROUPS));
        let is_variable =
            |key: &Value| key.as_str().is_some_and(|key| !["name", "hostname", "groupname", "groups"].contains(&key));
        let given_variables: Vec<_> = entries(args).filter(|(key, _)| is_variable(key)).collect();
        let mut variables = Layer::default();
        for (key, value) in &given_variables {
            let key = key.to_shared_text();
            variables.set(Name::new(&key), value.clone(), Some(action.arg_span(&key).clone()), Rung::InventoryHost);
            if hidden.has(&key) || hidden.has("_raw_params") {
                variables.make_secret(Name::new(&key));
            }
        }
        let size = args.holds().weight().min(self.runner.budget().spent_on_task());
        self.runner.store.holdings.borrow_mut().exchange(self.host, 0, size, self.runner.budget())?;
        let (host, changed) =
            self.runner.change_inventory(|inventory| inventory.add_host(&name, &as_strs(&groups), variables))?;
        let host_name = self.view.store.host_name(host);
        self.view.note_name(&host_name);
        groups.iter().for_each(|group| self.view.note_name(group));
        let port = name.strip_prefix(&*host_name).and_then(|rest| rest.strip_prefix(':')?.parse::<i64>().ok());
        let port = port.map(|port| ("ansible_ssh_port".into(), port.into()));
        let added = Value::record([
            ("host_name", host_name.into()),
            ("groups", groups.into_iter().collect()),
            ("host_vars", Value::dict(given_variables.into_iter().chain(port).collect())),
        ]);
        Ok(Reply { changed: changed.into(), ..Reply::ok() }.with("add_host", added))
    }

    pub(super) fn group_by(&mut self, args: &Value) -> Result<Reply> {
        self.check_arguments(args, &["key", "parents"])?;
        let key = args.field("key").ok_or_else(|| self.misuse("", "`group_by` needs a `key`"))?;
        let replaces_spaces = self.runner.dialect().group_by_replaces_spaces;
        let tidy = |name: String| if replaces_spaces { name.replace(' ', "-") } else { name };
        let Some(group) = self.name_to_add(key).map(tidy) else { return Ok(Reply::ok()) };
        let parents: Vec<_> = names(args.field("parents").or(Some(&"all".into()))).into_iter().map(tidy).collect();
        parents.iter().chain([&group]).for_each(|name| self.view.note_name(name));
        let host = self.host;
        let join = |inventory: &mut Inventory| Ok((host, inventory.add_to_group(host, &group, &as_strs(&parents))?));
        let reply = Reply { changed: self.runner.change_inventory(join)?.1.into(), ..Reply::ok() };
        Ok(reply.with("add_group", group).with("parent_groups", parents.into_iter().collect::<Value>()))
    }
}

impl Runner<'_> {
    /// `change` gives the host that it is about, and whether it changed anything.
    fn change_inventory(
        &mut self,
        change: impl FnOnce(&mut Inventory) -> Result<(HostId, bool)>,
    ) -> Result<(HostId, bool)> {
        self.pristine_inventory.get_or_insert_with(|| self.store.inventory().clone());
        let known_hosts = self.store.inventory().host_count();
        let (host, changed) = self.store.change_inventory(change)?;
        if changed {
            self.store.machines().adopt(host, &self.store.inventory(), self.project.files())?;
        }
        if host.index() >= known_hosts {
            self.budget().spend(known_hosts / 8)?;
        }
        if changed && !self.play.hosts.contains(&host) {
            self.play.hosts.push(host);
            self.publish_all_hosts();
            self.publish_play_hosts();
        }
        self.store.reread_hosts([host]);
        self.store.read_inventory_variables(host)?;
        Ok((host, changed))
    }
}
