//! A trial that replays the tasks of earlier ones sees all that it would see by itself.

use std::rc::Rc;

use kjinja_checks::job::{EarlierTrials, Job, Onlooker, Targets};
use kjinja_core::source::{Budget, FileCache, Files, Result, World};
use kjinja_engine::{Finding, Location, MemoryWorld, Request, Search, SearchOptions, Session, Severity};
use kjinja_run::executor::Event;
use kjinja_run::vars::RUNS_EACH_HOST;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value as Json, json};

use crate::{fixture, reuse, sharing};

/// Writes each event down, with all that a check could learn from it.
#[derive(Default)]
struct EventLog(Vec<String>);

impl Onlooker for EventLog {
    fn see(&mut self, event: &Event<'_>) -> Result<()> {
        let (at, text) = match event {
            Event::Decided { at, condition, truth } => (at, format!("{:?} is {truth:?}", condition.span())),
            Event::Reached(at) => (at, "reached".to_owned()),
            Event::Called { at, call } => {
                let rendered = call.output.as_ref().map(|output| &output.rendered.text);
                let (args, item) = (call.args.to_json(), at.view.aside(|| at.view.get("item")).ok().flatten());
                let (doubts, item) = (&call.doubts, item.map(|item| item.to_json()));
                (at, format!("{} {args} {rendered:?} {} {doubts:?} {item:?}", call.target, call.is_secret))
            }
            Event::Unsupported { at: Some(at), what } => (at, (*what).to_owned()),
            Event::Finished { at, status, .. } => (at, format!("{status:?}")),
            _ => return Ok(()),
        };
        self.0.push(format!("{:?} on {:?}: {text}", at.step.task.span, at.host));
        Ok(())
    }
}

struct Trials {
    world: Rc<dyn World>,
    cache: Rc<FileCache>,
    earlier: EarlierTrials,
}

impl Trials {
    fn of(world: MemoryWorld) -> Self {
        Self { world: Rc::new(world), cache: Rc::default(), earlier: EarlierTrials::default() }
    }

    /// The run's events and report as lines, and its steps of work.
    fn run(&mut self, request: &Request) -> (Vec<String>, u64) {
        let budget = Rc::new(Budget::new(request.limits.clone()));
        let files = Rc::new(Files::new(self.world.clone(), self.cache.clone(), budget.clone()));
        let job = Job::new(&files, request).unwrap();
        let (state, mut log) = (job.trial_state(&mut self.earlier).unwrap(), EventLog::default());
        let targets = Targets::choose(&job, &state).unwrap();
        let before = budget.spent();
        let report = job.test_watched(&state, &targets, &mut log).map(|report| (report.findings, report.coverage));
        let report = serde_json::to_string_pretty(&report.map_err(|error| error.message.clone())).unwrap();
        log.0.extend(report.lines().map(str::to_owned));
        (log.0, budget.spent() - before)
    }
}

/// Makes the trials in turn, each also by itself and host by host. Gives the first line that differs.
fn difference(project: &str, version: &str, variations: &[Json]) -> Option<String> {
    let mut trials = Trials::of(fixture::world(project));
    for variation in variations {
        let mut request = fixture::request(variation.clone());
        (request.ansible_version, request.keep_lines) = (Some(version.to_owned()), true);
        RUNS_EACH_HOST.set(true);
        let (fresh, _) = Trials::of(fixture::world(project)).run(&request);
        RUNS_EACH_HOST.set(false);
        let (replayed, _) = trials.run(&request);
        if fresh != replayed {
            let lines = fresh.iter().zip(&replayed).find(|(fresh, replayed)| fresh != replayed);
            return Some(format!("with {variation}: {lines:#?}\n{project}"));
        }
    }
    None
}

