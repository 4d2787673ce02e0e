//! What is still to be reached or tried, and how wishes are packed into trials.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use indexmap::IndexMap;

use super::super::changes::{Changes, Knob, Names};
use super::super::messages::{Aim, GoalId, Progress, Wish};
use super::lessons::Lessons;
use crate::source::OrderBy;

/// More would cover more in a run, but be refused more often and take longer to shrink.
const MOST_CHANGES: usize = 32;
const MOST_WISHES_FOR_A_GOAL: usize = 8;
/// After so many trials have looked for a way to a goal, the others spare the time.
const MOST_STUDIES: u8 = 24;
/// Each refusal halves the trials that a wish joins, until it is alone.
const MOST_SETBACKS: u32 = MOST_CHANGES.ilog2() + 1;

#[derive(Default)]
struct Goal {
    waiting: VecDeque<Wish>,
    /// All that were ever waiting.
    offered: Vec<Changes>,
    /// Ways that are another shard's, whatever is added to them.
    passed_over: Vec<Changes>,
    studies: u8,
    attempts: u8,
    setbacks: u32,
}

/// Wishes that do not get in each other's way.
#[derive(Default)]
pub(super) struct Bundle {
    pub changes: Changes,
    pub wishes: Vec<Wish>,
    depends_on: Names,
}

impl Bundle {
    pub fn of(changes: Changes) -> Self {
        Self { changes, ..Self::default() }
    }

    /// Tells whether it fitted.
    fn add(&mut self, wish: &Wish, room: usize, lessons: &Lessons) -> bool {
        let disturbs = |changes: &Changes, other: &Changes, depends_on: &Names| {
            changes
                .iter()
                .any(|(knob, choice)| other.get(knob).map_or(depends_on.contains(knob.name()), |it| it != choice))
        };
        let added = wish.changes.keys().filter(|knob| !self.changes.contains_key(knob)).count();
        let is_for_refusal = |wish: &Wish| wish.aim == Aim::Refusal;
        if self
            .wishes
            .first()
            .is_some_and(|first| self.changes.len() + added > room || is_for_refusal(first) != is_for_refusal(wish))
            || disturbs(&self.changes, &wish.changes, &wish.depends_on)
            || disturbs(&wish.changes, &self.changes, &self.depends_on)
        {
            return false;
        }
        if added > 0 {
            let Some(changes) = lessons.complete(self.changes.overlaid(&wish.changes)) else { return false };
            self.changes = changes;
        }
        self.depends_on.extend(wish.depends_on.iter().cloned());
        self.wishes.push(wish.clone());
        true
    }
}

#[derive(Default)]
pub(super) struct Goals {
    open: IndexMap<GoalId, Goal>,
    met: BTreeSet<GoalId>,
    /// The wishes of trials that the project accepted, by their changes.
    accepted: IndexMap<Changes, Wish>,
}

fn shuffled<T>(items: impl Iterator<Item = T>, rng: &mut Rng) -> Vec<T> {
    // Drawing `usize`s would give another order in the browser.
    let mut keyed: Vec<_> = items.map(|item| (rng.u32(..), item)).collect();
    keyed.order_by(|(key, _)| *key);
    keyed.into_iter().map(|(_, item)| item).collect()
}

impl Goals {
    pub fn progress(&self) -> Progress {
        let is_provided_for = |goal: &Goal| {
            !goal.waiting.is_empty() || goal.offered.len() >= MOST_WISHES_FOR_A_GOAL || goal.studies >= MOST_STUDIES
        };
        let provided_for = self.open.iter().filter(|(_, goal)| is_provided_for(goal)).map(|(id, _)| *id).collect();
        Progress { met: self.met.clone(), provided_for }
    }

    pub fn offer(&mut self, wish: Wish) {
        let goal = self.open.entry(wish.goal).or_default();
        let is_known =
            goal.offered.contains(&wish.changes) || goal.passed_over.iter().any(|way| way.is_within(&wish.changes));
        if goal.offered.len() < MOST_WISHES_FOR_A_GOAL && !is_known {
            goal.offered.push(wish.changes.clone());
            goal.waiting.push_back(wish);
        }
    }

    /// Leaves a wish to another shard.
    pub fn pass_over(&mut self, wish: Wish) {
        self.open.entry(wish.goal).or_default().passed_over.push(wish.changes);
    }

    pub fn note_studied(&mut self, ids: &[GoalId]) {
        for goal in ids {
            let goal = self.open.entry(*goal).or_default();
            goal.studies = goal.studies.saturating_add(1);
        }
    }

    pub fn note_accepted(&mut self, wishes: Vec<Wish>, reached: &[GoalId]) {
        self.met.extend(reached);
        for wish in wishes {
            self.met.extend((!matches!(wish.aim, Aim::Task | Aim::Branch | Aim::Refusal)).then_some(wish.goal));
            self.open.entry(wish.goal).or_default().attempts += 1;
            if wish.aim != Aim::Refusal {
                self.accepted.entry(wish.changes.clone()).or_insert(wish);
            }
        }
    }

    /// The wishes get another try; those that were blamed, in smaller company.
    pub fn note_refused(&mut self, wishes: Vec<Wish>, is_blamed: impl Fn(&Wish) -> bool) {
        for wish in wishes {
            let goal = self.open.entry(wish.goal).or_default();
            goal.setbacks += u32::from(is_blamed(&wish));
            if goal.setbacks < MOST_SETBACKS {
                goal.waiting.push_front(wish);
            } else {
                goal.setbacks = 0;
            }
        }
    }

    /// Up to `count` trials for the goals that have waited longest.
    pub fn bundles(&mut self, count: usize, lessons: &Lessons, rng: &mut Rng) -> Vec<Bundle> {
        self.open.retain(|id, _| !self.met.contains(id));
        for goal in self.open.values_mut() {
            goal.waiting.retain(|wish| lessons.complete(wish.changes.clone()).is_some());
        }
        let mut queue = shuffled(self.open.values_mut().filter(|goal| !goal.waiting.is_empty()), rng);
        queue.order_by(|goal| (goal.attempts, goal.waiting.front().map(|wish| wish.aim)));
        let mut bundles = Vec::new();
        while bundles.len() < count && !queue.is_empty() {
            let (mut bundle, mut room) = (Bundle::default(), MOST_CHANGES);
            queue.retain_mut(|goal| {
                let Some(wish) = goal.waiting.front() else { return false };
                let own_room = room.min(if wish.aim == Aim::Fault { 0 } else { MOST_CHANGES >> goal.setbacks });
                let has_fitted = bundle.add(wish, own_room, lessons);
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
        let wishes = self.accepted.values().filter(|wish| takes_fault || !wish.changes.contains_key(&Knob::Fault));
        for wish in shuffled(wishes, rng) {
            bundle.add(wish, room, lessons);
        }
        Bundle::of(bundle.changes)
    }
}
