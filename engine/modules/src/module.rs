//! All that is known of one module.

use std::rc::Rc;

use kjinja_core::value::{Kind, Value};

use crate::convert::OptionType;
use crate::spec::ArgumentSpec;

pub(crate) const BUILTIN: &str = "ansible.builtin";

/// Where the knowledge of a module comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Authority {
    #[default]
    Table,
    /// The specification in the module's own source.
    Source,
    /// Its documentation block, which Ansible does not enforce.
    Documentation,
    /// It exists, and that is all.
    Nothing,
}

#[derive(Clone, Debug, Default)]
pub struct KnownModule {
    /// The collection that it ends in, after redirects: `ansible.legacy` for one in a `library` folder.
    pub collection: Rc<str>,
    pub short_name: Rc<str>,
    pub authority: Authority,
    /// Why the deploying machine may have another module under this name.
    pub doubt: Option<Rc<str>>,
    /// Its source and that of its action plugin, if they are on disk.
    pub files: Vec<String>,
    pub(crate) result: Vec<ResultField>,
    /// What it takes, if that is known.
    pub spec: Option<ArgumentSpec>,
    pub(crate) has_action: bool,
    pub(crate) lacks_check_mode: bool,
}

/// A documented field of a result.
#[derive(Clone, Debug)]
pub(crate) struct ResultField {
    /// `stat/exists` is `exists` in `stat`.
    pub path: &'static str,
    pub kind: Option<Kind>,
}

impl KnownModule {
    /// Whether it is one of Ansible's own, and nothing on disk stands in its place.
    pub fn is_builtin(&self) -> bool {
        &*self.collection == BUILTIN
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.collection == other.collection && self.short_name == other.short_name
    }

    /// The documented fields of the dict at `within`, which is empty for the result itself and else ends in `/`.
    pub fn fields_in<'a>(&'a self, within: &'a str) -> impl Iterator<Item = (&'static str, Option<Kind>)> + 'a {
        let below = move |path: &'static str| if within.is_empty() { Some(path) } else { path.strip_prefix(within) };
        let inside = self.result.iter().filter_map(move |field| Some((below(field.path)?, field.kind)));
        inside.filter(|(name, _)| !name.contains('/'))
    }

    /// The arguments of a call that name a file or folder which it may write.
    pub fn paths_in<'a>(&self, args: &'a Value) -> Vec<&'a Value> {
        let mut paths = Vec::new();
        for (name, value) in args.as_dict().into_iter().flat_map(|args| args.iter()) {
            let Some(name) = name.as_str().filter(|name| *name != "src") else { continue };
            let option = self.spec.as_ref().and_then(|spec| spec.answering_to(name));
            if matches!(name, "dest" | "path") || option.is_some_and(|option| option.kind == OptionType::Path) {
                paths.push(value);
            }
        }
        paths
    }
}
