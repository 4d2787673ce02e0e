//! Counts the memory that a run keeps from task to task.
//!
//! More hosts may do more work, but what their tasks leave behind must still fit into one machine.

use kjinja_core::source::{Budget, Result};
use kjinja_core::value::{Name, Value};
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashMap;

/// The steps that a variable takes besides its value.
const VARIABLE_SIZE: usize = 4;
/// The part of the `work` limit that each host may keep by itself.
const OWN_PART: u64 = 1024;

#[derive(Default)]
struct OfHost {
    variables: FxHashMap<Name, usize>,
    /// Those and all else together.
    total: usize,
}

/// All sizes are in steps of work.
#[derive(Default)]
pub(crate) struct Holdings {
    hosts: FxHashMap<HostId, OfHost>,
    /// What the hosts keep beyond their own parts.
    shared: usize,
}

impl Holdings {
    /// Counts a variable in place of its earlier value.
    pub fn set(&mut self, host: HostId, name: Name, value: &Value, budget: &Budget) -> Result<()> {
        let size = self.hosts.entry(host).or_default().variables.entry(name).or_default();
        let before = *size;
        // What neither this task nor the earlier value has built is shared with something that is counted already.
        let now = VARIABLE_SIZE + value.holds().weight().min(before.saturating_add(budget.spent_on_task()));
        *size = now;
        self.exchange(host, before, now, budget)
    }

    /// Counts `added` in place of `freed`.
    pub fn exchange(&mut self, host: HostId, freed: usize, added: usize, budget: &Budget) -> Result<()> {
        let own = usize::try_from(budget.limits.work / OWN_PART).unwrap_or(usize::MAX);
        let total = &mut self.hosts.entry(host).or_default().total;
        self.shared -= total.saturating_sub(own);
        *total = *total - freed + added;
        self.shared += total.saturating_sub(own);
        if added > freed { budget.allow_kept(self.shared) } else { Ok(()) }
    }

    pub fn forget_variables(&mut self, host: HostId, budget: &Budget) {
        let variables = self.hosts.get_mut(&host).map(|held| std::mem::take(&mut held.variables));
        // Only growth is ever refused.
        let _ = self.exchange(host, variables.unwrap_or_default().values().sum(), 0, budget);
    }
}
