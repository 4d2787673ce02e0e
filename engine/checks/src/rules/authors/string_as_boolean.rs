//! `string-as-boolean`: the text `false` decides a condition as true.

use std::rc::Rc;

use kjinja_core::source::{Result, Snippet, Span};
use kjinja_core::value::{Name, Rung, Value, attempt};
use kjinja_jinja::jinja::tree::Expr;
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{Condition, each_template};
use kjinja_run::RunState;
use kjinja_run::executor::{Event, Moment};
use rustc_hash::FxHashMap;

use super::booleans::{deciding, deciding_within};
use super::settings::{UserSetting, UserSettings};
use crate::report::Severity;
use crate::rules::findings::file_and_line;
use crate::rules::{Draft, Findings, Rule};

pub(super) static RULE: Rule = Rule {
    name: "string-as-boolean",
    about: "The text `false` or `no` decides a condition as true.",
    page: include_str!("pages/string-as-boolean.md"),
};

/// The variables that a snippet uses as booleans, and where.
type BooleanUses = Rc<[(Name, Option<Span>)]>;

#[derive(Default)]
pub(super) struct TextBooleans {
    /// The names that the user set to such text. Until the run reads one, nothing is looked at.
    suspects: Vec<Name>,
    /// By the file and offset of the snippet.
    uses: FxHashMap<(Rc<str>, u32), BooleanUses>,
}

fn says_no(value: &Value) -> bool {
    value.as_str().is_some_and(|text| ["false", "no", "off"].iter().any(|word| text.eq_ignore_ascii_case(word)))
}

impl TextBooleans {
    pub fn expect(&mut self, settings: &UserSettings, state: &RunState) {
        let is_suspect = |setting: &UserSetting| says_no(&setting.definition.value);
        let suspects = settings.by_name.iter().filter(|(_, places)| places.iter().any(is_suspect));
        self.suspects = suspects.map(|(name, _)| *name).collect();
        self.suspects.iter().for_each(|name| state.follow(*name));
    }

    pub fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        match event {
            Event::Decided { at, .. } | Event::Called { at, .. }
                if !self.suspects.iter().any(|name| at.view.state.was_read(*name)) => {}
            Event::Decided { at, condition: Condition::Expression(snippet), .. } => {
                self.check(snippet, Form::Condition, *at, findings)?
            }
            Event::Called { at, call } => {
                let mut snippets = Vec::new();
                each_template(&at.step.task.action.args, &mut |snippet, form| snippets.push((snippet.clone(), form)));
                for definition in at.view.sources_read().into_iter().filter_map(|source| source.definition) {
                    each_template(&definition.value, &mut |snippet, form| snippets.push((snippet.clone(), form)));
                }
                let loader = &at.view.state.project().loader;
                if let Some(Ok(Some(file))) =
                    call.output.as_ref().and_then(|output| Some(loader.text(output.template.as_ref()?)))
                {
                    snippets.push((Snippet::new(file.text.clone(), Some(Span::whole(&file))), Form::File));
                }
                snippets.iter().try_for_each(|(snippet, form)| self.check(snippet, *form, *at, findings))?;
            }
            _ => {}
        }
        Ok(())
    }

    fn check(&mut self, snippet: &Rc<Snippet>, form: Form, at: Moment<'_>, findings: &mut Findings) -> Result<()> {
        let Some(key) = snippet.span.as_ref().map(|span| (span.file.path.clone(), span.start)) else { return Ok(()) };
        if !self.uses.contains_key(&key) {
            self.uses.insert(key.clone(), uses_in(snippet, form, at)?);
        }
        for (name, used_at) in self.uses[&key].iter() {
            let Some(value) = at.view.value_read(*name).filter(says_no) else { continue };
            let Some(source) = at.view.source_of(&value, &[*name]).filter(|source| says_no(&source.value)) else {
                continue;
            };
            let Some(definition) = source.definition.filter(|definition| definition.rung.is_users()) else { continue };
            let shown = if source.is_secret { "text".to_owned() } else { format!("the text \"{}\"", value.to_text()) };
            findings.report(&RULE, Severity::Warning, definition.span.as_ref(), Some(at), || {
                let set = source.name;
                let mut draft = Draft::new(format!("`{set}` is {shown}, which counts as true"));
                draft.label = "this is a string, not a boolean".to_owned();
                draft.related.extend(used_at.clone().map(|span| (span, "so this is true".to_owned())));
                if let Some(span) = used_at {
                    draft.note("decides", file_and_line(span, at.view.state.files()));
                }
                let is_ini = definition
                    .span
                    .as_ref()
                    .is_some_and(|span| span.file.text[span.end as usize..].trim_start().starts_with('='));
                draft.help = Some(match definition.rung {
                    Rung::ExtraVars if is_ini => {
                        format!("`name=value` always gives text; pass JSON: `-e '{{\"{set}\": false}}'`")
                    }
                    _ if is_ini => format!("in an INI inventory only `False` is a boolean: `{set}=False`"),
                    _ => format!("write `{set}: false`, without quotes"),
                });
                draft
            });
        }
        Ok(())
    }
}

fn uses_in(snippet: &Rc<Snippet>, form: Form, at: Moment<'_>) -> Result<BooleanUses> {
    let project = at.view.state.project();
    let tree = attempt(templating::tree(snippet, form, &project.config.dialect, &project.files().budget))?;
    let mut uses = Vec::new();
    let mut note = |name: Name, expr: &Expr| uses.push((name, snippet.place(expr.at.range()).span()));
    if let Some(tree) = &tree {
        tree.sole_expression()
            .filter(|_| form == Form::Condition)
            .into_iter()
            .for_each(|test| deciding(test, &mut note));
        deciding_within(&tree.root.body, &mut note);
    }
    Ok(uses.into())
}
