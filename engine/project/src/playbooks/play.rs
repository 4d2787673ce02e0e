//! Playbooks and their plays.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, Result, Span};
use kjinja_core::value::{Name, Value};
use kjinja_core::yaml::Node;
use kjinja_modules::builtin_name;

use super::keywords::{Holder, not_a_keyword};
use super::{Keywords, RoleMention, Setting, Steps, grammar, invalid, one_or_many, steps};

const OWN_KEYWORDS: &[&str] = &[
    "hosts",
    "gather_facts",
    "gather_subset",
    "gather_timeout",
    "fact_path",
    "vars_files",
    "vars_prompt",
    "roles",
    "handlers",
    "pre_tasks",
    "tasks",
    "post_tasks",
    "force_handlers",
    "max_fail_percentage",
    "serial",
    "strategy",
    "order",
    "user",
    "validate_argspec",
];
const PROMPT_KEYS: &[&str] =
    &["name", "prompt", "default", "private", "confirm", "encrypt", "salt", "salt_size", "unsafe"];

#[derive(Debug)]
pub struct Playbook {
    pub entries: Vec<PlaybookEntry>,
}

#[derive(Debug)]
pub enum PlaybookEntry {
    Play(Rc<Play>),
    Import { file: Setting, keywords: Box<Keywords> },
    Broken(Error),
}

#[derive(Debug)]
pub struct Play {
    pub span: Span,
    pub keywords: Keywords,
    pub hosts: Setting,
    pub gather_facts: Option<Setting>,
    pub gather_subset: Option<Setting>,
    pub force_handlers: Option<Setting>,
    pub max_fail_percentage: Option<Setting>,
    pub serial: Option<Setting>,
    pub strategy: Option<Setting>,
    pub order: Option<Setting>,
    /// Each entry lists alternatives, of which the first that exists is read.
    pub vars_files: Vec<Vec<Setting>>,
    pub prompts: Vec<Prompt>,
    pub roles: Vec<Rc<RoleMention>>,
    pub pre_tasks: Steps,
    pub tasks: Steps,
    pub post_tasks: Steps,
    pub handlers: Steps,
}

/// An entry of `vars_prompt`.
#[derive(Debug)]
pub struct Prompt {
    pub name: Name,
    pub default: Option<Value>,
    pub span: Span,
}

impl Playbook {
    pub(super) fn parse(node: &Node, dialect: &Dialect) -> Result<Self> {
        if node.items().is_empty() {
            let what = if node.is_list() || node.is_null() { "empty" } else { node.describe() };
            return Err(invalid(format!("a playbook must be a list of plays, but this is {what}"), &node.span));
        }
        Ok(Self {
            entries: node
                .items()
                .iter()
                .map(|item| PlaybookEntry::parse(item, dialect).unwrap_or_else(PlaybookEntry::Broken))
                .collect(),
        })
    }

    /// Whether a file of unknown purpose is meant as a playbook.
    pub fn looks_like_one(node: &Node) -> bool {
        node.items().iter().any(|item| item.get("hosts").is_some() || imported_file(item).is_some())
    }
}

fn imported_file(node: &Node) -> Option<&(Node, Node)> {
    node.entries().iter().find(|(key, _)| key.as_str().and_then(builtin_name) == Some("import_playbook"))
}

impl PlaybookEntry {
    fn parse(node: &Node, dialect: &Dialect) -> Result<Self> {
        if !node.is_map() {
            return Err(invalid(format!("a play must be a dict, but this is {}", node.describe()), &node.span));
        }
        if let Some((key, _)) = node.entries().iter().find(|(key, _)| key.as_str() == Some("include")) {
            return Err(
                invalid("a playbook cannot be brought in by `include`", &key.span).help("use `import_playbook`")
            );
        }
        let Some((import_key, file)) = imported_file(node) else {
            return Ok(Self::Play(Rc::new(Play::parse(node, dialect)?)));
        };
        let mut keywords = Keywords::default();
        for (key, value) in node.entries().iter().filter(|(key, _)| key.span != import_key.span) {
            let word = key.as_str().unwrap_or_default();
            grammar::check_word("import_playbook", "`import_playbook`", key, dialect)?;
            if word == "vars" && !value.is_map() && !(value.is_null() && dialect.imports_take_null_vars) {
                return Err(invalid("the `vars` of `import_playbook` must be a dict", &key.span));
            }
            keywords.take(if word == "vars" { Holder::Play } else { Holder::Role }, word, value)?;
        }
        grammar::check_values(node, dialect)?;
        if file.as_str().is_none() {
            return Err(invalid("`import_playbook` takes the name of one file", &file.span));
        }
        Ok(Self::Import { file: Setting::of(file), keywords: Box::new(keywords) })
    }
}

