//! Findings and reports as people read them, the same in a terminal and in the playground.
//!
//! Everything in a finding may come from someone else's files, so all of it passes through [`printable`].

use std::collections::BTreeMap;
use std::ops::Range;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use indexmap::IndexMap;

use crate::report::{Excerpt, Exploration, Finding, Report, Severity, Summary, VariablePlace};

/// Whether text carries colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colors {
    /// No escape sequences at all.
    Plain,
    /// ANSI colours.
    Ansi,
}

impl Colors {
    /// `text` in a style, if there are colours.
    pub fn paint(self, style: Style, text: &str) -> String {
        match self {
            Self::Plain => text.to_owned(),
            Self::Ansi => format!("{style}{text}{style:#}"),
        }
    }
}

/// One line that cannot steer a terminal or a CI runner, or break XML. Each character that could becomes one visible
/// character; the tab stays.
pub fn printable(text: &str) -> String {
    const CONTROL_PICTURES: u32 = 0x2400;
    // Runners obey `##[error]`, `##vso[...]` and `##teamcity[...]` anywhere in a line.
    let starts_command = |before: &str| ["##", "##vso", "##teamcity"].iter().any(|mark| before.ends_with(mark));
    let visible = |(offset, character): (usize, char)| match character {
        '\t' => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(character),
        '\x7f'..='\u{9f}' | '\u{fffe}' | '\u{ffff}' => char::REPLACEMENT_CHARACTER,
        // These break a line, or turn its direction.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            char::REPLACEMENT_CHARACTER
        }
        '[' if starts_command(&text[..offset]) => '\u{2045}',
        _ => character,
    };
    text.char_indices().map(visible).collect()
}

/// Names with commas; a long list ends in `and 38 more`.
pub fn listed(names: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 5;
    let shown = if names.len() > SHOWN + 1 { SHOWN } else { names.len() };
    let first = names.iter().take(shown).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if shown < names.len() { format!("{first} and {} more", names.len() - shown) } else { first }
}

/// `1 error`, `2 errors`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

impl Finding {
    /// The message, the marked source, the hosts, the notes and the fix. Ends in a newline.
    pub fn to_text(&self, colors: Colors) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = level.primary_title(printable(&self.message));
        let mut group = Group::with_title(if self.rule.is_empty() { title } else { title.id(printable(&self.rule)) });
        if self.excerpts.is_empty() && !self.place.file.is_empty() {
            let origin = Origin::path(printable(&self.place.file));
            let is_exact = self.place.line > 0;
            group = group.element(if is_exact {
                origin.line(self.place.line).char_column(self.place.column)
            } else {
                origin
            });
        }
        group = group.elements(passages(&self.excerpts_from_cause()).iter().map(Passage::to_snippet));
        for (heading, text) in self.facts() {
            let level = Level::NOTE.with_name(printable(heading));
            group = group.elements(text.lines().map(|line| level.clone().message(printable(line))));
        }
        let renderer = if colors == Colors::Ansi { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group]) + "\n"
    }

    /// The user's own line comes first, as that is where the repair goes.
    fn excerpts_from_cause(&self) -> Vec<&Excerpt> {
        let mut excerpts: Vec<_> = self.excerpts.iter().collect();
        if let Some(cause) = &self.cause
            && let Some(position) = excerpts.iter().position(|excerpt| excerpt.place == cause.place)
        {
            excerpts[..=position].rotate_right(1);
        }
        excerpts
    }

    /// All that follows the source, as headings and texts: the hosts, the task, the notes, the further places and the fix.
    pub fn facts(&self) -> Vec<(&str, String)> {
        const FURTHER_PLACES_SHOWN: usize = 8;
        let mut facts = Vec::new();
        match self.hosts.as_slice() {
            [] => {}
            [host] => facts.push(("host", host.clone())),
            hosts => facts.push(("hosts", listed(hosts))),
        }
        if let Some(task) = &self.task {
            facts.push(("task", format!("{} ({}:{})", task.name, task.file, task.line)));
        }
        for note in &self.notes {
            facts.push((note.heading.as_str(), note.text.clone()));
        }
        let (shown, others) = self.also.split_at(self.also.len().min(FURTHER_PLACES_SHOWN));
        for other in shown {
            facts.push(("also breaks", self.further_place(other)));
        }
        if !others.is_empty() {
            facts.push(("also breaks", format!("{}; `--format json` lists them", counted(others.len(), "more place"))));
        }
        if let Some(help) = &self.help {
            facts.push(("help", help.clone()));
        }
        facts
    }

    fn further_place(&self, other: &Finding) -> String {
        let lead_in = self.cause.as_ref().map(|cause| cause.lead_in()).unwrap_or_default();
        let message = other.message.strip_prefix(&lead_in).unwrap_or(&other.message);
        format!("{}:{}: {message}", other.place.file, other.place.line)
    }
}

impl VariablePlace {
    /// Starts a message that would not name the variable otherwise.
    pub(crate) fn lead_in(&self) -> String {
        format!("with this `{}`, ", self.variable)
    }
}

