//! Finds a filter, test or lookup by its short or full name.

use std::cell::OnceCell;
use std::rc::Rc;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, ErrorKind, OrderBy, Result};
use kjinja_core::value::Value;
use kjinja_jinja::jinja::Args;
use rustc_hash::FxHashMap;

use super::call::Signature;
use super::{Builtin, Family, LookupHost, PluginKind, ansible, dispatch, jinja, names};

const BUILTIN: &str = "ansible.builtin";
struct Plugin {
    family: &'static Family,
    builtin: &'static Builtin,
    signature: OnceCell<Signature>,
}

thread_local! {
    /// By short name, Ansible's before Jinja's.
    static PLUGINS: FxHashMap<&'static str, Vec<Rc<Plugin>>> = {
        let mut plugins = FxHashMap::<_, Vec<_>>::default();
        for (family, builtin) in everything() {
            let plugin = Rc::new(Plugin { family, builtin, signature: OnceCell::new() });
            builtin.names.split('|').for_each(|name| plugins.entry(name).or_default().push(plugin.clone()));
        }
        plugins
    };
}

fn everything() -> impl Iterator<Item = (&'static Family, &'static Builtin)> {
    let families = ansible::FAMILIES.iter().chain(jinja::FAMILIES);
    families.flat_map(|family| family.members.iter().map(move |builtin| (family, builtin)))
}

/// The collection, which is empty for a short name, and the rest.
fn split(name: &str) -> (&str, &str) {
    let Some(dot) = name.bytes().rposition(|byte| byte == b'.') else { return ("", name) };
    let (collection, short) = (&name[..dot], &name[dot + 1..]);
    (if collection == "ansible.legacy" { BUILTIN } else { collection }, short)
}

impl Plugin {
    fn answers(&self, kind: PluginKind, collection: &str, short: &str, dialect: &Dialect) -> bool {
        if self.family.kind != kind || !(self.builtin.exists)(dialect) {
            return false;
        }
        let has_short_name = || names::versions_of(kind, short).map(|versions| dialect.is_among(versions));
        match (collection, self.family.collection) {
            ("", "") => true,
            ("" | BUILTIN, BUILTIN) => has_short_name() != Some(false),
            ("", _) => has_short_name() == Some(true),
            (BUILTIN, "") => dialect.jinja_has_full_names,
            (asked, own) => asked == own,
        }
    }
}

fn find(kind: PluginKind, name: &str, dialect: &Dialect) -> Option<Rc<Plugin>> {
    let (collection, short) = split(name);
    PLUGINS.with(|plugins| plugins.get(short)?.iter().find(|it| it.answers(kind, collection, short, dialect)).cloned())
}

fn noun(kind: PluginKind) -> &'static str {
    match kind {
        PluginKind::Filter => "filter",
        PluginKind::Test => "test",
        PluginKind::Lookup => "lookup",
    }
}

pub(super) fn call(
    host: &dyn LookupHost,
    kind: PluginKind,
    name: &str,
    mut value: Value,
    mut args: Args,
) -> Result<Value> {
    let Some(plugin) = find(kind, name, host.dialect()).filter(|_| !is_left_out(host, kind, name)) else {
        if let Some(target) = host.redirect(noun(kind), name) {
            let _level = host.budget().descend()?;
            return call(host, kind, &target, value, args);
        }
        return check_exists(host, kind, name).map(|()| host.unsupported(&format!("{} {name}", noun(kind))));
    };
    let (collection, short) = split(name);
    if !collection.is_empty() && names::versions_of(kind, name).is_some_and(|it| !host.dialect().is_among(it)) {
        host.unsupported(&format!("{} {name} (only in other releases of the `ansible` package)", noun(kind)));
    }
    if kind == PluginKind::Filter {
        fill_blanks(short, &mut value, &mut args)?;
    }
    let signature = plugin.signature.get_or_init(|| Signature::parse(plugin.builtin.parameters));
    dispatch::run(plugin.builtin, signature.bind(host, short, value, args)?)
}

/// Whether only other releases of the `ansible` package have a plugin. A project may install a collection's other
/// release by itself, so this counts only where the package is all that there is.
fn is_left_out(host: &dyn LookupHost, kind: PluginKind, name: &str) -> bool {
    let is_of_other_versions = || names::versions_of(kind, name).is_some_and(|it| !host.dialect().is_among(it));
    host.has_only_packaged_collections() && is_of_other_versions()
}