/// Several trials, of which later ones often repeat parts of earlier ones.
fn variations(names: &'static [&str], of_hosts: Vec<Json>) -> impl Strategy<Value = Vec<Json>> {
    let values = vec![json!(1), json!(true), json!("two"), json!([1, "a"]), json!({"key": "a"}), json!("{{ 3 }}")];
    let variables = prop::collection::vec((prop::sample::select(names), prop::sample::select(values)), 0..3);
    let plain = vec![json!({}); of_hosts.len()];
    let variation =
        (variables, prop::sample::select([plain, of_hosts].concat())).prop_map(|(variables, mut request)| {
            let variables: serde_json::Map<_, _> =
                variables.into_iter().map(|(name, it)| (name.to_owned(), it)).collect();
            request["extra_vars"] = json!([Json::from(variables).to_string()]);
            request
        });
    prop::collection::vec(variation, 3..7)
}

fn changes_of_hosts() -> Vec<Json> {
    vec![
        json!({"systems": ["rocky-9"]}),
        json!({"systems": ["debian-12:h1"]}),
        json!({"faults": ["no-default-route:h2"]}),
        json!({"groups": ["red:h3"]}),
        json!({"groups": ["blue:"]}),
        json!({"limit": "h1,h2"}),
        json!({"check": true}),
    ]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(60) })]

    #[test]
    fn replayed_tasks_fare_as_fresh_ones(
        project in sharing::project(6),
        variations in variations(&["level", "own", "made", "part_3", "part_70", "kind", "other"], changes_of_hosts()),
        version in prop::sample::select(vec!["2.14", "2.22"]),
    ) {
        let difference = difference(&project, version, &variations);
        prop_assert!(difference.is_none(), "{}", difference.unwrap_or_default());
    }

    #[test]
    fn values_of_earlier_trials_are_as_fresh_ones(
        project in reuse::project(),
        variations in variations(&["v1", "v2", "v3", "v4", "v5"], vec![json!({"groups": ["late:a"]})]),
        version in prop::sample::select(vec!["2.12", "2.22"]),
    ) {
        let difference = difference(&project, version, &variations);
        prop_assert!(difference.is_none(), "{}", difference.unwrap_or_default());
    }
}

#[test]
fn each_thing_that_a_task_hangs_on_tells_its_runs_apart() {
    let set = |variables: &str| json!({"extra_vars": [variables]});
    let shown = "{debug: {msg: '{{ probe.stdout }}'}}";
    let cases = [
        (format!("{{command: cat /etc/os-release, register: probe}}, {shown}"), json!({"systems": ["rocky-9"]})),
        (format!("{{command: probe, register: probe}}, {shown}"), json!({"check": true})),
        ("{template: {src: inner.j2, dest: /a}}".into(), set("unread=1")),
        // `parts` is first read behind a variable that stands by its value.
        ("{debug: {msg: '{{ n ~ parts }}'}, vars: {n: '{{ parts | length }}', part_9: 0}}".into(), set("part_9=2")),
        ("{debug: {msg: '{{ one }}'}, vars: {one: '{{ parts.part_3 }}'}}".into(), set("part_3=other")),
        (
            "{command: make, delegate_to: localhost, when: level == 1}, {copy: {src: made, dest: /a}}".into(),
            set("level=0"),
        ),
        ("{debug: {msg: \"{{ query('inventory_hostnames', 'red') }}\"}}".into(), json!({"groups": ["red:h2"]})),
    ];
    for (tasks, variation) in cases {
        let project = sharing::project_text(&["", "", ""], &[0, 1, 2], &[tasks]);
        let difference = difference(&project, "2.22", &[json!({}), variation, json!({})]);
        assert!(difference.is_none(), "{}", difference.unwrap_or_default());
    }
}

#[test]
fn a_finding_leads_to_the_inventorys_line_in_every_trial() {
    let tasks = r#"{copy: {dest: /etc/b.json, content: "{{ lookup('vars', 'own', default=9) }}"}}"#;
    let project = sharing::project_text(&["", "", "own=two"], &[0, 0, 0], &[tasks.to_owned()]);
    let mut trials = Trials::of(fixture::world(&project));
    for variables in ["own=two", "other=1", "other=2"] {
        let (lines, _) = trials.run(&fixture::request(json!({"extra_vars": [variables]})));
        let cause = if variables == "own=two" { "--extra-vars" } else { "hosts.ini" };
        assert!(lines.concat().contains("with this `own`") && lines.concat().contains(cause), "{variables}");
    }
}

