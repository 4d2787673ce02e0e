//! Reads `--os` and `--fault`: each a name, and the hosts that get it.

use std::cell::RefCell;

use kjinja_core::source::{Result, bail};
use kjinja_project::inventory::{HostId, Inventory};
use rustc_hash::FxHashSet;

pub(super) struct Assignment<T> {
    text: String,
    choice: T,
    /// `None` stands for every host, those that the run adds too.
    hosts: Option<RefCell<FxHashSet<HostId>>>,
}

impl<T: Copy> Assignment<T> {
    /// Reads `NAME` or `NAME:HOSTS`.
    pub fn parse(text: &str, inventory: &Inventory, named: fn(&str) -> Result<T>) -> Result<Self> {
        let name = text.split(':').next().unwrap_or(text);
        let mut assignment = Self { text: text.to_owned(), choice: named(name.trim())?, hosts: None };
        if text.contains(':') {
            assignment.hosts = Some(RefCell::new(assignment.matching(inventory)?.into_iter().collect()));
        }
        Ok(assignment)
    }

    fn pattern(&self) -> &str {
        self.text.split_once(':').map_or("", |(_, pattern)| pattern.trim())
    }

    fn matching(&self, inventory: &Inventory) -> Result<Vec<HostId>> {
        if self.pattern().is_empty() { Ok(Vec::new()) } else { inventory.matching(self.pattern()) }
    }

    /// Takes a host that the run has added, if the pattern matches it.
    pub fn adopt(&self, host: HostId, inventory: &Inventory) -> Result<()> {
        if let Some(hosts) = &self.hosts
            && self.matching(inventory)?.contains(&host)
        {
            hosts.borrow_mut().insert(host);
        }
        Ok(())
    }

    /// Refuses a pattern that has matched no host so far.
    pub fn check_used(&self) -> Result<()> {
        if self.hosts.as_ref().is_some_and(|hosts| hosts.borrow().is_empty()) {
            bail!(Usage, "in `{}`, the pattern `{}` matches no host", self.text, self.pattern());
        }
        Ok(())
    }

    pub fn is_for_all(&self) -> bool {
        self.hosts.is_none()
    }

    pub fn choice_for(&self, host: HostId) -> Option<T> {
        self.hosts.as_ref().is_none_or(|hosts| hosts.borrow().contains(&host)).then_some(self.choice)
    }
}
