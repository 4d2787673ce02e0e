//! Bounds on size and work, so that no input can hang a run or exhaust its memory.

use std::cell::{Cell, RefCell};

use serde::{Deserialize, Serialize};

use super::{Error, ErrorKind, Result};
use crate::value::Growth;

macro_rules! limits {
    ($($field:ident $flag:literal = $default:expr, $about:literal;)*) => {
        /// Bounds on a run, set well above what real projects need.
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
        pub struct Limits { $(pub $field: u64,)* }

        impl Default for Limits {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Limits {
            /// Each limit's name, its value and what it counts.
            pub fn list(&self) -> Vec<(&'static str, u64, &'static str)> {
                vec![$(($flag, self.$field, $about),)*]
            }

            /// Changes a limit. Returns false if none has that name.
            pub fn set(&mut self, name: &str, value: u64) -> bool {
                match name {
                    $($flag => self.$field = value,)*
                    _ => return false,
                }
                true
            }
        }

        impl Budget {
            $(
                #[doc = concat!("Refuses more than the allowed ", $about, ".")]
                #[inline]
                pub fn $field(&self, amount: usize) -> Result<()> {
                    let limit = self.limits.$field;
                    if amount as u64 > limit { Err(refusal($flag, $about, limit)) } else { Ok(()) }
                }
            )*
        }
    };
}

limits! {
    file_size "file-size" = 32 << 20, "bytes in one file";
    nesting "nesting" = 100, "levels of nesting in YAML, Jinja or a value";
    yaml_nodes "yaml-nodes" = 2_000_000, "YAML nodes in one file, with aliases expanded";
    include_depth "include-depth" = 100, "includes, imports or roles inside one another";
    items "items" = 1_000_000, "items in one list, loop or range";
    text_size "text-size" = 32 << 20, "bytes in one piece of text";
    integer_bits "integer-bits" = 65_536, "bits in one integer";
    hosts "hosts" = 100_000, "hosts in an inventory";
    regex_steps "regex-steps" = 1_000_000, "backtracking steps in one regular expression match";
    archive_size "archive-size" = 256 << 20, "bytes in an archive, packed or unpacked";
    work "work" = 16_000_000, "steps of evaluation, plus a sixteenth of that for each host";
}

/// The bytes of text that count as one step. An item of a list takes about as many, so `work` bounds memory too.
pub const BYTES_PER_STEP: usize = 32;

#[cold]
fn refusal(flag: &str, about: &str, limit: u64) -> Error {
    Error::new(ErrorKind::Limit, format!("past the `{flag}` limit of {limit} {about}"))
        .help(format!("if this input is sound, raise the limit with `--max {flag}=N`"))
}

/// The limits of one run, and how much of its work is done.
#[derive(Debug, Default)]
pub struct Budget {
    pub limits: Limits,
    pub growth: Growth,
    spent: Cell<u64>,
    /// The steps that do not count against the limit while the present task runs.
    excused: Cell<u64>,
    shares: RefCell<HostShares>,
    depth: Cell<usize>,
}

/// The work that hosts add to the limit. No host can use another's share.
#[derive(Debug, Default)]
struct HostShares {
    /// What is left of each host's share.
    left: Vec<u64>,
    /// What the shares have paid for.
    paid: u64,
    /// For what is done once, but takes longer in a larger inventory.
    common: u64,
    /// The host of the present task.
    host: Option<usize>,
    task_start: u64,
}

/// One level of recursion, given back when dropped.
pub struct Level<'a>(&'a Cell<usize>);

impl Drop for Level<'_> {
    fn drop(&mut self) {
        self.0.set(self.0.get() - 1);
    }
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self { limits, ..Self::default() }
    }

    /// Counts steps: one for a loop turn, call or task, and one for each item that an operation builds.
    #[inline]
    pub fn spend(&self, steps: usize) -> Result<()> {
        self.spent.set(self.spent.get().saturating_add(steps as u64));
        self.work(self.spent.get().saturating_sub(self.excused.get()).try_into().unwrap_or(usize::MAX))
    }

    /// Counts text that is read or built.
    pub fn spend_on_text(&self, bytes: usize) -> Result<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Counts one piece of text that is about to be built.
    pub fn allow_text(&self, bytes: usize) -> Result<()> {
        self.text_size(bytes).and_then(|()| self.spend_on_text(bytes))
    }

    /// Refuses a value that it would take over an eighth of the work to write out once, or half with many hosts.
    pub fn allow_weight(&self, weight: usize) -> Result<()> {
        let steps = (weight as u64).saturating_mul(8);
        if steps <= self.limits.work {
            return Ok(());
        }
        let hosts = self.shares.borrow().left.len().min(48) as u64;
        let granted = (self.limits.work / 16).saturating_mul(hosts);
        self.work(steps.saturating_sub(granted).try_into().unwrap_or(usize::MAX))
    }

    /// Refuses to keep more than one task could build.
    pub fn allow_kept(&self, steps: usize) -> Result<()> {
        if steps as u64 <= self.limits.work {
            return Ok(());
        }
        Err(refusal("work", "steps, with the values and files that the hosts keep", self.limits.work))
    }

    /// Counts the steps of work that can be left out, unless they would use the second half of the limit.
    pub fn spend_if_plentiful(&self, steps: u64) -> bool {
        let spent = self.spent.get().saturating_add(steps);
        let is_plentiful = spent.saturating_sub(self.excused.get()) <= self.limits.work / 2;
        if is_plentiful {
            self.spent.set(spent);
        }
        is_plentiful
    }

    pub fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// Larger inventories need more work.
    pub fn grant_for_hosts(&self, hosts: usize) {
        let mut shares = self.shares.borrow_mut();
        if hosts > shares.left.len() {
            shares.left.resize(hosts, self.limits.work / 16);
            shares.common = (self.limits.work / 512).saturating_mul(hosts.min(4096) as u64);
        }
    }

    /// The steps from here on are a host's. Whatever is granted, one task gets no more than the limit itself.
    pub fn start_task(&self, host: usize) {
        let shares = &mut *self.shares.borrow_mut();
        let spent = self.spent.get();
        if let Some(left) = shares.host.and_then(|host| shares.left.get_mut(host)) {
            let paid = (spent - shares.task_start).min(*left);
            *left -= paid;
            shares.paid += paid;
        }
        shares.host = Some(host);
        shares.task_start = spent;
        let own = shares.left.get(host).copied().unwrap_or(0);
        self.excused.set(spent.min(shares.paid.saturating_add(shares.common).saturating_add(own)));
    }

    pub fn spent_on_task(&self) -> usize {
        (self.spent.get() - self.shares.borrow().task_start).try_into().unwrap_or(usize::MAX)
    }

    /// Enters a macro, an included template or a variable's template. All share one stack, so all share one count.
    pub fn descend(&self) -> Result<Level<'_>> {
        self.nesting(self.depth.get() + 1)?;
        self.depth.set(self.depth.get() + 1);
        Ok(Level(&self.depth))
    }
}
