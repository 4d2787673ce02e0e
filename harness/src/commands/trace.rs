//! `kjinja trace`

use std::io::{self, BufWriter, Write};

use clap::Args;
use kjinja_engine::workspace::{Result, Verdict};
use kjinja_engine::{Severity, TaskRun};

use crate::flags::RunFlags;
use crate::sessions::session_for;
use crate::{Context, console};

const EXAMPLES: &str = "\
Examples:
  kjinja trace site.yml -i hosts.ini --facts facts/ --mocks mocks.yml

Unlike `test`, it follows Ansible exactly: a host that fails stops.";

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Trace {
    #[command(flatten)]
    run: RunFlags,
    /// Print what vaults hold too, in place of __secret__
    #[arg(long)]
    show_secrets: bool,
}

impl Trace {
    pub fn run(&self, Context { console, disk }: &Context) -> Result<Verdict> {
        let mut job = self.run.one_job(disk)?;
        job.request.show_secrets = self.show_secrets;
        let mut output = BufWriter::with_capacity(64 << 10, io::stdout().lock());
        let mut written = Ok(());
        let report = session_for(job.world).trace(&job.request, &mut |task| {
            if written.is_ok() {
                written = write_line(&mut output, &task);
            }
        });
        console::written(written.and_then(|()| output.flush()))?;
        let findings = report?.findings;
        findings.iter().for_each(|finding| console.tell(&(finding.to_text(console.error_colors) + "\n")));
        let least = Severity::from(job.fail_on);
        Ok(Verdict::failed_if(findings.iter().any(|finding| finding.severity >= least)))
    }
}

fn write_line(output: &mut impl Write, task: &TaskRun) -> io::Result<()> {
    let line = serde_json::to_string(task)?;
    if line.is_ascii() && !line.contains('\u{7f}') {
        return writeln!(output, "{line}");
    }
    writeln!(output, "{}", crate::formats::json::escaped(&line))
}
