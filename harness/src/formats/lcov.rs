//! LCOV: the first line of each task, and of each template and branch in it.

use std::collections::BTreeMap;

use kjinja_engine::text::printable;
use kjinja_engine::workspace::Outcome;

/// A line's count is the number of scenarios that reached it. Paths start from `folder`.
pub fn render(outcomes: &[Outcome], folder: &str) -> String {
    let mut files: BTreeMap<String, BTreeMap<usize, usize>> = BTreeMap::new();
    for outcome in outcomes {
        for file in &outcome.report.coverage.lines {
            let counts = files.entry(outcome.path_from(folder, &file.file)).or_default();
            for (lines, hits) in [(&file.reached, 1), (&file.missed, 0)] {
                lines.iter().for_each(|line| *counts.entry(*line).or_default() += hits);
            }
        }
    }
    let record = |(file, counts): (&String, &BTreeMap<usize, usize>)| {
        let lines: String = counts.iter().map(|(line, hits)| format!("DA:{line},{hits}\n")).collect();
        let reached = counts.values().filter(|hits| **hits > 0).count();
        format!("TN:\nSF:{}\n{lines}LF:{}\nLH:{reached}\nend_of_record\n", printable(file), counts.len())
    };
    files.iter().map(record).collect()
}
