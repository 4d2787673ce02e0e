//! What the playground's worker does for its page: the engine's workspace, over files in memory.
//!
//! It is for that page alone. Nothing in it is promised to stay as it is.

mod changes;
mod controls;
pub mod messages;
mod picture;
mod running;
#[cfg(test)]
mod tests;
mod world;

use std::collections::HashMap;

use kjinja_engine::workspace::assist::{Assistant, Cursor};
use kjinja_engine::workspace::{Failure, Invocation, Offers, Plan, PlannedJob, Result, WorldView, paths};
use kjinja_engine::{Explorer, MemoryWorld, Search, SearchOptions, Session};
use serde::Serialize;

pub use self::controls::facts_file;
use self::messages::{Call, EditorPlace, Viewpoint};
use self::world::SharedWorld;

/// Where playbooks see the project.
pub const ROOT: &str = "/project";

pub struct Workbench {
    files: SharedWorld,
    world: WorldView,
    /// What each scenario has parsed.
    sessions: HashMap<Option<String>, Session>,
    assistant: Option<Assistant>,
    /// The file and the run that the assistant's values are current for.
    watched: Option<(String, Viewpoint)>,
    search: Option<(Explorer, Search)>,
}

impl Default for Workbench {
    fn default() -> Self {
        let files = SharedWorld::new(MemoryWorld::new(ROOT));
        let world = WorldView::new(files.clone());
        Self { files, world, sessions: HashMap::new(), assistant: None, watched: None, search: None }
    }
}

fn to_json(answer: &impl Serialize) -> Result<String> {
    serde_json::to_string(answer).map_err(|error| Failure::new(error.to_string()))
}

impl Workbench {
    /// Writes a file, or removes it.
    pub fn write(&mut self, path: &str, content: Option<Vec<u8>>) {
        self.files.set(path, content);
        self.watched = None;
        let path = paths::join(ROOT, path);
        self.sessions.values().for_each(|session| session.forget(&path));
    }

    /// Gives the answer as JSON.
    pub fn answer(&mut self, call: Call) -> Result<String> {
        match call {
            Call::Offers => to_json(&Offers::of(&self.world)),
            Call::Guess => to_json(&Offers::settings_for(&self.world)?),
            Call::Run(viewpoint, wanted) => to_json(&self.run(&viewpoint, &wanted)?),
            Call::Control(viewpoint, control) => to_json(&self.apply(&viewpoint, &control)?),
            Call::Ask(viewpoint, question) => {
                let mut job = job_at(&viewpoint, &self.world)?;
                job.request.question = Some(question);
                to_json(&self.session_for(&job).test(&job.request)?.answer.unwrap_or_default())
            }
            Call::Hover(viewpoint, place) => {
                self.assist(viewpoint, &place, |assistant, cursor| assistant.hover(cursor))
            }
            Call::Definitions(viewpoint, place) => {
                self.assist(viewpoint, &place, |assistant, cursor| assistant.definitions(cursor))
            }
            Call::Completions(viewpoint, place) => {
                self.assist(viewpoint, &place, |assistant, cursor| assistant.completions(cursor))
            }
            Call::Changes(viewpoint, earlier) => to_json(&self.changes(&viewpoint, earlier)?),
            Call::Explore(viewpoint) => self.explore(viewpoint),
        }
    }

    fn session_for(&mut self, job: &PlannedJob) -> Session {
        let kept = self.sessions.entry(job.scenario.clone()).or_insert_with(|| Session::new(job.world.clone()));
        kept.with_world(job.world.clone())
    }

    fn assist<T: Serialize>(
        &mut self,
        viewpoint: Viewpoint,
        place: &EditorPlace,
        ask: impl FnOnce(&Assistant, &Cursor) -> T,
    ) -> Result<String> {
        let file = paths::join(ROOT, &place.path);
        let job = job_at(&viewpoint, &self.world)?;
        let session = self.session_for(&job);
        let assistant = self.assistant.get_or_insert_with(|| Assistant::new(job.clone(), session.clone()));
        let wanted = Some((file.clone(), viewpoint));
        if self.watched != wanted {
            let mut request = job.request.clone();
            request.watched_files.push(file.clone());
            assistant.job = job;
            assistant.session = session;
            if let Ok(mut report) = assistant.session.test(&request) {
                assistant.learn(&mut report);
            }
            self.watched = wanted;
        }
        to_json(&ask(assistant, &Cursor::at(&file, &place.text, place.line, place.column)))
    }

    fn explore(&mut self, start: Option<Viewpoint>) -> Result<String> {
        if let Some(viewpoint) = start {
            let job = job_at(&viewpoint, &self.world)?;
            self.search = Some((self.session_for(&job).explorer(&job.request)?, Search::new(SearchOptions::default())));
        }
        let (explorer, search) =
            self.search.as_mut().ok_or_else(|| Failure::new("the engine was restarted during the search"))?;
        let trials = search.next_round();
        if let Some(trials) = &trials {
            search.record(trials.iter().map(|trial| explorer.run(trial)).collect())?;
        }
        to_json(&(trials.is_some(), search.report("kjinja test", false)))
    }
}

/// Every scenario, as `kjinja test` would run it.
fn plan_at(viewpoint: &Viewpoint, world: &WorldView) -> Result<Plan> {
    let mut plan = Plan::of_all(&Invocation::default(), world)?;
    let position = position_of(viewpoint, &plan).unwrap_or(0);
    if let Some(variation) = &viewpoint.variation {
        plan.jobs[position].request = variation.applied_to(&plan.jobs[position].request);
        // They are about the user's own settings.
        plan.jobs[position].expectations.clear();
    }
    Ok(plan)
}

fn position_of(viewpoint: &Viewpoint, plan: &Plan) -> Option<usize> {
    plan.jobs.iter().position(|job| job.scenario == viewpoint.scenario)
}

fn job_at(viewpoint: &Viewpoint, world: &WorldView) -> Result<PlannedJob> {
    let mut plan = plan_at(viewpoint, world)?;
    Ok(plan.jobs.swap_remove(position_of(viewpoint, &plan).unwrap_or(0)))
}
