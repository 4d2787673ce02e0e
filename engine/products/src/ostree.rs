//! How a host shows that it booted from an ostree image, as Fedora CoreOS does.

/// A file that only such a host has.
pub const MARKER: &str = "/run/ostree-booted";
/// What Ansible gives as its `ansible_pkg_mgr`.
pub const PACKAGE_MANAGER: &str = "atomic_container";
