//! Reads the facts that the user gives: `setup --tree` files, a JSON fact cache, or what `ansible -m setup` prints.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, File, Files, Result, Span, path};
use kjinja_core::value::{Map, Value};
use kjinja_project::inventory::HostId;
use rustc_hash::FxHashMap;
use serde_json::Value as Json;

const FORMS: &str =
    "give what `ansible all -m setup` prints, the folder that its `--tree` writes, or a JSON fact cache";

/// A host's facts, or `None` where the record says that Ansible could not gather them.
pub(super) type FactRecord = Option<Rc<Map>>;

/// Finds a host that facts are wanted for, by its name.
pub(super) type HostFinder<'a> = &'a dyn Fn(&str) -> Option<HostId>;

pub(super) struct GivenFacts {
    /// Each file or folder, and whether it has held some host's facts.
    sources: Vec<(String, Cell<bool>)>,
    records: RefCell<FxHashMap<HostId, FactRecord>>,
}

impl GivenFacts {
    pub fn new(sources: &[String]) -> Self {
        Self {
            sources: sources.iter().map(|source| (source.clone(), Cell::new(false))).collect(),
            records: RefCell::default(),
        }
    }

    /// Reads the records of the hosts that `find` knows. Of two for one host, the later wins.
    pub fn read(&self, files: &Files, find: HostFinder<'_>) -> Result<()> {
        for (source, is_used) in &self.sources {
            for (host, facts) in read_source(source, files, find)? {
                is_used.set(true);
                self.records.borrow_mut().insert(host, facts.map(Rc::new));
            }
        }
        Ok(())
    }

    pub fn get(&self, host: HostId) -> Option<FactRecord> {
        self.records.borrow().get(&host).cloned()
    }

    pub fn hosts(&self) -> Vec<HostId> {
        self.records.borrow().keys().copied().collect()
    }

    /// Refuses a source that has held no host's facts so far.
    pub fn check_used(&self) -> Result<()> {
        let Some((source, _)) = self.sources.iter().find(|(_, is_used)| !is_used.get()) else { return Ok(()) };
        let message = format!("`{source}` holds the facts of no host in the inventory");
        Err(Error::new(ErrorKind::Usage, message).help("name each file after its host, as `node1.json`"))
    }
}

fn read_source(source: &str, files: &Files, find: HostFinder<'_>) -> Result<Vec<(HostId, Option<Map>)>> {
    let path = files.absolute(source);
    if !files.is_allowed(&path) {
        files.allow(&path);
    }
    if !files.is_folder(&path) {
        return read_file(&files.read(&path)?, find);
    }
    let mut records = Vec::new();
    // A cache's folder is often /tmp, so only files that look like records are opened.
    for name in files.list(&path)? {
        let file = path::join(&path, &name);
        if (host_of_file(&name, find).is_some() || name.ends_with(".txt")) && files.is_file(&file) {
            records.extend(read_file(&files.read(&file)?, find)?);
        }
    }
    Ok(records)
}

/// The host of `node1`, `node1.json`, or `s1_node1` with a cache's prefix.
fn host_of_file(name: &str, find: HostFinder<'_>) -> Option<HostId> {
    let stems = [Some(name), name.strip_suffix(".json"), name.strip_suffix(".txt")].into_iter().flatten();
    let unprefixed = name.match_indices('_').map(|(at, _)| &name[at + 1..]);
    stems.chain(unprefixed).find_map(find)
}

fn read_file(file: &Rc<File>, find: HostFinder<'_>) -> Result<Vec<(HostId, Option<Map>)>> {
    let text = file.text.trim_start_matches('\u{feff}').trim_start();
    let start = file.text.len() - text.len();
    if !text.starts_with('{') {
        return read_printed(file, find);
    }
    let record = parse(file, start)?;
    if let Some(host) = host_of_file(path::file_name(&file.path), find) {
        return Ok(vec![(host, facts_of(record, file, start)?)]);
    }
    let Json::Object(by_host) = record else { return Ok(Vec::new()) };
    let records = by_host.into_iter().filter_map(|(name, record)| Some((find(&name)?, record)));
    records.map(|(host, record)| Ok((host, facts_of(record, file, start)?))).collect()
}

