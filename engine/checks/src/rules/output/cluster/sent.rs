//! Manifests that are no files: the `stdin` of kubectl, and the `definition` of `kubernetes.core.k8s`.

use std::borrow::Cow;

use kjinja_core::source::{Place, Span};
use kjinja_core::value::Value;
use kjinja_core::yaml::{self, Node};
use kjinja_jinja::jinja::{Rendered, Scope, Stretch, StretchKind};
use kjinja_run::executor::{ActionCall, Moment};
use rustc_hash::FxHashMap;

use super::commands::{self, Treatment};
use crate::rules::files::{WrittenFile, rendered_argument};

const DEFINITION_NAMES: [&str; 3] = ["definition", "resource_definition", "inline"];

pub(in crate::rules) struct SentManifest {
    /// Its `dest` is a name such as `stdin/coredns.yml`.
    pub file: WrittenFile<'static>,
    pub(in super::super) treatment: Treatment,
}

/// The manifest that a command gives to kubectl.
pub(in crate::rules) fn piped(at: Moment<'_>, call: &ActionCall) -> Option<SentManifest> {
    call.args.field("stdin").filter(|_| commands::is_a_command(call))?;
    let words = commands::command_words(call);
    let kubectl = words.iter().position(|word| commands::is_kubectl(word))?;
    let is_stdin =
        |pair: &[String]| matches!(&*pair[0], "-f" | "--filename") && matches!(&*pair[1], "-" | "/dev/stdin");
    let reads_stdin = words.windows(2).any(is_stdin) || words.iter().any(|word| word == "-f-");
    // In a pipeline, another program gets the text.
    if !reads_stdin || words[..kubectl].iter().any(|word| word.contains('|')) {
        return None;
    }
    let mut treatment = Treatment::of_command(&words);
    treatment.is_partial |= !treatment.is_applied;
    Some(SentManifest { file: text_argument(at, call, "stdin")?, treatment })
}

fn text_argument(at: Moment<'_>, call: &ActionCall, name: &str) -> Option<WrittenFile<'static>> {
    let whole = rendered_argument(at, call, name)?;
    // A finding should lead into the template that a lookup rendered, and not to the task.
    let placed = at.view.looked_up_as(&whole.text).filter(|_| !call.is_secret);
    Some(WrittenFile { dest: task_name(name, at), rendered: Cow::Owned(placed.unwrap_or(whole)) })
}

fn task_name(argument: &str, at: Moment<'_>) -> String {
    let words = at.step.task.title().split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let words: Vec<_> = words.take(12).collect();
    let name = if words.is_empty() { "manifest".to_owned() } else { words.join("-").to_lowercase() };
    format!("{argument}/{name}.yml")
}

/// Writes definitions out as YAML, so that they are read as any other manifest is.
#[derive(Default)]
pub(in super::super) struct DefinitionWriter {
    /// How each task's definition is written in its file.
    written: FxHashMap<Span, Option<Node>>,
}

impl DefinitionWriter {
    pub fn manifest(&mut self, at: Moment<'_>, call: &ActionCall) -> Option<SentManifest> {
        if &*call.module != "k8s" {
            return None;
        }
        let (name, value) = DEFINITION_NAMES.iter().find_map(|name| Some((*name, call.args.field(name)?)))?;
        let treatment = Treatment::of_k8s_module(&call.args);
        if !matches!(value, Value::Dict(_) | Value::List(_)) {
            return Some(SentManifest { file: text_argument(at, call, name)?, treatment });
        }
        let documents: Vec<_> = match value {
            Value::List(items) => items.iter().cloned().collect(),
            one => vec![one.clone()],
        };
        let span = at.step.task.action.arg_span(name);
        let node = self.written.entry(span.clone()).or_insert_with(|| node_at(span, at)).as_ref();
        let mut text = PlacedYaml { rendered: Rendered::default(), is_secret: call.is_secret };
        for (index, document) in documents.iter().enumerate() {
            let node = if matches!(value, Value::List(_)) { node.and_then(|it| it.items().get(index)) } else { node };
            text.literal(if index == 0 { "---" } else { "\n---" }, span);
            text.value(document, node, span, 0);
        }
        text.literal("\n", span);
        Some(SentManifest {
            file: WrittenFile { dest: task_name(name, at), rendered: Cow::Owned(text.rendered) },
            treatment,
        })
    }
}

fn node_at(span: &Span, at: Moment<'_>) -> Option<Node> {
    let documents = yaml::parse_documents(&span.file, at.view.budget()).ok()?;
    let mut node = documents.nodes.first()?;
    while node.span != *span {
        let mut inner = node.items().iter().chain(node.entries().iter().map(|(_, value)| value));
        node = inner.find(|inner| inner.span.start <= span.start && span.end <= inner.span.end)?;
    }
    Some(node.clone())
}

struct PlacedYaml {
    rendered: Rendered,
    is_secret: bool,
}

impl PlacedYaml {
    fn push(&mut self, text: &str, span: &Span, kind: StretchKind) {
        let start = self.rendered.text.len();
        self.rendered.text.push_str(text);
        self.rendered.stretches.push(Stretch { range: start..self.rendered.text.len(), from: Place::from(span), kind });
    }

    fn literal(&mut self, text: &str, span: &Span) {
        self.push(text, span, StretchKind::Literal);
    }

    fn scalar(&mut self, value: &Value, span: &Span) {
        if let Some(unknown) = value.as_unknown() {
            return self.push(&unknown.cause.placeholder(), span, StretchKind::Placeholder);
        }
        let kind = match span.text().contains("{{") {
            true if self.is_secret => StretchKind::Secret,
            true => StretchKind::Printed(value.clone()),
            false => StretchKind::Literal,
        };
        self.push(&value.to_json().to_string(), span, kind);
    }

    /// `node` is where it is written, if it is not a part of what a template at `outer` gives.
    fn value(&mut self, value: &Value, node: Option<&Node>, outer: &Span, depth: usize) {
        let span = node.map_or(outer, |node| &node.span);
        let indent = format!("\n{}", "  ".repeat(depth));
        match value {
            Value::Dict(dict) if !dict.is_empty() || dict.rest().is_some() => {
                for (key, inner) in dict.iter() {
                    let entries = node.map_or(&[][..], Node::entries);
                    let entry = entries.iter().find(|(name, _)| name.as_scalar() == Some(key));
                    let key_span = entry.map_or(span, |(name, _)| &name.span);
                    self.literal(&indent, key_span);
                    self.scalar(key, key_span);
                    self.literal(":", key_span);
                    self.value(inner, entry.map(|(_, node)| node), span, depth + 1);
                }
                if let Some(rest) = dict.rest() {
                    self.push(&format!("{indent}{}: 0", rest.cause.placeholder()), span, StretchKind::Placeholder);
                }
            }
            Value::List(list) if !list.is_empty() || list.rest().is_some() => {
                for (index, item) in list.iter().enumerate() {
                    self.literal(&format!("{indent}-"), span);
                    self.value(item, node.and_then(|node| node.items().get(index)), span, depth + 1);
                }
                if let Some(rest) = list.rest() {
                    self.push(&format!("{indent}- {}", rest.cause.placeholder()), span, StretchKind::Placeholder);
                }
            }
            _ => {
                self.literal(" ", span);
                self.scalar(value, span);
            }
        }
    }
}
