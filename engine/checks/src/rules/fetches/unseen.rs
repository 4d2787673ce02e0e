//! Counts what `--allow-source` could not judge, so that a run without findings does not promise too much.

use kjinja_core::source::Span;
use kjinja_products::sources::FetchKind;
use kjinja_run::executor::{ActionCall, Moment};
use rustc_hash::FxHashSet;

use super::sources::Download;
use super::tools::runs_a_program;

/// The tasks of each sort.
#[derive(Default)]
pub(super) struct Unseen {
    unknown_servers: FxHashSet<Span>,
    programs: FxHashSet<Span>,
    packages: FxHashSet<Span>,
    has_charts: bool,
}

impl Unseen {
    pub fn see(&mut self, at: Moment<'_>, call: &ActionCall, downloads: &[Download]) {
        let task = &at.step.task.span;
        if downloads.is_empty() && runs_a_program(call) {
            self.programs.insert(task.clone());
        }
        self.has_charts |= &*call.module == "helm";
        for download in downloads {
            self.has_charts |= matches!(download.kind, FetchKind::Chart | FetchKind::Values);
            if download.kind == FetchKind::Package {
                self.packages.insert(task.clone());
            } else if download.has_unknown_server() {
                self.unknown_servers.insert(task.clone());
            }
        }
    }

    pub fn remark(&self, unread_files: usize) -> Option<String> {
        let mut parts = Vec::new();
        for (count, before, noun, after) in [
            (self.unknown_servers.len(), "the sources of", "task", ", which only a host could tell"),
            (self.programs.len(), "what the programs of", "other command", " fetch by themselves"),
            (self.packages.len(), "which repositories serve the packages of", "task", ""),
            (unread_files, "the images in", "file", " that could not be parsed"),
        ] {
            match count {
                0 => {}
                1 => parts.push(format!("{before} 1 {noun}{after}")),
                _ => parts.push(format!("{before} {count} {noun}s{after}")),
            }
        }
        if self.has_charts {
            parts.push("the images that Helm charts take by default".to_owned());
        }
        if parts.is_empty() {
            return None;
        }
        Some(format!("`--allow-source` could not see {}.", parts.join("; ")))
    }
}
