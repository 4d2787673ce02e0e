//! One task or handler.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, Error, Result, Span};
use kjinja_core::value::{Name, Value};
use kjinja_core::yaml::Node;

use super::keywords::{self, Holder};
use super::{Action, ActionKind, Condition, Key, Keywords, Setting, grammar, invalid, one_or_many};

const OWN_KEYWORDS: &[&str] = &[
    "action",
    "local_action",
    "args",
    "async_val",
    "register",
    "until",
    "changed_when",
    "failed_when",
    "listen",
    "loop",
    "loop_control",
    "with_items",
    "with_dict",
];

#[derive(Debug)]
pub struct Task {
    pub span: Span,
    pub action: Action,
    pub keywords: Keywords,
    pub looping: Option<Loop>,
    pub register: Option<Name>,
    /// Why the name in `register` is refused, in the versions that tell only once the task has run.
    pub unfit_register: Option<Error>,
    /// `register` as a dict: each name gets the value of an expression.
    pub projections: Vec<(Name, Condition)>,
    pub until: Vec<Condition>,
    pub changed_when: Vec<Condition>,
    pub failed_when: Vec<Condition>,
    /// The topics that a handler answers to.
    pub listen: Vec<Setting>,
    /// Ansible adds it by itself, as it does fact gathering.
    pub is_implicit: bool,
}

#[derive(Debug)]
pub struct Loop {
    /// The lookup of a `with_` keyword.
    pub lookup: Option<Rc<str>>,
    pub items: Setting,
    pub item_name: Value,
    pub index_name: Option<Value>,
    pub label: Option<Setting>,
    pub extended: Option<Setting>,
    pub lists_all_items: Option<Setting>,
    pub break_when: Vec<Condition>,
}

impl Task {
    /// Whether it has `until`, `changed_when` or `failed_when`.
    pub fn has_result_conditions(&self) -> bool {
        !(self.until.is_empty() && self.changed_when.is_empty() && self.failed_when.is_empty())
    }

    /// A task that Ansible adds by itself.
    pub fn implicit(action: Action, keywords: Keywords) -> Self {
        Self { is_implicit: true, ..Self::new(action.name.span.clone(), action, keywords) }
    }

    fn new(span: Span, action: Action, keywords: Keywords) -> Self {
        Self {
            span,
            action,
            keywords,
            looping: None,
            register: None,
            unfit_register: None,
            projections: Vec::new(),
            until: Vec::new(),
            changed_when: Vec::new(),
            failed_when: Vec::new(),
            listen: Vec::new(),
            is_implicit: false,
        }
    }

    pub(super) fn parse(node: &Node, dialect: &Dialect) -> Result<Self> {
        let mut keywords = Keywords::default();
        let (mut modules, mut loops) = (Vec::new(), Vec::new());
        for entry @ (key, value) in node.entries() {
            let word = key.as_str().unwrap_or_default();
            if word == "loop" || word.starts_with("with_") {
                loops.push(entry);
            } else if matches!(word, "action" | "local_action")
                || !(OWN_KEYWORDS.contains(&word) || keywords.take(Holder::Task, word, value)?)
            {
                modules.push(entry);
            } else {
                grammar::check_value(word, value, dialect)?;
            }
        }
        if dialect.ignores_stray_keywords && modules.len() > 1 {
            let is_call = |(_, arguments): &&(Node, Node)| arguments.is_map() || arguments.as_str().is_some();
            modules = vec![modules.iter().copied().find(is_call).unwrap_or(modules[0])];
        }
        let action = match modules[..] {
            [(key, value)] => match key.as_str() {
                Some("action") => Action::parse_keyword(value, node.get("args"))?,
                Some("local_action") => {
                    let localhost = Setting { value: "localhost".into(), span: key.span.clone() };
                    keywords.settings.push((Key::DelegateTo, localhost));
                    Action::parse_keyword(value, node.get("args"))?
                }
                _ => Action::parse(key, value, node.get("args"))?,
            },
            [] => return Err(invalid("this task names no module", first_key(node))),
            [(first, _), (second, _), ..] => return Err(two_modules(first, second)),
        };
        if matches!(action.kind, ActionKind::IncludeTasks | ActionKind::IncludeRole) && !dialect.ignores_stray_keywords
        {
            check_include_keywords(node, &modules[0].0, &action, dialect)?;
        }
        action.check_inclusion_options(dialect)?;
        for (key, value) in node.get("loop_control").map_or(&[][..], Node::entries) {
            grammar::check_word("loop_control", "`loop_control`", key, dialect)?;
            grammar::check_value(key.as_str().unwrap_or_default(), value, dialect)?;
        }
        let mut task = Self::new(node.span.clone(), action, keywords);
        task.looping = match loops[..] {
            [] => None,
            [(key, value)] if key.as_str() == Some("loop") && value.is_null() => None,
            [(key, value)] => Some(Loop::parse(key, value, node.get("loop_control"))?),
            [_, (second, _), ..] => return Err(invalid("a task can have only one loop", &second.span)),
        };
        let conditions = |key| node.get(key).map(Condition::list).unwrap_or_default();
        task.until = conditions("until");
        task.changed_when = conditions("changed_when");
        task.failed_when = conditions("failed_when");
        task.listen = node.get("listen").map(one_or_many).unwrap_or_default().iter().map(Setting::of).collect();
        match node.get("register") {
            Some(register) if register.is_map() && dialect.has_register_dict => {
                for (name, expression) in register.entries() {
                    let name = variable_name(name, dialect)?;
                    task.projections.extend(Condition::list(expression).into_iter().map(|value| (name, value)));
                }
            }
            Some(register) if !register.is_null() => match variable_name(register, dialect) {
                Ok(name) => task.register = Some(name),
                Err(error) if dialect.checks_register_on_load || register.as_str().is_none() => return Err(error),
                Err(error) => task.unfit_register = Some(error).filter(|_| register.as_str() != Some("")),
            },
            _ => {}
        }
        Ok(task)
    }

