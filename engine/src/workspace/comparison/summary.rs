//! A comparison on one screen.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::{Comparison, Difference, DifferenceKind, UpgradeKind, UpgradeNote, VariableChange, notifications};
use crate::text::{counted, listed, printable};

const MOST_LINES: usize = 56;
/// Lists of names are wrapped here, unless that would take too much of the screen.
const WIDTH: usize = 116;
const MOST_LINES_OF_A_LIST: usize = 6;
/// How many files and tasks stand under a variable: the most that still fits.
const DETAIL: [usize; 4] = [12, 6, 3, 1];

#[derive(Clone, Debug, Serialize)]
pub struct SummaryLine {
    /// 0 for a heading.
    pub depth: usize,
    pub text: String,
}

/// Marks the project's own text for the format of the output.
type Quote<'a> = &'a dyn Fn(&str) -> String;

struct SummaryWriter<'a> {
    lines: Vec<SummaryLine>,
    quote: Quote<'a>,
}

impl Comparison {
    pub fn summary(&self, quote: Quote<'_>) -> Vec<SummaryLine> {
        let mut writer = SummaryWriter { lines: Vec::new(), quote };
        writer.warnings(self);
        writer.upgrade(&self.upgrade);
        let fixed = writer.lines.len();
        let mut shown = self.variables.len().min(MOST_LINES);
        let mut details = DETAIL.into_iter().peekable();
        loop {
            let detail = details.next_if(|detail| *detail > 1).unwrap_or(1);
            writer.lines.truncate(fixed);
            writer.changes(self, shown, detail);
            if writer.lines.len() <= MOST_LINES || (detail == 1 && shown == 0) {
                return writer.lines;
            }
            if detail == 1 {
                shown -= 1;
            }
        }
    }
}

