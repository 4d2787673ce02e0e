//! A program written against version 0.1.0, which uses each of its public items. It must go on compiling as it is.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;

use kjinja_engine::text::{Colors, counted, listed, printable};
use kjinja_engine::{
    Answer, Blocker, Call, Catalog, Coverage, Entry, EntryKind, Excerpt, Exploration, Explorer, Fetch, FileLines,
    Finding, HostFile, HostSummary, Limits, Location, MemoryWorld, NeededInput, Note, Origin, Question, Reach, Refusal,
    Report, Request, Search, SearchOptions, Session, Severity, Skipped, Status, Subject, Summary, TaskPlace, TaskRun,
    Trial, TrialOutcome, Unsupported, Variation, World, shell_word, unpack,
};
use serde_json::{Value, json};

const PLAYBOOK: &str = "\
- hosts: all
  vars: {tls: false, port: 80}
  tasks:
    - template: {src: motd.j2, dest: /etc/motd}
    - get_url: {url: 'https://example.com/a.tgz', dest: /tmp/a.tgz}
    - debug: {msg: '{{ tls.port }}'}
      when: tls
    - debug: {msg: '{{ typo }}'}
      when: inventory_hostname == 'web2'
";

fn world() -> MemoryWorld {
    let mut world = MemoryWorld::new("/project");
    world.insert("site.yml", PLAYBOOK);
    world.insert("motd.j2", b"port {{ port }}\n".to_vec());
    world
}

fn request() -> Request {
    let mut request = Request::default();
    request.targets = vec!["site.yml".to_owned()];
    request.inventories = vec!["web1,web2".to_owned()];
    request
}

/// Compiles only while each field has this type and the struct has its traits.
macro_rules! has_fields {
    ($name:ident { $($field:ident: $kind:ty),* $(,)? }) => {{
        let value = $name::default();
        $(let _: &$kind = &value.$field;)*
        let read: $name = serde_json::from_value(serde_json::to_value(value.clone()).unwrap()).unwrap();
        assert_eq!(read, value);
    }};
}

