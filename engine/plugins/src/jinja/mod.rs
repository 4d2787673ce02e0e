//! Jinja's own filters and tests, as in Jinja2 2.11 and 3.1.

mod html;
mod keys;
mod links;
mod numbers;
mod ordering;
mod predicates;
mod pretty;
mod selection;
mod sequences;
mod text;
mod values;
mod wrap;

use kjinja_core::dialect::Dialect;

use super::{Builtin, Family, PluginKind};

const fn filters(members: &'static [Builtin]) -> Family {
    Family { collection: "", kind: PluginKind::Filter, members }
}

pub(super) const FAMILIES: &[Family] = &[
    Family { collection: "ansible.builtin", ..filters(ordering::WRAPPED_BY_ANSIBLE) },
    filters(html::FILTERS),
    filters(numbers::FILTERS),
    filters(ordering::FILTERS),
    filters(selection::FILTERS),
    filters(sequences::FILTERS),
    filters(text::FILTERS),
    filters(values::FILTERS),
    Family { collection: "", kind: PluginKind::Test, members: predicates::TESTS },
];

fn is_v2(dialect: &Dialect) -> bool {
    dialect.jinja2_v2
}

fn is_v3(dialect: &Dialect) -> bool {
    !dialect.jinja2_v2
}
