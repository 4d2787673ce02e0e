//! `inventory-structure`: parts of an inventory that do not meet: files for no group, groups for no play, shared addresses.

use std::cell::OnceCell;
use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mentions::Mentions;
use super::settings::Settings;
use super::warn;
use crate::checks::failure::{plain_draft, span_of};
use crate::checks::{Draft, Ending, Findings, Rule};
use crate::inventory::{Inventory, pattern_terms};
use crate::run::Event;
use crate::source::{File, Result, Span, near_miss, path};
use crate::value::{Layer, Name, Value};

pub(super) static RULE: Rule = Rule {
    name: "inventory-structure",
    about: "A variables file, group or address in the inventory does not do what it seems to.",
    page: include_str!("pages/inventory-structure.md"),
};

/// Endings of files that are left beside the real ones on purpose.
const SPARE_ENDINGS: [&str; 10] =
    ["~", ".md", ".rst", ".bak", ".orig", ".old", ".example", ".sample", ".dist", ".disabled"];

pub(super) struct Structure {
    /// The groups that inventory files name and give hosts, before the run adds any.
    filled: IndexMap<Rc<str>, Span>,
    /// The names in the plays' `hosts`, and where.
    targeted: IndexMap<String, Span>,
}

/// The candidate that differs from `name` by one slip, or only in case and punctuation. Numbers are no slips.
fn namesake<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let keep =
        |name: &str, is_kept: fn(char) -> bool| name.chars().filter(|&c| is_kept(c)).collect::<String>().to_lowercase();
    let (bare, digits) = (keep(name, char::is_alphanumeric), keep(name, char::is_numeric));
    let mut others = candidates.filter(|other| *other != name && other.len().abs_diff(name.len()) <= 2);
    others.find(|other| {
        keep(other, char::is_alphanumeric) == bare
            || name.len() > 3 && keep(other, char::is_numeric) == digits && near_miss(name, [other]).is_some()
    })
}

impl Structure {
    pub fn new(inventory: &Inventory) -> Self {
        let groups = inventory.groups();
        let has_hosts = |name: &str| groups.field(name).and_then(Value::as_list).is_some_and(|hosts| !hosts.is_empty());
        let filled = inventory.group_spans().filter(|(name, _)| has_hosts(name));
        Self {
            filled: filled.filter_map(|(name, span)| Some((name.clone(), span?.clone()))).collect(),
            targeted: IndexMap::new(),
        }
    }

    pub fn see(&mut self, event: &Event<'_>) {
        if let Event::PlayStarted { play, patterns, .. } = event {
            for term in pattern_terms(patterns) {
                let name = term.trim_start_matches(['!', '&']).split('[').next().unwrap_or_default();
                self.targeted.entry(name.to_owned()).or_insert_with(|| play.hosts.span.clone());
            }
        }
    }

    pub fn finish(
        &self,
        ending: &Ending<'_>,
        settings: &Settings,
        mentions: &Mentions<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let inventory = ending.store.inventory();
        for skipped in &inventory.skipped {
            if let Some(span) = span_of(skipped) {
                warn(findings, &RULE, &span, plain_draft(skipped));
            }
        }
        shared_addresses(&inventory, settings, findings);
        // A source that was not read may hold any host or group.
        if inventory.unread.is_some() {
            return Ok(());
        }
        self.untargeted_groups(&inventory, findings);
        let folders = Folders { ending, mentions, targeted: &self.targeted, known_elsewhere: OnceCell::new() };
        inventory.vars_folders().iter().try_for_each(|folder| folders.check(folder, &inventory, findings))
    }

