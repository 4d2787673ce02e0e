//! Reads `--os` and `--fault`: each a name, and the hosts that get it.

use kjinja_core::source::{Result, bail};
use kjinja_project::inventory::{HostId, Inventory};
use rustc_hash::FxHashSet;

pub(super) struct Assignment<T> {
    choice: T,
    /// `None` stands for every host, those that the run adds too.
    hosts: Option<FxHashSet<HostId>>,
}

impl<T: Copy> Assignment<T> {
    /// Reads `NAME` or `NAME:HOSTS`.
    pub fn parse(text: &str, inventory: &Inventory, named: fn(&str) -> Result<T>) -> Result<Self> {
        let Some((name, pattern)) = text.split_once(':') else {
            return Ok(Self { choice: named(text.trim())?, hosts: None });
        };
        let choice = named(name.trim())?;
        let hosts = if pattern.trim().is_empty() { Vec::new() } else { inventory.matching(pattern.trim())? };
        if hosts.is_empty() {
            bail!(Usage, "in `{text}`, the pattern `{pattern}` matches no host");
        }
        Ok(Self { choice, hosts: Some(hosts.into_iter().collect()) })
    }

    pub fn is_for_all(&self) -> bool {
        self.hosts.is_none()
    }

    pub fn choice_for(&self, host: HostId) -> Option<T> {
        self.hosts.as_ref().is_none_or(|hosts| hosts.contains(&host)).then_some(self.choice)
    }
}
