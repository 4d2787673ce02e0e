//! Fields of a registered result that the module does not return, or not always.
//!
//! A result is open, so the run takes any field of it for an unknown. Each expression is looked at once, when the
//! run first gets there.

use std::rc::Rc;

use kjinja_core::source::{Result, Snippet, Span, near_miss, path};
use kjinja_core::value::{Dict, Value};
use kjinja_jinja::templating::{self, Form};
use kjinja_modules::{Authority, KnownModule};
use kjinja_plugins::LookupHost;
use kjinja_project::playbooks::{Condition, each_snippet};
use kjinja_run::executor::{ActionCall, Event, Moment};
use rustc_hash::{FxHashMap, FxHashSet};

use super::reads::{FieldRead, field_reads};
use crate::report::Severity;
use crate::rules::{Check, Draft, Findings, Rule};

static MISSPELT: Rule = Rule {
    name: "misspelt-field",
    about: "A field is read from a module's result that is one edit away from a field that it has.",
    page: include_str!("pages/misspelt-field.md"),
};
static UNCHECKED: Rule = Rule {
    name: "unchecked-stat",
    about: "A field that `stat` gives only for an existing path is read without asking whether the path exists.",
    page: include_str!("pages/unchecked-stat.md"),
};
pub(in crate::rules) static RULES: [&Rule; 2] = [&MISSPELT, &UNCHECKED];

/// Fields that many modules return without documenting them.
const COMMON_FIELDS: &str = "attempts changed cmd dest diff failed gid group groups invocation item mode msg name \
    owner path rc result results size skipped src state status stderr stderr_lines stdout stdout_lines uid warnings";

#[derive(Default)]
pub(in crate::rules) struct ResultFields {
    /// The module of each task whose result is registered and documented.
    modules: FxHashMap<Span, Rc<KnownModule>>,
    /// The `stat` tasks whose path something has asked about, or that probably exists.
    settled: FxHashSet<Span>,
    /// The paths that calls have acted on.
    touched: FxHashSet<Rc<str>>,
    /// The conditions and tasks that have been looked at, by their addresses.
    seen: FxHashSet<usize>,
    seen_to_the_end: FxHashSet<usize>,
    seen_templates: FxHashSet<String>,
}

impl Check for ResultFields {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        match event {
            Event::Called { at, call } => self.see_call(*at, call, findings),
            _ if self.modules.is_empty() => {}
            Event::Decided { at, condition: Condition::Expression(snippet), .. }
                if self.seen.insert(Rc::as_ptr(snippet).addr()) =>
            {
                self.judge(&reads_in(snippet, Form::Condition, *at), *at, findings);
            }
            Event::Reached(at) if self.seen.insert(Rc::as_ptr(&at.step.task).addr()) => {
                let mut reads = reads_of_task(*at);
                reads.retain(|read| Some(read.variable) != at.step.task.register);
                self.judge(&reads, *at, findings);
            }
            // `until` and `failed_when` read the task's own result.
            Event::Finished { at, .. }
                if self.modules.contains_key(&at.step.task.span)
                    && self.seen_to_the_end.insert(Rc::as_ptr(&at.step.task).addr()) =>
            {
                let mut reads = reads_of_task(*at);
                reads.retain(|read| Some(read.variable) == at.step.task.register);
                self.judge(&reads, *at, findings);
            }
            _ => {}
        }
        Ok(())
    }
}

fn reads_in(snippet: &Rc<Snippet>, form: Form, at: Moment<'_>) -> Vec<FieldRead> {
    let tree = templating::tree(snippet, form, &at.view.state.config().dialect, &at.view.files().budget);
    tree.map(|tree| field_reads(snippet, &tree)).unwrap_or_default()
}

fn reads_of_task(at: Moment<'_>) -> Vec<FieldRead> {
    let mut reads = Vec::new();
    each_snippet(&at.step.task, &mut |snippet, form| reads.extend(reads_in(snippet, form, at)));
    reads
}

/// A step of a read that leads into a module's result.
struct ResultStep {
    /// The task that returned it.
    origin: Span,
    owner: Rc<Dict>,
    /// The way from the result to `owner`, such as `stat/`.
    within: String,
    key: Rc<str>,
}

impl ResultStep {
    /// Whether it reads a field of `stat` for a path that may not exist.
    fn needs_the_path(&self) -> bool {
        self.within == "stat/" && self.owner.field("exists").is_some_and(Value::has_unknown)
    }

    fn draft(&self, message: String, help: String) -> Draft {
        let related = vec![(self.origin.clone(), "the result comes from here".to_owned())];
        Draft { related, help: Some(help), ..Draft::new(message) }
    }
}

