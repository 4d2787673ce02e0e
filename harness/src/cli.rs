//! The command line. Each subcommand keeps its own flags, in its module under `commands`.

use clap::{ColorChoice, Parser, Subcommand};
use kjinja_engine::workspace::{Result, Verdict};

use crate::Context;
use crate::commands::{ask, catalog, diff, explore, init, render, snapshot, test, trace};
use crate::server::Server;

const EXAMPLES: &str = "\
Examples:
  kjinja test --example missing-address     Try it on a built-in project
  kjinja test site.yml -i hosts.ini         Check a playbook against an inventory
  kjinja test                               Check every scenario of kjinja.yml
  kjinja explain app_port site.yml          Ask why a variable has its value

Exit codes: 0 no error, 1 errors or differences found, 2 kjinja could not do the job.";

/// Finds the errors of an Ansible run before it starts: offline, against simulated hosts
#[derive(Parser)]
#[command(name = "kjinja", version, after_help = EXAMPLES, max_term_width = 120, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,

    /// When to use colours; `auto` respects NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    pub color: ColorChoice,

    /// Run again whenever a file that was read changes
    #[arg(long, global = true, help_heading = "Output")]
    pub watch: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Report every error that a run would meet
    Test(test::Test),
    /// Look for errors under other settings, systems and faults
    Explore(explore::Explore),
    /// Write or print the files that a run would put on each host
    Render(render::Render),
    /// Compare those files with the committed ones
    Snapshot(snapshot::Snapshot),
    /// Show what a change would do: compare two revisions, checkouts, inventories or Ansible versions
    Diff(diff::Diff),
    /// Print the value of a Jinja expression on a host
    Eval(ask::Eval),
    /// Show why a variable has its value on a host
    Explain(ask::Explain),
    /// Print each task that Ansible would run, as one JSON object a line
    Trace(trace::Trace),
    /// Serve an editor through the Language Server Protocol, on the standard input and output
    Server(Server),
    /// Write a first kjinja.yml
    Init(init::Init),
    /// List the built-in systems, faults, rules and more
    List(catalog::ListCommand),
    /// Print the page of a rule
    Rule(catalog::RuleCommand),
    /// Print the JSON Schema of kjinja.yml
    Schema,
    /// Print a shell's completion script
    Completions(catalog::ShellCompletions),
}

impl Command {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        match self {
            Self::Test(command) => command.run(context),
            Self::Explore(command) => command.run(context),
            Self::Render(command) => command.run(context),
            Self::Snapshot(command) => command.run(context),
            Self::Diff(command) => command.run(context),
            Self::Eval(command) => command.run(context),
            Self::Explain(command) => command.run(context),
            Self::Trace(command) => command.run(context),
            Self::Server(command) => command.run(context),
            Self::Init(command) => command.run(context),
            Self::List(command) => command.run(context),
            Self::Rule(command) => command.run(context),
            Self::Schema => catalog::schema(context),
            Self::Completions(command) => command.run(context),
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn the_flags_of_every_subcommand_are_consistent() {
        Cli::command().debug_assert();
    }
}