impl Play {
    /// A play that runs one role on every host.
    pub fn for_role(role: RoleMention) -> Self {
        let hosts = Setting { value: "all".into(), span: role.name.span.clone() };
        Self { roles: vec![Rc::new(role)], ..Self::empty(hosts) }
    }

    /// A play that only gathers facts.
    pub fn empty(hosts: Setting) -> Self {
        Self::on(hosts.span.clone(), hosts, Keywords::default())
    }

    fn on(span: Span, hosts: Setting, keywords: Keywords) -> Self {
        Self {
            span,
            keywords,
            hosts,
            gather_facts: None,
            gather_subset: None,
            force_handlers: None,
            max_fail_percentage: None,
            serial: None,
            strategy: None,
            order: None,
            vars_files: Vec::new(),
            prompts: Vec::new(),
            roles: Vec::new(),
            pre_tasks: Vec::new(),
            tasks: Vec::new(),
            post_tasks: Vec::new(),
            handlers: Vec::new(),
        }
    }

    fn parse(node: &Node, dialect: &Dialect) -> Result<Self> {
        let mut keywords = Keywords::default();
        for (key, value) in node.entries() {
            let word = key.as_str().map_or("", |word| if word == "user" { "remote_user" } else { word });
            if !OWN_KEYWORDS.contains(&word) && !keywords.take(Holder::Play, word, value)? {
                let error = not_a_keyword(key, "a play", OWN_KEYWORDS);
                let is_task = node.get("hosts").is_none() && error.help.is_none();
                return Err(if is_task { error.help("a file of tasks runs through a play or role") } else { error });
            }
            if key.as_str() != Some("user") {
                grammar::check_word("play", "a play", key, dialect)?;
            } else if node.get("remote_user").is_some() {
                return Err(invalid("this play has both `user` and `remote_user`", &key.span).help("remove `user`"));
            }
        }
        grammar::check_values(node, dialect)?;
        let setting = |name| node.get(name).and_then(Setting::given);
        let list = |name| node.get(name).map(one_or_many).unwrap_or_default().iter();
        let section =
            |name| node.get(name).map_or(Ok(Vec::new()), |list| steps::parse_list(list, &format!("`{name}`"), dialect));
        let hosts = setting("hosts").ok_or_else(|| invalid("this play has no `hosts`", &node.span))?;
        Ok(Self {
            gather_facts: setting("gather_facts"),
            gather_subset: setting("gather_subset"),
            force_handlers: setting("force_handlers"),
            max_fail_percentage: setting("max_fail_percentage"),
            serial: setting("serial"),
            strategy: setting("strategy"),
            order: setting("order"),
            vars_files: list("vars_files").map(|entry| one_or_many(entry).iter().map(Setting::of).collect()).collect(),
            prompts: list("vars_prompt").map(Prompt::parse).collect::<Result<_>>()?,
            roles: list("roles").map(|role| RoleMention::parse(role, dialect).map(Rc::new)).collect::<Result<_>>()?,
            pre_tasks: section("pre_tasks")?,
            tasks: section("tasks")?,
            post_tasks: section("post_tasks")?,
            handlers: section("handlers")?,
            ..Self::on(node.span.clone(), hosts, keywords)
        })
    }

    pub fn sections(&self) -> [&Steps; 4] {
        [&self.pre_tasks, &self.tasks, &self.post_tasks, &self.handlers]
    }
}

impl Prompt {
    fn parse(node: &Node) -> Result<Self> {
        let is_known = |key: &Node| key.as_str().is_some_and(|word| PROMPT_KEYS.contains(&word));
        if let Some((key, _)) = node.entries().iter().find(|(key, _)| !is_known(key)) {
            return Err(not_a_keyword(key, "an entry of `vars_prompt`", PROMPT_KEYS));
        }
        let name = node.get("name").and_then(Node::as_str);
        let name = name.ok_or_else(|| invalid("an entry of `vars_prompt` needs a `name`", &node.span))?;
        Ok(Self { name: Name::new(name), default: node.get("default").map(Node::to_value), span: node.span.clone() })
    }
}
