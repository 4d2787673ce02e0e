//! The rule `containerd-registry-conflict`.

use toml::de::{DeTable, DeValue};

use super::Flaw;
use super::file::OutputFile;
use super::holes::{Filling, PLACEHOLDER_START};
use crate::report::Severity;
use crate::rules::Rule;

pub(super) static RULE: Rule = Rule {
    name: "containerd-registry-conflict",
    about: "containerd's configuration sets both `config_path` and `registry.mirrors`.",
    page: include_str!("pages/containerd-registry-conflict.md"),
};

/// The CRI plugin's name in each version of containerd's configuration.
const CRI_PLUGINS: [&str; 3] = ["cri", "io.containerd.grpc.v1.cri", "io.containerd.cri.v1.images"];

pub(super) fn flaw(file: &OutputFile, filling: &Filling) -> Option<Flaw> {
    let text = file.text().contains("config_path").then(|| filling.text())?;
    let root = DeValue::Table(DeTable::parse(&text).ok()?.into_inner());
    let plugins = root.get("plugins")?.get_ref();
    let (path, mirror) = CRI_PLUGINS.into_iter().find_map(|plugin| {
        let registry = plugins.get(plugin)?.get_ref().get("registry")?.get_ref();
        let path =
            registry.get("config_path").filter(|path| path.get_ref().as_str().is_some_and(|it| !it.is_empty()))?;
        let mirrors = registry.get("mirrors")?.get_ref().as_table()?;
        Some((path.span(), mirrors.keys().map(|name| name.span().start).min()?))
    })?;
    let at = filling.original_offset(path.start);
    // An unknown path may be empty.
    if file.text().get(at + 1..)?.starts_with(PLACEHOLDER_START) {
        return None;
    }
    let message = format!(
        "`{}` sets both `config_path` and `registry.mirrors`, so containerd's CRI plugin will not load",
        file.dest
    );
    let mut flaw = Flaw::new(&RULE, Severity::Error, message, file, at, "the folder of `hosts.toml` files");
    flaw.rendered.push(file.excerpt(filling.original_offset(mirror), "a mirror"));
    flaw.help =
        Some("keep one: move each mirror to a `hosts.toml` below `config_path`, or drop `config_path`".to_owned());
    Some(flaw)
}
