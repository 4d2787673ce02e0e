//! The types and values of a `kind: Cluster` file's settings.

use std::sync::LazyLock;

use kjinja_core::source::one_of;
use kjinja_core::yaml::Node;

use super::ClusterProblem;
use super::source::{BlankedFile, node_at};
use crate::document::{Content, Document, Gaps};
use crate::field_types::{FieldType, Mismatch, retyping};

static FIELDS: LazyLock<FieldType> = LazyLock::new(|| FieldType::from_outline(include_str!("fields.txt")));

const ARCHITECTURES: [&str; 2] = ["amd64", "arm64"];
const RUNTIMES: [&str; 4] = ["docker", "containerd", "crio", "isula"];
const BALANCERS: [&str; 2] = ["haproxy", "kube-vip"];
const NETWORK_PLUGINS: [&str; 6] = ["calico", "flannel", "cilium", "kubeovn", "hybridnet", "none"];

pub fn check(root: &Node, spec: &Node, source: &BlankedFile) -> Vec<ClusterProblem> {
    let mut objections = Vec::new();
    // The table is of the newer format, and KubeKey 1 had other fields.
    if let Some(version) = source.at(root, "apiVersion").filter(|version| version.text.ends_with("v1alpha2")) {
        objections.extend(mismatches(root, source));
        if source.at(root, "metadata.name").is_none() {
            objections.push(ClusterProblem::refuses(
                &version.span,
                "KubeKey cannot load a cluster that has no `metadata.name`",
            ));
        }
    }
    let outside = |map, keys, choices: &[&str]| source.at(map, keys).filter(|value| !choices.contains(&&*value.text));
    for host in node_at(spec, "hosts").map_or(&[][..], Node::items) {
        if let Some(arch) = outside(host, "arch", &ARCHITECTURES) {
            let objection =
                ClusterProblem::refuses(&arch.span, format!("KubeKey supports no architecture `{}`", arch.text));
            objections.push(objection.help("write `amd64` or `arm64`"));
        }
    }
    if let Some(runtime) = outside(spec, "kubernetes.containerManager", &RUNTIMES) {
        let message = format!("KubeKey supports no container runtime `{}`", runtime.text);
        objections.push(ClusterProblem::refuses(&runtime.span, message).help(one_of(&runtime.text, &RUNTIMES)));
    }
    for (keys, noun, choices) in [
        ("controlPlaneEndpoint.internalLoadbalancer", "load balancer", &BALANCERS[..]),
        ("network.plugin", "network plugin", &NETWORK_PLUGINS[..]),
    ] {
        if let Some(value) = outside(spec, keys, choices) {
            let message = format!("KubeKey knows no {noun} `{}`, and installs none", value.text);
            objections.push(ClusterProblem::warns(&value.span, message).help(one_of(&value.text, choices)));
        }
    }
    objections.extend(two_balancers(spec, source));
    objections.extend(partial_version(spec, source));
    objections
}

/// No message quotes a value, which may be a password.
fn mismatches(root: &Node, source: &BlankedFile) -> Vec<ClusterProblem> {
    let documents = Document::from_yaml(std::slice::from_ref(root), &Gaps::default());
    let mut found = Vec::new();
    for document in &documents {
        FIELDS.compare(document.root().get("spec"), &mut found);
    }
    let mut objections = Vec::new();
    for mismatch in found {
        objections.push(match mismatch {
            Mismatch::WrongType(field, wanted) => {
                let message =
                    format!("`{}` is {}, but KubeKey takes only {wanted}", field.path(), noun(field.content()));
                let help = retyping(field, wanted).map(str::to_owned);
                ClusterProblem { help, ..ClusterProblem::refuses(&source.span_of(field.place()), message) }
            }
            Mismatch::UnknownKey(field, owner) => {
                let message = format!("KubeKey 3 has no field `{}`, and ignores it", field.path());
                let help = owner.near_miss(field.key()).map(|meant| format!("did you mean `{meant}`?"));
                ClusterProblem { help, ..ClusterProblem::warns(&source.span_of(field.key_place()), message) }
            }
        });
    }
    objections
}

fn noun(content: Content) -> &'static str {
    match content {
        Content::Bool(_) => "a boolean",
        Content::Integer(_) | Content::Float(_) => "a number",
        Content::List => "a list",
        Content::Map => "a dict",
        _ => "text",
    }
}

fn two_balancers(spec: &Node, source: &BlankedFile) -> Option<ClusterProblem> {
    let internal = source.at(spec, "controlPlaneEndpoint.internalLoadbalancer").filter(|it| it.text == "haproxy")?;
    let address = source.at(spec, "controlPlaneEndpoint.address")?;
    let message = "KubeKey takes its internal load balancer or the address of another, but not both";
    let objection = ClusterProblem::refuses(&internal.span, message).beside(&address.span, "the other's address");
    Some(objection.help("leave `address` empty, or remove `internalLoadbalancer`"))
}

fn partial_version(spec: &Node, source: &BlankedFile) -> Option<ClusterProblem> {
    let version = source.at(spec, "kubernetes.version")?;
    let numbers = version.text.trim_start_matches('v').split('.');
    if numbers.take(3).filter(|part| part.starts_with(|c: char| c.is_ascii_digit())).count() == 3 {
        return None;
    }
    let message = format!("`{}` is no whole version, so KubeKey installs its default one instead", version.text);
    Some(ClusterProblem::warns(&version.span, message).help("write all three numbers, as in `v1.31.2`"))
}
