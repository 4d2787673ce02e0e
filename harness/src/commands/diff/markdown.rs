//! A comparison for a pull request. The project's text stands only in code spans and blocks, where it is never markup,
//! a link or a mention.

use kjinja_engine::text::{Colors, counted, printable};
use kjinja_engine::workspace::comparison::Comparison;

use super::{Diff, text};

/// GitHub takes 65,536 characters in a comment. The rest is room for the closing lines.
const MOST_BYTES: usize = 60_000;
const LONGEST_BLOCK: usize = 8_000;
const LONGEST_SPAN: usize = 300;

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

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn shortened(text: &str, longest: usize) -> String {
    if text.len() <= longest { text.to_owned() } else { format!("{}...", &text[..text.floor_char_boundary(longest)]) }
}

/// `text` is one line.
fn span(text: &str) -> String {
    let text = shortened(text, LONGEST_SPAN);
    let fence = fence(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

fn block(language: &str, text: &str) -> String {
    let lines: Vec<_> = shortened(text, LONGEST_BLOCK).lines().map(printable).collect();
    let text = lines.join("\n");
    let fence = fence(&text, 3);
    format!("{fence}{language}\n{text}\n{fence}\n\n")
}
