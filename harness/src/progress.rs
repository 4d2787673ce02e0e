//! A progress line on the terminal, for runs that take over a second.

use std::io::{self, IsTerminal};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use kjinja_engine::text::printable;

const PATIENCE: Duration = Duration::from_secs(1);
const TEMPLATE: &str = "{spinner} {elapsed} [{bar:20}] {pos}/{len} runs  {wide_msg}";

/// Clears its line when dropped.
pub struct Progress {
    started: Instant,
    /// Hidden until the patience has run out.
    bar: ProgressBar,
    shown: OnceLock<()>,
}

impl Progress {
    /// `None` where nobody is watching.
    pub fn start(runs: usize) -> Option<Self> {
        io::stderr().is_terminal().then(|| {
            let bar = ProgressBar::hidden();
            bar.set_length(runs as u64);
            Self { started: Instant::now(), bar, shown: OnceLock::new() }
        })
    }

    pub fn task_started(&self, name: &str) {
        if self.started.elapsed() < PATIENCE {
            return;
        }
        self.shown.get_or_init(|| {
            if let Ok(style) = ProgressStyle::with_template(TEMPLATE) {
                self.bar.set_style(style.progress_chars("=> "));
            }
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        });
        self.bar.set_message(printable(name));
        self.bar.tick();
    }

    /// For work whose length is only guessed as it goes.
    pub fn advance(&self, runs: usize, expected: usize, state: &str) {
        self.bar.set_length(expected.max(runs) as u64);
        self.bar.set_position(runs as u64);
        self.task_started(state);
    }

    pub fn run_ended(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
