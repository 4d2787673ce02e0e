//! Someone else's text in Markdown. In code spans and blocks it is never markup, a link or a mention.

use kjinja_engine::text::printable;

const LONGEST_BLOCK: usize = 8_000;
const LONGEST_SPAN: usize = 300;

/// More backticks than the text has in a row.
fn fence(text: &str, least: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

fn shortened(text: &str, longest: usize) -> String {
    if text.len() <= longest { text.to_owned() } else { format!("{}...", &text[..text.floor_char_boundary(longest)]) }
}

/// `text` is one line.
pub fn span(text: &str) -> String {
    let text = shortened(text, LONGEST_SPAN);
    let fence = fence(&text, 1);
    let padding = if fence.len() > 1 || text.is_empty() { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

pub fn block(language: &str, text: &str) -> String {
    let lines: Vec<_> = shortened(text, LONGEST_BLOCK).lines().map(printable).collect();
    let text = lines.join("\n");
    let fence = fence(&text, 3);
    format!("{fence}{language}\n{text}\n{fence}\n\n")
}
