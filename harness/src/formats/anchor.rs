//! Finds a place in a real file for each finding. GitHub and GitLab show no other, and GitHub refuses a whole SARIF
//! file for one result without a place.

use std::path::Path;

use kjinja_engine::workspace::{FILE_NAME, Outcome, paths};
use kjinja_engine::{Finding, Location, World};

pub(super) struct Places<'a> {
    pub outcome: &'a Outcome<'a>,
    pub finding: &'a Finding,
    /// Where kjinja was started.
    pub folder: &'a str,
}

fn whole_line(file: &str, line: usize) -> Location {
    let mut place = Location::default();
    place.file = file.to_owned();
    place.line = line;
    place.end_line = line;
    place
}

impl Places<'_> {
    pub fn lead(&self) -> Location {
        self.shown(self.users_line().unwrap_or(&self.finding.place).clone())
    }

    /// Where the user set the value that is at fault, unless that was on the command line.
    fn users_line(&self) -> Option<&Location> {
        let place = &self.finding.cause.as_ref()?.place;
        self.outcome.job.world.exists(&place.file).then_some(place)
    }

    pub fn anchor(&self) -> Option<Location> {
        let finding = self.finding;
        let mut nearest = Vec::from_iter(self.users_line().cloned());
        nearest.push(finding.place.clone());
        nearest.extend(finding.excerpts.iter().map(|excerpt| excerpt.place.clone()));
        nearest.extend(finding.task.iter().map(|task| whole_line(&task.file, task.line)));
        let own = nearest.into_iter().find(|place| self.is_real(&place.file));
        let place = own.or_else(|| Some(whole_line(&self.stand_in()?, 1)))?;
        Some(self.shown(place))
    }

    /// The file that is most to do with a run as a whole.
    fn stand_in(&self) -> Option<String> {
        let job = self.outcome.job;
        // The project's folder is a file if it is an archive.
        let mut files = vec![job.world.folder.clone()];
        files.extend(job.request.targets.iter().chain(&self.outcome.report.summary.ran).cloned());
        files.push(paths::join(&job.home, FILE_NAME));
        files.extend_from_slice(&job.request.inventories);
        // A run can be refused because nothing that it names is there.
        let mut beside = job.world.list(self.folder).unwrap_or_default();
        beside.sort_by_key(|name| (name.starts_with('.'), name.clone()));
        files.extend(beside.iter().map(|name| paths::join(self.folder, name)));
        files.into_iter().find(|file| self.is_real(file))
    }

    /// What an archive or a built-in example holds is no file to other programs.
    fn is_real(&self, file: &str) -> bool {
        !file.is_empty() && Path::new(&self.outcome.job.world.absolute(file)).is_file()
    }

    fn shown(&self, mut place: Location) -> Location {
        if !place.file.is_empty() && self.outcome.job.world.exists(&place.file) {
            place.file = self.outcome.path_from(self.folder, &place.file);
        }
        place
    }
}
