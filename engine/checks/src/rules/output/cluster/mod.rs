//! Judges a run's Kubernetes documents together, once it has ended.
//!
//! The verdict on one hangs on what may come after it: the version in kubeadm's configuration, the definition of its
//! kind, the nodes' addresses, and the task that uses it.

mod commands;
mod readings;
pub(in crate::rules) mod sent;

use std::net::IpAddr;
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, Result, path};
use kjinja_jinja::jinja::Rendered;
use kjinja_products::document::Document;
use kjinja_products::kubernetes::{self, Definitions, Destination, Release};
use kjinja_products::{Complaint, FaultKind, Reaction};
use kjinja_project::inventory::HostId;
use kjinja_run::RunState;
use kjinja_run::executor::{ActionCall, Moment, Planned};
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) use self::commands::Treatment;
use super::file::OutputFile;
use super::{Standing, complaints};
use crate::rules::Findings;
use crate::text::counted;

/// One text that one task gives to one or more hosts.
struct KeptManifest {
    dest: String,
    rendered: Rendered,
    documents: Rc<Vec<Document>>,
    /// What the task that gives it does with it.
    treatment: Treatment,
    step: Planned,
    /// Each host that runs the task, and the one that gets the text.
    copies: Vec<(HostId, Rc<str>, Standing)>,
}

/// What later tasks do with the files at one path.
#[derive(Default)]
struct PathUses {
    treatment: Treatment,
    hosts: FxHashSet<Rc<str>>,
}

#[derive(Default)]
pub(super) struct ClusterDocuments {
    asked_release: Option<Release>,
    given_definitions: Vec<Document>,
    kept: Vec<KeptManifest>,
    uses: FxHashMap<String, PathUses>,
    /// Folders with a `kustomization.yaml`, whose other files may be patches.
    kustomized: Vec<String>,
}

impl ClusterDocuments {
    pub fn new(state: &RunState) -> Result<Self> {
        let request = state.request();
        let mut cluster = Self::default();
        if let Some(version) = &request.kubernetes_version {
            let refusal = Error::new(ErrorKind::Usage, format!("`{version}` is no version of Kubernetes"));
            cluster.asked_release = Some(Release::parse(version).ok_or(refusal.help("write it as `1.34`"))?);
        }
        cluster.given_definitions = super::given::definitions(&request.crds, state.files())?;
        Ok(cluster)
    }

    /// Keeps a file that Kubernetes may read, and gives its number.
    pub fn keep(
        &mut self,
        file: &OutputFile,
        documents: Rc<Vec<Document>>,
        treatment: Treatment,
        at: Moment<'_>,
    ) -> Option<usize> {
        if path::file_name(file.dest).starts_with("kustomization.") {
            self.kustomized.push(format!("{}/", path::parent(file.dest)));
            return None;
        }
        if !treatment.is_applied && !kubernetes::may_read(&documents) {
            return None;
        }
        self.uses.entry(file.dest.to_owned()).or_default();
        self.kept.push(KeptManifest {
            dest: file.dest.to_owned(),
            rendered: file.rendered.clone(),
            documents,
            treatment,
            step: at.step.clone(),
            copies: Vec::new(),
        });
        Some(self.kept.len() - 1)
    }

    pub fn add_copy(&mut self, number: usize, at: Moment<'_>, call: &ActionCall, standing: Standing) {
        let kept = &mut self.kept[number];
        kept.treatment.is_validated |=
            Treatment::of_command(&commands::words_of(&call.args, &["validate"])).is_validated;
        kept.copies.push((at.host, call.target.clone(), standing));
    }

    /// Tells whether the call uses a file that is kept.
    pub fn note_uses(&mut self, call: &ActionCall) -> bool {
        if self.uses.is_empty() {
            return false;
        }
        let Some((arguments, treatment)) = commands::files_used(call) else { return false };
        let mut uses_any = false;
        commands::each_word(&call.args, arguments, &mut |word| {
            let Some(uses) = self.uses.get_mut(word) else { return };
            let treatment = treatment(call);
            uses_any = true;
            uses.treatment.add(treatment);
            if !treatment.is_edited {
                uses.hosts.insert(call.target.clone());
            }
        });
        uses_any
    }

    /// Reports the findings, and gives the sentences for the summary.
    pub fn finish(&mut self, state: &RunState, findings: &mut Findings) -> Vec<String> {
        for kept in &mut self.kept {
            kept.treatment.add(self.uses.get(&kept.dest).map(|uses| uses.treatment).unwrap_or_default());
            let is_named_patch =
                kept.dest.split(|c: char| !c.is_alphabetic()).any(|it| matches!(it, "patch" | "patches"));
            let is_kustomized = self.kustomized.iter().any(|folder| kept.dest.starts_with(folder));
            if kept.treatment.is_partial || (!kept.treatment.is_applied && (is_named_patch || is_kustomized)) {
                Rc::make_mut(&mut kept.documents).iter_mut().for_each(Document::leave_open);
            }
        }
        let mut definitions = Definitions::default();
        definitions.add(&self.given_definitions);
        for kept in &self.kept {
            definitions.add(&kept.documents);
        }
        let releases = Releases::of(self);
        let nodes = self.nodes();
        let mut tally = DocumentTally::default();
        for kept in &self.kept {
            let (release, source) = releases.choose(kept);
            // A file's own definitions are the nearest.
            let mut definitions = definitions.clone();
            definitions.add(&kept.documents);
            let destination = Destination { release, definitions: &definitions, is_applied: kept.treatment.is_applied };
            let mut reading = readings::read(&kept.documents, destination, state.files());
            reading.complaints.extend(kubernetes::networks::overlaps(&kept.documents, &nodes));
            tally.add(release, source, reading.judged, reading.undefined_kinds);
            self.report(kept, reading.complaints, state, findings);
        }
        tally.sentences()
    }

