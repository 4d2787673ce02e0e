//! Runs a tiny project that is written in one string, for tests.
//!
//! Each line `#- PATH` starts a file. `site.yml` is run, on `hosts.ini`, which holds `web1` unless the project has one.

use kjinja_engine::{MemoryWorld, Report, Request, Session};

pub(crate) fn world(project: &str) -> MemoryWorld {
    let mut world = MemoryWorld::new("/project");
    world.insert("hosts.ini", "web1\n");
    for (path, text) in format!("\n{project}").split("\n#- ").skip(1).filter_map(|file| file.split_once('\n')) {
        world.insert(path, format!("{}\n", text.trim_end()));
    }
    world
}

/// `settings` are fields of a [`Request`].
pub(crate) fn request(settings: serde_json::Value) -> Request {
    let mut request: Request = serde_json::from_value(settings).unwrap();
    request.targets.extend(request.targets.is_empty().then(|| "site.yml".to_owned()));
    request.inventories.extend(request.inventories.is_empty().then(|| "hosts.ini".to_owned()));
    request
}

pub(crate) fn report(project: &str, settings: serde_json::Value) -> Report {
    Session::new(world(project)).test(&request(settings)).unwrap()
}

/// The project's findings, one to a line.
pub(crate) fn check(project: &str, settings: serde_json::Value) -> String {
    let line = |finding: &kjinja_engine::Finding| {
        let (place, hosts) = (&finding.place, finding.hosts.join(" "));
        let (severity, rule) = (format!("{:?}", finding.severity).to_lowercase(), &finding.rule);
        format!("{}:{}:{} {severity} {rule} [{hosts}] {}", place.file, place.line, place.column, finding.message)
    };
    report(project, settings).findings.iter().map(line).collect::<Vec<_>>().join("\n")
}
