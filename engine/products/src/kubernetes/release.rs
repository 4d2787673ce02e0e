//! A minor version of Kubernetes.

use std::fmt;

use super::table::API;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub(super) minor: u32,
}

impl Release {
    /// The first that the tables describe.
    pub const OLDEST: Self = Self::of_minor(25);

    pub(super) const fn of_minor(minor: u32) -> Self {
        Self { minor }
    }

    /// The last that the tables describe.
    pub fn newest() -> Self {
        API.newest()
    }

    /// Reads `1.34`, `v1.34.3`, `v1.34.3+build` or kubeadm's `stable-1.34`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let text = text.strip_prefix("stable-").or(text.strip_prefix("latest-")).unwrap_or(text);
        let mut numbers = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.")?.split('.');
        let minor = numbers.next()?.parse::<u16>().ok()?;
        Some(Self::of_minor(minor.into()))
    }

    pub(super) fn is_from(self, minor: u32) -> bool {
        self.minor >= minor
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.minor)
    }
}
