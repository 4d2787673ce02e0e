//! Finds the roles and playbooks in the folders that the user named.

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, Result, path};
use kjinja_project::playbooks::{Playbook, Project};

/// The folders of a role that hold its own files, and so no further role.
const ROLE_PARTS: &[&str] =
    &["tasks", "handlers", "defaults", "vars", "meta", "templates", "files", "library", "molecule", "tests"];
/// Folders that hold no role or playbook of the project's own making.
const PASSED_OVER: &[&str] =
    &["node_modules", "target", "venv", "site-packages", "ansible_collections", "group_vars", "host_vars"];
const DEEPEST_ROLE: usize = 8;

/// What the folders that the user named hold.
#[derive(Default)]
pub(super) struct Contents {
    pub roles: IndexSet<String>,
    pub playbooks: IndexSet<String>,
    /// Real paths.
    searched: IndexSet<String>,
    /// Where to look for playbooks that use the roles.
    pub projects: IndexSet<String>,
}

impl Contents {
    pub fn add_folder(&mut self, project: &Project, folder: &str, named: &str) -> Result<()> {
        let before = (self.roles.len(), self.playbooks.len());
        self.add_roles(project, folder, 0)?;
        if !project.is_role(folder) || has_roles_folder(project, folder) {
            self.playbooks.extend(
                [folder, &path::join(folder, "playbooks")].into_iter().flat_map(|it| playbooks_in(project, it)),
            );
        }
        if before == (self.roles.len(), self.playbooks.len()) && !self.roles.contains(folder) {
            return Err(Error::new(ErrorKind::Usage, format!("`{named}` holds no role and no playbook")));
        }
        let ancestors = std::iter::successors(Some(folder), |folder| (*folder != "/").then(|| path::parent(folder)));
        let above_roles = ancestors.into_iter().find(|ancestor| path::file_name(ancestor) == "roles").map(path::parent);
        let own =
            if has_roles_folder(project, folder) || !self.playbooks.is_empty() { Some(folder) } else { above_roles };
        self.projects.extend([project.files().working_dir.clone()].into_iter().chain(own.map(str::to_owned)));
        Ok(())
    }

    fn add_roles(&mut self, project: &Project, folder: &str, depth: usize) -> Result<()> {
        let files = project.files();
        let is_role =
            project.is_role(folder) && !has_roles_folder(project, folder) && playbooks_in(project, folder).is_empty();
        let is_role = is_role
            || (project.is_role(folder)
                && !project.loader.vars_files(&path::join(folder, "tasks"), "main")?.is_empty());
        if is_role {
            self.roles.insert(folder.to_owned());
        }
        // A link may give a role a second name, but links may also lead to one folder in countless ways.
        if !self.searched.insert(files.world.real_path(folder)) {
            return Ok(());
        }
        for name in files.list(folder)? {
            let inner = path::join(folder, &name);
            let is_passed_over =
                name.starts_with('.') || PASSED_OVER.contains(&&*name) || ROLE_PARTS.contains(&&*name) && is_role;
            // Passing over a linked role would leave it unchecked in silence.
            if !is_passed_over && !is_role && files.is_folder(&path::join(&inner, "tasks")) {
                files.check_allowed(&inner)?;
            }
            let is_plain_folder = files.is_folder(&inner)
                && files.is_allowed(&inner)
                && !path::is_within(&files.world.real_path(folder), &files.world.real_path(&inner));
            if is_plain_folder && !is_passed_over && depth < DEEPEST_ROLE {
                files.budget.spend(100)?;
                self.add_roles(project, &inner, depth + 1)?;
            }
        }
        Ok(())
    }
}

fn has_roles_folder(project: &Project, folder: &str) -> bool {
    project.files().is_folder(&path::join(folder, "roles"))
}

/// A file that cannot be parsed counts if its text has a play's `hosts`, so that its error is reported.
pub(super) fn playbooks_in(project: &Project, folder: &str) -> Vec<String> {
    let files = project.files();
    let names = files.list(folder).unwrap_or_default().into_iter();
    let yaml = names.filter(|name| !name.starts_with('.') && matches!(path::extension(name), Some("yml" | "yaml")));
    let starts_a_play = |line: &str| line.starts_with("- hosts:") || line.starts_with("  hosts:");
    let is_playbook = |file: &String| match project.loader.node(file) {
        Ok(node) => node.is_some_and(|node| Playbook::looks_like_one(&node)),
        Err(_) => files
            .read(file)
            .is_ok_and(|it| it.text.contains("\n- ") | it.text.starts_with("- ") && it.text.lines().any(starts_a_play)),
    };
    yaml.map(|name| path::join(folder, &name)).filter(is_playbook).collect()
}
