//! What could be typed at a place.

use std::collections::HashMap;

use kjinja_core::source::OrderBy;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cursor::{self, is_in_name};
use super::{Assistant, Cursor};
use crate::{Catalog, Entry, Location, Origin, Question, Subject};

const LONGEST_DETAIL: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompletionKind {
    Variable,
    Key,
    Function,
    Choice,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Completion {
    pub label: String,
    pub kind: CompletionKind,
    pub detail: String,
    /// What to write, where that is more than the label.
    pub text: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Completions {
    /// What each replaces.
    pub place: Location,
    pub items: Vec<Completion>,
}

fn completion(label: &str, kind: CompletionKind, detail: &str) -> Completion {
    let detail = detail[..detail.floor_char_boundary(LONGEST_DETAIL)].to_owned();
    Completion { label: label.to_owned(), kind, detail, text: None }
}

impl Assistant {
    pub fn completions(&self, cursor: &Cursor) -> Completions {
        let is_of_settings = ["/group_vars/", "/host_vars/"].iter().any(|folder| cursor.file.contains(folder));
        let items = if cursor.is_in_jinja() {
            self.in_jinja(cursor)
        } else if is_of_settings && cursor.before().chars().all(is_in_name) {
            self.settings().iter().map(|setting| as_setting(setting, cursor)).collect()
        } else {
            self.in_module(cursor)
        };
        Completions { place: cursor.place_of(&cursor.word()), items }
    }

    fn settings(&self) -> Vec<Origin> {
        self.session.run(&self.job.request, |job| job.settings()).unwrap_or_default()
    }

    fn in_jinja(&self, cursor: &Cursor) -> Vec<Completion> {
        let (path, word) = (cursor.path(), cursor.word());
        let before = cursor.text[..path.start].trim_end();
        let plugins = |entries: Vec<Entry>| {
            entries.iter().map(|it| completion(&it.name, CompletionKind::Function, &it.about)).collect()
        };
        if before.ends_with('|') {
            return plugins(Catalog::built_in().filters);
        }
        if before.ends_with(" is") || before.ends_with(" is not") {
            return plugins(Catalog::built_in().tests);
        }
        match cursor.text[path.start..word.start].strip_suffix('.') {
            Some(owner) => self.keys_of(owner, cursor),
            None => self.variables(cursor),
        }
    }

    fn keys_of(&self, owner: &str, cursor: &Cursor) -> Vec<Completion> {
        // Only the last run knows a template's own names and a loop's item.
        let seen = self.seen.get(cursor.file).and_then(|seen| seen.expression_spelt(owner, cursor));
        let mut values: Vec<_> = seen.iter().flat_map(|it| &it.values).map(|it| it.value.clone()).collect();
        if !values.iter().any(Value::is_object) {
            values.extend(self.value_of(owner, cursor));
        }
        let mut keys = Vec::new();
        for (key, value) in values.iter().filter_map(Value::as_object).flatten() {
            if key.chars().all(is_in_name) && !key.starts_with("__") {
                let is_hidden = kjinja_checks::secrets::is_password_like(key) || value.is_object() || value.is_array();
                keys.push((key, if is_hidden { String::new() } else { value.to_string() }));
            }
        }
        keys.order_by(|(key, _)| *key);
        keys.dedup_by_key(|(key, _)| *key);
        keys.iter().map(|(key, detail)| completion(key, CompletionKind::Key, detail)).collect()
    }

    fn variables(&self, cursor: &Cursor) -> Vec<Completion> {
        let defaults: HashMap<_, _> =
            self.settings().into_iter().map(|it| (it.name, format!("default: {}", it.value))).collect();
        let in_scope = self.value_of("query('varnames', '.')", cursor);
        let mut names: Vec<String> = match in_scope.as_ref().and_then(Value::as_array) {
            Some(names) => names.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
            None => defaults.keys().cloned().collect(),
        };
        if let Some(seen) = self.seen.get(cursor.file) {
            let lines: Vec<_> = seen.text.lines().collect();
            names.extend(seen.outline.expressions.iter().map(|it| cursor::words_at(&lines, &it.place)));
        }
        names.retain(|name| {
            name.starts_with(|first: char| first.is_alphabetic() || first == '_') && name.chars().all(is_in_name)
        });
        names.retain(|name| !name.starts_with("__"));
        names.order();
        names.dedup();
        names
            .iter()
            .map(|name| completion(name, CompletionKind::Variable, defaults.get(name).map_or("", String::as_str)))
            .collect()
    }

    /// Asks at the cursor's own task, else at the first that uses the file, else at the end of the run.
    fn value_of(&self, expression: &str, cursor: &Cursor) -> Option<Value> {
        let outline = self.seen.get(cursor.file).map(|seen| &seen.outline);
        let first =
            outline.and_then(|outline| outline.task.as_ref()).map(|task| format!("{}:{}", task.file, task.line));
        let own = first
            .as_ref()
            .filter(|_| !cursor.file.ends_with(".j2"))
            .map(|_| format!("{}:{}", cursor.file, cursor.line()));
        for task in own.into_iter().chain(first).map(Some).chain([None]) {
            let mut question = Question::new(Subject::Expression(expression.to_owned()));
            question.host = outline.and_then(|outline| outline.host.clone());
            question.task = task;
            if let Some(answer) = self.ask(question).ok().filter(|answer| answer.failure.is_none()) {
                return Some(answer.value);
            }
        }
        None
    }

    fn in_module(&self, cursor: &Cursor) -> Vec<Completion> {
        let Some(module) = cursor.outer_key() else { return Vec::new() };
        let arguments = self.session.run(&self.job.request, |job| job.arguments_of(module)).unwrap_or_default();
        let mut items = Vec::new();
        for argument in &arguments {
            match cursor.own_key() {
                Some(key) if key == argument.name => {
                    items.extend(argument.choices.iter().map(|choice| completion(choice, CompletionKind::Choice, "")));
                }
                Some(_) => {}
                None => {
                    let detail = if argument.is_required { "required".to_owned() } else { argument.choices.join(", ") };
                    let text = (!cursor.line_text().contains(':')).then(|| format!("{}: ", argument.name));
                    items.push(Completion { text, ..completion(&argument.name, CompletionKind::Key, &detail) });
                }
            }
        }
        items
    }
}

fn as_setting(setting: &Origin, cursor: &Cursor) -> Completion {
    let default = setting.value.to_string();
    let value =
        if default.len() > LONGEST_DETAIL || default.contains(kjinja_core::source::SECRET) { "" } else { &default };
    let text = (!cursor.line_text().contains(':')).then(|| format!("{}: {value}", setting.name));
    Completion { text, ..completion(&setting.name, CompletionKind::Variable, &format!("default: {default}")) }
}
