//! What `kjinja init` writes. Each guess is run, and only one that checks something is kept.

use kjinja_core::source::{OrderBy, path};
use kjinja_core::yaml::Node;
use kjinja_products::kubespray;

use super::guess::Guess;
use super::inventories::{self, FoundInventory};
use super::repository;
use super::tree::{ProjectTree, USUAL_PLAYBOOKS};
use crate::workspace::{Failure, Invocation, Plan, Result, Settings, SettingsSource, WorldView};
use crate::{EntryKind, Session, World};

const HEADING: &str = "# Settings for `kjinja test`. `kjinja schema` prints their JSON Schema.\n";
const SCENARIO_IDEAS: &str = "
# Each scenario is one run, with its own settings on top of those above.
# `kjinja list` shows the systems, faults and rules.
#
# scenarios:
#   as-is: {}
#   rocky-without-a-route:
#     os: rocky-8
#     faults: no-default-route:node1
#     vars: {app_port: 9090}
#     expect:
#       - task: Install the web server
#         args: {name: nginx}
";
const RULE_IDEAS: &str = "
# rules:
#   unused-variable: off
";
const STAND_IN: &str = "host1";
const DEEPEST_PROJECT: usize = 4;

/// The text of a first `kjinja.yml` for the working directory. It keeps the project, playbooks and inventories given.
pub fn first_settings(world: &WorldView, given: &Settings) -> Result<String> {
    let mut search =
        SettingsSearch { world, tree: ProjectTree::new(world), given, left_out: Vec::new(), first_refusal: None };
    let guess = search.best()?;
    let scenario_ideas = if guess.scenarios.is_empty() { SCENARIO_IDEAS } else { "" };
    let left_out: String =
        search.left_out.iter().map(|line| format!("# {}\n", line.replace(char::is_control, " "))).collect();
    Ok([HEADING, &guess.to_yaml(), &left_out, scenario_ideas, RULE_IDEAS].concat())
}

struct SettingsSearch<'a> {
    world: &'a WorldView,
    tree: ProjectTree,
    given: &'a Settings,
    /// What the reader should know of the best guess.
    left_out: Vec<String>,
    first_refusal: Option<Failure>,
}

