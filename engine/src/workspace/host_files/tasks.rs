//! The arguments of a host's tasks as text.

use kjinja_checks::record::RecordedCall;

use super::{HostTexts, LocalFolders, Slot};
use crate::text::printable;
use crate::workspace::Outcome;

/// The name of a host's list among its files.
pub const FILE_NAME: &str = "kjinja-tasks.txt";

/// An item of a YAML list.
pub fn call_text(call: &RecordedCall, folders: &LocalFolders) -> String {
    folders.rename(&serde_yaml::to_string(&[&call.args]).unwrap_or_default())
}

/// Each host's tasks, in the order of the run. There are none unless the run was recorded.
pub fn lists(outcome: &Outcome) -> HostTexts {
    let mut files = HostTexts::new();
    let Some(record) = &outcome.report.record else { return files };
    let folders = LocalFolders::of(outcome.job);
    let texts: Vec<_> = record.calls.iter().map(|call| call_text(call, &folders)).collect();
    for of_host in record.by_host.iter().filter(|of_host| !of_host.calls.is_empty()) {
        let mut list = String::new();
        let mut last_task = None;
        for &position in &of_host.calls {
            let call = &record.calls[position];
            if last_task.replace(&call.task) != Some(&call.task) {
                list.push_str(&format!("# {} ({})\n", printable(&call.task.name), printable(&call.action)));
            }
            list.push_str(&texts[position]);
        }
        files.insert(Slot::new(outcome.job.scenario.as_deref(), &of_host.host, FILE_NAME), list);
    }
    files
}
