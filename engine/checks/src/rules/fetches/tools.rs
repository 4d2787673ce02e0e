//! What a call makes another program fetch: a package manager, Helm, kubeadm or a command.

use std::hash::{DefaultHasher, Hash, Hasher};

use kjinja_core::source::{Budget, Result};
use kjinja_core::value::Value;
use kjinja_jinja::jinja::Scope;
use kjinja_modules::traits_of;
use kjinja_products::Format;
use kjinja_products::document::Document;
use kjinja_products::sources::{self, FetchKind, NamedSource};
use kjinja_run::executor::{ActionCall, Moment};
use rustc_hash::FxHashMap;

use super::sources::{Download, is_removal};
use crate::rules::files::{WrittenFile, rendered_argument};
use crate::rules::output::{Formats, OutputFile};

type FetchedNames = &'static [&'static str];

/// Modules, their arguments that name sources, and the kind of those.
const SOURCE_ARGUMENTS: [(FetchedNames, FetchedNames, FetchKind); 18] = [
    (&["apt_repository"], &["repo"], FetchKind::Repository),
    (&["deb822_repository"], &["uris", "signed_by"], FetchKind::Repository),
    (&["yum_repository"], &["baseurl", "mirrorlist", "metalink", "gpgkey"], FetchKind::Repository),
    (&["zypper_repository"], &["repo"], FetchKind::Repository),
    (&["flatpak_remote"], &["flatpakrepo_url"], FetchKind::Repository),
    (&["pip"], &["extra_args"], FetchKind::Repository),
    (&["npm"], &["registry"], FetchKind::Repository),
    (&["gem"], &["repository", "source"], FetchKind::Repository),
    (&["maven_artifact"], &["repository_url"], FetchKind::Repository),
    (&["helm_repository"], &["repo_url", "url"], FetchKind::Chart),
    (&["helm", "helm_template"], &["chart_ref", "chart_repo_url"], FetchKind::Chart),
    (&["helm_pull"], &["chart_ref", "repo_url", "url", "chart_repo_url"], FetchKind::Chart),
    (&["helm"], &["values_files"], FetchKind::File),
    (&["apt_key"], &["keyserver"], FetchKind::Repository),
    (&["helm_plugin"], &["plugin_path"], FetchKind::File),
    (&["k8s", "subversion", "hg", "win_get_url"], &["src", "repo", "url"], FetchKind::File),
    (&["docker_image_pull"], &["name"], FetchKind::Pull),
    (&["docker_swarm_service"], &["image"], FetchKind::Pull),
];
/// Modules, and their arguments that hold a document.
const DOCUMENT_ARGUMENTS: [(FetchedNames, FetchedNames); 3] = [
    (&["helm", "helm_template"], &["values", "release_values"]),
    (&["k8s"], &["definition", "resource_definition"]),
    (&["command", "shell"], &["stdin"]),
];
const EDITING_MODULES: FetchedNames = &["lineinfile", "blockinfile", "replace", "ini_file"];

/// Whether it runs a program that may fetch anything.
pub(super) fn runs_a_program(call: &ActionCall) -> bool {
    traits_of(&call.module).has("command")
}

/// Those of the arguments that the call has, if it is one of these modules.
fn given(call: &ActionCall, modules: FetchedNames, names: FetchedNames) -> Vec<(&'static str, &Value)> {
    if !modules.contains(&&*call.module) {
        return Vec::new();
    }
    names.iter().filter_map(|&name| Some((name, call.args.field(name)?))).collect()
}

#[derive(Default)]
pub(super) struct ToolSources {
    /// By a digest of the text: most hosts get the very same file.
    in_documents: FxHashMap<u64, Vec<NamedSource>>,
    /// How many different texts could not be parsed.
    pub unread: usize,
}

