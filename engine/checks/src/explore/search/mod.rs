//! Decides which trials to run, from nothing but the seed and the outcomes of earlier rounds.

mod goals;
mod leads;
mod lessons;
mod shapes;
mod tally;

use fastrand::Rng;
use goals::{Bundle, Goals};
use indexmap::{IndexMap, IndexSet};
use kjinja_core::source::sorted_set;
use leads::{Lead, Leads, TrialHistory};
use lessons::Lessons;
use rustc_hash::FxHashSet;
pub use shapes::CONFLICTING_SHAPES;
use shapes::Inquiry;
use tally::Tally;

use super::changes::{Changes, Choice, Parameter, Provenance};
use super::messages::{Aim, GoalId, GoalSet, Objection, Observed, Proposal, Trial, TrialFinding, TrialOutcome};
use crate::explore::SearchOptions;
use crate::report::{Coverage, Exploration, Finding, Location, NeededInput, Note, Refusal, Report, Severity, Summary};

/// The same on any number of cores, so that the result is too.
const ROUND: usize = 16;
/// The search is over when so many mixes in a row have been tried before.
const REPEATS: usize = 32;

pub struct Planner {
    options: SearchOptions,
    rng: Rng,
    goals: Goals,
    lessons: Lessons,
    leads: Leads,
    history: TrialHistory,
    tally: Tally,
    /// That of the user's own run, once it has been made.
    summary: Option<Summary>,
    /// Checks that fail in the user's own run say nothing about a trial, and nor do its warnings.
    standing_objections: GoalSet,
    standing_warnings: Vec<(String, Location)>,
    /// By name: the setting that asks for it, and where.
    inputs: IndexMap<String, (Changes, Location)>,
    /// The trials that are out, each with whether it explores.
    round: Vec<(Bundle, bool)>,
    counts: Exploration,
}

impl Planner {
    pub fn new(options: SearchOptions) -> Self {
        Self {
            rng: Rng::with_seed(options.seed),
            counts: Exploration { seed: options.seed, ..Exploration::default() },
            options,
            goals: Goals::default(),
            lessons: Lessons::default(),
            leads: Leads::default(),
            history: TrialHistory::default(),
            tally: Tally::default(),
            summary: None,
            standing_objections: GoalSet::default(),
            standing_warnings: Vec::new(),
            inputs: IndexMap::new(),
            round: Vec::new(),
        }
    }

    pub fn stop(&mut self) {
        self.options.runs = self.options.runs.min(self.counts.runs);
    }

    pub fn runs(&self) -> usize {
        self.counts.runs + self.counts.finishing_runs
    }

    pub fn coverage(&self, keeps_lines: bool) -> Coverage {
        self.tally.coverage(keeps_lines)
    }

    pub fn next_round(&mut self) -> Vec<Trial> {
        if self.round.is_empty() {
            self.round = self.plan_round();
        }
        let progress = self.goals.progress();
        let trial = |(bundle, explores): &(Bundle, bool)| Trial {
            changes: bundle.changes.clone(),
            progress: explores.then(|| progress.clone()),
            standing_objections: self.standing_objections.clone(),
            standing_warnings: self.standing_warnings.clone(),
        };
        self.round.iter().map(trial).collect()
    }

    fn plan_round(&mut self) -> Vec<(Bundle, bool)> {
        if self.summary.is_none() {
            self.counts.runs = 1;
            return vec![(Bundle::default(), true)];
        }
        let size = self.options.runs.saturating_sub(self.counts.runs).min(ROUND);
        let narrowing = self.narrowing_trials().into_iter().take(if size == 0 { ROUND } else { size / 2 });
        let mut round: Vec<_> = narrowing.map(|changes| (Bundle::of(changes), false)).collect();
        let bundles = self.goals.bundles(size.saturating_sub(round.len()), &self.lessons, &mut self.rng);
        round.extend(bundles.into_iter().map(|bundle| (bundle, true)));
        let mut repeats = 0;
        while round.len() < size && repeats < REPEATS {
            let mix = self.goals.mix(&self.lessons, &mut self.rng);
            if self.history.contains_key(&mix.changes) || round.iter().any(|(it, _)| it.changes == mix.changes) {
                repeats += 1;
            } else {
                round.push((mix, true));
            }
        }
        *if size == 0 { &mut self.counts.finishing_runs } else { &mut self.counts.runs } += round.len();
        round
    }

