//! `misspelt-name`: a name that nothing sets, and that is close to one that is set.

use std::rc::Rc;

use kjinja_core::source::{File, Result, Span, are_edits_apart, is_slip_of, path, word_offsets};
use kjinja_core::value::{Name, NameMap};

use super::set_names;
use crate::report::Severity;
use crate::rules::project_files::{self, Breadth};
use crate::rules::uses::{NameReads, Uses};
use crate::rules::{Draft, Ending, Findings, Rule};

pub(in crate::rules) static RULE: Rule = Rule {
    name: "misspelt-name",
    about: "Code that the run does not evaluate reads a name that nothing sets, close to one that is set.",
    page: include_str!("pages/misspelt-name.md"),
};

/// A name that is read more often is one of the project's inputs.
const MOST_READS: usize = 3;
/// Shorter names are all one edit from each other.
const SHORTEST_NAME: usize = 3;
/// From this length on, two slips still leave no doubt.
const LONG_NAME: usize = 16;

/// Each name that nothing sets is held against every other, which has to end somewhere.
const MOST_COMPARISONS: usize = 5_000_000;

struct Suspect<'a> {
    name: Rc<str>,
    reads: &'a NameReads,
    meant: Name,
}

/// The names that a misspelling could stand for.
struct Vocabulary<'a> {
    uses: &'a Uses,
    names: Vec<(Name, Rc<str>)>,
}

/// Gives the count of names that were not searched, as there were too many.
pub(super) fn check(ending: &Ending<'_>, uses: &Uses, findings: &mut Findings) -> Result<usize> {
    let set = set_names::collect(ending, uses);
    let mut vocabulary = None;
    let mut suspects = Vec::new();
    let mut comparisons = 0;
    let mut unsearched = 0;
    for (name, reads) in &uses.names {
        if reads.is_optional || reads.count > MOST_READS || set.contains_key(name) {
            continue;
        }
        let name = name.text();
        if name.len() < SHORTEST_NAME || ending.state.machines().may_be_fact(&name) {
            continue;
        }
        let vocabulary = vocabulary.get_or_insert_with(|| Vocabulary::new(uses, &set));
        comparisons += vocabulary.names.len();
        if comparisons > MOST_COMPARISONS {
            unsearched += 1;
            continue;
        }
        if let Some(meant) = vocabulary.meant_by(&name, reads, &set) {
            suspects.push(Suspect { name, reads, meant });
        }
    }
    drop_known_inputs(ending, uses, &mut suspects)?;
    for suspect in suspects {
        report(&suspect, &set, findings);
    }
    Ok(unsearched)
}

fn places_of(suspect: &Suspect<'_>) -> Vec<Span> {
    suspect.reads.unguarded.iter().filter_map(|place| place.span()).collect()
}

fn report(suspect: &Suspect<'_>, set: &NameMap<Option<Span>>, findings: &mut Findings) {
    let places = places_of(suspect);
    let Some((first, others)) = places.split_first() else { return };
    let mut name = suspect.name.clone();
    let mut meant = suspect.meant.text();
    // A key of `ansible_facts` is written without the prefix.
    if !first.text().contains(&*name) {
        name = name.trim_start_matches("ansible_").into();
        meant = meant.trim_start_matches("ansible_").into();
    }
    let mut draft = Draft::new(format!("nothing sets `{name}`"));
    draft.help = Some(format!("did you mean `{meant}`?"));
    for other in others {
        draft.related.push((other.clone(), "it is read here too".to_owned()));
    }
    if let Some(Some(set_at)) = set.get(&suspect.meant) {
        draft.related.push((set_at.clone(), format!("`{meant}` is set here")));
    }
    // The run has met the name itself, and may only have lacked a suggestion.
    if findings.mark_misspelling(&places, &name, &meant) {
        return;
    }
    draft.note("not evaluated", "this run does not fail here, but one with other settings or hosts may");
    findings.report(&RULE, Severity::Warning, Some(first), None, || draft);
}

