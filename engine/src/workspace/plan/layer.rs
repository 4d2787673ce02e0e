//! One source of settings: the user, the top of `kjinja.yml`, or a scenario.
//!
//! The engine trusts every path in a request, since the user named it. `kjinja.yml` is a file of the project, which a
//! pull request can change, so the paths that it names are checked here.

use super::PlannedJob;
use crate::workspace::{Failure, Result, Settings, SettingsFile, WorldView, paths};
use crate::{EntryKind, Request, World};

/// A folder outside the repository can be a `project` if it holds one of these.
const SIGNS_OF_ANSIBLE: [&str; 4] = ["ansible.cfg", "galaxy.yml", "roles", "playbooks"];

pub struct SettingsLayer<'a> {
    pub settings: &'a Settings,
    /// Seen from the folder where this layer's paths start.
    pub world: WorldView,
    /// `None` for the user's own settings.
    section: Option<FileSection<'a>>,
}

/// Where a layer is written.
struct FileSection<'a> {
    file: &'a SettingsFile,
    /// The keys that lead to the settings.
    keys: Vec<&'a str>,
    /// The folders whose files they may name.
    allowed: Vec<String>,
}

impl<'a> SettingsLayer<'a> {
    pub fn of_user(settings: &'a Settings, world: &WorldView) -> Self {
        Self { settings, world: world.clone(), section: None }
    }

    /// The top of the file, or one of its scenarios.
    pub fn of_file(
        file: &'a SettingsFile,
        scenario: Option<&'a str>,
        world: &WorldView,
        allow_paths: &[String],
    ) -> Self {
        let folder = paths::parent(&file.path);
        let mut allowed: Vec<_> = allow_paths.iter().map(|path| world.real_path(path)).collect();
        allowed.push(world.project_around(folder));
        let (keys, settings) = match scenario {
            Some(name) => (vec!["scenarios", name], &file.shared.scenarios[name]),
            None => (Vec::new(), &file.shared),
        };
        Self { settings, world: world.seen_from(folder), section: Some(FileSection { file, keys, allowed }) }
    }

    /// The real path of the project that this layer names.
    pub fn project(&self) -> Result<Option<String>> {
        let Some(named) = &self.settings.project else { return Ok(None) };
        let path = self.world.real_path(&self.world.absolute(named));
        let Some(kind) = self.world.kind(&path) else {
            return Err(self.placed("project", Failure::new(format!("there is no folder or archive `{named}`"))));
        };
        let holds = |name: &&str| self.world.exists(&paths::join(&path, name));
        if kind == EntryKind::Folder && !SIGNS_OF_ANSIBLE.iter().any(holds) {
            self.guard("project", &path, None)?;
        }
        Ok(Some(path))
    }

    /// The absolute path of a file or folder that kjinja itself reads and writes.
    pub fn own_path(&self, key: &str, named: &str) -> Result<String> {
        let path = self.world.absolute(named);
        self.guard(key, &path, None)?;
        Ok(path)
    }

    /// Single values, playbooks and inventories replace those of earlier layers. Other lists add to them.
    pub fn apply(&self, job: &mut PlannedJob) -> Result<()> {
        self.apply_paths(&mut job.request, &job.world)?;
        self.apply_values(job);
        if let Some(section) = &self.section {
            for (index, expectation) in self.settings.expect.iter().enumerate() {
                let excerpt = section.file.excerpt(&section.keys, &["expect", &index.to_string()]);
                job.expectations.push((expectation.clone(), excerpt));
            }
        }
        Ok(())
    }

    /// The keys that name no file.
    fn apply_values(&self, job: &mut PlannedJob) {
        let settings = self.settings;
        let request = &mut job.request;
        request.tags.extend_from_slice(&settings.tags);
        request.skip_tags.extend_from_slice(&settings.skip_tags);
        request.vault_names.extend_from_slice(&settings.vault_names);
        request.systems.extend_from_slice(&settings.os);
        request.faults.extend_from_slice(&settings.faults);
        request.groups.extend_from_slice(&settings.groups);
        request.allow_sources.extend_from_slice(&settings.allow_sources);
        request.file_formats.extend_from_slice(&settings.file_formats);
        request.check = settings.check.unwrap_or(request.check);
        if settings.ansible_version.is_some() {
            request.ansible_version.clone_from(&settings.ansible_version);
        }
        if settings.kubernetes_version.is_some() {
            request.kubernetes_version.clone_from(&settings.kubernetes_version);
        }
        job.snapshot_tasks = settings.snapshot_tasks.unwrap_or(job.snapshot_tasks);
        job.fail_on = settings.fail_on.unwrap_or(job.fail_on);
        job.all_warnings = settings.all_warnings.unwrap_or(job.all_warnings);
        job.rules.extend(settings.rules.clone());
    }

