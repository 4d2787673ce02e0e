//! `inventory-structure`: parts of an inventory that do not meet: files for no group, groups for no play, shared addresses.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{ErrorKind, Result, Span, near_miss};
use kjinja_core::value::{Layer, Name, Value};
use kjinja_project::inventory::{self, Inventory};
use kjinja_project::playbooks::Survey;
use kjinja_run::executor::Event;
use rustc_hash::FxHashMap;

use super::mentions::Mentions;
use super::settings::UserSettings;
use super::vars_folders::Folders;
use super::warn;
use crate::rules::failure::{plain_draft, rule_of, span_of};
use crate::rules::{Draft, Ending, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "inventory-structure",
    about: "A variables file, group or address in the inventory does not do what it seems to.",
    page: include_str!("pages/inventory-structure.md"),
};

pub(super) type GroupsUsed<'a> = IndexMap<&'a str, (usize, Span)>;

pub(super) struct Structure {
    /// The groups that inventory files name and give hosts, before the run adds any.
    filled: IndexMap<Rc<str>, Span>,
    /// The names in the plays' `hosts`, and where.
    targeted: IndexMap<String, Span>,
}

/// The candidate that differs from `name` by one slip, or only in case and punctuation. Numbers are no slips.
pub(super) fn namesake<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let keep =
        |name: &str, is_kept: fn(char) -> bool| name.chars().filter(|&c| is_kept(c)).collect::<String>().to_lowercase();
    let (bare, digits) = (keep(name, char::is_alphanumeric), keep(name, char::is_numeric));
    let mut others = candidates.filter(|other| *other != name && other.len().abs_diff(name.len()) <= 2);
    others.find(|other| {
        keep(other, char::is_alphanumeric) == bare
            || name.len() > 3 && keep(other, char::is_numeric) == digits && near_miss(name, [other]).is_some()
    })
}

pub(super) fn is_same_but_for_dashes(a: &str, b: &str) -> bool {
    a.len() == b.len() && a.replace('-', "_") == b.replace('-', "_")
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
            for term in inventory::terms(patterns) {
                let name = term.trim_start_matches(['!', '&']).split('[').next().unwrap_or_default();
                if !name.contains(['*', '?', '~']) {
                    self.targeted.entry(name.to_owned()).or_insert_with(|| play.hosts.span.clone());
                }
            }
        }
    }

    pub fn finish(
        &self,
        ending: &Ending<'_>,
        settings: &UserSettings,
        mentions: &Mentions<'_>,
        findings: &mut Findings,
    ) -> Result<()> {
        let inventory = ending.state.inventory();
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
        let used = self.groups_used(ending.survey);
        // A role that is missing might name any group.
        if !findings.any_of(rule_of(ErrorKind::MissingFile)) {
            self.misnamed_groups(&inventory, &used, findings);
        }
        let folders = Folders { ending, mentions, inventory: &inventory, groups_used: &used };
        inventory.vars_folders().iter().try_for_each(|folder| folders.check(folder, findings))
    }

    /// How often the project names each group, and where first: in a play's `hosts`, in `groups` or in `group_names`.
    fn groups_used<'a>(&'a self, survey: &'a Survey) -> GroupsUsed<'a> {
        let mut used: GroupsUsed = self.targeted.iter().map(|(name, span)| (&**name, (1, span.clone()))).collect();
        let is_outside_name = |c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-');
        for span in survey.tasks.iter().map(|task| &task.span) {
            let text = span.text();
            for (at, _) in text.match_indices("group") {
                let subscript = ["groups['", "groups[\"", "groups.get('", "groups."]
                    .iter()
                    .find_map(|start| text[at..].strip_prefix(start));
                let tested = || {
                    let before = text[..at].strip_suffix(" in ").filter(|_| text[at..].starts_with("group_names"))?;
                    before.trim_end_matches(" not").strip_suffix(['\'', '"'])?.rsplit(is_outside_name).next()
                };
                if let Some(name) = subscript.map_or_else(tested, |rest| rest.split(is_outside_name).next()) {
                    let start = name.as_ptr().addr() - span.file.text.as_ptr().addr();
                    used.entry(name).or_insert_with(|| (0, Span::new(&span.file, start..start + name.len()))).0 += 1;
                }
            }
        }
        used
    }

    fn misnamed_groups(&self, inventory: &Inventory, used: &GroupsUsed<'_>, findings: &mut Findings) {
        let uses = |name: &str| used.get(name).map_or(0, |(count, _)| *count);
        for (group, span) in &self.filled {
            // A project that still accepts an old spelling names it too, but less often.
            let is_preferred =
                |wanted: &&str| uses(group) == 0 || is_same_but_for_dashes(group, wanted) && uses(wanted) > uses(group);
            let missing = used.keys().copied().filter(|name| !self.filled.contains_key(*name) && *name != "all");
            let Some(wanted) =
                namesake(group, missing.filter(is_preferred).filter(|name| inventory.find(name).is_none()))
            else {
                continue;
            };
            let mut draft =
                Draft::new(format!("the inventory has the group `{group}`, but the project uses `{wanted}`"));
            draft.related.push((used[wanted].1.clone(), format!("the inventory gives `{wanted}` no hosts")));
            if inventory.matching(wanted).is_ok_and(|hosts| !hosts.is_empty()) {
                draft.note("for now", format!("the run itself adds hosts to `{wanted}`"));
            }
            draft.help = Some(format!("rename the group to `{wanted}`"));
            warn(findings, &RULE, span, draft);
        }
    }
}

/// Two hosts whose own variables give them one address, on one port.
fn shared_addresses(inventory: &Inventory, settings: &UserSettings, findings: &mut Findings) {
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
