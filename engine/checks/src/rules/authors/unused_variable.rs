//! `unused-variable`: the user sets a name that nothing reads.

use kjinja_core::source::{OrderBy, are_edits_apart, identifiers, near_miss, placed_identifiers};
use rustc_hash::FxHashSet;

use super::mentions::{Lengths, Mentions, Occurrences};
use super::settings::{UserSetting, UserSettings};
use super::warn;
use crate::rules::{Draft, Ending, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "unused-variable",
    about: "The user sets a variable that nothing in the project or the inventory reads.",
    page: include_str!("pages/unused-variable.md"),
};

/// Past this many findings the inventory is meant for another project too, and each search for a near miss is wasted.
const MOST_SUGGESTIONS: usize = 200;
const MOST_EDITS: usize = 2;

pub(super) fn check(ending: &Ending<'_>, settings: &UserSettings, mentions: &Mentions<'_>, findings: &mut Findings) {
    // A file that could not be read may hold the missing use.
    if !ending.survey.faults.is_empty() {
        return;
    }
    let unread = settings.by_name.iter().filter(|(name, places)| {
        let text = name.text();
        !places.iter().any(is_anchor)
            && identifiers(&text).eq([&*text])
            && !mentions.may_read(**name)
            && !places.iter().all(|setting| mentions.is_in_a_sample(&setting.span))
    });
    let unread: Vec<_> = unread.collect();
    if unread.is_empty() {
        return;
    }
    let near_lengths = |length: usize| length.saturating_sub(MOST_EDITS)..=length + MOST_EDITS;
    let lengths = Lengths::of(unread.iter().flat_map(|(name, _)| near_lengths(name.text().len())));
    let known = names_in(mentions.near(), settings, &lengths);
    for (count, (name, places)) in unread.into_iter().enumerate() {
        let Some(first) = places.first() else { continue };
        let mut draft = Draft::new(format!("nothing reads `{name}`"));
        if places.len() > 1 {
            draft.note("set in", format!("{} places", places.len()));
        }
        let meant = (count < MOST_SUGGESTIONS).then(|| meant(&name.text(), &known)).flatten();
        draft.help = meant.map(|meant| format!("did you mean `{meant}`?"));
        warn(findings, &RULE, &first.span, draft);
    }
}

/// A value with a YAML anchor is used wherever its alias is.
fn is_anchor(setting: &UserSetting) -> bool {
    setting.span.file.text[setting.span.end as usize..].trim_start_matches([':', ' ']).starts_with('&')
}

/// The words of the project that could be variables, sorted, without those that only the user's own files hold.
fn names_in<'a>(found: &'a Occurrences, settings: &UserSettings, lengths: &Lengths) -> Vec<&'a str> {
    let users: FxHashSet<_> = settings.by_name.values().flatten().map(|setting| &setting.span.file.path).collect();
    let mut names = FxHashSet::from_iter(["ansible_host", "ansible_port", "ansible_user"]);
    for file in found.files.iter().filter(|file| !users.contains(&file.path) && !file.is_secret) {
        let is_in_a_template = |at: usize| file.text[file.line_range(file.line_of(at))].contains('{');
        for (at, word) in placed_identifiers(&file.text) {
            if lengths.has(word.len()) && !names.contains(word) && (word.contains('_') || is_in_a_template(at)) {
                names.insert(word);
            }
        }
    }
    let mut names = Vec::from_iter(names);
    names.order();
    names
}

fn meant<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    let letters = |name: &str| name.replace('_', "").to_lowercase();
    let wanted = letters(name);
    let others =
        || known.iter().copied().filter(|other| *other != name && other.len().abs_diff(name.len()) <= MOST_EDITS);
    near_miss(name, others()).or_else(|| others().find(|other| letters(other) == wanted)).or_else(|| {
        // In a long name two slips still leave no doubt, as in `_enable` for `_enabled` with one more typo.
        others().filter(|_| name.len() >= 12).find(|other| are_edits_apart(other, name, MOST_EDITS))
    })
}
