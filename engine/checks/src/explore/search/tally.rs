//! Adds up the coverage of the trials that the project accepted.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use kjinja_core::source::OrderBy;

use super::super::messages::{Blocked, FileLine, Observed};
use crate::report::{Blocker, Coverage, FileLines, Location, Reach, Unsupported};

#[derive(Default)]
pub(super) struct Tally {
    /// For each file and line, whether it was reached.
    lines: BTreeMap<String, BTreeMap<usize, bool>>,
    templates: BTreeSet<String>,
    unsupported: IndexMap<String, usize>,
    blocked: BTreeMap<FileLine, Blocked>,
}

impl Tally {
    pub fn add(&mut self, observed: &Observed) {
        let coverage = &observed.report.coverage;
        for FileLines { file, reached, missed } in &coverage.lines {
            let lines = self.lines.entry(file.clone()).or_default();
            lines.extend(reached.iter().map(|line| (*line, true)));
            missed.iter().for_each(|line| _ = lines.entry(*line).or_default());
        }
        self.templates.extend(observed.templates.iter().cloned());
        for Unsupported { what, count } in &coverage.unsupported {
            let most = self.unsupported.entry(what.clone()).or_default();
            *most = (*most).max(*count);
        }
        for blocked in &observed.blocked {
            if self.blocked.get(&blocked.task).is_none_or(|known| known.depth < blocked.depth) {
                self.blocked.insert(blocked.task.clone(), blocked.clone());
            }
        }
    }

    /// Of a trial that the project refused, only the task that did so counts.
    pub fn add_objector(&mut self, task: &Location) {
        self.lines.entry(task.file.clone()).or_default().insert(task.line, true);
    }

    fn tasks(&self) -> impl Iterator<Item = (&String, usize, bool)> {
        let files = self.lines.iter().filter(|(file, _)| !self.templates.contains(*file));
        files.flat_map(|(file, lines)| lines.iter().map(move |(line, is_reached)| (file, *line, *is_reached)))
    }

    pub fn coverage(&self, keeps_lines: bool) -> Coverage {
        let reach = |all: Vec<bool>| Reach { total: all.len(), reached: all.iter().filter(|it| **it).count() };
        let is_rendered = |file| self.lines.get(file).is_some_and(|lines| lines.get(&1) == Some(&true));
        let of_file = |(file, lines): (&String, &BTreeMap<usize, bool>)| {
            let (reached, missed) = lines.keys().partition(|line| lines[line]);
            FileLines { file: file.clone(), reached, missed }
        };
        Coverage {
            tasks: reach(self.tasks().map(|(_, _, is_reached)| is_reached).collect()),
            templates: reach(self.templates.iter().map(is_rendered).collect()),
            unsupported: self
                .unsupported
                .iter()
                .map(|(what, count)| Unsupported { what: what.clone(), count: *count })
                .collect(),
            lines: self.lines.iter().filter(|_| keeps_lines).map(of_file).collect(),
        }
    }

    /// Those that hold back the most tasks come first.
    pub fn blockers(&self) -> Vec<Blocker> {
        let mut blockers: IndexMap<String, Blocker> = IndexMap::new();
        for (file, line, _) in self.tasks().filter(|(_, _, is_reached)| !is_reached) {
            let never_met = Blocker { condition: None, file: file.clone(), line, tasks: 1 };
            let blocker = self.blocked.get(&(file.clone(), line)).map_or(never_met, |it| it.blocker.clone());
            let key = blocker.condition.clone().unwrap_or_else(|| file.clone());
            blockers.entry(key).and_modify(|known| known.tasks += 1).or_insert(blocker);
        }
        let mut blockers: Vec<_> = blockers.into_values().collect();
        blockers.order_by(|blocker| std::cmp::Reverse(blocker.tasks));
        blockers
    }
}
