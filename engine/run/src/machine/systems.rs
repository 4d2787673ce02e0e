//! The built-in operating systems, read from `data/systems.yml`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, ErrorKind, Result, near_miss};
use kjinja_core::value::{Map, TextKey, Value};
use kjinja_products::ostree;
use serde::Deserialize;

use super::os_release::OsRelease;
use super::shape::built_in;

const DEFAULT: &str = "ubuntu-24.04";

static DISTRIBUTIONS: LazyLock<Vec<Distribution>> = LazyLock::new(|| built_in(include_str!("data/systems.yml")));

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Distribution {
    name: String,
    distribution: String,
    family: String,
    packages: String,
    security: Option<String>,
    #[serde(default)]
    is_ostree: bool,
    releases: Vec<SystemRelease>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct SystemRelease {
    name: Option<String>,
    version: String,
    codename: String,
    kernel: String,
    python: String,
    packages: Option<String>,
    /// Facts, without their prefix, that the versions of Ansible under the key `minors` report otherwise.
    #[serde(default)]
    older: Vec<BTreeMap<String, String>>,
}

/// One release of a distribution, on one architecture.
#[derive(Clone, Copy, Debug)]
pub(super) struct System {
    distribution: &'static Distribution,
    release: &'static SystemRelease,
    is_arm: bool,
}

/// What a system's own files say about it.
pub(super) struct SystemFiles {
    pub os_release: OsRelease,
    pub is_ostree: bool,
}

impl System {
    /// Every system, on x86_64.
    pub fn all() -> impl Iterator<Item = Self> {
        DISTRIBUTIONS.iter().flat_map(|distribution| {
            distribution.releases.iter().map(move |release| Self { distribution, release, is_arm: false })
        })
    }

    pub fn default_system() -> Result<Self> {
        Self::named(DEFAULT)
    }

    /// Finds `rocky-8` or `rocky-8-arm64`.
    pub fn named(name: &str) -> Result<Self> {
        let without = |suffixes: [&str; 2]| suffixes.into_iter().find_map(|suffix| name.strip_suffix(suffix));
        let on_arm = without(["-arm64", "-aarch64"]);
        let base = on_arm.or(without(["-x86_64", "-amd64"])).unwrap_or(name);
        let found = Self::all().find(|system| system.name().eq_ignore_ascii_case(base));
        found.map(|system| Self { is_arm: on_arm.is_some(), ..system }).ok_or_else(|| no_such_system(name, base))
    }

    pub fn on_arm(self) -> Self {
        Self { is_arm: true, ..self }
    }

    pub fn name(&self) -> String {
        let parts = [Some(&*self.distribution.name), self.release.name.as_deref(), self.is_arm.then_some("arm64")];
        parts.into_iter().flatten().collect::<Vec<_>>().join("-")
    }

    pub fn about(&self) -> String {
        let (distribution, version) = (&self.distribution.distribution, &self.release.version);
        let default = if self.name() == DEFAULT { " (the default)" } else { "" };
        format!("{distribution} {version}, kernel {}{default}", self.kernel().split('-').next().unwrap_or_default())
    }

    /// `selinux`, `apparmor` or `neither`.
    pub fn security(&self) -> &'static str {
        self.distribution.security.as_deref().unwrap_or("neither")
    }

    fn machine(&self) -> &'static str {
        if self.is_arm { "aarch64" } else { "x86_64" }
    }

    fn kernel(&self) -> String {
        let arch = if self.is_arm { "arm64" } else { "amd64" };
        self.release.kernel.replace("{machine}", self.machine()).replace("{arch}", arch)
    }

    /// The facts that tell this system from others.
    pub fn facts(&self, dialect: &Dialect) -> Vec<(&'static str, Value)> {
        let Self { distribution, release, .. } = *self;
        let mut facts = vec![
            ("ansible_distribution", distribution.distribution.as_str().into()),
            ("ansible_distribution_version", release.version.as_str().into()),
            ("ansible_distribution_major_version", major(&release.version).into()),
            ("ansible_distribution_release", release.codename.as_str().into()),
            ("ansible_os_family", distribution.family.as_str().into()),
            ("ansible_pkg_mgr", release.packages.as_deref().unwrap_or(&distribution.packages).into()),
            ("ansible_architecture", self.machine().into()),
            ("ansible_machine", self.machine().into()),
            ("ansible_kernel", self.kernel().into()),
            ("ansible_python_version", release.python.as_str().into()),
            ("ansible_python", python_fact(&release.python)),
        ];
        if !self.is_arm {
            facts.push(("ansible_userspace_architecture", self.machine().into()));
        }
        for older in release.older.iter().filter(|older| dialect.is_among(&older["minors"])) {
            for (name, value) in &mut facts {
                if let Some(reported) = older.get(name.trim_start_matches("ansible_")) {
                    *value = reported.as_str().into();
                }
            }
        }
        facts
    }

    /// The version of its own Python.
    pub fn python(&self) -> &'static str {
        &self.release.python
    }

    pub fn files(&self) -> SystemFiles {
        self.distribution.files(&self.release.version, &self.release.codename)
    }
}

impl Distribution {
    fn files(&self, version: &str, codename: &str) -> SystemFiles {
        SystemFiles { os_release: OsRelease::of(&self.name, version, codename), is_ostree: self.is_ostree }
    }
}

impl SystemFiles {
    /// The files of the system that given facts describe, if its distribution is built in.
    pub fn from_facts(facts: &Map) -> Option<Self> {
        let fact = |name| facts.get(&TextKey(name)).and_then(Value::as_str);
        let (name, version) = (fact("ansible_distribution")?, fact("ansible_distribution_version")?);
        let is_ostree = fact("ansible_pkg_mgr") == Some(ostree::PACKAGE_MANAGER);
        let distribution = DISTRIBUTIONS.iter().find(|it| it.distribution == name && it.is_ostree == is_ostree)?;
        Some(distribution.files(version, fact("ansible_distribution_release").unwrap_or_default()))
    }
}

fn major(version: &str) -> &str {
    version.split('.').next().unwrap_or(version)
}

fn python_fact(version: &str) -> Value {
    let numbers = version.split('.').map(|part| Value::Int(part.parse().unwrap_or(0)));
    let parts: Vec<Value> = numbers.chain(["final".into(), 0.into()]).collect();
    let named = ["major", "minor", "micro", "releaselevel", "serial"].into_iter().zip(parts.iter().cloned());
    Value::record([
        ("version", Value::record(named)),
        ("version_info", Value::list(parts)),
        ("executable", if version.starts_with('2') { "/usr/bin/python" } else { "/usr/bin/python3" }.into()),
        ("has_sslcontext", true.into()),
        ("type", "cpython".into()),
    ])
}

fn no_such_system(name: &str, base: &str) -> Error {
    let stem = |name: &str| name.chars().take(4).collect::<String>().to_lowercase();
    let names: Vec<String> = System::all().map(|system| system.name()).collect();
    let relatives: Vec<&str> = names.iter().map(String::as_str).filter(|known| stem(known) == stem(base)).collect();
    let help = match near_miss(base, &names) {
        _ if !relatives.is_empty() => format!("use one of `{}`", relatives.join("`, `")),
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`kjinja list` prints them all".to_owned(),
    };
    Error::new(ErrorKind::Usage, format!("there is no built-in system `{name}`")).help(help)
}
