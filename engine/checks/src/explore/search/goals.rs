//! What is still to be reached or tried, and how proposals are packed into trials.

use std::collections::VecDeque;

use fastrand::Rng;
use indexmap::IndexMap;
use kjinja_core::source::{OrderBy, sorted_set};
use rustc_hash::FxHashSet;

use super::super::changes::{Changes, Names, Parameter};
use super::super::messages::{Aim, GoalId, GoalSet, Proposal, SearchProgress};
use super::lessons::Lessons;

/// More would cover more in a run, but be refused more often and take longer to shrink.
const MOST_CHANGES: usize = 32;
const MOST_WISHES_FOR_A_GOAL: usize = 8;
/// After so many trials have looked for a way to a goal, the others spare the time.
const MOST_STUDIES: u8 = 24;
/// Each refusal halves the trials that a proposal joins, until it is alone.
const MOST_SETBACKS: u32 = MOST_CHANGES.ilog2() + 1;

#[derive(Default)]
struct Goal {
    waiting: VecDeque<Proposal>,
    /// All that were ever waiting.
    offered: Vec<Changes>,
    /// Ways that are another shard's, whatever is added to them.
    passed_over: Vec<Changes>,
    studies: u8,
    attempts: u8,
    setbacks: u32,
}

/// Proposals that do not get in each other's way.
#[derive(Default)]
pub(super) struct Bundle {
    pub changes: Changes,
    pub proposals: Vec<Proposal>,
    depends_on: Names,
}

impl Bundle {
    pub fn of(changes: Changes) -> Self {
        Self { changes, ..Self::default() }
    }

    /// Tells whether it fitted.
    fn add(&mut self, proposal: &Proposal, room: usize, lessons: &Lessons) -> bool {
        let disturbs = |changes: &Changes, other: &Changes, depends_on: &Names| {
            changes.iter().any(|(parameter, choice)| {
                other.get(parameter).map_or(depends_on.contains(parameter.name()), |it| it != choice)
            })
        };
        let added = proposal.changes.keys().filter(|parameter| !self.changes.contains_key(parameter)).count();
        let is_for_refusal = |proposal: &Proposal| proposal.aim == Aim::Refusal;
        if self
            .proposals
            .first()
            .is_some_and(|first| self.changes.len() + added > room || is_for_refusal(first) != is_for_refusal(proposal))
            || disturbs(&self.changes, &proposal.changes, &proposal.depends_on)
            || disturbs(&proposal.changes, &self.changes, &self.depends_on)
        {
            return false;
        }
        if added > 0 {
            let Some(changes) = lessons.complete(self.changes.overlaid(&proposal.changes)) else { return false };
            self.changes = changes;
        }
        self.depends_on = &self.depends_on | &proposal.depends_on;
        self.proposals.push(proposal.clone());
        true
    }
}

#[derive(Default)]
pub(super) struct Goals {
    open: IndexMap<GoalId, Goal>,
    met: FxHashSet<GoalId>,
    /// The proposals of trials that the project accepted, by their changes.
    accepted: IndexMap<Changes, Proposal>,
}

fn shuffled<T>(items: impl Iterator<Item = T>, rng: &mut Rng) -> Vec<T> {
    // Drawing `usize`s would give another order in the browser.
    let mut keyed: Vec<_> = items.map(|item| (rng.u32(..), item)).collect();
    keyed.order_by(|(key, _)| *key);
    keyed.into_iter().map(|(_, item)| item).collect()
}

impl Goals {
    pub fn progress(&self) -> SearchProgress {
        let is_provided_for = |goal: &Goal| {
            !goal.waiting.is_empty() || goal.offered.len() >= MOST_WISHES_FOR_A_GOAL || goal.studies >= MOST_STUDIES
        };
        let provided_for = self.open.iter().filter(|(_, goal)| is_provided_for(goal)).map(|(id, _)| *id);
        SearchProgress {
            met: GoalSet(sorted_set(self.met.iter().copied())),
            provided_for: GoalSet(sorted_set(provided_for)),
        }
    }

