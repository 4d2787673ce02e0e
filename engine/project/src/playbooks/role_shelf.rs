//! Lets runs with the same files, configuration and allowed paths share the roles that they load.

use std::cell::RefCell;
use std::rc::Rc;

use kjinja_core::source::Result;
use rustc_hash::FxHashMap;

use super::{EntryFiles, Project, Role};

/// A role's folder with its name, and the files that stand in for `main`.
pub(super) type RoleKey = (String, EntryFiles);

#[derive(Default)]
pub struct RoleShelf(RefCell<FxHashMap<RoleKey, Rc<Role>>>);

impl Project {
    pub fn share_roles(&self, shelf: &Rc<RoleShelf>) {
        self.shelf.get_or_init(|| shelf.clone());
    }

    /// Does to this run what loading a role did to an earlier one.
    pub fn note_loaded(&self, role: &Role) {
        self.add_plugin_home(&role.path);
        role.files.iter().for_each(|file| self.loader.note_public(file));
    }

    pub(super) fn shelved_role(&self, key: &RoleKey, load: impl FnOnce() -> Result<Role>) -> Result<Rc<Role>> {
        let Some(shelf) = self.shelf.get() else { return load().map(Rc::new) };
        if let Some(role) = shelf.0.borrow().get(key) {
            self.note_loaded(role);
            return Ok(role.clone());
        }
        let role = Rc::new(load()?);
        // Each run must open a vault itself, to learn what to hide.
        if role.faults.is_empty() && self.files().secrets.is_empty() {
            shelf.0.borrow_mut().insert(key.clone(), role.clone());
        }
        Ok(role)
    }
}
