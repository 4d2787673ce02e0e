//! The rule `repeated-key`.

use super::Flaw;
use super::file::{OutputFile, line_at};
use super::holes::Filling;
use crate::report::Severity;
use crate::rules::Rule;

pub(super) static RULE: Rule = Rule {
    name: "repeated-key",
    about: "A rendered YAML or JSON file has one key twice.",
    page: include_str!("pages/repeated-key.md"),
};

pub(super) fn flaws(file: &OutputFile, filling: &Filling) -> Vec<Flaw> {
    filling
        .parsed
        .repeated_keys
        .iter()
        .filter_map(|(later, earlier)| {
            let [at, first] = [later, earlier].map(|key| filling.original_offset(key.range().start));
            // Unknown lines between the two may start another entry or document.
            if filling.has_block_in(first..at) || file.has_secret_in(&(at..at + later.text().len())) {
                return None;
            }
            let message = format!("`{}` has the key `{}` twice", file.dest, later.text().trim_matches(['"', '\'']));
            let mut flaw = Flaw::new(
                &RULE,
                Severity::Warning,
                message,
                file,
                at,
                "most programs keep only this one; some refuse the file",
            );
            flaw.rendered.push(file.excerpt(first, "first here"));
            flaw.places = vec![line_at(file.text(), at), line_at(file.text(), first)];
            Some(flaw)
        })
        .collect()
}
