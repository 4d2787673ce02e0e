//! `ansible.cfg`, the `ANSIBLE_*` variables, and the version of Ansible to follow.

mod dialect;

pub(crate) use dialect::{Dialect, Version};
