//! The variables that the user set, in the inventory or with `-e`.

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};

use crate::inventory::HostId;
use crate::source::{Result, Span, path};
use crate::value::{Definition, Layer, NameMap, Rung, attempt};
use crate::vars::Store;

/// A definition that stands somewhere in the user's own text.
pub(super) struct Setting {
    pub definition: Rc<Definition>,
    pub span: Span,
}

pub(super) struct Settings {
    /// Without Ansible's own `ansible_*` variables.
    pub by_name: NameMap<Vec<Setting>>,
    /// Each host's own layers, weakest first.
    pub of_hosts: Vec<(HostId, Vec<Rc<Layer>>)>,
    /// The layers of a host's groups, weakest first, once for all hosts that have the same.
    pub of_groups: Vec<Vec<Rc<Layer>>>,
}

impl Settings {
    pub fn new(store: &Store, playbook_dir: &str) -> Result<Self> {
        let inventory = store.inventory();
        let (mut of_hosts, mut of_groups) = (Vec::new(), IndexMap::<_, _, FxBuildHasher>::default());
        for host in inventory.hosts() {
            // The run reports a file that cannot be read.
            let layers = attempt(inventory.layers(host, playbook_dir, &store.project.loader))?.unwrap_or_default();
            let is_of_group =
                |layer: &Rc<Layer>| layer.definitions.values().next().is_none_or(|first| first.rung <= Rung::GroupVars);
            let (shared, own): (Vec<_>, Vec<_>) = layers.into_iter().partition(is_of_group);
            of_groups.entry(shared.iter().map(Rc::as_ptr).collect::<Vec<_>>()).or_insert(shared);
            of_hosts.push((host, own));
        }
        let of_groups: Vec<_> = of_groups.into_values().collect();

        // A playbook's own `group_vars` are its author's, and what is derived from a KubeKey file is kjinja's.
        let is_users = |definition: &Definition, span: &Span| match definition.rung {
            Rung::GroupVars | Rung::HostVars => inventory.source_folders().iter().any(|folder| {
                ["group_vars", "host_vars"]
                    .iter()
                    .any(|kind| path::is_within(&span.file.path, &path::join(folder, kind)))
            }),
            _ => inventory.clusters.iter().all(|cluster| cluster.path != span.file.path),
        };
        let (mut by_name, mut layers_seen, mut spans) =
            (NameMap::<Vec<_>>::default(), FxHashSet::default(), IndexSet::new());
        let layers = of_groups.iter().chain(of_hosts.iter().map(|(_, own)| own)).flatten().chain(&store.extra);
        for layer in layers.filter(|layer| layers_seen.insert(Rc::as_ptr(layer))) {
            let first = layer.definitions.values().find_map(|definition| Some((definition, definition.span.as_ref()?)));
            if !first.is_some_and(|(definition, span)| is_users(definition, span)) {
                continue;
            }
            for (name, definition) in layer.definitions.iter().filter(|(name, _)| !name.text().starts_with("ansible_"))
            {
                if let Some(span) = definition.span.clone().filter(|span| spans.insert(span.clone())) {
                    by_name.entry(*name).or_default().push(Setting { definition: definition.clone(), span });
                }
            }
        }
        Ok(Self { by_name, of_hosts, of_groups })
    }
}
