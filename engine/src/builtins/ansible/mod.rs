//! The plugins of Ansible and its collections.

use super::{Family, PluginKind};

pub(super) const FAMILIES: &[Family] = &[];

/// Plugins that exist, but that kjinja lacks.
pub(super) const UNSUPPORTED: &[(PluginKind, &str)] = &[];
