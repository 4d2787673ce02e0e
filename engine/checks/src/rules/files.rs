//! The files that a run would put on each host.

use std::borrow::Cow;
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{Place, Result, Span, path};
use kjinja_core::value::{Kind, Pending, Value};
use kjinja_jinja::jinja::{Args, Rendered, StretchKind, text_size};
use kjinja_plugins::LookupHost;
use kjinja_project::playbooks::Key;
use kjinja_run::executor::{ActionCall, Event, Moment, Repetition};

use super::findings::{SECRET, task_place};
use super::{Check, Ending, Findings};
use crate::report::{HostFile, Report};

/// A whole file from `template` or `copy: content`.
pub(super) struct WrittenFile<'a> {
    /// The path on the host.
    pub dest: String,
    pub rendered: Cow<'a, Rendered>,
}

impl<'a> WrittenFile<'a> {
    pub fn of(at: Moment<'_>, call: &'a ActionCall) -> Option<Self> {
        let rendered = match &call.output {
            Some(output) => Cow::Borrowed(&output.rendered),
            None if &*call.module == "copy" => Cow::Owned(rendered_argument(at, call, "content")?),
            None => return None,
        };
        let mut dest = call.args.field("dest")?.to_text();
        if let Some(template) =
            call.output.as_ref().and_then(|output| output.template.as_ref()).filter(|_| dest.ends_with('/'))
        {
            dest.push_str(path::file_name(template));
        }
        Some(Self { dest, rendered })
    }
}

/// An argument that a module writes out as text. A list or dict is written as JSON.
pub(super) fn rendered_argument(at: Moment<'_>, call: &ActionCall, name: &str) -> Option<Rendered> {
    let (action, mut value) = (&at.step.task.action, call.args.field(name).filter(|value| !value.is_none())?.clone());
    if matches!(value.kind(), Some(Kind::List | Kind::Dict)) {
        value = kjinja_plugins::filter(at.view, "to_json", value, Args::default()).ok()?;
    }
    let place = match action.args.field(name) {
        Some(Value::Pending(pending)) if let Pending::Template(snippet) = &**pending => snippet.whole(),
        _ => Place::from(action.arg_span(name)),
    };
    Some(Rendered::of_value(&value, place, call.is_secret))
}

fn is_from_vault(rendered: &Rendered) -> bool {
    let is_secret = |span: &Span| span.file.is_secret;
    rendered
        .stretches
        .iter()
        .any(|it| matches!(&it.from, Place::InSnippet(it, ..) if it.span.as_ref().is_some_and(is_secret)))
}

/// Whether no line of a file may be shown.
pub(super) fn is_wholly_secret(rendered: &Rendered, at: Moment<'_>) -> bool {
    at.step.flag(at.view, Key::NoLog) || is_from_vault(rendered)
}

/// The text with placeholders for its secrets.
pub(super) fn shown(rendered: &Rendered, at: Moment<'_>) -> String {
    if at.step.flag(at.view, Key::NoLog) { format!("{SECRET}\n") } else { without_secrets(rendered) }
}

pub(super) fn without_secrets(rendered: &Rendered) -> String {
    if is_from_vault(rendered) {
        return format!("{SECRET}\n");
    }
    let mut text = rendered.text.clone();
    for stretch in rendered.stretches.iter().rev().filter(|stretch| matches!(stretch.kind, StretchKind::Secret)) {
        text.replace_range(stretch.range.clone(), SECRET);
    }
    text
}

/// Fills [`Report::files`].
#[derive(Default)]
pub(super) struct HostFiles {
    /// By host and path.
    written: IndexMap<(Rc<str>, String), (HostFile, Blocks)>,
}

/// The blocks of `blockinfile` in one file, by their markers.
type Blocks = IndexMap<String, String>;

pub(super) fn shown_dest(at: Moment<'_>, call: &ActionCall, dest: &str) -> String {
    let is_secret = ["dest", "path", "destfile", "name", "src"].iter().any(|name| call.is_secret_argument(name));
    if is_secret { crate::secrets::shown_name(dest, call, at) } else { dest.to_owned() }
}

