//! Turns what the user types or points at into a question for the engine, and its values into text.

use kjinja_engine::{Location, Report, Subject};
use serde_json::Value;

/// A bare name is explained; anything else is evaluated. Braces around it all are optional.
pub fn subject(typed: &str) -> Option<Subject> {
    let text = typed.trim();
    let inner = text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(|it| !it.contains("{{"));
    let text = inner.map_or(text, str::trim);
    let is_name = text.chars().all(|it| it.is_alphanumeric() || it == '_')
        && !text.chars().next()?.is_numeric()
        && !["true", "false", "none"].contains(&text.to_ascii_lowercase().as_str());
    Some(if is_name { Subject::Variable(text.to_owned()) } else { Subject::Expression(text.to_owned()) })
}

/// The task, as `FILE:LINE`, whose variables a line sees: the one that renders its template, or that holds it.
pub fn task_at(report: &Report, path: &str, line: usize) -> Option<String> {
    let rendering = report.files.iter().find(|file| file.template.as_deref() == Some(path)).map(|file| &file.task);
    let failing = || report.findings.iter().filter(|it| it.place.file == path).find_map(|it| it.task.as_ref());
    if let Some(task) = rendering.or_else(failing).filter(|task| task.file != path) {
        return Some(format!("{}:{}", task.file, task.line));
    }
    let starts = report.coverage.lines.iter().find(|lines| lines.file == path && !path.ends_with(".j2"))?;
    let start = starts.reached.iter().chain(&starts.missed).filter(|start| **start <= line).max()?;
    starts.reached.contains(start).then(|| format!("{path}:{start}"))
}

pub fn place_text(place: &Location) -> String {
    format!("{}:{}", place.file, place.line)
}

/// Indented JSON, cut where it would swamp the page.
pub fn value_text(value: &Value) -> String {
    const LONGEST: usize = 20_000;
    let text = format!("{value:#}");
    if text.len() > LONGEST { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) } else { text }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_are_explained_and_the_rest_is_evaluated() {
        assert_eq!(subject(" {{ kube_version }} "), Some(Subject::Variable("kube_version".into())));
        assert_eq!(subject("a.b"), Some(Subject::Expression("a.b".into())));
        assert_eq!(subject("12"), Some(Subject::Expression("12".into())));
        assert_eq!(subject("{{ }}"), None);
    }

    #[test]
    fn a_line_belongs_to_the_task_above_it_if_that_ran() {
        let report = serde_json::from_value(json!({
            "coverage": {"lines": [{"file": "main.yml", "reached": [1, 5], "missed": [9]}]},
            "files": [{"template": "a.j2", "task": {"file": "main.yml", "line": 1}}],
        }))
        .unwrap();
        assert_eq!(task_at(&report, "main.yml", 7).as_deref(), Some("main.yml:5"));
        assert_eq!(task_at(&report, "main.yml", 10), None);
        assert_eq!(task_at(&report, "a.j2", 30).as_deref(), Some("main.yml:1"));
    }
}
