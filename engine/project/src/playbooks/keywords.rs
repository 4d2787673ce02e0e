//! The keywords that plays, roles, blocks and tasks share, and hand down to the tasks inside them.

use std::rc::Rc;

use kjinja_core::source::{Error, Result, Snippet, Span, near_miss};
use kjinja_core::value::{Layer, Rung, Value};
use kjinja_core::yaml::Node;

use super::{invalid, one_or_many};

/// What a keyword's value must be once it is templated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Flag,
    Integer,
    Number,
    Any,
}

macro_rules! keys {
    ($($key:ident $name:literal $shape:ident,)*) => {
        /// A keyword with one value, of which the innermost wins.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Key { $($key,)* }

        const KEYS: &[(Key, &str, Shape)] = &[$((Key::$key, $name, Shape::$shape),)*];
    };
}

keys! {
    AnyErrorsFatal "any_errors_fatal" Flag,
    Become "become" Flag,
    BecomeExe "become_exe" Any,
    BecomeFlags "become_flags" Any,
    BecomeMethod "become_method" Any,
    BecomeUser "become_user" Any,
    CheckMode "check_mode" Flag,
    Connection "connection" Any,
    Debugger "debugger" Any,
    Diff "diff" Flag,
    IgnoreErrors "ignore_errors" Flag,
    IgnoreUnreachable "ignore_unreachable" Flag,
    NoLog "no_log" Flag,
    Port "port" Integer,
    RemoteUser "remote_user" Any,
    RunOnce "run_once" Flag,
    Throttle "throttle" Integer,
    Timeout "timeout" Integer,
    DelegateFacts "delegate_facts" Flag,
    DelegateTo "delegate_to" Any,
    Notify "notify" Any,
    Async "async" Integer,
    Delay "delay" Number,
    Poll "poll" Integer,
    Retries "retries" Integer,
}

const GATHERED: &[&str] = &["name", "when", "tags", "vars", "environment", "module_defaults", "collections"];

impl Key {
    pub fn name(self) -> &'static str {
        KEYS[self as usize].1
    }

    pub fn shape(self) -> Shape {
        KEYS[self as usize].2
    }

    fn is_allowed_on(self, holder: Holder) -> bool {
        match self {
            Self::DelegateFacts | Self::DelegateTo => holder != Holder::Play,
            Self::Notify => matches!(holder, Holder::Block | Holder::Task),
            Self::Async | Self::Delay | Self::Poll | Self::Retries => holder == Holder::Task,
            _ => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Holder {
    Play,
    Role,
    Block,
    Task,
}

/// A value as written, with its place.
#[derive(Clone, Debug)]
pub struct Setting {
    pub value: Value,
    pub span: Span,
}

impl Setting {
    pub fn of(node: &Node) -> Self {
        Self { value: node.to_value(), span: node.span.clone() }
    }

    /// Nothing, for a keyword that is written without a value.
    pub fn given(node: &Node) -> Option<Self> {
        (!node.is_null()).then(|| Self::of(node))
    }
}

/// One entry of `when`, `failed_when`, `changed_when`, `until` or `that`.
#[derive(Clone, Debug)]
pub enum Condition {
    Expression(Rc<Snippet>),
    /// YAML read it as something other than text.
    Constant(Setting),
}

impl Condition {
    pub fn list(node: &Node) -> Vec<Self> {
        let parse = |node: &Node| node.snippet().map_or_else(|| Self::Constant(Setting::of(node)), Self::Expression);
        one_or_many(node).iter().map(parse).collect()
    }

    pub fn as_written(&self) -> Value {
        match self {
            Self::Expression(snippet) => snippet.text.clone().into(),
            Self::Constant(setting) => setting.value.clone(),
        }
    }

    pub fn span(&self) -> Option<&Span> {
        match self {
            Self::Expression(snippet) => snippet.span.as_ref(),
            Self::Constant(setting) => Some(&setting.span),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Keywords {
    pub name: Option<Setting>,
    pub settings: Vec<(Key, Setting)>,
    pub when: Vec<Condition>,
    pub tags: Vec<Setting>,
    pub vars: Option<Rc<Layer>>,
    pub environment: Vec<Setting>,
    pub module_defaults: Vec<Setting>,
    pub collections: Vec<Rc<str>>,
}

impl Keywords {
    /// Takes an entry if it is a shared keyword that `holder` may have.
    pub(super) fn take(&mut self, holder: Holder, key: &str, node: &Node) -> Result<bool> {
        match key {
            "name" => self.name = Setting::given(node),
            "when" if holder != Holder::Play => self.when = Condition::list(node),
            "tags" => self.tags = tags(node),
            "vars" => self.vars = variables(node, holder)?,
            "environment" => self.environment = one_or_many(node).iter().map(Setting::of).collect(),
            "module_defaults" => self.module_defaults = one_or_many(node).iter().map(Setting::of).collect(),
            "collections" => {
                self.collections = one_or_many(node).iter().filter_map(Node::as_str).map(Rc::from).collect();
            }
            _ => match KEYS.iter().find(|(known, name, _)| *name == key && known.is_allowed_on(holder)) {
                Some((known, ..)) => self.settings.extend(Setting::given(node).map(|setting| (*known, setting))),
                None => return Ok(false),
            },
        }
        Ok(true)
    }

    /// A map that holds nothing but a block's keywords, as `apply` does.
    pub(super) fn of_block(node: &Node) -> Result<Self> {
        let mut keywords = Self::default();
        for (key, value) in node.entries() {
            if !keywords.take(Holder::Block, key.as_str().unwrap_or_default(), value)? {
                return Err(not_a_keyword(key, "a block", &[]));
            }
        }
        Ok(keywords)
    }
}

fn tags(node: &Node) -> Vec<Setting> {
    match node.as_scalar() {
        Some(Value::Str(text)) => {
            text.split(',').map(|tag| Setting { value: tag.trim().into(), span: node.span.clone() }).collect()
        }
        _ => one_or_many(node).iter().map(Setting::of).collect(),
    }
}

/// `vars` is a dict, or in older playbooks a list of dicts.
fn variables(node: &Node, holder: Holder) -> Result<Option<Rc<Layer>>> {
    let rung = match holder {
        Holder::Play => Rung::PlayVars,
        Holder::Role => Rung::RoleVars,
        Holder::Block => Rung::BlockVars,
        Holder::Task => Rung::TaskVars,
    };
    let mut layer = Layer::default();
    for part in one_or_many(node) {
        layer.definitions.extend(part.to_layer(rung)?.definitions);
    }
    Ok((!layer.is_empty()).then(|| Rc::new(layer)))
}

/// The keyword that `key` may be a typo of.
pub(super) fn intended(key: &str, own: &[&'static str]) -> Option<&'static str> {
    near_miss(key, own.iter().chain(GATHERED).copied().chain(KEYS.iter().map(|(_, name, _)| *name)))
}

pub(super) fn not_a_keyword(key: &Node, holder: &str, own: &[&'static str]) -> Error {
    let word = key.span.text();
    let error = invalid(format!("`{word}` is not a keyword of {holder}"), &key.span);
    match intended(word, own) {
        Some(keyword) => error.help(format!("did you mean `{keyword}`?")),
        None => error,
    }
}
