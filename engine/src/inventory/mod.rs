//! Hosts, groups and their variables, from every kind of source.
#![allow(unused_variables)]

use std::rc::Rc;

use crate::config::Config;
use crate::source::{Files, Result, Snippet};
use crate::value::{Layer, Value};
use crate::yaml::Loader;

/// Dense, from 0. The implicit localhost has one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct HostId(pub u32);

impl HostId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Evaluates Jinja for the `constructed` plugin, on one host's variables (weakest layer first).
pub(crate) trait Evaluator {
    /// The value of `{{ expression }}`, typed as the dialect types a template's result. Undefined is an error.
    fn expression(&self, expression: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value>;

    /// The value of a templated string.
    fn string(&self, template: &Rc<Snippet>, layers: &[Rc<Layer>]) -> Result<Value>;
}

#[derive(Clone)]
pub(crate) struct Inventory {
    /// As `ansible_inventory_sources` lists them: absolute paths, or host lists.
    pub sources: Vec<String>,
    /// What was not run, such as `inventory script hosts.py`.
    pub unsupported: Vec<String>,
    /// Set when a script, plugin or locked vault may set any name. It is in every host's layers too.
    pub unread: Option<Rc<crate::value::Unknown>>,
}

impl Inventory {
    /// `sources` are as the user typed them, and are allowed here. With none, the configuration's are read.
    pub fn load(sources: &[String], loader: &Loader, config: &Config, evaluator: &dyn Evaluator) -> Result<Self> {
        todo!()
    }
    /// One more than the largest [`HostId`].
    pub fn host_count(&self) -> usize {
        todo!()
    }
    pub fn name(&self, host: HostId) -> &Rc<str> {
        todo!()
    }
    /// `inventory_hostname_short`.
    pub fn short_name(&self, host: HostId) -> &str {
        todo!()
    }
    /// `localhost`, `127.0.0.1` and `::1` find the implicit localhost.
    pub fn find(&self, name: &str) -> Option<HostId> {
        todo!()
    }
    /// In order of first mention, without the implicit localhost.
    pub fn hosts(&self) -> impl Iterator<Item = HostId> + '_ {
        std::iter::empty()
    }
    pub fn localhost(&self) -> HostId {
        todo!()
    }
    pub fn is_implicit(&self, host: HostId) -> bool {
        todo!()
    }
    /// The hosts of a pattern, whatever the limit. Join a list of patterns with commas.
    pub fn matching(&self, pattern: &str) -> Result<Vec<HostId>> {
        todo!()
    }
    /// The hosts of a pattern that `--limit` leaves.
    pub fn matching_within_limit(&self, pattern: &str) -> Result<Vec<HostId>> {
        todo!()
    }
    /// Sets `--limit`. It is an error if no host is left.
    pub fn limit(&mut self, text: &str, files: &Files) -> Result<()> {
        todo!()
    }
    pub fn groups(&self) -> Value {
        todo!()
    }
    pub fn group_names(&self, host: HostId) -> Value {
        todo!()
    }
    pub fn layers(&self, host: HostId, playbook_dir: &str, loader: &Loader) -> Result<Vec<Rc<Layer>>> {
        todo!()
    }
    pub fn group_layers(&self, group: &str, playbook_dir: &str, loader: &Loader) -> Result<Vec<Rc<Layer>>> {
        todo!()
    }
    /// `add_host`. `name` may end in `:port`. Also tells whether anything changed.
    pub fn add_host(&mut self, name: &str, groups: &[&str], variables: Layer) -> Result<(HostId, bool)> {
        todo!()
    }
    /// `group_by`; spaces in the names become dashes. Tells whether anything changed.
    pub fn add_to_group(&mut self, host: HostId, group: &str, parents: &[&str]) -> Result<bool> {
        todo!()
    }
    /// The `group_vars` and `host_vars` folders that were found so far.
    pub fn vars_folders(&self) -> Vec<String> {
        todo!()
    }
}
