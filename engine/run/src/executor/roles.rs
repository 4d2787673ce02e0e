//! One use of a role in a play: its dependencies, and the variables that it gives its own tasks and the play.

use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{At, Error, ErrorKind, OrderBy, Result, Span};
use kjinja_core::value::{Layer, Name, Pending, Unknown, Value};
use kjinja_project::playbooks::{EntryFiles, Keywords, Role, RoleMention, RoleSearch};

use super::frame::Frame;
use super::replays::Loaded;
use super::{Event, Runner};
use crate::vars::{IndexedLayers, OnUndefined};

pub struct RoleUse {
    pub role: Rc<Role>,
    pub span: Span,
    pub keywords: Keywords,
    pub params: Option<Rc<Layer>>,
    pub dependencies: Vec<Rc<RoleUse>>,
    /// Uses with the same identity run once on a host.
    pub identity: Name,
    pub allows_duplicates: bool,
    /// The name of the file of tasks that it starts at.
    pub entry_point: String,
    pub validates_arguments: bool,
}

/// How `include_role` and `import_role` ask for a role.
pub(super) struct RoleInclusion {
    pub entry: EntryFiles,
    pub allows_duplicates: bool,
    pub validates_arguments: bool,
}

impl RoleUse {
    fn all_dependencies(&self) -> Vec<&RoleUse> {
        self.dependencies.iter().flat_map(|used| used.all_dependencies().into_iter().chain([&**used])).collect()
    }

    /// The role's `vars` folder with the `vars` keyword of its mention.
    fn own_vars(&self, dialect: &Dialect) -> Vec<Rc<Layer>> {
        let (files, given) = (self.role.vars.iter(), self.keywords.vars.iter());
        if dialect.role_keyword_vars_leak {
            given.chain(files).cloned().collect()
        } else {
            files.chain(given).cloned().collect()
        }
    }

    fn exported_vars(&self, dialect: &Dialect) -> Vec<Rc<Layer>> {
        if dialect.role_keyword_vars_leak { self.own_vars(dialect) } else { self.role.vars.clone() }
    }
}

impl Runner<'_> {
    /// Loads a role with its dependencies. `dependents` are the roles that led to it through `meta`.
    pub(super) fn use_role(
        &mut self,
        mention: &RoleMention,
        frame: &Frame,
        inclusion: Option<&RoleInclusion>,
        dependents: &[&Role],
    ) -> Result<Rc<RoleUse>> {
        let span = &mention.name.span;
        self.budget().spend(100)?;
        self.budget().include_depth(dependents.len()).at(span)?;
        let name = self.play_view(&frame.stack).template(&mention.name.value, OnUndefined::Strict).at(span)?.to_text();
        let own_collections = dependents.last().map(|role| &role.collections[..]).unwrap_or_default();
        let collections = [own_collections, &mention.keywords.collections, &frame.collections].concat();
        let beside = dependents.last().map(|role| role.home.as_str());
        let search = RoleSearch { playbook_dir: &self.store.playbook_dir(), beside, collections: &collections };
        let entry = inclusion.map(|inclusion| inclusion.entry.clone()).unwrap_or_default();
        let role = self.project.role(&name, &search, &entry).at(span)?;
        if let Some(start) = dependents.iter().position(|dependent| dependent.path == role.path) {
            let circle: Vec<_> = dependents[start..].iter().map(|role| &*role.name).chain([&*role.name]).collect();
            let message = format!("these roles depend on each other in a circle: {}", circle.join(" -> "));
            return Err(Error::new(ErrorKind::InvalidPlaybook, message).at(span));
        }
        self.note_loaded(|| Loaded::Role(role.clone()));
        if role.is_absent {
            self.store.journal.close();
            self.store.play_mut().unread = Some(Rc::new(Unknown::new("unreadable-file", None)));
            let what = format!("role {}, which is not installed", role.name);
            self.observer.see(&Event::Unsupported { at: None, what: &what })?;
        }
        for fault in &role.faults {
            self.refuse(fault.clone(), None)?;
        }
        let chain = [dependents, &[&*role]].concat();
        let mut dependencies = Vec::new();
        for dependency in &role.dependencies {
            match self.use_role(dependency, frame, None, &chain) {
                Ok(used) => dependencies.push(used),
                Err(error) => self.refuse_part_of_play(error)?,
            }
        }
        Ok(Rc::new(RoleUse {
            identity: identity(&role, mention, inclusion),
            allows_duplicates: inclusion.map_or(role.allows_duplicates, |inclusion| inclusion.allows_duplicates),
            validates_arguments: inclusion.is_none_or(|inclusion| inclusion.validates_arguments),
            entry_point: entry.tasks.unwrap_or_else(|| "main".to_owned()),
            span: span.clone(),
            keywords: mention.keywords.clone(),
            params: mention.params.clone(),
            dependencies,
            role,
        }))
    }

    /// The frame of a role's own tasks and handlers.
    pub(super) fn role_frame(&self, outer: &Frame, used: &Rc<RoleUse>) -> Frame {
        let (dialect, role) = (self.dialect(), &used.role);
        let mut frame = outer.clone();
        frame.inherit(&used.keywords);
        if !role.collections.is_empty() {
            frame.collections = role.collections.clone();
        }
        frame.enter(&used.span, &role.path);
        let dependencies = used.all_dependencies();
        let chain = || outer.roles.iter().map(Rc::as_ref);
        let defaults =
            dependencies.iter().copied().chain(chain()).chain([&**used]).flat_map(|used| used.role.defaults.clone());
        let vars = chain().flat_map(|used| used.own_vars(dialect));
        let vars =
            vars.chain(dependencies.iter().flat_map(|used| used.exported_vars(dialect))).chain(used.own_vars(dialect));
        let stack = Rc::make_mut(&mut frame.stack);
        stack.role_defaults = self.store.known_layers.borrow_mut().indexed(defaults);
        stack.role_vars = self.store.known_layers.borrow_mut().indexed(vars);
        stack.role_params.extend(used.params.clone());
        stack.magic = Rc::new(Layer::of_magic([
            ("role_name", role.name.clone().into()),
            ("ansible_role_name", role.full_name()),
            ("role_path", role.path.clone().into()),
            ("ansible_collection_name", role.collection.clone().map_or(Value::None, Value::from)),
            ("role_uuid", Unknown::new("role_uuid", None).into()),
        ]));
        frame.roles.push(used.clone());
        frame
    }

    /// Makes a role's defaults and vars visible to the whole play.
    pub(super) fn publish_role(&mut self, used: &Rc<RoleUse>, is_public: bool) {
        let is_listed = self.play.roles.iter().any(|listed| listed.identity == used.identity);
        if !is_listed {
            self.play.roles.push(used.clone());
        }
        let dialect = self.dialect();
        let mut variables = self.store.play_mut();
        let with_dependencies = || used.all_dependencies().into_iter().chain([&**used]);
        let add = |shelf: &mut Rc<IndexedLayers>, layers: Vec<_>| {
            *shelf = self.store.known_layers.borrow_mut().indexed(shelf.layers.iter().cloned().chain(layers));
        };
        if is_public || dialect.private_roles_show_defaults {
            add(
                &mut variables.role_defaults,
                with_dependencies().flat_map(|used| used.role.defaults.clone()).collect(),
            );
        }
        if is_public {
            add(&mut variables.role_vars, with_dependencies().flat_map(|used| used.exported_vars(dialect)).collect());
        }
        variables.magic.definitions.extend(role_names(&self.play.roles).definitions);
    }
}

