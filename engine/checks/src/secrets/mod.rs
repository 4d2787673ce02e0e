//! The one way out of the engine: [`release`] hides the secrets in all that a session returns.
//!
//! Secrets are hidden in three steps, each of which catches what the one before cannot see. A value that is tainted is
//! left out where it would be shown. A finding of a task that read a secret is searched closely ([`Guard`]). Last, every
//! string of the result is searched here. That goes by the serialised form, so a new field needs no code of its own.

mod excerpts;
mod fields;
mod guard;
mod literals;
mod passwords;

use std::ops::Range;

use fields::{FieldKind, Masker};
pub(crate) use guard::Guard;
use kjinja_core::source::{Files, Result, SECRET, Scrutiny, masked};
use kjinja_run::executor::{ActionCall, Moment};
pub(crate) use passwords::blank_url_passwords;
pub use passwords::is_password_like;
use rustc_hash::FxHashMap;

use crate::outline::{ModuleArgument, WordPlaces};
use crate::report::{Finding, HostFile, Origin, Refusal, Report, TaskRun};

/// Something that may leave the engine.
pub trait Releasable: Sized {
    /// The same, with a placeholder for each secret of the run that `files` belongs to.
    fn release(self, files: &Files) -> Result<Self>;
}

/// Masks every string of an item, whatever field it is in.
pub(crate) fn release<T: serde::Serialize + serde::de::DeserializeOwned>(item: T, files: &Files) -> Result<T> {
    if files.secrets.is_empty() {
        return Ok(item);
    }
    Masker(&|text, kind| find(text, kind, files)).apply(item)
}

fn find(text: &str, kind: FieldKind, files: &Files) -> Vec<Range<usize>> {
    if kind != FieldKind::Name {
        return files.secrets.find(text, Scrutiny::Text);
    }
    let found = files.secrets.find(text, Scrutiny::Name);
    // The names of the project's files are no secret, and a place must lead to its file.
    if !found.is_empty() && files.is_file(&files.absolute(text)) {
        return Vec::new();
    }
    found
}

/// A path or address that a call was given, without the secrets that it was built from.
pub(crate) fn shown_name(name: &str, call: &ActionCall, at: Moment<'_>) -> String {
    if !call.is_secret {
        return name.to_owned();
    }
    let task = &at.step.task.span;
    let written = if task.file.is_secret { "" } else { task.text() };
    masked(name, &at.view.known_secrets().find_beyond(name, written))
}

/// Blanks the values of password-like variables. No vault holds them, so only their names tell.
pub(crate) fn blank_passwords(finding: &mut Finding, files: &Files) {
    for excerpt in &mut finding.excerpts {
        let ranges = passwords::in_source(&excerpt.text, &excerpts::text_before(excerpt, files));
        excerpts::mask(excerpt, &ranges);
        passwords::blank_in_prose(&mut excerpt.label);
    }
    for note in &mut finding.notes {
        passwords::blank_in_prose(&mut note.text);
    }
    passwords::blank_in_prose(&mut finding.message);
    finding.help.iter_mut().for_each(passwords::blank_in_prose);
    for other in &mut finding.also {
        blank_passwords(other, files);
    }
}

/// Hides what stands under a password-like key, or in a URL's login.
pub(crate) fn without_passwords(mut json: serde_json::Value) -> serde_json::Value {
    match &mut json {
        serde_json::Value::Object(entries) => {
            for (name, value) in entries {
                let is_password = is_password_like(name) && !value.is_boolean();
                *value = if is_password { SECRET.into() } else { without_passwords(value.take()) };
            }
        }
        serde_json::Value::Array(items) => {
            for item in items {
                *item = without_passwords(item.take());
            }
        }
        serde_json::Value::String(text) => blank_url_passwords(text),
        _ => {}
    }
    json
}

impl Releasable for WordPlaces {
    fn release(self, files: &Files) -> Result<Self> {
        release(self, files)
    }
}

impl Releasable for Vec<Origin> {
    fn release(self, files: &Files) -> Result<Self> {
        release(self, files)
    }
}

impl Releasable for Vec<ModuleArgument> {
    fn release(self, files: &Files) -> Result<Self> {
        release(self, files)
    }
}

impl Releasable for Report {
    fn release(mut self, files: &Files) -> Result<Self> {
        let failure = self.answer.as_mut().and_then(|answer| answer.failure.as_mut());
        for finding in self.findings.iter_mut().chain(failure) {
            blank_passwords(finding, files);
        }
        let mut report = release(self, files)?;
        tell_apart(&mut report.files);
        Ok(report)
    }
}

/// Numbers the files whose paths differ only in a secret, so that none replaces another.
fn tell_apart(files: &mut [HostFile]) {
    let mut counts: FxHashMap<(String, String), usize> = FxHashMap::default();
    for file in files.iter_mut().filter(|file| file.dest.contains(SECRET) || file.host.contains(SECRET)) {
        let count = counts.entry((file.host.clone(), file.dest.clone())).or_default();
        *count += 1;
        if *count > 1 {
            file.dest = format!("{}-{count}", file.dest);
        }
    }
}

impl Releasable for TaskRun {
    fn release(mut self, files: &Files) -> Result<Self> {
        if files.secrets.is_empty() {
            return Ok(self);
        }
        // Serialising the arguments would round their large integers.
        let arguments: Vec<_> = self.calls.iter_mut().map(|call| call.args.take()).collect();
        let mut task = release(self, files)?;
        for (call, mut args) in task.calls.iter_mut().zip(arguments) {
            Masker(&|text, kind| find(text, kind, files)).mask_data(&mut args);
            call.args = args;
        }
        Ok(task)
    }
}

impl Releasable for Refusal {
    fn release(mut self, files: &Files) -> Result<Self> {
        blank_passwords(&mut self.finding, files);
        release(self, files)
    }
}
