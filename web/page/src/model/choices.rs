//! Which files to offer as the playbook and the inventory. A guess from their looks: the engine has the last word.

use std::collections::BTreeSet;

use super::Project;
use super::settings::Settings;

const USUAL_PLAYBOOKS: [&str; 4] = ["site.yml", "cluster.yml", "playbook.yml", "main.yml"];
const NEITHER_FOLDERS: [&str; 4] = ["roles", "group_vars", "host_vars", "templates"];

/// Paths, each after its depth, so that those nearest the top come first.
#[derive(Clone, Default)]
pub struct Candidates(BTreeSet<(usize, String)>);

impl Candidates {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.iter().map(|(_, path)| path)
    }

    fn set(&mut self, path: &str, is_candidate: bool) {
        let key = (path.matches('/').count(), path.to_owned());
        if is_candidate {
            self.0.insert(key);
        } else {
            self.0.remove(&key);
        }
    }
}

#[derive(Clone, Default)]
pub struct Choices {
    pub playbooks: Candidates,
    pub inventories: Candidates,
}

impl Choices {
    pub fn of(project: &Project) -> Self {
        let mut choices = Self::default();
        for (path, _) in project.files() {
            choices.review(project, path);
        }
        choices
    }

    /// Looks again at a file that has changed, appeared or gone.
    pub fn review(&mut self, project: &Project, path: &str) {
        let is_out_of_the_way = path.split('/').any(|part| part.starts_with('.') || NEITHER_FOLDERS.contains(&part));
        let text = if is_out_of_the_way { None } else { project.text(path) };
        let text = text.unwrap_or_default().trim_start_matches('\u{feff}');
        let lines = || text.lines().map(str::trim_end).filter(|line| !line.is_empty() && !line.starts_with(['#', ';']));
        let name = path.rsplit('/').next().unwrap_or(path);
        let is_yaml = [".yml", ".yaml"].iter().any(|extension| name.ends_with(extension));
        let is_list =
            is_yaml && lines().find(|line| *line != "---").is_some_and(|line| line.trim_start().starts_with('-'));
        let has_key = |key| lines().any(|line| line.trim_start_matches([' ', '-']).starts_with(key));

        let imports = ["import_playbook:", "ansible.builtin.import_playbook:"];
        self.playbooks.set(path, is_list && (has_key("hosts:") || imports.into_iter().any(has_key)));
        let is_inventory = if is_yaml {
            !is_list && has_key("hosts:") && (has_key("all:") || has_key("kind: Cluster") || path.contains("invent"))
        } else {
            let is_named_so = path.contains("invent") || name.starts_with("hosts") || name.ends_with(".ini");
            is_named_so && name != "tox.ini" && (name.ends_with(".ini") || !name.contains('.')) && names_a_host(lines())
        };
        self.inventories.set(path, is_inventory);
    }

    /// Settings for a project that has none.
    pub fn guess(&self) -> Settings {
        let usual = USUAL_PLAYBOOKS.iter().find_map(|name| self.playbooks.paths().find(|path| path == name));
        let mut settings = Settings::default();
        settings.set("playbook", usual.or(self.playbooks.paths().next()).cloned());
        settings.set("inventory", self.inventories.paths().next().cloned());
        settings
    }
}

/// Sample inventories often have groups, and every host commented out.
fn names_a_host<'a>(mut lines: impl Iterator<Item = &'a str>) -> bool {
    let mut lists_hosts = true;
    lines.any(|line| {
        let is_heading = line.starts_with('[');
        if is_heading {
            lists_hosts = !line.contains(':');
        }
        lists_hosts && !is_heading
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guess_is_the_usual_playbook_and_an_inventory_with_hosts() {
        let choices = Choices::of(&Project::example(
            "demo",
            [
                ("add-node.yml", "- import_playbook: site.yml"),
                ("site.yml", "\u{feff}---\r\n# all\r\n- name: All\r\n  hosts: all\r\n"),
                ("roles/a/tasks/main.yml", "- add_host:\n    hosts: x"),
                ("inventory/a-sample.ini", "[all]\n# node1\n[k8s:children]\nall\n"),
                ("inventory/lab", "[all]\nnode1\n"),
                ("inventory/prod/hosts.yml", "all:\n  hosts:\n    node1:\n"),
                ("inventory/README.md", "Our hosts"),
            ],
        ));
        assert_eq!(Vec::from_iter(choices.playbooks.paths()), ["add-node.yml", "site.yml"]);
        assert_eq!(Vec::from_iter(choices.inventories.paths()), ["inventory/lab", "inventory/prod/hosts.yml"]);
        assert_eq!(choices.guess().to_text(), "playbook: site.yml\ninventory: inventory/lab\n");
    }
}
