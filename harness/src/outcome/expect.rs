//! Holds a report against a scenario's expectations. Each unmet one becomes a finding at its line of `kjinja.yml`.

use kjinja_engine::text::counted;
use kjinja_engine::{Finding, HostFile, Report, Request, Status, TaskRun};
use serde_json::Value;

use super::{Outcome, document};
use crate::failure::Failure;
use crate::plan::Job;
use crate::settings::{Expectation, Subject, TaskStatus};

pub const RULE: &str = "expectation";

/// Why an expectation does not hold.
type Check = Result<(), String>;

/// Asks the engine to keep what the expectations look at.
pub fn prepare(job: &Job, request: &mut Request) {
    for (expectation, _) in &job.expectations {
        request.keep_tasks |= matches!(expectation.subject(), Ok(Subject::Task(_)));
        request.keep_files |= matches!(expectation.subject(), Ok(Subject::File(_)));
    }
}

/// Hides the expected findings, and returns one for each unmet expectation.
pub fn check(outcome: &mut Outcome) -> Vec<Finding> {
    let expectations = &outcome.job.expectations;
    let unmet = expectations.iter().filter_map(|(expectation, excerpt)| {
        let (message, hosts) = first_mismatch(expectation, &outcome.report)?;
        let mut finding = *Failure::new(message).at(excerpt.clone()).0;
        (finding.rule, finding.hosts) = (RULE.into(), hosts);
        Some(finding)
    });
    let unmet: Vec<_> = unmet.collect();
    if !expectations.is_empty() {
        let (met, all) = (expectations.len() - unmet.len(), counted(expectations.len(), "expectation"));
        outcome.report.summary.remarks.push(format!("{met} of {all} met."));
    }
    outcome.hide("that the scenario expects", |finding| {
        let covers_its_hosts = |it: &Expectation| finding.hosts.iter().all(|host| is_for_host(it, host));
        expectations.iter().any(|(it, _)| describes(it, finding) && covers_its_hosts(it))
    });
    unmet
}

/// What is wrong, and every host on which it is wrong in just that way.
fn first_mismatch(expectation: &Expectation, report: &Report) -> Option<(String, Vec<String>)> {
    let subject = expectation.subject().ok()?;
    let check = |host| match subject {
        Subject::Finding(rule) => check_finding(expectation, rule, report, host),
        Subject::Task(name) => check_task(expectation, name, report, host),
        Subject::File(dest) => check_file(expectation, dest, report, host),
    };
    let Some(pattern) = &expectation.hosts else { return Some((check(None).err()?, Vec::new())) };
    let mut hosts: Vec<_> = report.summary.hosts.iter().map(|host| host.name.as_str()).collect();
    hosts.retain(|host| matches(pattern, host));
    if hosts.is_empty() && pattern == "localhost" {
        hosts.push(pattern);
    } else if hosts.is_empty() {
        return Some((format!("no host's name matches `{pattern}`"), Vec::new()));
    }
    let mismatches: Vec<_> = hosts.into_iter().filter_map(|host| Some((check(Some(host)).err()?, host))).collect();
    let (first, _) = mismatches.first()?;
    let alike = mismatches.iter().filter(|(message, _)| message == first);
    Some((first.clone(), alike.map(|(_, host)| (*host).to_owned()).collect()))
}

fn matches(glob: &str, text: &str) -> bool {
    glob == text || glob::Pattern::new(glob).is_ok_and(|pattern| pattern.matches(text))
}

fn is_for_host(expectation: &Expectation, host: &str) -> bool {
    expectation.hosts.as_ref().is_none_or(|pattern| matches(pattern, host))
}

fn describes(expectation: &Expectation, finding: &Finding) -> bool {
    matches!(expectation.subject(), Ok(Subject::Finding(rule)) if rule == finding.rule)
        && expectation.message.as_ref().is_none_or(|part| finding.message.contains(part))
}

