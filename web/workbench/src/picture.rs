//! A run as a table of roles and hosts.

use std::collections::{BTreeMap, HashMap};

use kjinja_engine::workspace::OrderBy;
use kjinja_engine::workspace::picture::{HostGroup, Picture};
use kjinja_engine::{Report, Status, TaskPlace};

use crate::messages::{DetailedTask, Mark, PictureColumn, RunPicture};

/// The greatest mark of the findings at each task, by its file and line.
type FindingMarks<'a> = BTreeMap<(&'a str, usize), Mark>;

pub fn take_from(report: &mut Report, detailed_host: Option<String>) -> Option<RunPicture> {
    let picture = report.picture.take()?;
    let mut table = Grid { picture: &picture, row_of: Vec::new(), anywhere: FindingMarks::new() };
    let mut drawn = RunPicture { detailed_host, ..RunPicture::default() };
    for task in &picture.tasks {
        let name = task.role.as_ref().unwrap_or(&task.task.file);
        table.row_of.push(drawn.rows.iter().position(|row| row == name).unwrap_or(drawn.rows.len()));
        if !drawn.rows.contains(name) {
            drawn.rows.push(name.clone());
        }
    }
    let mut on_hosts: HashMap<&str, FindingMarks> = HashMap::new();
    for finding in report.shown_findings().flat_map(|finding| std::iter::once(finding).chain(&finding.also)) {
        let Some(task) = &finding.task else { continue };
        raise(&mut table.anywhere, task, finding.severity.into());
        for host in &finding.hosts {
            raise(on_hosts.entry(host).or_default(), task, finding.severity.into());
        }
    }
    let no_findings = FindingMarks::new();
    for group in &picture.groups {
        let mut alike: BTreeMap<&FindingMarks, Vec<String>> = BTreeMap::new();
        for host in &group.hosts {
            alike.entry(on_hosts.get(host.as_str()).unwrap_or(&no_findings)).or_default().push(host.clone());
        }
        for (findings, hosts) in alike {
            if drawn.detailed_host.as_ref().is_some_and(|host| hosts.contains(host)) {
                drawn.tasks = table.tasks(group, findings);
            }
            drawn.columns.push(PictureColumn { hosts, cells: table.cells(group, findings, drawn.rows.len()) });
        }
    }
    let worst =
        |column: &PictureColumn| column.cells.iter().flatten().map(|(mark, _)| *mark).max().max(Some(Mark::Passed));
    drawn.columns.order_by(|column| std::cmp::Reverse(worst(column)));
    Some(drawn)
}

fn raise<'a>(marks: &mut FindingMarks<'a>, task: &'a TaskPlace, mark: Mark) {
    let greatest = marks.entry((&task.file, task.line)).or_default();
    *greatest = mark.max(*greatest);
}

struct Grid<'a> {
    picture: &'a Picture,
    /// For each task.
    row_of: Vec<usize>,
    /// Whichever host they name.
    anywhere: FindingMarks<'a>,
}

impl Grid<'_> {
    fn mark(&self, (task, status): (usize, Option<Status>), findings: &FindingMarks) -> Mark {
        let place = &self.picture.tasks[task].task;
        // A finding names the host that is at fault, which need not be the one whose task failed.
        let findings = if status == Some(Status::Failed) { &self.anywhere } else { findings };
        match (status, findings.get(&(place.file.as_str(), place.line))) {
            (None, _) => Mark::Unreachable,
            (Some(Status::Skipped), _) => Mark::Skipped,
            (_, Some(mark)) => *mark,
            (Some(Status::Failed | Status::Ignored), _) => Mark::Warning,
            (Some(Status::MayRun), _) => Mark::MayRun,
            _ => Mark::Passed,
        }
    }

    fn cells(&self, group: &HostGroup, findings: &FindingMarks, rows: usize) -> Vec<Option<(Mark, usize)>> {
        let mut cells = vec![None; rows];
        for &run in &group.runs {
            let mark = self.mark(run, findings);
            match &mut cells[self.row_of[run.0]] {
                Some((greatest, count)) if *greatest >= mark => *count += usize::from(*greatest == mark),
                cell => *cell = Some((mark, 1)),
            }
        }
        cells
    }

    fn tasks(&self, group: &HostGroup, findings: &FindingMarks) -> Vec<DetailedTask> {
        let mut tasks = Vec::new();
        for (&run, detail) in group.runs.iter().zip(&self.picture.details) {
            let task = &self.picture.tasks[run.0];
            let (row, mark) = (self.row_of[run.0], self.mark(run, findings));
            tasks.push(DetailedTask {
                row,
                mark,
                task: task.task.clone(),
                action: task.action.clone(),
                detail: detail.clone(),
            });
        }
        tasks
    }
}
