//! The graph of groups: who belongs where, and in which order hosts and groups count.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use indexmap::IndexSet;
use kjinja_core::source::{Error, ErrorKind, OrderBy, Result, Span, bail};
use kjinja_core::value::{Layer, Rung, Value};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::variables::Variables;
use super::{HostId, Inventory};

pub(super) type GroupId = usize;
pub(super) type Ordered<T> = IndexSet<T, FxBuildHasher>;

pub(super) const ALL: GroupId = 0;
pub(super) const UNGROUPED: GroupId = 1;

#[derive(Clone, Default)]
pub(super) struct Group {
    /// Where it is first named.
    span: Option<Span>,
    /// In order of joining. A host that has left `ungrouped` stays listed; its own list of groups decides.
    hosts: Vec<HostId>,
    children: Ordered<GroupId>,
    parents: Vec<GroupId>,
    priority: Option<i64>,
    /// Taken out by `--group`. It keeps its place, since groups are known by their positions.
    is_absent: bool,
    pub variables: Variables,
    /// With its descendants' hosts, as ids and as a list of names.
    members: OnceCell<(Rc<[HostId]>, Value)>,
}

/// What all hosts with the same groups share.
pub(super) struct Membership {
    /// With their ancestors but without `all`, weakest first.
    pub groups: Vec<GroupId>,
    pub is_in_all: bool,
    names: Value,
    /// By the playbook's folder.
    pub layers: RefCell<FxHashMap<String, Vec<Rc<Layer>>>>,
}

/// Makes a group's name a valid variable name.
pub(super) fn sanitized(name: &str) -> String {
    let is_valid = |at: usize, c: char| c == '_' || if at == 0 { c.is_alphabetic() } else { c.is_alphanumeric() };
    name.char_indices().map(|(at, c)| if is_valid(at, c) { c } else { '_' }).collect()
}

impl Inventory {
    /// The `groups` variable.
    pub fn groups(&self) -> Value {
        let present = self.groups.iter().enumerate().filter(|(_, (_, group))| !group.is_absent);
        let entries = present.map(|(id, (name, _))| (name.clone().into(), self.members(id).1.clone()));
        self.groups_value.get_or_init(|| Value::dict(entries.collect())).clone()
    }

    /// The `group_names` variable.
    pub fn group_names(&self, host: HostId) -> Value {
        self.membership(host).names.clone()
    }

    /// Every group's name, and where an inventory file first names it.
    pub fn group_spans(&self) -> impl Iterator<Item = (&Rc<str>, Option<&Span>)> {
        self.groups.iter().map(|(name, group)| (name, group.span.as_ref()))
    }

    pub(super) fn group_name(&self, group: GroupId) -> &str {
        self.groups.get_index(group).map_or("", |(name, _)| name)
    }

    /// A group's own hosts, then its children's, level by level.
    pub(super) fn members(&self, group: GroupId) -> &(Rc<[HostId]>, Value) {
        self.groups[group].members.get_or_init(|| {
            let mut hosts = Ordered::default();
            for below in self.reachable([group], |group| group.children.iter().copied()) {
                hosts.extend(self.groups[below].hosts.iter().filter(|host| {
                    let host = &self.hosts[host.index()];
                    host.groups.binary_search(&below).is_ok() && !(group == ALL && host.is_implicit)
                }));
            }
            (hosts.iter().copied().collect(), hosts.iter().map(|&host| self.name(host).clone()).collect())
        })
    }

    pub(super) fn membership(&self, host: HostId) -> Rc<Membership> {
        let own = &self.hosts[host.index()].groups;
        if let Some(membership) = self.memberships.borrow().get(own) {
            return membership.clone();
        }
        let mut groups = self.with_ancestors(own.iter().copied());
        let is_in_all = groups.swap_remove(&ALL);
        let mut groups = Vec::from_iter(groups);
        groups.order_by(|&group| self.group_name(group));
        let names = groups.iter().map(|&group| self.group_name(group)).collect();
        let depths = self.depths.get_or_init(|| self.longest_paths());
        groups.order_by(|&group| (depths[group], self.groups[group].priority.unwrap_or(1)));
        let membership = Rc::new(Membership { groups, is_in_all, names, layers: RefCell::default() });
        self.memberships.borrow_mut().insert(own.clone(), membership.clone());
        membership
    }

    /// Each group's depth: its longest way from a group without parents.
    fn longest_paths(&self) -> Vec<usize> {
        let mut depths = vec![0; self.groups.len()];
        let mut waiting: Vec<_> = self.groups.values().map(|group| group.parents.len()).collect();
        let mut ready: Vec<_> = (0..waiting.len()).filter(|&group| waiting[group] == 0).collect();
        while let Some(group) = ready.pop() {
            for &child in &self.groups[group].children {
                depths[child] = depths[child].max(depths[group] + 1);
                waiting[child] -= 1;
                if waiting[child] == 0 {
                    ready.push(child);
                }
            }
        }
        depths
    }

    /// Breadth first.
    fn reachable<'a, Next: Iterator<Item = GroupId>>(
        &'a self,
        start: impl IntoIterator<Item = GroupId>,
        next: impl Fn(&'a Group) -> Next,
    ) -> Ordered<GroupId> {
        let mut found = Ordered::from_iter(start);
        let mut visited = 0;
        while let Some(&group) = found.get_index(visited) {
            found.extend(next(&self.groups[group]));
            visited += 1;
        }
        found
    }

    fn with_ancestors(&self, groups: impl IntoIterator<Item = GroupId>) -> Ordered<GroupId> {
        self.reachable(groups, |group| group.parents.iter().copied())
    }