#[test]
fn each_field_keeps_its_type() {
    type Texts = Vec<String>;
    type Maybe = Option<String>;
    has_fields!(Request {
        targets: Texts, inventories: Texts, extra_vars: Texts, limit: Maybe, tags: Texts, skip_tags: Texts, check: bool,
        diff: bool, force_handlers: bool, verbosity: u8, connection: Maybe, remote_user: Maybe, vault_ids: Texts,
        ansible_version: Maybe, facts: Texts, mocks: Texts, systems: Texts, faults: Texts, groups: Texts, env: Texts,
        ignore_no_log: bool, allow_paths: Texts, allow_sources: Texts, file_formats: Texts, limits: Limits,
        keep_files: bool, keep_tasks: bool, keep_lines: bool, question: Option<Question>,
    });
    has_fields!(Report {
        version: u32, findings: Vec<Finding>, coverage: Coverage, summary: Summary, files: Vec<HostFile>,
        fetches: Vec<Fetch>, tasks: Vec<TaskRun>, answer: Option<Answer>, exploration: Option<Exploration>,
    });
    has_fields!(Finding {
        rule: String, severity: Severity, message: String, place: Location, hosts: Texts, task: Option<TaskPlace>,
        excerpts: Vec<Excerpt>, notes: Vec<Note>, help: Maybe, variation: Option<Variation>,
    });
    has_fields!(Variation {
        vars: serde_json::Map<String, Value>, os: Texts, faults: Texts, groups: Texts, limit: Maybe, check: bool,
    });
    has_fields!(Exploration {
        seed: u64, runs: usize, finishing_runs: usize, refused: usize, needs_input: Vec<NeededInput>,
        blockers: Vec<Blocker>,
    });
    has_fields!(NeededInput { name: String, with: Variation, place: Location });
    has_fields!(Blocker { condition: Maybe, file: String, line: usize, tasks: usize });
    has_fields!(Location { file: String, line: usize, column: usize, end_line: usize, end_column: usize });
    has_fields!(Excerpt { place: Location, text: String, label: String });
    has_fields!(Note { heading: String, text: String });
    has_fields!(TaskPlace { file: String, line: usize, name: String });
    has_fields!(Coverage { tasks: Reach, templates: Reach, unsupported: Vec<Unsupported>, lines: Vec<FileLines> });
    has_fields!(Reach { total: usize, reached: usize });
    has_fields!(Unsupported { what: String, count: usize });
    has_fields!(FileLines { file: String, reached: Vec<usize>, missed: Vec<usize> });
    has_fields!(Summary {
        ansible_version: String, ansible_version_source: String, config: Maybe, inventories: Texts, vars_folders: Texts,
        hosts: Vec<HostSummary>, ran: Texts, skipped: Vec<Skipped>, remarks: Texts,
    });
    has_fields!(HostSummary { name: String, system: String, faults: Texts });
    has_fields!(Skipped { target: String, reason: String });
    has_fields!(HostFile {
        host: String,
        dest: String,
        content: String,
        has_placeholders: bool,
        template: Maybe,
        task: TaskPlace,
    });
    has_fields!(Fetch { host: String, kind: String, source: String, task: TaskPlace });
    has_fields!(TaskRun {
        host: String, task: TaskPlace, role: Maybe, action: String, status: Status, calls: Vec<Call>, error: Maybe,
    });
    has_fields!(Call { args: Value, content: Maybe });
    has_fields!(Answer {
        host: String, task: Option<TaskPlace>, value: Value, doubt: Maybe, failure: Option<Finding>,
        definitions: Vec<Origin>, built_from: Vec<Origin>,
    });
    has_fields!(Origin { name: String, place: Option<Location>, precedence: String, value: Value, depth: usize });
    has_fields!(Entry { name: String, about: String, page: String });
    has_fields!(Catalog {
        systems: Vec<Entry>, faults: Vec<Entry>, rules: Vec<Entry>, filters: Vec<Entry>, tests: Vec<Entry>,
        lookups: Vec<Entry>,
    });
    has_fields!(SearchOptions { seed: u64, runs: usize, shard: (u32, u32) });
    let statuses = [Status::Ok, Status::MayRun, Status::Skipped, Status::Failed, Status::Ignored];
    assert_eq!(json!(statuses), json!(["ok", "may_run", "skipped", "failed", "ignored"]));
}

#[test]
fn a_session_tests_traces_and_follows_edits() {
    let world = Rc::new(RefCell::new(world()));
    let session = Session::new(world.clone());
    let mut request = request();
    (request.keep_files, request.keep_tasks, request.keep_lines) = (true, true, true);
    let report = session.test(&request).unwrap();
    let finding = &report.findings[0];
    assert_eq!((finding.rule.as_str(), finding.place.line), ("undefined-variable", 8));
    assert_eq!(finding.facts()[0], ("host", "web2".to_owned()));
    assert!(report.to_text(Colors::Plain).starts_with(&finding.to_text(Colors::Plain)));
    assert!(report.summary_text(Colors::Ansi).contains(&report.tally()));
    assert_eq!(report.files[0].content, "port 80\n");
    assert_eq!(report.fetches[0].source, "https://example.com/a.tgz");
    assert!(!report.tasks.is_empty() && !report.coverage.lines.is_empty());
    // This enum may be matched without a wildcard.
    match finding.severity {
        Severity::Error => {}
        Severity::Warning => panic!("an undefined variable is an error"),
    }

    let mut failed = Vec::new();
    session.trace(&request, &mut |run| failed.extend((run.status == Status::Failed).then_some(run.host))).unwrap();
    assert_eq!(failed, ["web2"]);

    world.borrow_mut().remove("site.yml");
    world.borrow_mut().set_env("ANSIBLE_HASH_BEHAVIOUR", "merge");
    session.forget("site.yml");
    let refusal: Refusal = session.clone().test(&request).unwrap_err();
    let error: &dyn std::error::Error = &refusal;
    assert_eq!(error.to_string(), refusal.finding.message);
}