    fn untargeted_groups(&self, inventory: &Inventory, findings: &mut Findings) {
        let is_missing =
            |name: &str| !self.filled.contains_key(name) && inventory.find(name).is_none() && name != "all";
        for (target, play) in
            self.targeted.iter().filter(|(name, _)| is_missing(name) && !name.contains(['*', '?', '~']))
        {
            let untargeted = self.filled.keys().map(|name| &**name).filter(|name| !self.targeted.contains_key(*name));
            let Some(group) = namesake(target, untargeted) else { continue };
            let mut draft = Draft::new(format!("the inventory has the group `{group}`, but plays target `{target}`"));
            draft.related.push((play.clone(), format!("the inventory gives `{target}` no hosts")));
            if inventory.matching(target).is_ok_and(|hosts| !hosts.is_empty()) {
                draft.note("for now", format!("the run itself adds hosts to `{target}`"));
            }
            draft.help = Some(format!("rename the group to `{target}`"));
            warn(findings, &RULE, &self.filled[group], draft);
        }
    }
}

/// Two hosts whose own variables give them one address, on one port.
fn shared_addresses(inventory: &Inventory, settings: &Settings, findings: &mut Findings) {
    let own = |layers: &[Rc<Layer>], names: &[&str]| {
        names.iter().find_map(|name| layers.iter().rev().find_map(|layer| layer.get(Name::new(name)))).cloned()
    };
    let mut owners = FxHashMap::default();
    for (host, layers) in &settings.of_hosts {
        let port =
            own(layers, &["ansible_port", "ansible_ssh_port"]).map_or("22".to_owned(), |port| port.value.to_text());
        for (names, port) in [(&["ansible_host", "ansible_ssh_host"][..], Some(port)), (&["ip"], None)] {
            let Some(set) = own(layers, names) else { continue };
            let (Some(address), Some(span)) = (set.value.as_str(), &set.span) else { continue };
            let is_kubekeys = inventory.clusters.iter().any(|cluster| cluster.path == span.file.path);
            if is_kubekeys || address.is_empty() || address == "localhost" || address.starts_with("127.") {
                continue;
            }
            let (first, first_span) = owners.entry((address.to_owned(), port)).or_insert((*host, span.clone()));
            if first != host {
                let (first, second) = (inventory.name(*first), inventory.name(*host));
                let shown = if span.file.is_secret { String::new() } else { format!(", {address}") };
                let mut draft = Draft::new(format!("`{second}` has the same `{}` as `{first}`{shown}", names[0]));
                draft.related.push((first_span.clone(), format!("`{first}` has it first")));
                warn(findings, &RULE, span, draft);
                break;
            }
        }
    }
}

/// Checks the entries of `group_vars` and `host_vars` folders.
struct Folders<'a> {
    ending: &'a Ending<'a>,
    mentions: &'a Mentions<'a>,
    targeted: &'a IndexMap<String, Span>,
    /// The names in the project's other files: groups that tasks may make, and the hosts of other inventories.
    known_elsewhere: OnceCell<Option<FxHashSet<&'a str>>>,
}

impl<'a> Folders<'a> {
    fn check(&self, folder: &str, inventory: &Inventory, findings: &mut Findings) -> Result<()> {
        let (loader, is_for_hosts) = (&self.ending.store.project.loader, folder.ends_with("host_vars"));
        let groups: IndexSet<&str> = inventory.group_spans().map(|(name, _)| &**name).collect();
        let hosts: IndexSet<&str> =
            inventory.hosts().map(|host| &**inventory.name(host)).chain(["localhost"]).collect();
        let ((own, kind), (others, other_kind)) = match is_for_hosts {
            true => ((&hosts, "host"), (&groups, "group")),
            false => ((&groups, "group"), (&hosts, "host")),
        };
        let entries: IndexSet<_> = loader.files.list(folder)?.into_iter().collect();
        for entry in entries.iter().filter(|entry| !is_spare(entry)) {
            let stem = entry.rsplit_once('.').map_or(&**entry, |(stem, _)| stem);
            let name = if loader.has_yaml_extension(entry) && !own.contains(&**entry) { stem } else { entry };
            let shown = format!("{}/{entry}", path::file_name(folder));
            let (message, help) = if own.contains(name) {
                let Some(read) =
                    loader.vars_names(name).find(|read| entries.contains(read)).filter(|read| read != entry)
                else {
                    continue;
                };
                (
                    format!("`{shown}` is not read, because `{read}` stands beside it"),
                    format!("put both into one folder `{name}`"),
                )
            } else if own.contains(stem.trim_end_matches(".yml")) && !is_for_hosts {
                (format!("`{shown}` is not read, because of its extension"), "end its name in `.yml`".to_owned())
            } else if others.contains(name) && name != "localhost" {
                (
                    format!("`{shown}` is not read: `{name}` is a {other_kind}"),
                    format!("move it to `{other_kind}_vars`"),
                )
            } else if let Some(help) = self.unmatched(name, own, folder, inventory) {
                (format!("`{shown}` is not read: the inventory has no {kind} `{name}`"), help)
            } else {
                continue;
            };
            let span = Span::whole(&File::new(&path::join(folder, entry), ""));
            warn(findings, &RULE, &span, Draft { help: Some(help), ..Draft::new(message) });
        }
        Ok(())
    }

