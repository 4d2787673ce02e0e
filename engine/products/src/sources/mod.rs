//! What other programs would fetch, told from their command lines and their files.

mod commands;
mod documents;
mod repositories;
#[cfg(test)]
mod tests;

use std::net::IpAddr;
use std::ops::Range;

pub use commands::in_command;
pub use documents::{in_document, may_be_in_document};
pub use repositories::{in_repository_file, in_repository_line, is_repository_file};

/// Paths at which a server only says how it is.
const HEALTH_PATHS: [&str; 13] = [
    "health",
    "healthz",
    "healthy",
    "healthcheck",
    "health-check",
    "live",
    "livez",
    "ready",
    "readyz",
    "readiness",
    "liveness",
    "ping",
    "metrics",
];
/// These tell as much only at the end of a short path.
const STATUS_PATHS: [&str; 2] = ["status", "version"];
/// Of the API server, etcd, the kubelet, kube-proxy, the controller manager and the scheduler.
const CLUSTER_PORTS: [&str; 9] = ["6443", "2379", "2380", "2381", "10248", "10250", "10256", "10257", "10259"];

/// Stored snapshots list only the first three, so whatever is newly found must be of another kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FetchKind {
    Url,
    Package,
    Image,
    /// A URL that a command or a tool's module downloads.
    File,
    /// An image that a command or a tool's module pulls.
    Pull,
    Kubeadm,
    /// An image in a chart's values.
    Values,
    Chart,
    Repository,
}

impl FetchKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Url => "url",
            Self::Package => "package",
            Self::Image => "image",
            Self::File => "file",
            Self::Pull => "pull",
            Self::Kubeadm => "kubeadm",
            Self::Values => "values",
            Self::Chart => "chart",
            Self::Repository => "repo",
        }
    }

    pub fn is_image(self) -> bool {
        matches!(self, Self::Image | Self::Pull | Self::Kubeadm | Self::Values)
    }
}

/// A URL or an image.
#[derive(Clone, Debug)]
pub struct NamedSource {
    pub kind: FetchKind,
    pub source: String,
    /// Where the text that was searched names it.
    pub place: Range<usize>,
}

pub fn is_remote(source: &str) -> bool {
    source.contains("://") && !source.starts_with("file:")
}

/// Whether a request that saves nothing only asks how a server is, or talks to one of the site's own.
pub fn is_health_check(url: &str) -> bool {
    let address = url.split_once("://").map_or(url, |(_, rest)| rest);
    let mut parts = address.split(['?', '#']).next().unwrap_or_default().split('/');
    let server = parts.next().and_then(|authority| authority.rsplit('@').next()).unwrap_or_default();
    let (host, port) = host_and_port(server);
    let path: Vec<_> = parts.filter(|part| !part.is_empty()).map(|part| part.trim_start_matches('_')).collect();
    let is_status = path.len() <= 3 && path.last().is_some_and(|last| STATUS_PATHS.contains(last));
    // `/readyz/etcd` asks for one part.
    let is_health = path.iter().rev().take(2).any(|part| HEALTH_PATHS.contains(part) && !is_file(&path));
    is_status || is_health || CLUSTER_PORTS.contains(&port) || is_private(host)
}

/// The port is empty if there is none.
pub fn host_and_port(server: &str) -> (&str, &str) {
    match server.strip_prefix('[').and_then(|bracketed| bracketed.split_once(']')) {
        Some((host, rest)) => (host, rest.trim_start_matches(':')),
        None => server.split_once(':').unwrap_or((server, "")),
    }
}

/// Whether a name or address means nothing on the internet.
fn is_private(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(address)) => address.is_private() || address.is_link_local() || address.is_loopback(),
        Ok(IpAddr::V6(address)) => address.is_unique_local() || address.is_loopback(),
        Err(_) => !host.contains('.') || [".svc", ".local", ".internal"].iter().any(|end| host.ends_with(end)),
    }
}

fn is_file(path: &[&str]) -> bool {
    path.last().is_some_and(|name| name.contains('.'))
}

fn has_registry(image: &str) -> bool {
    image.split_once('/').is_some_and(|(first, _)| first.contains(['.', ':']) || first == "localhost")
}

/// `docker.io/library/nginx` for `nginx`.
pub fn full_image_name(image: &str) -> String {
    if has_registry(image) {
        return image.to_owned();
    }
    if image.contains('/') { format!("docker.io/{image}") } else { format!("docker.io/library/{image}") }
}