    pub(super) fn find_group(&self, name: &str) -> Option<GroupId> {
        if self.sanitizes_groups { self.groups.get_index_of(&*sanitized(name)) } else { self.groups.get_index_of(name) }
    }

    /// Finds or makes a group.
    pub(super) fn declare_group(&mut self, name: &str, span: Option<&Span>) -> Result<GroupId> {
        if let Some(group) = self.find_group(name) {
            return Ok(group);
        }
        if name.is_empty() {
            bail!(InvalidInventory, "a group's name cannot be empty");
        }
        self.budget.items(self.groups.len() + 1)?;
        self.groups_value.take();
        self.depths.take();
        let name = if self.sanitizes_groups { sanitized(name).into() } else { name.into() };
        Ok(self.groups.insert_full(name, Group { span: span.cloned(), ..Group::default() }).0)
    }

    /// Tells whether it is a new child.
    pub(super) fn add_child(&mut self, parent: GroupId, child: GroupId) -> Result<bool> {
        if self.groups[parent].children.contains(&child) {
            return Ok(false);
        }
        if child == ALL || self.forget_members(parent)?.contains(&child) {
            let (child, parent) = (self.group_name(child), self.group_name(parent));
            bail!(InvalidInventory, "`{child}` cannot be a child of `{parent}`: it would hold itself");
        }
        self.groups[parent].children.insert(child);
        self.groups[child].parents.push(parent);
        self.depths.take();
        self.memberships.take();
        Ok(true)
    }

    /// Tells whether it is a new member.
    pub(super) fn join(&mut self, host: HostId, group: GroupId) -> Result<bool> {
        let own = &mut self.hosts[host.index()].groups;
        let Err(position) = own.binary_search(&group) else { return Ok(false) };
        own.insert(position, group);
        self.groups[group].hosts.push(host);
        self.forget_members(group)?;
        Ok(true)
    }

    /// Applies `--group`: `NAME:HOSTS` adds hosts to a group, `NAME:` leaves it empty, and `!NAME` takes it out.
    pub fn regroup(&mut self, change: &str) -> Result<()> {
        let (name, pattern) = match (change.strip_prefix('!'), change.split_once(':')) {
            (Some(name), None) if self.find_group(name).is_some() => (name, ""),
            (Some(name), None) => bail!(Usage, "the inventory has no group `{name}` to take out"),
            (None, Some((name, pattern))) if !name.is_empty() => (name, pattern.trim()),
            _ => bail!(Usage, "`{change}` is none of NAME:HOSTS, NAME: and !NAME"),
        };
        let hosts = if pattern.is_empty() { Vec::new() } else { self.matching(pattern)? };
        let group = self.declare_group(name, None)?;
        match hosts[..] {
            _ if group <= UNGROUPED => bail!(Usage, "Ansible decides who is in `{name}`"),
            [] if pattern.is_empty() => self.clear(group)?,
            [] => bail!(Usage, "in `{change}`, the pattern `{pattern}` matches no host"),
            _ => hosts.into_iter().try_for_each(|host| self.join(host, group).map(drop))?,
        }
        self.adopt_groups(0)?;
        (0..self.hosts.len() as u32).try_for_each(|host| self.settle_ungrouped(HostId(host)))?;
        self.groups[group].is_absent = change.starts_with('!');
        Ok(())
    }

    fn clear(&mut self, group: GroupId) -> Result<()> {
        for host in std::mem::take(&mut self.groups[group].hosts) {
            self.hosts[host.index()].groups.retain(|own| *own != group);
        }
        for child in std::mem::take(&mut self.groups[group].children) {
            self.groups[child].parents.retain(|parent| *parent != group);
        }
        self.depths.take();
        self.memberships.take();
        self.forget_members(group).map(drop)
    }

    /// Drops what was derived from the hosts of a group and of its ancestors, and returns those groups.
    fn forget_members(&mut self, group: GroupId) -> Result<Ordered<GroupId>> {
        let affected = self.with_ancestors([group]);
        self.budget.spend(affected.len() * 8)?;
        for &group in &affected {
            self.groups[group].members.take();
            self.groups[group].is_absent = false;
        }
        self.groups_value.take();
        Ok(affected)
    }

    /// Puts each group from `first` on that has no parent under `all`.
    pub(super) fn adopt_groups(&mut self, first: GroupId) -> Result<()> {
        for group in first.max(UNGROUPED)..self.groups.len() {
            if self.groups[group].parents.is_empty() {
                self.add_child(ALL, group)?;
            }
        }
        Ok(())
    }

    /// A host is in `ungrouped` exactly if it is in no other group but `all`.
    pub(super) fn settle_ungrouped(&mut self, id: HostId) -> Result<()> {
        let host = &mut self.hosts[id.index()];
        if host.groups.last().is_some_and(|&last| last > UNGROUPED) {
            if let Ok(position) = host.groups.binary_search(&UNGROUPED) {
                host.groups.remove(position);
                self.forget_members(UNGROUPED)?;
            }
        } else if !host.is_implicit {
            self.join(id, UNGROUPED)?;
        }
        Ok(())
    }

    /// `ansible_group_priority` orders the group and is no variable.
    pub(super) fn set_group_variable(&mut self, group: GroupId, name: &str, value: Value, span: &Span) -> Result<()> {
        self.memberships.take();
        if name != "ansible_group_priority" {
            self.groups[group].variables.set(name, value, Some(span), Rung::InventoryGroup, self.merges);
            return Ok(());
        }
        self.groups[group].priority = Some(match value {
            Value::Float(number) => number as i64,
            _ => value.as_int().or_else(|| value.as_str()?.trim().parse().ok()).ok_or_else(|| {
                Error::new(ErrorKind::InvalidInventory, "`ansible_group_priority` must be an integer").at(span)
            })?,
        });
        Ok(())
    }
}
