//! Edits that answer a finding: the name that it suggests, or a comment that ignores it.

use super::cursor::{Cursor, is_in_name};
use crate::workspace::WorldView;
use crate::{Finding, Location};

/// Further than this, a word is not the one that was misspelt.
const MOST_EDITS: usize = 3;

pub struct Fix {
    pub title: String,
    /// What to replace, with an absolute path.
    pub place: Location,
    pub text: String,
    /// Whether it mends the fault, and does not just hide it.
    pub is_repair: bool,
}

pub fn fixes_for(finding: &Finding, world: &WorldView) -> Vec<Fix> {
    suggested_name(finding, world).into_iter().chain(ignore_comment(finding, world)).collect()
}

fn suggested_name(finding: &Finding, world: &WorldView) -> Option<Fix> {
    let (meant, _) = finding.help.as_deref()?.split_once("did you mean `")?.1.split_once('`')?;
    let places = finding.cause.iter().map(|cause| &cause.place).chain([&finding.place]);
    let mut best: Option<(usize, Location)> = None;
    for place in places {
        let file = world.absolute(&place.file);
        let Ok(text) = world.read_text(&file) else { continue };
        for line in place.line..=place.end_line {
            let start = Cursor::at(&file, &text, line, 1);
            for (offset, word) in words_like(meant, start.line_text()) {
                let distance = strsim::osa_distance(&word.to_lowercase(), &meant.to_lowercase());
                let is_named = finding.message.contains(word);
                if word != meant
                    && is_named
                    && distance <= MOST_EDITS
                    && best.as_ref().is_none_or(|(least, _)| distance < *least)
                {
                    best =
                        Some((distance, start.place_of(&(start.offset + offset..start.offset + offset + word.len()))));
                }
            }
        }
    }
    Some(Fix { title: format!("Change to `{meant}`"), place: best?.1, text: meant.to_owned(), is_repair: true })
}

/// The stretches of a line that are made of the same sorts of characters as the model, with their offsets.
fn words_like<'a>(model: &str, line: &'a str) -> Vec<(usize, &'a str)> {
    let is_apart = |character: char| !is_in_name(character) && !model.contains(character);
    let words =
        line.split(is_apart).map(|word| word.trim_matches(|edge| !is_in_name(edge))).filter(|word| !word.is_empty());
    words.map(|word| (word.as_ptr().addr() - line.as_ptr().addr(), word)).collect()
}

/// Above the user's variable or the task, where a comment can never become part of a value.
fn ignore_comment(finding: &Finding, world: &WorldView) -> Option<Fix> {
    let in_template = Some(&finding.place).filter(|place| place.file.ends_with(".j2") && finding.task.is_none());
    let (file, line) = match (&finding.cause, &finding.task) {
        (Some(cause), _) if world.exists(&cause.place.file) => (&cause.place.file, cause.place.line),
        (_, Some(task)) => (&task.file, task.line),
        _ => (&finding.place.file, finding.place.line),
    };
    if matches!(finding.rule.as_str(), "usage" | "limit" | "expectation") || file.ends_with(".json") || line == 0 {
        return None;
    }
    let file = world.absolute(file);
    let text = world.read_text(&file).ok()?;
    let cursor = Cursor::at(&file, &text, line, 1);
    let indent = &cursor.line_text()[..cursor.line_text().len() - cursor.line_text().trim_start().len()];
    let ending = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let comment = match in_template {
        Some(_) => format!("{{# kjinja: ignore[{}] #}}{ending}", finding.rule),
        None => format!("{indent}# kjinja: ignore[{}]{ending}", finding.rule),
    };
    let place = cursor.place_of(&(cursor.offset..cursor.offset));
    Some(Fix { title: format!("Ignore `{}` here", finding.rule), place, text: comment, is_repair: false })
}
