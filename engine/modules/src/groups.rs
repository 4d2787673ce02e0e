//! Action groups: the sets of modules that `module_defaults` can name as `group/NAME`.

use crate::catalog::{MOST_REDIRECTS, Modules, split_full_name};
use crate::disk::ActionGroup;
use crate::module::{BUILTIN, KnownModule};
use crate::table::ModuleTable;

impl Modules<'_> {
    /// Whether a group lists a module, itself or through the groups that it extends. `None` if kjinja cannot tell.
    pub fn is_in_group(&self, module: &KnownModule, group: &str) -> Option<bool> {
        let key = format!("{group} {}.{}", module.collection, module.short_name);
        if let Some(known) = self.memory.memberships.borrow().get(&key) {
            return *known;
        }
        let answer = self.search_groups(module, &in_collection(BUILTIN, group));
        self.memory.memberships.borrow_mut().insert(key, answer);
        answer
    }

    fn search_groups(&self, module: &KnownModule, first: &str) -> Option<bool> {
        let mut answer = Some(false);
        let mut groups = vec![first.to_owned()];
        let mut next = 0;
        while let Some(name) = groups.get(next).filter(|_| next < 4 * MOST_REDIRECTS).cloned() {
            next += 1;
            let (collection, short) = split_full_name(&name)?;
            let Some(group) = self.action_group(collection, short) else {
                // A group lists its own collection's modules, and seldom one that kjinja knows.
                if !module.is_builtin() && next == 1 {
                    answer = None;
                }
                continue;
            };
            if group.members.iter().any(|member| self.names(module, &in_collection(collection, member))) {
                return Some(true);
            }
            for other in group.extends.iter().map(|other| in_collection(collection, other)) {
                if !groups.contains(&other) {
                    groups.push(other);
                }
            }
        }
        answer
    }

    fn names(&self, module: &KnownModule, name: &str) -> bool {
        self.resolve(name, &[]).is_ok_and(|named| named.is_some_and(|named| named.is_same(module)))
    }

    /// `None` if the collection is neither on disk nor in the table.
    fn action_group(&self, collection: &str, short: &str) -> Option<ActionGroup> {
        if let Some(installed) = self.installed(collection) {
            return Some(installed.action_group(short));
        }
        let table = ModuleTable::of(collection, self.minor)?;
        let listed = |word| {
            let names = table.fact(&format!("group/{short}"), word).unwrap_or_default();
            names.split_terminator(',').map(str::to_owned).collect()
        };
        Some(ActionGroup { members: listed("!members"), extends: listed("!extends") })
    }
}

/// The full name of what a collection mentions.
fn in_collection(collection: &str, name: &str) -> String {
    if split_full_name(name).is_some() { name.to_owned() } else { format!("{collection}.{name}") }
}