    pub fn offer(&mut self, proposal: Proposal) {
        let goal = self.open.entry(proposal.goal).or_default();
        let is_known = goal.offered.contains(&proposal.changes)
            || goal.passed_over.iter().any(|way| way.is_within(&proposal.changes));
        if goal.offered.len() < MOST_WISHES_FOR_A_GOAL && !is_known {
            goal.offered.push(proposal.changes.clone());
            goal.waiting.push_back(proposal);
        }
    }

    /// Leaves a proposal to another shard.
    pub fn pass_over(&mut self, proposal: Proposal) {
        self.open.entry(proposal.goal).or_default().passed_over.push(proposal.changes);
    }

    pub fn note_studied(&mut self, ids: &[GoalId]) {
        for goal in ids {
            let goal = self.open.entry(*goal).or_default();
            goal.studies = goal.studies.saturating_add(1);
        }
    }

    pub fn note_accepted(&mut self, proposals: Vec<Proposal>, reached: &[GoalId]) {
        self.met.extend(reached);
        for proposal in proposals {
            self.met.extend((!matches!(proposal.aim, Aim::Task | Aim::Branch | Aim::Refusal)).then_some(proposal.goal));
            self.open.entry(proposal.goal).or_default().attempts += 1;
            if proposal.aim != Aim::Refusal {
                self.accepted.entry(proposal.changes.clone()).or_insert(proposal);
            }
        }
    }

    /// The proposals get another try; those that were blamed, in smaller company.
    pub fn note_refused(&mut self, proposals: Vec<Proposal>, is_blamed: impl Fn(&Proposal) -> bool) {
        for proposal in proposals {
            let goal = self.open.entry(proposal.goal).or_default();
            goal.setbacks += u32::from(is_blamed(&proposal));
            if goal.setbacks < MOST_SETBACKS {
                goal.waiting.push_front(proposal);
            } else {
                goal.setbacks = 0;
            }
        }
    }

    /// Up to `count` trials for the goals that have waited longest.
    pub fn bundles(&mut self, count: usize, lessons: &Lessons, rng: &mut Rng) -> Vec<Bundle> {
        self.open.retain(|id, _| !self.met.contains(id));
        for goal in self.open.values_mut() {
            goal.waiting.retain(|proposal| lessons.complete(proposal.changes.clone()).is_some());
        }
        let mut queue = shuffled(self.open.values_mut().filter(|goal| !goal.waiting.is_empty()), rng);
        queue.order_by(|goal| (goal.attempts, goal.waiting.front().map(|proposal| proposal.aim)));
        let mut bundles = Vec::new();
        while bundles.len() < count && !queue.is_empty() {
            let (mut bundle, mut room) = (Bundle::default(), MOST_CHANGES);
            queue.retain_mut(|goal| {
                let Some(proposal) = goal.waiting.front() else { return false };
                let own_room = room.min(if proposal.aim == Aim::Fault { 0 } else { MOST_CHANGES >> goal.setbacks });
                let has_fitted = bundle.add(proposal, own_room, lessons);
                if has_fitted {
                    room = own_room;
                    goal.waiting.pop_front();
                }
                !has_fitted
            });
            bundles.push(bundle);
        }
        bundles
    }

    /// A chance mix of changes that were accepted apart, for bugs that no condition points at.
    pub fn mix(&self, lessons: &Lessons, rng: &mut Rng) -> Bundle {
        let (mut bundle, room) = (Bundle::default(), 2 << rng.u32(..MOST_CHANGES.ilog2()));
        let takes_fault = rng.u32(..4) == 0;
        let proposals =
            self.accepted.values().filter(|proposal| takes_fault || !proposal.changes.contains_key(&Parameter::Fault));
        for proposal in shuffled(proposals, rng) {
            bundle.add(proposal, room, lessons);
        }
        Bundle::of(bundle.changes)
    }
}