    /// The keys that can name a file.
    fn apply_paths(&self, request: &mut Request, project: &WorldView) -> Result<()> {
        let settings = self.settings;
        if !settings.playbook.is_empty() {
            request.targets =
                settings.playbook.iter().map(|named| self.target(named, project)).collect::<Result<_>>()?;
        }
        if !settings.inventory.is_empty() {
            request.inventories = self.inputs("inventory", &settings.inventory, project)?;
        }
        for text in settings.extra_vars.iter() {
            request.extra_vars.push(self.text_or_input("extra_vars", text, project)?);
        }
        // The engine reads them from the file, as Ansible reads YAML and with their lines.
        if let (Some(_), Some(section)) = (&settings.vars, &self.section) {
            let keys = [section.keys.as_slice(), &["vars"]].concat();
            request.extra_vars.push(format!("@{}#/{}", section.file.path, keys.join("/")));
        }
        if let Some(pattern) = &settings.limit {
            let parts = pattern.split(',').map(|part| self.text_or_input("limit", part.trim(), project));
            request.limit = Some(parts.collect::<Result<Vec<_>>>()?.join(","));
        }
        for id in settings.vault_id.iter() {
            request.vault_ids.push(self.vault_id(id, project)?);
        }
        request.facts.extend(self.inputs("facts", &settings.facts, project)?);
        request.crds.extend(self.inputs("crds", &settings.crds, project)?);
        for text in settings.file_schemas.iter() {
            request.file_schemas.push(match text.rsplit_once('=') {
                Some((glob, named)) => format!("{glob}={}", self.input("file_schemas", named.trim(), project)?),
                None => text.clone(),
            });
        }
        // The first mock that matches answers, so the later layer's go in front.
        request.mocks.splice(..0, self.inputs("mocks", &settings.mocks, project)?);
        Ok(())
    }

    /// A playbook is looked for in the project first.
    fn target(&self, named: &str, project: &WorldView) -> Result<String> {
        if project.exists(named) {
            return self.in_project("playbook", named, project);
        }
        self.input("playbook", named, project)
    }

    fn inputs(&self, key: &str, all: &[String], project: &WorldView) -> Result<Vec<String>> {
        all.iter().map(|named| self.input(key, named, project)).collect()
    }

    /// A path for the engine: from this layer's folder if it is there, else from the project.
    fn input(&self, key: &str, named: &str, project: &WorldView) -> Result<String> {
        if self.world.folder == project.folder || !self.world.exists(named) {
            return self.in_project(key, named, project);
        }
        let path = self.world.absolute(named);
        self.guard_input(key, &path, project)?;
        Ok(path)
    }

    /// The engine starts at the project, so such a path stays as written.
    fn in_project(&self, key: &str, named: &str, project: &WorldView) -> Result<String> {
        self.guard_input(key, &project.absolute(named), project)?;
        Ok(named.to_owned())
    }

    /// Text as it is, or `@FILE`.
    fn text_or_input(&self, key: &str, text: &str, project: &WorldView) -> Result<String> {
        match text.strip_prefix('@') {
            Some(named) => Ok(format!("@{}", self.input(key, named, project)?)),
            None => Ok(text.to_owned()),
        }
    }

    /// `FILE` or `LABEL@FILE`.
    fn vault_id(&self, id: &str, project: &WorldView) -> Result<String> {
        match id.split_once('@') {
            Some((label, named)) if !self.world.exists(id) => {
                Ok(format!("{label}@{}", self.input("vault_id", named, project)?))
            }
            _ => self.input("vault_id", id, project),
        }
    }

    fn guard_input(&self, key: &str, path: &str, project: &WorldView) -> Result<()> {
        // The engine reads `FILE#/KEY` as a part of FILE.
        for (end, _) in path.match_indices('#').filter(|(end, _)| self.world.exists(&path[..*end])) {
            self.guard(key, &path[..end], Some(&project.folder))?;
        }
        self.guard(key, path, Some(&project.folder))
    }

    fn guard(&self, key: &str, path: &str, project: Option<&String>) -> Result<()> {
        let Some(section) = &self.section else { return Ok(()) };
        let real = self.world.real_path(path);
        if section.allowed.iter().chain(project).any(|root| paths::is_within(&real, root)) {
            return Ok(());
        }
        let failure = Failure::new(format!("`{key}` names `{real}`, which lies outside the project"));
        Err(self.placed(key, failure.help(format!("if you trust it, add `--allow-path {real}`"))))
    }

    fn placed(&self, key: &str, failure: Failure) -> Failure {
        match &self.section {
            Some(section) => failure.at(section.file.excerpt(&section.keys, &[key])),
            None => failure,
        }
    }
}
