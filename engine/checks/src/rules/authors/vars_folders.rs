//! The part of `inventory-structure` that finds entries of `group_vars` and `host_vars` that Ansible never reads.

use indexmap::IndexSet;
use kjinja_core::source::{File, Result, Span, path};
use kjinja_project::inventory::Inventory;

use super::inventory_structure::{GroupsUsed, RULE, is_same_but_for_dashes, namesake};
use super::mentions::Mentions;
use super::warn;
use crate::rules::{Draft, Ending, Findings};

/// Endings of files that are left beside the real ones on purpose.
const SPARE_ENDINGS: [&str; 11] =
    ["~", ".md", ".rst", ".bak", ".orig", ".old", ".example", ".sample", ".dist", ".disabled", ".license"];

pub(super) struct Folders<'a> {
    pub ending: &'a Ending<'a>,
    pub mentions: &'a Mentions<'a>,
    pub inventory: &'a Inventory,
    pub groups_used: &'a GroupsUsed<'a>,
}

impl Folders<'_> {
    pub fn check(&self, folder: &str, findings: &mut Findings) -> Result<()> {
        let (loader, inventory) = (&self.ending.state.project().loader, self.inventory);
        let groups: IndexSet<&str> = inventory.group_spans().map(|(name, _)| &**name).collect();
        let hosts: IndexSet<&str> =
            inventory.hosts().map(|host| &**inventory.name(host)).chain(["localhost"]).collect();
        let ((own, kind), (others, other_kind)) = match is_for_hosts(folder) {
            true => ((&hosts, "host"), (&groups, "group")),
            false => ((&groups, "group"), (&hosts, "host")),
        };
        let entries: IndexSet<_> = loader.files.list(folder)?.into_iter().collect();
        for entry in entries.iter().filter(|entry| !is_spare(entry)) {
            let stem = entry.rsplit_once('.').map_or(&**entry, |(stem, _)| stem);
            let name = if loader.has_yaml_extension(entry) && !own.contains(&**entry) { stem } else { entry };
            let (reason, help) = if own.contains(name) {
                let first = loader.vars_names(name).find(|first| entries.contains(first));
                let Some(first) = first.filter(|first| first != entry) else { continue };
                (format!("`{first}` stands beside it"), format!("put both into one folder `{name}`"))
            } else if name == entry && !is_for_hosts(folder) && own.contains(stem.trim_end_matches(".yml")) {
                ("it has the wrong extension".to_owned(), "end its name in `.yml`".to_owned())
            } else if others.contains(name) && !self.groups_used.contains_key(name) {
                (format!("`{name}` is a {other_kind}"), format!("move it to `{other_kind}_vars`"))
            } else if let Some(help) = self.help_for_stray(name, own, folder)? {
                (format!("the inventory has no {kind} `{name}`"), help)
            } else {
                continue;
            };
            let draft = Draft::new(format!("`{}/{entry}` is not read: {reason}", path::file_name(folder)));
            let span = Span::whole(&File::new(&path::join(folder, entry), ""));
            warn(findings, &RULE, &span, Draft { help: Some(help), ..draft });
        }
        Ok(())
    }

    /// `None` if the entry may serve another inventory, or a group or host that a task makes.
    fn help_for_stray(&self, name: &str, own: &IndexSet<&str>, folder: &str) -> Result<Option<String>> {
        self.ending.state.files().budget.spend(own.len())?;
        let is_same_machine = |host: &&str| {
            let short = |name: &str| {
                name.split_once('.').filter(|_| !name.ends_with(char::is_numeric)).map(|(short, _)| short.to_owned())
            };
            is_for_hosts(folder) && (short(host).as_deref() == Some(name) || short(name).as_deref() == Some(host))
        };
        let meant = own.iter().copied().find(is_same_machine).or_else(|| namesake(name, own.iter().copied()));
        let is_the_projects = || self.inventory.source_folders().iter().all(|source| source != path::parent(folder));
        let is_excused = self.ending.survey.tasks.is_empty()
            || self.is_in_a_neighbour(name, folder)
            || match meant {
                // If the project uses this spelling alone, the group is at fault and has its own finding.
                Some(meant) if is_same_but_for_dashes(name, meant) => {
                    let uses = |name| self.groups_used.get(name).map_or(0, |(count, _)| *count);
                    uses(name) > uses(meant)
                }
                Some(_) => self.groups_used.contains_key(name),
                None => self.groups_used.contains_key(name) || is_the_projects() || self.may_be_made(name, folder),
            };
        let help = meant
            .map_or_else(|| "remove it, or correct its name".to_owned(), |meant| format!("did you mean `{meant}`?"));
        Ok((!is_excused).then_some(help))
    }

    /// Whether another file beside the folder, such as a second inventory, holds the name.
    fn is_in_a_neighbour(&self, name: &str, folder: &str) -> bool {
        let is_neighbour = |file: &str| path::parent(file) == path::parent(folder);
        self.mentions
            .far()
            .is_none_or(|far| far.files.iter().any(|file| is_neighbour(&file.path) && holds(&file.text, name)))
    }

    /// Whether the project names it at all, or has a task that adds hosts or groups by a computed name.
    fn may_be_made(&self, name: &str, folder: &str) -> bool {
        let mut tasks = self.ending.survey.tasks.iter();
        let is_computed = tasks.any(|task| match &*task.action.short_name {
            "add_host" => {
                is_for_hosts(folder)
                    || task.action.arg(&["groups", "group"]).is_some_and(|(_, it)| it.as_str().is_none())
            }
            "group_by" if !is_for_hosts(folder) => {
                let key = task.action.arg(&["key"]).and_then(|(_, key)| key.as_written()).unwrap_or_default();
                // The keys of a loop are written somewhere, and are found below.
                key.split_once("{{")
                    .is_some_and(|(start, rest)| name.starts_with(start) && !rest.trim_start().starts_with("item"))
            }
            _ => false,
        });
        let files = self.mentions.near().files.iter().chain(self.mentions.far().into_iter().flat_map(|far| &far.files));
        let about_groups = |line: &&str| line.contains("hosts:") || line.contains("group");
        is_computed
            || !is_for_hosts(folder)
                && files
                    .filter(|file| file.text.contains(name))
                    .flat_map(|file| file.text.lines().filter(about_groups))
                    .any(|line| holds(line, name))
    }
}

fn is_for_hosts(folder: &str) -> bool {
    folder.ends_with("host_vars")
}

/// Whether the whole name stands in the text, outside comments.
fn holds(text: &str, name: &str) -> bool {
    let is_part = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])).any(|line| {
        line.match_indices(name)
            .any(|(at, _)| !line[..at].ends_with(is_part) && !line[at + name.len()..].starts_with(is_part))
    })
}

fn is_spare(entry: &str) -> bool {
    entry.starts_with(['.', '_'])
        || entry.starts_with("README")
        || entry.contains(".sops.")
        || SPARE_ENDINGS.iter().any(|ending| entry.ends_with(ending))
}
