//! Answers the editor's requests, in the protocol's own shapes.

use kjinja_engine::Location;
use kjinja_engine::text::{Colors, printable};
use kjinja_engine::workspace::assist::{Assistant, CompletionKind, Cursor, Hover, fixes_for};
use lsp_server::{ErrorCode, Request};
use lsp_types::{
    CodeActionParams, CompletionItemKind, ExecuteCommandParams, InlayHintParams, TextDocumentPositionParams, Uri,
};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::buffers::Buffers;
use super::diagnostics::Published;
use super::positions::{self, Translator};
use super::project::OpenProject;
use crate::formats::markdown::{block, span};

/// Its arguments are a template's URI, and then a host if one is chosen.
const PREVIEW: &str = "kjinja.renderTemplate";

type Answer = Result<Value, (ErrorCode, String)>;

pub fn capabilities() -> Value {
    json!({
        "textDocumentSync": {"openClose": true, "change": lsp_types::TextDocumentSyncKind::FULL, "save": true},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "completionProvider": {"triggerCharacters": [".", "|"]},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "inlayHintProvider": true,
        "executeCommandProvider": {"commands": [PREVIEW]},
    })
}

pub struct Asked<'a> {
    pub project: &'a OpenProject,
    pub published: &'a Published,
    pub buffers: &'a Buffers,
}

fn parsed<T: DeserializeOwned>(params: Value) -> Result<T, (ErrorCode, String)> {
    serde_json::from_value(params).map_err(|error| (ErrorCode::InvalidParams, error.to_string()))
}

