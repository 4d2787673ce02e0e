//! `kjinja render`

use std::io::{self, IsTerminal};

use clap::Args;
use kjinja_engine::Subject;
use kjinja_engine::text::{counted, printable};
use kjinja_engine::workspace::{Failure, Result, Verdict, host_files};

use super::ask::AskFlags;
use crate::flags::RunFlags;
use crate::formats::human;
use crate::host_files::fetches;
use crate::host_files::folder::Folder;
use crate::{Context, runner};

const EXAMPLES: &str = "\
Examples:
  kjinja render site.yml -i hosts.ini --out rendered
  kjinja render roles/shop/templates/app.yaml.j2 site.yml -i hosts.ini --host web2";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Render {
    #[command(flatten)]
    run: RunFlags,

    /// Write every file, as DIR/HOST/path/on/host; without it, print the template that is named first
    #[arg(long, value_name = "DIR", conflicts_with_all = ["host", "task"], help_heading = "Output")]
    out: Option<String>,

    #[command(flatten)]
    viewpoint: AskFlags,
}

impl Render {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let targets = &self.run.settings.playbook;
        let is_asked = self.viewpoint.host.is_some() && !targets.is_empty();
        let template = targets.iter().position(|target| target.ends_with(".j2")).or(is_asked.then_some(0));
        match (&self.out, template) {
            (Some(folder), None) => self.write_all(folder, context),
            (None, Some(index)) => self.print_one(index, context),
            _ => Err(Failure::new("`render` takes either a template or `--out`")
                .help("write every file with `--out DIR`, or print one with `kjinja render FILE.j2 --host HOST`")),
        }
    }

    fn write_all(&self, folder: &str, Context { console, disk }: &Context) -> Result<Verdict> {
        let plan = self.run.plan_all(disk)?;
        let outcomes = runner::run(&plan, disk, |request| {
            request.keep_files = true;
            request.keep_record = true;
        })?;
        human::tell_briefly(&outcomes, *console);
        let folder = Folder::new(disk, folder)?;
        for outcome in outcomes.iter().filter(|outcome| !outcome.is_refused) {
            let files = host_files::exact(outcome);
            files.iter().try_for_each(|(slot, content)| folder.write(&slot.path(), content))?;
            let place = [Some(&*folder.shown), outcome.job.scenario.as_deref()].into_iter().flatten();
            let uncertain = outcome.report.files.iter().filter(|file| file.has_placeholders).count();
            console.print(&format!(
                "{}Wrote {} to {}, {uncertain} with placeholders\n",
                fetches::to_text(&outcome.report, *console),
                counted(files.len(), "file"),
                place.collect::<Vec<_>>().join("/"),
            ))?;
        }
        Ok(Verdict::of_all(&outcomes))
    }

    fn print_one(&self, index: usize, context: &Context) -> Result<Verdict> {
        let mut flags = self.run.clone();
        let named = flags.settings.playbook.remove(index);
        let template = if context.disk.exists(&named) { context.disk.absolute(&named) } else { named };
        self.viewpoint.ask(Subject::Template(template), &flags, context, |answer| {
            let text = answer.value.as_str().map_or_else(|| answer.value.to_string(), str::to_owned);
            if io::stdout().is_terminal() {
                return Ok(text.split('\n').map(printable).collect::<Vec<_>>().join("\n"));
            }
            Ok(text)
        })
    }
}
