//! Changes one key of `kjinja.yml` in place. Every other byte stays, comments too.

use std::ops::Range;

use kjinja_core::source::{Budget, File};
use kjinja_core::yaml::{self, Node};
use serde_yaml::Value;

use crate::workspace::{FILE_NAME, Failure, Result};

/// `text` with a key set to these values, or without the key if there are none. `section` leads to its mapping.
pub fn with_key(text: &str, section: &[&str], key: &str, values: &[String]) -> Result<String> {
    let refusal = |cause: &str| Failure::new(format!("`{key}` cannot be changed in {FILE_NAME}: {cause}"));
    let root = yaml::parse(&File::new(FILE_NAME, text), &Budget::default()).map_err(|error| refusal(&error.message))?;
    let mut place = (None, &root);
    for name in section {
        let entry = place.1.entries().iter().find(|(own, _)| own.span.text().trim_matches(['"', '\'']) == *name);
        place = entry.map(|(own, value)| (Some(own), value)).ok_or_else(|| refusal(&format!("it has no `{name}`")))?;
    }
    let mut editor = TextEditor { text, edits: Vec::new(), newline: if text.contains("\r\n") { "\r\n" } else { "\n" } };
    match place.1.entries().iter().find(|(own, _)| own.as_str() == Some(key)) {
        Some((name, old)) => editor.change(name, old, is_flow(place.1), values),
        None if values.is_empty() => {}
        None => editor.insert(place, key, values),
    }
    let edited = editor.finish();
    // An anchor or a merge key could carry the change elsewhere.
    if !differs_only_there(text, &edited, section, key, values) {
        return Err(refusal("it is written in a way that only you can edit safely"));
    }
    Ok(edited)
}

/// In quotes, unless YAML reads it as the same text without them.
pub fn scalar(text: &str) -> String {
    match serde_yaml::from_str(text) {
        Ok(Value::String(read)) if read == text && !text.contains(char::is_whitespace) => read,
        _ => serde_json::Value::from(text).to_string(),
    }
}

/// Fit for brackets and braces too.
fn inline(values: &[String]) -> String {
    let item = |value: &String| {
        if value.contains([',', '[', ']', '{', '}']) {
            serde_json::Value::from(value.as_str()).to_string()
        } else {
            scalar(value)
        }
    };
    match values {
        [only] => item(only),
        all => format!("[{}]", all.iter().map(item).collect::<Vec<_>>().join(", ")),
    }
}

fn is_flow(node: &Node) -> bool {
    node.span.text().starts_with(['{', '['])
}

struct TextEditor<'a> {
    text: &'a str,
    newline: &'static str,
    /// In the order of the text.
    edits: Vec<(Range<usize>, String)>,
}

impl TextEditor<'_> {
    fn line_start(&self, offset: usize) -> usize {
        self.text[..offset].rfind('\n').map_or(0, |newline| newline + 1)
    }

    fn next_line(&self, offset: usize) -> usize {
        self.text[offset..].find('\n').map_or(self.text.len(), |newline| offset + newline + 1)
    }

    fn after_colon(&self, key: &Node) -> usize {
        let end = key.span.range().end;
        self.text[end..].find(':').map_or(end, |colon| end + colon + 1)
    }

    fn add_lines(&mut self, offset: usize, lines: impl Iterator<Item = String>) {
        let is_mid_line = offset > 0 && !self.text[..offset].ends_with(['\n', '\u{feff}']);
        let mut added: String = lines.map(|line| line + self.newline).collect();
        if is_mid_line && !added.is_empty() {
            added.insert_str(0, self.newline);
        }
        self.edits.push((offset..offset, added));
    }

    /// With its line, unless a comment is left on that.
    fn remove(&mut self, range: Range<usize>) {
        let (start, end) = (self.line_start(range.start), self.next_line(range.end));
        let is_alone = self.text[start..range.start].trim().is_empty() && self.text[range.end..end].trim().is_empty();
        self.edits.push((if is_alone { start..end } else { range }, String::new()));
    }

    fn change(&mut self, key: &Node, old: &Node, is_in_braces: bool, values: &[String]) {
        let colon = self.after_colon(key);
        if let (Some(last), false) = (old.items().last(), is_flow(old)) {
            if values.is_empty() {
                self.remove(key.span.range().start..colon);
            }
            return self.change_block_list(old.items(), last, values);
        }
        let end = if old.span.text().trim().is_empty() { colon } else { old.span.range().end };
        if !values.is_empty() {
            let start = if end == colon { colon } else { old.span.range().start };
            let gap = if end == colon { " " } else { "" };
            return self.edits.push((start..end, format!("{gap}{}", inline(values))));
        }
        let start = key.span.range().start;
        if !is_in_braces {
            return self.remove(start..end);
        }
        let rest = self.text[end..].trim_start().strip_prefix(',').map_or(&self.text[end..], str::trim_start);
        self.edits.push((start..self.text.len() - rest.len(), String::new()));
    }

    /// The items that stay keep their lines.
    fn change_block_list(&mut self, items: &[Node], last: &Node, mut values: &[String]) {
        let text = self.text;
        let dash_of = |item: &Node| text[..item.span.range().start].rfind('-').unwrap_or(0);
        for item in items {
            match values.split_first() {
                Some((first, rest)) if item.as_str() == Some(first) => values = rest,
                _ => self.remove(dash_of(item)..item.span.range().end),
            }
        }
        let indent = &text[self.line_start(dash_of(last))..dash_of(last)];
        self.add_lines(
            self.next_line(last.span.range().end),
            values.iter().map(|value| format!("{indent}- {}", scalar(value))),
        );
    }

    /// `place` is the section's key, unless it is the top of the file, and its mapping.
    fn insert(&mut self, (section, mapping): (Option<&Node>, &Node), key: &str, values: &[String]) {
        let entry = format!("{key}: {}", inline(values));
        let first = mapping.entries().first().map(|(first, _)| first.span.range().start);
        match (section, first) {
            _ if is_flow(mapping) => {
                let inside = mapping.span.range().start + 1;
                self.edits.push((inside..inside, if first.is_some() { format!("{entry}, ") } else { entry }));
            }
            (Some(_), Some(first)) => {
                let start = self.line_start(first);
                self.add_lines(start, std::iter::once(format!("{}{entry}", &self.text[start..first])));
            }
            (Some(section), None) => {
                let colon = self.after_colon(section);
                self.edits.push((colon..colon, format!(" {{{entry}}}")));
            }
            (None, _) => self.add_lines(self.text.len(), std::iter::once(entry)),
        }
    }

    fn finish(self) -> String {
        let mut edited = String::new();
        let mut copied = 0;
        for (range, text) in &self.edits {
            edited.extend([self.text.get(copied..range.start).unwrap_or_default(), text]);
            copied = copied.max(range.end);
        }
        edited + &self.text[copied..]
    }
}