impl<'a> Vocabulary<'a> {
    fn new(uses: &'a Uses, set: &NameMap<Option<Span>>) -> Self {
        let only_read = uses.names.keys().filter(|name| !set.contains_key(*name));
        Self { uses, names: set.keys().chain(only_read).map(|name| (*name, name.text())).collect() }
    }

    /// Of the close names, the one that the project reads most often.
    fn meant_by(&self, name: &str, reads: &NameReads, set: &NameMap<Option<Span>>) -> Option<Name> {
        let mut best = None;
        for (other, text) in &self.names {
            if text.len().abs_diff(name.len()) > 2 {
                continue;
            }
            let is_one_slip = is_slip_of(name, text);
            if !is_one_slip && !is_two_slips_of(name, text) {
                continue;
            }
            let other_reads = self.uses.names.get(other);
            let count = other_reads.map_or(0, |reads| reads.count);
            // An input that the user must give is set nowhere, but the project's other reads spell it alike.
            let is_input = count > reads.count || other_reads.is_some_and(|reads| reads.is_optional);
            let rank = (is_one_slip, count, text);
            if (set.contains_key(other) || is_input && is_one_slip) && best.is_none_or(|(_, best)| rank > best) {
                best = Some((*other, rank));
            }
        }
        best.map(|(meant, _)| meant)
    }
}

/// Another word in a short part, as in `_min_` and `_max_`, makes a name of its own.
fn is_two_slips_of(name: &str, other: &str) -> bool {
    if name.len() < LONG_NAME || !are_edits_apart(name, other, 2) {
        return false;
    }
    let is_shared = |word: &&str| other.split('_').any(|own| own == *word);
    let mut changed = name.split('_').filter(|word| !is_shared(word)).peekable();
    changed.peek().is_some() && changed.all(|word| word.len() >= 6 && !word.contains(|c: char| c.is_ascii_digit()))
}

/// Drops the names that the rest of the project sets, or describes as inputs. This is rarely needed, and reads every file.
fn drop_known_inputs(ending: &Ending<'_>, uses: &Uses, suspects: &mut Vec<Suspect<'_>>) -> Result<()> {
    let files = ending.state.files();
    // The playbooks and the files of variables are read already, and often settle it.
    let near = uses.layers.iter().filter_map(|layer| layer.definitions.values().next()?.span.as_ref());
    let plays = ending.survey.plays.iter().map(|play| &play.span);
    for file in near.chain(plays).map(|span| &span.file).filter(|file| !file.is_secret) {
        suspects.retain(|suspect| !introduces(file, &suspect.name));
    }
    if suspects.is_empty() {
        return Ok(());
    }
    for file in project_files::list(ending, Breadth::WithNotes).unwrap_or_default() {
        let Ok(file) = files.read(&file) else { continue };
        files.budget.spend_on_text(file.text.len())?;
        suspects.retain(|suspect| !introduces(&file, &suspect.name));
        if suspects.is_empty() {
            break;
        }
    }
    Ok(())
}

/// Whether a file of any language sets or describes a name. Evidence from text only ever takes a finding back.
fn introduces(file: &File, name: &str) -> bool {
    // A short name may be an ordinary word there.
    let is_description = name.contains('_') && matches!(path::extension(&file.path), Some("md" | "rst" | "py" | "sh"));
    word_offsets(&file.text, name).any(|at| {
        let before = &file.text[..at];
        let after = &file.text[at + name.len()..];
        let line = before.rsplit('\n').next().unwrap_or_default();
        let is_key = after.starts_with(':') && line.trim_matches([' ', '#', '-']).is_empty()
            || after.starts_with("\":")
            || after.starts_with('=') && !after.starts_with("==") && !line.contains('{');
        let is_bound =
            ["register:", "loop_var:", "index_var:"].iter().any(|keyword| line.trim_end().ends_with(keyword));
        is_description || is_key || is_bound
    })
}
