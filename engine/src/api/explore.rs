//! Looks for bugs in settings that nobody has tried yet.
//!
//! A [`Search`] hands out rounds of [`Trial`]s. Any thread can run them, each with an [`Explorer`] of its own.

use serde::{Deserialize, Serialize};

use super::text::counted;
use super::{Coverage, Exploration, Note, Refusal, Report, Request, Session, Variation};
use crate::explore::{Lab, Planner};
pub use crate::explore::{Trial, TrialOutcome};

/// How far to search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct SearchOptions {
    /// The same seed and number of runs give the same report.
    pub seed: u64,
    /// After so many runs, only the findings that are there are narrowed down further.
    pub runs: usize,
    /// Which part of the search to make, counted from 1, and of how many.
    pub shard: (u32, u32),
}

impl Default for SearchOptions {
    fn default() -> Self {
        Self { seed: 0, runs: 500, shard: (1, 1) }
    }
}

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
            finding.notes.extend(notes.map(|(heading, text)| Note { heading: heading.to_owned(), text }));
        }
        report
    }
}

/// Runs the trials of a [`Search`]. Like a session, it stays on one thread.
pub struct Explorer {
    session: Session,
    request: Request,
    lab: Lab,
}

impl Session {
    /// Reads the project for the trials that vary this request. They share what this session has parsed.
    pub fn explorer(&self, request: &Request) -> Result<Explorer, Refusal> {
        Ok(Explorer { session: self.clone(), request: request.clone(), lab: self.run(request, Lab::new)? })
    }
}

impl Explorer {
    /// The outcome is the same on every explorer of one request.
    pub fn run(&self, trial: &Trial) -> TrialOutcome {
        self.session.run(&trial.request(&self.request), |job| self.lab.run(job, trial)).unwrap_or_else(Into::into)
    }
}

impl Variation {
    /// A request with these changes.
    pub fn applied_to(&self, request: &Request) -> Request {
        let mut request = request.clone();
        request.extra_vars.extend(self.extra_vars());
        request.systems.extend_from_slice(&self.os);
        request.faults.extend_from_slice(&self.faults);
        request.groups.extend_from_slice(&self.groups);
        request.limit = self.limit.clone().or(request.limit);
        request.check |= self.check;
        request
    }

    /// As flags of `kjinja test`, quoted for a shell.
    pub fn to_flags(&self) -> String {
        let (vars, limit) = (Vec::from_iter(self.extra_vars()), Vec::from_iter(self.limit.clone()));
        let lists = [
            ("-e", &vars),
            ("--os", &self.os),
            ("--fault", &self.faults),
            ("--group", &self.groups),
            ("--limit", &limit),
        ];
        let flags = lists
            .into_iter()
            .flat_map(|(flag, values)| values.iter().map(move |it| format!("{flag} {}", shell_word(it))));
        flags.chain(self.check.then(|| "--check".to_owned())).collect::<Vec<_>>().join(" ")
    }

    /// As the settings of a scenario in `kjinja.yml`, on one line.
    pub fn to_scenario(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    fn extra_vars(&self) -> Option<String> {
        (!self.vars.is_empty()).then(|| serde_json::Value::from(self.vars.clone()).to_string())
    }
}

/// Text as one word of a shell's command. Single quotes keep JSON readable.
pub fn shell_word(text: &str) -> String {
    let is_plain = !text.is_empty() && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-./:,@=+".contains(it));
    if is_plain { text.to_owned() } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

impl Exploration {
    /// The rows that a report's summary gains.
    pub(super) fn summary_rows(&self) -> Vec<(&'static str, String)> {
        const BLOCKERS_SHOWN: usize = 8;
        const LONGEST_CONDITION: usize = 100;
        let mut runs = format!("{} with seed {}", counted(self.runs, "run"), self.seed);
        if self.finishing_runs > 0 {
            runs += &format!(", and {} more to narrow findings down", self.finishing_runs);
        }
        let mut rows = vec![("explored", format!("{runs}; the project refused {}", self.refused))];
        let mut inputs: indexmap::IndexMap<String, Vec<&str>> = indexmap::IndexMap::new();
        self.needs_input.iter().for_each(|input| inputs.entry(input.with.to_flags()).or_default().push(&input.name));
        rows.extend(inputs.iter().map(|(flags, names)| ("needs input", format!("{}, with {flags}", names.join(", ")))));
        let (shown, others) = self.blockers.split_at(self.blockers.len().min(BLOCKERS_SHOWN));
        for blocker in shown {
            let why = match &blocker.condition {
                Some(condition) => format!("waiting for `{condition:.LONGEST_CONDITION$}`"),
                None => "never included or notified".to_owned(),
            };
            rows.push((
                "blocked",
                format!("{} {why} ({}:{})", counted(blocker.tasks, "task"), blocker.file, blocker.line),
            ));
        }
        let rest = others.iter().map(|blocker| blocker.tasks).sum();
        rows.extend(
            (rest > 0).then(|| ("blocked", format!("{}; `--format json` lists why", counted(rest, "more task")))),
        );
        rows
    }
}
