//! The plan of `kjinja diff`, between the project as it was and as it is.

use kjinja_engine::Session;
use kjinja_engine::workspace::comparison::{Comparison, Difference};
use kjinja_engine::workspace::host_files::changes::LineDiff;
use kjinja_engine::workspace::{Failure, Outcome, Result, WorldView};

use crate::messages::{ChangePlan, Viewpoint};
use crate::{Workbench, job_at};

/// Of one file or task.
const MOST_LINES: usize = 400;

impl Workbench {
    pub(crate) fn changes(
        &mut self,
        viewpoint: &Viewpoint,
        earlier: Vec<(String, Option<Vec<u8>>)>,
    ) -> Result<ChangePlan> {
        let old_files = self.files.copy();
        for (path, content) in earlier {
            old_files.set(&path, content);
        }
        let could_not_run = |cause: &str| Failure::new(format!("the project could not run before: {cause}"));
        let mut old =
            job_at(viewpoint, &WorldView::new(old_files)).map_err(|failure| could_not_run(&failure.0.message))?;
        let mut new = job_at(viewpoint, &self.world)?;
        for job in [&mut old, &mut new] {
            job.expectations.clear();
            Comparison::prepare(&mut job.request);
        }
        let before = Outcome::of(&old, &Session::new(old.world.clone()), &old.request);
        let after = Outcome::of(&new, &self.session_for(&new), &new.request);
        if let Some(refused) = [&before, &after].into_iter().find(|outcome| outcome.is_refused) {
            return Err(could_not_run(refused.report.findings.first().map_or("", |cause| &cause.message)));
        }
        let comparison = Comparison::of(&before, &after);
        let mut summary: Vec<_> =
            comparison.summary(&str::to_owned).into_iter().map(|line| (line.depth, line.text)).collect();
        for (heading, findings) in
            [("New findings", &comparison.new_findings), ("Findings that are gone", &comparison.gone_findings)]
        {
            if !findings.is_empty() {
                summary.push((0, heading.to_owned()));
                summary.extend(findings.iter().map(|finding| (1, finding.message.clone())));
            }
        }
        let details = comparison.differences.iter().map(|difference| (difference.heading(), lines_of(difference)));
        Ok(ChangePlan { summary, details: details.collect() })
    }
}

fn lines_of(difference: &Difference) -> Vec<String> {
    let [old, new] = difference.texts();
    let diff = LineDiff::of(old, new);
    let mut lines = Vec::new();
    for hunk in diff.hunks(difference.context()) {
        if !lines.is_empty() {
            lines.push(" …".to_owned());
        }
        let changes = hunk.iter().flat_map(|edit| diff.lines(edit));
        lines.extend(changes.map(|line| format!("{}{}", line.tag(), line.value().trim_end_matches(['\n', '\r']))));
    }
    if lines.len() > MOST_LINES {
        let more = lines.split_off(MOST_LINES).len();
        lines.push(format!(" … and {more} more lines"));
    }
    lines
}