impl ToolSources {
    pub fn of_call(&mut self, at: Moment<'_>, call: &ActionCall, formats: &Formats) -> Result<Vec<Download>> {
        let mut found = Vec::new();
        let enabled = call.args.field("enabled").map(|value| value.to_text().to_lowercase());
        if is_removal(call) || matches!(enabled.as_deref(), Some("false" | "no" | "0")) {
            return Ok(found);
        }
        let action = &at.step.task.action;
        for (name, sources) in self.in_arguments(at, call)? {
            let span = action.arg_span(name);
            found.extend(sources.into_iter().map(|it| Download {
                kind: it.kind,
                source: it.source,
                span: span.clone(),
            }));
        }
        if let Some(WrittenFile { dest, rendered }) = &WrittenFile::of(at, call) {
            let file = OutputFile { dest, rendered };
            let named = match formats.of(dest) {
                Some(Format::Yaml | Format::Json) => self.in_document(&file, at.view.budget())?,
                _ if sources::is_repository_file(dest) => sources::in_repository_file(file.text()),
                _ => Vec::new(),
            };
            for NamedSource { kind, source, place } in named {
                let span = file.origin(place.start).unwrap_or_else(|| action.name.span.clone());
                found.push(Download { kind, source, span });
            }
        }
        Ok(found)
    }

    fn in_arguments(&mut self, at: Moment<'_>, call: &ActionCall) -> Result<Vec<(&'static str, Vec<NamedSource>)>> {
        let mut found = Vec::new();
        for (modules, names, kind) in SOURCE_ARGUMENTS {
            for (name, value) in given(call, modules, names) {
                found.push((name, in_argument(value, kind)));
            }
        }
        for name in ["_raw_params", "cmd", "argv"] {
            if let Some(command) = call.args.field(name).filter(|_| traits_of(&call.module).has("command")) {
                found.push((name, sources::in_command(&command_line(command))));
            }
        }
        let edited = given(call, EDITING_MODULES, &["path", "dest"]);
        if edited.iter().any(|(_, path)| sources::is_repository_file(&path.to_text())) {
            for (name, text) in given(call, EDITING_MODULES, &["line", "block", "content", "replace", "value"]) {
                let option = call.args.field("option").map(|option| option.to_text() + "=").unwrap_or_default();
                found.push((name, sources::in_repository_file(&(option + &text.to_text()))));
            }
        }
        for (modules, names) in DOCUMENT_ARGUMENTS {
            for (name, _) in given(call, modules, names) {
                let Some(rendered) = rendered_argument(at, call, name) else { continue };
                let file = OutputFile { dest: name, rendered: &rendered };
                found.push((name, self.in_document(&file, at.view.budget())?));
            }
        }
        Ok(found)
    }

    fn in_document(&mut self, file: &OutputFile, budget: &Budget) -> Result<Vec<NamedSource>> {
        if !sources::may_be_in_document(file.text()) {
            return Ok(Vec::new());
        }
        let mut hasher = DefaultHasher::new();
        file.text().hash(&mut hasher);
        let digest = hasher.finish();
        if let Some(known) = self.in_documents.get(&digest) {
            return Ok(known.clone());
        }
        let found: Vec<_> = match Document::parse_yaml(file.text(), budget) {
            Ok(documents) => documents.iter().flat_map(|document| sources::in_document(document.root())).collect(),
            Err(error) if error.is_fatal() => return Err(error),
            Err(_) => {
                self.unread += 1;
                Vec::new()
            }
        };
        self.in_documents.insert(digest, found.clone());
        Ok(found)
    }
}

fn in_argument(value: &Value, kind: FetchKind) -> Vec<NamedSource> {
    let text = match value {
        Value::None => return Vec::new(),
        Value::List(items) => return items.iter().flat_map(|item| in_argument(item, kind)).collect(),
        _ => value.to_text(),
    };
    if kind.is_image() || value.has_unknown() && !sources::is_remote(&text) {
        return vec![NamedSource { kind, source: text, place: 0..0 }];
    }
    sources::in_repository_line(&text).into_iter().map(|named| NamedSource { kind, ..named }).collect()
}

fn command_line(command: &Value) -> String {
    let Value::List(words) = command else { return command.to_text() };
    let quoted: Vec<_> = words.iter().map(|word| format!("'{}'", word.to_text().replace('\'', "'\\''"))).collect();
    quoted.join(" ")
}