impl SummaryWriter<'_> {
    fn line(&mut self, depth: usize, text: impl Into<String>) {
        self.lines.push(SummaryLine { depth, text: text.into() });
    }

    fn quoted(&self, text: &str) -> String {
        (self.quote)(&printable(text))
    }

    fn hosts(&self, hosts: &[impl AsRef<str>]) -> String {
        if hosts.len() > 3 { counted(hosts.len(), "host") } else { self.quoted(&listed(hosts)) }
    }

    fn list(&mut self, heading: &str, items: &[String]) {
        if items.is_empty() {
            return;
        }
        self.line(0, heading);
        let length: usize = items.iter().map(|item| item.len() + 2).sum();
        let mut line = String::new();
        for item in items {
            let is_full = line.len() + item.len() > WIDTH && line.len() * MOST_LINES_OF_A_LIST >= length;
            if is_full && !line.is_empty() {
                self.line(1, std::mem::take(&mut line).trim_end());
            }
            line += &format!("{item}; ");
        }
        self.line(1, line.trim_end_matches([';', ' ']));
    }

    fn warnings(&mut self, comparison: &Comparison) {
        if !comparison.warnings.is_empty() {
            self.line(0, "Warnings");
        }
        for warning in &comparison.warnings {
            self.line(1, self.quoted(warning));
        }
    }

    fn upgrade(&mut self, notes: &[UpgradeNote]) {
        let headings = [
            (UpgradeKind::NoLongerRead, "Your variables that are no longer read"),
            (UpgradeKind::OtherShape, "Your variables that need another type or format"),
            (UpgradeKind::Refused, "Your variables whose value now causes an error"),
            (UpgradeKind::ReachesNothing, "Your variables that are still read, but no longer reach a host"),
            (UpgradeKind::LostItsDefault, "Your variables that the project still names, but has no default for"),
            (UpgradeKind::PinsOldDefault, "Your variables that pin an old default"),
            (UpgradeKind::NeverRead, "Your variables that neither side reads"),
        ];
        for (kind, heading) in headings {
            let mut items = Vec::new();
            for note in notes.iter().filter(|note| note.kind == kind) {
                let name = self.quoted(&note.variable);
                items.push(match (&note.successor, &note.expected) {
                    (Some(successor), _) => format!("{name} (likely {} now)", self.quoted(successor)),
                    (_, Some(expected)) => format!("{name} (now {})", self.quoted(expected)),
                    _ => name,
                });
            }
            self.list(heading, &items);
        }
    }

    /// The first `shown` variables get lines of their own.
    fn changes(&mut self, comparison: &Comparison, shown: usize, detail: usize) {
        let (listed, rest) = comparison.variables.split_at(shown);
        for (index, variable) in listed.iter().enumerate() {
            if index == 0 || listed[index - 1].is_default() != variable.is_default() {
                self.line(0, if variable.is_default() { "Defaults that changed" } else { "Variables that changed" });
            }
            self.line(1, self.variable(variable));
            let own: Vec<_> =
                comparison.differences.iter().filter(|it| it.variables.contains(&variable.name)).collect();
            if own.is_empty() {
                self.line(2, "no file or task was traced to it");
            }
            self.differences(&own, 2, detail);
            if detail == 1
                && let [.., heading, only] = &mut self.lines[..]
            {
                heading.text += &format!(": {}", only.text);
                self.lines.pop();
            }
        }
        let (defaults, users): (Vec<_>, Vec<_>) = rest.iter().partition(|variable| variable.is_default());
        let names: Vec<_> = users.iter().map(|variable| self.quoted(&variable.name)).collect();
        self.list("Further variables that changed", &names);
        if !defaults.is_empty() {
            self.line(
                0,
                format!("{} changed too; --format json lists them", counted(defaults.len(), "further default")),
            );
        }
        let others: Vec<_> = comparison.differences.iter().filter(|it| it.variables.is_empty()).collect();
        if !others.is_empty() {
            self.line(0, if comparison.variables.is_empty() { "Changes" } else { "Further changes" });
            self.differences(&others, 1, detail);
        }
        let notified = comparison.notifications();
        let notified = notified.iter().map(|it| format!("{} on {}", self.quoted(&it.handler), self.hosts(&it.hosts)));
        self.list("Handlers that would be notified", &notified.collect::<Vec<_>>());
    }

    fn variable(&self, variable: &VariableChange) -> String {
        let shown = |value: &String| self.quoted(if value.is_empty() { "''" } else { value });
        let mut text = self.quoted(&variable.name);
        text += &match (&variable.old, &variable.new, variable.change) {
            (Some(old), Some(new), _) => format!(": {} -> {}", shown(old), shown(new)),
            (_, Some(new), _) => format!(": now {}", shown(new)),
            (_, None, "set") => " is set".to_owned(),
            (_, None, "unset") => " is no longer set".to_owned(),
            _ => String::new(),
        };
        match &variable.place {
            Some(place) if place.file.starts_with("--") => text + &format!(" ({})", self.quoted(&place.file)),
            Some(place) => text + &format!(" ({})", self.quoted(&format!("{}:{}", place.file, place.line))),
            None => text,
        }
    }

    /// One line for each file or task, whichever way it changes on each host; or else their counts.
    fn differences(&mut self, differences: &[&Difference], depth: usize, most: usize) {
        let mut hosts_of: IndexMap<_, IndexSet<&str>> = IndexMap::new();
        for difference in differences {
            let hosts = hosts_of.entry((difference.kind, difference.change(), &difference.title)).or_default();
            hosts.extend(difference.hosts.iter().map(String::as_str));
        }
        let named = if hosts_of.len() > most { most - 1 } else { most };
        for ((kind, change, title), hosts) in hosts_of.iter().take(named) {
            let subject = match kind {
                DifferenceKind::Downloads => "downloads".to_owned(),
                DifferenceKind::File => self.quoted(title),
                DifferenceKind::Task => format!("task {}", self.quoted(&format!("\"{title}\""))),
            };
            self.line(depth, format!("{change} {subject} on {}", self.hosts(&Vec::from_iter(hosts))));
        }
        if hosts_of.len() > named {
            let mut counts = Vec::new();
            let nouns = [
                (DifferenceKind::File, "file"),
                (DifferenceKind::Task, "task"),
                (DifferenceKind::Downloads, "download list"),
            ];
            for (kind, noun) in nouns {
                let count = hosts_of.keys().skip(named).filter(|(own, ..)| *own == kind).count();
                if count > 0 {
                    counts.push(counted(count, noun));
                }
            }
            let hosts: IndexSet<_> = hosts_of.values().skip(named).flatten().collect();
            let opening = if named > 0 { "and " } else { "" };
            self.line(depth, format!("{opening}{} on {}", counts.join(", "), self.hosts(&Vec::from_iter(hosts))));
        }
        // The last section has them all, which is enough where room is short.
        if depth > 1 && most > 1 {
            for notified in notifications(differences.iter().copied()).iter().take(most) {
                self.line(
                    depth,
                    format!("notifies {} on {}", self.quoted(&notified.handler), self.hosts(&notified.hosts)),
                );
            }
        }
    }
}
