//! Lists of tasks and blocks.

use std::rc::Rc;

use kjinja_core::source::{Error, Result, Span};
use kjinja_core::yaml::Node;

use super::keywords::{Holder, not_a_keyword};
use super::{Keywords, Task, invalid};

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

pub(super) fn parse_list(node: &Node, what: &str) -> Result<Steps> {
    if !node.is_list() && !node.is_null() {
        let error = invalid(format!("{what} must be a list, but this is {}", node.describe()), &node.span);
        return Err(if node.is_map() { error.help("start each task with `- `") } else { error });
    }
    Ok(node.items().iter().map(|item| parse_step(item).unwrap_or_else(Step::Broken)).collect())
}

fn parse_step(node: &Node) -> Result<Step> {
    if !node.is_map() {
        return Err(invalid(format!("a task must be a dict, but this is {}", node.describe()), &node.span));
    }
    if !SECTIONS.iter().any(|section| node.get(section).is_some()) {
        return Ok(Step::Task(Rc::new(Task::parse(node)?)));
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
    let section = |name| node.get(name).map_or(Ok(Vec::new()), |list| parse_list(list, &format!("`{name}`")));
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
