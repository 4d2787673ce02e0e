//! Makes a specification of what a module's source or documentation block declares.
//!
//! Whatever is computed arrives here as an unknown, and makes the specification more lenient, never stricter.

use std::rc::Rc;

use kjinja_core::source::Budget;
use kjinja_core::value::{Dict, Value};
use kjinja_core::yaml;

use super::python::PythonSource;
use crate::convert::{OptionType, as_flag};
use crate::spec::{ArgumentSpec, ModuleOption, OptionRule, OptionRuleKind};
use crate::table::spec_from;

/// What `add_file_common_args` adds, in the table's form.
const FILE_OPTIONS: &str = "attributes str aka=attr\ngroup str\nmode raw\nowner str\nselevel str\nserole str\n\
    setype str\nseuser str\nunsafe_writes bool fallback default";

#[derive(Default)]
pub(super) struct Declaration {
    pub in_source: Option<ArgumentSpec>,
    pub in_documentation: Option<ArgumentSpec>,
    pub lacks_check_mode: bool,
}

impl Declaration {
    pub fn read(text: &str, budget: &Budget) -> Self {
        let Some(source) = PythonSource::new(text) else { return Self::default() };
        let mut declared = Self { in_documentation: documented(&source, budget), ..Self::default() };
        let Some(call) = source.only_call("AnsibleModule", "argument_spec") else { return declared };
        let may_be_on = |name| match call.field(name) {
            Some(value) => as_flag(value) != Some(false),
            None => call.rest().is_some(),
        };
        declared.lacks_check_mode = !may_be_on("supports_check_mode");
        if let Some(options) = call.field("argument_spec").and_then(Value::as_dict) {
            let mut spec = spec_of(options, &call);
            if may_be_on("add_file_common_args") {
                let mut common = spec_from(FILE_OPTIONS.lines()).options;
                common.retain(|option| options.field(&option.name).is_none());
                spec.options.extend(common);
            }
            declared.in_source = Some(spec);
        }
        declared
    }
}

fn documented(source: &PythonSource, budget: &Budget) -> Option<ArgumentSpec> {
    let block = source.constant("DOCUMENTATION");
    let documentation = yaml::load_all(block.as_str()?, budget).ok()?.into_iter().next()?;
    let options = documentation.field("options")?.as_dict()?;
    let mut spec = spec_of(options, &Value::None);
    spec.is_partial |= documentation.field("extends_documentation_fragment").is_some();
    spec.is_partial |= options.field("free_form").is_some();
    spec.options.retain(|option| &*option.name != "free_form");
    Some(spec)
}

/// `owner` has the rules between the options.
fn spec_of(options: &Dict, owner: &Value) -> ArgumentSpec {
    let mut spec = ArgumentSpec { is_partial: options.rest().is_some(), ..ArgumentSpec::default() };
    for (name, declared) in options.iter() {
        let has_hidden_aliases = declared.field("aliases").is_some_and(Value::has_unknown);
        spec.is_partial |= has_hidden_aliases || declared.doubt().is_some();
        spec.options.push(option_of(name.to_shared_text(), declared));
    }
    // An option that could not be read may have a default that satisfies a rule.
    if options.rest().is_none() {
        spec.rules = rules_of(owner);
    }
    spec
}

fn option_of(name: Rc<str>, declared: &Value) -> ModuleOption {
    if declared.as_dict().is_none() || declared.rest().is_some() {
        return ModuleOption { name, has_fallback: true, ..ModuleOption::default() };
    }
    let known = |key| declared.field(key).filter(|value| !value.is_none());
    let is_on = |key| known(key).and_then(as_flag) == Some(true);
    let kind_of = |key, usual| match known(key) {
        Some(kind) => OptionType::named(kind.as_str().unwrap_or_default()),
        None => usual,
    };
    let inner = known("options").or(known("suboptions")).and_then(Value::as_dict);
    let choices = known("choices").filter(|choices| !choices.has_unknown());
    ModuleOption {
        name,
        aliases: known("aliases").and_then(names_in).unwrap_or_default(),
        kind: kind_of("type", OptionType::Text),
        elements: kind_of("elements", OptionType::Raw),
        is_required: is_on("required"),
        has_fallback: known("fallback").is_some() || known("default").is_some_and(Value::has_unknown),
        is_secret: known("no_log").is_some_and(|no_log| as_flag(no_log) != Some(false)),
        default: known("default").filter(|default| !default.has_unknown()).cloned(),
        choices: choices.map(|choices| match choices.as_dict() {
            Some(described) => described.keys().cloned().collect(),
            None => choices.one_or_many().to_vec(),
        }),
        inner: inner.map(|options| Box::new(spec_of(options, declared))),
        applies_defaults: is_on("apply_defaults"),
    }
}

/// A name or a list of names, if all of it is known.
fn names_in(value: &Value) -> Option<Vec<Rc<str>>> {
    value.one_or_many().iter().map(|name| name.as_str().map(Rc::from)).collect()
}

fn rules_of(owner: &Value) -> Vec<OptionRule> {
    let mut rules = Vec::new();
    let listed = |key| owner.field(key).and_then(Value::as_list).into_iter().flat_map(|list| list.iter());
    let groups = [
        ("mutually_exclusive", OptionRuleKind::Exclusive),
        ("required_together", OptionRuleKind::Together),
        ("required_one_of", OptionRuleKind::OneOf),
    ];
    for (key, kind) in groups {
        let lists = listed(key).filter(|group| group.as_list().is_some());
        rules.extend(lists.filter_map(names_in).map(|names| OptionRule { kind: kind.clone(), names }));
    }
    for rule in listed("required_if").filter(|rule| !rule.has_unknown()) {
        let [option, value, needed @ Value::List(_), more @ ..] = rule.one_or_many() else { continue };
        let kind = match more.first().and_then(as_flag) {
            Some(true) => OptionRuleKind::AnyIf(option.to_shared_text(), value.clone()),
            _ => OptionRuleKind::AllIf(option.to_shared_text(), value.clone()),
        };
        rules.extend(names_in(needed).map(|names| OptionRule { kind, names }));
    }
    for (option, needed) in owner.field("required_by").and_then(Value::as_dict).into_iter().flat_map(|by| by.iter()) {
        let kind = OptionRuleKind::NeededBy(option.to_shared_text());
        rules.extend(names_in(needed).map(|names| OptionRule { kind, names }));
    }
    rules
}
