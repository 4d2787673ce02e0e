//! One source of settings: the flags, the top of `kjinja.yml`, or a scenario.
//!
//! The engine trusts every path in a request, since the user named it. `kjinja.yml` is a file of the project, which a
//! pull request can change, so the paths that it names are checked here.

use kjinja_engine::{EntryKind, World};

use super::Job;
use crate::failure::{Failure, Result};
use crate::paths;
use crate::settings::{Settings, SettingsFile};
use crate::world::Disk;

/// A folder outside the repository can be a `project` if it holds one of these.
const SIGNS_OF_ANSIBLE: [&str; 4] = ["ansible.cfg", "galaxy.yml", "roles", "playbooks"];

pub struct Layer<'a> {
    pub settings: &'a Settings,
    /// Seen from the folder where this layer's paths start.
    pub disk: Disk,
    /// `None` for flags.
    written: Option<Written<'a>>,
}

struct Written<'a> {
    file: &'a SettingsFile,
    /// The keys that lead to the settings.
    section: Vec<&'a str>,
    /// The folders whose files they may name.
    allowed: Vec<String>,
}

impl<'a> Layer<'a> {
    pub fn of_flags(settings: &'a Settings, disk: &Disk) -> Self {
        Self { settings, disk: disk.clone(), written: None }
    }

    /// The top of the file, or one of its scenarios.
    pub fn of_file(
        file: &'a SettingsFile,
        scenario: Option<(&'a String, &'a Settings)>,
        disk: &Disk,
        allow_paths: &[String],
    ) -> Self {
        let folder = paths::parent(&file.path);
        let allowed =
            allow_paths.iter().map(|path| disk.real_path(path)).chain([disk.project_around(&folder)]).collect();
        let (section, settings) = scenario.map_or((vec![], &file.shared), |(name, own)| (vec!["scenarios", name], own));
        Self { settings, disk: disk.seen_from(&folder), written: Some(Written { file, section, allowed }) }
    }

    /// The real path of the project that this layer names.
    pub fn project(&self) -> Result<Option<String>> {
        let Some(named) = &self.settings.project else { return Ok(None) };
        let path = self.disk.real_path(&self.disk.absolute(named));
        match self.disk.kind(&path) {
            None => {
                return Err(self.placed("project", Failure::new(format!("there is no folder or archive `{named}`"))));
            }
            Some(EntryKind::Folder) if !SIGNS_OF_ANSIBLE.iter().any(|it| self.disk.exists(&paths::join(&path, it))) => {
                self.guard("project", &path, None)?;
            }
            Some(_) => {}
        }
        Ok(Some(path))
    }

    /// The absolute path of a file or folder that kjinja itself reads and writes.
    pub fn own_path(&self, key: &str, named: &str) -> Result<String> {
        let path = self.disk.absolute(named);
        self.guard(key, &path, None)?;
        Ok(path)
    }

    /// Single values, playbooks and inventories replace those of earlier layers. Other lists add to them.
    pub fn apply(&self, job: &mut Job) -> Result<()> {
        let Self { settings, written, .. } = self;
        let (request, project) = (&mut job.request, &job.disk);
        let input = |key, named: &str| self.find(key, named, [&self.disk, project], project);
        let inputs = |key, all: &[String]| all.iter().map(|named| input(key, named)).collect::<Result<Vec<_>>>();
        let after_at = |key, text: &str| match text.strip_prefix('@') {
            Some(named) => input(key, named).map(|path| format!("@{path}")),
            None => Ok(text.to_owned()),
        };

        if !settings.playbook.is_empty() {
            let find = |named: &String| self.find("playbook", named, [project, &self.disk], project);
            request.targets = settings.playbook.iter().map(find).collect::<Result<_>>()?;
        }
        if !settings.inventory.is_empty() {
            request.inventories = inputs("inventory", &settings.inventory)?;
        }
        for text in &settings.extra_vars {
            request.extra_vars.push(after_at("extra_vars", text)?);
        }
        if let (Some(_), Some(Written { file, section, .. })) = (&settings.vars, written) {
            request.extra_vars.push(format!("@{}#/{}", file.path, [section.as_slice(), &["vars"]].concat().join("/")));
        }
        if let Some(pattern) = &settings.limit {
            let parts = pattern.split(',').map(|part| after_at("limit", part.trim()));
            request.limit = Some(parts.collect::<Result<Vec<_>>>()?.join(","));
        }
        for id in &settings.vault_id {
            let (label, named) = id.split_at(id.find('@').filter(|_| !self.disk.exists(id)).map_or(0, |at| at + 1));
            request.vault_ids.push(format!("{label}{}", input("vault_id", named)?));
        }
        request.facts.extend(inputs("facts", &settings.facts)?);
        // The first mock that matches answers, so the later layer's go in front.
        request.mocks.splice(..0, inputs("mocks", &settings.mocks)?);
        request.tags.extend_from_slice(&settings.tags);
        request.skip_tags.extend_from_slice(&settings.skip_tags);
        request.systems.extend_from_slice(&settings.os);
        request.faults.extend_from_slice(&settings.faults);
        request.groups.extend_from_slice(&settings.groups);
        request.allow_sources.extend_from_slice(&settings.allow_sources);
        request.file_formats.extend_from_slice(&settings.file_formats);
        request.check = settings.check.unwrap_or(request.check);
        request.ansible_version = settings.ansible_version.clone().or(request.ansible_version.take());

        job.fail_on = settings.fail_on.unwrap_or(job.fail_on);
        job.rules.extend(settings.rules.clone());
        if let Some(Written { file, section, .. }) = written {
            let place = |index: usize| file.excerpt(section, &["expect", &index.to_string()]);
            job.expectations.extend(settings.expect.iter().cloned().zip((0..).map(place)));
        }
        Ok(())
    }

    /// A path for the engine, from the first place that has it. What the project has, or none has, stays as written.
    fn find(&self, key: &str, named: &str, places: [&Disk; 2], project: &Disk) -> Result<String> {
        let place = places.into_iter().find(|place| place.exists(named)).unwrap_or(project);
        let path = place.absolute(named);
        // The engine reads `FILE#/KEY` as a part of FILE.
        let files = path.match_indices('#').map(|(index, _)| &path[..index]);
        files.chain([path.as_str()]).try_for_each(|file| self.guard(key, file, Some(&project.folder)))?;
        Ok(if place.folder == project.folder { named.to_owned() } else { path })
    }

    fn guard(&self, key: &str, path: &str, project: Option<&String>) -> Result<()> {
        let Some(written) = &self.written else { return Ok(()) };
        let real = self.disk.real_path(path);
        if written.allowed.iter().chain(project).any(|root| paths::is_within(&real, root)) {
            return Ok(());
        }
        let failure = Failure::new(format!("`{key}` names `{real}`, which lies outside the project"));
        Err(self.placed(key, failure.help(format!("if you trust it, add `--allow-path {real}`"))))
    }

    fn placed(&self, key: &str, failure: Failure) -> Failure {
        match &self.written {
            Some(Written { file, section, .. }) => failure.at(file.excerpt(section, &[key])),
            None => failure,
        }
    }
}
