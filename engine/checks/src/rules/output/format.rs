//! Tells a rendered file's format from its name.

use kjinja_core::source::{Error, ErrorKind, Result, Wildcard, one_of, path};
pub use kjinja_products::Format;

const NAMES: [(&str, Option<Format>); 6] = [
    ("yaml", Some(Format::Yaml)),
    ("json", Some(Format::Json)),
    ("toml", Some(Format::Toml)),
    ("xml", Some(Format::Xml)),
    ("systemd", Some(Format::Systemd)),
    ("text", None),
];

/// Files whose extension does not tell their format. The first match decides.
const WELL_KNOWN: [(&str, Format); 23] = [
    ("*/crio.conf", Format::Toml),
    ("*/crio.conf.d/*", Format::Toml),
    ("*/containers/containers.conf", Format::Toml),
    ("*/containers/registries.conf", Format::Toml),
    ("*/containers/storage.conf", Format::Toml),
    ("*/containers/*.conf.d/*.conf", Format::Toml),
    ("*/telegraf.conf", Format::Toml),
    ("*/telegraf.d/*.conf", Format::Toml),
    ("*/influxdb.conf", Format::Toml),
    ("*/cni/net.d/*.conf", Format::Json),
    ("*.conflist", Format::Json),
    ("*.conflist.template", Format::Json),
    ("*/.kube/config", Format::Yaml),
    ("*[./]kubeconfig", Format::Yaml),
    ("*/kubernetes/kubeadm*.conf", Format::Yaml),
    ("*/kubernetes/*admin.conf", Format::Yaml),
    ("*/kubernetes/*kubelet.conf", Format::Yaml),
    ("*/kubernetes/manifests/*.manifest", Format::Yaml),
    ("*/cloud/cloud.cfg", Format::Yaml),
    ("*/cloud/cloud.cfg.d/*.cfg", Format::Yaml),
    ("*/mongod.conf", Format::Yaml),
    ("*/avahi/services/*.service", Format::Xml),
    ("*.service.d/*.conf", Format::Systemd),
];

/// These are systemd's only below a folder of that name.
const SYSTEMD_EXTENSIONS: [&str; 13] = [
    "socket",
    "timer",
    "target",
    "mount",
    "automount",
    "swap",
    "path",
    "slice",
    "network",
    "netdev",
    "link",
    "nspawn",
    "conf",
];

/// The user's globs, then the well-known files.
pub struct Formats(Vec<(Wildcard, Option<Format>)>);

impl Formats {
    /// Each of `requested` is `GLOB=FORMAT`; a later one wins. A glob may leave out leading folders.
    pub fn new(requested: &[String]) -> Result<Self> {
        let mut globs = Vec::new();
        for text in requested.iter().rev() {
            let refusal = |help| Error::new(ErrorKind::Usage, format!("`{text}` gives no file format")).help(help);
            let (glob, name) = text.rsplit_once('=').ok_or_else(|| refusal("write it as `GLOB=FORMAT`".to_owned()))?;
            let (glob, name) = (glob.trim(), name.trim().to_lowercase());
            let found = NAMES.iter().find(|(known, _)| *known == name);
            let &(_, format) = found.ok_or_else(|| refusal(one_of(&name, &NAMES.map(|(known, _)| known))))?;
            globs.extend([glob, &format!("*/{glob}")].map(|glob| (Wildcard::new(glob), format)));
        }
        globs.extend(WELL_KNOWN.map(|(glob, format)| (Wildcard::new(glob), Some(format))));
        Ok(Self(globs))
    }

    pub fn of(&self, dest: &str) -> Option<Format> {
        if let Some(&(_, format)) = self.0.iter().find(|(glob, _)| glob.matches(dest)) {
            return format;
        }
        match path::extension(dest)? {
            "yml" | "yaml" => Some(Format::Yaml),
            "json" => Some(Format::Json),
            "toml" => Some(Format::Toml),
            "xml" => Some(Format::Xml),
            "service" => Some(Format::Systemd),
            other => (SYSTEMD_EXTENSIONS.contains(&other) && dest.contains("/systemd/")).then_some(Format::Systemd),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_tell_formats() {
        let formats = Formats::new(&["app.cfg=TOML".to_owned(), "/srv/*.yml=text".to_owned()]).unwrap();
        assert_eq!(formats.of("/etc/crio/crio.conf"), Some(Format::Toml));
        assert_eq!(formats.of("/etc/systemd/resolved.conf.d/dns.conf"), Some(Format::Systemd));
        assert_eq!(formats.of("/opt/app.cfg"), Some(Format::Toml));
        for other in ["/etc/nginx/nginx.conf", "/srv/chart/a.yml", "/etc/a.yml.j2", "/etc/app/search.path"] {
            assert_eq!(formats.of(other), None, "{other}");
        }
    }

    #[test]
    fn a_misspelled_format_is_refused() {
        let error = Formats::new(&["*.cfg=tmol".to_owned()]).err().unwrap();
        assert_eq!(error.help.as_deref(), Some("did you mean `toml`?"));
    }
}
