//! Finds a project's inventories, and tells which files belong together.

use kjinja_core::source::{OrderBy, path};
use kjinja_core::yaml::Node;
use kjinja_products::kubekey::Cluster;

use super::tree::ProjectTree;

const LEVELS: usize = 4;
/// Names that say what a file or folder is, and not which environment it describes.
const GENERAL_NAMES: [&str; 7] = ["hosts", "inventory", "inventories", "environments", "envs", "clusters", "cluster"];

/// The sources of one run.
pub struct FoundInventory {
    pub name: String,
    pub sources: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum InventoryPart {
    Hosts,
    /// It adds to the files beside it.
    OnlyGroups,
}

/// `is_foreign` tells a folder of another's making, such as a copy of kubespray: only its `inventory` is searched.
pub fn find(tree: &ProjectTree, is_foreign: impl Fn(&str) -> bool) -> Vec<FoundInventory> {
    let mut folders = Vec::new();
    let top = if is_foreign(tree.root()) {
        vec![tree.root().to_owned()]
    } else {
        tree.folders(tree.root(), LEVELS, &is_foreign)
    };
    for folder in top {
        if is_foreign(&folder) {
            folders.extend(tree.folders(&path::join(&folder, "inventory"), 2, |_| false));
        } else if !folder.contains("/ansible_collections/") || tree.root().contains("/ansible_collections/") {
            folders.push(folder);
        }
    }
    let configured = tree.configured_inventories();
    let mut found = Vec::new();
    for folder in &folders {
        let mut lists = Vec::new();
        let mut additions = Vec::new();
        for file in tree.entries(folder) {
            match part_of(tree, &file) {
                Some(InventoryPart::Hosts) => lists.push(file),
                Some(InventoryPart::OnlyGroups) => additions.push(file),
                None => {}
            }
        }
        // Numbers set the order in which a folder's files are merged.
        let is_numbered = |file: &String| path::file_name(file).starts_with(|c: char| c.is_ascii_digit());
        if lists.len() > 1 && (configured.contains(folder) || lists.iter().all(is_numbered)) {
            let mut sources = [lists, additions].concat();
            sources.order();
            found.push(FoundInventory { name: path::file_name(folder).to_owned(), sources });
            continue;
        }
        for file in lists {
            let name =
                if GENERAL_NAMES.contains(&stem(&file)) { path::file_name(folder) } else { stem(&file) }.to_owned();
            found.push(FoundInventory { name, sources: [&[file][..], &additions].concat() });
        }
    }
    found
}

/// Looser than [`find`]: a menu may offer a file too many, such as a bare list of names.
pub fn may_list_hosts(tree: &ProjectTree, file: &str) -> bool {
    if part_of(tree, file) == Some(InventoryPart::Hosts) {
        return true;
    }
    let is_candidate = matches!(path::extension(file), None | Some("toml")) && tree.files.is_file(file);
    let Some(content) = is_candidate.then(|| tree.files.read(file).ok()).flatten() else { return false };
    match path::extension(file) {
        Some("toml") => content.text.contains(".hosts"),
        None if !path::file_name(file).contains(char::is_uppercase) && !content.text.starts_with("#!") => {
            ini_part(content.text.trim_start_matches('\u{feff}')) == Some(InventoryPart::Hosts)
        }
        _ => false,
    }
}

fn stem(file: &str) -> &str {
    path::file_name(file).split('.').next().unwrap_or_default()
}

fn part_of(tree: &ProjectTree, file: &str) -> Option<InventoryPart> {
    let extension = path::extension(file);
    if !matches!(extension, None | Some("ini" | "cfg" | "yml" | "yaml" | "json")) || !tree.files.is_file(file) {
        return None;
    }
    let content = tree.files.read(file).ok()?;
    if let Ok(Some(_)) = Cluster::read(&content, &tree.files.budget) {
        return Some(InventoryPart::Hosts);
    }
    if let Some(root) = tree.yaml(file).filter(|root| root.is_map()) {
        return yaml_part(&root);
    }
    if matches!(extension, Some("yml" | "yaml" | "json")) {
        return None;
    }
    let is_named_so =
        GENERAL_NAMES.contains(&stem(file)) || GENERAL_NAMES.contains(&path::file_name(path::parent(file)));
    let has_groups = content.text.lines().any(|line| line.starts_with('['));
    if content.text.starts_with("#!") || !(is_named_so || has_groups) {
        return None;
    }
    ini_part(content.text.trim_start_matches('\u{feff}'))
}

fn yaml_part(root: &Node) -> Option<InventoryPart> {
    if let Some(plugin) = root.get("plugin") {
        return plugin.as_str()?.ends_with("constructed").then_some(InventoryPart::OnlyGroups);
    }
    let groups = root.entries().iter().map(|(_, group)| group);
    let is_section = |(key, section): &(Node, Node)| {
        matches!(key.as_str(), Some("hosts" | "children" | "vars")) && (section.is_map() || section.is_null())
    };
    let is_group = |group: &Node| group.is_null() || (group.is_map() && group.entries().iter().all(is_section));
    if !groups.clone().all(is_group) || groups.clone().all(|group| group.entries().is_empty()) {
        return None;
    }
    Some(if has_hosts(root) { InventoryPart::Hosts } else { InventoryPart::OnlyGroups })
}

fn has_hosts(groups: &Node) -> bool {
    groups.entries().iter().any(|(_, group)| {
        group.get("hosts").is_some_and(|hosts| !hosts.entries().is_empty())
            || group.get("children").is_some_and(has_hosts)
    })
}

/// Other programs' INI files differ in setting values where an inventory names hosts.
fn ini_part(text: &str) -> Option<InventoryPart> {
    let mut part = None;
    let mut lists_hosts = true;
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with(['#', ';'])) {
        if line.starts_with('[') {
            lists_hosts = !line.contains(":vars]") && !line.contains(":children]");
            if !lists_hosts {
                part.get_or_insert(InventoryPart::OnlyGroups);
            }
        } else if lists_hosts {
            let mut words = line.split_whitespace();
            let is_host = words.next().is_some_and(|name| !name.contains('='));
            if !is_host || words.next().is_some_and(|next| next.starts_with('=') || !next.contains(['=', '#'])) {
                return None;
            }
            part = Some(InventoryPart::Hosts);
        }
    }
    part
}
