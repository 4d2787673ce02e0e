//! `kjinja diff`

mod json;
mod markdown;
mod text;

use clap::{ArgGroup, Args, ValueEnum};
use kjinja_engine::text::counted;
use kjinja_engine::workspace::comparison::{Comparison, DifferenceKind};
use kjinja_engine::workspace::{Outcome, Result, Verdict, WorldView, paths};

use crate::flags::RunFlags;
use crate::formats::{human, one_line};
use crate::{Context, revision, runner};

const EXAMPLES: &str = "\
The usual flags describe the old side. The new side is the same but for the --to flags.

Examples:
  kjinja diff --from main
  kjinja diff cluster.yml -i my-inventory/ --project kubespray-old --to-project kubespray-new
  kjinja diff site.yml -i production.ini --to-inventory staging.ini
  kjinja diff site.yml -i hosts.ini --ansible-version 2.18 --to-ansible-version 2.19";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("new").required(true).multiple(true))]
pub struct Diff {
    #[command(flatten)]
    run: RunFlags,

    /// Read the old side from this git revision; the new side is the working tree
    #[arg(long, value_name = "REVISION", group = "new", help_heading = "The old side")]
    from: Option<String>,

    /// Another checkout or archive
    #[arg(long, value_name = "DIR|ARCHIVE", group = "new", help_heading = "The new side")]
    to_project: Option<String>,

    /// Another inventory
    #[arg(long, value_name = "SOURCE", group = "new", help_heading = "The new side")]
    to_inventory: Vec<String>,

    /// Another version of ansible-core
    #[arg(long, value_name = "VERSION", group = "new", help_heading = "The new side")]
    to_ansible_version: Option<String>,

    /// Further variables
    #[arg(long, value_name = "VARS", group = "new", help_heading = "The new side")]
    to_extra_vars: Vec<String>,

    /// Another scenario of kjinja.yml
    #[arg(long, value_name = "NAME", group = "new", help_heading = "The new side")]
    to_scenario: Option<String>,

    /// Show the old and the new lines in two columns
    #[arg(long, help_heading = "Output")]
    side_by_side: bool,

    /// Compare YAML, JSON and TOML files field by field
    #[arg(long, help_heading = "Output")]
    by_field: bool,

    /// Print no more than the summary
    #[arg(long, conflicts_with_all = ["side_by_side", "names_only"], help_heading = "Output")]
    summary: bool,

    /// List the changed files and tasks without their lines
    #[arg(long, conflicts_with = "side_by_side", help_heading = "Output")]
    names_only: bool,

    /// How to report
    #[arg(long, default_value = "human", help_heading = "Output")]
    format: DiffFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum DiffFormat {
    Human,
    Json,
    /// For a pull request's comment or a job's summary
    Markdown,
}

impl Diff {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let mut jobs = [self.run.one_job(&self.old_world(disk)?)?, self.new_side().one_job(disk)?];
        jobs.iter_mut().for_each(|job| job.expectations.clear());
        let outcomes = runner::run_jobs(&jobs, Comparison::prepare);
        let [old @ Outcome { is_refused: false, .. }, new @ Outcome { is_refused: false, .. }] = &outcomes[..] else {
            human::tell_refusals(&outcomes, *console);
            return Ok(Verdict::Refused);
        };
        let mut comparison = Comparison::of(old, new);
        if self.by_field {
            comparison.compare_by_field();
        }
        let totals = self.totals(&comparison, [old, new], &disk.folder);
        console.print(&match self.format {
            DiffFormat::Human => text::render(self, &comparison, &totals, *console),
            DiffFormat::Json => json::render(&comparison, [old, new])?,
            DiffFormat::Markdown => markdown::render(self, &comparison, &totals),
        })?;
        Ok(Verdict::failed_if(comparison.has_changes()))
    }

    fn old_world(&self, disk: &WorldView) -> Result<WorldView> {
        let Some(revision) = &self.from else { return Ok(disk.clone()) };
        // These are often made for one run, and so in no revision.
        let settings = &self.run.settings;
        let vars_files = settings.extra_vars.iter().filter_map(|text| text.strip_prefix('@'));
        let passwords = settings.vault_id.iter().map(|id| id.split_once('@').map_or(id.as_str(), |(_, file)| file));
        let others = [&settings.inventory, &settings.facts, &settings.mocks].into_iter().flatten().map(String::as_str);
        revision::world_at(revision, disk, vars_files.chain(passwords).chain(others))
    }

    fn new_side(&self) -> RunFlags {
        let mut flags = self.run.clone();
        let settings = &mut flags.settings;
        settings.project = self.to_project.clone().or(settings.project.take());
        settings.ansible_version = self.to_ansible_version.clone().or(settings.ansible_version.take());
        settings.extra_vars.extend_from_slice(&self.to_extra_vars);
        if !self.to_inventory.is_empty() {
            settings.inventory.clone_from(&self.to_inventory);
        }
        if let Some(scenario) = &self.to_scenario {
            flags.scenario = vec![scenario.clone()];
        }
        flags
    }

    /// The closing rows, each with its heading.
    fn totals(&self, comparison: &Comparison, sides: [&Outcome; 2], folder: &str) -> Vec<(&'static str, String)> {
        let [mut old, new] = sides.map(|side| {
            let (project, summary) = (paths::shorten(&side.job.world.folder, folder), &side.report.summary);
            let inventories: Vec<_> = summary.inventories.iter().map(|path| paths::shorten(path, folder)).collect();
            let (inventories, version) = (inventories.join(", "), &summary.ansible_version);
            let project = if project == "." { String::new() } else { format!("{project}, ") };
            format!("{project}{inventories}, Ansible {version}: {}", one_line(side))
        });
        if let Some(revision) = &self.from {
            old = format!("{revision}, {old}");
        }
        let findings = format!("{} new, {} gone", comparison.new_findings.len(), comparison.gone_findings.len());
        let (tasks, files): (Vec<_>, Vec<_>) =
            comparison.differences.iter().partition(|it| it.kind == DifferenceKind::Task);
        let [tasks, files] = [tasks, files].map(|differences| {
            let counts = ["changed", "new", "vanished"].map(|change| {
                let alike = differences.iter().filter(|difference| difference.change() == change);
                format!("{} {change}", alike.map(|difference| difference.hosts.len()).sum::<usize>())
            });
            format!("{}, in {}", counts.join(", "), counted(differences.len(), "diff"))
        });
        vec![("old", old), ("new", new), ("files", files), ("tasks", tasks), ("findings", findings)]
    }
}
