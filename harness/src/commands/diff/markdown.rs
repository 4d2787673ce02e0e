//! A comparison for a pull request: the summary, and the details folded.

use kjinja_engine::text::{Colors, counted, printable};
use kjinja_engine::workspace::comparison::Comparison;

use super::{Diff, text};
use crate::formats::markdown::{block, span};

/// GitHub takes 65,536 characters in a comment. The rest is room for the closing lines.
const MOST_BYTES: usize = 60_000;

pub fn render(flags: &Diff, comparison: &Comparison, totals: &[(&str, String)]) -> String {
    let mut pieces = Vec::new();
    for (heading, row) in totals {
        pieces.push(format!("- **{heading}** {}\n", span(&printable(row))));
    }
    for line in comparison.summary(&span) {
        pieces.push(match line.depth {
            0 => format!("\n**{}**\n\n", line.text),
            depth => format!("{}- {}\n", "  ".repeat(depth - 1), line.text),
        });
    }
    let mut page = Page { text: "### kjinja diff\n\n".to_owned(), left_out: 0 };
    pieces.iter().for_each(|piece| page.add(piece));
    if !flags.summary {
        for (heading, findings) in
            [("New findings", &comparison.new_findings), ("Findings that are gone", &comparison.gone_findings)]
        {
            page.fold(heading, findings.iter().map(|finding| block("text", &finding.to_text(Colors::Plain))));
        }
        let details = comparison.differences.iter().map(|difference| {
            let heading = span(&printable(&text::heading(difference)));
            if difference.is_hidden() || flags.names_only {
                return format!("{heading}\n\n");
            }
            format!("{heading}\n\n{}", block("diff", &difference.unified_diff()))
        });
        page.fold("Details", details);
    }
    if page.left_out > 0 {
        page.text +=
            &format!("\n{} did not fit. `kjinja diff` prints them all.\n", counted(page.left_out, "further part"));
    }
    page.text
}

struct Page {
    text: String,
    left_out: usize,
}

impl Page {
    fn add(&mut self, piece: &str) {
        if self.text.len() + piece.len() > MOST_BYTES {
            self.left_out += 1;
        } else {
            self.text.push_str(piece);
        }
    }

    fn fold(&mut self, heading: &str, pieces: impl ExactSizeIterator<Item = String>) {
        if pieces.len() == 0 {
            return;
        }
        self.text += &format!("\n<details><summary>{heading} ({})</summary>\n\n", pieces.len());
        pieces.for_each(|piece| self.add(&piece));
        self.text += "</details>\n";
    }
}
