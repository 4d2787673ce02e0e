//! `matches-nothing`: a host pattern or a tag that selects nothing, so that a green run says nothing of what was meant.

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{File, Result, Span, near_miss};
use kjinja_core::value::{Rung, Value};
use kjinja_project::inventory::{self, Inventory};
use kjinja_project::playbooks::{ActionKind, Play, Survey};
use kjinja_run::vars::View;

use super::inventory_structure::namesake;
use super::mentions::Mentions;
use super::warn;
use crate::report::{Report, Severity};
use crate::rules::uses::Uses;
use crate::rules::{Draft, Ending, Findings, Rule};
use crate::text::listed;

pub(super) static RULE: Rule = Rule {
    name: "matches-nothing",
    about: "A host pattern, `--limit` or tag matches nothing, so what it was meant for is not checked.",
    page: include_str!("pages/matches-nothing.md"),
};

const SPECIAL_TAGS: [&str; 5] = ["all", "always", "never", "tagged", "untagged"];

/// A part of a play's `hosts` that is no group and matches no host.
struct Unmatched {
    span: Span,
    is_from_user: bool,
    /// Whether the play was left without a host.
    empties_play: bool,
}

#[derive(Default)]
pub(super) struct Patterns {
    unmatched: IndexMap<String, Unmatched>,
    matched: IndexSet<String>,
    /// The `hosts` of the plays that had none.
    of_empty_plays: IndexSet<String>,
}

/// A term without its operator and subscript.
pub(super) fn bare(term: &str) -> &str {
    let term = term.trim_start_matches(['!', '&']);
    if term.starts_with('~') { term } else { term.split('[').next().unwrap_or(term) }
}

/// An empty group is a way to turn a play off, so it counts as a match.
fn is_known(term: &str, inventory: &Inventory) -> bool {
    term.is_empty()
        || inventory.group_spans().any(|(group, _)| **group == *term)
        || !inventory.matching(term).is_ok_and(|hosts| hosts.is_empty())
}

impl Patterns {
    pub fn see(&mut self, play: &Play, patterns: &str, view: &View) {
        let inventory = view.state.inventory();
        let empties_play = inventory.matching(patterns).is_ok_and(|hosts| hosts.is_empty());
        if empties_play {
            self.of_empty_plays.insert(patterns.to_owned());
        }
        let is_extra = |name| view.winner(name).is_some_and(|write| write.definition.rung == Rung::ExtraVars);
        let is_from_user = view.direct_reads().into_iter().any(is_extra);
        for term in inventory::terms(patterns).into_iter().map(bare) {
            if self.matched.contains(term) || is_known(term, &inventory) {
                self.matched.insert(term.to_owned());
                continue;
            }
            let unmatched = Unmatched { span: play.hosts.span.clone(), is_from_user, empties_play };
            self.unmatched.entry(term.to_owned()).or_insert(unmatched);
        }
    }

    pub fn finish(
        &self,
        ending: &Ending<'_>,
        uses: &Uses,
        mentions: &Mentions<'_>,
        findings: &mut Findings,
        report: &mut Report,
    ) -> Result<()> {
        let request = ending.state.request();
        check_tags("--tags", &request.tags, ending.survey, findings);
        check_tags("--skip-tags", &request.skip_tags, ending.survey, findings);
        if !self.of_empty_plays.is_empty() {
            let patterns = listed(&Vec::from_iter(&self.of_empty_plays));
            report.summary.remarks.push(format!("To check the plays that have no host, add one to: {patterns}."));
        }
        let inventory = ending.state.inventory();
        if inventory.may_lack_hosts() {
            return Ok(());
        }
        if let Some(limit) = &request.limit {
            check_limit(limit, &inventory, findings);
        }
        for (term, unmatched) in &self.unmatched {
            ending.state.files().budget.spend(ending.survey.tasks.len())?;
            let is_refused = ending.state.config().inventory.refuses_unmatched_patterns;
            if !is_refused && !unmatched.is_from_user && !self.is_a_mistake(term, unmatched, ending, uses, mentions) {
                continue;
            }
            let mut draft = Draft::new(format!("`{term}` matches no host or group"));
            if unmatched.empties_play {
                draft.note("skipped", "this play has no host, so none of its tasks was checked");
            }
            draft.help = Some(match inventory.nearest_name(term) {
                Some(meant) => format!("did you mean `{meant}`?"),
                None if unmatched.is_from_user => "name a host or group of the inventory".to_owned(),
                None => "add it to the inventory; an empty group says that the play is meant to be skipped".to_owned(),
            });
            if is_refused {
                draft.note("refused", "`host_pattern_mismatch` is `error`");
            }
            let severity = if is_refused { Severity::Error } else { Severity::Warning };
            findings.report(&RULE, severity, Some(&unmatched.span), None, || draft);
        }
        Ok(())
    }

