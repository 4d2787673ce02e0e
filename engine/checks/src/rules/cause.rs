//! Leads from a faulty value back to the variable that the user set.
//!
//! Nothing is recorded for this during a run: the way back is searched once, when a finding is put into words.

use std::collections::VecDeque;
use std::rc::Rc;

use kjinja_core::source::{Span, placed_identifiers};
use kjinja_core::value::{Definition, Holds, Name, Rung, Value};
use kjinja_run::executor::Moment;
use kjinja_run::vars::{Source, View};
use rustc_hash::FxHashSet;

/// A value that is built from more variables than this has no single cause.
const MOST_SEARCHED: usize = 200;

/// A variable that the inventory or `-e` sets, and that a finding blames.
#[derive(Clone)]
pub struct UserValue {
    pub name: Name,
    /// The variable's name where the user set it.
    pub span: Span,
    /// The project's default, which the user's value hides.
    pub default: Option<Rc<Definition>>,
    /// Tells apart several mistakes in one value, such as two missing keys. Findings merge only if it is the same.
    pub part: Option<Rc<str>>,
}

impl UserValue {
    /// The variable, if the user set it.
    pub fn of_source(source: &Source, view: &View) -> Option<Self> {
        let definition = source.definition.as_ref()?;
        if !definition.rung.is_users() {
            return None;
        }
        let hidden = view.definitions(source.name);
        let default = hidden.into_iter().map(|write| write.definition).find(|it| it.rung == Rung::RoleDefaults);
        Some(Self { name: source.name, span: definition.span.clone()?, default, part: None })
    }

    /// The user's variable in which this very text, list or dict was written. Numbers and booleans have no identity.
    pub fn holding(value: &Value, view: &View) -> Option<Self> {
        Self::of_source(&view.source_of(value, &[])?, view)
    }

    /// The user's variable that an expression's value is built from. `expression` is its text, with or without braces.
    pub fn behind(expression: &str, at: Moment<'_>) -> Option<Self> {
        Self::behind_names(variables_in(expression), at)
    }

    /// The nearest of the user's variables that these are, or are built from.
    ///
    /// A value that merely repeats the project's default is not blamed: many inventories are copies of a sample.
    pub fn behind_names(names: impl IntoIterator<Item = Name>, at: Moment<'_>) -> Option<Self> {
        Self::all_behind(names, at).next()
    }

    /// Each of those variables, nearest first.
    pub fn all_behind(names: impl IntoIterator<Item = Name>, at: Moment<'_>) -> impl Iterator<Item = Self> {
        let mut waiting: VecDeque<Name> = names.into_iter().collect();
        let mut searched = FxHashSet::default();
        std::iter::from_fn(move || {
            while let Some(name) = waiting.pop_front() {
                if searched.len() >= MOST_SEARCHED {
                    return None;
                }
                if !searched.insert(name) {
                    continue;
                }
                let Some(source) = at.view.source_named(name) else { continue };
                let Some(definition) = &source.definition else { continue };
                waiting.extend(ingredients(definition, at));
                if let Some(found) = Self::of_source(&source, at.view)
                    && !found.repeats_default(definition)
                {
                    return Some(found);
                }
            }
            None
        })
    }

    fn repeats_default(&self, own: &Definition) -> bool {
        let Some(default) = &self.default else { return false };
        match (default.value.as_written(), own.value.as_written()) {
            (Some(default), Some(own)) => default == own,
            _ => default.value == own.value,
        }
    }

    /// Advice, if the default shows that the project expects another kind of value.
    pub fn shape_advice(&self, view: &View) -> Option<String> {
        let default = &self.default.as_ref()?.value;
        let own = view.source_named(self.name)?.value;
        if matches!(default, Value::Pending(_) | Value::None) || own.has_unknown() || own.kind() == default.kind() {
            return None;
        }
        Some(format!("make `{}` {}, as its default is", self.name, default.describe()))
    }
}

/// The variables that a definition's value was made of.
fn ingredients(definition: &Definition, at: Moment<'_>) -> Vec<Name> {
    if definition.rung == Rung::LoopItem {
        let Some(looping) = &at.step.task.looping else { return Vec::new() };
        return at.view.reads_of(&looping.items.value);
    }
    if definition.value.holds().any(Holds::PENDING) {
        return at.view.reads_of(&definition.value);
    }
    // `set_fact` keeps only the result. Its place is the template that gave it; that of `register` is a whole task.
    match &definition.span {
        Some(span) if definition.rung == Rung::SetFact && !definition.value.has_unknown() => {
            at.view.reads_of(&Value::written(span.text(), || None))
        }
        _ => Vec::new(),
    }
}

/// The names in a piece of an expression, without attributes, filters and quoted text. A piece may not parse.
pub fn variables_in(expression: &str) -> Vec<Name> {
    let mut names = Vec::new();
    // A whole YAML string has quotes of its own around the braces.
    let mut rest = expression.split_once("{{").map_or(expression, |(_, inner)| inner);
    while !rest.is_empty() {
        let code_end = rest.find(['\'', '"']).unwrap_or(rest.len());
        let (code, quoted) = rest.split_at(code_end);
        for (start, word) in placed_identifiers(code) {
            let before = code[..start].trim_end();
            if !before.ends_with(['.', '|']) {
                names.push(Name::new(word));
            }
        }
        let mut characters = quoted.chars();
        let Some(quote) = characters.next() else { break };
        rest = characters.as_str().split_once(quote).map_or("", |(_, after)| after);
    }
    names
}
