//! Holds `kjinja trace` against the traces that real Ansible recorded for the cases in `conformance/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;
use similar::{Algorithm, DiffTag};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance");

#[derive(Deserialize)]
struct Case {
    args: Option<Vec<String>>,
    #[serde(default)]
    env: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize)]
struct Record {
    host: String,
    file: String,
    line: usize,
    action: String,
    status: String,
    calls: Option<Value>,
    #[serde(default)]
    error: String,
}

impl Record {
    /// The variable or attribute that Ansible's message names.
    fn missing_name(&self) -> Option<&str> {
        let attribute = self.error.split_once("has no attribute '").and_then(|(_, rest)| rest.split('\'').next());
        attribute.or_else(|| self.error.split_once("' is undefined")?.0.rsplit('\'').next())
    }

    fn agrees_with(&self, actual: &Self) -> bool {
        if self.status != actual.status || (self.action != actual.action && !self.action.contains("{{")) {
            return false;
        }
        if self.status == "ok" {
            return actual.calls.is_some() && (self.calls.is_none() || self.calls == actual.calls);
        }
        let gave_up = actual.error.contains("kjinja does not") || actual.error.starts_with("unsupported ");
        !gave_up && self.missing_name().is_none_or(|name| holds_word(&actual.error, name))
    }
}

fn holds_word(text: &str, word: &str) -> bool {
    let is_in_word = |character: char| character.is_alphanumeric() || character == '_';
    let mut places = text.match_indices(word);
    places.any(|(start, _)| !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word))
}

fn sorted_entries(folder: &Path) -> BTreeSet<PathBuf> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect()
}

/// Records host by host, each host's in the order of the run.
fn parse(trace: &str) -> Vec<Record> {
    let mut records: Vec<Record> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    records.sort_by(|a, b| a.host.cmp(&b.host));
    records
}

fn trace(folder: &Path, version: &str) -> Vec<Record> {
    let case: Case = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    let (root, home) = (folder.to_str().unwrap(), tempfile::tempdir().unwrap());
    let args = case.args.unwrap_or_else(|| vec!["playbook.yml".into()]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_kjinja"));
    command
        .args(["trace", "--show-secrets"])
        .args(args.iter().map(|arg| arg.replace("$CASE", root)))
        .args(["--ansible-version", version]);
    for path in sorted_entries(folder) {
        let flag = match path.file_name().unwrap().to_str().unwrap() {
            name if name.starts_with("inventory") => "-i",
            "facts" => "--facts",
            "mocks.yml" => "--mocks",
            _ => continue,
        };
        if flag == "-i" || !args.iter().any(|arg| arg == flag) {
            command.arg(flag).arg(path);
        }
    }
    command.current_dir(folder).env_clear().env("HOME", home.path());
    command.envs([("USER", "deploy"), ("PATH", "/usr/bin:/bin"), ("LANG", "C.UTF-8"), ("TZ", "UTC")]).envs(case.env);
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 1)), "{root}: {}", String::from_utf8_lossy(&output.stderr));
    parse(&String::from_utf8(output.stdout).unwrap().replace(root, "$ROOT"))
}

/// Each `file:line` at which the traces disagree, with what each side has there.
fn differences(expected: &[Record], actual: &[Record]) -> Vec<(String, String)> {
    let [old, new] =
        [expected, actual].map(|side| side.iter().map(|it| (&it.host, &it.file, it.line)).collect::<Vec<_>>());
    let mut pairs = Vec::new();
    for edit in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let (wanted, got) = (expected[edit.old_range()].iter(), actual[edit.new_range()].iter());
        if edit.tag() == DiffTag::Equal {
            pairs.extend(wanted.zip(got).filter(|(a, b)| !a.agrees_with(b)).map(|(a, b)| (a, Some(a), Some(b))));
        } else {
            pairs.extend(wanted.map(|it| (it, Some(it), None)).chain(got.map(|it| (it, None, Some(it)))));
        }
    }
    let describe = |(at, wanted, got): (&Record, _, _)| {
        (format!("{}:{}", at.file, at.line), format!("  ansible: {wanted:?}\n  kjinja:  {got:?}"))
    };
    pairs.into_iter().map(describe).collect()
}

/// `minor` names the recorded files, and `exact` is the release that recorded them.
fn check(minor: &str, exact: &str) {
    let cases = Path::new(CASES).canonicalize().unwrap();
    let (mut found, mut records) = (BTreeMap::new(), 0);
    for folder in sorted_entries(&cases).iter().filter(|kind| kind.is_dir()).flat_map(|kind| sorted_entries(kind)) {
        let Ok(expected) = fs::read_to_string(folder.join(format!("expected/{minor}.jsonl"))) else { continue };
        let (name, expected) = (folder.strip_prefix(&cases).unwrap().display(), parse(&expected));
        records += expected.len();
        let wrong = differences(&expected, &trace(&folder, exact));
        found.extend(wrong.into_iter().map(|(place, sides)| (format!("{minor} {name}/{place}"), sides)));
    }
    assert!(records > 0, "no case is recorded for {minor}");

    let listed = fs::read_to_string(cases.join("known-differences.txt")).unwrap();
    let known: BTreeSet<_> = listed.lines().filter(|line| line.split(' ').next() == Some(minor)).collect();
    let new = found.iter().filter(|(place, _)| !known.contains(place.as_str()));
    let mut complaints: Vec<_> = new.map(|(place, sides)| format!("{place} differs\n{sides}")).collect();
    let mended = known.iter().filter(|place| !found.contains_key(**place));
    complaints.extend(mended.map(|place| format!("{place} agrees now: take it off known-differences.txt")));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

#[test]
fn agrees_with_ansible_2_12() {
    check("2.12", "2.12.5");
}

#[test]
fn agrees_with_ansible_2_18() {
    check("2.18", "2.18.19");
}

#[test]
fn agrees_with_ansible_2_22() {
    check("2.22", "2.22.0");
}