impl Asked<'_> {
    pub fn answer(&self, Request { method, params, .. }: Request) -> Answer {
        match method.as_str() {
            "textDocument/hover" => self.at_cursor(params, |assistant, cursor| self.hover(assistant, cursor)),
            "textDocument/definition" => {
                self.at_cursor(params, |assistant, cursor| self.locations(&assistant.definitions(cursor)))
            }
            "textDocument/references" => {
                let wants_definitions = params["context"]["includeDeclaration"] == true;
                self.at_cursor(params, |assistant, cursor| {
                    let (reads, definitions) = assistant.references(cursor);
                    self.locations(&if wants_definitions { [definitions, reads].concat() } else { reads })
                })
            }
            "textDocument/completion" => {
                self.at_cursor(params, |assistant, cursor| self.completions(assistant, cursor))
            }
            "textDocument/inlayHint" => Ok(self.inlay_hints(&parsed(params)?).into()),
            "textDocument/codeAction" => Ok(self.code_actions(&parsed(params)?).into()),
            "workspace/executeCommand" => self.preview(parsed(params)?),
            _ => Err((ErrorCode::MethodNotFound, format!("kjinja does not answer `{method}`"))),
        }
    }

    fn at_cursor(&self, params: Value, ask: impl FnOnce(&Assistant, &Cursor) -> Value) -> Answer {
        let params: TextDocumentPositionParams = parsed(params)?;
        let Some(path) = positions::path_of(&params.text_document.uri) else { return Ok(Value::Null) };
        let (Some(buffer), Some(assistant)) = (self.buffers.get(&path), self.project.assistant_for(&path)) else {
            return Ok(Value::Null);
        };
        Ok(ask(assistant, &positions::cursor_at(&path, &buffer.text, params.position)))
    }

    fn range(&self, place: &Location) -> Option<lsp_types::Range> {
        Some(Translator::new(self.buffers).location(place)?.range)
    }

    fn locations(&self, places: &[Location]) -> Value {
        let mut translator = Translator::new(self.buffers);
        json!(places.iter().filter_map(|place| translator.location(place)).collect::<Vec<_>>())
    }

    fn hover(&self, assistant: &Assistant, cursor: &Cursor) -> Value {
        let Some(hover) = assistant.hover(cursor) else { return Value::Null };
        json!({"contents": {"kind": "markdown", "value": hover_text(&hover)}, "range": self.range(&hover.place)})
    }

    fn completions(&self, assistant: &Assistant, cursor: &Cursor) -> Value {
        let completions = assistant.completions(cursor);
        let range = self.range(&completions.place);
        let mut items = Vec::new();
        for item in completions.items {
            let kind = match item.kind {
                CompletionKind::Variable => CompletionItemKind::VARIABLE,
                CompletionKind::Key => CompletionItemKind::PROPERTY,
                CompletionKind::Function => CompletionItemKind::FUNCTION,
                CompletionKind::Choice => CompletionItemKind::ENUM_MEMBER,
            };
            let edit = json!({"range": range, "newText": item.text.as_ref().unwrap_or(&item.label)});
            items.push(json!({"label": item.label, "kind": kind, "detail": item.detail, "textEdit": edit}));
        }
        items.into()
    }

    fn inlay_hints(&self, params: &InlayHintParams) -> Option<Vec<Value>> {
        let path = positions::path_of(&params.text_document.uri)?;
        let mut translator = Translator::new(self.buffers);
        let mut hints = Vec::new();
        for hint in self.project.assistant_for(&path)?.inlay_hints(&path, &self.buffers.get(&path)?.text) {
            let position = translator.position(&path, hint.line, hint.column)?;
            if (params.range.start..=params.range.end).contains(&position) {
                hints.push(json!({"position": position, "label": printable(&hint.text), "paddingLeft": true}));
            }
        }
        Some(hints)
    }

    fn code_actions(&self, params: &CodeActionParams) -> Vec<Value> {
        let mut translator = Translator::new(self.buffers);
        let mut actions = Vec::new();
        for (diagnostic, placed) in self.published.in_file(&params.text_document.uri) {
            if diagnostic.range.end.line < params.range.start.line
                || params.range.end.line < diagnostic.range.start.line
            {
                continue;
            }
            for fix in fixes_for(&placed.finding, &placed.world) {
                let Some(location) = translator.location(&fix.place) else { continue };
                actions.push(json!({
                    "title": fix.title,
                    "kind": "quickfix",
                    "isPreferred": fix.is_repair,
                    "diagnostics": [diagnostic],
                    "edit": {"changes": {location.uri.as_str(): [{"range": location.range, "newText": fix.text}]}},
                }));
            }
        }
        actions
    }

    /// Gives `text`, the `host` that it is for, and the `hosts` to choose from. A failure's text is its finding.
    fn preview(&self, params: ExecuteCommandParams) -> Answer {
        let mut arguments = params.arguments.into_iter();
        let uri: Uri = parsed(arguments.next().unwrap_or_default())?;
        let host: Option<String> = parsed(arguments.next().unwrap_or_default())?;
        let path = positions::path_of(&uri).filter(|_| params.command == PREVIEW);
        let path = path.ok_or((ErrorCode::InvalidParams, format!("the only command is `{PREVIEW}`, on a file")))?;
        let assistant =
            self.project.assistant_for(&path).ok_or((ErrorCode::RequestFailed, "the project cannot run".to_owned()))?;
        let (host, text) = match assistant.preview(&path, host.clone()) {
            Ok(answer) => match answer.failure {
                Some(finding) => (Some(answer.host), finding.to_text(Colors::Plain)),
                None => (Some(answer.host), answer.value.as_str().unwrap_or_default().to_owned()),
            },
            Err(refusal) => (host, refusal.finding.to_text(Colors::Plain)),
        };
        Ok(json!({"text": text, "host": host, "hosts": self.project.hosts}))
    }
}

fn hover_text(hover: &Hover) -> String {
    let code = |text: &str| span(&printable(text));
    let mut text = if hover.title.is_empty() { String::new() } else { format!("{}\n\n", code(&hover.title)) };
    for entry in &hover.entries {
        text += &format!("on {}\n\n{}", code(&entry.hosts), block("json", &entry.value));
        text.extend(entry.notes.iter().map(|note| format!("- {}\n", code(note))));
        text.push('\n');
    }
    text.extend(hover.remarks.iter().map(|remark| format!("{}\n\n", code(remark))));
    text
}
