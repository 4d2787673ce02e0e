//! Reads the tables in `data/`: sections of lines, of which only those in use are ever split.

use std::sync::{LazyLock, OnceLock};

use rustc_hash::FxHashMap;

use super::Release;

/// The kinds, fields and types of the API.
pub(super) static API: LazyLock<Table> = LazyLock::new(|| Table::new(include_str!("../../data/kubernetes-api.txt")));
/// The configuration formats, flags, feature gates and plugins of the programs.
pub(super) static PROGRAMS: LazyLock<Table> =
    LazyLock::new(|| Table::new(include_str!("../../data/kubernetes-programs.txt")));

pub(super) struct Table {
    /// The minor versions of which it is complete, in order.
    versions: Vec<u32>,
    /// Each one's text, and its lines once they are needed.
    sections: FxHashMap<&'static str, (&'static str, OnceLock<Vec<&'static str>>)>,
}

/// One line: a name, its type, and the versions that may have it.
#[derive(Clone, Copy)]
pub(super) struct TableRow {
    pub name: &'static str,
    pub kind: &'static str,
    versions: &'static str,
}

/// Whether a version has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Availability {
    /// With its type.
    Has(&'static str),
    /// Only earlier versions have it.
    Removed,
    /// Only later versions have it.
    NotYet,
    /// No version in the table has it.
    Never,
}

impl Table {
    /// A section's heading may give it several names.
    pub fn new(text: &'static str) -> Self {
        let mut parts = text.split("\n[");
        let head = parts.next().unwrap_or_default();
        let listed = head.lines().find_map(|line| line.strip_prefix("versions ")).unwrap_or_default();
        let mut sections = FxHashMap::default();
        for (names, body) in parts.filter_map(|part| part.split_once(']')) {
            sections.extend(names.split(' ').map(|name| (name, (body, OnceLock::new()))));
        }
        Self { versions: listed.split(' ').filter_map(|minor| minor.parse().ok()).collect(), sections }
    }

    pub fn newest(&self) -> Release {
        Release::of_minor(self.versions.last().copied().unwrap_or_default())
    }

    /// Whether the table was made from this very version.
    pub fn is_complete_for(&self, release: Release) -> bool {
        self.versions.contains(&release.minor)
    }

    pub fn lines<'a>(&'a self, section: &str) -> impl Iterator<Item = &'static str> + use<'a> {
        let split =
            |body: &'static str| body.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
        let lines = self.sections.get(section).map(|(body, lines)| lines.get_or_init(|| split(body)));
        lines.into_iter().flatten().copied()
    }

    pub fn rows<'a>(&'a self, section: &str) -> impl Iterator<Item = TableRow> + use<'a> {
        self.lines(section).map(TableRow::of)
    }

    /// The names that a version has.
    pub fn names(&self, section: &str, release: Release) -> Vec<&'static str> {
        self.rows(section).filter(|row| row.is_in(release)).map(|row| row.name).collect()
    }

    pub fn find(&self, section: &str, name: &str, release: Release) -> Availability {
        let may_be_its_row =
            |line: &str| line.as_bytes().get(name.len()).is_none_or(|after| *after == b' ') && line.starts_with(name);
        let mut presence = Availability::Never;
        for row in self.lines(section).filter(|line| may_be_its_row(line)).map(TableRow::of) {
            presence = match presence {
                _ if row.name != name => continue,
                // A version between two that were read may be like either.
                Availability::Has(_) if row.is_in(release) => Availability::Has("any"),
                Availability::Has(_) => continue,
                _ if row.is_in(release) => Availability::Has(row.kind),
                _ if spans(row.versions).any(|(_, last)| last < release.minor) => Availability::Removed,
                _ => Availability::NotYet,
            };
        }
        presence
    }
}

impl TableRow {
    fn of(line: &'static str) -> Self {
        let mut words = line.split(' ');
        let mut next = || words.next().unwrap_or_default();
        Self { name: next(), kind: next(), versions: next() }
    }

    pub fn is_in(self, release: Release) -> bool {
        self.versions.is_empty() || covers(self.versions, release)
    }
}

/// `versions` is as in `-28,31-`.
pub(super) fn covers(versions: &str, release: Release) -> bool {
    spans(versions).any(|(first, last)| (first..=last).contains(&release.minor))
}

fn spans(versions: &str) -> impl Iterator<Item = (u32, u32)> {
    let ends = versions.split(',').filter_map(|span| span.split_once('-'));
    ends.map(|(first, last)| (first.parse().unwrap_or(0), last.parse().unwrap_or(u32::MAX)))
}
