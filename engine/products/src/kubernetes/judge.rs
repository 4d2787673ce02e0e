//! Collects one program's complaints, and words the kinds that many rules share.

use kjinja_core::source::are_edits_apart;

use super::Release;
use super::forms::TextForm;
use super::table::{Availability, PROGRAMS};
use crate::document::{Content, Field};
use crate::{Complaint, Complaints, Reaction};

pub(super) struct Judge {
    pub release: Release,
    pub complaints: Complaints,
}

impl Judge {
    pub fn new(program: &'static str, release: Release) -> Self {
        Self { release, complaints: Complaints::new(program) }
    }

    pub fn refuse(&mut self, field: Field<'_>, message: impl Into<String>) -> &mut Complaint {
        self.complaints.refuse(field, message)
    }

    /// "is `x`, but" and the rule that it breaks.
    pub fn reject(&mut self, field: Field<'_>, rule: impl AsRef<str>) -> &mut Complaint {
        self.refuse(field, format!("is {}, but {}", field.shown(), rule.as_ref()))
    }

    /// Refuses a field that is missing or empty.
    pub fn require(&mut self, field: Field<'_>, reason: &str) {
        if field.is_empty() {
            let state = if field.content() == Content::Absent { "missing" } else { "empty" };
            self.refuse(field, format!("is {state}, but is required {reason}").trim_end());
        }
    }

    /// Refuses a field that is set, because of another one.
    pub fn forbid(&mut self, field: Field<'_>, because: Field<'_>, reason: &str) {
        if is_given(field) {
            self.refuse(field, format!("cannot be set {reason}")).beside(because, "because of this");
        }
    }

    /// Holds text that is not empty against a form.
    pub fn expect(&mut self, field: Field<'_>, form: TextForm) {
        if field.text().is_some_and(|text| !text.is_empty() && !form.fits(text)) {
            self.reject(field, form.rule());
        }
    }

    /// Holds a list's items against a form. Go reads a null there as empty text.
    pub fn expect_each(&mut self, list: Field<'_>, form: TextForm) {
        for item in list.items().filter(|item| go_text(*item).is_some_and(|text| !form.fits(text))) {
            self.reject(item, form.rule());
        }
    }

    pub fn expect_keys(&mut self, map: Field<'_>, form: TextForm) {
        for (_, value) in map.entries().filter(|(key, _)| !form.fits(key)) {
            self.complaints.against_key(Reaction::Refuses, value, format!("is not a valid key: {}", form.rule()));
        }
    }

    pub fn expect_choice(&mut self, field: Field<'_>, choices: &[&str]) {
        if let Some(text) = field.text().filter(|text| !text.is_empty() && !choices.contains(text)) {
            self.reject(field, choice_rule(choices)).help = suggestion(text, choices);
        }
    }