    /// The help for an entry that is for nobody, unless it may serve another inventory or a group that a task makes.
    fn unmatched(&self, name: &str, own: &IndexSet<&str>, folder: &str, inventory: &Inventory) -> Option<String> {
        let is_for_hosts = folder.ends_with("host_vars");
        let is_beside_source = inventory.source_folders().iter().any(|source| source == path::parent(folder));
        if self.ending.survey.tasks.is_empty() || self.targeted.contains_key(name) {
            return None;
        }
        let full_name =
            own.iter().copied().find(|host| is_for_hosts && host.split('.').next() == name.split('.').next());
        let meant = full_name.or_else(|| namesake(name, own.iter().copied()));
        let differs_in_punctuation = meant.is_some_and(|meant| meant.replace('-', "_") == name.replace('-', "_"));
        let has_computed_groups = || {
            let mut makers = self
                .ending
                .survey
                .tasks
                .iter()
                .filter(|task| matches!(&*task.action.short_name, "group_by" | "add_host"));
            makers.any(|task| {
                name.split_once(['_', '-'])
                    .is_some_and(|(start, _)| task.span.text().contains(&format!("{start}_{{{{")))
                    || task.span.text().contains("ansible_")
            })
        };
        if !differs_in_punctuation
            && (self.is_known_elsewhere(name, folder, is_for_hosts)
                || meant.is_none() && (!is_beside_source || has_computed_groups()))
        {
            return None;
        }
        Some(
            meant.map_or_else(
                || "remove it, or correct its name".to_owned(),
                |meant| format!("did you mean `{meant}`?"),
            ),
        )
    }

    /// Whether a file beside the folder holds the name, or for a group, whether a task or template does.
    fn is_known_elsewhere(&self, name: &str, folder: &str, is_host: bool) -> bool {
        let is_name_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '.');
        let names = |file: &'a Rc<File>| {
            let lines = file.text.lines().filter(|line| !line.trim_start().starts_with(['#', ';']));
            lines
                .flat_map(move |line| line.split(move |c| !is_name_part(c)))
                .map(|word| word.trim_start_matches("groups."))
        };
        let Some(far) = self.mentions.far() else { return true };
        let mut beside = far
            .files
            .iter()
            .filter(|file| path::is_within(&file.path, path::parent(folder)) && !file.path.contains("_vars/"));
        let in_project = || {
            let files = self.mentions.near().files.iter().filter(|file| !file.path.contains("_vars/"));
            let about_groups = files.filter(|file| file.text.contains("group"));
            Some(about_groups.flat_map(names).collect())
        };
        beside.any(|file| names(file).any(|word| word == name))
            || !is_host
                && self.known_elsewhere.get_or_init(in_project).as_ref().is_none_or(|known| known.contains(name))
    }
}

fn is_spare(entry: &str) -> bool {
    entry.starts_with(['.', '_'])
        || entry.starts_with("README")
        || entry.contains(".sops.")
        || SPARE_ENDINGS.iter().any(|ending| entry.ends_with(ending))
}
