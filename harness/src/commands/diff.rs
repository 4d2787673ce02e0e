//! `kjinja diff`

use clap::{ArgGroup, Args};
use kjinja_engine::Finding;
use kjinja_engine::text::{counted, printable};
use kjinja_engine::workspace::{Baseline, Outcome, Result, Verdict, paths};
use serde_json::json;

use crate::console::{Console, HEADING};
use crate::flags::RunFlags;
use crate::formats::{PlainFormat, human, json, one_line};
use crate::host_files::changes::{self, Change, Layout};
use crate::host_files::portable;
use crate::{Context, runner};

const EXAMPLES: &str = "\
The usual flags describe the old side. The new side is the same but for the --to flags.

Examples:
  kjinja diff cluster.yml -i my-inventory/ --project kubespray-old --to-project kubespray-new
  kjinja diff site.yml -i production.ini --to-inventory staging.ini
  kjinja diff site.yml -i hosts.ini --ansible-version 2.18 --to-ansible-version 2.19";

#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("new").required(true).multiple(true))]
pub struct Diff {
    #[command(flatten)]
    run: RunFlags,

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

    /// List the changed files without their lines
    #[arg(long, conflicts_with = "side_by_side", help_heading = "Output")]
    names_only: bool,

    /// How to report
    #[arg(long, default_value = "human", help_heading = "Output")]
    format: PlainFormat,
}

/// What differs between the old and the new side.
struct Comparison<'a> {
    sides: [&'a Outcome<'a>; 2],
    changes: Vec<Change<'a>>,
    gone: Vec<&'a Finding>,
    arrived: Vec<&'a Finding>,
}

impl Diff {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let mut jobs = [self.run.one_job(disk)?, self.new_side().one_job(disk)?];
        jobs.iter_mut().for_each(|job| job.expectations.clear());
        let outcomes = runner::run_jobs(&jobs, |request| request.keep_files = true);
        let [old @ Outcome { is_refused: false, .. }, new @ Outcome { is_refused: false, .. }] = &outcomes[..] else {
            human::tell_refusals(&outcomes, *console);
            return Ok(Verdict::Refused);
        };
        let files = [old, new].map(|outcome| portable(outcome, None));
        let changes = changes::between(&files[0], &files[1]);
        let comparison = Comparison { sides: [old, new], changes, gone: only_in(old, new), arrived: only_in(new, old) };
        console.print(&match self.format {
            PlainFormat::Human => self.to_text(&comparison, *console, &disk.folder),
            PlainFormat::Json => json::pretty(&to_json(&comparison))?,
        })?;
        let Comparison { changes, gone, arrived, .. } = comparison;
        Ok(Verdict::failed_if(!(changes.is_empty() && gone.is_empty() && arrived.is_empty())))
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

    fn to_text(&self, comparison: &Comparison, console: Console, folder: &str) -> String {
        let Comparison { sides, changes, gone, arrived } = comparison;
        let layout = if self.side_by_side { Layout::SideBySide } else { Layout::Unified };
        let mut text: String = if self.names_only {
            changes.iter().map(|change| printable(&change.to_line()) + "\n").chain(["\n".into()]).collect()
        } else {
            changes.iter().map(|change| change.to_text(layout, console)).collect()
        };
        for (heading, findings) in [("Findings that are gone", gone), ("New findings", arrived)] {
            if !findings.is_empty() {
                text += &format!("{}\n\n", console.paint(HEADING.underline(), heading));
                text.extend(findings.iter().map(|finding| finding.to_text(console.colors) + "\n"));
            }
        }
        let [old, new] = sides.map(|side| {
            let (project, summary) = (paths::shorten(&side.job.world.folder, folder), &side.report.summary);
            let inventories: Vec<_> = summary.inventories.iter().map(|path| paths::shorten(path, folder)).collect();
            let (inventories, version) = (inventories.join(", "), &summary.ansible_version);
            let project = if project == "." { String::new() } else { format!("{project}, ") };
            format!("{project}{inventories}, Ansible {version}: {}", one_line(side))
        });
        let findings = format!("{} new, {} gone", arrived.len(), gone.len());
        let files = format!("{}, in {}", changes::tally(&Vec::from_iter(changes)), counted(changes.len(), "diff"));
        for (heading, row) in [("old", old), ("new", new), ("files", files), ("findings", findings)] {
            text += &format!("{}  {}\n", console.paint(HEADING, &format!("{heading:>8}")), printable(&row));
        }
        text
    }
}

/// The findings of one side that the other lacks, even if their lines have moved.
fn only_in<'a>(side: &'a Outcome, other: &Outcome) -> Vec<&'a Finding> {
    let are_shared = Baseline::of(std::slice::from_ref(other)).recognise(side);
    side.report.separate().zip(are_shared).filter(|(_, is_shared)| !is_shared).map(|(it, _)| it).collect()
}

fn to_json(Comparison { sides, changes, gone, arrived }: &Comparison) -> serde_json::Value {
    let [old, new] = sides.map(|side| json!({"coverage": side.report.coverage, "summary": side.report.summary}));
    let files: Vec<_> = changes.iter().map(Change::to_json).collect();
    json!({"version": 1, "files": files, "new_findings": arrived, "gone_findings": gone, "old": old, "new": new})
}