/// A file that the usual path does not write is left out of the report.
pub(super) fn is_listed(at: Moment<'_>) -> bool {
    at.view.doubts().is_none_or(|doubts| doubts.is_usual != Some(false))
}

/// The text of a `blockinfile`, without its markers.
pub(super) fn block_of(at: Moment<'_>, call: &ActionCall) -> Option<WrittenFile<'static>> {
    if &*call.module != "blockinfile" {
        return None;
    }
    let dest = ["path", "dest", "destfile", "name"].iter().find_map(|name| call.args.field(name))?.to_text();
    let rendered = ["block", "content"].iter().find_map(|name| rendered_argument(at, call, name));
    Some(WrittenFile { dest, rendered: Cow::Owned(rendered.unwrap_or_default()) })
}

fn host_file(at: Moment<'_>, call: &ActionCall, dest: &str) -> HostFile {
    let task = task_place(&at.step.task, at.view.files());
    HostFile { host: call.target.to_string(), dest: shown_dest(at, call, dest), task, ..HostFile::default() }
}

fn has_placeholders(rendered: &Rendered, shown: &str) -> bool {
    shown != rendered.text || rendered.stretches.iter().any(|stretch| matches!(stretch.kind, StretchKind::Placeholder))
}

impl HostFiles {
    fn add_block(&mut self, at: Moment<'_>, call: &ActionCall) -> Option<()> {
        let text = |name, default: &str| call.args.field(name).map_or_else(|| default.to_owned(), Value::to_text);
        let WrittenFile { dest, rendered } = block_of(at, call)?;
        let marker = |mark: String| text("marker", "# {mark} ANSIBLE MANAGED BLOCK").replace("{mark}", &mark);
        let (begin, end) = (marker(text("marker_begin", "BEGIN")), marker(text("marker_end", "END")));
        let key = (call.target.clone(), dest.clone());
        if rendered.text.is_empty() || text("state", "present") == "absent" {
            return self.written.get_mut(&key)?.1.shift_remove(&begin).map(drop);
        }
        let (file, blocks) = self.written.entry(key).or_insert_with(|| (host_file(at, call, &dest), IndexMap::new()));
        let block = shown(&rendered, at);
        let [shown_begin, end] = [&begin, &end].map(|marker| crate::secrets::shown_name(marker, call, at));
        file.has_placeholders |= has_placeholders(&rendered, &block);
        blocks.insert(begin, format!("{shown_begin}\n{}\n{end}\n", block.strip_suffix('\n').unwrap_or(&block)));
        Some(())
    }
}

impl Check for HostFiles {
    fn repetition(&self) -> Repetition {
        Repetition::WithCalls
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        let &Event::Called { at, call } = event else { return Ok(()) };
        if !is_listed(at) {
            return Ok(());
        }
        if let Some(WrittenFile { dest, rendered }) = WrittenFile::of(at, call) {
            let content = shown(&rendered, at);
            at.view.state.keep_for_report(at.host, content.len())?;
            let template =
                call.output.as_ref().and_then(|output| Some(at.view.files().display(output.template.as_ref()?)));
            let has_placeholders = has_placeholders(&rendered, &content);
            let file = HostFile { content, has_placeholders, template, ..host_file(at, call, &dest) };
            self.written.insert((call.target.clone(), dest), (file, IndexMap::new()));
        } else if &*call.module == "blockinfile" {
            at.view.state.keep_for_report(at.host, text_size(&call.args))?;
            self.add_block(at, call);
        }
        Ok(())
    }

    fn finish(&mut self, _: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        for (mut file, blocks) in std::mem::take(&mut self.written).into_values() {
            if !blocks.is_empty() && !file.content.is_empty() && !file.content.ends_with('\n') {
                file.content.push('\n');
            }
            file.content.extend(blocks.into_values());
            report.files.push(file);
        }
        Ok(())
    }
}