#[test]
fn each_kind_of_question_is_answered() {
    let subjects = [
        (Subject::Expression("port + 1".into()), json!(81)),
        (Subject::Variable("port".into()), json!(80)),
        (Subject::Template("motd.j2".into()), json!("port 80\n")),
    ];
    for (subject, value) in subjects {
        let mut question = Question::new(subject.clone());
        assert_eq!(question.subject, subject);
        (question.host, question.task) = (Some("web1".to_owned()), Some("site.yml:4".to_owned()));
        let mut request = request();
        request.question = Some(question);
        assert_eq!(Session::new(world()).test(&request).unwrap().answer.unwrap().value, value);
    }
}

#[test]
fn a_search_runs_its_trials_on_another_thread() {
    let mut search = Search::new(SearchOptions::default());
    while let Some(trials) = search.next_round() {
        let sent: Vec<Trial> = serde_json::from_value(json!(trials)).unwrap();
        let run = move || -> Vec<TrialOutcome> {
            let explorer: Result<Explorer, Refusal> = Session::new(world()).explorer(&request());
            let run = |trial| explorer.as_ref().map_or_else(|refusal| refusal.clone().into(), |it| it.run(trial));
            sent.iter().map(run).collect()
        };
        let outcomes = std::thread::Builder::new().stack_size(Session::STACK_SIZE).spawn(run).unwrap().join().unwrap();
        search.record(serde_json::from_value(json!(outcomes)).unwrap()).unwrap();
        if search.runs() > 100 {
            search.stop();
        }
    }
    assert_eq!(search.coverage().tasks.reached, 4);
    let report = search.report("kjinja test", false);
    let finding = report.findings.iter().find(|finding| finding.place.line == 6).unwrap();
    let variation = finding.variation.as_ref().unwrap();
    assert_eq!(variation.to_flags(), r#"-e '{"tls":true}'"#);
    assert_eq!(variation.to_scenario(), r#"{"vars":{"tls":true}}"#);
    assert_eq!(variation.applied_to(&request()).extra_vars, [r#"{"tls":true}"#]);
}

/// Has only the methods that a world needed then.
struct OwnWorld(MemoryWorld);

impl World for OwnWorld {
    fn working_dir(&self) -> String {
        self.0.working_dir()
    }

    fn kind(&self, path: &str) -> Option<EntryKind> {
        self.0.kind(path).map(|kind| if kind == EntryKind::File { EntryKind::Executable } else { EntryKind::Folder })
    }

    fn read(&self, path: &str, limit: usize) -> io::Result<Vec<u8>> {
        self.0.read(path, limit)
    }

    fn list(&self, path: &str) -> io::Result<Vec<String>> {
        self.0.list(path)
    }
}

#[test]
fn a_world_of_ones_own_needs_four_methods() {
    let world = OwnWorld(world());
    world.progress("a task");
    assert_eq!((world.real_path("/a"), world.may_be_link("/a"), world.env("HOME")), ("/a".to_owned(), true, None));
    assert_eq!(Session::new(world).test(&request()).unwrap().findings[0].hosts, ["web2"]);
}

#[test]
fn limits_archives_the_catalog_and_text() {
    // Every field is named, as a program may: the struct is not `non_exhaustive`.
    let mut limits = Limits {
        file_size: 1,
        nesting: 2,
        yaml_nodes: 3,
        include_depth: 4,
        items: 5,
        text_size: 6,
        integer_bits: 7,
        hosts: 8,
        regex_steps: 9,
        archive_size: 10,
        work: 11,
    };
    assert!(limits.set("archive-size", 3) && !limits.set("no-such-limit", 3));
    assert!(limits.list().iter().any(|(name, value, _)| (*name, *value) == ("archive-size", 3)));
    let unpacked: Result<Vec<(String, Vec<u8>)>, Refusal> = unpack(b"PK\x05\x06", &limits);
    assert_eq!(unpacked.unwrap_err().finding.rule, "limit");
    assert!(Catalog::built_in().systems.iter().any(|system| system.name == "debian-12"));

    assert_eq!(Colors::Plain.paint(Default::default(), "a"), "a");
    let texts = [counted(2, "host"), listed(&["a", "b"]), printable("\x1b"), shell_word("a b")];
    assert_eq!(texts, ["2 hosts", "a, b", "␛", "'a b'"]);
}
