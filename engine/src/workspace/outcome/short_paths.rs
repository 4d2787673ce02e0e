//! A report gives paths from the project. Under `--project`, that makes those of the user's own files absolute and long.

use super::Outcome;
use crate::workspace::paths;
use crate::{Finding, Report};

impl Outcome<'_> {
    /// The findings and the summary for people to read: files outside the project are seen from where kjinja started.
    pub fn with_short_paths(&self) -> Report {
        let mut report = Report::default();
        report.findings.clone_from(&self.report.findings);
        report.coverage.clone_from(&self.report.coverage);
        report.summary.clone_from(&self.report.summary);
        report.exploration.clone_from(&self.report.exploration);

        let folder = &self.job.started_in;
        if paths::is_within(folder, &self.job.world.folder) || paths::parent(folder) == folder {
            return report;
        }
        let prefix = format!("{folder}/");
        for finding in &mut report.findings {
            shorten_finding(finding, &prefix);
        }
        let summary = &mut report.summary;
        for list in [&mut summary.inventories, &mut summary.vars_folders, &mut summary.ran, &mut summary.remarks] {
            for text in list {
                shorten(text, &prefix);
            }
        }
        report
    }
}

fn shorten_finding(finding: &mut Finding, prefix: &str) {
    let mut texts = vec![&mut finding.place.file];
    texts.extend(finding.cause.iter_mut().map(|cause| &mut cause.place.file));
    texts.extend(finding.task.iter_mut().map(|task| &mut task.file));
    texts.extend(finding.excerpts.iter_mut().map(|excerpt| &mut excerpt.place.file));
    // A value stays as it is, even if it is a path.
    texts.extend(finding.notes.iter_mut().filter(|note| note.heading != "value").map(|note| &mut note.text));
    for text in texts {
        shorten(text, prefix);
    }
    for other in &mut finding.also {
        shorten_finding(other, prefix);
    }
}

/// Takes the prefix off each word that starts with it.
fn shorten(text: &mut String, prefix: &str) {
    let spaced = format!(" {text}").replace(&format!(" {prefix}"), " ");
    *text = spaced[1..].to_owned();
}