    /// The name as written, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.keywords.name.as_ref()?.value.as_written()
    }

    /// The names that it sets by `register` or `set_fact`, as far as they are written out.
    pub fn names_set(&self) -> impl Iterator<Item = Name> {
        let facts = self.action.args.as_dict().filter(|_| self.action.kind == super::ActionKind::SetFact);
        let facts = facts
            .into_iter()
            .flat_map(|facts| facts.keys())
            .filter_map(Value::as_str)
            .filter(|key| *key != "cacheable");
        facts.map(Name::new).chain(self.register).chain(self.projections.iter().map(|(name, _)| *name))
    }

    /// What reports call it.
    pub fn title(&self) -> &str {
        self.name().unwrap_or(&self.action.short_name)
    }
}

fn variable_name(node: &Node, dialect: &Dialect) -> Result<Name> {
    let Some(name) = node.as_str().filter(|name| Name::is_valid(name)) else {
        return Err(invalid("`register` takes a variable's name", &node.span).help("use letters, digits and `_`"));
    };
    grammar::check_variable_name(name, dialect).at(&node.span)?;
    Ok(Name::new(name))
}

/// An include takes few keywords, since they would be its own and not those of the tasks that it brings in.
fn check_include_keywords(task: &Node, module: &Node, action: &Action, dialect: &Dialect) -> Result<()> {
    for (key, _) in task.entries() {
        let word = key.as_str().unwrap_or_default();
        if key.span == module.span && word != "local_action" || word == "listen" || word.starts_with("with_") {
            continue;
        }
        let title = format!("`{}`", action.short_name);
        grammar::check_word("include", &title, key, dialect).map_err(|error| {
            let import = action.short_name.replace("include", "import");
            let way = if grammar::takes("block", word, dialect) { "put it under `apply`, or " } else { "" };
            error.help(format!("{way}use `{import}`"))
        })?;
    }
    Ok(())
}

fn first_key(node: &Node) -> &Span {
    node.entries().first().map_or(&node.span, |(key, _)| &key.span)
}

fn two_modules(first: &Node, second: &Node) -> Error {
    let is_typo = |key: &&Node| keywords::intended(key.span.text(), OWN_KEYWORDS).is_some();
    if let Some(typo) = [second, first].into_iter().find(is_typo) {
        return keywords::not_a_keyword(typo, "a task", OWN_KEYWORDS);
    }
    let (module, word) = (first.span.text(), second.span.text());
    invalid(format!("this task has two modules, `{module}` and `{word}`"), &second.span)
        .help(format!("if `{word}` is an argument of `{module}`, indent it under that"))
}

impl Loop {
    fn parse(key: &Node, items: &Node, control: Option<&Node>) -> Result<Self> {
        let word = key.as_str().unwrap_or_default();
        if items.is_null() {
            return Err(invalid(format!("`{word}` needs a value"), &key.span));
        }
        let option = |name| control?.get(name).filter(|node| !node.is_null());
        Ok(Self {
            lookup: word.strip_prefix("with_").map(Rc::from),
            items: Setting::of(items),
            item_name: option("loop_var").map_or_else(|| "item".into(), Node::to_value),
            index_name: option("index_var").map(Node::to_value),
            label: option("label").map(Setting::of),
            extended: option("extended").map(Setting::of),
            lists_all_items: option("extended_allitems").map(Setting::of),
            break_when: option("break_when").map(Condition::list).unwrap_or_default(),
        })
    }
}
