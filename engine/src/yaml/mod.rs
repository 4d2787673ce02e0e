//! YAML 1.1 as Ansible reads and writes it, with the place of every value, and vaults.
#![allow(unused_variables)]

mod node;

use std::rc::Rc;

pub(crate) use node::{Node, NodeKind};

use crate::config::Config;
use crate::source::{Budget, File, Files, Result, Span};
use crate::value::{Layer, Rung, Value};

/// One document, as Ansible reads a file or `-e`: as JSON if it is JSON, else as YAML. An empty file is null.
pub(crate) fn parse(file: &Rc<File>, budget: &Budget) -> Result<Node> {
    todo!()
}

/// YAML that is only data, such as a rendered file.
pub(crate) struct Documents {
    pub nodes: Vec<Node>,
    /// Each key that its map already had, with the earlier one.
    pub repeated_keys: Vec<(Span, Span)>,
}

/// Every document of another program's file: nothing is a template, and any tag is accepted.
pub(crate) fn parse_documents(file: &Rc<File>, budget: &Budget) -> Result<Documents> {
    todo!()
}

/// Every document of a text, as `from_yaml_all` reads it: nothing is a template, and only YAML's own tags are known.
pub(crate) fn load_all(text: &str, budget: &Budget) -> Result<Vec<Value>> {
    todo!()
}

/// The options of PyYAML's `dump`.
#[derive(Clone, Debug, Default)]
pub(crate) struct DumpOptions {
    pub indent: Option<i64>,
    pub width: Option<i64>,
    /// `None` writes only the innermost lists and dicts in brackets.
    pub default_flow_style: Option<bool>,
    /// One of `'`, `"`, `|` and `>`.
    pub default_style: Option<char>,
    pub sort_keys: bool,
    pub allow_unicode: bool,
    pub canonical: bool,
    pub explicit_start: bool,
    pub explicit_end: bool,
    /// Writes a list or dict that occurs twice as `&id001` and `*id001`.
    pub anchors: bool,
}

/// Writes a known value as `to_yaml` does.
pub(crate) fn dump(value: &Value, options: &DumpOptions, budget: &Budget) -> Result<String> {
    todo!()
}

pub(crate) struct Loader {
    pub files: Rc<Files>,
    pub merges: bool,
}

impl Loader {
    pub fn new(files: Rc<Files>, vault_ids: &[String], config: &Config) -> Result<Self> {
        todo!()
    }
    #[cfg(test)]
    pub fn for_test(files: &[(&str, &str)]) -> Self {
        todo!()
    }
    pub fn node(&self, path: &str) -> Result<Option<Rc<Node>>> {
        todo!()
    }
    pub fn layer(&self, path: &str, rung: Rung) -> Result<Rc<Layer>> {
        todo!()
    }
    pub fn text(&self, path: &str) -> Result<Option<Rc<File>>> {
        todo!()
    }
    pub fn decrypt(&self, envelope: &str) -> Result<Option<Rc<str>>> {
        todo!()
    }
    pub fn has_password(&self) -> bool {
        todo!()
    }
    pub fn vars_files(&self, folder: &str, name: &str) -> Result<Vec<String>> {
        todo!()
    }
    pub fn secrets(&self) -> Vec<Rc<str>> {
        todo!()
    }
    pub fn locked(&self) -> Vec<String> {
        todo!()
    }
}
