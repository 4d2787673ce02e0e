//! What an evaluation yields besides its value.

use std::rc::Rc;

use kjinja_core::source::{Error, Place};
use kjinja_core::value::Value;
use kjinja_jinja::jinja::Doubt;

/// What a value was built from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Taint(u8);

impl Taint {
    pub const NONE: Self = Self(0);
    pub const SECRET: Self = Self(1);
    /// From a host or a lookup: never templated again.
    pub const UNSAFE: Self = Self(2);
    /// From what a task sets for itself as it runs.
    pub(super) const LOCAL: Self = Self(4);
    /// The variable is itself a template. This one does not pass to its readers.
    pub(super) const TEMPLATED: Self = Self(8);
    /// From something that no read records, so it is never reused.
    pub(super) const UNTRACKED: Self = Self(16);
    /// A template printed Jinja's own markers, as a `raw` block does.
    pub const MARKERS: Self = Self(32);

    pub fn secret_if(is_secret: bool) -> Self {
        if is_secret { Self::SECRET } else { Self::NONE }
    }

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// The part that stays with a value once it is stored.
    pub fn lasting(self) -> Self {
        Self(self.0 & (Self::SECRET | Self::UNSAFE | Self::MARKERS).0)
    }
}

impl std::ops::BitOr for Taint {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Something that an evaluation met besides its value. Reuse replays it.
#[derive(Clone)]
pub enum Effect {
    Unsupported(Rc<str>),
    /// A failure in a branch that may not run.
    Failure(Rc<(Error, Doubt)>),
    /// Text that was walked as a list, and the expression that gave it.
    WalkedText(Rc<(Value, Place)>),
}
