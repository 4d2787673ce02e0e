//! What the project's own checks have taught: settings that it refuses, and settings that need others.

use super::super::changes::Changes;

#[derive(Default)]
pub(super) struct Lessons {
    refused: Vec<Changes>,
    /// Each with what must come with it.
    companions: Vec<(Changes, Changes)>,
}

impl Lessons {
    /// Tells whether that is news.
    pub fn learn(&mut self, blamed: &Changes, repair: Option<&Changes>) -> bool {
        fn add<T: PartialEq>(known: &mut Vec<T>, lesson: T) -> bool {
            let is_news = !known.contains(&lesson);
            known.extend(is_news.then_some(lesson));
            is_news
        }
        match repair {
            _ if blamed.is_empty() => false,
            Some(repair) => add(&mut self.companions, (blamed.clone(), repair.clone())),
            None => add(&mut self.refused, blamed.clone()),
        }
    }

    /// The changes with all that they need, or `None` if the project would refuse them.
    pub fn complete(&self, mut changes: Changes) -> Option<Changes> {
        // A companion is learned after the one that makes it necessary, so one pass is enough.
        for (cause, companion) in &self.companions {
            if cause.is_within(&changes) {
                changes = companion.overlaid(&changes);
            }
        }
        self.refused.iter().all(|refused| !refused.is_within(&changes)).then_some(changes)
    }
}
