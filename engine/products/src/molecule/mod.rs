//! Molecule's `molecule.yml`: the hosts, variables and playbook of one test scenario.

mod images;

use std::rc::Rc;

pub use images::system_of;
use kjinja_core::source::{File, Span, path};
use kjinja_core::value::{Kind, Unknown};
use kjinja_core::yaml::Node;

use crate::host_list::{HostList, ListedGroup, ListedHost, ListedVariable};

pub const FILE_NAME: &str = "molecule.yml";
/// The folder that holds a project's scenarios.
pub const FOLDER: &str = "molecule";
/// The name that Molecule's templates give a lone host.
pub const USUAL_HOST: &str = "instance";
pub const SKIPPED_TAGS: [&str; 2] = ["molecule-notest", "notest"];

const SECTIONS: [&str; 7] = ["platforms", "provisioner", "driver", "dependency", "verifier", "scenario", "ansible"];
/// The keys in which Molecule's drivers name a platform's system.
const IMAGE_KEYS: [&str; 6] = ["image", "box", "cloud_image", "image_name", "image_url", "name"];

pub struct Platform {
    pub name: String,
    /// Texts that may tell its system, the likeliest first.
    pub images: Vec<String>,
    span: Span,
    groups: Vec<String>,
    children: Vec<String>,
}

pub struct MoleculeFile {
    root: Rc<Node>,
}

impl MoleculeFile {
    /// `None` for a file of another name, or one that has none of Molecule's sections and so may be an inventory.
    pub fn of(root: &Rc<Node>) -> Option<Self> {
        let has_sections = root.is_null() || SECTIONS.iter().any(|section| root.get(section).is_some());
        (has_sections && path::file_name(&root.span.file.path) == FILE_NAME).then(|| Self { root: root.clone() })
    }

    fn at(&self, keys: &str) -> Option<&Node> {
        keys.split('.').try_fold(&*self.root, Node::get)
    }

    fn folder(&self) -> &str {
        path::parent(&self.root.span.file.path)
    }

    /// The folder that Molecule is started in.
    pub fn project(&self) -> &str {
        path::parent(path::parent(self.folder()))
    }

