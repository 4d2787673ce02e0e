//! What each host would download, and the rule `forbidden-source`.

mod sources;
mod tools;
mod unseen;
mod variables;

use std::rc::Rc;

use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::{Result, Span, Wildcard};
use kjinja_plugins::LookupHost;
use kjinja_products::sources::FetchKind;
use kjinja_run::Request;
use kjinja_run::executor::{ActionCall, Event, Moment, Repetition};
use kjinja_run::vars::Source;
use rustc_hash::FxHashMap;

use self::sources::Download;
use self::tools::ToolSources;
use self::unseen::Unseen;
use super::findings::{file_and_line, task_place};
use super::output::Formats;
use super::{Check, Draft, Ending, Findings, Rule};
use crate::report::{Fetch, Note, Report, Severity, TaskPlace};

pub(super) static RULE: Rule = Rule {
    name: "forbidden-source",
    about: "A host would fetch a URL or image that `--allow-source` does not allow.",
    page: include_str!("forbidden-source.md"),
};

/// A host, and the kind and source of what it fetches.
type FetchKey = (Rc<str>, FetchKind, String);

pub(super) struct Fetches {
    formats: Formats,
    allowed: Vec<Wildcard>,
    /// The first task that asks for each. `None` unless the request wants the list.
    listed: Option<IndexMap<FetchKey, TaskPlace>>,
    variables_behind: FxHashMap<String, Vec<Source>>,
    /// By the place of their finding, whose message names the first.
    forbidden: IndexMap<Span, IndexSet<String>>,
    tools: ToolSources,
    unseen: Unseen,
}

impl Fetches {
    pub fn new(request: &Request) -> Result<Self> {
        Ok(Self {
            formats: Formats::new(&request.file_formats)?,
            allowed: request.allow_sources.iter().map(|glob| Wildcard::new(glob)).collect(),
            listed: request.keep_files.then(IndexMap::new),
            variables_behind: FxHashMap::default(),
            forbidden: IndexMap::new(),
            tools: ToolSources::default(),
            unseen: Unseen::default(),
        })
    }

    fn downloads(&mut self, at: Moment<'_>, call: &ActionCall) -> Result<Vec<Download>> {
        let mut downloads = sources::downloads(at, call, &self.formats);
        for download in self.tools.of_call(at, call, &self.formats)? {
            let is_repeated = downloads.iter().any(|earlier| earlier.source == download.source);
            let is_inside = download.kind == FetchKind::File && download.stays_inside(at);
            if !is_repeated && !is_inside {
                downloads.push(download);
            }
        }
        Ok(downloads)
    }

    fn is_forbidden(&self, download: &Download, call: &ActionCall) -> bool {
        if self.allowed.is_empty() || download.kind == FetchKind::Package || download.has_unknown_server() {
            return false;
        }
        !download.is_health_check(call) && !self.allowed.iter().any(|glob| download.matches(glob))
    }

    fn report(&mut self, download: &Download, at: Moment<'_>, call: &ActionCall, findings: &mut Findings) {
        let known = self.variables_behind.entry(download.source.clone());
        let variables = &*known.or_insert_with(|| variables::behind(download, at.view));
        let set_at = |source: &Source| source.definition.as_ref()?.span.clone();
        let span = variables.first().and_then(set_at).unwrap_or_else(|| written_near(download));
        self.forbidden.entry(span.clone()).or_default().insert(download.shown(call));
        findings.report(&RULE, Severity::Error, Some(&span), Some(at), || {
            let subject = variables.first().map_or("this task".to_owned(), |source| format!("`{}`", source.name));
            let mut draft =
                Draft::new(format!("{subject} fetches {}, which is not an allowed source", download.shown(call)));
            for (source, span) in variables.iter().skip(1).filter_map(|source| Some((source, set_at(source)?))) {
                draft.note("built from", format!("`{}` ({})", source.name, file_and_line(&span, at.view.files())));
            }
            draft.help = Some(format!("point {subject} at your mirror, or allow it with another `--allow-source`"));
            draft
        });
    }
}

/// The source's own text in the file that uses it, as in a loop's list; else the place of its use.
fn written_near(download: &Download) -> Span {
    let file = &download.span.file;
    let start = file.text.find(&download.source).filter(|_| !download.span.text().contains(&download.source));
    start.map_or_else(|| download.span.clone(), |start| Span::new(file, start..start + download.source.len()))
}

impl Check for Fetches {
    fn repetition(&self) -> Repetition {
        if self.listed.is_some() { Repetition::WithCalls } else { Repetition::Silent }
    }

    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        let downloads = self.downloads(at, call)?;
        self.unseen.see(at, call, &downloads);
        for download in downloads {
            if self.is_forbidden(&download, call) {
                self.report(&download, at, call, findings);
            }
            if let Some(listed) = &mut self.listed {
                let key =
                    (call.target.clone(), download.kind, crate::secrets::shown_name(&download.shown(call), call, at));
                listed.entry(key).or_insert_with(|| task_place(&at.step.task, at.view.files()));
            }
        }
        Ok(())
    }

    fn finish(&mut self, _: &Ending<'_>, findings: &mut Findings, report: &mut Report) -> Result<()> {
        for (span, sources) in &self.forbidden {
            for source in sources.iter().skip(1) {
                findings.add_note(&RULE, span, Note::new("and", source));
            }
        }
        if !self.allowed.is_empty() {
            report.summary.remarks.extend(self.unseen.remark(self.tools.unread));
        }
        let fetch = |((host, kind, source), task): (FetchKey, TaskPlace)| Fetch {
            host: host.to_string(),
            kind: kind.name().to_owned(),
            source,
            task,
        };
        report.fetches = self.listed.take().into_iter().flatten().map(fetch).collect();
        Ok(())
    }
}