    /// Projects have plays for groups that an inventory may lack. Such a group is known from more than those plays.
    fn is_a_mistake(
        &self,
        term: &str,
        unmatched: &Unmatched,
        ending: &Ending<'_>,
        uses: &Uses,
        mentions: &Mentions<'_>,
    ) -> bool {
        let inventory = ending.state.inventory();
        let hosts = inventory.hosts().map(|host| &**inventory.name(host));
        let meant = namesake(term, inventory.group_spans().map(|(group, _)| &**group).chain(hosts));
        let is_groups_fault = meant.is_some_and(|meant| {
            inventory.find(meant).is_none() && !self.matched.contains(meant) && !uses.groups.contains_key(meant)
        });
        // `inventory-structure` reports a group that the project knows only under the other spelling.
        if is_groups_fault || meant.is_none() && !unmatched.empties_play {
            return false;
        }
        let is_optional = uses.groups.contains_key(term)
            || uses.literals.contains(term)
            || is_a_value(term, uses)
            || may_be_made(term, ending.survey)
            || mentions.far().is_none_or(|far| far.files.iter().any(|file| declares_group(file, term)));
        !is_optional
    }
}

/// Whether a variable holds the name, as `web_group_name: web` does.
fn is_a_value(group: &str, uses: &Uses) -> bool {
    let mut definitions = uses.layers.iter().flat_map(|layer| layer.definitions.values());
    definitions.any(|definition| definition.rung == Rung::RoleDefaults && definition.value.as_str() == Some(group))
}

fn may_be_made(name: &str, survey: &Survey) -> bool {
    let could_give = |value: &Value| {
        let written = value.as_written().unwrap_or_default();
        match written.split_once("{{") {
            Some((start, _)) => name.starts_with(start.rsplit(',').next().unwrap_or(start).trim()),
            None => written.split(',').any(|made| made.trim() == name),
        }
    };
    survey.tasks.iter().any(|task| {
        let keys: &[&str] = match task.action.kind {
            ActionKind::AddHost => &["groups", "group", "groupname", "name", "hostname", "host"],
            ActionKind::GroupBy => &["key", "parents"],
            _ => return false,
        };
        keys.iter().filter_map(|key| task.action.args.field(key)).any(|it| it.one_or_many().iter().any(could_give))
    })
}

/// Whether a file is another inventory that has the group, or holds the group's variables.
fn declares_group(file: &File, group: &str) -> bool {
    let is_its_variables = file.path.split_once("/group_vars/").is_some_and(|(_, name)| {
        name.strip_prefix(group).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    });
    if is_its_variables || !file.text.contains(group) {
        return is_its_variables;
    }
    let mut lines = file.text.lines().map(|line| line.trim_start_matches(['#', ' ']).trim_end()).peekable();
    while let Some(line) = lines.next() {
        let section = line.strip_prefix('[').and_then(|rest| rest.split([']', ':']).next());
        let is_parent =
            lines.peek().is_some_and(|next| ["hosts:", "children:"].iter().any(|key| next.starts_with(key)));
        if section == Some(group) || is_parent && line.strip_suffix(':') == Some(group) {
            return true;
        }
    }
    false
}

/// Where a word stands in the value of a flag.
fn in_flag(flag: &str, value: &str, word: &str) -> Span {
    let start = word.as_ptr().addr() - value.as_ptr().addr();
    Span::new(&File::new(flag, value), start..start + word.len())
}

fn check_limit(limit: &str, inventory: &Inventory, findings: &mut Findings) {
    for term in inventory::terms(limit).into_iter().map(bare) {
        if !term.starts_with('@') && !is_known(term, inventory) {
            let mut draft = Draft::new(format!("`{term}` matches no host or group"));
            draft.help = inventory.nearest_name(term).map(|meant| format!("did you mean `{meant}`?"));
            warn(findings, &RULE, &in_flag("--limit", limit, term), draft);
        }
    }
}

fn check_tags(flag: &str, given: &[String], survey: &Survey, findings: &mut Findings) {
    if given.is_empty() {
        return;
    }
    let applied = survey.tasks.iter().filter_map(|task| task.action.apply.as_ref());
    let all_keywords = survey.tasks.iter().map(|task| &task.keywords).chain(&survey.keywords).chain(applied);
    let mut known: IndexSet<String> = SPECIAL_TAGS.map(str::to_owned).into();
    let mut is_complete = survey.missing_roles.is_empty() && survey.faults.is_empty();
    for tag in all_keywords.flat_map(|keywords| &keywords.tags) {
        match &tag.value {
            Value::Pending(_) => is_complete = false,
            literal => known.extend(literal.to_text().split(',').map(|tag| tag.trim().to_owned())),
        }
    }
    let given = given.join(",");
    for tag in given.split(',').map(str::trim).filter(|tag| !tag.is_empty() && !known.contains(*tag)) {
        let meant = near_miss(tag, &known);
        if meant.is_some() || is_complete {
            let mut draft = Draft::new(format!("no task has the tag `{tag}`"));
            draft.help = meant.map(|meant| format!("did you mean `{meant}`?"));
            warn(findings, &RULE, &in_flag(flag, &given, tag), draft);
        }
    }
}
