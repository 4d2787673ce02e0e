//! One entry of a table of filters, tests or lookups.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value};

use super::{BuiltinCall, PluginKind};

pub(super) type Implementation = fn(&BuiltinCall) -> Result<Value>;

/// The plugins of one kind that a file defines.
pub struct Family {
    /// Empty for Jinja's own.
    pub collection: &'static str,
    pub kind: PluginKind,
    pub members: &'static [Builtin],
}

/// Which unknowns a function is shown. With any other, the result is unknown, and it runs only on the usual values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sees {
    NoUnknown,
    /// Unknown entries, in a list or dict that is closed.
    Entries,
    /// The same, and it also runs on an open input's known entries.
    KnownPart,
    /// Unknown entries, and open lists and dicts.
    Nested,
    Everything,
}

#[derive(Clone, Copy)]
pub struct Builtin {
    /// Its name and aliases, with `|` between them.
    pub(super) names: &'static str,
    /// As in Python: `"required"`, `"indent=4"`, `"*rest"` (or `"*"`), `"**options"`.
    pub(super) parameters: &'static [&'static str],
    pub(super) run: Implementation,
    pub(super) about: &'static str,
    pub(super) gives: Option<Kind>,
    pub(super) may_give_undefined: bool,
    pub(super) sees: Sees,
    pub(super) needs_known_settings: bool,
    pub(super) sees_undefined: fn(&Dialect) -> bool,
    pub(super) keeps_objects: bool,
    pub(super) exists: fn(&Dialect) -> bool,
}

impl Builtin {
    pub const fn new(
        names: &'static str,
        parameters: &'static [&'static str],
        run: Implementation,
        about: &'static str,
    ) -> Self {
        Self {
            names,
            parameters,
            run,
            about,
            gives: None,
            may_give_undefined: false,
            sees: Sees::NoUnknown,
            needs_known_settings: false,
            sees_undefined: |_| false,
            keeps_objects: false,
            exists: |_| true,
        }
    }

    /// The type of its result, which an unknown result keeps.
    pub const fn gives(self, kind: Kind) -> Self {
        Self { gives: Some(kind), ..self }
    }

    /// Its result can be undefined, so `is defined` on an unknown result is unknown too.
    pub const fn may_give_undefined(self) -> Self {
        Self { may_give_undefined: true, ..self }
    }

    /// It copes with unknown entries, but needs to know how many there are.
    pub const fn sees_unknown_entries(self) -> Self {
        Self { sees: Sees::Entries, ..self }
    }

    /// It treats each entry on its own, so an open input's known entries stay known.
    pub const fn keeps_known(self) -> Self {
        Self { sees: Sees::KnownPart, ..self }
    }

    /// It copes with unknown entries and with open lists and dicts.
    pub const fn sees_nested_unknowns(self) -> Self {
        Self { sees: Sees::Nested, ..self }
    }

    pub const fn sees_unknowns(self) -> Self {
        Self { sees: Sees::Everything, ..self }
    }

    /// Whatever it sees of its input and `*rest`, its other arguments must be wholly known.
    pub const fn needs_known_settings(self) -> Self {
        Self { needs_known_settings: true, ..self }
    }

    /// It copes with any unknown in its input and `*rest`, and with none in its other arguments.
    pub const fn sees_unknown_input(self) -> Self {
        self.sees_unknowns().needs_known_settings()
    }

    pub const fn sees_undefined(self) -> Self {
        Self { sees_undefined: |_| true, ..self }
    }

    /// It is shown undefined values only by the versions in which they do not flow past it.
    pub const fn saw_undefined(self) -> Self {
        Self { sees_undefined: |dialect| !dialect.undefined_flows, ..self }
    }

    /// Lazy mappings such as `hostvars` reach it as they are.
    pub const fn keeps_objects(self) -> Self {
        Self { keeps_objects: true, ..self }
    }

    /// For a plugin that versions of Jinja define differently. `names.txt` says which versions have a name at all.
    pub const fn when(self, exists: fn(&Dialect) -> bool) -> Self {
        Self { exists, ..self }
    }
}
