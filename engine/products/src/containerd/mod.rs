//! containerd's `config.toml` and `hosts.toml`: what stops it or its CRI plugin from loading, and what it ignores.
//!
//! A file is held against the containerd that it is written for: 1 for `version = 2` or none, and 2 for later ones.

mod config;
mod cri;
mod hosts;
#[cfg(test)]
mod tests;

use kjinja_core::source::path;

use self::config::Configuration;
use crate::document::Field;
use crate::field_types::retyping;
use crate::{Complaint, Complaints, Format, ProductFile, go};

const PROGRAM: &str = "containerd";

pub(crate) fn read(file: &ProductFile<'_>) -> Vec<Complaint> {
    let Some(root) = toml_root(file) else { return Vec::new() };
    let mut complaints = Complaints::new(PROGRAM);
    if is_hosts_file(file.dest, root) {
        hosts::check(root, &mut complaints);
    } else if let Some(configuration) = Configuration::of(file.dest, root) {
        configuration.check(&mut complaints);
        cri::check(&configuration, &mut complaints);
    }
    complaints.into_vec()
}

/// `config_path` beside `registry.mirrors`. It has a rule of its own, so [`crate::read`] leaves it out.
pub fn registry_conflict(file: &ProductFile<'_>) -> Option<Complaint> {
    let configuration = Configuration::of(file.dest, toml_root(file)?)?;
    let mut complaints = Complaints::new(PROGRAM);
    cri::registry_conflict(&configuration, &mut complaints);
    complaints.into_vec().into_iter().next()
}

fn toml_root<'a>(file: &ProductFile<'a>) -> Option<Field<'a>> {
    let document = file.documents.first().filter(|_| file.format == Format::Toml)?;
    Some(document.root())
}

fn is_hosts_file(dest: &str, root: Field<'_>) -> bool {
    let has_urls = root.get("host").entries().any(|(name, _)| name.contains("://"));
    path::file_name(dest) == "hosts.toml" && (has_urls || dest.contains("certs.d/") || dest.contains("/containerd/"))
}

fn refuse_type(field: Field<'_>, wanted: &str, complaints: &mut Complaints) {
    let message = format!("is {}, but must be {wanted}", field.describe()).replace("a dict", "a table");
    complaints.refuse(field, message).help = retyping(field, wanted).map(str::to_owned);
}

/// Empty text leaves the default.
fn check_duration(field: Field<'_>, complaints: &mut Complaints) {
    if field.text().is_some_and(|text| !text.is_empty() && !go::is_duration(text)) {
        complaints
            .refuse(field, format!("is {}, which is not a duration", field.shown()))
            .help("give a number and one of the units `h`, `m`, `s` and `ms`, as in `1h30m`");
    }
}

/// Empty text leaves the default.
fn check_choice(field: Field<'_>, choices: &[&str], complaints: &mut Complaints) {
    if let Some(text) = field.text()
        && !text.is_empty()
        && !choices.iter().any(|choice| choice.eq_ignore_ascii_case(text))
    {
        complaints
            .refuse(field, format!("is {}, which containerd does not know", field.shown()))
            .help(kjinja_core::source::one_of(text, choices));
    }
}
