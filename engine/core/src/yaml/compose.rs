//! Builds nodes from libyaml's events: types, tags, aliases, merge keys and repeated keys.

use std::ops::Range;
use std::rc::Rc;

use base64::Engine;
use rustc_hash::FxHashMap;

use super::libyaml::{EventKind, EventParser};
use super::node::Entries;
use super::scalar::ScalarType;
use super::{Documents, Node, NodeKind, syntax};
use crate::source::{At, Budget, Error, ErrorKind, File, Result, Span};
use crate::value::{List, ListKind, Pending, Value};

const STANDARD_TAG: &str = "tag:yaml.org,2002:";

/// Whose YAML it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flavor {
    /// Strings may be templates, and `!unsafe` and `!vault` are known.
    Ansible { types_unsafe_scalars: bool },
    /// What PyYAML's `safe_load` takes.
    Data,
    /// Another program's: what only PyYAML would refuse is read as text.
    Foreign,
}

pub(super) fn documents(file: &Rc<File>, flavor: Flavor, budget: &Budget) -> Result<Documents> {
    let text = file.text.strip_prefix('\u{feff}').unwrap_or(&file.text);
    let source = EventSource { file, base: file.text.len() - text.len(), flavor, budget };
    let mut composer = Composer {
        source,
        parser: EventParser::new(text),
        anchors: FxHashMap::default(),
        count: 0,
        deepest: 0,
        repeated_keys: Vec::new(),
    };
    let mut nodes = Vec::new();
    while let Some(node) = composer.node(NodeRole::Value, 0, false)? {
        nodes.push(node);
    }
    Ok(Documents { nodes, repeated_keys: composer.repeated_keys })
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NodeRole {
    Key,
    Value,
}

/// What an alias copies, with what that adds to the document's size and depth.
struct Anchored {
    node: Node,
    count: usize,
    depth: usize,
}

#[derive(Clone, Copy)]
struct EventSource<'a> {
    file: &'a Rc<File>,
    /// The length of the byte order mark.
    base: usize,
    flavor: Flavor,
    budget: &'a Budget,
}

struct Composer<'a> {
    source: EventSource<'a>,
    parser: EventParser<'a>,
    /// `None` while the anchored node is still open.
    anchors: FxHashMap<String, Option<Anchored>>,
    count: usize,
    deepest: usize,
    repeated_keys: Vec<(Span, Span)>,
}

fn invalid(message: &str, span: &Span) -> Error {
    Error::new(ErrorKind::YamlSyntax, message).at(span)
}

