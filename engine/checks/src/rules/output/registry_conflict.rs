//! The rule `containerd-registry-conflict`.

use kjinja_products::{ProductFile, Reaction, containerd};

use super::Flaw;
use super::file::OutputFile;
use crate::report::Severity;
use crate::rules::Rule;

pub(super) static RULE: Rule = Rule {
    name: "containerd-registry-conflict",
    about: "containerd's configuration sets both `config_path` and `registry.mirrors`.",
    page: include_str!("pages/containerd-registry-conflict.md"),
};

pub(super) fn flaw(file: &OutputFile, product: &ProductFile<'_>) -> Option<Flaw> {
    let conflict = containerd::registry_conflict(product)?;
    let severity = if conflict.reaction == Reaction::Refuses { Severity::Error } else { Severity::Warning };
    let message = format!("`{}` {}", file.dest, conflict.message);
    let mut flaw = Flaw::new(&RULE, severity, message, file, conflict.place.start, "the folder of `hosts.toml` files");
    for (other, label) in &conflict.related {
        flaw.rendered.push(file.excerpt(other.start, label));
        flaw.places.push(other.clone());
    }
    flaw.places.push(conflict.place);
    flaw.help = conflict.help;
    Some(flaw)
}
