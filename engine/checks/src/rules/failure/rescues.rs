//! Follows failures into their `rescue`. One that ends in a `fail` of its own has rescued nothing.

use kjinja_core::source::{ErrorKind, Span};
use kjinja_project::inventory::HostId;
use kjinja_run::executor::{BlockSection, Failure, Handling};
use kjinja_run::vars::Doubts;
use rustc_hash::FxHashMap;

use crate::report::Severity;
use crate::rules::Rule;

/// A failure that a `rescue` is to catch.
pub(super) struct Caught {
    pub rule: &'static Rule,
    pub span: Option<Span>,
    /// What it would count as without the `rescue`.
    pub severity: Severity,
}

#[derive(Default)]
struct OpenBlock {
    caught: Vec<Caught>,
    /// Set once the `rescue` runs: under how many unknown conditions it started.
    rescue_doubts: Option<usize>,
}

/// For each host, the blocks with a `rescue` that it is in, outermost first.
#[derive(Default)]
pub(super) struct Rescues(FxHashMap<HostId, Vec<OpenBlock>>);

fn count(doubts: Option<&Doubts>) -> usize {
    doubts.map_or(0, |doubts| doubts.conditions.len())
}

impl Rescues {
    pub fn enter(&mut self, host: HostId, section: BlockSection, doubts: Option<&Doubts>) {
        let blocks = self.0.entry(host).or_default();
        match section {
            BlockSection::Body => blocks.push(OpenBlock::default()),
            BlockSection::Rescue => {
                if let Some(block) = blocks.last_mut() {
                    block.rescue_doubts = Some(count(doubts));
                }
            }
            BlockSection::End => drop(blocks.pop()),
        }
    }

    pub fn catch(&mut self, host: HostId, caught: Caught) {
        let mut blocks = self.0.entry(host).or_default().iter_mut().rev();
        if let Some(block) = blocks.find(|block| block.rescue_doubts.is_none()) {
            block.caught.push(caught);
        }
    }

    /// The failures that this one merely passes on: it is a `fail` or `assert` that their `rescue` always comes to.
    pub fn passed_on_by(&mut self, failure: &Failure<'_>) -> Vec<Caught> {
        if failure.error.kind != ErrorKind::Assertion || failure.handling == Handling::Ignored {
            return Vec::new();
        }
        let block = failure.at.and_then(|at| self.0.get_mut(&at.host)?.last_mut());
        match block {
            Some(block) if block.rescue_doubts == Some(count(failure.doubts)) => std::mem::take(&mut block.caught),
            _ => Vec::new(),
        }
    }
}