    fn narrowing_trials(&self) -> IndexSet<Changes> {
        let Self { history, lessons, .. } = self;
        let of_lead = |lead: &Lead| {
            lead.next_trial(history, lessons).or_else(|| Inquiry::all_of(lead).find_map(|it| it.next_trial(history)))
        };
        self.leads.in_order().into_iter().filter_map(of_lead).collect()
    }

    /// Takes the outcomes of the last round, in its order. Fails if the user's own run could not be made.
    pub fn record(&mut self, outcomes: Vec<TrialOutcome>) -> Result<(), Refusal> {
        for ((bundle, _), TrialOutcome(outcome)) in std::mem::take(&mut self.round).into_iter().zip(outcomes) {
            match outcome {
                Ok(observed) if self.summary.is_none() => self.record_own_run(observed),
                Ok(observed) => self.record_trial(bundle, observed),
                Err(refusal) if self.summary.is_none() => return Err(refusal),
                Err(_) => self.record_refused(bundle, &[]),
            }
        }
        Ok(())
    }

    fn record_own_run(&mut self, mut observed: Observed) {
        let own = Changes::default();
        self.standing_objections = GoalSet(sorted_set(observed.objections.iter().map(|objection| objection.task)));
        for found @ TrialFinding { finding, .. } in &observed.trial_findings {
            self.leads.observe(&own, found);
            if finding.severity == Severity::Warning {
                self.standing_warnings.push((finding.rule.clone(), finding.place.clone()));
            }
        }
        self.tally.add(&observed);
        self.goals.note_accepted(Vec::new(), &observed.reached);
        observed.proposals.into_iter().for_each(|proposal| self.offer(proposal));
        self.history.insert(own, observed.trial_findings);
        self.summary = Some(std::mem::take(&mut observed.report.summary));
    }

    /// Every shard sees the proposals of the user's own run, so these are divided. It follows up only its own.
    fn offer(&mut self, proposal: Proposal) {
        let (shard, shards) = self.options.shard;
        let owner = GoalId::of(&proposal.changes).0 % u64::from(shards.max(1)) + 1;
        if self.summary.is_some() || owner == u64::from(shard) {
            self.goals.offer(proposal)
        } else {
            self.goals.pass_over(proposal)
        }
    }

    fn record_trial(&mut self, bundle: Bundle, mut observed: Observed) {
        observed.objections.retain(|objection| !self.standing_objections.contains(&objection.task));
        self.goals.note_studied(&observed.studied);
        std::mem::take(&mut observed.proposals).into_iter().for_each(|proposal| self.offer(proposal));
        if !observed.objections.is_empty() {
            return self.record_refused(bundle, &observed.objections);
        }
        self.tally.add(&observed);
        self.goals.note_accepted(bundle.proposals, &observed.reached);
        // A finding in the trial's own `-e` is about the trial. A check that may not run is no finding either.
        let is_about_the_project =
            |it: &TrialFinding| it.finding.rule != "assertion-failed" && !it.finding.place.file.starts_with("--");
        observed.trial_findings.retain(is_about_the_project);
        for found in &observed.trial_findings {
            if !found.is_input {
                self.leads.observe(&bundle.changes, found);
            }
            found.undefined.iter().for_each(|name| self.supply(name, found, &bundle.changes));
        }
        self.history.insert(bundle.changes, observed.trial_findings);
    }

