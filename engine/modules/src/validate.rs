//! Holds a call's arguments against a specification. A fault is one that Ansible finds whatever the unknowns are.
//!
//! Messages name the argument and never its value, which may be secret.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{are_edits_apart, near_miss, one_of};
use kjinja_core::value::{Dict, Kind, Map, Part, Value};

use crate::convert::{OptionType, as_flag, convert};
use crate::spec::{ArgumentSpec, ModuleOption, OptionRule, OptionRuleKind};

/// Up to so many arguments are listed when a name is none of them.
const MOST_LISTED: usize = 12;
const TASK_KEYWORDS: &str = "become become_user changed_when check_mode delegate_to environment failed_when \
    ignore_errors loop loop_control no_log notify register retries run_once tags until vars when with_dict with_items";

#[derive(Clone, Debug)]
pub struct ArgumentFault {
    pub message: String,
    pub help: Option<String>,
    pub blame: Blame,
    /// The value at fault.
    pub subject: Option<Value>,
}

/// Where in a task a fault lies.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Blame {
    /// Something is missing.
    Call,
    /// The argument that is written with this name should not be there.
    Name(Rc<str>),
    Value(Rc<str>),
}

impl ArgumentFault {
    pub(crate) fn new(blame: Blame, message: String) -> Self {
        Self { message, help: None, blame, subject: None }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub(crate) fn about(self, subject: &Value) -> Self {
        Self { subject: Some(subject.clone()), ..self }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Presence {
    Absent,
    Possible,
    Certain,
}

/// An unknown may turn out to be `omit`, unless something is known of it that says otherwise.
pub(crate) fn presence_of(value: &Value) -> Presence {
    let Some(unknown) = value.as_unknown() else { return Presence::Certain };
    let has_known_text = unknown.parts.iter().any(|part| matches!(part, Part::Known(_)));
    if has_known_text || unknown.kind.is_some_and(|kind| kind != Kind::Text) {
        Presence::Certain
    } else {
        Presence::Possible
    }
}

/// `module` is the name that messages use.
pub(crate) fn validate(module: &str, spec: &ArgumentSpec, args: &Dict, dialect: &Dialect) -> Vec<ArgumentFault> {
    let mut level = ArgumentLevel { module, outer: None, spec, args, dialect, faults: Vec::new() };
    level.check();
    level.faults
}

/// The arguments of a call, or those of one dict inside it.
struct ArgumentLevel<'a> {
    module: &'a str,
    /// For a dict inside: the call's argument that holds it, and the whole way to it.
    outer: Option<(Rc<str>, String)>,
    spec: &'a ArgumentSpec,
    args: &'a Dict,
    dialect: &'a Dialect,
    faults: Vec<ArgumentFault>,
}

impl<'a> ArgumentLevel<'a> {
    fn check(&mut self) {
        let meant = self.check_names();
        for option in &self.spec.options {
            match self.given(option) {
                Some((written, value)) => self.check_value(option, written, value),
                // An action plugin supplies the options that start with `_`.
                None if option.is_required
                    && !option.name.starts_with('_')
                    && self.presence(&option.name) == Presence::Absent
                    && !meant.contains(&option.name) =>
                {
                    self.lacks(format!("needs the argument `{}`", option.name));
                }
                None if option.applies_defaults && self.presence(&option.name) == Presence::Absent => {
                    self.check_inner(option, &option.name, &Value::dict(Map::default()));
                }
                None => {}
            }
        }
        for rule in &self.spec.rules {
            // A misspelt name has its own finding, and mending it may well satisfy the rule.
            if !rule.names.iter().any(|name| meant.contains(name)) {
                self.check_rule(rule);
            }
        }
    }

    fn owner(&self) -> String {
        match &self.outer {
            Some((_, path)) => format!("`{path}` of `{}`", self.module),
            None => format!("`{}`", self.module),
        }
    }

    fn add(&mut self, mut fault: ArgumentFault) {
        if let Some((argument, _)) = &self.outer {
            fault.blame = Blame::Value(argument.clone());
        }
        self.faults.push(fault);
    }

    fn lacks(&mut self, complaint: String) {
        self.add(ArgumentFault::new(Blame::Call, format!("{} {complaint}", self.owner())));
    }

    fn given(&self, option: &'a ModuleOption) -> Option<(&'a Rc<str>, &'a Value)> {
        option.names().rev().find_map(|name| Some((name, self.args.field(name)?)))
    }

    fn option(&self, name: &str) -> Option<&'a ModuleOption> {
        self.spec.options.iter().find(|option| &*option.name == name)
    }

    /// A rule may also name an alias, which counts only where the call spells it so.
    fn written(&self, name: &'a Rc<str>) -> Option<(&'a Rc<str>, &'a Value)> {
        match self.option(name) {
            Some(option) => self.given(option),
            None => Some((name, self.args.field(name)?)),
        }
    }

    /// Whether the module sees a value for the name, from the call, the environment or a default.
    fn presence(&self, name: &'a Rc<str>) -> Presence {
        let option = self.option(name);
        if option.is_some_and(|option| option.default.is_some()) {
            return Presence::Certain;
        }
        let may_be_hidden = self.spec.is_partial && self.args.keys().any(|key| self.is_stray(&key.to_text()));
        match self.written(name) {
            Some((_, value)) => presence_of(value),
            None if self.args.rest().is_some() || may_be_hidden => Presence::Possible,
            None if option.is_some_and(|option| option.has_fallback) => Presence::Possible,
            None => Presence::Absent,
        }
    }

    fn is_stray(&self, name: &str) -> bool {
        self.spec.answering_to(name).is_none() && !name.starts_with("_ansible_")
    }

    /// Reports the names that are no option's, and gives the options that they were probably meant for.
    fn check_names(&mut self) -> Vec<Rc<str>> {
        let mut meant_options = Vec::new();
        if self.spec.is_partial {
            return meant_options;
        }
        for key in self.args.keys() {
            let name = key.to_shared_text();
            if !self.is_stray(&name) {
                continue;
            }
            let names = self.spec.options.iter().flat_map(ModuleOption::names);
            let names: Vec<&str> = names.map(Rc::as_ref).filter(|name| !name.starts_with('_')).collect();
            let message = format!("{} has no argument `{name}`", self.owner());
            let mut fault = ArgumentFault::new(Blame::Name(name.clone()), message);
            if self.outer.is_none() && TASK_KEYWORDS.split(' ').any(|keyword| *keyword == *name) {
                fault = fault.help(format!("`{name}` is a keyword of the task: indent it as far as the module's name"));
            } else if let Some(meant) = likely_name(&name, &names) {
                meant_options.extend(self.spec.answering_to(meant).map(|option| option.name.clone()));
                fault = fault.help(format!("did you mean `{meant}`?"));
            } else if (1..=MOST_LISTED).contains(&names.len()) {
                fault = fault.help(format!("it takes `{}`", names.join("`, `")));
            }
            self.add(fault);
        }
        meant_options
    }

    fn check_value(&mut self, option: &'a ModuleOption, written: &'a Rc<str>, value: &Value) {
        let must_have_type = self.dialect.checks_null_arguments && (option.is_required || option.default.is_some());
        let converted = match value {
            Value::None if !must_have_type => Some(Value::None),
            _ => convert(value, option.kind, self.dialect),
        };
        let Some(converted) = converted else {
            let complaint = format!("must be {}, but is {}", option.kind.describe(), value.describe());
            return self.refuse(option, written, value, &complaint, type_help(value, option.kind));
        };
        for item in converted.one_or_many() {
            let wanted = if converted.as_list().is_some() { option.elements } else { OptionType::Raw };
            let Some(element) = convert(item, wanted, self.dialect) else {
                let complaint = format!("has an item that is {}, not {}", item.describe(), wanted.describe());
                return self.refuse(option, written, item, &complaint, None);
            };
            if let Some(choices) = &option.choices
                && !is_among(&element, choices)
            {
                // The value as it was given has the identity that leads to its variable.
                let subject = if value.as_list().is_some() { item } else { value };
                let words: Vec<String> = choices.iter().map(Value::to_text).collect();
                let help = one_of(&element.to_text(), &Vec::from_iter(words.iter().map(String::as_str)));
                return self.refuse(option, written, subject, "is not one of its choices", Some(help));
            }
            self.check_inner(option, written, &element);
        }
    }

    fn refuse(
        &mut self,
        option: &ModuleOption,
        written: &Rc<str>,
        value: &Value,
        complaint: &str,
        help: Option<String>,
    ) {
        let alias = if *written == option.name { String::new() } else { format!(" (`{}`)", option.name) };
        let message = format!("the argument `{written}`{alias} of {} {complaint}", self.owner());
        let subject = (!option.is_secret).then(|| value.clone());
        self.add(ArgumentFault { message, help, blame: Blame::Value(written.clone()), subject });
    }

    fn check_inner(&mut self, option: &ModuleOption, written: &Rc<str>, value: &Value) {
        let Some(spec) = option.inner.as_deref() else { return };
        let Some(args) = value.as_dict() else { return };
        let outer = match &self.outer {
            Some((argument, path)) => (argument.clone(), format!("{path}.{written}")),
            None => (written.clone(), written.to_string()),
        };
        let mut inner = ArgumentLevel {
            module: self.module,
            outer: Some(outer),
            spec,
            args,
            dialect: self.dialect,
            faults: Vec::new(),
        };
        inner.check();
        self.faults.append(&mut inner.faults);
    }

    fn check_rule(&mut self, rule: &'a OptionRule) {
        let names = &rule.names;
        match &rule.kind {
            OptionRuleKind::Exclusive => self.check_exclusive(names),
            OptionRuleKind::OneOf => self.need_any(names, String::new),
            OptionRuleKind::Together => {
                if let Some(given) = names.iter().find(|name| self.presence(name) == Presence::Certain) {
                    self.need_all(names, || format!(" together with `{given}`"));
                }
            }
            OptionRuleKind::AllIf(option, value) if self.has_value(option, value) => {
                self.need_all(names, || format!(" when `{option}` is `{}`", shown(value)));
            }
            OptionRuleKind::AnyIf(option, value) if self.has_value(option, value) => {
                self.need_any(names, || format!(" when `{option}` is `{}`", shown(value)));
            }
            OptionRuleKind::NeededBy(option) => self.check_needed_by(option, names),
            OptionRuleKind::AllIf(..) | OptionRuleKind::AnyIf(..) => {}
        }
    }

    /// Ansible looks at this rule before it fills in the defaults.
    fn check_exclusive(&mut self, names: &'a [Rc<str>]) {
        let mut given: Vec<(&Rc<str>, &Rc<str>)> = Vec::new();
        for name in names {
            if let Some((written, value)) = self.written(name)
                && presence_of(value) == Presence::Certain
                && given.iter().all(|(earlier, _)| *earlier != name)
            {
                given.push((name, written));
            }
        }
        let [(first, _), (second, written), ..] = given[..] else { return };
        let message = format!("{} takes `{}` or `{}`, not both", self.owner(), public(first), public(second));
        let fault = ArgumentFault::new(Blame::Name(written.clone()), message);
        self.add(fault.help("leave one out, or give it `omit`: null still counts as given"));
    }

    /// For this rule alone, null counts as left out.
    fn check_needed_by(&mut self, option: &'a Rc<str>, names: &'a [Rc<str>]) {
        let is_set = match self.written(option) {
            Some((_, value)) => !value.is_none() && presence_of(value) == Presence::Certain,
            None => self.presence(option) == Presence::Certain,
        };
        let is_null = |name| self.written(name).is_some_and(|(_, value)| self.stays_null(name, value));
        let missing = names.iter().find(|name| self.presence(name) == Presence::Absent || is_null(name));
        if is_set && let Some(missing) = missing {
            self.lacks(format!("needs `{missing}` when it is given `{option}`"));
        }
    }

    /// Null may become empty text where the option has a default.
    fn stays_null(&self, name: &str, value: &Value) -> bool {
        value.is_none() && self.option(name).is_none_or(|option| option.default.is_none() && !option.is_required)
    }

    fn need_all(&mut self, names: &'a [Rc<str>], when: impl FnOnce() -> String) {
        let missing = names.iter().filter(|name| self.presence(name) == Presence::Absent);
        let missing: Vec<&str> = missing.map(Rc::as_ref).collect();
        if !missing.is_empty() {
            self.lacks(format!("needs `{}`{}", missing.join("` and `"), when()));
        }
    }

    fn need_any(&mut self, names: &'a [Rc<str>], when: impl FnOnce() -> String) {
        if !names.is_empty() && names.iter().all(|name| self.presence(name) == Presence::Absent) {
            let mut names: Vec<&str> = names.iter().map(|name| public(name)).collect();
            names.dedup();
            self.lacks(format!("needs one of `{}`{}", names.join("`, `"), when()));
        }
    }

    /// Whether an option certainly has this value, once it is converted.
    fn has_value(&self, name: &'a Rc<str>, wanted: &Value) -> bool {
        let option = self.option(name);
        let is_settled = |option: &&ModuleOption| !option.has_fallback && self.args.rest().is_none();
        let value = match self.written(name) {
            Some((_, value)) => Some(value),
            None => option.filter(is_settled).and_then(|option| option.default.as_ref()),
        };
        match value {
            Some(Value::None) => wanted.is_none(),
            Some(value) if !value.has_unknown() => {
                let kind = option.map_or(OptionType::Raw, |option| option.kind);
                convert(value, kind, self.dialect).is_some_and(|converted| converted == *wanted)
            }
            _ => false,
        }
    }
}

/// The name under which users know the free form of a command.
fn public(name: &str) -> &str {
    if name == "_raw_params" { "cmd" } else { name }
}

fn shown(value: &Value) -> String {
    if let Value::Bool(flag) = value { flag.to_string() } else { value.to_text() }
}

fn is_among(value: &Value, choices: &[Value]) -> bool {
    if value.has_unknown() || matches!(value, Value::Object(_) | Value::Bytes(_)) || choices.contains(value) {
        return true;
    }
    // A boolean that became text stands for the one choice that is a word for it, as `yes` is for true.
    let is_boolean = matches!(value.as_str(), Some("True" | "False"));
    is_boolean && choices.iter().any(|choice| as_flag(choice) == as_flag(value))
}

fn likely_name<'a>(name: &str, names: &[&'a str]) -> Option<&'a str> {
    let plain = name.to_lowercase().replace('-', "_");
    let is_close = |other: &&str| **other == *plain || (name.len() > 6 && are_edits_apart(other, name, 2));
    near_miss(name, names.iter().copied()).or_else(|| names.iter().copied().find(is_close))
}

fn type_help(value: &Value, wanted: OptionType) -> Option<String> {
    let help = match (value, wanted) {
        (Value::None, _) => "to leave an argument out, give it `omit`",
        (Value::Str(text), _) if text.is_empty() => "to leave an argument out, give it `omit`",
        (Value::Dict(_), OptionType::List) => "make it an item of a list, with `- ` before it",
        _ => return None,
    };
    Some(help.to_owned())
}