/// Neighbouring lines of one file, shown under one heading.
struct Passage<'a> {
    file: &'a str,
    lines: BTreeMap<usize, String>,
    marks: Vec<(AnnotationKind, &'a Excerpt)>,
}

fn passages<'a>(excerpts: &[&'a Excerpt]) -> Vec<Passage<'a>> {
    let mut passages: Vec<Passage> = Vec::new();
    for (index, &excerpt) in excerpts.iter().enumerate() {
        let mark = (if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context }, excerpt);
        let texts = excerpt.text.split('\n').take(excerpt.place.end_line.saturating_sub(excerpt.place.line) + 1);
        let mut lines = BTreeMap::new();
        lines.extend((excerpt.place.line..).zip(texts.map(|line| printable(line.trim_end_matches('\r')))));
        match passages.iter_mut().find(|passage| passage.file == excerpt.place.file && passage.adjoins(&lines)) {
            Some(passage) => {
                passage.lines.extend(lines);
                passage.marks.push(mark);
            }
            None => passages.push(Passage { file: &excerpt.place.file, lines, marks: vec![mark] }),
        }
    }
    passages
}

impl<'a> Passage<'a> {
    fn adjoins(&self, lines: &BTreeMap<usize, String>) -> bool {
        lines.keys().any(|line| self.lines.range(line.saturating_sub(1)..=line + 1).next().is_some())
    }

    fn to_snippet(&self) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let source = self.lines.values().map(String::as_str).collect::<Vec<_>>().join("\n");
        let annotations = self.marks.iter().map(|(kind, excerpt)| {
            let label = (!excerpt.label.is_empty()).then(|| printable(&excerpt.label));
            kind.span(self.range(excerpt, source.len())).label(label)
        });
        let annotations: Vec<_> = annotations.collect();
        let first_line = self.lines.keys().next().copied().unwrap_or(1);
        Snippet::source(source).line_start(first_line).path(printable(self.file)).annotations(annotations)
    }

    fn range(&self, Excerpt { place, .. }: &Excerpt, length: usize) -> Range<usize> {
        let start = self.offset(place.line, place.column).min(length);
        start..self.offset(place.end_line, place.end_column).clamp(start, length)
    }

    fn offset(&self, line: usize, column: usize) -> usize {
        let before: usize = self.lines.range(..line).map(|(_, text)| text.len() + 1).sum();
        let text = self.lines.get(&line).map_or("", String::as_str);
        before + text.chars().take(column.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
    }
}

impl Report {
    /// Every finding that is not folded, then the summary.
    pub fn to_text(&self, colors: Colors) -> String {
        let findings = self.shown_findings().map(|finding| finding.to_text(colors) + "\n");
        findings.chain([self.summary_text(colors)]).collect()
    }

    /// What the run assumed, read, reached and could not evaluate, then the count of findings.
    pub fn summary_text(&self, colors: Colors) -> String {
        let heading = |text| colors.paint(Style::new().bold(), &format!("{text:>11}"));
        let rows =
            self.summary_rows().into_iter().map(|(name, text)| format!("{}  {}\n", heading(name), printable(&text)));
        let color = match self.shown_findings().map(|finding| finding.severity).max() {
            Some(Severity::Error) => AnsiColor::BrightRed,
            Some(Severity::Warning) => AnsiColor::Yellow,
            None => AnsiColor::Green,
        };
        format!("{}\n{}\n", rows.collect::<String>(), colors.paint(color.on_default().bold(), &self.tally()))
    }

    /// Such as `1 error, 2 warnings`.
    pub fn tally(&self) -> String {
        let count = |severity| self.shown_findings().filter(|finding| finding.severity == severity).count();
        format!("{}, {}", counted(count(Severity::Error), "error"), counted(count(Severity::Warning), "warning"))
    }

    /// Such as `2 warnings in the project's own code`, if any are folded.
    #[doc(hidden)]
    pub fn folded_tally(&self) -> Option<String> {
        match self.findings.len() - self.shown_findings().count() {
            0 => None,
            folded => Some(format!("{} in the project's own code", counted(folded, "warning"))),
        }
    }

    fn summary_rows(&self) -> Vec<(&'static str, String)> {
        let Self { summary, coverage, .. } = self;
        let or_else = |names: &[String], absent: &str| if names.is_empty() { absent.to_owned() } else { listed(names) };
        let mut rows = vec![
            ("ansible", format!("{} ({})", summary.ansible_version, summary.ansible_version_source)),
            ("config", or_else(summary.config.as_slice(), "no ansible.cfg found")),
            ("inventory", or_else(&summary.inventories, "none found")),
            ("variables", or_else(&summary.vars_folders, "no group_vars or host_vars found")),
        ];
        rows.extend(systems(summary).map(|text| ("hosts", text)));
        rows.push(("ran", or_else(&summary.ran, "no playbook")));
        rows.extend(summary.skipped.iter().map(|skip| ("skipped", format!("{}: {}", skip.target, skip.reason))));
        let [tasks, templates] = [(&coverage.tasks, "task"), (&coverage.templates, "template")]
            .map(|(reach, noun)| format!("{} of {}", reach.reached, counted(reach.total, noun)));
        rows.push(("reached", format!("{tasks}, {templates}")));
        rows.extend(self.exploration.iter().flat_map(Exploration::summary_rows));
        let unsupported = coverage.unsupported.iter();
        rows.extend(unsupported.map(|it| ("unsupported", format!("{} (at {})", it.what, counted(it.count, "task")))));
        if let Some(tally) = self.folded_tally() {
            rows.push(("not shown", format!("{tally}, caused by none of your values; see `--all-warnings`")));
        }
        rows.extend(summary.remarks.iter().map(|remark| ("note", remark.clone())));
        rows
    }
}

