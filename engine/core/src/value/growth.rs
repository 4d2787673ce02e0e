//! Lets a list or dict grow by an entry at a time without being copied each time.
//!
//! Values never change, so `all + [item]` in a loop would copy ever more. But a stage from a few turns ago is soon held
//! by nobody, and lacks only a few entries: it is brought up to date, and becomes the next one.

use std::cell::RefCell;
use std::rc::Rc;

use super::{Dict, Holds, List, ListKind, Map, Value};
use crate::source::{Budget, Result};

/// A smaller value is simply copied.
const SMALLEST: usize = 64;
/// With more new entries, a value is not growing step by step.
const LARGEST_STEP: usize = 16;
/// More than a run's memory of results holds on to.
const MOST_STAGES: usize = 8;
/// How many values can grow side by side.
const MOST_LINES: usize = 4;

#[derive(Debug)]
struct Stage {
    value: Value,
    /// Of a dict: the keys that were set since the stage before.
    keys: Vec<Value>,
}

/// The last stages of the values that have grown most recently.
#[derive(Debug, Default)]
pub struct Growth {
    lines: RefCell<Vec<Vec<Stage>>>,
}

fn is_unused(stage: &Stage) -> bool {
    match &stage.value {
        Value::List(list) => Rc::strong_count(list) == 1,
        Value::Dict(dict) => Rc::strong_count(dict) == 1,
        _ => false,
    }
}

impl Growth {
    /// Whether it pays to grow a value of this length by so many entries.
    pub fn suits(length: usize, added: usize) -> bool {
        length >= SMALLEST && added <= LARGEST_STEP
    }

    /// Whether a value has just grown, which has counted its work.
    pub fn has_made(&self, value: &Value) -> bool {
        self.lines.borrow().last().and_then(|line| line.last()).is_some_and(|stage| stage.value.is_same(value))
    }

    /// The newest stage before `value` that nobody holds, and the stages after that one.
    fn take(&self, value: &Value) -> (Option<Value>, Vec<Stage>) {
        let mut lines = self.lines.borrow_mut();
        let ends_in_value = |line: &Vec<Stage>| line.last().is_some_and(|stage| stage.value.is_same(value));
        let Some(index) = lines.iter().position(ends_in_value) else { return (None, Vec::new()) };
        let mut line = lines.remove(index);
        let spare = line.iter().rposition(is_unused).and_then(|last| line.drain(..=last).next_back());
        (spare.map(|stage| stage.value), line)
    }

    fn keep(&self, mut line: Vec<Stage>, value: &Value, keys: Vec<Value>) {
        // These may hold the run that holds them.
        if value.holds().any(Holds::OBJECT | Holds::UNDEFINED) {
            return;
        }
        if line.len() == MOST_STAGES {
            line.remove(0);
        }
        line.push(Stage { value: value.clone(), keys });
        let mut lines = self.lines.borrow_mut();
        if lines.len() == MOST_LINES {
            lines.remove(0);
        }
        lines.push(line);
    }

    /// A plain, closed list with further items.
    pub fn appended(list: &Rc<List>, items: &[Value], budget: &Budget) -> Result<Value> {
        budget.items(list.len() + items.len())?;
        budget.spend(items.len())?;
        let (spare, line) = budget.growth.take(&Value::List(list.clone()));
        let grown = if let Some(Value::List(spare)) = spare {
            let mut grown = Rc::unwrap_or_clone(spare);
            for item in list[grown.len()..].iter().chain(items) {
                grown.push(item.clone());
            }
            grown
        } else {
            budget.spend(list.len())?;
            List::new([&list[..], items].concat(), ListKind::List, None)
        };
        let grown = grown.into();
        budget.growth.keep(line, &grown, Vec::new());
        Ok(grown)
    }

    /// A closed dict with further or other entries.
    pub fn updated(dict: &Rc<Dict>, entries: Map, budget: &Budget) -> Result<Value> {
        budget.spend(entries.len())?;
        let (spare, line) = budget.growth.take(&Value::Dict(dict.clone()));
        let mut grown = if let Some(Value::Dict(spare)) = spare {
            let mut grown = Rc::unwrap_or_clone(spare);
            grown.catch_up(dict, line.iter().flat_map(|stage| &stage.keys));
            grown
        } else {
            budget.spend(dict.len())?;
            Dict::clone(dict)
        };
        let keys = entries.keys().cloned().collect();
        if entries.keys().any(|key| dict.contains_key(key)) {
            // What the replaced entries held is told only by a walk, though by a quick one.
            budget.spend(dict.len() / LARGEST_STEP)?;
            grown.edit(|all| all.extend(entries));
        } else {
            for (key, entry) in entries {
                grown.insert(key, entry);
            }
        }
        let grown = grown.into();
        budget.growth.keep(line, &grown, keys);
        Ok(grown)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_grown_dict_equals_a_copied_one_and_kept_stages_stay() {
        let budget = Budget::default();
        let mut random = fastrand::Rng::with_seed(1);
        let (mut dict, mut copied, mut kept) = (Value::dict(Map::default()), Map::default(), Vec::new());
        for turn in 0..500_i64 {
            let entry = if random.bool() { Value::list(vec![turn.into()]) } else { turn.into() };
            let entries = Map::from_iter([(random.i64(0..400).into(), entry)]);
            copied.extend(entries.clone());
            let Value::Dict(older) = &dict else { unreachable!() };
            dict = Growth::updated(older, entries, &budget).unwrap();
            if random.u8(..5) == 0 {
                kept.push((dict.clone(), Value::dict(copied.clone())));
            }
        }
        for (grown, copied) in kept {
            assert_eq!(grown.to_text(), copied.to_text());
            assert_eq!(grown.holds(), copied.holds());
        }
    }

    #[test]
    fn a_list_grows_with_work_in_proportion_to_its_length() {
        let budget = Budget::default();
        let mut list = Value::list(Vec::new());
        for turn in 0..1000_i64 {
            let Value::List(older) = &list else { unreachable!() };
            list = Growth::appended(older, &[turn.into()], &budget).unwrap();
        }
        let copied = Value::list((0..1000_i64).map(Value::from).collect());
        assert!(list == copied && list.holds() == copied.holds());
        assert!(budget.spent() < 2000, "{}", budget.spent());
    }
}