impl Composer<'_> {
    /// The next node, or `None` at the end of the open list, map or stream.
    fn node(&mut self, position: NodeRole, depth: usize, is_unsafe: bool) -> Result<Option<Node>> {
        let source = self.source;
        let event = loop {
            let event = self.parser.next().map_err(|problem| syntax::explain(source.file, source.base, &problem))?;
            match event.kind {
                EventKind::DocumentStart | EventKind::DocumentEnd => self.anchors.clear(),
                EventKind::End | EventKind::StreamEnd => return Ok(None),
                _ => break event,
            }
        };
        let span = source.span(event.range);
        let anchor = event.anchor.map(str::to_owned);
        if let (EventKind::Alias, Some(name)) = (&event.kind, &anchor) {
            return self.alias(name, span, position, depth).map(Some);
        }
        if let Some(name) = &anchor
            && self.anchors.insert(name.clone(), None).is_some()
            && source.flavor != Flavor::Foreign
        {
            return Err(invalid("this anchor is defined twice", &span).help("give each `&anchor` its own name"));
        }
        let (count_before, deepest_before) = (self.count, std::mem::replace(&mut self.deepest, depth));
        self.count += 1;
        if let Err(error) = source.budget.yaml_nodes(self.count).and(source.budget.nesting(depth)) {
            return Err(error.at(span));
        }
        let tag = event.tag.filter(|tag| *tag != "!");
        let node = if let EventKind::Scalar { text, is_plain } = event.kind {
            let value = source.scalar(text, is_plain, tag, &span, position).map_err(|error| error.at(&span))?;
            Node::scalar(if is_unsafe && position == NodeRole::Value { never_templated(value) } else { value }, span)
        } else {
            let (is_map, tag) = (matches!(event.kind, EventKind::MapStart), tag.map(str::to_owned));
            let is_unsafe = is_unsafe || tag.as_deref() == Some("!unsafe");
            let node =
                if is_map { self.map(span, depth + 1, is_unsafe) } else { self.list(span, depth + 1, is_unsafe) };
            source.tagged_collection(node?, tag.as_deref())?
        };
        if let Some(name) = anchor {
            let (count, depth) = (self.count - count_before, self.deepest - depth);
            // The kept copy takes memory too.
            self.count += count;
            self.anchors.insert(name, Some(Anchored { node: node.clone(), count, depth }));
        }
        self.deepest = self.deepest.max(deepest_before);
        Ok(Some(node))
    }

    fn alias(&mut self, name: &str, span: Span, position: NodeRole, depth: usize) -> Result<Node> {
        let anchored = match self.anchors.get(name) {
            Some(Some(anchored)) => anchored,
            Some(None) => return Err(invalid("this alias lies inside the value that it names", &span)),
            None => {
                return Err(invalid("no anchor of this name comes before this alias", &span)
                    .help("if the `*` is part of a value, put the value in quotes"));
            }
        };
        self.count = self.count.saturating_add(anchored.count);
        self.deepest = self.deepest.max(depth + anchored.depth);
        self.source.budget.yaml_nodes(self.count).and(self.source.budget.nesting(self.deepest)).at(&span)?;
        Ok(match anchored.node.as_str() {
            Some(text) if position == NodeRole::Key => Node::scalar(text.into(), span),
            _ => anchored.node.clone(),
        })
    }

    fn list(&mut self, mut span: Span, depth: usize, is_unsafe: bool) -> Result<Node> {
        let mut items = Vec::new();
        while let Some(item) = self.node(NodeRole::Value, depth, is_unsafe)? {
            span.end = span.end.max(item.span.end);
            items.push(item);
        }
        Ok(Node { span: with_closing(span, '[', ']'), kind: NodeKind::List(items) })
    }

    fn map(&mut self, mut span: Span, depth: usize, is_unsafe: bool) -> Result<Node> {
        let (mut entries, mut merged) = (Entries::default(), Vec::new());
        while let Some(key) = self.node(NodeRole::Key, depth, is_unsafe)? {
            let Some(value) = self.node(NodeRole::Value, depth, is_unsafe)? else { break };
            span.end = span.end.max(key.span.end).max(value.span.end);
            if key.span.text() == "<<" {
                merged.extend(merged_entries(value, &key.span)?);
                continue;
            }
            let key = match key.kind {
                NodeKind::Scalar(_) => key,
                _ if self.source.flavor == Flavor::Foreign => Node::scalar(key.span.text().into(), key.span),
                _ => return Err(syntax::unusable_key(&key)),
            };
            self.repeated_keys.extend(entries.insert(key, value));
        }
        if !merged.is_empty() {
            entries = merged.into_iter().chain(entries.into_vec()).collect();
        }
        Ok(Node { span: with_closing(span, '{', '}'), kind: NodeKind::Map(entries.into_vec()) })
    }
}

/// Extends the span of a list or map in brackets, which ends at its last value, over the closing bracket.
fn with_closing(mut span: Span, opening: char, closing: char) -> Span {
    if span.text().starts_with(opening)
        && let Some(after) = span.file.text[span.end as usize..].trim_start().strip_prefix(closing)
    {
        span.end = (span.file.text.len() - after.len()) as u32;
    }
    span
}

/// What `<<: value` adds, weakest first.
fn merged_entries(value: Node, key: &Span) -> Result<Vec<(Node, Node)>> {
    let sources = if let NodeKind::List(items) = value.kind { items } else { vec![value] };
    let mut merged = Vec::new();
    for source in sources.into_iter().rev() {
        let NodeKind::Map(entries) = source.kind else {
            return Err(invalid("`<<` merges a dict or a list of dicts, and nothing else", key));
        };
        merged.extend(entries);
    }
    Ok(merged)
}

