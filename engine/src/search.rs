//! Looks for bugs in settings that nobody has tried yet.
//!
//! A [`Search`] hands out rounds of [`Trial`]s. Any thread can run them, each with an [`Explorer`] of its own.

use kjinja_checks::explore::{Planner, TrialRunner};

use crate::{Coverage, Note, Refusal, Report, Request, SearchOptions, Session, Trial, TrialOutcome};

/// Plans the trials, and gathers what they show. It reads no files.
///
/// ```
/// use kjinja_engine::{MemoryWorld, Request, Search, SearchOptions, Session};
///
/// let mut world = MemoryWorld::new("/project");
/// let play = "[{hosts: all, vars: {tls: false}, tasks: [{debug: {msg: '{{ tls.port }}'}, when: tls}, ping: ]}]";
/// world.insert("site.yml", play.as_bytes().to_vec());
/// let mut request = Request::default();
/// (request.targets, request.inventories) = (vec!["site.yml".into()], vec!["web1,".into()]);
///
/// let explorer = Session::new(world).explorer(&request)?;
/// let mut search = Search::new(SearchOptions::default());
/// while let Some(trials) = search.next_round() {
///     search.record(trials.iter().map(|trial| explorer.run(trial)).collect())?;
/// }
/// let report = search.report("kjinja test site.yml -i web1,", false);
/// assert_eq!(report.findings[0].variation.as_ref().unwrap().to_flags(), r#"-e '{"tls":true}'"#);
/// # Ok::<(), kjinja_engine::Refusal>(())
/// ```
pub struct Search(Planner);

impl Search {
    /// A search whose first trial is the user's own run.
    pub fn new(options: SearchOptions) -> Self {
        Self(Planner::new(options))
    }

    /// Trials that may run in any order, or `None` when the search is over.
    pub fn next_round(&mut self) -> Option<Vec<Trial>> {
        Some(self.0.next_round()).filter(|trials| !trials.is_empty())
    }

    /// Takes the outcomes of the last round, in the order of its trials. Fails if the user's own run cannot be made.
    pub fn record(&mut self, outcomes: Vec<TrialOutcome>) -> Result<(), Refusal> {
        self.0.record(outcomes)
    }

    /// Ends the search as if its runs were used up: further rounds only narrow down the findings.
    pub fn stop(&mut self) {
        self.0.stop();
    }

    /// How many trials were handed out.
    pub fn runs(&self) -> usize {
        self.0.runs()
    }

    /// What the trials have reached so far.
    pub fn coverage(&self) -> Coverage {
        self.0.coverage(false)
    }

    /// All that is known so far. `command` is the user's own run as a `kjinja test` command, for findings to build on.
    pub fn report(&self, command: &str, keep_lines: bool) -> Report {
        let mut report = self.0.report(keep_lines);
        for finding in &mut report.findings {
            let Some(variation) = &finding.variation else { continue };
            let scenario = format!("{}-{}: {}", finding.rule, finding.place.line, variation.to_scenario());
            let notes = [("try", format!("{command} {}", variation.to_flags())), ("scenario", scenario)];
            finding.notes.extend(notes.map(|(heading, text)| Note::new(heading, text)));
        }
        report
    }
}

/// Runs the trials of a [`Search`]. Like a session, it stays on one thread.
pub struct Explorer {
    session: Session,
    request: Request,
    runner: TrialRunner,
}

impl Session {
    /// Reads the project for the trials that vary this request. They share what the `Session` has parsed.
    pub fn explorer(&self, request: &Request) -> Result<Explorer, Refusal> {
        Ok(Explorer { session: self.clone(), request: request.clone(), runner: self.run(request, TrialRunner::new)? })
    }
}

impl Explorer {
    /// The outcome is the same on every explorer of one request.
    pub fn run(&self, trial: &Trial) -> TrialOutcome {
        self.session.run(&trial.request(&self.request), |job| self.runner.run(job, trial)).unwrap_or_else(Into::into)
    }
}
