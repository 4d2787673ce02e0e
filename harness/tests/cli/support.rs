//! A tiny project in a folder of its own, and the binary run in it.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_kjinja");
pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// The folder `project`, inside a scratch folder that tests use as "outside".
pub struct Project {
    scratch: TempDir,
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Project {
    /// Each line `#- PATH` of the fixture starts a file.
    pub fn new(fixture: &str) -> Self {
        let project = Self { scratch: tempfile::tempdir().unwrap() };
        fs::create_dir(project.path("")).unwrap();
        for file in fixture.split("#- ").skip(1) {
            let (path, text) = file.split_once('\n').unwrap();
            project.write(path, text);
        }
        project
    }

    /// A copy of a built-in example.
    pub fn example(name: &str) -> Self {
        let project = Self::new("");
        project.run(&format!("init --example {name}")).exits(0);
        project
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.scratch.path().canonicalize().unwrap().join("project").join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        fs::write(self.path(relative), content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn edit(&self, relative: &str, old: &str, new: &str) {
        let text = self.read(relative);
        assert!(text.contains(old), "{relative} lacks {old}");
        self.write(relative, text.replace(old, new));
    }

    pub fn link(&self, relative: &str, target: &str) {
        fs::create_dir_all(self.path(relative).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, self.path(relative)).unwrap();
    }

    /// A shell command in the project, with a clean environment and `kjinja` on its path.
    pub fn command(&self, script: &str) -> Command {
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(self.path("."));
        command.env_clear().env("PATH", path).env("HOME", self.scratch.path().join("home"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn shell_with_input(&self, script: &str, input: &str) -> Run {
        let mut child = self.command(script).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code(), out, err }
    }

    pub fn shell(&self, script: &str) -> Run {
        self.shell_with_input(script, "")
    }

    pub fn run(&self, args: &str) -> Run {
        self.shell(&format!("kjinja {args}"))
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}{}", self.out, self.err);
        self
    }

    /// On either stream.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.out.contains(text) || self.err.contains(text), "no {text:?} in:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.out.contains(text) && !self.err.contains(text), "{text:?} in:\n{}{}", self.out, self.err);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}