const COSTLY: &str = r##"#- sum.j2
{{ range(count) | sum }}
#- site.yml
- {hosts: all, vars: {count: 10000}, tasks: [{template: {src: sum.j2, dest: /sum}}, {debug: {var: other}}]}"##;

#[test]
fn a_task_is_evaluated_again_only_if_it_reads_what_has_changed() {
    let mut trials = Trials::of(fixture::world(COSTLY));
    let mut work = |variable: &str| trials.run(&fixture::request(json!({"extra_vars": [variable]}))).1;
    assert!(work("other=1") > 10_000);
    assert!(work("other=2") < 1000);
    assert!(work("{count: 10001}") > 10_000);
}

#[test]
fn a_changed_file_ends_all_replays() {
    let mut trials = Trials::of(fixture::world(COSTLY));
    let request = fixture::request(json!({}));
    assert!(trials.run(&request).0.concat().contains("49995000"));
    trials.world = Rc::new(fixture::world(&COSTLY.replace("| sum", "| max + 12345")));
    trials.cache.forget("/project/sum.j2");
    assert!(trials.run(&request).0.concat().contains("22344"));
}

/// The findings of a whole search, each as its severity, its message and its flags, and then its coverage.
fn searched(project: &str, runs: usize) -> Vec<String> {
    let mut options = SearchOptions::default();
    options.runs = runs;
    let mut search = Search::new(options);
    let explorer = Session::new(fixture::world(project)).explorer(&fixture::request(json!({}))).unwrap();
    while let Some(trials) = search.next_round() {
        search.record(trials.iter().map(|trial| explorer.run(trial)).collect()).unwrap();
    }
    let report = search.report("", true);
    let line = |finding: &Finding| {
        let flags = finding.variation.as_ref().map(|variation| variation.to_flags());
        format!("{:?} {} {}", finding.severity, finding.message, flags.unwrap_or_default())
    };
    report.findings.iter().map(line).chain([json!([report.coverage, report.exploration]).to_string()]).collect()
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::with_cases(12) })]

    /// Six hosts replay their tasks, and nine share them.
    #[test]
    fn a_search_goes_the_same_way_whatever_is_reused(project in prop_oneof![sharing::project(6), sharing::project(9)]) {
        RUNS_EACH_HOST.set(true);
        let fresh = searched(&project, 24);
        RUNS_EACH_HOST.set(false);
        prop_assert_eq!(fresh, searched(&project, 24), "{}", project);
    }
}

#[test]
fn a_warning_of_the_users_own_run_can_become_an_error_in_a_trial() {
    let task = "{debug: {msg: '{{ absent }}'}, ignore_errors: '{{ not strict }}'}";
    let project = format!("#- site.yml\n- {{hosts: all, vars: {{strict: false}}, tasks: [{task}]}}");
    assert_eq!(searched(&project, 1)[0], "Warning `absent` is undefined ");
    assert_eq!(searched(&project, 40)[0], r#"Error `absent` is undefined -e '{"strict":true}'"#);
}

#[test]
fn a_known_warning_keeps_its_words_if_its_rescue_fails() {
    struct Knowing(Vec<(String, Location)>);
    impl Onlooker for Knowing {
        fn known_warnings(&self) -> Vec<(String, Location)> {
            self.0.clone()
        }
    }
    let task = "{block: [{debug: {msg: '{{ absent }}'}}], rescue: [{fail: , when: strict}]}";
    let project = format!("#- site.yml\n- {{hosts: all, vars: {{strict: false}}, tasks: [{task}]}}");
    let own = fixture::report(&project, json!({})).findings.remove(0);
    let files = Rc::new(Files::new(Rc::new(fixture::world(&project)), Rc::default(), Rc::default()));
    let job = Job::new(&files, &fixture::request(json!({"extra_vars": ["{strict: true}"]}))).unwrap();
    let state = job.state().unwrap();
    let mut onlooker = Knowing(vec![(own.rule, own.place)]);
    let found = job.test_watched(&state, &Targets::choose(&job, &state).unwrap(), &mut onlooker).unwrap().findings;
    assert_eq!((own.severity, found[0].severity), (Severity::Warning, Severity::Error));
    assert_eq!(found[0].message, own.message);
}
