//! Holds a report against a scenario's expectations. Each unmet one becomes a finding at its line of `kjinja.yml`.

use serde_json::{Map, Value};

use super::{Outcome, document};
use crate::text::counted;
use crate::workspace::settings::{Expectation, Expected, TaskStatus};
use crate::workspace::{Failure, PlannedJob};
use crate::{Call, Finding, HostFile, Report, Request, Status, TaskRun};

pub const RULE: &str = "expectation";

/// The error says why an expectation does not hold.
type Met = Result<(), String>;

/// Why an expectation does not hold, and every host on which it fails in just that way.
struct Unmet {
    message: String,
    hosts: Vec<String>,
}

/// Asks the engine to keep what the expectations look at.
pub fn prepare(job: &PlannedJob, request: &mut Request) {
    for (expectation, _) in &job.expectations {
        request.keep_tasks |= matches!(expectation.subject(), Ok(Expected::Task(_)));
        request.keep_files |= matches!(expectation.subject(), Ok(Expected::File(_)));
    }
}

/// Hides the expected findings, and returns one for each unmet expectation.
pub fn check(outcome: &mut Outcome) -> Vec<Finding> {
    let expectations = &outcome.job.expectations;
    if expectations.is_empty() {
        return Vec::new();
    }
    let mut findings = Vec::new();
    for (expectation, excerpt) in expectations {
        let Some(unmet) = first_unmet(expectation, &outcome.report) else { continue };
        let mut finding = *Failure::new(unmet.message).at(excerpt.clone()).0;
        finding.rule = RULE.into();
        finding.hosts = unmet.hosts;
        findings.push(finding);
    }
    let met = expectations.len() - findings.len();
    outcome.report.summary.remarks.push(format!("{met} of {} met.", counted(expectations.len(), "expectation")));
    outcome.hide("that the scenario expects", |finding| {
        expectations
            .iter()
            .any(|(expectation, _)| describes(expectation, finding) && covers_hosts(expectation, finding))
    });
    findings
}

fn first_unmet(expectation: &Expectation, report: &Report) -> Option<Unmet> {
    let subject = expectation.subject().ok()?;
    let check = |host| match subject {
        Expected::Finding(rule) => check_finding(expectation, rule, report, host),
        Expected::Task(name) => check_task(expectation, name, report, host),
        Expected::File(dest) => check_file(expectation, dest, report, host),
    };
    let Some(pattern) = &expectation.hosts else {
        return Some(Unmet { message: check(None).err()?, hosts: Vec::new() });
    };
    let hosts = hosts_matching(pattern, report);
    if hosts.is_empty() {
        return Some(Unmet { message: format!("no host's name matches `{pattern}`"), hosts: Vec::new() });
    }
    let mut first = None;
    for host in hosts {
        let Err(message) = check(Some(host)) else { continue };
        let first = first.get_or_insert_with(|| Unmet { message: message.clone(), hosts: Vec::new() });
        if first.message == message {
            first.hosts.push(host.to_owned());
        }
    }
    first
}

fn hosts_matching<'a>(pattern: &'a str, report: &'a Report) -> Vec<&'a str> {
    let mut hosts: Vec<_> = report.summary.hosts.iter().map(|host| host.name.as_str()).collect();
    hosts.retain(|host| matches(pattern, host));
    // Ansible has a localhost even if the inventory lacks it.
    if hosts.is_empty() && pattern == "localhost" {
        hosts.push(pattern);
    }
    hosts
}

fn matches(glob: &str, text: &str) -> bool {
    glob == text || glob::Pattern::new(glob).is_ok_and(|pattern| pattern.matches(text))
}

fn covers_hosts(expectation: &Expectation, finding: &Finding) -> bool {
    let Some(pattern) = &expectation.hosts else { return true };
    finding.hosts.iter().all(|host| matches(pattern, host))
}

fn describes(expectation: &Expectation, finding: &Finding) -> bool {
    matches!(expectation.subject(), Ok(Expected::Finding(rule)) if rule == finding.rule)
        && expectation.message.as_ref().is_none_or(|part| finding.message.contains(part))
}

fn check_finding(expectation: &Expectation, rule: &str, report: &Report, host: Option<&str>) -> Met {
    let is_on_host = |finding: &Finding| host.is_none_or(|host| finding.hosts.iter().any(|name| name == host));
    if report.findings.iter().any(|finding| describes(expectation, finding) && is_on_host(finding)) {
        return Ok(());
    }
    match &expectation.message {
        Some(part) => Err(format!("there is no `{rule}` finding that says `{part}`")),
        None => Err(format!("there is no `{rule}` finding")),
    }
}

