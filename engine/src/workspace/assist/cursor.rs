//! A place in a text that may not parse, and the words around it.

use std::ops::Range;

use crate::Location;

/// The keywords whose value is Jinja without braces.
const CONDITIONS: [&str; 6] = ["when", "that", "until", "failed_when", "changed_when", "var"];

pub struct Cursor<'a> {
    /// Absolute.
    pub file: &'a str,
    pub text: &'a str,
    /// In bytes.
    pub offset: usize,
}

pub(super) fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The text of a place, if it lies on one line.
pub(super) fn words_at(lines: &[&str], place: &Location) -> String {
    let line = lines.get(place.line.wrapping_sub(1)).filter(|_| place.line == place.end_line).unwrap_or(&"");
    line.chars().take(place.end_column.saturating_sub(1)).skip(place.column.saturating_sub(1)).collect()
}

/// Where a line's key or value starts, past any dashes.
fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '-']).len()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, _) = line[indentation(line)..].split_once(':')?;
    key.chars().all(|character| is_in_name(character) || character == '.').then_some(key)
}

impl<'a> Cursor<'a> {
    /// Lines and columns count characters from 1. One past the end stands for the end.
    pub fn at(file: &'a str, text: &'a str, line: usize, column: usize) -> Self {
        let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let own = text[start..].lines().next().unwrap_or_default();
        let within: usize = own.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum();
        Self { file, text, offset: start + within }
    }

    fn line_start(&self) -> usize {
        self.text[..self.offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub(super) fn line(&self) -> usize {
        self.text[..self.offset].matches('\n').count() + 1
    }

    pub(super) fn column(&self) -> usize {
        self.before().chars().count() + 1
    }

    pub(super) fn line_text(&self) -> &'a str {
        self.text[self.line_start()..].lines().next().unwrap_or_default()
    }

    /// Its own line, up to it.
    pub(super) fn before(&self) -> &'a str {
        &self.text[self.line_start()..self.offset]
    }

    /// Some bytes of its own line.
    pub(super) fn place_of(&self, range: &Range<usize>) -> Location {
        let column = |offset: usize| self.text[self.line_start()..offset].chars().count() + 1;
        let mut place = Location::default();
        place.file = self.file.to_owned();
        place.line = self.line();
        place.end_line = place.line;
        place.column = column(range.start);
        place.end_column = column(range.end);
        place
    }

    /// The name that it touches.
    pub(super) fn word(&self) -> Range<usize> {
        let start = self.text[..self.offset].trim_end_matches(is_in_name).len();
        let rest = self.text[self.offset..].trim_start_matches(is_in_name);
        start..self.text.len() - rest.len()
    }

    /// That name, with the attributes and subscripts that lead to it: `groups['etcd'][0]` or `item.key`.
    pub(super) fn path(&self) -> Range<usize> {
        let word = self.word();
        let mut before = &self.text[self.line_start()..word.start];
        while let Some(mut owner) = before.strip_suffix('.') {
            while owner.ends_with(']') {
                owner = &owner[..owner.rfind('[').unwrap_or(0)];
            }
            before = owner.trim_end_matches(is_in_name);
        }
        self.line_start() + before.len()..word.end
    }

    pub(super) fn path_text(&self) -> &'a str {
        &self.text[self.path()]
    }

    /// The line's value or list item, without quotes.
    pub(super) fn scalar(&self) -> &'a str {
        let line = self.line_text();
        let value = key_of(line).map_or(&line[indentation(line)..], |key| &line[indentation(line) + key.len() + 1..]);
        let mut value = value.split(" #").next().unwrap_or_default().trim();
        if value.starts_with(['[', '{']) && !value.starts_with("{{") {
            let is_separator = |character| matches!(character, '[' | ']' | '{' | '}' | ',');
            let start = self.before().rfind(is_separator).map_or(0, |separator| separator + 1);
            let item = line[start..].split(is_separator).next().unwrap_or_default();
            value = item.split_once(": ").map_or(item, |(_, value)| value).trim();
        }
        value.trim_matches(['"', '\''])
    }

    /// The key of its own line, if it stands past that.
    pub(super) fn own_key(&self) -> Option<&'a str> {
        key_of(self.before())
    }

    /// The key of the mapping or list that its line is in.
    pub(super) fn outer_key(&self) -> Option<&'a str> {
        let own = if self.before().trim().is_empty() { self.before().len() } else { indentation(self.line_text()) };
        let mut above = self.text[..self.line_start()].lines().rev();
        key_of(
            above.find(|line| {
                !line.trim().is_empty() && !line.trim_start().starts_with('#') && indentation(line) < own
            })?,
        )
    }

    pub(super) fn is_in_jinja(&self) -> bool {
        let before = &self.text[..self.offset];
        let opened = before.rfind("{{").max(before.rfind("{%"));
        let closed = before.rfind("}}").max(before.rfind("%}"));
        let is_template = self.file.ends_with(".j2");
        opened > closed
            || !is_template && self.own_key().or_else(|| self.outer_key()).is_some_and(|key| CONDITIONS.contains(&key))
    }
}

#[cfg(test)]
mod tests {
    use super::Cursor;

    /// `|` stands for the cursor.
    fn with<T>(marked: &str, ask: impl Fn(&Cursor) -> T) -> T {
        ask(&Cursor { file: "/a.yml", text: &marked.replace('|', ""), offset: marked.find('|').unwrap() })
    }

    #[test]
    fn a_path_runs_back_through_attributes_and_subscripts() {
        assert_eq!(
            with("é: {{ 1 + groups['etcd'][0].na|me.x }}", |it| it.path_text().to_owned()),
            "groups['etcd'][0].name"
        );
        assert_eq!(with("a: {{ item.|", |it| it.path_text().to_owned()), "item.");
    }

    #[test]
    fn a_scalar_is_found_in_each_style() {
        for marked in ["  notify: 'Restart| it' # now", "  - Restart| it", "  notify: [Other, Restart| it]"] {
            assert_eq!(with(marked, |it| it.scalar().to_owned()), "Restart it");
        }
    }

    #[test]
    fn conditions_are_jinja_without_braces() {
        assert!(with("- when:\n    - a|", |it| it.is_in_jinja()));
        assert!(with("- when: a|", |it| it.is_in_jinja()));
        assert!(!with("- name: {{ a }} b|", |it| it.is_in_jinja()));
    }
}
