//! Lists of tasks and blocks.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, Result, Span};
use kjinja_core::yaml::Node;

use super::keywords::{Holder, not_a_keyword};
use super::{Keywords, Task, grammar, invalid};

const SECTIONS: &[&str] = &["block", "rescue", "always"];

pub type Steps = Vec<Step>;

#[derive(Debug)]
pub enum Step {
    Task(Rc<Task>),
    Block(Box<Block>),
    /// Ansible would refuse to load it.
    Broken(Error),
}

#[derive(Debug)]
pub struct Block {
    pub span: Span,
    pub keywords: Keywords,
    pub body: Steps,
    pub rescue: Steps,
    pub always: Steps,
}

impl Block {
    pub fn holds_a_block(&self) -> bool {
        self.body.iter().chain(&self.rescue).chain(&self.always).any(|step| matches!(step, Step::Block(_)))
    }
}

pub(super) fn parse_list(node: &Node, what: &str, dialect: &Dialect) -> Result<Steps> {
    if !node.is_list() && !node.is_null() {
        let error = invalid(format!("{what} must be a list, but this is {}", node.describe()), &node.span);
        return Err(if node.is_map() { error.help("start each task with `- `") } else { error });
    }
    // An entry without a value is passed over.
    Ok(node
        .items()
        .iter()
        .filter(|item| !item.is_null())
        .map(|item| parse_step(item, dialect).unwrap_or_else(Step::Broken))
        .collect())
}

fn parse_step(node: &Node, dialect: &Dialect) -> Result<Step> {
    if !node.is_map() {
        return Err(invalid(format!("a task must be a dict, but this is {}", node.describe()), &node.span));
    }
    if !SECTIONS.iter().any(|section| node.get(section).is_some()) {
        return Ok(Step::Task(Rc::new(Task::parse(node, dialect)?)));
    }
    let mut keywords = Keywords::default();
    for (key, value) in node.entries() {
        let word = key.as_str().unwrap_or_default();
        if !SECTIONS.contains(&word) && !keywords.take(Holder::Block, word, value)? {
            let error = not_a_keyword(key, "a block", SECTIONS);
            let is_loop = word == "loop" || word.starts_with("with_");
            return Err(if is_loop {
                error.help("move the tasks to a file, and loop over `include_tasks`")
            } else {
                error
            });
        }
    }
    grammar::check_values(node, dialect)?;
    let entries = SECTIONS.iter().filter_map(|section| node.get(section)).flat_map(Node::items);
    if let Some(empty) = entries.into_iter().find(|entry| entry.is_null()) {
        return Err(invalid("a task must be a dict, but this one is empty", &empty.span));
    }
    let section = |name| node.get(name).map_or(Ok(Vec::new()), |list| parse_list(list, &format!("`{name}`"), dialect));
    let (body, rescue, always) = (section("block")?, section("rescue")?, section("always")?);
    if body.is_empty() && !(rescue.is_empty() && always.is_empty()) {
        return Err(invalid("`rescue` and `always` need a `block` with tasks in it", &node.span));
    }
    Ok(Step::Block(Box::new(Block { span: node.span.clone(), keywords, body, rescue, always })))
}

/// Visits every task and every broken step, at any depth.
pub fn each_task<'a>(steps: &'a [Step], visit: &mut impl FnMut(Result<&'a Rc<Task>, &'a Error>)) {
    for step in steps {
        match step {
            Step::Task(task) => visit(Ok(task)),
            Step::Broken(error) => visit(Err(error)),
            Step::Block(block) => {
                for section in [&block.body, &block.rescue, &block.always] {
                    each_task(section, visit);
                }
            }
        }
    }
}