fn differs_only_there(old: &str, new: &str, section: &[&str], key: &str, values: &[String]) -> bool {
    let split = |text: &str| {
        let mut whole: Value = serde_yaml::from_str(text.trim_start_matches('\u{feff}')).ok()?;
        let mapping = section.iter().try_fold(&mut whole, |outer, name| outer.get_mut(name))?;
        if mapping.is_null() {
            *mapping = serde_yaml::Mapping::new().into();
        }
        let own = mapping.as_mapping_mut()?.remove(key);
        Some((whole, own))
    };
    let (Some((before, _)), Some((after, own))) = (split(old), split(new)) else { return false };
    let written = match own {
        Some(Value::Sequence(items)) => items,
        other => Vec::from_iter(other),
    };
    before == after && written.iter().map(Value::as_str).eq(values.iter().map(|value| Some(value.as_str())))
}

#[cfg(test)]
mod tests {
    fn edited(text: &str, section: &[&str], key: &str, values: &[&str]) -> String {
        super::with_key(text, section, key, &values.iter().map(ToString::to_string).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn all_else_keeps_its_bytes() {
        let rest = "vars:\r\n  flag: \"no\"  # text\r\n  mode: 0644\r\n";
        let with = |line: &str| format!("\u{feff}# mine\r\n{line}{rest}");
        let text = with("os: debian-12  # why\r\n");
        assert_eq!(edited(&text, &[], "os", &["a", "b:c"]), with("os: [a, b:c]  # why\r\n"));
        assert_eq!(edited(&text, &[], "os", &[]), with("  # why\r\n"));
        assert_eq!(edited(&text, &[], "ansible_version", &["2.20"]), format!("{text}ansible_version: \"2.20\"\r\n"));
    }

    #[test]
    fn a_list_keeps_the_lines_of_the_items_that_stay() {
        let text = "faults:\n  - a  # first\n  # between\n  - b\nlimit: x";
        assert_eq!(edited(text, &[], "faults", &["a", "c"]), "faults:\n  - a  # first\n  # between\n  - c\nlimit: x");
        assert_eq!(edited("faults:\n- a\n- b\nlimit: x", &[], "faults", &[]), "limit: x");
    }

    #[test]
    fn a_key_goes_into_a_scenario_of_any_style() {
        let in_scenario = |text: &str, values| {
            edited(&format!("scenarios:\n  a:{text}"), &["scenarios", "a"], "os", values)[15..].to_owned()
        };
        assert_eq!(in_scenario(" {}\n", &["x,y"]), " {os: \"x,y\"}\n");
        assert_eq!(in_scenario("\n", &["x"]), " {os: x}\n");
        assert_eq!(in_scenario("\n    limit: b\n", &["x"]), "\n    os: x\n    limit: b\n");
        assert_eq!(in_scenario(" {os: x, limit: b}", &[]), " {limit: b}");
        assert_eq!(edited("# nothing yet", &[], "os", &["x"]), "# nothing yet\nos: x\n");
    }

    #[test]
    fn what_cannot_be_edited_safely_is_refused() {
        for text in ["os: [", "os: &shared a\nlimit: *shared\n"] {
            assert!(super::with_key(text, &[], "os", &["b".to_owned()]).is_err(), "{text}");
        }
    }
}
