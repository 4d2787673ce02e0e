//! A run as a table of roles and hosts.

use std::collections::{HashMap, HashSet};

use kjinja_engine::{Report, Severity, Status, TaskRun};

/// How a task ended. A cell shows the greatest among its tasks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Skipped,
    MayRun,
    Passed,
    Warning,
    Error,
}

impl Mark {
    pub const ALL: [Self; 5] = [Self::Passed, Self::MayRun, Self::Skipped, Self::Warning, Self::Error];

    pub fn name(self) -> &'static str {
        match self {
            Self::Skipped => "skipped",
            Self::MayRun => "may run",
            Self::Passed => "passed",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }

    fn of(run: &TaskRun, report: &Report) -> Self {
        let at_task = || {
            let findings = report.findings.iter();
            findings.filter(|it| {
                it.task.as_ref().is_some_and(|task| (task.line, &task.file) == (run.task.line, &run.task.file))
            })
        };
        // A finding names the host that is at fault, which need not be the one whose task failed.
        let severity = at_task().filter(|it| run.status == Status::Failed || it.hosts.contains(&run.host));
        match (run.status, severity.map(|finding| finding.severity).max()) {
            (Status::Skipped, _) => Self::Skipped,
            (_, Some(severity)) => severity.into(),
            (Status::Failed, _) => Self::Error,
            (Status::Ignored, _) => Self::Warning,
            (Status::MayRun, _) => Self::MayRun,
            _ => Self::Passed,
        }
    }
}

impl From<Severity> for Mark {
    fn from(severity: Severity) -> Self {
        if severity == Severity::Error { Self::Error } else { Self::Warning }
    }
}

/// One role on one host: each task's mark, and its index in the report.
pub type Cell = Vec<(Mark, usize)>;

/// A role, or a file of tasks outside any role, with a cell for each host that met it.
pub struct Row {
    pub name: String,
    pub cells: HashMap<String, Cell>,
}

/// In the order of the run.
pub fn rows(report: &Report) -> Vec<Row> {
    let mut rows = Vec::new();
    let mut positions = HashMap::new();
    for (index, run) in report.tasks.iter().enumerate() {
        let name = run.role.as_ref().unwrap_or(&run.task.file);
        let position = *positions.entry(name).or_insert_with(|| {
            rows.push(Row { name: name.clone(), cells: HashMap::new() });
            rows.len() - 1
        });
        rows[position].cells.entry(run.host.clone()).or_default().push((Mark::of(run, report), index));
    }
    rows
}

/// The inventory's hosts, then any others that ran a task, such as `localhost`.
pub fn hosts(report: &Report) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = report.summary.hosts.iter().map(|host| &host.name).chain(report.tasks.iter().map(|run| &run.host));
    names.filter(|name| seen.insert(*name)).cloned().collect()
}

/// The cell's mark, and how many of its tasks have it.
pub fn verdict(cell: &Cell) -> (Mark, usize) {
    let greatest = cell.iter().map(|(mark, _)| *mark).max().unwrap_or(Mark::Skipped);
    (greatest, cell.iter().filter(|(mark, _)| *mark == greatest).count())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_cell_shows_its_worst_task_and_a_rescued_failure_is_a_warning() {
        let file = "site.yml";
        let run = |host, role, line, is| json!({"host": host, "role": role, "file": file, "line": line, "status": is});
        let report = serde_json::from_value(json!({
            "findings": [{"severity": "warning", "hosts": ["a"], "task": {"file": "site.yml", "line": 2}}],
            "tasks": [
                run("a", Some("web"), 1, "ok"), run("a", Some("web"), 2, "failed"),
                run("b", Some("web"), 1, "ok"), run("b", Some("web"), 2, "ok"),
                run("a", None, 3, "failed"), run("b", None, 3, "may_run"), run("b", None, 4, "skipped"),
            ],
        }));
        let rows = rows(&report.unwrap());
        let drawn = rows.iter().map(|row| (row.name.as_str(), verdict(&row.cells["a"]), verdict(&row.cells["b"])));
        assert_eq!(
            Vec::from_iter(drawn),
            [("web", (Mark::Warning, 1), (Mark::Passed, 2)), ("site.yml", (Mark::Error, 1), (Mark::MayRun, 1))]
        );
    }
}