/// To most filters, what an `if` without `else` gives is empty text.
fn fill_blanks(filter: &str, input: &mut Value, args: &mut Args) -> Result<()> {
    let named = args.named.iter_mut().map(|(_, value)| value);
    for blank in [input].into_iter().chain(&mut args.positional).chain(named).filter(|it| it.is_blank()) {
        match filter {
            "default" | "d" | "mandatory" | "ternary" | "to_json" | "to_nice_json" => {}
            "int" | "float" => drop(blank.defined()?),
            _ => *blank = "".into(),
        }
    }
    Ok(())
}

/// Whether kjinja itself has this plugin.
pub(super) fn is_built_in(kind: PluginKind, name: &str, dialect: &Dialect) -> bool {
    find(kind, name, dialect).is_some()
}

/// Refuses a name that neither Ansible, a collection nor the project could define.
pub fn check_exists(host: &dyn LookupHost, kind: PluginKind, name: &str) -> Result<()> {
    let (collection, short) = split(name);
    let is_listed = || names::versions_of(kind, short).is_some_and(|it| host.dialect().is_among(it));
    let is_of_another_collection = || match host.has_only_packaged_collections() {
        // A collection is `namespace.name`, so `value.address` cannot be one's plugin.
        _ if !collection.contains('.') => false,
        true => collection != BUILTIN && is_packaged(collection) && !is_left_out(host, kind, name),
        false => strsim::osa_distance(collection, BUILTIN) > 2,
    };
    if (is_built_in(kind, name, host.dialect()) && !is_left_out(host, kind, name))
        || (matches!(collection, "" | BUILTIN) && is_listed())
        || is_of_another_collection()
        || host.project_may_define(kind, name)
        || host.redirect(noun(kind), name).is_some()
    {
        return Ok(());
    }
    let error = Error::new(ErrorKind::UnknownPlugin, format!("there is no {} named `{name}`", noun(kind)));
    let mut error = error.missing(name);
    error.help = match is_left_out(host, kind, name) && !collection.is_empty() {
        true => Some(format!("the `ansible` package of this version has no such {}", noun(kind))),
        false => advice(kind, short, host.dialect()),
    };
    Err(error)
}

/// Whether a collection could be one of the `ansible` package.
fn is_packaged(collection: &str) -> bool {
    let namespace = collection.split('.').next().unwrap_or_default();
    ansible::PACKAGED_NAMESPACES.split_whitespace().any(|packaged| packaged == namespace)
}

#[cold]
fn advice(kind: PluginKind, name: &str, dialect: &Dialect) -> Option<String> {
    let namesakes = PLUGINS.with(|plugins| plugins.get(name).cloned().unwrap_or_default());
    if let Some(plugin) = namesakes.iter().find(|it| it.answers(kind, it.family.collection, name, dialect)) {
        let is_short = is_built_in(kind, name, dialect);
        let prefix = if is_short { String::new() } else { format!("{}.", plugin.family.collection) };
        return Some(format!("write `{prefix}{name}`"));
    }
    match namesakes.iter().map(|plugin| plugin.family.kind).min_by_key(|other| *other != kind) {
        Some(same) if same == kind => Some("only other versions of Ansible have it".to_owned()),
        Some(PluginKind::Filter) => Some(format!("`{name}` is a filter: write `value | {name}`")),
        Some(PluginKind::Test) => Some(format!("`{name}` is a test: write `value is {name}`")),
        Some(PluginKind::Lookup) => Some(format!("`{name}` is a lookup: write `lookup('{name}', ...)`")),
        None => {
            let known = everything().flat_map(|(_, builtin)| builtin.names.split('|'));
            let known = known.filter(|known| is_built_in(kind, known, dialect));
            let (distance, nearest) = known.map(|it| (strsim::osa_distance(it, &name.to_lowercase()), it)).min()?;
            (distance <= name.len().div_ceil(4)).then(|| format!("did you mean `{nearest}`?"))
        }
    }
}

/// The plugins of one kind in every version: each name, and a line about it.
pub fn catalog(kind: PluginKind) -> Vec<(String, String)> {
    let mut entries = Vec::new();
    for (family, builtin) in everything().filter(|(family, _)| family.kind == kind) {
        for name in builtin.names.split('|') {
            let name = match family.collection {
                "" | BUILTIN => name.to_owned(),
                collection => format!("{collection}.{name}"),
            };
            entries.push((name, builtin.about.to_owned()));
        }
    }
    entries.order_by(|(name, _)| (name.contains('.'), name.clone()));
    entries.dedup_by(|a, b| a.0 == b.0);
    entries
}