    fn record_refused(&mut self, bundle: Bundle, objections: &[Objection]) {
        self.counts.refused += usize::from(!objections.is_empty());
        let mut has_learned = false;
        for Objection { task, blamed, repair, place } in objections {
            self.tally.add_objector(place);
            self.goals.note_accepted(Vec::new(), &[*task]);
            has_learned |= self.lessons.learn(blamed, repair.as_ref());
            let supplied = repair.iter().flat_map(|repair| repair.iter());
            for (parameter, _) in supplied.filter(|(parameter, choice)| **choice == Choice::input(parameter.name())) {
                self.list_input(parameter.name(), blamed, place);
            }
        }
        let shares_blame = |proposal: &Proposal| {
            objections.iter().any(|it| it.blamed.keys().any(|parameter| proposal.changes.contains_key(parameter)))
        };
        self.goals.note_refused(bundle.proposals, |proposal| !has_learned || shares_blame(proposal));
        self.history.insert(bundle.changes, Vec::new());
    }

    /// Looks behind an undefined variable by making it unknown. An input comes with its setting from now on.
    fn supply(&mut self, name: &str, found: &TrialFinding, changes: &Changes) {
        let is_users_own = |it: &TrialFinding| it.undefined.as_deref() == Some(name);
        if self.history.get(&Changes::default()).is_some_and(|own| own.iter().any(is_users_own)) {
            return;
        }
        let setting = found.suspects.iter().find(|suspects| !suspects.is_empty()).unwrap_or(changes);
        let input = Changes::of(Parameter::Variable(name.to_owned()), Choice::input(name));
        if found.is_input {
            self.list_input(name, setting, &found.finding.place);
            self.lessons.learn(setting, Some(&input));
        }
        let goal = GoalId::of(leads::cause(&found.finding));
        let depends_on = found.depends_on.clone();
        self.goals.offer(Proposal { goal, aim: Aim::Gate, changes: setting.overlaid(&input), depends_on });
    }

    fn list_input(&mut self, name: &str, setting: &Changes, place: &Location) {
        let setting = setting.only(|parameter| setting[parameter].provenance != Provenance::Input);
        if !setting.is_empty() && self.inputs.get(name).is_none_or(|(known, _)| setting.len() < known.len()) {
            self.inputs.insert(name.to_owned(), (setting, place.clone()));
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        let Self { history, lessons, .. } = self;
        let with = |finding: Finding, changes: &Changes| Finding {
            variation: (!changes.is_empty()).then(|| changes.to_variation()),
            ..finding
        };
        let (mut findings, mut conflicts) = (Vec::new(), FxHashSet::default());
        for lead in self.leads.in_order() {
            if lead.is_genuine(history) {
                let mut finding = with(lead.found.finding.clone(), &lead.changes);
                if lead.smaller(history, lessons).is_some() {
                    let text = "the time ran out, so a smaller change may show it too".to_owned();
                    finding.notes.push(Note { heading: "note".to_owned(), text });
                }
                findings.push(finding);
            }
            for inquiry in Inquiry::all_of(lead) {
                let conflict = inquiry.conflict(history).filter(|_| conflicts.insert(inquiry.parameter));
                findings.extend(conflict.map(|(finding, changes)| with(finding, &changes)));
            }
        }
        findings
    }

    pub fn report(&self, keeps_lines: bool) -> Report {
        let input = |(name, (setting, place)): (&String, &(Changes, Location))| NeededInput {
            name: name.clone(),
            with: setting.to_variation(),
            place: place.clone(),
        };
        let needs_input = self.inputs.iter().map(input).collect();
        Report {
            version: 1,
            findings: self.findings(),
            coverage: self.coverage(keeps_lines),
            summary: self.summary.clone().unwrap_or_default(),
            exploration: Some(Exploration { needs_input, blockers: self.tally.blockers(), ..self.counts.clone() }),
            ..Report::default()
        }
    }
}
