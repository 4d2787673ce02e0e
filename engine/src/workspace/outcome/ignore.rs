//! `# kjinja: ignore[rule]`: at the end of the line of a finding, its task or its cause, or in the comments right above.

use std::collections::HashMap;

use super::Outcome;

pub fn hide_ignored(outcome: &mut Outcome) {
    let world = &outcome.job.world;
    let mut texts = HashMap::new();
    outcome.hide("under an ignore comment", |finding| {
        let mut places = vec![(&finding.place.file, finding.place.line)];
        if let Some(task) = &finding.task {
            places.push((&task.file, task.line));
        }
        if let Some(cause) = &finding.cause {
            places.push((&cause.place.file, cause.place.line));
        }
        places.into_iter().any(|(file, line)| {
            let read = || lines_of(&world.read_text(file).unwrap_or_default());
            is_ignored(texts.entry(file.clone()).or_insert_with(read), line, &finding.rule)
        })
    });
}

fn lines_of(text: &str) -> Vec<String> {
    text.lines().map(str::to_owned).collect()
}

fn is_ignored(lines: &[String], line: usize, rule: &str) -> bool {
    let Some((own, above)) = lines[..line.min(lines.len())].split_last() else { return false };
    let comments_above = above.iter().rev().take_while(|line| is_comment(line));
    comments_above.chain([own]).any(|line| ignores(line, rule))
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start();
    line.starts_with('#') || line.starts_with("{#")
}

fn ignores(line: &str, rule: &str) -> bool {
    let mut lists = line.split('#').skip(1).filter_map(listed_rules);
    lists.any(|list| list.split(',').any(|name| name.trim() == rule))
}

/// The text between the brackets of `kjinja: ignore[...]`.
fn listed_rules(comment: &str) -> Option<&str> {
    // Jinja's comments may open with `{#-`.
    let mut rest = comment.trim_start_matches('-');
    for word in ["kjinja:", "ignore", "["] {
        rest = rest.trim_start().strip_prefix(word)?;
    }
    let (list, _) = rest.split_once(']')?;
    Some(list)
}

#[cfg(test)]
mod tests {
    use super::{is_ignored, lines_of};

    #[test]
    fn a_comment_covers_its_own_line_or_the_next_line_of_code() {
        let text =
            "a: 1  # kjinja: ignore[one, two]\r\nb: 2\r\n{#- kjinja:ignore[three] #}\r\n# why\r\nc: 3\r\nd: 4\r\n";
        let text = &lines_of(text);
        assert!(is_ignored(text, 1, "two"));
        assert!(is_ignored(text, 5, "three"));
        assert!(!is_ignored(text, 1, "three"));
        assert!(!is_ignored(text, 2, "one"));
        assert!(!is_ignored(text, 6, "three"));
    }
}
