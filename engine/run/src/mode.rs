//! How a trace differs from a test.

/// A test checks all that it can, for any deploying machine. A trace does what Ansible would do on this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode {
    /// A failed host stops. Otherwise it goes on, and what the task would have set is unknown.
    pub stops_at_failure: bool,
    /// The environment and the files here are those of the deploying machine. Otherwise they are unknown.
    pub is_deploying_machine: bool,
    /// A `vars_prompt` is answered as it is without a terminal. Otherwise its answer is unknown.
    pub answers_prompts: bool,
    /// A change or a failure that only a real host could tell of is followed as code that may run.
    pub follows_possible_outcomes: bool,
    /// `no_log` makes a task's values secret. A trace is the exact record of a run, and hides only what vaults hold.
    pub honours_no_log: bool,
    /// A call's arguments and sources are held against its module. The recordings that a trace follows mock every module.
    pub judges_calls: bool,
}

impl Mode {
    pub const TEST: Self = Self {
        stops_at_failure: false,
        is_deploying_machine: false,
        answers_prompts: false,
        follows_possible_outcomes: true,
        honours_no_log: true,
        judges_calls: true,
    };
    pub const TRACE: Self = Self {
        stops_at_failure: true,
        is_deploying_machine: true,
        answers_prompts: true,
        follows_possible_outcomes: false,
        honours_no_log: false,
        judges_calls: false,
    };
}
