//! Holds `kjinja test` against the same recordings: a task that failed has a finding, and one that passed has no error.

use kjinja_engine::{Finding, Report, Severity};

use super::{Record, recordings, run, trace};

/// The recordings mock every module, and no program reads what those write.
const BEYOND_A_RECORDING: [&str; 3] = ["module-argument", "missing-source", "invalid-output"];

fn is_at(finding: &Finding, record: &Record) -> bool {
    finding.task.as_ref().is_some_and(|task| task.file == record.file && task.line == record.line)
}

/// What kjinja's trace says of a task that failed.
fn own_error<'a>(failed: &Record, own_trace: &'a [Record]) -> &'a str {
    let is_twin = |own: &&Record| (&own.host, &own.file, own.line) == (&failed.host, &failed.file, failed.line);
    own_trace.iter().filter(is_twin).map(|own| &*own.error).find(|error| !error.is_empty()).unwrap_or_default()
}

fn is_reported(failed: &Record, report: &Report, own_trace: &[Record]) -> bool {
    // A faulty expression that several tasks meet is one finding, under the first of them.
    let error = own_error(failed, own_trace);
    let has_its_message = |finding: &Finding| !error.is_empty() && finding.message.ends_with(error);
    // A `fail` in a `rescue` only passes on the failure that is reported.
    let is_passed_on = |finding: &Finding| {
        failed.action == "fail" && finding.notes.iter().any(|note| note.heading.ends_with("rescued"))
    };
    report.separate().any(|finding| is_at(finding, failed) || has_its_message(finding) || is_passed_on(finding))
}

fn check(minor: &str, exact: &str) {
    let mut wrong = Vec::new();
    for (name, folder, expected) in recordings(minor) {
        let report: Report = serde_json::from_str(&run(&["test", "--format", "json"], &folder, exact)).unwrap();
        let own_trace = trace(&folder, exact);
        for failed in expected.iter().filter(|record| record.status != "ok") {
            // A test assumes nothing of the deploying machine's collections, and counts what it leaves open.
            let names_it =
                |what: &str| what.split(' ').nth(1).is_some_and(|name| own_error(failed, &own_trace).contains(name));
            let is_left_open = report.coverage.unsupported.iter().any(|unsupported| names_it(&unsupported.what));
            if !is_reported(failed, &report, &own_trace) && !is_left_open {
                wrong.push(format!("{name}/{}:{} failed without a finding", failed.file, failed.line));
            }
        }
        for finding in report.separate().filter(|finding| finding.severity == Severity::Error) {
            let is_there = |record: &&Record| is_at(finding, record) && finding.hosts.first() == Some(&record.host);
            let runs: Vec<_> = expected.iter().filter(is_there).collect();
            let has_passed = !runs.is_empty() && runs.iter().all(|record| record.status == "ok");
            if has_passed && !BEYOND_A_RECORDING.contains(&&*finding.rule) {
                wrong.push(format!("{name}/{}:{} passed, but: {}", runs[0].file, runs[0].line, finding.message));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn test_agrees_with_ansible_2_12() {
    check("2.12", "2.12.5");
}

#[test]
fn test_agrees_with_ansible_2_18() {
    check("2.18", "2.18.19");
}

#[test]
fn test_agrees_with_ansible_2_22() {
    check("2.22", "2.22.0");
}