/// `ansible_role_names` and its like.
pub(super) fn role_names(roles: &[Rc<RoleUse>]) -> Layer {
    let own = || roles.iter().map(|used| used.role.full_name());
    let dependent = || roles.iter().flat_map(|used| used.all_dependencies()).map(|used| used.role.full_name());
    let distinct =
        |names: &mut dyn Iterator<Item = Value>| names.collect::<indexmap::IndexSet<_>>().into_iter().collect();
    Layer::of_magic([
        ("ansible_play_role_names", own().collect()),
        ("role_names", own().collect()),
        ("ansible_dependent_role_names", distinct(&mut dependent())),
        ("ansible_role_names", distinct(&mut dependent().chain(own()))),
    ])
}

fn identity(role: &Role, mention: &RoleMention, inclusion: Option<&RoleInclusion>) -> Name {
    let mut text = format!("{}\0{:?}", role.path, inclusion.map(|inclusion| &inclusion.entry));
    let keywords = &mention.keywords;
    for layer in [&mention.params, &keywords.vars] {
        let mut definitions: Vec<_> = layer.iter().flat_map(|layer| &layer.definitions).collect();
        definitions.order_by(|(name, _)| name.text());
        text.push('\0');
        for (name, definition) in definitions {
            write_value(&mut text, &name.text().into());
            write_value(&mut text, &definition.value);
        }
    }
    keywords.when.iter().for_each(|condition| write_value(&mut text, &condition.as_written()));
    text.push('\0');
    keywords.tags.iter().for_each(|tag| write_value(&mut text, &tag.value));
    Name::new(&text)
}

fn write_value(text: &mut String, value: &Value) {
    match value {
        Value::List(list) => list.iter().for_each(|item| write_value(text, item)),
        Value::Dict(dict) => dict.iter().flat_map(|(key, entry)| [key, entry]).for_each(|part| write_value(text, part)),
        Value::Pending(pending) if let Pending::Vault(sealed, _) = &**pending => text.push_str(sealed),
        scalar => text.push_str(&scalar.as_written().map_or_else(|| scalar.clone(), Value::from).to_repr()),
    }
    text.push(';');
}
