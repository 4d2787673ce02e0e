//! `kjinja list`, `rule`, `schema` and `completions`: what is built in.

use clap::{Args, CommandFactory, ValueEnum};
use clap_complete::Shell;
use kjinja_engine::workspace::{FILE_NAME, Result, SettingsFile, Verdict, WorldView, find_rule};
use kjinja_engine::{Catalog, Entry, Limits};

use crate::cli::Cli;
use crate::console::HEADING;
use crate::{Context, examples};

const SCHEMA: &str = include_str!("../../kjinja.schema.json");

#[derive(Args)]
#[command(after_help = "Examples:\n  kjinja list\n  kjinja list filters lookups")]
pub struct ListCommand {
    /// What to list
    #[arg(default_values = ["systems", "faults", "rules"])]
    topics: Vec<Topic>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Topic {
    #[value(aliases = ["os", "profiles"])]
    Systems,
    Faults,
    Rules,
    Filters,
    Tests,
    Lookups,
    Limits,
    Examples,
}

impl ListCommand {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let catalog = Catalog::built_in();
        let rows = |entries: &[Entry]| entries.iter().map(|entry| (entry.name.clone(), entry.about.clone())).collect();
        let limit = |(name, value, about): (&str, u64, &str)| (name.to_owned(), format!("{value} {about}"));
        let mut sections = Vec::new();
        for topic in &self.topics {
            let (heading, rows): (_, Vec<(String, String)>) = match topic {
                Topic::Systems => ("Systems, for --os NAME[:HOSTS]", rows(&catalog.systems)),
                Topic::Faults => ("Faults, for --fault NAME[:HOSTS]", rows(&catalog.faults)),
                Topic::Rules => ("Rules, explained by `kjinja rule NAME`", rows(&catalog.rules)),
                Topic::Filters => ("Filters", rows(&catalog.filters)),
                Topic::Tests => ("Tests", rows(&catalog.tests)),
                Topic::Lookups => ("Lookups", rows(&catalog.lookups)),
                Topic::Limits => {
                    ("Limits, for --max NAME=N", Limits::default().list().into_iter().map(limit).collect())
                }
                Topic::Examples => (
                    "Examples, for --example NAME",
                    examples::names().map(|it| example(it, disk)).collect::<Result<_>>()?,
                ),
            };
            let width = rows.iter().map(|(name, _)| name.len()).max().unwrap_or(0);
            let lines: String = rows.iter().map(|(name, about)| format!("  {name:width$}  {about}\n")).collect();
            sections.push(format!("{}\n{lines}", console.paint(HEADING, heading)));
        }
        console.print(&sections.join("\n")).map(|()| Verdict::Passed)
    }
}

fn example(name: &str, disk: &WorldView) -> Result<(String, String)> {
    let mut disk = disk.seen_from(&examples::root(name));
    disk.mount(&examples::root(name), examples::files(name)?);
    Ok((name.to_owned(), SettingsFile::read(&disk, FILE_NAME)?.shared.about.unwrap_or_default()))
}

#[derive(Args)]
#[command(after_help = "Examples:\n  kjinja rule undefined-attribute")]
pub struct RuleCommand {
    /// The name in a finding's brackets
    name: String,
}

impl RuleCommand {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let Entry { name, about, page, .. } = find_rule(&self.name)?;
        context.console.print(&format!("# {name}\n\n{about}\n\n{}\n", page.trim_end())).map(|()| Verdict::Passed)
    }
}

pub fn schema(context: &Context) -> Result<Verdict> {
    context.console.print(SCHEMA).map(|()| Verdict::Passed)
}

#[derive(Args)]
#[command(after_help = "Examples:\n  kjinja completions bash > ~/.local/share/bash-completion/completions/kjinja")]
pub struct ShellCompletions {
    /// The shell
    shell: Shell,
}

impl ShellCompletions {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "kjinja", &mut script);
        context.console.print(&String::from_utf8_lossy(&script)).map(|()| Verdict::Passed)
    }
}
