//! What a project's text says of a name, found without running anything.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{OrderBy, Result, SECRET, Snippet, Span, path, word_offsets};
use kjinja_core::value::{Name, Rung, Value};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{Key, Survey, each_snippet, each_snippet_in, each_template};
use kjinja_run::RunState;
use kjinja_run::vars::Write;

use super::location;
use super::question::written_origin;
use super::uses::Uses;
use crate::outline::{ModuleArgument, WordPlaces};
use crate::report::Origin;
use crate::secrets;

pub fn places_of(word: &str, state: &RunState, survey: &Survey) -> Result<WordPlaces> {
    let uses = Uses::collect(state, survey)?;
    let locations = |spans: Vec<Span>| {
        let distinct: indexmap::IndexSet<_> = spans.into_iter().filter(|span| !span.file.is_secret).collect();
        distinct.iter().map(|span| location(span, state.files())).collect()
    };
    let (handlers, notices) = handler_places(word, survey);
    Ok(WordPlaces {
        definitions: locations(definitions(Name::new(word), &uses, survey)),
        reads: locations(reads(word, &uses, state, survey)),
        handlers: locations(handlers),
        notices: locations(notices),
        files: files_named(word, survey),
    })
}

/// The strongest rungs first.
fn definitions(name: Name, uses: &Uses, survey: &Survey) -> Vec<Span> {
    let keywords = survey.keywords.iter().chain(survey.tasks.iter().map(|task| &task.keywords));
    let layers = uses.layers.iter().chain(keywords.filter_map(|keywords| keywords.vars.as_ref()));
    let mut found: Vec<_> =
        layers.filter_map(|layer| layer.get(name)).filter_map(|it| Some((it.rung, it.span.clone()?))).collect();
    for task in survey.tasks.iter().filter(|task| task.names_set().into_iter().any(|set| set == name)) {
        let written = word_offsets(task.span.text(), &name.text()).next().unwrap_or(0) + task.span.start as usize;
        found.push((Rung::SetFact, Span::new(&task.span.file, written..written + name.text().len())));
    }
    found.order_by(|(rung, _)| std::cmp::Reverse(*rung));
    found.into_iter().map(|(_, span)| span).collect()
}

fn reads(word: &str, uses: &Uses, state: &RunState, survey: &Survey) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut search = |snippet: &Rc<Snippet>, form: Form| {
        if !snippet.text.contains(word) {
            return;
        }
        let inspection =
            templating::inspect(snippet, form, &state.config().dialect, &state.files().budget).unwrap_or_default();
        spans.extend(
            inspection.names.iter().filter(|(name, _)| *name.text() == *word).filter_map(|(_, place)| place.span()),
        );
        // As in `hostvars[host].ip`.
        if snippet.text.contains("vars") && inspection.words.iter().any(|other| **other == *word) {
            let is_key = |start: &usize| snippet.text[..*start].ends_with(['.', '\'', '"']);
            let keys = word_offsets(&snippet.text, word).filter(is_key);
            spans.extend(keys.filter_map(|start| snippet.place(start..start + word.len()).span()));
        }
    };
    for play in &survey.plays {
        let settings = [&play.gather_facts, &play.serial].into_iter().flatten().chain([&play.hosts]);
        settings.chain(play.vars_files.iter().flatten()).for_each(|setting| each_template(&setting.value, &mut search));
    }
    for keywords in survey.keywords.iter().chain(survey.tasks.iter().map(|task| &task.keywords)) {
        each_snippet_in(keywords, &mut search);
        keywords.name.iter().for_each(|name| each_template(&name.value, &mut search));
    }
    survey.tasks.iter().for_each(|task| each_snippet(task, &mut search));
    for definition in uses.layers.iter().flat_map(|layer| layer.definitions.values()) {
        each_template(&definition.value, &mut search);
    }
    for file in survey.templates.iter().filter_map(|file| state.files().read(file).ok()) {
        search(&Snippet::new(file.text.clone(), Some(Span::whole(&file))), Form::File);
    }
    spans
}

