//! The settings that a role's or a collection's own repository implies.

use kjinja_core::source::{identifiers, path};
use kjinja_core::yaml::Node;
use kjinja_products::molecule::{FILE_NAME as MOLECULE_FILE, USUAL_HOST};

use super::guess::Guess;
use super::molecule;
use super::tree::{ProjectTree, USUAL_PLAYBOOKS};
use crate::workspace::{Result, Settings, SettingsFile, WorldView};
use crate::{EntryKind, World};

/// What stands in for a missing `kjinja.yml` when the user names no inventory.
///
/// Takes the playbook out of `typed` if it is the folder that the settings are about.
pub fn implied_settings(world: &WorldView, typed: &mut Settings) -> Result<Option<SettingsFile>> {
    if !typed.inventory.is_empty() {
        return Ok(None);
    }
    let project = world.seen_from(&world.real_path(&world.absolute(typed.project.as_deref().unwrap_or("."))));
    let target = project.absolute(typed.playbook.first().map_or(".", String::as_str));
    let is_folder = world.kind(&target) == Some(EntryKind::Folder);
    let scenario = path::parent(&target);
    if !is_folder && world.exists(&path::join(scenario, MOLECULE_FILE)) {
        let tree = ProjectTree::new(&project);
        let guess = Guess { playbook: Vec::new(), ..molecule::scenario(&tree, scenario) };
        return SettingsFile::implied(tree.root(), guess.to_yaml()).map(Some);
    }
    if !is_folder || typed.playbook.len() > 1 {
        return Ok(None);
    }
    // A role below the working directory keeps the configuration and the roles around it.
    let stands_alone = !path::is_within(&target, &project.folder) || world.exists(&path::join(&target, "galaxy.yml"));
    let tree = ProjectTree::new(&if stands_alone { world.seen_from(&target) } else { project });
    let Some(guess) = of_repository(&tree, &target) else { return Ok(None) };
    let asks_for_molecule = typed.playbook.is_empty() && guess.playbook.is_empty();
    if !asks_for_molecule && !tree.configured_inventories().is_empty() {
        return Ok(None);
    }
    typed.playbook.0.clear();
    SettingsFile::implied(tree.root(), guess.to_yaml()).map(Some)
}

/// `None` unless the folder is a role, or a collection that has no playbook to start it by.
pub fn of_repository(tree: &ProjectTree, folder: &str) -> Option<Guess> {
    let has_own_playbook = USUAL_PLAYBOOKS.iter().any(|name| tree.has(folder, name));
    if tree.is_role(folder) && !(has_own_playbook && tree.has(folder, "roles")) {
        let mut guess = Guess::default();
        add_scenarios(&mut guess, tree, folder, None);
        return Some(if guess.scenarios.is_empty() { lone_role(tree, folder) } else { guess });
    }
    if tree.has(folder, "galaxy.yml") && !has_own_playbook { of_collection(tree, folder) } else { None }
}

/// `role` starts their names, where several roles have a scenario `default`.
pub fn add_scenarios(guess: &mut Guess, tree: &ProjectTree, owner: &str, role: Option<&str>) {
    for folder in molecule::scenario_folders(tree, owner) {
        let scenario = molecule::scenario(tree, &folder);
        if scenario.playbook.is_empty() {
            continue;
        }
        let own = path::file_name(&folder);
        let name = role.map_or(own.to_owned(), |role| format!("{role}-{own}"));
        guess.add_scenario(&[&name, &tree.relative(&folder)], scenario);
    }
}

fn of_collection(tree: &ProjectTree, folder: &str) -> Option<Guess> {
    let mut guess = Guess::default();
    add_scenarios(&mut guess, tree, folder, None);
    add_scenarios(&mut guess, tree, &path::join(folder, "extensions"), None);
    let playbooks = guess.scenarios.values().flat_map(|scenario| &scenario.playbook);
    let texts: Vec<_> = playbooks.filter_map(|file| tree.files.read(&tree.files.absolute(file)).ok()).collect();
    for role in tree.entries(&path::join(folder, "roles")).iter().filter(|role| tree.is_role(role)) {
        let name = path::file_name(role);
        let before = guess.scenarios.len();
        add_scenarios(&mut guess, tree, role, Some(name));
        let is_mentioned = texts.iter().any(|file| identifiers(&file.text).any(|word| word == name));
        if guess.scenarios.len() == before && !is_mentioned {
            guess.add_scenario(&[name, &tree.relative(role)], lone_role(tree, role));
        }
    }
    (!guess.scenarios.is_empty()).then_some(guess)
}

/// One host, on the default system unless the role says that it is only for others.
fn lone_role(tree: &ProjectTree, folder: &str) -> Guess {
    let metadata = tree.role_metadata(folder);
    let platforms = metadata.as_ref().and_then(|meta| meta.get("galaxy_info")?.get("platforms"));
    let mut systems = Vec::new();
    for name in platforms.map_or(&[][..], Node::items).iter().filter_map(|platform| platform.get("name")?.as_str()) {
        systems.extend(molecule::system_of(if name == "EL" { "rocky9" } else { name }));
    }
    let is_for_default = systems.iter().any(|system| system.starts_with("ubuntu"));
    systems.truncate(if is_for_default { 0 } else { 1 });
    Guess {
        playbook: vec![tree.relative(folder)],
        inventory: vec![format!("{USUAL_HOST},")],
        os: systems,
        ..Guess::default()
    }
}
