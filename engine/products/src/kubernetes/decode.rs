//! Walks a document as Go's decoder would, against the types of a table, and gives each structure to its rules.

use super::judge::{Judge, is_typo, suggestion};
use super::table::{Availability, Table};
use super::{Release, constraints, forms};
use crate::document::{Content, Field};
use crate::{FaultKind, Reaction};

/// The API lost these before the tables begin.
const FIELDS_OF_OLDER_VERSIONS: [&str; 3] = ["clusterName", "initializers", "topologyKeys"];

/// The rules across fields. They get a type's name without its version.
pub(super) type StructureRules = fn(&str, Field<'_>, &mut Judge);

#[derive(Clone, Copy)]
pub(super) struct GoDecoder {
    pub table: &'static Table,
    pub on_unknown_field: Reaction,
    /// Whether a field that no version in the table has can be in none.
    pub knows_all_fields: bool,
    pub rules: StructureRules,
}

impl GoDecoder {
    pub fn decode(self, kind: &'static str, field: Field<'_>, judge: &mut Judge) {
        self.value(kind, "", field, judge);
    }

    /// `outer` is the type of the structure that holds the field.
    fn value(self, kind: &'static str, outer: &str, field: Field<'_>, judge: &mut Judge) {
        let content = field.content();
        if content == Content::Null && kind == "duration" {
            judge.refuse(field, "is empty, but must be a duration, as in `30s`");
        }
        if matches!(content, Content::Unknown | Content::Null | Content::Absent) {
            return;
        }
        if let Some(inner) = kind.strip_prefix("[]") {
            if content != Content::List {
                mismatch(field, "a list", judge);
            }
            for item in field.items() {
                // In a list, Go makes a structure with nothing set of a null.
                if item.content() == Content::Null && inner.contains('.') {
                    self.apply_rules(inner, item, judge);
                }
                self.value(inner, outer, item, judge);
            }
        } else if let Some(inner) = kind.strip_prefix("{}") {
            if content != Content::Map {
                mismatch(field, "a dict", judge);
            }
            for (_, value) in field.entries() {
                self.value(inner, outer, value, judge);
            }
        } else if !kind.contains('.') {
            scalar(kind, field, judge);
        } else if content == Content::Map {
            self.structure(kind, outer, field, judge);
        } else {
            mismatch(field, "a dict", judge);
        }
    }

    fn structure(self, kind: &'static str, outer: &str, object: Field<'_>, judge: &mut Judge) {
        for (name, value) in object.entries() {
            match self.table.find(kind, name, judge.release) {
                Availability::Has(inner) => self.value(inner, kind, value, judge),
                presence => self.unknown_field(kind, outer, value, presence, judge),
            }
        }
        self.apply_rules(kind, object, judge);
    }

    fn apply_rules(self, kind: &str, object: Field<'_>, judge: &mut Judge) {
        let (Some((group, _)), Some((_, name))) = (kind.split_once('.'), kind.rsplit_once('.')) else { return };
        let unversioned = [group, name].join(".");
        constraints::apply(&unversioned, object, judge);
        (self.rules)(&unversioned, object, judge);
    }

    #[cold]
    fn unknown_field(self, kind: &str, outer: &str, field: Field<'_>, presence: Availability, judge: &mut Judge) {
        let name = field.key();
        let release = judge.release;
        let is_older = release < Release::OLDEST;
        if is_older && FIELDS_OF_OLDER_VERSIONS.contains(&name) {
            return;
        }
        let names = self.table.names(kind, release);
        let elsewhere = self.other_depth(kind, outer, name, release);
        let is_certain =
            self.knows_all_fields || presence != Availability::Never || elsewhere.is_some() || is_typo(name, &names);
        if !is_certain && is_older {
            return;
        }
        let owner = kind.rsplit('.').next().unwrap_or(kind);
        let message = match presence {
            Availability::Removed => format!("is no longer a field of {owner} in Kubernetes {release}"),
            Availability::NotYet => format!("is not yet a field of {owner} in Kubernetes {release}"),
            _ if is_certain => format!("is not a field of {owner}"),
            _ => format!("is not a field of {owner} in the versions that kjinja knows; it has not seen {release}"),
        };
        let reaction = if is_certain { self.on_unknown_field } else { self.on_unknown_field.min(Reaction::MayRefuse) };
        let complaint = judge.complaints.against_key(reaction, field, message);
        complaint.fault = FaultKind::UnknownField;
        complaint.help = elsewhere.or_else(|| suggestion(name, &names));
    }

    /// The help for a field that is indented too far, or not far enough.
    fn other_depth(self, kind: &str, outer: &str, name: &str, release: Release) -> Option<String> {
        let has_it = |kind: &str| matches!(self.table.find(kind, name, release), Availability::Has(_));
        if has_it(outer) {
            return Some(format!("`{name}` is a field one level up; check its indentation"));
        }
        let mut holders = self.table.rows(kind).filter(|row| has_it(row.kind.trim_start_matches("[]")));
        let first = holders.next()?;
        let is_alone = holders.next().is_none();
        is_alone.then(|| format!("`{name}` is a field of `{}`; check its indentation", first.name))
    }
}

fn scalar(kind: &str, field: Field<'_>, judge: &mut Judge) {
    let is_text = field.content() == Content::Text;
    let is_number = field.number().is_some();
    let form = match kind {
        "string" | "time" if !is_text => return mismatch(field, "text", judge),
        "bool" if field.boolean().is_none() => return mismatch(field, "true or false", judge),
        "float" if !is_number => return mismatch(field, "a number", judge),
        "int32" | "uint32" | "int64" => return integer(kind, field, judge),
        "int-or-string" if !is_text => return integer("int32", field, judge),
        "duration-or-int" if !is_text => return integer("int64", field, judge),
        "duration" | "optional-duration" if !is_text => {
            return mismatch(field, "a duration with a unit, as in `30s`", judge);
        }
        "duration" | "optional-duration" | "duration-or-int" => forms::DURATION,
        "quantity" if !is_text && !is_number => return mismatch(field, "a quantity, as in `256Mi`", judge),
        "quantity" => forms::QUANTITY,
        "base64" if !is_text && field.content() != Content::List => return mismatch(field, "Base64 text", judge),
        "base64" => forms::BASE64,
        _ => return,
    };
    let Some(text) = field.text() else { return };
    if kind == "base64" && !form.fits(text) {
        // The value is likely to be a password.
        judge.refuse(field, "is not valid Base64").help("add `| b64encode`");
    } else if !form.fits(if kind == "quantity" { text.trim_matches(' ') } else { text }) {
        judge.reject(field, form.rule());
    }
}

fn integer(kind: &str, field: Field<'_>, judge: &mut Judge) {
    // YAML's `2.0` reaches Go as `2`.
    let Some(number) = field.number().filter(|number| number.fract() == 0.0) else {
        return mismatch(field, "a whole number", judge);
    };
    let range = match kind {
        "int32" => f64::from(i32::MIN)..=f64::from(i32::MAX),
        "uint32" => 0.0..=f64::from(u32::MAX),
        _ => i64::MIN as f64..=i64::MAX as f64,
    };
    if !range.contains(&number) {
        judge.reject(field, format!("it must be from {} to {}", range.start(), range.end()));
    }
}

fn mismatch(field: Field<'_>, wanted: &str, judge: &mut Judge) {
    let help = match (field.content(), wanted) {
        (Content::Bool(_) | Content::Integer(_) | Content::Float(_), "text") => Some("put it in quotes"),
        (Content::Text, "a whole number" | "a number") if field.text().is_some_and(|it| it.parse::<f64>().is_ok()) => {
            Some("write it without quotes")
        }
        (Content::Text, "true or false") => Some("write `true` or `false`, without quotes"),
        (Content::Text | Content::Map, "a list") => Some("start each item with `- `"),
        _ => None,
    };
    judge.refuse(field, format!("is {}, but must be {wanted}", field.describe())).help = help.map(str::to_owned);
}