fn check_task(expectation: &Expectation, name: &str, report: &Report, host: Option<&str>) -> Met {
    let is_named =
        |run: &&TaskRun| matches(name, &run.task.name) || name == format!("{}:{}", run.task.file, run.task.line);
    let mut runs: Vec<_> = report.tasks.iter().filter(is_named).collect();
    if runs.is_empty() {
        return Err(format!("the run meets no task named `{name}`"));
    }
    let should_run = expectation.status.unwrap_or_default() == TaskStatus::Runs;
    runs.retain(|run| host.is_none_or(|host| run.host == host) && run.status != Status::Skipped);
    if runs.is_empty() {
        return if should_run { Err(format!("`{name}` is skipped, but should run")) } else { Ok(()) };
    }
    runs.retain(|run| run.status != Status::MayRun);
    if runs.is_empty() {
        return Err(format!("only a real host could tell whether `{name}` runs; a mock can decide it"));
    }
    if !should_run {
        return Err(format!("`{name}` runs, but should be skipped"));
    }
    let Some(wanted) = &expectation.args else { return Ok(()) };
    let calls = runs.iter().flat_map(|run| &run.calls);
    let checks = calls.map(|call| check_args(wanted, name, call));
    any_holds(checks).unwrap_or_else(|| Err(format!("`{name}` fails before it has arguments")))
}

fn check_args(wanted: &Map<String, Value>, name: &str, call: &Call) -> Met {
    for (key, value) in wanted {
        match call.args.get(key) {
            Some(actual) if actual == value => {}
            Some(actual) => return Err(format!("`{key}` of `{name}` is {actual}, not {value}")),
            None => return Err(format!("`{name}` has no argument `{key}`")),
        }
    }
    Ok(())
}

/// Holds if one of the checks does, else fails as the first one does. `None` if there are no checks.
fn any_holds(mut checks: impl Iterator<Item = Met>) -> Option<Met> {
    let first = checks.next()?;
    if first.is_err() && checks.any(|check| check.is_ok()) {
        return Some(Ok(()));
    }
    Some(first)
}

fn check_file(expectation: &Expectation, dest: &str, report: &Report, host: Option<&str>) -> Met {
    let is_wanted = |file: &&HostFile| matches(dest, &file.dest) && host.is_none_or(|host| file.host == host);
    let files: Vec<_> = report.files.iter().filter(is_wanted).collect();
    if files.is_empty() {
        return Err(format!("no file `{dest}` is written"));
    }
    for file in files {
        if let Err(mismatch) = check_content(expectation, file) {
            let place = if host.is_some() { String::new() } else { format!(" on {}", file.host) };
            return Err(format!("`{}`{place} {mismatch}", file.dest));
        }
    }
    Ok(())
}

fn check_content(expectation: &Expectation, file: &HostFile) -> Met {
    let Some(path) = &expectation.path else { return check_text(expectation, &file.content) };
    let values = document::values_at(&file.dest, &file.content, path)?;
    // One document of a file is enough.
    any_holds(values.iter().map(|value| check_value(expectation, path, value))).unwrap_or(Ok(()))
}

fn check_text(expectation: &Expectation, text: &str) -> Met {
    let text = Value::from(text);
    match (&expectation.equals, &expectation.contains) {
        (Some(wanted), _) if *wanted != text => Err(format!("is not the text {wanted}")),
        (_, Some(part)) if !contains(&text, part) => Err(format!("does not contain {part}")),
        _ => Ok(()),
    }
}

fn check_value(expectation: &Expectation, path: &str, value: &Value) -> Met {
    match (&expectation.equals, &expectation.contains) {
        (Some(wanted), _) if wanted != value => Err(format!("has {value} at `{path}`, not {wanted}")),
        (_, Some(part)) if !contains(value, part) => Err(format!("has {value} at `{path}`, which lacks {part}")),
        _ => Ok(()),
    }
}

fn contains(whole: &Value, part: &Value) -> bool {
    match (whole, part) {
        (Value::Array(items), _) => items.contains(part),
        (Value::Object(entries), Value::String(key)) => entries.contains_key(key),
        (Value::String(text), Value::String(part)) => text.contains(part),
        (Value::String(text), Value::Number(_) | Value::Bool(_)) => text.contains(&part.to_string()),
        _ => false,
    }
}
