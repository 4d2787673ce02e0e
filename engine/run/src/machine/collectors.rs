//! The parts of Ansible's `setup` module on Linux: which facts each gives, and which of them a `gather_subset` runs.

use std::cell::RefCell;
use std::sync::LazyLock;

use kjinja_core::dialect::Dialect;
use kjinja_core::source::{Error, ErrorKind, Result, Wildcard, near_miss};
use rustc_hash::FxHashMap;

struct Collector {
    name: &'static str,
    /// The versions of Ansible that have it.
    minors: &'static str,
    /// Whether it is part of `min`.
    is_minimal: bool,
    /// The collectors that it brings along.
    needs: &'static str,
    /// Further names by which a subset may ask for it.
    aliases: &'static str,
    /// Globs of its facts, without their prefix.
    facts: &'static str,
}

const fn minimal(name: &'static str, facts: &'static str) -> Collector {
    Collector { name, minors: "12-", is_minimal: true, needs: "", aliases: "", facts }
}

const fn optional(name: &'static str, facts: &'static str) -> Collector {
    Collector { is_minimal: false, ..minimal(name, facts) }
}

/// A fact is that of the first collector whose globs it matches.
const COLLECTORS: &[Collector] = &[
    Collector {
        aliases: "system_capabilities system_capabilities_enforced",
        ..minimal("caps", "system_capabilities*")
    },
    Collector {
        aliases: "architecture kernel kernel_version machine machine_id python_version system",
        ..minimal(
            "platform",
            "system kernel* machine* architecture python_version userspace_* fqdn hostname nodename domain",
        )
    },
    Collector {
        aliases: "distribution_major_version distribution_release distribution_version distribution_cpe_name os_family",
        ..minimal("distribution", "distribution* os_family")
    },
    Collector { needs: "distribution", ..minimal("pkg_mgr", "pkg_mgr") },
    Collector { needs: "distribution platform", ..minimal("service_mgr", "service_mgr") },
    Collector {
        aliases: "ssh_host_pub_keys ssh_host_key_dsa_public ssh_host_key_ecdsa_public ssh_host_key_ed25519_public \
                  ssh_host_key_rsa_public",
        ..minimal("ssh_pub_keys", "ssh_host_key_*")
    },
    Collector {
        aliases: "effective_group_ids effective_user_id real_user_id user_dir user_gecos user_gid user_id user_shell user_uid",
        ..minimal("user", "user_* real_* effective_*")
    },
    minimal("apparmor", "apparmor"),
    minimal("cmdline", "cmdline proc_cmdline"),
    minimal("date_time", "date_time"),
    minimal("dns", "dns"),
    minimal("env", "env"),
    minimal("fips", "fips"),
    minimal("local", "local"),
    minimal("lsb", "lsb"),
    minimal("python", "python"),
    minimal("selinux", "selinux*"),
    Collector { aliases: "is_chroot", ..optional("chroot", "is_chroot") },
    Collector { minors: "14-", ..optional("loadavg", "loadavg") },
    Collector { minors: "18-", ..optional("systemd", "systemd") },
    Collector {
        aliases: "virtualization_role virtualization_tech_guest virtualization_tech_host virtualization_type",
        ..optional("virtual", "virtualization_*")
    },
    Collector {
        needs: "platform",
        aliases: "devices mounts processor processor_cores processor_count",
        ..optional("hardware", HARDWARE)
    },
    Collector {
        needs: "distribution platform",
        aliases: "all_ipv4_addresses all_ipv6_addresses default_ipv4 default_ipv6 interfaces",
        ..optional("network", NETWORK)
    },
    optional("fibre_channel_wwn", "fibre_channel_wwn"),
    optional("iscsi", "iscsi_iqn"),
    optional("nvme", "hostnqn"),
    optional("facter", "facter*"),
    optional("ohai", "ohai*"),
];
const HARDWARE: &str = "mem* swap* processor* flags mounts device* bios_* board_* chassis_* product_* form_factor \
    system_vendor lvm uptime_seconds";
const NETWORK: &str = "interfaces default_ipv? all_ipv?_addresses locally_reachable_ips lo eth? en[ops]*";

/// Facts that only some versions of Ansible gather.
const NEWER_FACTS: [(&str, &str); 4] =
    [("loadavg", "14-"), ("locally_reachable_ips", "15-"), ("systemd", "18-"), ("distribution_cpe_name", "22-")];

/// Whether this version of Ansible has a fact or a subset, named without its prefix.
pub(super) fn version_has(name: &str, dialect: &Dialect) -> bool {
    NEWER_FACTS.iter().all(|(newer, minors)| *newer != name || dialect.is_among(minors))
}

/// The collector of a fact, named without its prefix.
pub(super) fn collector_of(fact: &str) -> Option<&'static str> {
    static GLOBS: LazyLock<Vec<(&str, Wildcard)>> = LazyLock::new(|| {
        let mut globs = Vec::new();
        for collector in COLLECTORS {
            globs.extend(collector.facts.split_whitespace().map(|glob| (collector.name, Wildcard::new(glob))));
        }
        globs
    });
    thread_local! {
        static ANSWERS: RefCell<FxHashMap<String, Option<&'static str>>> = RefCell::default();
    }
    let search = || GLOBS.iter().find(|(_, glob)| glob.matches(fact)).map(|(name, _)| *name);
    ANSWERS.with_borrow_mut(|answers| *answers.entry(fact.to_owned()).or_insert_with(search))
}

impl Collector {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.split_whitespace())
    }

    fn is_run_by(&self, subsets: &[String]) -> bool {
        let is_asked = |name: &str| subsets.iter().any(|subset| subset == name);
        let is_refused = |name: &str| subsets.iter().any(|subset| subset.strip_prefix('!') == Some(name));
        if self.names().any(is_asked) {
            return true;
        }
        if is_refused(self.name) {
            return false;
        }
        let wants_all = (subsets.is_empty() || is_asked("all")) && !is_refused("all");
        // `!min` drops only the collector's own name, so `all` still reaches it by an alias.
        let is_kept = !(self.is_minimal && is_refused("min"));
        if wants_all { is_kept || !self.aliases.is_empty() } else { self.is_minimal && is_kept }
    }
}

/// The names of the collectors that run.
pub(super) fn chosen(subsets: &[String]) -> Vec<&'static str> {
    let mut names = Vec::new();
    for collector in COLLECTORS.iter().filter(|collector| collector.is_run_by(subsets)) {
        names.push(collector.name);
        names.extend(collector.needs.split_whitespace());
    }
    names
}

/// Refuses a subset that `setup` lacks. It passes over one that is only excluded.
pub(super) fn check(subsets: &[String], dialect: &Dialect) -> Result<()> {
    let collectors = || COLLECTORS.iter().filter(|collector| dialect.is_among(collector.minors));
    let known = || collectors().flat_map(Collector::names).chain(["all", "min"]).filter(|it| version_has(it, dialect));
    let is_stray = |subset: &&String| !subset.starts_with('!') && known().all(|name| name != *subset);
    let Some(stray) = subsets.iter().find(is_stray) else { return Ok(()) };
    let help = match near_miss(stray, known()).or_else(|| collector_of(stray).filter(|name| name != stray)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "use `all`, `min`, `network`, `hardware` or `virtual`".to_owned(),
    };
    Err(Error::new(ErrorKind::Value, format!("`gather_subset` has no subset `{stray}`")).help(help))
}
