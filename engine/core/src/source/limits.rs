//! Bounds on size and work, so that no input can hang a run or exhaust its memory.

use std::cell::Cell;

use serde::{Deserialize, Serialize};

use super::{Error, ErrorKind, Result};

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
    spent: Cell<u64>,
    granted: Cell<u64>,
    depth: Cell<usize>,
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
        self.work(self.spent.get().saturating_sub(self.granted.get()).try_into().unwrap_or(usize::MAX))
    }

    /// Counts text that is read or built.
    pub fn spend_on_text(&self, bytes: usize) -> Result<()> {
        self.spend(bytes / BYTES_PER_STEP)
    }

    /// Counts one piece of text that is about to be built.
    pub fn allow_text(&self, bytes: usize) -> Result<()> {
        self.text_size(bytes).and_then(|()| self.spend_on_text(bytes))
    }

    /// Refuses a value that it would take over an eighth of all the work to write out once.
    pub fn allow_weight(&self, weight: usize) -> Result<()> {
        self.work(weight.saturating_mul(8).saturating_sub(self.granted.get().try_into().unwrap_or(usize::MAX)))
    }

    /// Counts the steps of work that can be left out, unless they would use the second half of the limit.
    pub fn spend_if_plentiful(&self, steps: u64) -> bool {
        let spent = self.spent.get().saturating_add(steps);
        let is_plentiful = spent.saturating_sub(self.granted.get()) <= self.limits.work / 2;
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
        self.granted.set((self.limits.work / 16).saturating_mul(hosts as u64));
    }

    /// Enters a macro, an included template or a variable's template. All share one stack, so all share one count.
    pub fn descend(&self) -> Result<Level<'_>> {
        self.nesting(self.depth.get() + 1)?;
        self.depth.set(self.depth.get() + 1);
        Ok(Level(&self.depth))
    }
}
