//! A comparison for programs.

use kjinja_engine::workspace::comparison::{Comparison, DifferenceKind};
use kjinja_engine::workspace::{Outcome, Result};
use serde_json::json;

use crate::formats::json::pretty;

pub fn render(comparison: &Comparison, sides: [&Outcome; 2]) -> Result<String> {
    let [old, new] = sides.map(|side| json!({"coverage": side.report.coverage, "summary": side.report.summary}));
    let (mut files, mut tasks) = (Vec::new(), Vec::new());
    for difference in &comparison.differences {
        let mut entry = json!({
            "change": difference.change(),
            "hosts": difference.hosts,
            "diff": difference.unified_diff(),
            "hidden": difference.is_hidden(),
            "variables": difference.variables,
            "notifies": difference.notifies,
        });
        if difference.kind == DifferenceKind::Task {
            entry["task"] = json!(difference.task);
            tasks.push(entry);
        } else {
            entry["file"] = json!(difference.title);
            files.push(entry);
        }
    }
    pretty(&json!({
        "version": 1,
        "warnings": comparison.warnings,
        "upgrade": comparison.upgrade,
        "variables": comparison.variables,
        "handlers": comparison.notifications(),
        "files": files,
        "tasks": tasks,
        "new_findings": comparison.new_findings,
        "gone_findings": comparison.gone_findings,
        "old": old,
        "new": new,
    }))
}
