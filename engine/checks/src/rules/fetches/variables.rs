//! Finds the variables that a URL or an image's name is built from.

use kjinja_core::source::OrderBy;
use kjinja_core::value::Rung;
use kjinja_plugins::LookupHost;
use kjinja_run::vars::{Source, View};

use super::sources::Download;

/// The variables whose values start the source and hold its server, the longest first.
pub(super) fn behind(download: &Download, view: &View) -> Vec<Source> {
    let read = view.sources_read();
    let may_write_it = |name: &_| {
        let definitions = view.definitions(*name);
        // A fact holds finished text, which may be the same by chance.
        let is_candidate = |rung| rung != Rung::SetFact || read.iter().any(|source| source.name == *name);
        let winner = definitions.first().filter(|write| is_candidate(write.definition.rung));
        let written = winner.and_then(|write| write.definition.value.as_written());
        written.is_some_and(|written| could_give(written, &download.source))
    };
    let starts_it = |source: &Source| {
        let is_written = source.definition.as_ref().is_some_and(|definition| definition.span.is_some());
        let value = source.value.usual().map(|value| value.to_text());
        is_written
            && value.is_some_and(|value| download.source.starts_with(&value) && value.contains(download.server()))
    };
    let names = view.variable_names().into_iter().filter(may_write_it);
    let mut sources: Vec<_> = names.filter_map(|name| view.source_named(name)).filter(starts_it).collect();
    sources.order_by(|source| {
        let is_read = read.iter().any(|other| other.name == source.name);
        (std::cmp::Reverse(source.value.to_text().len()), !is_read, source.name.text())
    });
    sources.dedup_by_key(|source| source.value.to_text().len());
    sources
}

/// Whether a variable has text of its own, and all of that is part of `source`. This spares evaluating the others.
fn could_give(written: &str, source: &str) -> bool {
    let after_tags = written.split('{').map(|piece| piece.rsplit('}').next().unwrap_or(piece).trim());
    let mut own_text = after_tags.filter(|text| !text.is_empty()).peekable();
    let has_branches = written.contains("{%");
    own_text.peek().is_some()
        && if has_branches {
            own_text.any(|text| source.contains(text))
        } else {
            own_text.all(|text| source.contains(text))
        }
}
