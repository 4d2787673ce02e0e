//! The variables that the user set, in the inventory or with `-e`.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Result, Span, path};
use kjinja_core::value::{Definition, Layer, NameMap, Rung, Value, attempt};
use kjinja_project::inventory::HostId;
use kjinja_run::RunState;
use rustc_hash::{FxBuildHasher, FxHashSet};

/// A definition that stands somewhere in the user's own text.
pub(super) struct UserSetting {
    pub definition: Rc<Definition>,
    pub span: Span,
}

pub(super) struct UserSettings {
    /// Without Ansible's own `ansible_*` variables.
    pub by_name: NameMap<Vec<UserSetting>>,
    /// Each host's own layers, weakest first.
    pub of_hosts: Vec<(HostId, Vec<Rc<Layer>>)>,
    /// The layers of a host's groups, weakest first, once for all hosts that have the same.
    pub of_groups: Vec<Vec<Rc<Layer>>>,
    /// The `groups` variable that these were found for.
    groups: Value,
    /// Hosts from here on were added by the run.
    host_count: usize,
    playbook_dir: String,
}

impl UserSettings {
    pub fn new(state: &RunState, playbook_dir: &str) -> Result<Self> {
        Self::read(state, playbook_dir, state.inventory().host_count())
    }

    /// Takes in the `group_vars` of groups that the run has made since.
    pub fn refresh(&mut self, state: &RunState) -> Result<()> {
        if !self.groups.is_same(&state.inventory().groups()) {
            *self = Self::read(state, &self.playbook_dir, self.host_count)?;
        }
        Ok(())
    }

    fn read(state: &RunState, playbook_dir: &str, host_count: usize) -> Result<Self> {
        let inventory = state.inventory();
        let (mut of_hosts, mut of_groups) = (Vec::new(), IndexMap::<_, _, FxBuildHasher>::default());
        for host in inventory.hosts().filter(|host| host.index() < host_count) {
            // The run reports a file that cannot be read.
            let layers = attempt(inventory.layers(host, playbook_dir, &state.project().loader))?.unwrap_or_default();
            let is_of_group =
                |layer: &Rc<Layer>| layer.definitions.values().next().is_none_or(|first| first.rung <= Rung::GroupVars);
            let (shared, own): (Vec<_>, Vec<_>) = layers.into_iter().partition(is_of_group);
            of_groups.entry(shared.iter().map(Rc::as_ptr).collect::<Vec<_>>()).or_insert(shared);
            of_hosts.push((host, own));
        }
        let of_groups: Vec<_> = of_groups.into_values().collect();

        // A playbook's own `group_vars` and `add_host` are its author's, and what is derived from a KubeKey file is kjinja's.
        let folders = inventory.source_folders().iter();
        let mut places: Vec<_> =
            folders.flat_map(|folder| ["group_vars", "host_vars"].map(|kind| path::join(folder, kind))).collect();
        places.extend_from_slice(&inventory.sources);
        let is_users = |definition: &Definition, file: &str| {
            definition.rung == Rung::ExtraVars
                || places.iter().any(|place| path::is_within(file, place))
                    && inventory.clusters.iter().all(|it| *it.path != *file)
        };
        let (mut by_name, mut layers_seen, mut seen) =
            (NameMap::<Vec<_>>::default(), FxHashSet::default(), FxHashSet::default());
        let layers = of_groups.iter().chain(of_hosts.iter().map(|(_, own)| own)).flatten().chain(state.extra_vars());
        for (name, definition) in
            layers.filter(|layer| layers_seen.insert(Rc::as_ptr(layer))).flat_map(|layer| &layer.definitions)
        {
            let Some(span) = definition.span.as_ref().filter(|span| is_users(definition, &span.file.path)) else {
                continue;
            };
            // A range of hosts repeats one line for each.
            if !name.text().starts_with("ansible_") && seen.insert((*name, span)) {
                by_name
                    .entry(*name)
                    .or_default()
                    .push(UserSetting { definition: definition.clone(), span: span.clone() });
            }
        }
        Ok(Self {
            by_name,
            of_hosts,
            of_groups,
            groups: inventory.groups(),
            host_count,
            playbook_dir: playbook_dir.to_owned(),
        })
    }
}
