//! The rules `refused-output` and `ignored-output`: what a program would say of a file that parses.

use kjinja_products::{Complaint, FaultKind, Reaction};

use super::Flaw;
use super::file::OutputFile;
use crate::report::Severity;
use crate::rules::Rule;

/// Each costs a search of the file, and nobody reads more.
const MOST_COMPLAINTS: usize = 200;

pub(super) static REFUSED: Rule = Rule {
    name: "refused-output",
    about: "The program that reads a rendered file would refuse it.",
    page: include_str!("pages/refused-output.md"),
};

pub(super) static IGNORED: Rule = Rule {
    name: "ignored-output",
    about: "The program that reads a rendered file would ignore a setting in it.",
    page: include_str!("pages/ignored-output.md"),
};

pub(super) static OVERLAP: Rule = Rule {
    name: "overlapping-networks",
    about: "A cluster's pod, service and node networks overlap.",
    page: include_str!("pages/overlapping-networks.md"),
};

/// One flaw for each place in the template, since a place has one finding.
pub(super) fn flaws(file: &OutputFile, complaints: &[Complaint]) -> Vec<Flaw> {
    let mut flaws: Vec<Flaw> = Vec::new();
    let refusals = complaints.iter().filter(|complaint| complaint.reaction == Reaction::Refuses);
    let others = complaints.iter().filter(|complaint| complaint.reaction != Reaction::Refuses);
    for complaint in refusals.chain(others).take(MOST_COMPLAINTS) {
        let flaw = flaw(file, complaint);
        let is_twin = |other: &&mut Flaw| {
            other.rule.name == flaw.rule.name && other.origin == flaw.origin && other.severity == flaw.severity
        };
        match flaws.iter_mut().find(is_twin) {
            Some(twin) => twin.further.push(sentence(file, complaint)),
            None => flaws.push(flaw),
        }
    }
    flaws
}

fn flaw(file: &OutputFile, complaint: &Complaint) -> Flaw {
    let Complaint { program, place, .. } = complaint;
    let dest = file.dest;
    let is_secret = quotes_secret(file, complaint);
    let (rule, severity, opening) = match complaint.reaction {
        Reaction::Refuses if complaint.fault == FaultKind::Overlap => {
            (&OVERLAP, Severity::Error, format!("in `{dest}`"))
        }
        _ if complaint.fault == FaultKind::Overlap => (&OVERLAP, Severity::Warning, format!("in `{dest}`")),
        Reaction::Refuses => (&REFUSED, Severity::Error, format!("{program} would refuse `{dest}`")),
        Reaction::MayRefuse => (&REFUSED, Severity::Warning, format!("{program} may refuse `{dest}`")),
        Reaction::Ignores => (&IGNORED, Severity::Warning, format!("{program} would ignore part of `{dest}`")),
    };
    let message = format!("{opening}: {}", sentence(file, complaint));
    let mut flaw = Flaw::new(rule, severity, message, file, file.first_printed_in(place), "as the file has it");
    flaw.places.push(place.clone());
    flaw.is_misspelling = complaint.is_misspelling();
    for (other, label) in &complaint.related {
        flaw.rendered.push(file.excerpt(other.start, label));
        flaw.places.push(other.clone());
    }
    if !is_secret {
        flaw.object = complaint.object.clone();
        flaw.help = complaint.help.clone();
        flaw.help_may_quote = true;
    }
    flaw
}

fn sentence(file: &OutputFile, complaint: &Complaint) -> String {
    if !quotes_secret(file, complaint) {
        return complaint.sentence();
    }
    // A secret may be a key, and so a part of the path.
    let whole = 0..file.text().len();
    let mut shown = file.secrets_in(&whole).map(|secret| file.text()[secret].trim());
    if complaint.path.is_empty() || shown.any(|secret| overlap(secret, &complaint.path)) {
        return "a value that is built from a secret is not valid here".to_owned();
    }
    format!("`{}` is built from a secret, and is not valid", complaint.path)
}

fn overlap(secret: &str, path: &str) -> bool {
    let words = path.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
    (!secret.is_empty() && path.contains(secret)) || words.into_iter().any(|word| secret.contains(word))
}

fn quotes_secret(file: &OutputFile, complaint: &Complaint) -> bool {
    file.has_secret_in(&complaint.place) || complaint.related.iter().any(|(other, _)| file.has_secret_in(other))
}