    fn nodes(&self) -> Vec<(&str, IpAddr)> {
        let mut nodes = Vec::new();
        for kept in &self.kept {
            if let Some((_, host, _)) = kept.copies.iter().find(|(.., standing)| !standing.is_unusual) {
                nodes.extend(kubernetes::networks::node_addresses(&kept.documents).into_iter().map(|it| (&**host, it)));
            }
        }
        nodes
    }

    fn report(&self, kept: &KeptManifest, mut found: Vec<Complaint>, state: &RunState, findings: &mut Findings) {
        if found.is_empty() {
            return;
        }
        for complaint in &mut found {
            complaint.reaction = complaint.reaction.min(strongest_reaction(complaint.fault, kept));
        }
        let file = OutputFile { dest: &kept.dest, rendered: &kept.rendered };
        let flaws = complaints::flaws(&file, &found);
        let users = self.uses.get(&kept.dest).map(|uses| &uses.hosts).filter(|hosts| !hosts.is_empty());
        let users = users.filter(|_| kubernetes::needs_a_command(&kept.documents));
        for (host, target, standing) in &kept.copies {
            if users.is_some_and(|users| !users.contains(target)) {
                continue;
            }
            let view = kept.step.view_on(state, *host);
            for flaw in &flaws {
                flaw.report(&file, *standing, Moment { step: &kept.step, host: *host, view: &view }, findings);
            }
        }
    }
}

fn strongest_reaction(fault: FaultKind, kept: &KeptManifest) -> Reaction {
    let treatment = kept.treatment;
    let only_warns =
        treatment.is_given_to_kubeadm && !treatment.is_validated && kubernetes::is_for_kubeadm(&kept.documents);
    match fault {
        FaultKind::UnknownField if treatment.is_lenient || only_warns => Reaction::Ignores,
        FaultKind::Absence if treatment.may_be_partial => Reaction::MayRefuse,
        _ if treatment.is_edited => Reaction::MayRefuse,
        _ => Reaction::Refuses,
    }
}

/// The versions that a run's kubeadm configurations ask for.
struct Releases<'a> {
    by_host: FxHashMap<&'a str, Release>,
    last: Option<Release>,
    asked: Option<Release>,
}

impl<'a> Releases<'a> {
    fn of(cluster: &'a ClusterDocuments) -> Self {
        let mut releases = Self { by_host: FxHashMap::default(), last: None, asked: cluster.asked_release };
        for kept in &cluster.kept {
            let Some(release) = kubernetes::declared_release(&kept.documents) else { continue };
            for (_, host, _) in kept.copies.iter().filter(|(.., standing)| !standing.is_unusual) {
                releases.last = Some(release);
                releases.by_host.insert(host, release);
            }
        }
        releases
    }

    /// A file's version, and why it is that one.
    fn choose(&self, kept: &KeptManifest) -> (Release, &'static str) {
        let own = kubernetes::declared_release(&kept.documents);
        let of_host = kept.copies.first().and_then(|(_, host, _)| self.by_host.get(&**host)).copied();
        match (own.or(of_host).or(self.last), self.asked) {
            (Some(release), _) => (release, "the version in kubeadm's configuration"),
            (None, Some(release)) => (release, "as asked"),
            (None, None) => (Release::newest(), "the newest"),
        }
    }
}

#[derive(Default)]
struct DocumentTally {
    judged: indexmap::IndexMap<Release, (&'static str, usize)>,
    undefined: usize,
    undefined_kinds: IndexSet<String>,
}

impl DocumentTally {
    fn add(&mut self, release: Release, source: &'static str, judged: usize, undefined_kinds: Vec<String>) {
        if judged > 0 {
            self.judged.entry(release).or_insert((source, 0)).1 += judged;
        }
        self.undefined += undefined_kinds.len();
        self.undefined_kinds.extend(undefined_kinds);
    }

    fn sentences(self) -> Vec<String> {
        const MOST_NAMED: usize = 5;
        let mut sentences = Vec::new();
        for (release, (source, count)) in self.judged {
            let mut sentence =
                format!("Checked {} against Kubernetes {release}, {source}.", counted(count, "document"));
            if !(Release::OLDEST..=Release::newest()).contains(&release) {
                let range = format!("{} to {}", Release::OLDEST, Release::newest());
                sentence.push_str(&format!(" kjinja knows {range}, so fewer checks were made."));
            }
            sentences.push(sentence);
        }
        if self.undefined > 0 {
            let mut kinds: Vec<_> = self.undefined_kinds.iter().map(String::as_str).take(MOST_NAMED).collect();
            if self.undefined_kinds.len() > MOST_NAMED {
                kinds.push("...");
            }
            let documents = counted(self.undefined, "document");
            sentences.push(format!("Found no definition for {documents} ({}); add one with --crd.", kinds.join(", ")));
        }
        sentences
    }
}