/// Reads blocks that start `node1 | SUCCESS => {`, and passes over the warnings between them.
fn read_printed(file: &Rc<File>, find: HostFinder<'_>) -> Result<Vec<(HostId, Option<Map>)>> {
    let plain = File::new(&file.path, &without_colours(&file.text));
    let (mut records, mut offset, mut has_block) = (Vec::new(), 0, false);
    for line in plain.text.split_inclusive('\n') {
        if let Some((heading, _)) = line.split_once(" => {")
            && let Some((name, _status)) = heading.split_once(" | ")
        {
            has_block = true;
            let start = offset + heading.len() + " => ".len();
            if let Some(host) = find(name.trim_start_matches('\u{feff}').trim()) {
                records.push((host, facts_of(parse(&plain, start)?, &plain, start)?));
            }
        }
        offset += line.len();
    }
    if has_block { Ok(records) } else { Err(not_facts(file, 0)) }
}

fn without_colours(text: &str) -> String {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default();
    std::iter::once(first).chain(parts.map(|part| part.split_once('m').map_or(part, |(_, rest)| rest))).collect()
}

/// The JSON value that starts at an offset of the file.
fn parse(file: &Rc<File>, start: usize) -> Result<Json> {
    let first = serde_json::Deserializer::from_str(&file.text[start..])
        .into_iter()
        .next()
        .ok_or_else(|| not_facts(file, start))?;
    first.map_err(|error: serde_json::Error| {
        let line = file.line_range(file.line_of(start) + error.line().saturating_sub(1));
        let reason = error.to_string();
        let reason = reason.split(" at line ").next().unwrap_or_default();
        Error::new(ErrorKind::Usage, format!("these facts are not valid JSON: {reason}")).at(Span::new(file, line))
    })
}

fn not_facts(file: &Rc<File>, at: usize) -> Error {
    let place = Span::new(file, file.line_range(file.line_of(at)));
    Error::new(ErrorKind::Usage, "these are not facts that Ansible gathered").at(place).help(FORMS)
}

fn facts_of(record: Json, file: &Rc<File>, start: usize) -> Result<Option<Map>> {
    let facts = match record.get("__payload__").and_then(Json::as_str) {
        Some(payload) => serde_json::from_str(payload).map_err(|_| not_facts(file, start))?,
        None if ["unreachable", "failed"].iter().any(|key| record[key] == true) => return Ok(None),
        None => record,
    };
    let facts = Value::from_json(&untagged(facts));
    let facts = facts.field("ansible_facts").unwrap_or(&facts).as_dict().ok_or_else(|| not_facts(file, start))?;
    // The `ansible_facts` variable, when printed, has lost the prefix of its keys.
    let lacks_prefix = facts.field("os_family").is_some() && facts.field("ansible_os_family").is_none();
    let key = |name: &Value| match name.as_str() {
        Some(name) if lacks_prefix && !name.starts_with("ansible_") => format!("ansible_{name}").into(),
        _ => name.clone(),
    };
    Ok(Some(facts.iter().map(|(name, value)| (key(name), value.clone())).collect()))
}

/// Drops the wrappers in which a fact cache keeps a value's origin and trust.
fn untagged(json: Json) -> Json {
    match json {
        Json::Object(mut entries) => {
            let wrapped = if entries.contains_key("__ansible_type") { "value" } else { "__ansible_unsafe" };
            match entries.remove(wrapped) {
                Some(value) => untagged(value),
                None => entries.into_iter().map(|(key, value)| (key, untagged(value))).collect(),
            }
        }
        Json::Array(items) => items.into_iter().map(untagged).collect(),
        scalar => scalar,
    }
}
