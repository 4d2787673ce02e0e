//! Rules on the files that a run would write. Ansible never reads those, so it lets all of these through.

mod blame;
pub(super) mod cluster;
mod complaints;
mod file;
mod flaw;
mod format;
mod given;
mod holes;
mod invalid_output;
mod python_repr;
mod registry_conflict;
mod repeated_key;
pub(super) mod shared_address;
mod syntax;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use kjinja_core::source::{Files, Result};
use kjinja_products::ProductFile;
use kjinja_products::document::Document;
use kjinja_run::RunState;
use kjinja_run::executor::Event;
use rustc_hash::FxHashMap;

use self::cluster::sent::{self, DefinitionWriter};
use self::cluster::{ClusterDocuments, Treatment};
pub(super) use self::file::OutputFile;
use self::flaw::{Flaw, Standing};
use self::format::Format;
pub(super) use self::format::Formats;
pub(super) use self::holes::PLACEHOLDER_START;
use self::holes::Readability;
use super::files::WrittenFile;
use super::{Check, Ending, Findings, Rule};
use crate::report::Report;

pub(super) static RULES: [&Rule; 8] = [
    &invalid_output::RULE,
    &complaints::REFUSED,
    &complaints::IGNORED,
    &complaints::OVERLAP,
    &repeated_key::RULE,
    &python_repr::RULE,
    &registry_conflict::RULE,
    &shared_address::RULE,
];

/// What is known of one text, whichever host gets it.
struct InspectedText {
    flaws: Vec<Flaw>,
    /// Its number among the Kubernetes documents, which are judged at the end.
    kept: Option<usize>,
}

/// Parses each file that a task would write, if its name tells its format, and each manifest that it would send.
pub(super) struct Outputs {
    formats: Formats,
    schemas: given::FileSchemas,
    definitions: DefinitionWriter,
    cluster: ClusterDocuments,
    /// By a digest of the task, path and text: most hosts get the very same file.
    inspected: FxHashMap<u64, InspectedText>,
}

impl Outputs {
    pub fn new(state: &RunState) -> Result<Self> {
        let request = state.request();
        Ok(Self {
            formats: Formats::new(&request.file_formats)?,
            definitions: DefinitionWriter::default(),
            schemas: given::FileSchemas::new(&request.file_schemas, state.files())?,
            cluster: ClusterDocuments::new(state)?,
            inspected: FxHashMap::default(),
        })
    }

    fn inspect(&self, file: &OutputFile, format: Format, files: &Files) -> Result<(Vec<Flaw>, Rc<Vec<Document>>)> {
        if file.text().trim().is_empty() {
            return Ok((Vec::new(), Rc::default()));
        }
        let filling = match holes::judge(file, format, files)? {
            Readability::Broken(found) => return Ok((vec![invalid_output::flaw(file, format, &found)], Rc::default())),
            Readability::Undecided => return Ok((Vec::new(), Rc::default())),
            Readability::Parses(filling) => filling,
        };
        let mut flaws = repeated_key::flaws(file, &filling);
        flaws.extend(python_repr::flaws(file, format));
        let documents = &filling.parsed.documents;
        let product = ProductFile { dest: file.dest, format, text: file.text(), gaps: &filling.gaps(), documents };
        flaws.extend(registry_conflict::flaw(file, &product));
        let mut found = kjinja_products::read(&product);
        found.extend(self.schemas.complaints(file.dest, documents));
        flaws.extend(complaints::flaws(file, &found));
        Ok((flaws, filling.parsed.documents))
    }
}

impl Check for Outputs {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        if self.cluster.note_uses(call) {
            findings.note_for_host();
        }
        let (written, format, treatment) = if let Some(written) = WrittenFile::of(at, call) {
            // JSON is YAML too.
            let of_schema = || self.schemas.cover(&written.dest).then_some(Format::Yaml);
            let Some(format) = self.formats.of(&written.dest).or_else(of_schema) else { return Ok(()) };
            (written, format, Treatment::default())
        } else if let Some(sent) = sent::piped(at, call).or_else(|| self.definitions.manifest(at, call)) {
            (sent.file, Format::Yaml, sent.treatment)
        } else {
            return Ok(());
        };
        let file = OutputFile { dest: &written.dest, rendered: &written.rendered };
        let mut hasher = DefaultHasher::new();
        (&at.step.task.span.file.path, at.step.task.span.start, file.dest, file.text(), treatment).hash(&mut hasher);
        let digest = hasher.finish();
        if !self.inspected.contains_key(&digest) {
            let (flaws, documents) = self.inspect(&file, format, at.view.state.files())?;
            let kept = self.cluster.keep(&file, documents, treatment, at);
            self.inspected.insert(digest, InspectedText { flaws, kept });
        }
        let inspection = &self.inspected[&digest];
        if inspection.flaws.is_empty() && inspection.kept.is_none() {
            return Ok(());
        }
        findings.note_for_host();
        let standing = Standing::of(&file, at);
        for flaw in &inspection.flaws {
            flaw.report(&file, standing, at, findings);
        }
        if let Some(number) = inspection.kept {
            self.cluster.add_copy(number, at, call, standing);
        }
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, report: &mut Report) -> Result<()> {
        report.summary.remarks.extend(self.cluster.finish(ending.state, findings));
        Ok(())
    }
}
