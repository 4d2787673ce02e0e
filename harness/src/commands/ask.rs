//! `kjinja eval` and `kjinja explain`: questions about one host.

use clap::Args;
use kjinja_engine::text::printable;
use kjinja_engine::workspace::{Failure, Result, Verdict, paths};
use kjinja_engine::{Answer, Origin, Question, Subject};
use serde_json::Value;

use crate::console::{Console, FAINT, HEADING};
use crate::flags::RunFlags;
use crate::formats::{PlainFormat, json};
use crate::{Context, runner};

const EVAL_EXAMPLES: &str = "\
Examples:
  kjinja eval 'app_port + 1' site.yml -i hosts.ini --host web2
  kjinja eval 'groups.web | length' -i hosts.ini";

const EXPLAIN_EXAMPLES: &str = "\
Examples:
  kjinja explain app_workers site.yml -i hosts.ini --host web2
  kjinja explain app_url site.yml -i hosts.ini --task 'Download the app'";

/// These keep an explanation on one screen; `--format json` has all of it.
const WIDEST_VALUE: usize = 104;
const WIDEST_SOURCE: usize = 40;
const MOST_VALUE_LINES: usize = 10;
const MOST_SOURCES: usize = 12;

/// Where in a run to look.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct AskFlags {
    /// The host to ask; by default the first
    #[arg(long, help_heading = "Where to look")]
    pub host: Option<String>,

    /// Ask just before this task: a glob of its name, or FILE:LINE; by default at the end of the run
    #[arg(long, help_heading = "Where to look")]
    task: Option<String>,
}

impl AskFlags {
    /// Prints what `show` makes of the answer, or why there is no value.
    pub fn ask(
        &self,
        subject: Subject,
        flags: &RunFlags,
        context: &Context,
        show: impl FnOnce(&Answer) -> Result<String>,
    ) -> Result<Verdict> {
        let answer = self.answer(subject, flags, context)?;
        if answer.failure.is_none() {
            context.console.print(&show(&answer)?)?;
        }
        Ok(conclude(&answer, context.console))
    }

    fn answer(&self, subject: Subject, flags: &RunFlags, context: &Context) -> Result<Answer> {
        let mut question = Question::new(subject);
        (question.host, question.task) = (self.host.clone(), self.task.clone());
        let mut job = flags.one_job(&context.disk)?;
        job.request.question = Some(question);
        job.expectations.clear();
        let mut outcome = runner::run_jobs(std::slice::from_ref(&job), |_| ()).swap_remove(0);
        match outcome.report.answer {
            Some(answer) => Ok(answer),
            None if outcome.is_refused => Err(Failure(Box::new(outcome.report.findings.swap_remove(0)))),
            None => Err(Failure::new("the run never comes to that host and task")),
        }
    }
}

fn conclude(answer: &Answer, console: Console) -> Verdict {
    if let Some(doubt) = &answer.doubt {
        console.tell(&format!("note: {}\n", printable(doubt)));
    }
    if let Some(failure) = &answer.failure {
        console.tell(&failure.to_text(console.error_colors));
    }
    Verdict::failed_if(answer.failure.is_some())
}

#[derive(Args)]
#[command(after_help = EVAL_EXAMPLES)]
pub struct Eval {
    /// A Jinja expression, with or without its braces
    #[arg(allow_negative_numbers = true)]
    expression: String,

    #[command(flatten)]
    run: RunFlags,

    #[command(flatten)]
    viewpoint: AskFlags,

    /// `human` prints the value as JSON; `json` prints the whole answer
    #[arg(long, default_value = "human", help_heading = "Output")]
    format: PlainFormat,
}

impl Eval {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let inside_braces = self.expression.trim().strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}"));
        let expression = inside_braces.filter(|inside| !inside.contains("{{")).unwrap_or(&self.expression);
        let subject = Subject::Expression(expression.trim().to_owned());
        self.viewpoint.ask(subject, &self.run, context, |answer| match self.format {
            PlainFormat::Human => json::pretty(&answer.value),
            PlainFormat::Json => json::pretty(answer),
        })
    }
}

