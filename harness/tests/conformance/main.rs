//! Holds `kjinja trace` against the traces that real Ansible recorded for the cases in this folder.

mod verdicts;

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

/// The output of a command on a case.
fn run(words: &[&str], folder: &Path, version: &str) -> String {
    let case: Case = serde_json::from_slice(&fs::read(folder.join("case.json")).unwrap()).unwrap();
    let (root, home) = (folder.to_str().unwrap(), tempfile::tempdir().unwrap());
    let args = case.args.unwrap_or_else(|| vec!["playbook.yml".into()]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_kjinja"));
    command.args(words).args(args.iter().map(|arg| arg.replace("$CASE", root))).args(["--ansible-version", version]);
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
    let may_refuse = words[0] == "test";
    assert!(
        may_refuse || matches!(output.status.code(), Some(0 | 1)),
        "{root}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap().replace(root, "$ROOT")
}

fn trace(folder: &Path, version: &str) -> Vec<Record> {
    parse(&run(&["trace", "--show-secrets"], folder, version))
}

/// Each case that is recorded for a minor version: its name, its folder and the recording.
fn recordings(minor: &str) -> Vec<(String, PathBuf, Vec<Record>)> {
    let cases = Path::new(CASES).canonicalize().unwrap();
    let mut found = Vec::new();
    for folder in sorted_entries(&cases).iter().filter(|kind| kind.is_dir()).flat_map(|kind| sorted_entries(kind)) {
        if let Ok(expected) = fs::read_to_string(folder.join(format!("expected/{minor}.jsonl"))) {
            found.push((folder.strip_prefix(&cases).unwrap().display().to_string(), folder, parse(&expected)));
        }
    }
    assert!(!found.is_empty(), "no case is recorded for {minor}");
    found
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
    let mut found = BTreeMap::new();
    for (name, folder, expected) in recordings(minor) {
        let wrong = differences(&expected, &trace(&folder, exact));
        found.extend(wrong.into_iter().map(|(place, sides)| (format!("{minor} {name}/{place}"), sides)));
    }

    let listed = fs::read_to_string(Path::new(CASES).join("known-differences.txt")).unwrap();
    let known: BTreeSet<_> = listed.lines().filter(|line| line.split(' ').next() == Some(minor)).collect();
    let new = found.iter().filter(|(place, _)| !known.contains(place.as_str()));
    let mut complaints: Vec<_> = new.map(|(place, sides)| format!("{place} differs\n{sides}")).collect();
    let mended = known.iter().filter(|place| !found.contains_key(**place));
    complaints.extend(mended.map(|place| format!("{place} agrees now: take it off known-differences.txt")));
    assert!(complaints.is_empty(), "{}", complaints.join("\n"));
}

macro_rules! versions {
    ($($test:ident $minor:literal $exact:literal,)*) => {
        $(
            #[test]
            fn $test() {
                check($minor, $exact);
            }
        )*
    };
}

versions! {
    agrees_with_ansible_2_12 "2.12" "2.12.5",
    agrees_with_ansible_2_14 "2.14" "2.14.18",
    agrees_with_ansible_2_15 "2.15" "2.15.13",
    agrees_with_ansible_2_16 "2.16" "2.16.20",
    agrees_with_ansible_2_17 "2.17" "2.17.14",
    agrees_with_ansible_2_18 "2.18" "2.18.19",
    agrees_with_ansible_2_19 "2.19" "2.19.15",
    agrees_with_ansible_2_20 "2.20" "2.20.10",
    agrees_with_ansible_2_22 "2.22" "2.22.0",
}
