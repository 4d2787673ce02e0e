//! `kjinja explore`

use std::cell::RefCell;
use std::time::{Duration, Instant};

use clap::Args;
use kjinja_engine::workspace::{Outcome, PlannedJob, Result, Verdict};
use kjinja_engine::{Explorer, Refusal, Report, Search, SearchOptions, Session, Trial, TrialOutcome, shell_word};

use super::test::ReportFlags;
use crate::Context;
use crate::flags::RunFlags;
use crate::progress::Progress;
use crate::threads::Workers;

const EXAMPLES: &str = "\
Examples:
  kjinja explore site.yml -i hosts.ini
  kjinja explore cluster.yml -i hosts.ini --budget 60s --coverage lcov.info
  kjinja explore --budget 2000 --shard 2/4 --format sarif --output explore.sarif";

/// The part of a time budget that goes into the search. The rest narrows down what it found.
const SEARCHING: f64 = 0.8;
/// Each of these has a value, and no place in the command that repeats a finding.
const OWN_FLAGS: [&str; 8] = ["--budget", "--seed", "--shard", "--format", "--output", "-o", "--coverage", "--color"];

#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Explore {
    #[command(flatten)]
    run: RunFlags,

    /// A number of runs, or a time such as 60s or 5m
    #[arg(long, value_name = "RUNS|TIME", default_value = "500", value_parser = budget, help_heading = "Search")]
    budget: SearchBudget,

    /// The same seed and number of runs give the same report
    #[arg(long, value_name = "N", default_value = "0", help_heading = "Search")]
    seed: u64,

    /// Make part I of a search that is divided into N
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard, help_heading = "Search")]
    shard: (u32, u32),

    #[command(flatten)]
    output: ReportFlags,
}

#[derive(Clone, Copy)]
enum SearchBudget {
    Runs(usize),
    Time(Duration),
}

impl Explore {
    pub fn run(&self, context: &Context) -> Result<Verdict> {
        let plan = self.run.plan_one(&context.disk)?;
        let mut outcomes: Vec<_> = plan.jobs.iter().map(|job| Outcome::of_search(job, self.search(job))).collect();
        plan.hide_baseline(&context.disk, &mut outcomes)?;
        self.output.report(&outcomes, context)
    }

    fn search(&self, job: &PlannedJob) -> Result<Report, Refusal> {
        let started = Instant::now();
        let (runs, time) = match self.budget {
            SearchBudget::Runs(runs) => (Some(runs), Duration::MAX),
            SearchBudget::Time(time) => (None, time),
        };
        let mut options = SearchOptions::default();
        options.seed = self.seed;
        options.shard = self.shard;
        options.runs = runs.unwrap_or(usize::MAX);
        let mut search = Search::new(options);
        let progress = Progress::start(runs.unwrap_or(0));
        let workers = Workers::start(usize::MAX);
        // The workers are new, but this thread may have run the trials of an earlier search.
        EXPLORER.set(None);
        while let Some(trials) = search.next_round() {
            let round_started = Instant::now();
            search.record(workers.map(&trials, |trial| run_trial(job, trial)))?;
            // The next round will take about as long as this one.
            let spent = (started.elapsed() + round_started.elapsed()).div_duration_f64(time);
            if spent > 1.0 {
                break;
            } else if spent > SEARCHING {
                search.stop();
            }
            if let Some(progress) = &progress {
                let expected = runs.unwrap_or((search.runs() as f64 / spent) as usize);
                let tasks = search.coverage().tasks;
                progress.advance(search.runs(), expected, &format!("{} of {} tasks", tasks.reached, tasks.total));
            }
        }
        let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
        Ok(search.report(&test_command(words), self.output.wants_lines()))
    }
}

thread_local! {
    /// An explorer cannot leave its thread, and keeps what it has parsed from one trial to the next.
    static EXPLORER: RefCell<Option<Result<Explorer, Refusal>>> = const { RefCell::new(None) };
}

fn run_trial(job: &PlannedJob, trial: &Trial) -> TrialOutcome {
    let start = || Session::new(job.world.clone()).explorer(&job.request);
    EXPLORER.with_borrow_mut(|explorer| match explorer.get_or_insert_with(start) {
        Ok(explorer) => explorer.run(trial),
        Err(refusal) => refusal.clone().into(),
    })
}

/// The command line as it was typed, for `test`.
fn test_command(mut words: impl Iterator<Item = String>) -> String {
    let (mut command, mut is_after_subcommand) = ("kjinja test".to_owned(), false);
    while let Some(word) = words.next() {
        let flag = if word.starts_with("-o") { "-o" } else { word.split('=').next().unwrap_or_default() };
        if OWN_FLAGS.contains(&word.as_str()) {
            words.next();
        } else if is_after_subcommand && !OWN_FLAGS.contains(&flag) && word != "--watch" {
            command += &format!(" {}", shell_word(&word));
        }
        is_after_subcommand |= word == "explore";
    }
    command
}

fn budget(text: &str) -> Result<SearchBudget, &'static str> {
    let (number, unit) = text.split_at(text.find(|it: char| !it.is_ascii_digit()).unwrap_or(text.len()));
    let number = number.parse::<u32>().ok().filter(|number| *number > 0);
    let seconds = [("s", 1), ("m", 60), ("h", 3600)].into_iter().find(|(name, _)| *name == unit);
    match (number, seconds) {
        (Some(runs), None) if unit.is_empty() => Ok(SearchBudget::Runs(runs as usize)),
        (Some(number), Some((_, seconds))) => Ok(SearchBudget::Time(Duration::from_secs(u64::from(number) * seconds))),
        _ => Err("write a number of runs such as 500, or a time such as 60s, 5m or 1h"),
    }
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let pair = text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    pair.filter(|(part, parts)| (1..=*parts).contains(part)).ok_or("write I/N, with I from 1 to N")
}
