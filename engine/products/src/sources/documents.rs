//! The images in kubeadm's configuration, in a chart's values and in manifests.

use super::{FetchKind, NamedSource, has_registry, is_remote};
use crate::document::Field;

pub const KUBEADM_REGISTRY: &str = "registry.k8s.io";
const CONTROL_PLANE: [&str; 4] = ["kube-apiserver", "kube-controller-manager", "kube-scheduler", "kube-proxy"];
/// Stands for a registry that only a host could tell.
const UNKNOWN_REGISTRY: &str = "__unknown:registry__";

/// False if a text surely names none, which spares parsing it.
pub fn may_be_in_document(text: &str) -> bool {
    ["ClusterConfiguration", "repo", "image"].iter().any(|word| text.contains(word))
}

pub fn in_document(root: Field<'_>) -> Vec<NamedSource> {
    let mut found = Vec::new();
    let is_kubeadms = root.get("apiVersion").text().is_some_and(|version| version.starts_with("kubeadm.k8s.io/"));
    match root.get("kind").text() {
        Some("ClusterConfiguration") if is_kubeadms => kubeadm(root, &mut found),
        Some("CustomResourceDefinition") => {}
        Some("HelmRepository" | "HelmChart") => {
            found.extend([root.at("spec.url"), root.at("spec.repo")].into_iter().filter_map(chart));
        }
        _ => {
            found.extend(root.get("dependencies").items().filter_map(|each| chart(each.get("repository"))));
            let shared = [root.at("global.imageRegistry"), root.at("global.image.registry")];
            images(root, shared.into_iter().find(|registry| !registry.is_empty()), &mut found);
        }
    }
    found
}

fn chart(field: Field<'_>) -> Option<NamedSource> {
    let url = field.text().filter(|url| is_remote(url))?;
    Some(NamedSource { kind: FetchKind::Chart, source: url.to_owned(), place: field.place() })
}

fn image(kind: FetchKind, name: String, tag: Field<'_>, written: Field<'_>) -> NamedSource {
    let source = match tag.spelling() {
        Some(tag) if !tag.is_empty() => format!("{name}:{tag}"),
        _ => name,
    };
    NamedSource { kind, source, place: written.place() }
}

fn kubeadm(cluster: Field<'_>, found: &mut Vec<NamedSource>) {
    let shared = cluster.get("imageRepository");
    let mut add = |own: Field<'_>, name: &str, tag: Field<'_>| {
        let written = if own.is_empty() { shared } else { own };
        let registry = if written.is_empty() { KUBEADM_REGISTRY } else { written.text().unwrap_or(UNKNOWN_REGISTRY) };
        // Only in Kubernetes' own registry has CoreDNS a folder.
        let folder = if name == "coredns" && registry == KUBEADM_REGISTRY { "coredns/" } else { "" };
        found.push(image(FetchKind::Kubeadm, format!("{registry}/{folder}{name}"), tag, written));
    };
    for name in CONTROL_PLANE {
        add(shared, name, cluster.get("kubernetesVersion"));
    }
    if cluster.at("dns.disabled").boolean() != Some(true) {
        add(cluster.at("dns.imageRepository"), "coredns", cluster.at("dns.imageTag"));
    }
    if cluster.at("etcd.external").is_missing() {
        add(cluster.at("etcd.local.imageRepository"), "etcd", cluster.at("etcd.local.imageTag"));
    }
}

/// `shared` is the registry that the values give to all of a chart's images.
fn images(field: Field<'_>, shared: Option<Field<'_>>, found: &mut Vec<NamedSource>) {
    if field.get("enabled").boolean() == Some(false) {
        return;
    }
    if let Some(name) = field.text().filter(|name| field.key() == "image" && !name.is_empty() && !name.contains(' ')) {
        found.push(NamedSource { kind: FetchKind::Pull, source: name.to_owned(), place: field.place() });
    }
    found.extend(values_image(field, shared));
    for child in field.items().chain(field.entries().map(|(_, value)| value)) {
        images(child, shared, found);
    }
}

/// `repository`, with `registry` and `tag` beside it.
fn values_image(map: Field<'_>, shared: Option<Field<'_>>) -> Option<NamedSource> {
    let repository = map.get("repository");
    let name =
        repository.text().filter(|name| !name.is_empty() && !name.contains("://") && !name.contains([' ', '@']))?;
    let is_tagged_path = map.get("tag").is_set() && name.contains('/');
    if !map.key().to_lowercase().ends_with("image") && !is_tagged_path {
        return None;
    }
    let own = Some(map.get("registry")).filter(|registry| registry.is_set() && !registry.is_empty());
    let Some(registry) = shared.or(own).filter(|_| !has_registry(name)) else {
        return Some(image(FetchKind::Values, name.to_owned(), map.get("tag"), repository));
    };
    let server = registry.text().unwrap_or(UNKNOWN_REGISTRY).trim_end_matches('/');
    Some(image(FetchKind::Values, format!("{server}/{name}"), map.get("tag"), registry))
}
