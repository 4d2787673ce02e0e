//! Gives a rendered file to the readers of the programs that would read it.

use crate::Complaint;
use crate::document::{Document, Gaps};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Yaml,
    Json,
    Toml,
    Xml,
    Systemd,
}

impl Format {
    /// For messages: "the file is not valid YAML".
    pub fn describe(self) -> &'static str {
        match self {
            Self::Yaml => "valid YAML",
            Self::Json => "valid JSON",
            Self::Toml => "valid TOML",
            Self::Xml => "valid XML",
            Self::Systemd => "a valid systemd unit",
        }
    }
}

/// A rendered file that parses.
#[derive(Clone, Copy)]
pub struct ProductFile<'a> {
    /// The path on the host.
    pub dest: &'a str,
    pub format: Format,
    /// With its placeholders.
    pub text: &'a str,
    pub gaps: &'a Gaps,
    /// XML and systemd's format have none.
    pub documents: &'a [Document],
}

/// What the programs that need only this one file would say of it.
pub fn read(file: &ProductFile<'_>) -> Vec<Complaint> {
    let mut complaints = crate::containerd::read(file);
    complaints.extend(crate::systemd::read(file));
    complaints
}
