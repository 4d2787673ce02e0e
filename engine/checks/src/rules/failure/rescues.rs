//! Follows failures into their `rescue`. One that ends in a `fail` of its own has rescued nothing.

use kjinja_core::source::{ErrorKind, Span};
use kjinja_core::value::Name;
use kjinja_project::inventory::HostId;
use kjinja_run::executor::{BlockSection, Handling, TaskFailure};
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
    /// The unknown conditions that hold once the `rescue` runs: its own, and those of the failures that led there.
    assumed: Vec<Name>,
    is_in_rescue: bool,
}

/// For each host, the blocks with a `rescue` that it is in, outermost first.
#[derive(Default)]
pub(super) struct Rescues(FxHashMap<HostId, Vec<OpenBlock>>);

fn conditions(doubts: Option<&Doubts>) -> &[Name] {
    doubts.map_or(&[], |doubts| &doubts.conditions)
}

impl Rescues {
    pub fn enter(&mut self, host: HostId, section: BlockSection, doubts: Option<&Doubts>) {
        let blocks = self.0.entry(host).or_default();
        match section {
            BlockSection::Body => blocks.push(OpenBlock::default()),
            BlockSection::Rescue => {
                if let Some(block) = blocks.last_mut() {
                    block.is_in_rescue = true;
                    block.assumed.extend(conditions(doubts));
                }
            }
            BlockSection::End => drop(blocks.pop()),
        }
    }

    pub fn catch(&mut self, host: HostId, caught: Caught, doubts: Option<&Doubts>) {
        let mut blocks = self.0.entry(host).or_default().iter_mut().rev();
        if let Some(block) = blocks.find(|block| !block.is_in_rescue) {
            block.caught.push(caught);
            block.assumed.extend(conditions(doubts));
        }
    }

    /// The failures that this one merely passes on: it is a `fail` or `assert` that their `rescue` always comes to.
    pub fn passed_on_by(&mut self, failure: &TaskFailure<'_>) -> Vec<Caught> {
        if failure.error.kind != ErrorKind::Assertion || failure.handling == Handling::Ignored {
            return Vec::new();
        }
        let Some(block) = failure.at.and_then(|at| self.0.get_mut(&at.host)?.last_mut()) else { return Vec::new() };
        let always_comes = conditions(failure.doubts).iter().all(|condition| block.assumed.contains(condition));
        if block.is_in_rescue && always_comes { std::mem::take(&mut block.caught) } else { Vec::new() }
    }
}