#[derive(Args)]
#[command(after_help = EXPLAIN_EXAMPLES)]
pub struct Explain {
    /// The name of a variable
    variable: String,

    #[command(flatten)]
    run: RunFlags,

    #[command(flatten)]
    viewpoint: AskFlags,

    /// `human` shortens long values; `json` prints the whole answer
    #[arg(long, default_value = "human", help_heading = "Output")]
    format: PlainFormat,
}

impl Explain {
    /// A variable whose value fails still has definitions, so they are printed before the failure.
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let answer = self.viewpoint.answer(Subject::Variable(self.variable.clone()), &self.run, context)?;
        context.console.print(&match self.format {
            PlainFormat::Human => self.explanation(&answer, context)?,
            PlainFormat::Json => json::pretty(&answer)?,
        })?;
        Ok(conclude(&answer, context.console))
    }

    fn explanation(&self, answer: &Answer, Context { console, disk }: &Context) -> Result<String> {
        let moment = match &answer.task {
            Some(task) => format!("at `{}` ({}:{})", task.name, task.file, task.line),
            None => "at the end of the run".into(),
        };
        let place = |origin: &Origin| match &origin.place {
            Some(at) => format!("{}:{} ({})", paths::shorten(&at.file, &disk.folder), at.line, origin.precedence),
            None => origin.precedence.clone(),
        };
        let definition = |origin: &Origin| {
            let written = as_written(&origin.value).into_iter().map(|line| format!("  {line}"));
            [printable(&place(origin))].into_iter().chain(written).collect::<Vec<_>>()
        };
        let source = |origin: &Origin| {
            let (indent, name, value) = ("  ".repeat(origin.depth), printable(&origin.name), origin.value.to_string());
            let value = clipped(&value, WIDEST_SOURCE);
            format!("{indent}{name} = {value}  {}", console.paint(FAINT, &place(origin)))
        };
        let value = if answer.failure.is_none() { value_lines(&answer.value)? } else { Vec::new() };
        let sections = [
            ("value", value),
            ("set at", answer.definitions.iter().take(1).flat_map(definition).collect()),
            ("hides", answer.definitions.iter().skip(1).flat_map(definition).collect()),
            ("built from", shortened(answer.built_from.iter().map(source).collect(), MOST_SOURCES)),
        ];
        if sections.iter().all(|(_, lines)| lines.is_empty()) {
            return Ok(String::new());
        }
        let mut text = console.paint(HEADING, &format!("{} on {}, {moment}", self.variable, answer.host)) + "\n\n";
        for (heading, lines) in sections {
            for (index, line) in lines.iter().enumerate() {
                let heading = format!("{:>10}", if index == 0 { heading } else { "" });
                text += &format!("{}  {line}\n", console.paint(HEADING, &heading));
            }
        }
        Ok(text)
    }
}

fn clipped(line: &str, width: usize) -> String {
    let mut line = printable(line);
    if let Some((cut, _)) = line.char_indices().nth(width) {
        line.replace_range(cut.., "...");
    }
    line
}

/// A template keeps its lines, behind a bar; any other value is one line of JSON.
fn as_written(value: &Value) -> Vec<String> {
    match value.as_str() {
        Some(text) if text.contains("{{") || text.contains("{%") => {
            shortened(text.lines().map(|line| format!("| {}", clipped(line, WIDEST_VALUE))).collect(), MOST_VALUE_LINES)
        }
        _ => vec![clipped(&value.to_string(), WIDEST_VALUE)],
    }
}

fn value_lines(value: &Value) -> Result<Vec<String>> {
    let compact = value.to_string();
    if compact.len() <= WIDEST_VALUE {
        return Ok(vec![printable(&compact)]);
    }
    Ok(shortened(json::pretty(value)?.lines().map(str::to_owned).collect(), MOST_VALUE_LINES))
}

fn shortened(mut lines: Vec<String>, most: usize) -> Vec<String> {
    if lines.len() > most + 1 {
        let left_out = lines.split_off(most).len();
        lines.push(format!("... and {left_out} more lines, which `--format json` shows"));
    }
    lines
}
