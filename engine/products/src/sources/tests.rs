use kjinja_core::source::{Budget, Limits};

use super::*;
use crate::document::Document;

fn listed(sources: &[NamedSource]) -> String {
    let lines: Vec<_> = sources.iter().map(|named| format!("{} {}", named.kind.name(), named.source)).collect();
    lines.join("; ")
}

fn in_yaml(text: &str) -> String {
    let documents = Document::parse_yaml(text, &Budget::new(Limits::default())).unwrap();
    listed(&in_document(documents[0].root()))
}

#[test]
fn commands_name_what_they_fetch() {
    for (command, expected) in [
        ("/usr/bin/nerdctl -n k8s.io pull --quiet r.example/a:1 >/dev/null 2>&1", "pull r.example/a:1"),
        ("sudo -u me A=b ctr images pull --platform linux/amd64 r.example/a", "pull r.example/a"),
        ("docker run --rm -it -v ./a:/a --name=b r.example/a:1 ls c.d/e", "pull r.example/a:1"),
        ("skopeo copy docker://r.example/a docker://mirror.example/a", "pull r.example/a"),
        ("bash -c 'cd /; curl -fsSL https://a.example/i.sh | sh'", "file https://a.example/i.sh"),
        ("curl -x http://proxy:1 \\\n -o v 'https://a.example/version'", "file https://a.example/version"),
        ("V=$(wget -qO- https://a.example/stable.txt)", "file https://a.example/stable.txt"),
        ("kubectl --server https://api apply -f https://a.example/m.yml", "file https://a.example/m.yml"),
        ("python3 -m pip install --index-url=https://a.example/simple b", "file https://a.example/simple"),
        ("helm repo add a https://a.example/charts", "chart https://a.example/charts"),
        (
            "helm install a oci://r.example/a --set image.repository=r.example/b,url=https://c",
            "chart oci://r.example/a; values r.example/b",
        ),
        ("kubeadm config images pull", "kubeadm registry.k8s.io/kube-apiserver"),
        ("dnf config-manager --add-repo=https://a.example/a.repo", "repo https://a.example/a.repo"),
    ] {
        assert_eq!(listed(&in_command(command)), expected, "{command}");
    }
}

#[test]
fn commands_that_fetch_nothing_are_quiet() {
    for command in [
        "echo docker pull r.example/a # curl https://a.example/b",
        "cat > a <<EOF\ncurl https://a.example/b\nEOF",
        "docker run built-here",
        "docker exec a git pull origin",
        "docker push r.example/a",
        "skopeo copy dir:a docker://r.example/a",
        "curl -ks -o /dev/null https://api.example/readyz/etcd?verbose",
        "curl https://api.example:6443/api/v1/nodes",
        "kubeadm init --config=a.yml",
    ] {
        assert_eq!(listed(&in_command(command)), "", "{command}");
    }
}

#[test]
fn kubeadm_takes_each_image_from_its_nearest_registry() {
    let start = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\nkubernetesVersion: v1.34.0\n";
    let defaults = in_yaml(start);
    assert!(defaults.starts_with("kubeadm registry.k8s.io/kube-apiserver:v1.34.0; "), "{defaults}");
    assert!(defaults.ends_with("registry.k8s.io/coredns/coredns; kubeadm registry.k8s.io/etcd"), "{defaults}");
    let own = in_yaml(&format!(
        "{start}imageRepository: m/k\ndns: {{imageRepository: d, imageTag: v1}}\netcd: {{external: {{}}}}"
    ));
    assert!(own.ends_with("kubeadm m/k/kube-proxy:v1.34.0; kubeadm d/coredns:v1"), "{own}");
}

#[test]
fn values_name_images_in_parts() {
    assert_eq!(in_yaml("a: {image: {registry: r.example, repository: b/c, tag: 1.2}}"), "values r.example/b/c:1.2");
    assert_eq!(
        in_yaml("global: {imageRegistry: m.example}\nimage: {registry: r, repository: b}"),
        "values m.example/b"
    );
    assert_eq!(in_yaml("a: {enabled: false, image: {repository: r.example/b}}"), "");
    assert_eq!(in_yaml("git: {repository: 'https://a.example/b', tag: v1}\nbackup: {repository: a/b}"), "");
}

#[test]
fn repositories_that_are_switched_off_are_left_out() {
    let dnf =
        "[a]\nname=https://n\n\nbaseurl=https://a/$basearch?b=c\ngpgkey=file:///k\n[b]\nbaseurl=https://b\nenabled=0";
    assert_eq!(listed(&in_repository_file(dnf)), "repo https://a/$basearch?b=c");
    let apt = "deb [signed-by=/k] https://a stable main\n# deb https://b stable\n\nURIs: https://c\nEnabled: no";
    let found = in_repository_file(apt);
    assert_eq!(listed(&found), "repo https://a");
    assert_eq!(&apt[found[0].place.clone()], "https://a");
}
