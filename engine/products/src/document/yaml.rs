//! Builds documents from YAML or JSON. Unquoted scalars get the types that Go's YAML library gives them.

use std::rc::Rc;

use kjinja_core::source::{Budget, File, Result};
use kjinja_core::value::Value;
use kjinja_core::yaml::{self, Node, NodeKind};

use super::{Content, Document, Gaps, TreeSlot};

impl Document {
    /// Each document of a text in which any placeholder is a value, or a part of one.
    pub fn parse_yaml(text: &str, budget: &Budget) -> Result<Vec<Self>> {
        let parsed = yaml::parse_documents(&File::new("", text), budget)?;
        Ok(Self::from_yaml(&parsed.nodes, &Gaps::of_placeholders(text)))
    }

    /// `nodes` are the documents of a filled text.
    pub fn from_yaml(nodes: &[Node], gaps: &Gaps) -> Vec<Self> {
        let mut documents = Vec::new();
        let mut start = 0;
        for (index, node) in nodes.iter().enumerate() {
            let mut builder = YamlTreeBuilder { document: Self::default(), gaps };
            let limit = nodes.get(index + 1).map_or(usize::MAX, |next| builder.start_of(next));
            builder.add(node, start, limit);
            // A document may be kept for each of thousands of hosts.
            builder.document.slots.shrink_to_fit();
            documents.push(builder.document);
            start = gaps.place(node.span.range()).end;
        }
        documents
    }
}

struct YamlTreeBuilder<'a> {
    document: Document,
    gaps: &'a Gaps,
}

impl YamlTreeBuilder<'_> {
    fn start_of(&self, node: &Node) -> usize {
        self.gaps.place(node.span.range()).start
    }

    /// Unknown lines between `start` and `limit`, where its neighbours end and start, may belong to the node.
    fn add(&mut self, node: &Node, start: usize, limit: usize) -> usize {
        let place = self.gaps.place(node.span.range());
        // An alias stands for a node that was written elsewhere.
        let is_open = self.gaps.have_lines_in(&(start..limit)) || self.gaps.have_lines_in(&place);
        match &node.kind {
            NodeKind::Scalar(value) => {
                let written = node.span.text();
                let may_go_on = written.is_empty() || written.starts_with(['|', '>']);
                if self.gaps.touch(&place) || (is_open && may_go_on) {
                    return self.document.add(TreeSlot::new(Content::Unknown, place));
                }
                let (content, text) = scalar(value, written);
                self.document.add(TreeSlot { text, ..TreeSlot::new(content, place) })
            }
            NodeKind::List(items) => {
                let list = self.document.add(TreeSlot { is_open, ..TreeSlot::new(Content::List, place) });
                for (index, item) in items.iter().enumerate() {
                    let limit = items.get(index + 1).map_or(limit, |next| self.start_of(next));
                    let child = self.add(item, self.start_of(item), limit);
                    self.document.adopt(list, child, None);
                    // In brackets, one unknown may be several items.
                    self.document.slots[list].is_open |= self.document.slots[child].content == Content::Unknown;
                }
                list
            }
            NodeKind::Map(entries) => {
                let map = self.document.add(TreeSlot { is_open, ..TreeSlot::new(Content::Map, place) });
                self.add_entries(map, entries, limit);
                map
            }
        }
    }

    fn add_entries(&mut self, map: usize, entries: &[(Node, Node)], limit: usize) {
        for (index, (key, value)) in entries.iter().enumerate() {
            let key_place = self.gaps.place(key.span.range());
            if self.gaps.touch(&key_place) {
                self.document.slots[map].is_open = true;
                continue;
            }
            // A repeated or merged key is out of order, so the one after it tells nothing.
            let next = entries.get(index + 1).map(|(next, _)| self.start_of(next));
            let limit = next.filter(|&next| next > key_place.end).unwrap_or(limit);
            let child = self.add(value, key_place.end, limit);
            let name = key.as_str().unwrap_or(key.span.text());
            self.document.adopt(map, child, Some((name.into(), key_place)));
        }
    }
}

fn scalar(value: &Value, written: &str) -> (Content, Option<Rc<str>>) {
    let is_plain = !written.starts_with(['"', '\'', '|', '>', '!', '&']);
    let content = match value {
        Value::None => return (Content::Null, None),
        _ if is_plain => plain_content(written),
        Value::Bool(answer) => Content::Bool(*answer),
        Value::Int(number) => Content::Integer(*number),
        Value::Float(number) => Content::Float(*number),
        Value::Bytes(_) => return (Content::Unknown, None),
        _ => Content::Text,
    };
    let text = match value {
        Value::Str(text) => text.clone(),
        _ if is_plain => written.into(),
        _ => value.to_shared_text(),
    };
    (content, Some(text))
}

/// Unlike Ansible, Go reads `y` as a boolean, `1e3` as a number, and `1:30` and dates as text.
fn plain_content(text: &str) -> Content {
    match text {
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Content::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Content::Bool(false),
        _ if text.starts_with(|c: char| c.is_ascii_digit() || matches!(c, '-' | '+' | '.')) => {
            plain_number(&text.replace('_', "")).unwrap_or(Content::Text)
        }
        _ => Content::Text,
    }
}

fn plain_number(text: &str) -> Option<Content> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (digits, radix) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&unsigned[2..], 16),
        [b'0', b'o' | b'O', ..] => (&unsigned[2..], 8),
        [b'0', b'b' | b'B', ..] => (&unsigned[2..], 2),
        [b'0', ..] => (unsigned, 8),
        _ => (unsigned, 10),
    };
    if !digits.starts_with(['-', '+'])
        && let Ok(number) = i64::from_str_radix(digits, radix)
    {
        return Some(Content::Integer(if text.starts_with('-') { -number } else { number }));
    }
    // Rust would also read `inf` and `nan`.
    if !unsigned.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        return None;
    }
    text.parse().ok().filter(|number: &f64| number.is_finite()).map(Content::Float)
}