fn report_typo(module: &KnownModule, step: &ResultStep, span: &Span, at: Moment<'_>, findings: &mut Findings) {
    let key = &step.key;
    // Short and numbered names are often one edit apart by design.
    let is_name_of_its_own = COMMON_FIELDS.split_whitespace().any(|common| *common == **key)
        || key.len() <= 3
        || key.contains(|c: char| c.is_ascii_digit());
    if is_name_of_its_own {
        return;
    }
    let mut fields: Vec<&str> = step.owner.keys().filter_map(Value::as_str).collect();
    for (name, _) in module.fields_in(&step.within) {
        fields.push(name);
    }
    fields.extend(["failed", "skipped"]);
    let Some(meant) = near_miss(key, fields) else { return };
    findings.report(&MISSPELT, Severity::Warning, Some(span), Some(at), || {
        step.draft(format!("the result of `{}` has no `{key}`", module.short_name), format!("did you mean `{meant}`?"))
    });
}

impl ResultFields {
    fn see_call(&mut self, at: Moment<'_>, call: &ActionCall, findings: &mut Findings) {
        let task = &at.step.task;
        let path = ["path", "dest", "creates"].into_iter().find_map(|name| call.args.field(name));
        if &*call.module == "stat" {
            // An unknown path has come from the host, and so is there.
            if path.and_then(Value::as_str).is_none_or(|path| self.touched.contains(path) || is_always_there(path, at))
            {
                self.settled.insert(task.span.clone());
            }
        } else if let Some(Value::Str(path)) = path
            && self.touched.insert(path.clone())
        {
            self.touched.insert(path::parent(path).into());
        }
        if let Some(module) = &call.known
            && module.authority == Authority::Table
            && task.register.is_some()
        {
            self.modules.insert(task.span.clone(), module.clone());
        }
        if let Some(file) = call.output.as_ref().and_then(|output| output.template.as_ref())
            && !self.modules.is_empty()
            && self.seen_templates.insert(file.clone())
            && let Ok(Some(source)) = at.view.aside(|| at.view.template_source(file))
        {
            self.judge(&reads_in(&source, Form::File, at), at, findings);
        }
    }

    fn judge(&mut self, reads: &[FieldRead], at: Moment<'_>, findings: &mut Findings) {
        let steps: Vec<_> = reads.iter().filter_map(|read| Some((read, self.last_step(read, at)?))).collect();
        let is_behind_a_check = at.view.doubts().is_some_and(|doubts| doubts.asks_for_a_path);
        for (read, step) in &steps {
            if read.is_guarded || &*step.key == "exists" || &*step.key == "stat" || is_behind_a_check {
                self.settled.insert(step.origin.clone());
            }
        }
        for (read, step) in steps {
            let Some(span) = read.place.span() else { continue };
            let module = &self.modules[&step.origin];
            let is_documented = module.fields_in(&step.within).any(|(name, _)| *name == *step.key);
            if !is_documented && step.owner.field(&step.key).is_none() {
                report_typo(module, &step, &span, at, findings);
            } else if module.is_builtin() && step.needs_the_path() && !self.settled.contains(&step.origin) {
                findings.report(&UNCHECKED, Severity::Warning, Some(&span), Some(at), || {
                    let message = format!("`stat` gives `{}` only if the path exists", step.key);
                    let help = "ask for `exists` first, or add `| default(...)`".to_owned();
                    Draft { may_fold: true, ..step.draft(message, help) }
                });
            }
        }
    }

    /// Follows a read as far as it leads through the known fields of a result.
    fn last_step(&self, read: &FieldRead, at: Moment<'_>) -> Option<ResultStep> {
        let mut value = at.view.definitions(read.variable).first()?.definition.value.clone();
        let mut last: Option<ResultStep> = None;
        for key in &read.keys {
            // A task that may have been skipped still has its usual result.
            if let Some(usual) = value.as_unknown().and_then(|unknown| unknown.usual.clone()) {
                value = usual;
            }
            let origin = value.rest().and_then(|rest| rest.cause.from.clone());
            if let (Value::Dict(owner), Value::Str(key), Some(origin)) = (&value, key, origin)
                && self.modules.contains_key(&origin)
            {
                let outer = last.filter(|outer| outer.origin == origin && !matches!(&*outer.key, "item" | "results"));
                let within = outer.map(|outer| format!("{}{}/", outer.within, outer.key)).unwrap_or_default();
                last = Some(ResultStep { origin, owner: owner.clone(), within, key: key.clone() });
            }
            let next = match &value {
                Value::Dict(dict) => dict.get(key),
                Value::List(list) => key.as_int().and_then(|index| list.get(usize::try_from(index).ok()?)),
                _ => None,
            };
            let Some(next) = next.cloned() else { break };
            value = next;
        }
        last
    }
}

/// The folders that every system has, and the project's own files.
fn is_always_there(path: &str, at: Moment<'_>) -> bool {
    const ON_EVERY_SYSTEM: [&str; 12] =
        ["", "/bin", "/dev", "/etc", "/proc", "/run", "/sbin", "/sys", "/tmp", "/usr", "/usr/bin", "/var"];
    let files = at.view.state.files();
    ON_EVERY_SYSTEM.contains(&path.trim_end_matches('/'))
        || path::is_within(path, &files.working_dir) && files.exists(path)
}
