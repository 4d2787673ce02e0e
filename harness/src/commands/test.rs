//! `kjinja test`

use clap::Args;
use kjinja_engine::Request;
use kjinja_engine::text::{Colors, counted};
use kjinja_engine::workspace::{BaselineUpdate, Outcome, Plan, Result, Verdict, paths};

use crate::flags::RunFlags;
use crate::formats::{ReportFormat, human, json, lcov};
use crate::host_files::folder::write_file;
use crate::{Context, runner};

const EXAMPLES: &str = "\
Examples:
  kjinja test site.yml -i hosts.ini
  kjinja test roles/ -i hosts.ini --os rocky-8 --fault no-default-route:node1
  kjinja test cluster.yml --project kubespray.tar.gz -i my-inventory/
  kjinja test --format sarif --output kjinja.sarif

ansible-playbook's other flags, such as --become, --user and -v, are accepted.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Test {
    #[command(flatten)]
    run: RunFlags,

    /// Write every present finding to the baseline
    #[arg(long, help_heading = "Findings")]
    update_baseline: bool,

    #[command(flatten)]
    output: ReportFlags,
}

/// How and where to report findings.
#[derive(Args)]
#[command(about = None, long_about = None)]
pub struct ReportFlags {
    /// How to report
    #[arg(long, default_value = "human", help_heading = "Output")]
    format: ReportFormat,

    /// Write the report to this file, and print the human one
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<String>,

    /// Write which tasks and template lines were reached to this file, as LCOV
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    coverage: Option<String>,
}

impl ReportFlags {
    pub fn wants_lines(&self) -> bool {
        self.coverage.is_some()
    }

    pub fn report(&self, outcomes: &[Outcome], Context { console, disk }: &Context) -> Result<Verdict> {
        human::tell_refusals(outcomes, *console);
        if let Some(path) = &self.output {
            write_file(disk, path, &self.format.render(outcomes, &disk.folder, Colors::Plain)?)?;
        }
        if let Some(path) = &self.coverage {
            write_file(disk, path, &lcov::render(outcomes, &disk.folder))?;
        }
        let format = if self.output.is_some() { ReportFormat::Human } else { self.format };
        console.print(&format.render(outcomes, &disk.folder, console.colors)?)?;
        Ok(Verdict::of_all(outcomes))
    }
}

impl Test {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let plan = self.run.plan_all(&context.disk)?;
        let adjust = |request: &mut Request| request.keep_lines = self.output.wants_lines();
        let outcomes = if self.update_baseline {
            update_baseline(&plan, context, adjust)?
        } else {
            runner::run(&plan, &context.disk, adjust)?
        };
        self.output.report(&outcomes, context)
    }
}

fn update_baseline<'a>(
    plan: &'a Plan,
    Context { console, disk }: &Context,
    adjust: impl Fn(&mut Request) + Sync,
) -> Result<Vec<Outcome<'a>>> {
    let update = BaselineUpdate::start(plan, disk)?;
    let path = update.path;
    let mut outcomes = runner::run_jobs(&plan.jobs, adjust);
    plan.compare_scenarios(&mut outcomes);
    let Some(updated) = update.finish(&mut outcomes) else { return Ok(outcomes) };
    write_file(disk, path, &json::pretty(&updated.baseline)?)?;
    let count = counted(updated.baseline.findings.len(), "finding");
    console.tell(&format!("Wrote {count} to {}\n", paths::shorten(path, &disk.folder)));
    if updated.unseen > 0 {
        let unseen = updated.unseen;
        console.tell(&format!("Kept {unseen} that this run may not have seen: only a whole run drops an entry\n"));
    }
    Ok(outcomes)
}