impl SettingsSearch<'_> {
    fn best(&mut self) -> Result<Guess> {
        let given = self.given;
        if !given.playbook.is_empty() && !given.inventory.is_empty() {
            // It may need what only a flag can give, such as a vault's password.
            return Ok(Guess { inventory: given.inventory.to_vec(), ..start(given.project.clone(), &given.playbook) });
        }
        let is_bare = given.playbook.is_empty() && given.inventory.is_empty() && given.project.is_none();
        if is_bare && let Some(guess) = repository::of_repository(&self.tree, self.tree.root()) {
            return Ok(guess);
        }
        let inventories = self.inventories();
        let starts = self.starts()?;
        for start in &starts {
            if let Some(guess) = self.with_inventories(start, &inventories) {
                return Ok(guess);
            }
        }
        for start in starts.iter().filter(|_| given.inventory.is_empty()) {
            if let Some(guess) = self.without_inventory(start) {
                return Ok(guess);
            }
        }
        let reason = self.first_refusal.take().map(|refusal| format!(": {}", refusal.0.message)).unwrap_or_default();
        Err(Failure::new(format!("found nothing to check here{reason}")).help(
            "name a playbook and an inventory, as in `kjinja init site.yml -i hosts.ini`, or try `--example web-stack`",
        ))
    }

    fn is_kubespray(&self, folder: &str) -> bool {
        kubespray::SIGNS.iter().all(|sign| self.tree.has(folder, sign))
    }

    fn inventories(&self) -> Vec<FoundInventory> {
        if !self.given.inventory.is_empty() {
            let sources = self.given.inventory.iter().map(|it| self.tree.files.absolute(it));
            // A list of hosts, or a path from the project, stays as it was typed.
            let sources = sources
                .zip(self.given.inventory.iter())
                .map(|(absolute, typed)| if self.tree.files.exists(&absolute) { absolute } else { typed.clone() });
            return vec![FoundInventory { name: String::new(), sources: sources.collect() }];
        }
        let mut found = inventories::find(&self.tree, |folder| self.is_kubespray(folder));
        found.retain(|inventory| {
            let folder = path::parent(&inventory.sources[0]);
            let mut checkouts = kubespray::SAMPLE_INVENTORIES.iter().filter_map(|sample| folder.strip_suffix(sample));
            !checkouts.any(|checkout| self.is_kubespray(checkout))
        });
        found
    }

    /// Projects with their playbooks, the likeliest first.
    fn starts(&self) -> Result<Vec<Guess>> {
        let (tree, given) = (&self.tree, self.given);
        if let Some(project) = &given.project {
            if !given.playbook.is_empty() {
                return Ok(vec![start(Some(project.clone()), &given.playbook)]);
            }
            let names = USUAL_PLAYBOOKS.iter().chain(&["."]);
            return Ok(names.map(|name| start(Some(project.clone()), &[(*name).to_owned()])).collect());
        }
        let folders = tree.folders(tree.root(), DEEPEST_PROJECT, |folder| self.is_kubespray(folder));
        let project_at = |folder: &str| Some(tree.relative(folder)).filter(|relative| relative != ".");
        if let Some(first) = given.playbook.first() {
            let holder = folders.iter().find(|folder| tree.has(folder, first));
            return Ok(vec![start(holder.and_then(|folder| project_at(folder)), &given.playbook)]);
        }
        let mut starts = Vec::new();
        for (file, _) in tree.playbooks(tree.root()).iter().filter(|(_, root)| imports_kubespray(root)) {
            starts.push(start(None, &[tree.relative(file)]));
        }
        for checkout in folders.iter().filter(|folder| self.is_kubespray(folder)) {
            starts.push(start(project_at(checkout), &[kubespray::PLAYBOOK.to_owned()]));
        }
        if starts.is_empty() {
            self.refuse_empty_submodule()?;
        }
        for folder in
            folders.iter().filter(|folder| !self.is_kubespray(folder) && path::file_name(folder) != "playbooks")
        {
            let usual = USUAL_PLAYBOOKS.iter().flat_map(|name| [(*name).to_owned(), format!("playbooks/{name}")]);
            let mut playbooks: Vec<_> = usual.filter(|name| tree.has(folder, name)).take(1).collect();
            if tree.has(folder, "roles") || !tree.playbooks(folder).is_empty() {
                playbooks.push(".".to_owned());
            }
            starts.extend(playbooks.into_iter().map(|playbook| start(project_at(folder), &[playbook])));
        }
        Ok(starts)
    }

    fn refuse_empty_submodule(&self) -> Result<()> {
        let Ok(modules) = self.tree.files.read(&path::join(self.tree.root(), ".gitmodules")) else { return Ok(()) };
        for module in modules.text.split("[submodule").filter(|module| module.contains("kubespray")) {
            let mut settings = module.lines().filter_map(|line| line.split_once('='));
            let Some((_, folder)) = settings.find(|(key, _)| key.trim() == "path") else { continue };
            if self.tree.entries(&self.tree.files.absolute(folder.trim())).is_empty() {
                let failure = Failure::new(format!("the submodule `{}` is empty", folder.trim()));
                return Err(failure.help("run `git submodule update --init` first"));
            }
        }
        Ok(())
    }

    /// With a scenario for each inventory on which it checks something.
    fn with_inventories(&mut self, start: &Guess, inventories: &[FoundInventory]) -> Option<Guess> {
        let mut guess = start.clone();
        let mut left_out = Vec::new();
        for FoundInventory { name, sources } in inventories {
            let relative =
                |source: &String| if source.starts_with('/') { self.tree.relative(source) } else { source.clone() };
            let inventory: Vec<_> = sources.iter().map(relative).collect();
            let first = inventory[0].clone();
            match self.rehearse(&Guess { inventory: inventory.clone(), ..start.clone() }) {
                Ok(()) => guess.add_scenario(&[name, &first], Guess { inventory, ..Guess::default() }),
                Err(reason) => left_out.push(format!("{first} is left out: {reason}")),
            }
        }
        if guess.scenarios.len() <= 1 {
            guess.inventory = guess.scenarios.pop_first()?.1.inventory;
        }
        self.left_out = left_out;
        Some(guess)
    }

    fn without_inventory(&mut self, start: &Guess) -> Option<Guess> {
        if self.rehearse(start).is_ok() {
            return Some(start.clone());
        }
        let project = self.tree.files.absolute(start.project.as_deref().unwrap_or("."));
        let playbooks = self.tree.playbooks(&project);
        let mut groups: Vec<_> = playbooks.iter().flat_map(|(_, root)| groups_named_in(root)).collect();
        let is_archive = self.world.kind(&project) != Some(EntryKind::Folder);
        if is_archive || self.is_kubespray(&project) || playbooks.iter().any(|(_, root)| imports_kubespray(root)) {
            groups = vec![kubespray::CLUSTER, kubespray::CONTROL_PLANE, kubespray::WORKERS, kubespray::ETCD];
        }
        groups.order();
        groups.dedup();
        let groups = groups.iter().map(|group| format!("{group}:{STAND_IN}")).collect();
        let guess = Guess { inventory: vec![format!("{STAND_IN},")], groups, ..start.clone() };
        self.rehearse(&guess).ok()?;
        self.left_out.push(format!("`{STAND_IN}` stands in for your hosts: name your inventory instead."));
        Some(guess)
    }

    /// Runs a guess that has no scenarios. An error says why it checks nothing.
    fn rehearse(&mut self, guess: &Guess) -> Result<(), String> {
        let Err(failure) = self.run(guess) else { return Ok(()) };
        let reason = failure.0.message.clone();
        self.first_refusal.get_or_insert(failure);
        Err(reason)
    }

    fn run(&self, guess: &Guess) -> Result<()> {
        let settings = serde_yaml::from_str(&guess.to_yaml()).map_err(|error| Failure::new(error.to_string()))?;
        let invocation = Invocation { settings, source: SettingsSource::Nowhere, ..Invocation::default() };
        for job in Plan::of_one(&invocation, self.world)?.jobs {
            let report = Session::new(job.world).test(&job.request)?;
            // A playbook that is broken is checked too, but not one whose roles or imports are missing.
            let missing = report.findings.into_iter().find(|finding| finding.rule == "missing-file");
            if let Some(finding) = missing.filter(|_| report.coverage.tasks.reached == 0) {
                return Err(Failure(Box::new(finding)));
            }
        }
        Ok(())
    }
}

fn start(project: Option<String>, playbook: &[String]) -> Guess {
    Guess { project, playbook: playbook.to_vec(), ..Guess::default() }
}

fn imports_kubespray(playbook: &Node) -> bool {
    let mut imports = playbook
        .items()
        .iter()
        .filter_map(|entry| entry.get("import_playbook").or(entry.get("ansible.builtin.import_playbook"))?.as_str());
    imports.any(|name| {
        name.contains("kubespray") && name.trim_end_matches(".yml").ends_with("cluster") && !name.contains("upgrade")
    })
}

/// The plain names in its plays' `hosts`.
fn groups_named_in(playbook: &Node) -> Vec<&str> {
    let mut names = Vec::new();
    for hosts in playbook.items().iter().filter_map(|play| play.get("hosts")) {
        for pattern in hosts.items().iter().chain([hosts]).filter_map(Node::as_str) {
            names.extend(
                pattern.split([',', ':']).filter_map(|term| term.trim().trim_start_matches('&').split('[').next()),
            );
        }
    }
    let is_plain = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    names.retain(|name| is_plain(name) && !["all", "ungrouped", "localhost"].contains(name));
    names
}
