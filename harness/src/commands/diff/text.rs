//! A comparison for a terminal: the summary, the details, the totals.

use kjinja_engine::text::{listed, printable};
use kjinja_engine::workspace::comparison::{Comparison, Difference};

use super::Diff;
use crate::console::{Console, HEADING};
use crate::host_files::lines::{Layout, ListedChange};

pub fn render(flags: &Diff, comparison: &Comparison, totals: &[(&str, String)], console: Console) -> String {
    let mut text = String::new();
    // The bar keeps a name from starting a line of a CI log.
    for line in comparison.summary(&str::to_owned) {
        text += &match line.depth {
            0 => console.paint(HEADING.underline(), &line.text),
            depth => format!("{}| {}", "  ".repeat(depth), line.text),
        };
        text.push('\n');
    }
    if !text.is_empty() && !flags.summary {
        text.push('\n');
        text += &details(flags, comparison, console);
    }
    for (heading, findings) in
        [("Findings that are gone", &comparison.gone_findings), ("New findings", &comparison.new_findings)]
    {
        if !findings.is_empty() && !flags.summary {
            text += &format!("{}\n\n", console.paint(HEADING.underline(), heading));
            text.extend(findings.iter().map(|finding| finding.to_text(console.colors) + "\n"));
        }
    }
    for (heading, row) in totals {
        text += &format!("{}  {}\n", console.paint(HEADING, &format!("{heading:>8}")), printable(row));
    }
    text
}

pub fn heading(difference: &Difference) -> String {
    if difference.variables.is_empty() {
        return difference.heading();
    }
    format!("{}, by {}", difference.heading(), listed(&difference.variables))
}

fn details(flags: &Diff, comparison: &Comparison, console: Console) -> String {
    let layout = if flags.side_by_side { Layout::SideBySide } else { Layout::Unified };
    let mut text = String::new();
    for difference in &comparison.differences {
        if flags.names_only {
            text += &format!("{}\n", printable(&difference.heading()));
        } else {
            let [old, new] = difference.texts();
            text += &ListedChange { heading: heading(difference), old, new, context: difference.context() }
                .to_text(layout, console);
        }
    }
    if flags.names_only {
        text.push('\n');
    }
    text
}
