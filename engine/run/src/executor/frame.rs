//! What a task inherits from the play, role, blocks and includes around it.

use std::borrow::Cow;
use std::rc::Rc;

use kjinja_core::source::{Span, path};
use kjinja_core::value::{Definition, Layer, Rung, Value};
use kjinja_project::playbooks::{Condition, Key, Keywords, Setting, Task};

use super::roles::RoleUse;
use crate::vars::{Fingerprint, Stack};

/// A step on the way from the play to a file of tasks.
pub struct Link {
    /// The include, the import, or the mention of the role.
    pub span: Span,
    /// The file or role that it brought in.
    pub target: Rc<str>,
    pub outer: Option<Rc<Link>>,
}

#[derive(Clone, Default)]
pub struct Frame {
    /// The innermost value of each key.
    pub(super) settings: Vec<(Key, Setting)>,
    /// Outermost first, as the other lists.
    pub when: Vec<Condition>,
    pub(super) tags: Vec<Setting>,
    pub(super) environment: Vec<Setting>,
    pub(super) module_defaults: Vec<Setting>,
    pub(super) collections: Vec<Rc<str>>,
    pub(super) stack: Rc<Stack>,
    /// The roles that led here; the last one holds the tasks.
    pub(super) roles: Vec<Rc<RoleUse>>,
    link: Option<Rc<Link>>,
    pub(super) is_in_handler: bool,
}

impl Frame {
    /// The frame inside something that has these keywords.
    pub(super) fn within(&self, keywords: &Keywords) -> Self {
        let mut inner = self.clone();
        inner.inherit(keywords);
        inner.stack = self.stack_with(keywords, keywords.vars.as_ref());
        inner
    }

    /// Takes every keyword but `vars`, whose rung depends on what has them.
    pub(super) fn inherit(&mut self, keywords: &Keywords) {
        self.settings.retain(|(key, _)| keywords.settings.iter().all(|(own, _)| own != key));
        self.settings.extend_from_slice(&keywords.settings);
        self.when.extend_from_slice(&keywords.when);
        self.tags.extend_from_slice(&keywords.tags);
        self.environment.extend_from_slice(&keywords.environment);
        self.module_defaults.extend_from_slice(&keywords.module_defaults);
        self.collections.splice(0..0, keywords.collections.iter().cloned());
        self.stack = self.stack_with(keywords, None);
    }

    pub(super) fn stack_with(&self, keywords: &Keywords, vars: Option<&Rc<Layer>>) -> Rc<Stack> {
        let mut stack = self.stack.clone();
        if let Some(vars) = vars {
            Rc::make_mut(&mut stack).task_vars.push(vars.clone());
        }
        for (key, setting) in &keywords.settings {
            match key {
                Key::RemoteUser => Rc::make_mut(&mut stack).remote_user = Some(setting.value.clone()),
                Key::Connection => Rc::make_mut(&mut stack).connection = Some(setting.value.clone()),
                _ => {}
            }
        }
        stack
    }

    pub(super) fn enter(&mut self, span: &Span, target: &str) {
        self.link = Some(Rc::new(Link { span: span.clone(), target: target.into(), outer: self.link.take() }));
    }

    /// Sets the folders that the tasks of `file` look for files in.
    pub(super) fn search_from(&mut self, file: &str, playbook_dir: &str) {
        let roles = self.roles.iter().rev().map(|used| &*used.role.path);
        let mut folders: Vec<_> = roles.collect();
        for folder in [path::parent(file), playbook_dir] {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        Rc::make_mut(&mut self.stack).search_path = folders.into_iter().collect::<Value>();
    }

    /// The collections in which a task's short names are looked for.
    pub(super) fn collections_for(&self, task: &Task) -> Cow<'_, [Rc<str>]> {
        match &task.keywords.collections[..] {
            [] => Cow::Borrowed(&self.collections),
            own => Cow::Owned([own, &self.collections].concat()),
        }
    }

    /// Stands for all that a task or a plan takes from it besides variables. A place tells what is written there.
    pub(super) fn fingerprint(&self) -> u64 {
        let mut print = Fingerprint::new();
        print.add((self.when.len(), self.settings.len(), self.environment.len(), self.module_defaults.len()));
        print.add((&self.collections, self.is_in_handler));
        self.when.iter().for_each(|condition| print.add_span(condition.span()));
        for (key, setting) in &self.settings {
            print.add(*key as u8);
            print.add_span(Some(&setting.span));
        }
        self.environment
            .iter()
            .chain(&self.module_defaults)
            .chain(&self.tags)
            .for_each(|setting| print.add_span(Some(&setting.span)));
        for link in self.links() {
            print.add(&link.target);
            print.add_span(Some(&link.span));
        }
        print.finish()
    }

    /// Innermost first.
    pub fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.link.as_deref(), |link| link.outer.as_deref())
    }

    pub fn role_folders(&self) -> impl Iterator<Item = &Rc<str>> {
        self.roles.iter().map(|used| &used.role.path)
    }

    pub fn role_name(&self) -> Option<&str> {
        Some(&self.roles.last()?.role.name)
    }
}

/// An include's `vars`, on the rung that they have for its tasks.
pub(super) fn as_include_params(vars: &Layer) -> Layer {
    let raised =
        |definition: &Rc<Definition>| Rc::new(Definition { rung: Rung::IncludeParams, ..(**definition).clone() });
    Layer { definitions: vars.definitions.iter().map(|(name, it)| (*name, raised(it))).collect(), unread: None }
}