/// One line for each set of hosts that share a system and faults.
fn systems(summary: &Summary) -> impl Iterator<Item = String> {
    let mut alike: IndexMap<_, Vec<_>> = IndexMap::new();
    for host in &summary.hosts {
        alike.entry((&host.system, &host.faults)).or_default().push(&host.name);
    }
    alike.into_iter().map(|((system, faults), names)| match faults.as_slice() {
        [] => format!("{}: {system}", listed(&names)),
        faults => format!("{}: {system} with {}", listed(&names), faults.join(", ")),
    })
}

impl Exploration {
    /// The rows that a report's summary gains.
    fn summary_rows(&self) -> Vec<(&'static str, String)> {
        const BLOCKERS_SHOWN: usize = 8;
        const LONGEST_CONDITION: usize = 100;
        let mut runs = format!("{} with seed {}", counted(self.runs, "run"), self.seed);
        if self.finishing_runs > 0 {
            runs += &format!(", and {} more to narrow findings down", self.finishing_runs);
        }
        let mut rows = vec![("explored", format!("{runs}; the project refused {}", self.refused))];
        let mut inputs: IndexMap<String, Vec<&str>> = IndexMap::new();
        self.needs_input.iter().for_each(|input| inputs.entry(input.with.to_flags()).or_default().push(&input.name));
        rows.extend(inputs.iter().map(|(flags, names)| ("needs input", format!("{}, with {flags}", names.join(", ")))));
        let (shown, others) = self.blockers.split_at(self.blockers.len().min(BLOCKERS_SHOWN));
        for blocker in shown {
            let why = match &blocker.condition {
                Some(condition) => format!("waiting for `{condition:.LONGEST_CONDITION$}`"),
                None => "never included or notified".to_owned(),
            };
            rows.push((
                "blocked",
                format!("{} {why} ({}:{})", counted(blocker.tasks, "task"), blocker.file, blocker.line),
            ));
        }
        let rest = others.iter().map(|blocker| blocker.tasks).sum();
        rows.extend(
            (rest > 0).then(|| ("blocked", format!("{}; `--format json` lists why", counted(rest, "more task")))),
        );
        rows
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::{Location, Note};

    fn excerpt(line: usize, columns: Range<usize>, text: &str, label: &str) -> Excerpt {
        let place =
            Location { file: "main.yml".into(), line, column: columns.start, end_line: line, end_column: columns.end };
        Excerpt { place, text: text.into(), label: label.into() }
    }

    #[test]
    fn neighbouring_lines_share_a_passage_and_columns_count_characters() {
        let finding = Finding {
            rule: "undefined-attribute".into(),
            message: "`item` is a string, so it has no `key`".into(),
            hosts: (1..=9).map(|number| format!("n{number}")).collect(),
            excerpts: vec![
                excerpt(4, 16..24, "  path: \"/é/{{ item.key }}\"\r\n", "`item` is \"a\""),
                excerpt(5, 19..26, "  with_items: \"{{ mirrors }}\"", "a dict"),
                excerpt(20, 1..8, "mirrors: {}", "set here"),
            ],
            help: Some("use `with_dict`".into()),
            ..Finding::default()
        };
        insta::assert_snapshot!(finding.to_text(Colors::Plain), @r#"
        error[undefined-attribute]: `item` is a string, so it has no `key`
          --> main.yml:4:16
           |
         4 |   path: "/é/{{ item.key }}"
           |                ^^^^^^^^ `item` is "a"
         5 |   with_items: "{{ mirrors }}"
           |                   ------- a dict
           |
          ::: main.yml:20:1
           |
        20 | mirrors: {}
           | ------- set here
           |
           = hosts: n1, n2, n3, n4, n5 and 4 more
           = help: use `with_dict`
        "#);
    }

    #[test]
    fn no_control_character_gets_through() {
        let hostile = "\x1b[2J\u{9b}2J\u{202e}\n::error::x";
        let finding = Finding {
            message: hostile.into(),
            hosts: vec![hostile.into()],
            excerpts: vec![excerpt(1, 3..900, hostile, hostile)],
            notes: vec![Note { heading: hostile.into(), text: hostile.into() }],
            ..Finding::default()
        };
        let text = finding.to_text(Colors::Plain);
        assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']), "{text}");
        assert!(text.lines().all(|line| !line.trim_start().starts_with("::")), "{text}");
    }
}
