//! Applies `data/kubernetes-constraints.txt`: the rules that need only one field. That file explains its words.

use std::sync::LazyLock;

use super::forms::{self, TextForm};
use super::judge::{Judge, choice_rule, go_text, is_a_map, suggestion};
use super::scalars;
use super::table::{Table, covers};
use crate::document::{Content, Field};

static CONSTRAINTS: LazyLock<Table> =
    LazyLock::new(|| Table::new(include_str!("../../data/kubernetes-constraints.txt")));

/// Each field's name with one of its constraints, for the judge's version.
fn listed(section: &str, judge: &Judge) -> Vec<(&'static str, &'static str)> {
    let mut pairs = Vec::new();
    for line in CONSTRAINTS.lines(section) {
        let (line, versions) = line.split_once(" @").unwrap_or((line, "-"));
        let Some((names, words)) = line.split_once(' ') else { continue };
        if covers(versions, judge.release) {
            for name in names.split(',') {
                pairs.extend(words.split(' ').map(|word| (name, word)));
            }
        }
    }
    pairs
}

/// `section` is a type's name without its version.
pub(super) fn apply(section: &str, object: Field<'_>, judge: &mut Judge) {
    for (name, word) in listed(section, judge) {
        let field = if name == "." { object } else { object.at(name) };
        apply_word(word, field, judge);
    }
}

/// `field` holds the value of a flag.
pub(super) fn apply_to_flag(section: &str, flag: &str, field: Field<'_>, judge: &mut Judge) {
    let Some(text) = field.text().filter(|text| !text.is_empty()) else { return };
    for (_, word) in listed(section, judge).into_iter().filter(|(name, _)| *name == flag) {
        let (word, values) = match word.strip_prefix("each:") {
            Some(word) => (word, text.split(',').collect()),
            None => (word, vec![text]),
        };
        for value in values {
            if let Some((rule, help)) = fault(word, value, value.parse().ok().or(scalars::duration(value))) {
                judge.refuse(field, format!("gives `--{flag}` the value `{value}`, but {rule}")).help = help;
            }
        }
    }
}

fn apply_word<'a>(word: &'a str, field: Field<'a>, judge: &mut Judge) {
    let (verb, argument) = word.split_once(':').unwrap_or((word, ""));
    let keys = || argument.split(',').collect::<Vec<_>>();
    match verb {
        "required" if !is_a_map(field) => judge.require(field, ""),
        "required" => {}
        "filled" => judge.require(field, ""),
        "one" => judge.expect_one(field, &keys()),
        "at-most-one" => judge.expect_at_most_one(field, &keys()),
        "unique" if argument.is_empty() => judge.expect_unique(field.items()),
        "unique" => judge.expect_unique(field.items().map(|item| item.at(argument))),
        "most" => {
            if argument.parse().is_ok_and(|most: usize| field.items().count() > most) {
                judge.refuse(field, format!("has more than {argument} items"));
            }
        }
        "keys" => {
            if let Some(form) = TextForm::named(argument) {
                judge.expect_keys(field, form);
            }
        }
        _ => {
            for value in field.items().chain(field.entries().map(|(_, value)| value)) {
                apply_to_value(word, value, judge);
            }
            // Go cannot tell an empty string from a missing one.
            if !field.is_empty() {
                apply_to_value(word, field, judge);
            }
        }
    }
}

fn apply_to_value(word: &str, field: Field<'_>, judge: &mut Judge) {
    let found = match (word, field.content()) {
        ("port-or-name", Content::Text) => return judge.expect(field, forms::PORT_NAME),
        ("port-or-name", _) => return apply_to_value("1..65535", field, judge),
        ("count-or-percent", Content::Text) => return judge.expect(field, forms::PERCENT),
        ("count-or-percent", _) => return apply_to_value("0..", field, judge),
        ("share", Content::Text) if field.text().and_then(forms::percent).is_some_and(|percent| percent > 100) => {
            Some(("it cannot be over 100%".to_owned(), None))
        }
        ("share", _) => return apply_to_value("count-or-percent", field, judge),
        (_, Content::Integer(_) | Content::Float(_)) if word.contains("..") => fault(word, "", field.number()),
        _ => go_text(field).and_then(|text| fault(word, text, scalars::duration(text).or(scalars::quantity(text)))),
    };
    if let Some((rule, help)) = found {
        judge.reject(field, rule).help = help;
    }
}

/// The rule that a value breaks, and a help.
fn fault(word: &str, text: &str, number: Option<f64>) -> Option<(String, Option<String>)> {
    if word.contains('|') {
        let choices: Vec<_> = word.split('|').filter(|choice| !choice.is_empty()).collect();
        return (!choices.contains(&text)).then(|| (choice_rule(&choices), suggestion(text, &choices)));
    }
    if let Some(form) = TextForm::named(word) {
        return (!form.fits(text)).then(|| (form.rule().to_owned(), None));
    }
    let (least, most) = word.split_once("..")?;
    let number = number?;
    if least.parse().is_ok_and(|least: f64| number < least) || most.parse().is_ok_and(|most: f64| number > most) {
        let rule = match (least, most) {
            ("0", "") => "it cannot be negative".to_owned(),
            (_, "") => format!("it must be at least {least}"),
            // The only modes in the table.
            (_, "511") => "a mode is at most 0777; write it with a leading zero".to_owned(),
            _ => format!("it must be from {least} to {most}"),
        };
        return Some((rule, None));
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kubernetes::table::{API, PROGRAMS};

    /// A slip in the table would otherwise be a rule that never fires.
    #[test]
    fn every_type_field_and_word_in_the_table_exists() {
        const WORDS: [&str; 10] = [
            "required",
            "filled",
            "one",
            "at-most-one",
            "unique",
            "most",
            "keys",
            "port-or-name",
            "count-or-percent",
            "share",
        ];
        let text = include_str!("../../data/kubernetes-constraints.txt");
        let headings = text.lines().filter_map(|line| line.strip_prefix('[')?.strip_suffix(']'));
        let mut slips = Vec::new();
        for heading in headings {
            let mut fields = Vec::new();
            for section in heading.split(' ') {
                assert_eq!(text.split(['[', ']', ' ']).filter(|word| *word == section).count(), 1, "{section}");
                let (group, name) = section.split_once('.').unwrap();
                for version in ["", "v1.", "v2.", "v1alpha1.", "v1beta1.", "v1beta3.", "v1beta4."] {
                    let versioned = format!("{group}.{version}{name}");
                    fields.extend(API.rows(&versioned).chain(PROGRAMS.rows(&versioned)).map(|row| row.name));
                }
            }
            for line in CONSTRAINTS.lines(heading.split(' ').next().unwrap()) {
                let mut words = line.split(' ').filter(|word| !word.starts_with('@'));
                let names = words.next().unwrap().split(',').map(|name| name.split('.').next().unwrap());
                slips.extend(
                    names.filter(|name| !name.is_empty() && !fields.contains(name)).map(|name| (heading, name)),
                );
                for word in words.map(|word| word.trim_start_matches("each:").trim_start_matches("keys:")) {
                    let is_known = WORDS.contains(&word.split(':').next().unwrap()) || TextForm::named(word).is_some();
                    if !is_known && !word.contains('|') && !word.contains("..") {
                        slips.push((heading, word));
                    }
                }
            }
        }
        assert_eq!(slips, []);
    }
}
