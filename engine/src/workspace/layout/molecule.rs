//! Makes kjinja's scenarios of Molecule's, and sets a run up as Molecule would.

use kjinja_core::source::path;
use kjinja_core::yaml::Node;
use kjinja_products::molecule::{self, MoleculeFile};
use kjinja_project::playbooks::RoleHints;

use super::guess::Guess;
use super::tree::ProjectTree;
use crate::workspace::PlannedJob;

/// What a repository of one role is called, before the role's name.
const REPOSITORY_PREFIXES: [&str; 4] = ["ansible-role-", "ansible_role_", "ansible-", ""];

fn read(tree: &ProjectTree, file: &str) -> Option<MoleculeFile> {
    MoleculeFile::of(&tree.yaml(file)?)
}

/// The folders of the scenarios of a role or project.
pub fn scenario_folders(tree: &ProjectTree, owner: &str) -> Vec<String> {
    let mut folders = tree.entries(&path::join(owner, molecule::FOLDER));
    folders.retain(|folder| tree.has(folder, molecule::FILE_NAME));
    folders
}

/// The playbook is left out if the scenario has none.
pub fn scenario(tree: &ProjectTree, folder: &str) -> Guess {
    let file = path::join(folder, molecule::FILE_NAME);
    let skip_tags = molecule::SKIPPED_TAGS.map(str::to_owned).into();
    let mut guess = Guess { inventory: vec![tree.relative(&file)], skip_tags, ..Guess::default() };
    let Some(settings) = read(tree, &file) else {
        // The run then says what is wrong with the file.
        return Guess { playbook: vec![tree.relative(folder)], ..guess };
    };
    let playbook = settings.playbooks().into_iter().find(|playbook| tree.files.is_file(playbook));
    guess.playbook.extend(playbook.map(|playbook| tree.relative(&playbook)));
    for platform in settings.platforms() {
        if let Some(system) = platform.images.iter().find_map(|image| system_of(image)) {
            guess.os.push(format!("{system}:{}", platform.name));
        }
    }
    guess
}

/// The built-in system that a text such as an image's name stands for.
pub fn system_of(text: &str) -> Option<String> {
    let systems = kjinja_run::machine::systems();
    let names: Vec<_> = systems.iter().map(|(name, _)| name.as_str()).collect();
    molecule::system_of(text, &names).map(str::to_owned)
}

/// If the job runs a Molecule scenario, gives it Molecule's environment and names for roles.
pub fn arrange(job: &mut PlannedJob) {
    let inventories = job.request.inventories.iter().map(|source| job.world.absolute(source));
    let beside = |target: &String| path::join(path::parent(&job.world.absolute(target)), molecule::FILE_NAME);
    let mut files = inventories.chain(job.request.targets.iter().map(beside));
    let Some(file) = files.find(|file| path::file_name(file) == molecule::FILE_NAME && job.world.exists(file)) else {
        return;
    };
    let tree = ProjectTree::new(&job.world);
    let Some(settings) = read(&tree, &file) else { return };
    for (name, value) in settings.environment() {
        job.world.set_env(name, value);
        job.request.env.push(name.to_owned());
    }
    let project = settings.project();
    let mut hints = RoleHints { homes: settings.roles_path(), ..RoleHints::default() };
    hints.homes.extend([path::join(project, "roles"), path::parent(project).to_owned()]);
    if tree.is_role(project) {
        hints.aliases.extend(role_names(&tree, project).into_iter().map(|name| (name, project.to_owned())));
    }
    for requirements in settings.requirement_files().iter().filter_map(|file| tree.yaml(file)) {
        hints.required.extend(required_names(&requirements));
    }
    job.request.role_hints = hints;
}

/// A role's name on Galaxy, and those that its repository is likely to have wherever it is checked out.
fn role_names(tree: &ProjectTree, folder: &str) -> Vec<String> {
    let metadata = tree.role_metadata(folder);
    let field = |key| metadata.as_ref()?.get("galaxy_info")?.get(key)?.as_str();
    let own = path::file_name(folder);
    let from_folder = REPOSITORY_PREFIXES.iter().find_map(|prefix| own.strip_prefix(prefix)).unwrap_or(own);
    let name = field("role_name").unwrap_or(from_folder.rsplit('.').next().unwrap_or(from_folder));
    let mut names = Vec::new();
    for spelling in [name.to_owned(), name.replace('-', "_"), name.replace('_', "-")] {
        names.extend(REPOSITORY_PREFIXES.map(|prefix| format!("{prefix}{spelling}")));
        names.extend(field("namespace").or(field("author")).map(|namespace| format!("{namespace}.{spelling}")));
    }
    names
}

/// The roles and collections of a `requirements.yml`, by the names that they are installed under.
fn required_names(requirements: &Node) -> Vec<String> {
    let lists = [Some(requirements), requirements.get("roles"), requirements.get("collections")];
    let mut names = Vec::new();
    for entry in lists.into_iter().flatten().flat_map(Node::items) {
        let named = ["name", "role", "src"].iter().find_map(|key| entry.get(key)).unwrap_or(entry);
        if let Some(source) = named.as_str().and_then(|text| text.split(',').next()) {
            names.push(path::file_name(source).trim_end_matches(".git").to_owned());
        }
    }
    names
}
