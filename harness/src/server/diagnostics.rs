//! Findings as the protocol's diagnostics: each on the user's own line, where that is the cause.

use std::collections::BTreeMap;

use kjinja_engine::{Location, Severity};
use lsp_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, PublishDiagnosticsParams, Uri,
};

use super::buffers::Buffers;
use super::positions::{self, Translator};
use super::project::PlacedFinding;

/// What the editor was last told, by the text of each file's URI.
#[derive(Default)]
pub struct Published(BTreeMap<String, (Uri, Vec<(Diagnostic, PlacedFinding)>)>);

impl Published {
    /// The messages that bring the editor up to date. An open file always gets one, as the sign that its run is over.
    pub fn replace(&mut self, findings: Vec<PlacedFinding>, buffers: &Buffers) -> Vec<PublishDiagnosticsParams> {
        self.0.retain(|_, (_, entries)| !std::mem::take(entries).is_empty());
        for buffer in buffers.paths().iter().filter_map(|path| buffers.get(path)) {
            self.0.insert(buffer.uri.to_string(), (buffer.uri, Vec::new()));
        }
        let mut translator = Translator::new(buffers);
        for placed in findings {
            let Some((uri, diagnostic)) = diagnostic(&placed, &mut translator) else { continue };
            let (_, entries) = self.0.entry(uri.to_string()).or_insert((uri, Vec::new()));
            // Scenarios often share a finding.
            if !entries
                .iter()
                .any(|(other, _)| (other.range, &other.message) == (diagnostic.range, &diagnostic.message))
            {
                entries.push((diagnostic, placed));
            }
        }
        let mut messages = Vec::new();
        for (uri, entries) in self.0.values() {
            let version = positions::path_of(uri).and_then(|path| buffers.get(&path)).map(|buffer| buffer.version);
            messages.push(PublishDiagnosticsParams::new(
                uri.clone(),
                entries.iter().map(|(it, _)| it.clone()).collect(),
                version,
            ));
        }
        messages
    }

    pub fn in_file(&self, uri: &Uri) -> &[(Diagnostic, PlacedFinding)] {
        self.0.get(uri.as_str()).map_or(&[], |(_, entries)| entries)
    }
}

fn diagnostic(
    PlacedFinding { finding, world }: &PlacedFinding,
    translator: &mut Translator,
) -> Option<(Uri, Diagnostic)> {
    let mut locate = |place: &Location| {
        let mut place = place.clone();
        place.file = world.absolute(&place.file);
        translator.location(&place)
    };
    let own = finding.cause.as_ref().and_then(|cause| locate(&cause.place)).or_else(|| locate(&finding.place))?;
    let mut others = vec![(&finding.place, &finding.message)];
    others.extend(finding.excerpts.iter().map(|excerpt| (&excerpt.place, &excerpt.label)));
    others.extend(finding.also.iter().map(|other| (&other.place, &other.message)));
    let mut related: Vec<DiagnosticRelatedInformation> = Vec::new();
    for (place, message) in others {
        let Some(location) = locate(place) else { continue };
        if location != own && !message.is_empty() && related.iter().all(|other| other.location != location) {
            related.push(DiagnosticRelatedInformation { location, message: message.clone() });
        }
    }
    let mut message = finding.message.clone();
    for (heading, text) in finding.facts() {
        message += &format!("\n{heading}: {text}");
    }
    let diagnostic = Diagnostic {
        range: own.range,
        severity: Some(if finding.severity == Severity::Error {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(finding.rule.clone())),
        source: Some("kjinja".to_owned()),
        message,
        related_information: Some(related),
        ..Diagnostic::default()
    };
    Some((own.uri, diagnostic))
}
