//! `# kjinja: ignore[rule]`: at the end of a finding's line or its task's first line, or in the comments right above.

use std::collections::HashMap;

use super::Outcome;

pub fn hide_ignored(outcome: &mut Outcome) {
    let disk = &outcome.job.disk;
    let mut texts = HashMap::new();
    outcome.hide("under an ignore comment", |finding| {
        let task = finding.task.iter().map(|task| (&task.file, task.line));
        task.chain([(&finding.place.file, finding.place.line)]).any(|(file, line)| {
            let text = texts.entry(file.clone()).or_insert_with(|| disk.read_text(file).unwrap_or_default());
            is_ignored(text, line, &finding.rule)
        })
    });
}

fn is_ignored(text: &str, line: usize, rule: &str) -> bool {
    let lines: Vec<_> = text.lines().take(line).collect();
    let Some((own, above)) = lines.split_last() else { return false };
    let is_comment = |line: &&&str| ["#", "{#"].iter().any(|start| line.trim_start().starts_with(start));
    let comments = above.iter().rev().take_while(is_comment);
    comments.chain([own]).flat_map(|line| ignored_rules(line)).any(|name| name == rule)
}

fn ignored_rules(line: &str) -> impl Iterator<Item = &str> {
    let lists = line.split('#').skip(1).filter_map(|comment| {
        let directive = comment.trim_start_matches('-').trim_start().strip_prefix("kjinja:")?;
        Some(directive.trim_start().strip_prefix("ignore")?.trim_start().strip_prefix('[')?.split_once(']')?.0)
    });
    lists.flat_map(|list| list.split(',')).map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::is_ignored;

    #[test]
    fn a_comment_covers_its_own_line_or_the_next_line_of_code() {
        let text =
            "a: 1  # kjinja: ignore[one, two]\r\nb: 2\r\n{#- kjinja:ignore[three] #}\r\n# why\r\nc: 3\r\nd: 4\r\n";
        assert!(is_ignored(text, 1, "two"));
        assert!(is_ignored(text, 5, "three"));
        assert!(!is_ignored(text, 1, "three"));
        assert!(!is_ignored(text, 2, "one"));
        assert!(!is_ignored(text, 6, "three"));
    }
}