/// Marks text as `!unsafe`.
pub(super) fn never_templated(value: Value) -> Value {
    match value.as_written() {
        Some(text) => Value::Pending(Rc::new(Pending::Unsafe(text.into()))),
        None => value,
    }
}

impl EventSource<'_> {
    fn span(&self, range: Range<usize>) -> Span {
        Span::new(self.file, self.base + range.start..self.base + range.end)
    }

    fn is_ansible(&self) -> bool {
        matches!(self.flavor, Flavor::Ansible { .. })
    }

    fn scalar(&self, text: &str, is_plain: bool, tag: Option<&str>, span: &Span, position: NodeRole) -> Result<Value> {
        let is_value = position == NodeRole::Value;
        let kind = match (tag, self.flavor) {
            (None, _) if is_plain => ScalarType::of(text),
            (None, _) => ScalarType::Text,
            (Some("!unsafe"), Flavor::Ansible { types_unsafe_scalars }) => {
                let value = if types_unsafe_scalars { ScalarType::of(text) } else { ScalarType::Text }
                    .read(text, self.budget)?;
                return Ok(if is_value { never_templated(value) } else { value });
            }
            (Some("!vault" | "!vault-encrypted"), Flavor::Ansible { .. }) if is_value => {
                return Ok(Value::Pending(Rc::new(Pending::Vault(text.into(), span.clone()))));
            }
            (Some(tag), _) => match tag.strip_prefix(STANDARD_TAG) {
                Some("binary") => return binary(text),
                Some(name) if let Some(kind) = ScalarType::tagged(name) => kind,
                _ if self.flavor == Flavor::Foreign => ScalarType::Text,
                _ => return Err(unknown_tag(span)),
            },
        };
        match kind {
            ScalarType::Text if is_value && self.is_ansible() => Ok(Value::written(text, || Some(span.clone()))),
            ScalarType::Merge | ScalarType::Default if !is_value => Ok(text.into()),
            _ if self.flavor == Flavor::Foreign => Ok(kind.read(text, self.budget).unwrap_or_else(|_| text.into())),
            _ => kind.read(text, self.budget),
        }
    }

    fn tagged_collection(&self, node: Node, tag: Option<&str>) -> Result<Node> {
        let Some(tag) = tag else { return Ok(node) };
        let pair = |item: &Node| match item.entries() {
            [(key, value)] => Ok(Value::tuple(vec![key.to_value(), value.to_value()])),
            _ => Err(invalid("each item of an ordered map must be one `key: value`", &item.span)),
        };
        let value = match (tag.strip_prefix(STANDARD_TAG), &node.kind) {
            (Some("seq"), NodeKind::List(_)) | (Some("map" | "python/dict"), NodeKind::Map(_)) => return Ok(node),
            _ if self.flavor == Flavor::Foreign || (tag == "!unsafe" && self.is_ansible()) => return Ok(node),
            (Some("omap" | "pairs"), NodeKind::List(items)) => items.iter().map(pair).collect::<Result<_>>()?,
            (Some("set"), NodeKind::Map(entries)) => {
                List::new(entries.iter().map(|(key, _)| key.to_value()).collect(), ListKind::Set, None).into()
            }
            _ => return Err(unknown_tag(&node.span)),
        };
        Ok(Node::scalar(value, node.span))
    }
}

fn binary(text: &str) -> Result<Value> {
    let decoded = base64::engine::general_purpose::STANDARD.decode(text.split_whitespace().collect::<String>());
    let bytes = decoded.map_err(|_| Error::new(ErrorKind::YamlSyntax, "a `!!binary` value must be Base64"))?;
    Ok(Value::Bytes(bytes.into()))
}

fn unknown_tag(span: &Span) -> Error {
    invalid("a value that starts with `!` is a YAML tag, and this one cannot be used here", span)
        .help("if the `!` is part of the value, put the value in quotes")
}
