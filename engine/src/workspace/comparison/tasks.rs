//! The tasks that come, go or get other arguments. A task is known again after it was moved or renamed.

use std::collections::{HashMap, HashSet, VecDeque};

use indexmap::{IndexMap, IndexSet};
use kjinja_checks::record::RecordedCall;
use kjinja_core::source::sorted_set;

use super::{Difference, DifferenceKind, Side, Traced};
use crate::workspace::host_files::changes::edits;

/// All that one task does on one host.
struct HostTask<'a> {
    first: &'a RecordedCall,
    calls: Vec<usize>,
    digests: Vec<u64>,
}

type SameChange = fn(&HostTask) -> Option<String>;

/// What makes two tasks of one module the same task, from the surest sign down.
const LIKENESSES: [SameChange; 6] = [
    |task| Some(format!("{} {:?}", task.first.task.name, task.digests)),
    |task| Some(format!("{} {}", task.first.task.name, task.first.task.file)),
    |task| Some(format!("{:?}", task.digests)),
    |task| Some(task.first.task.name.clone()).filter(|name| *name != task.first.action),
    |task| ["dest", "path", "name"].iter().find_map(|name| task.first.args.get(name)).map(ToString::to_string),
    |task| Some(format!("{} {}", task.first.task.file, task.first.task.line)),
];

/// `of_files` are the differences in files, which already tell of a task that does no more than write one.
pub(super) fn differences(sides: &[Side; 2], of_files: &[Traced]) -> Vec<Traced> {
    let mut changed_files = HashSet::new();
    for Traced { difference, .. } in of_files {
        changed_files.extend(difference.hosts.iter().map(|host| (host.as_str(), &difference.title[1..])));
    }
    let mut calls_of: IndexMap<&str, [&[usize]; 2]> = IndexMap::new();
    for (index, side) in sides.iter().enumerate() {
        for of_host in &side.record.by_host {
            calls_of.entry(&of_host.host).or_default()[index] = &of_host.calls;
        }
    }
    let mut grouped: IndexMap<(String, &str, String), Traced> = IndexMap::new();
    for (host, calls) in calls_of {
        for pair in pairs(host_tasks(&sides[0], calls[0]), host_tasks(&sides[1], calls[1])) {
            let is_told = |side: &Side, task: &HostTask| {
                let mut slots = task.calls.iter().map(|call| side.written_by(host, *call));
                slots.all(|slot| slot.is_some_and(|slot| changed_files.contains(&(&*slot.owner, &*slot.name))))
            };
            let task = match &pair {
                [Some(old), Some(new)] if old.digests == new.digests => continue,
                [Some(old), None] if is_told(&sides[0], old) => continue,
                [None, Some(new)] if is_told(&sides[1], new) => continue,
                [_, Some(task)] | [Some(task), None] => &task.first.task,
                [None, None] => continue,
            };
            let [old, new] = [0, 1].map(|index| pair[index].as_ref().map(|task| text_of(&sides[index], task)));
            let difference = Difference {
                kind: DifferenceKind::Task,
                title: task.name.clone(),
                task: Some(task.clone()),
                hosts: Vec::new(),
                old,
                new,
                notifies: Vec::new(),
                variables: Vec::new(),
            };
            let [old, new] = difference.texts();
            let key = (format!("{}:{}", task.file, task.line), difference.change(), edits(old, new));
            let traced = grouped.entry(key).or_insert(Traced { difference, calls: Default::default() });
            traced.difference.hosts.push(host.to_owned());
            add_differing_calls(sides, &pair, &mut traced.calls);
        }
    }
    let mut all: Vec<_> = grouped.into_values().collect();
    for traced in &mut all {
        traced.difference.notifies = sides[1].notified_by(&traced.calls[1]);
    }
    all
}

fn text_of(side: &Side, task: &HostTask) -> String {
    task.calls.iter().map(|call| side.texts[*call].as_str()).collect()
}

/// Of a loop, only the items that differ. If it is their order that does, all.
fn add_differing_calls(sides: &[Side; 2], pair: &[Option<HostTask>; 2], calls: &mut [IndexSet<usize>; 2]) {
    let digests = pair.each_ref().map(|task| sorted_set(task.iter().flat_map(|task| &task.digests).copied()));
    for index in [0, 1] {
        for &call in pair[index].iter().flat_map(|task| &task.calls) {
            if digests[0] == digests[1]
                || digests[1 - index].binary_search(&sides[index].record.calls[call].digest).is_err()
            {
                calls[index].insert(call);
            }
        }
    }
}

fn host_tasks<'a>(side: &Side<'a>, calls: &[usize]) -> Vec<HostTask<'a>> {
    let mut tasks: IndexMap<(&str, usize, &str), HostTask> = IndexMap::new();
    for &position in calls {
        let call = &side.record.calls[position];
        let key = (call.task.file.as_str(), call.task.line, call.task.name.as_str());
        let task = tasks.entry(key).or_insert(HostTask { first: call, calls: Vec::new(), digests: Vec::new() });
        task.calls.push(position);
        task.digests.push(call.digest);
    }
    tasks.into_values().collect()
}

/// Each old task with its new self, in the new order; then the old ones that are gone.
fn pairs<'a>(old: Vec<HostTask<'a>>, new: Vec<HostTask<'a>>) -> Vec<[Option<HostTask<'a>>; 2]> {
    let mut unmatched: Vec<_> = old.into_iter().map(Some).collect();
    let mut pairs: Vec<_> = new.into_iter().map(|task| [None, Some(task)]).collect();
    for likeness in LIKENESSES {
        let key = |task: &HostTask<'a>| Some((task.first.action.as_str(), likeness(task)?));
        let mut candidates: HashMap<_, VecDeque<usize>> = HashMap::new();
        for (position, task) in unmatched.iter().enumerate() {
            if let Some(key) = task.as_ref().and_then(key) {
                candidates.entry(key).or_default().push_back(position);
            }
        }
        for [old, new] in pairs.iter_mut().filter(|[old, _]| old.is_none()) {
            let alike = new.as_ref().and_then(key).and_then(|key| candidates.get_mut(&key));
            if let Some(position) = alike.and_then(VecDeque::pop_front) {
                *old = unmatched[position].take();
            }
        }
    }
    pairs.extend(unmatched.into_iter().flatten().map(|task| [Some(task), None]));
    pairs
}