/// The handlers that answer to a name, and each `notify` of any of their names and topics.
fn handler_places(word: &str, survey: &Survey) -> (Vec<Span>, Vec<Span>) {
    let word = word.split_once(" : ").map_or(word, |(_, name)| name);
    let (mut handlers, mut names) = (Vec::new(), vec![word]);
    for task in super::unreached::handlers::all(survey) {
        let own = task.keywords.name.iter().chain(&task.listen);
        if let Some(matching) = own.clone().find(|setting| setting.value.as_written() == Some(word)) {
            handlers.push(matching.span.clone());
            if task.keywords.name.as_ref().is_some_and(|name| name.span == matching.span) {
                names.extend(own.filter_map(|setting| setting.value.as_written()));
            }
        }
    }
    let mut notices = Vec::new();
    let keywords = survey.tasks.iter().map(|task| &task.keywords).chain(&survey.keywords);
    for (_, setting) in keywords.flat_map(|keywords| &keywords.settings).filter(|(key, _)| *key == Key::Notify) {
        for notice in setting.value.one_or_many().iter().filter_map(Value::as_written) {
            if names.contains(&notice.split_once(" : ").map_or(notice, |(_, name)| name)) {
                let start = setting.span.text().find(notice).map(|offset| setting.span.start as usize + offset);
                notices.push(
                    start.map_or(setting.span.clone(), |start| {
                        Span::new(&setting.span.file, start..start + notice.len())
                    }),
                );
            }
        }
    }
    (handlers, notices)
}

/// The files whose path ends in the word, and the first file of each role of that name.
fn files_named(word: &str, survey: &Survey) -> Vec<String> {
    let ending = format!("/{}", word.trim_start_matches(['.', '/']));
    let all = [&survey.playbooks, &survey.task_files, &survey.templates, &survey.vars_files].into_iter().flatten();
    let mut files: Vec<_> = all.filter(|file| file.ends_with(&ending)).cloned().collect();
    for role in survey.roles.values().filter(|role| *role.name == *word || role.full_name().to_text() == word) {
        let own: Vec<_> =
            survey.task_files.iter().filter(|file| path::parent(file) == path::join(&role.path, "tasks")).collect();
        let main = own.iter().find(|file| path::file_name(file).starts_with("main."));
        files.extend(main.or(own.first()).map(|file| (*file).clone()));
    }
    files
}

/// The roles' defaults, each name once.
pub fn settings(state: &RunState, survey: &Survey) -> Vec<Origin> {
    let mut by_name = IndexMap::new();
    for layer in survey.variable_files(state.project()).0 {
        for (name, definition) in
            layer.definitions.iter().filter(|(_, it)| it.rung == Rung::RoleDefaults && !it.is_secret())
        {
            by_name.entry(*name).or_insert_with(|| {
                let write = Write { definition: definition.clone(), taint: Default::default(), doubts: None };
                let mut origin = written_origin(*name, &write, state.files());
                let is_password = secrets::is_password_like(&origin.name) && origin.value.is_string();
                origin.value = if is_password { SECRET.into() } else { secrets::without_passwords(origin.value) };
                origin
            });
        }
    }
    by_name.into_values().collect()
}

pub fn arguments_of(module: &str, state: &RunState) -> Vec<ModuleArgument> {
    let Ok(Some(module)) = state.project().modules().resolve(module, &[]) else { return Vec::new() };
    let options = module.spec.iter().flat_map(|spec| &spec.options).filter(|option| !option.name.starts_with('_'));
    let mut arguments = Vec::new();
    for option in options {
        let choices = option.choices.iter().flatten().map(Value::to_text).collect();
        arguments.push(ModuleArgument { name: option.name.to_string(), is_required: option.is_required, choices });
    }
    arguments
}