fn check_finding(expectation: &Expectation, rule: &str, report: &Report, host: Option<&str>) -> Check {
    let is_on_host = |finding: &Finding| host.is_none_or(|host| finding.hosts.iter().any(|name| name == host));
    if report.findings.iter().any(|finding| describes(expectation, finding) && is_on_host(finding)) {
        return Ok(());
    }
    let wording = expectation.message.as_ref().map(|part| format!(" that says `{part}`")).unwrap_or_default();
    Err(format!("there is no `{rule}` finding{wording}"))
}

fn check_task(expectation: &Expectation, name: &str, report: &Report, host: Option<&str>) -> Check {
    let is_named =
        |run: &&TaskRun| matches(name, &run.task.name) || name == format!("{}:{}", run.task.file, run.task.line);
    let mut runs: Vec<_> = report.tasks.iter().filter(is_named).collect();
    if runs.is_empty() {
        return Err(format!("the run meets no task named `{name}`"));
    }
    runs.retain(|run| host.is_none_or(|host| run.host == host) && run.status != Status::Skipped);
    let is_certain = |run: &&TaskRun| run.status != Status::MayRun;
    let wanted = expectation.status.unwrap_or_default();
    match (wanted, runs.iter().copied().find(is_certain)) {
        (TaskStatus::Skipped, _) if runs.is_empty() => Ok(()),
        (TaskStatus::Runs, _) if runs.is_empty() => Err(format!("`{name}` is skipped, but should run")),
        (_, None) => Err(format!("only a real host could tell whether `{name}` runs; a mock can decide it")),
        (TaskStatus::Skipped, Some(_)) => Err(format!("`{name}` runs, but should be skipped")),
        (TaskStatus::Runs, Some(_)) => check_args(expectation, name, runs.into_iter().filter(is_certain)),
    }
}

fn check_args<'a>(expectation: &Expectation, name: &str, runs: impl Iterator<Item = &'a TaskRun>) -> Check {
    let Some(wanted) = &expectation.args else { return Ok(()) };
    let mismatches = runs.flat_map(|run| &run.calls).map(|call| {
        let (key, value) = wanted.iter().find(|(key, value)| call.args.get(key) != Some(value))?;
        Some(match call.args.get(key) {
            Some(actual) => format!("`{key}` of `{name}` is {actual}, not {value}"),
            None => format!("`{name}` has no argument `{key}`"),
        })
    });
    match mismatches.collect::<Option<Vec<_>>>() {
        None => Ok(()),
        Some(all) => Err(all.into_iter().next().unwrap_or_else(|| format!("`{name}` fails before it has arguments"))),
    }
}

fn check_file(expectation: &Expectation, dest: &str, report: &Report, host: Option<&str>) -> Check {
    let is_wanted = |file: &&HostFile| matches(dest, &file.dest) && host.is_none_or(|host| file.host == host);
    let mut files = report.files.iter().filter(is_wanted).peekable();
    if files.peek().is_none() {
        return Err(format!("no file `{dest}` is written"));
    }
    files.try_for_each(|file| {
        let place = if host.is_some() { String::new() } else { format!(" on {}", file.host) };
        check_content(expectation, file).map_err(|mismatch| format!("`{}`{place} {mismatch}", file.dest))
    })
}

fn check_content(expectation: &Expectation, file: &HostFile) -> Check {
    let values = match &expectation.path {
        Some(path) => document::values_at(&file.dest, &file.content, path)?,
        None => vec![Value::String(file.content.clone())],
    };
    let check = |value: &Value| {
        let has = expectation.path.as_ref().map(|path| format!("has {value} at `{path}`"));
        match (&expectation.equals, &expectation.contains, has) {
            (Some(wanted), _, Some(has)) if wanted != value => Err(format!("{has}, not {wanted}")),
            (Some(wanted), _, None) if wanted != value => Err(format!("is not the text {wanted}")),
            (_, Some(part), Some(has)) if !contains(value, part) => Err(format!("{has}, which lacks {part}")),
            (_, Some(part), None) if !contains(value, part) => Err(format!("does not contain {part}")),
            _ => Ok(()),
        }
    };
    // One document of a file is enough.
    values.iter().map(check).reduce(|first, next| if next.is_ok() { next } else { first }).unwrap_or(Ok(()))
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