    /// The environment variables that Molecule sets, and that follow from where the file lies.
    pub fn environment(&self) -> [(&'static str, &str); 4] {
        [
            ("MOLECULE_PROJECT_DIRECTORY", self.project()),
            ("MOLECULE_SCENARIO_DIRECTORY", self.folder()),
            ("MOLECULE_SCENARIO_NAME", path::file_name(self.folder())),
            ("MOLECULE_FILE", &self.root.span.file.path),
        ]
    }

    /// With `${NAME:-default}` filled in, as if the user had set nothing.
    fn text(&self, node: &Node) -> Option<String> {
        let mut rest = node.as_str()?;
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('$') {
            let (inside, after) = match after.strip_prefix('{') {
                Some(braced) => braced.split_once('}')?,
                None => after.split_at(after.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(after.len())),
            };
            let (name, default) = inside.split_once('-').unwrap_or((inside, ""));
            let known = self.environment().into_iter().find(|(known, _)| *known == name.trim_end_matches(':'));
            text.extend([before, known.map_or(default.trim_matches(['"', '\'']), |(_, value)| value)]);
            rest = after;
        }
        Some(text + rest).filter(|text| !text.is_empty())
    }

    fn path_at(&self, keys: &str) -> Option<String> {
        Some(path::join(self.folder(), &self.text(self.at(keys)?)?))
    }

    /// Where the playbook that applies the role may be, the likeliest first.
    pub fn playbooks(&self) -> Vec<String> {
        let named = ["provisioner.playbooks.converge", "ansible.playbooks.converge"].map(|keys| self.path_at(keys));
        let usual = ["converge.yml", "converge.yaml", "playbook.yml"].map(|name| path::join(self.folder(), name));
        named.into_iter().flatten().chain(usual).collect()
    }

    /// Where the roles and collections that Molecule installs first may be listed.
    pub fn requirement_files(&self) -> Vec<String> {
        let mut files = Vec::new();
        for keys in ["dependency.options.role-file", "dependency.options.requirements-file"] {
            if let Some(named) = self.at(keys).and_then(|node| self.text(node)) {
                files.extend([self.project(), self.folder()].map(|folder| path::join(folder, &named)));
            }
        }
        files.extend(["requirements.yml", "collections.yml"].map(|name| path::join(self.folder(), name)));
        let usual = ["requirements.yml", "roles/requirements.yml", "tests/requirements.yml"];
        files.extend(usual.map(|name| path::join(self.project(), name)));
        files
    }

    /// The folders in which the file tells Ansible to look for roles.
    pub fn roles_path(&self) -> Vec<String> {
        let keys = [
            "provisioner.env.ANSIBLE_ROLES_PATH",
            "provisioner.config_options.defaults.roles_path",
            "ansible.env.ANSIBLE_ROLES_PATH",
            "ansible.cfg.defaults.roles_path",
        ];
        let lists = keys.iter().filter_map(|keys| self.text(self.at(keys)?));
        let mut folders = Vec::new();
        for list in lists {
            folders.extend(list.split(':').map(|folder| path::join(self.folder(), folder)));
        }
        folders
    }

    /// The inventories that the file refers to.
    pub fn linked_inventories(&self) -> Vec<String> {
        let mut sources = Vec::from_iter(self.path_at("provisioner.inventory.links.hosts"));
        let arguments = self.at("ansible.executor.args.ansible_playbook").map_or(&[][..], Node::items);
        for argument in arguments.iter().filter_map(|argument| self.text(argument)) {
            sources.extend(argument.strip_prefix("--inventory=").map(|named| path::join(self.folder(), named)));
        }
        sources
    }

    /// The folders whose `group_vars` and `host_vars` the file refers to.
    pub fn linked_vars_folders(&self) -> Vec<String> {
        let links = ["provisioner.inventory.links.group_vars", "provisioner.inventory.links.host_vars"];
        links.iter().filter_map(|keys| Some(path::parent(&self.path_at(keys)?).to_owned())).collect()
    }

    /// A YAML inventory of further hosts.
    pub fn inline_inventory(&self) -> Option<&Node> {
        self.at("provisioner.inventory.hosts").filter(|hosts| hosts.is_map())
    }

    pub fn platforms(&self) -> Vec<Platform> {
        let mut platforms = Vec::new();
        for node in self.at("platforms").map_or(&[][..], Node::items) {
            let text = |key| self.text(node.get(key)?);
            let list = |key| node.get(key).map_or(&[][..], Node::items).iter().filter_map(|it| self.text(it)).collect();
            platforms.push(Platform {
                name: text("name").unwrap_or_else(|| USUAL_HOST.to_owned()),
                images: IMAGE_KEYS.into_iter().filter_map(text).collect(),
                span: node.get("name").unwrap_or(node).span.clone(),
                groups: list("groups"),
                children: list("children"),
            });
        }
        platforms
    }

    pub fn host_list(&self) -> HostList {
        let mut list = HostList::default();
        for Platform { name, span, groups, children, .. } in self.platforms() {
            for group in groups.iter().chain(&children) {
                list.groups.push(ListedGroup { hosts: vec![name.clone()], ..ListedGroup::implied(group, &[]) });
            }
            for group in &groups {
                list.groups.push(ListedGroup { children: children.clone(), ..ListedGroup::implied(group, &[]) });
            }
            list.hosts.push(ListedHost { name, span, variables: Vec::new() });
        }
        // The platforms may be in a file that several scenarios share, or be made by a playbook.
        if list.hosts.is_empty() && self.inline_inventory().is_none() && self.linked_inventories().is_empty() {
            list.hosts.push(ListedHost {
                name: USUAL_HOST.to_owned(),
                span: self.root.span.clone(),
                variables: Vec::new(),
            });
        }
        list.groups.push(ListedGroup::all(self.own_variables()));
        for (name, variables) in self.variables_in("provisioner.inventory.group_vars") {
            list.groups.push(ListedGroup { variables, ..ListedGroup::implied(&name, &[]) });
        }
        for (name, variables) in self.variables_in("provisioner.inventory.host_vars") {
            if let Some(host) = list.hosts.iter_mut().find(|host| host.name == name) {
                host.variables = variables;
            } else if name == "localhost" {
                list.hosts.push(ListedHost { name, span: self.root.span.clone(), variables });
            }
        }
        list
    }

    /// By the name of their group or host.
    fn variables_in(&self, keys: &str) -> Vec<(String, Vec<ListedVariable>)> {
        let mut all = Vec::new();
        for (owner, map) in self.at(keys).map_or(&[][..], Node::entries) {
            let mut variables = Vec::new();
            for (key, value) in map.entries() {
                let Some(name) = key.as_str() else { continue };
                // Molecule fills these in from an environment that kjinja does not see.
                let is_filled_in = value.as_str().is_some_and(|text| text.contains("${"));
                let value = if is_filled_in { Unknown::new(name, None).into() } else { value.to_value() };
                variables.push(ListedVariable::new(name, value, &key.span));
            }
            all.extend(self.text(owner).map(|owner| (owner, variables)));
        }
        all
    }

    /// Those that Molecule gives every host.
    fn own_variables(&self) -> Vec<ListedVariable> {
        // The user did not write them, so they have no place in the file.
        let nowhere = Span::whole(&File::new("Molecule", ""));
        let mut variables = vec![
            ListedVariable::new("molecule_file", &*self.root.span.file.path, &nowhere),
            ListedVariable::new("molecule_scenario_directory", self.folder(), &nowhere),
            ListedVariable::new("molecule_no_log", false, &nowhere),
            ListedVariable::new("molecule_yml", Unknown::new("molecule_yml", None).of_kind(Kind::Dict), &nowhere),
        ];
        for name in ["molecule_ephemeral_directory", "molecule_instance_config"] {
            variables.push(ListedVariable::new(name, Unknown::new(name, None).of_kind(Kind::Text), &nowhere));
        }
        variables
    }
}