    /// Refuses each value that an earlier one of the fields has too.
    pub fn expect_unique<'a>(&mut self, fields: impl Iterator<Item = Field<'a>>) {
        let mut seen = rustc_hash::FxHashMap::default();
        for field in fields {
            let Some(text) = field.spelling().filter(|text| !text.is_empty()) else { continue };
            if let Some(earlier) = seen.insert(text, field) {
                self.reject(field, format!("so is `{}`, and each must differ", earlier.path()))
                    .beside(earlier, "first here");
            }
        }
    }

    /// Refuses all but the first of some keys that rule each other out.
    pub fn expect_at_most_one<'a>(&mut self, map: Field<'a>, keys: &[&'a str]) {
        let mut given = keys.iter().map(|key| map.get(key)).filter(|field| is_given(*field) || is_a_map(*field));
        let Some(first) = given.next() else { return };
        for other in given {
            self.refuse(other, format!("cannot be set beside `{}`", first.key())).beside(first, "the other");
        }
    }

    pub fn expect_one<'a>(&mut self, map: Field<'a>, keys: &[&'a str]) {
        self.expect_at_most_one(map, keys);
        if keys.iter().all(|key| map.get(key).is_empty() && !is_a_map(map.get(key))) {
            self.refuse(map, format!("needs one of `{}`", keys.join("`, `"))).fault = crate::FaultKind::Absence;
        }
    }

    /// Looks a flag, gate or plugin up, and complains unless this version may have it. Gives its type.
    pub fn look_up(&mut self, field: Field<'_>, section: &str, what: &str, name: &str) -> Option<&'static str> {
        let release = self.release;
        let presence = PROGRAMS.find(section, name, release);
        if let Availability::Has(kind) = presence {
            return Some(kind);
        }
        let names = PROGRAMS.names(section, release);
        let is_certain = presence != Availability::Never || PROGRAMS.is_complete_for(release) || is_typo(name, &names);
        if !is_certain && release < Release::OLDEST {
            return None;
        }
        let reason = match presence {
            Availability::Removed => format!("which Kubernetes {release} no longer has"),
            Availability::NotYet => format!("which Kubernetes {release} does not have yet"),
            _ if is_certain => format!("which Kubernetes {release} does not have"),
            _ => format!("which no version that kjinja knows has; it has not seen those of {release}"),
        };
        let complaint = self.refuse(field, format!("names the {what} `{name}`, {reason}"));
        complaint.help = suggestion(name, &names);
        if field.key() == name {
            complaint.place = field.key_place();
        }
        if !is_certain {
            complaint.reaction = Reaction::MayRefuse;
        }
        None
    }
}

/// Certainly set to something other than an empty string, list or map.
pub(super) fn is_given(field: Field<'_>) -> bool {
    match field.content() {
        Content::List => field.items().next().is_some(),
        Content::Map => field.entries().next().is_some(),
        _ => field.is_set() && !field.is_empty(),
    }
}

pub(super) fn is_a_map(field: Field<'_>) -> bool {
    field.content() == Content::Map
}

/// A string field as Go sees it: empty where it is missing.
pub(super) fn go_text(field: Field<'_>) -> Option<&str> {
    if field.is_missing() { Some("") } else { field.text() }
}

/// A string field, or its default where it is missing or empty.
pub(super) fn text_or<'a>(field: Field<'a>, default: &'a str) -> Option<&'a str> {
    go_text(field).map(|text| if text.is_empty() { default } else { text })
}

pub(super) fn number_or(field: Field<'_>, default: f64) -> Option<f64> {
    if field.is_missing() { Some(default) } else { field.number() }
}

pub(crate) fn is_off(field: Field<'_>) -> bool {
    field.is_missing() || field.boolean() == Some(false)
}

pub(crate) fn choice_rule(choices: &[&str]) -> String {
    const MOST_LISTED: usize = 12;
    match choices {
        [only] => format!("it must be `{only}`"),
        _ if choices.len() > MOST_LISTED => format!("it must be one of `{}`, ...", choices[..MOST_LISTED].join("`, `")),
        _ => format!("it must be one of `{}`", choices.join("`, `")),
    }
}

fn squeezed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn nearest<'a>(name: &str, names: &[&'a str], most_edits: usize) -> Option<&'a str> {
    let name = squeezed(name);
    (0..=most_edits).find_map(|edits| names.iter().find(|it| are_edits_apart(&squeezed(it), &name, edits)).copied())
}

/// Whether a name is so near to a known one that no version would have both.
pub(super) fn is_typo(name: &str, names: &[&str]) -> bool {
    !name.ends_with(|c: char| c.is_ascii_digit()) && nearest(name, names, usize::from(name.len() > 5)).is_some()
}

pub(crate) fn suggestion(name: &str, names: &[&str]) -> Option<String> {
    let most_edits = if name.len() > 7 { 2 } else { usize::from(name.len() > 2) };
    nearest(name, names, most_edits).map(|meant| format!("did you mean `{meant}`?"))
}
