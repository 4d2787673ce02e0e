//! `inventory-structure`: parts of an inventory that do not meet: files for no group, groups for no play, shared addresses.

use std::net::IpAddr;
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{ErrorKind, Result, Span, near_miss};
use kjinja_core::value::{Definition, Layer, Name, Value};
use kjinja_products::kubespray;
use kjinja_project::inventory::{self, Inventory};
use kjinja_run::executor::Event;
use rustc_hash::FxHashMap;

use super::matches_nothing::bare;
use super::mentions::Mentions;
use super::settings::UserSettings;
use super::vars_folders::Folders;
use super::warn;
use crate::rules::failure::{plain_draft, rule_of, span_of};
use crate::rules::uses::Uses;
use crate::rules::{Draft, Ending, Findings, Rule};
use crate::text::listed;

pub(super) static RULE: Rule = Rule {
    name: "inventory-structure",
    about: "A variables file, group or address in the inventory does not do what it seems to.",
    page: include_str!("pages/inventory-structure.md"),
};

const ADDRESS_NAMES: [&str; 2] = ["ansible_host", "ansible_ssh_host"];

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
                let name = bare(term);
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
        self.hosts_named_by_address(&inventory, settings, findings);
        // A source that was not read may hold any host or group.
        if inventory.may_lack_hosts() {
            return Ok(());
        }
        let used = self.groups_used(ending.uses()?);
        // A role that is missing might name any group.
        if !findings.any_of(rule_of(ErrorKind::MissingFile)) {
            self.misnamed_groups(&inventory, &used, findings);
        }
        let folders = Folders { ending, mentions, inventory: &inventory, groups_used: &used };
        inventory.vars_folders().iter().try_for_each(|folder| folders.check(folder, findings))
    }

    /// How often the project names each group, and where first: in a play's `hosts`, in `groups` or in `group_names`.
    fn groups_used<'a>(&'a self, uses: &'a Uses) -> GroupsUsed<'a> {
        let mut used: GroupsUsed = self.targeted.iter().map(|(name, span)| (&**name, (1, span.clone()))).collect();
        for (name, (count, place)) in &uses.groups {
            if let Some(span) = place.span() {
                used.entry(name).or_insert((0, span)).0 += count;
            }
        }
        used
    }

    /// Groups that list a host's address, which Ansible takes for a second host, while the host itself is in none.
    fn hosts_named_by_address(&self, inventory: &Inventory, settings: &UserSettings, findings: &mut Findings) {
        let is_ungrouped =
            |host| inventory.group_names(host).one_or_many().iter().all(|it| it.as_str() == Some("ungrouped"));
        let mut pairs = Vec::new();
        for (host, layers) in &settings.of_hosts {
            if let Some(set) = own(layers, &ADDRESS_NAMES)
                && let Some(span) = set.span.clone().filter(|span| !span.file.is_secret)
                && let Some(twin) = set.value.as_str().and_then(|address| inventory.find(address))
                && is_ungrouped(*host)
                && !inventory.is_implicit(twin)
                && !is_ungrouped(twin)
            {
                pairs.push((inventory.name(*host), twin, span));
            }
        }
        let Some(((name, twin, span), others)) = pairs.split_first() else { return };
        let address = inventory.name(*twin);
        let mut draft =
            Draft::new(format!("`{name}` is in no group: its address `{address}` is listed instead, as another host"));
        let groups = inventory.group_names(*twin);
        let listing = groups.one_or_many().iter().find_map(|group| self.filled.get(group.as_str()?));
        draft.related.extend(listing.map(|span| (span.clone(), format!("`{address}` is in this group"))));
        if !others.is_empty() {
            draft.note("likewise", listed(&Vec::from_iter(others.iter().map(|(name, ..)| name))));
        }
        draft.help = Some(format!("list `{name}` in the groups"));
        warn(findings, &RULE, span, draft);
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

/// A host's own definition of the first of these names that it has.
fn own(layers: &[Rc<Layer>], names: &[&str]) -> Option<Rc<Definition>> {
    names.iter().find_map(|name| layers.iter().rev().find_map(|layer| layer.get(Name::new(name)))).cloned()
}

/// Two hosts whose own variables give them one address, on one port.
fn shared_addresses(inventory: &Inventory, settings: &UserSettings, findings: &mut Findings) {
    let mut owners = FxHashMap::default();
    for (host, layers) in &settings.of_hosts {
        let port =
            own(layers, &["ansible_port", "ansible_ssh_port"]).map_or("22".to_owned(), |port| port.value.to_text());
        for (names, port) in [(&ADDRESS_NAMES[..], Some(port)), (&[kubespray::NODE_ADDRESS], None)] {
            let Some(set) = own(layers, names) else { continue };
            let (Some(address), Some(span)) = (set.value.as_str(), &set.span) else { continue };
            // Only convention makes `ip` an address, so it counts only if it holds one.
            if port.is_none() && address.parse::<IpAddr>().is_err() {
                continue;
            }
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
