//! Reads mocks, and finds the first one that answers a module call or a lookup.

use std::cell::Cell;

use kjinja_core::source::{Error, ErrorKind, Result, Span, Wildcard, one_of};
use kjinja_core::value::{Unknown, Value};
use kjinja_core::yaml::{Loader, Node, NodeKind};

use super::ModuleCall;

const FILE_KEYS: [&str; 2] = ["exact", "mocks"];
const RULE_KEYS: [&str; 6] = ["task", "module", "hosts", "args", "lookup", "result"];

#[derive(Default)]
pub(super) struct Mocks {
    /// Unmatched modules return `{changed: false}`, and fields that a rule leaves out are absent.
    pub is_exact: bool,
    rules: Vec<MockRule>,
}

struct MockRule {
    task: Globs,
    module: Globs,
    hosts: Globs,
    args: Vec<(String, Globs)>,
    lookup: Option<String>,
    result: Value,
    span: Span,
    has_answered: Cell<bool>,
}

/// Matches what any of its globs matches. A key that a rule leaves out matches everything.
struct Globs(Option<Vec<Wildcard>>);

impl Mocks {
    pub fn read(sources: &[String], loader: &Loader) -> Result<Self> {
        let mut mocks = Self::default();
        for source in sources {
            let path = loader.files.absolute(source);
            loader.files.allow(&path);
            let file = loader.node(&path)?.ok_or_else(|| {
                Error::new(ErrorKind::Vault, format!("the mocks in `{source}` are encrypted"))
                    .help("pass the password with `--vault-password-file`")
            })?;
            if !file.is_null() {
                mocks.add_file(&file)?;
            }
        }
        Ok(mocks)
    }

    fn add_file(&mut self, file: &Node) -> Result<()> {
        check_keys(file, "a file of mocks", &FILE_KEYS)?;
        if let Some(exact) = file.get("exact") {
            let Some(&Value::Bool(is_exact)) = exact.as_scalar() else {
                return Err(wrong_type(exact, "`exact`", "true or false"));
            };
            self.is_exact |= is_exact;
        }
        match file.get("mocks") {
            Some(rules) if !rules.is_list() && !rules.is_null() => Err(wrong_type(rules, "`mocks`", "a list")),
            rules => rules.into_iter().flat_map(Node::items).try_for_each(|rule| {
                self.rules.push(MockRule::read(rule)?);
                Ok(())
            }),
        }
    }

    pub fn module_result(&self, call: &ModuleCall) -> Option<&Value> {
        self.answer(|rule| rule.lookup.is_none() && rule.matches(call))
    }

    /// Whether some rule for the call's task holds only on certain hosts.
    pub fn names_hosts_for(&self, call: &ModuleCall) -> bool {
        let is_for_task =
            |rule: &&MockRule| rule.module.match_text(call.module) && rule.task.match_text(call.task_name);
        self.rules.iter().filter(|rule| rule.hosts.0.is_some()).any(|rule| is_for_task(&rule))
    }

    pub fn lookup_result(&self, name: &str) -> Option<&Value> {
        self.answer(|rule| rule.lookup.as_deref() == Some(short_name(name)))
    }

    fn answer(&self, matches: impl Fn(&MockRule) -> bool) -> Option<&Value> {
        let rule = self.rules.iter().find(|rule| matches(rule))?;
        rule.has_answered.set(true);
        Some(&rule.result)
    }

    /// The rules that have not answered anything.
    pub fn idle_rules(&self) -> impl Iterator<Item = &Span> {
        self.rules.iter().filter(|rule| !rule.has_answered.get()).map(|rule| &rule.span)
    }
}

impl MockRule {
    fn read(rule: &Node) -> Result<Self> {
        check_keys(rule, "a mock", &RULE_KEYS)?;
        let lacks_result = || Error::new(ErrorKind::Usage, "this mock has no `result`").at(&rule.span);
        let result = rule.get("result").ok_or_else(lacks_result)?;
        let lookup = rule.get("lookup").map(|name| name.as_str().ok_or_else(|| wrong_type(name, "`lookup`", "a name")));
        let lookup = lookup.transpose()?.map(|name| short_name(name).to_owned());
        if lookup.is_none() && !result.is_map() {
            return Err(wrong_type(result, "a module's `result`", "a dict"));
        }
        if let Some(args) = rule.get("args").filter(|args| !args.is_map()) {
            return Err(wrong_type(args, "`args`", "a dict"));
        }
        let args = rule.get("args").into_iter().flat_map(Node::entries);
        let args = args.map(|(name, globs)| Ok((plain(name).to_text(), Globs::read(Some(globs), |glob| glob)?)));
        Ok(Self {
            task: Globs::read(rule.get("task"), |glob| glob)?,
            module: Globs::read(rule.get("module"), short_name)?,
            hosts: Globs::read(rule.get("hosts"), |glob| glob)?,
            args: args.collect::<Result<_>>()?,
            lookup,
            result: plain(result),
            span: rule.span.clone(),
            has_answered: Cell::new(false),
        })
    }

    fn matches(&self, call: &ModuleCall) -> bool {
        let has_argument = |(name, globs): &(String, Globs)| {
            call.args.field(name).is_some_and(|value| globs.match_text(&value.to_text()))
        };
        self.module.match_text(call.module)
            && self.task.match_text(call.task_name)
            && self.hosts.match_text(call.host_name)
            && self.args.iter().all(has_argument)
    }
}

impl Globs {
    fn read(node: Option<&Node>, normalize: fn(&str) -> &str) -> Result<Self> {
        let Some(node) = node.filter(|node| !node.is_null()) else { return Ok(Self(None)) };
        let globs = if node.is_list() { node.items() } else { std::slice::from_ref(node) };
        let read = |glob: &Node| match glob.as_scalar() {
            Some(_) => Ok(Wildcard::new(normalize(&plain(glob).to_text()))),
            None => Err(wrong_type(glob, "a glob", "text")),
        };
        Ok(Self(Some(globs.iter().map(read).collect::<Result<_>>()?)))
    }

    fn match_text(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|globs| globs.iter().any(|glob| glob.matches(text)))
    }
}

fn short_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// A host's answer is data: nothing in it is a template.
fn plain(node: &Node) -> Value {
    match &node.kind {
        NodeKind::Scalar(value @ Value::Pending(_)) => {
            value.as_written().map_or_else(|| Unknown::new("mock", Some(node.span.clone())).into(), Value::from)
        }
        NodeKind::Scalar(value) => value.clone(),
        NodeKind::List(items) => items.iter().map(plain).collect(),
        NodeKind::Map(entries) => Value::dict(entries.iter().map(|(key, value)| (plain(key), plain(value))).collect()),
    }
}

fn check_keys(node: &Node, what: &str, allowed: &[&str]) -> Result<()> {
    if !node.is_map() {
        return Err(wrong_type(node, what, "a dict").help(format!("its keys are `{}`", allowed.join("`, `"))));
    }
    for (key, _) in node.entries() {
        let name = plain(key).to_text();
        if !allowed.contains(&name.as_str()) {
            let error = Error::new(ErrorKind::Usage, format!("{what} has no key `{name}`"));
            return Err(error.at(&key.span).help(one_of(&name, allowed)));
        }
    }
    Ok(())
}

fn wrong_type(node: &Node, what: &str, wanted: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("{what} must be {wanted}, but this is {}", node.describe())).at(&node.span)
}
