//! The verdicts for 1.34 are those of the real programs.

use kjinja_core::source::Budget;

use super::{Definitions, Destination, Release, networks};
use crate::Complaint;
use crate::document::Document;

fn parse(text: &str) -> Vec<Document> {
    Document::parse_yaml(text, &Budget::default()).unwrap()
}

fn listed(complaints: &[Complaint]) -> String {
    let lines: Vec<_> = complaints.iter().map(|it| format!("{:?} {}", it.reaction, it.path)).collect();
    lines.join("; ")
}

/// Each complaint's reaction and path.
fn verdicts(minor: u32, text: &str) -> String {
    let documents = parse(text);
    let mut definitions = Definitions::default();
    definitions.add(&documents);
    let destination = Destination { release: Release::of_minor(minor), definitions: &definitions, is_applied: false };
    listed(&super::read(&documents, destination).complaints)
}

/// Each case is put in the place of `CASE`.
fn check(frame: &str, cases: &[(&str, &str)]) {
    for (case, expected) in cases {
        assert_eq!(verdicts(34, &frame.replace("CASE", case)), *expected, "{case}");
    }
}

#[test]
fn a_container_has_fields_types_and_rules() {
    check(
        "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: a, image: a, CASE}]}}",
        &[
            ("args: [a], workingDir: null", ""),
            ("Args: [a]", "Refuses spec.containers[0].Args"),
            ("args: [1]", "Refuses spec.containers[0].args[0]"),
            ("env: [{name: A, value: y}]", "Refuses spec.containers[0].env[0].value"),
            ("imagePullPolicy: always", "Refuses spec.containers[0].imagePullPolicy"),
            ("ports: [{containerPort: 70000}]", "Refuses spec.containers[0].ports[0].containerPort"),
            ("ports: [{name: http}]", "Refuses spec.containers[0].ports[0].containerPort"),
            ("resources: {limits: {cpu: 0.5, memory: 1e9}}", ""),
            ("resources: {limits: {memory: 300MB}}", "Refuses spec.containers[0].resources.limits.memory"),
            ("resources: {limits: {cpu: 1}, requests: {cpu: 1000m}}", ""),
            (
                "resources: {limits: {cpu: 1}, requests: {cpu: 1001m}}",
                "Refuses spec.containers[0].resources.requests.cpu",
            ),
            ("volumeMounts: [{name: b, mountPath: /b}]", "Refuses spec.containers[0].volumeMounts[0].name"),
        ],
    );
}

#[test]
fn an_unknown_causes_no_complaint_and_hides_none() {
    check(
        "{apiVersion: v1, kind: Pod, metadata: {name: __unknown:a__}, spec: {CASE}}",
        &[
            ("containers: __unknown:a__", ""),
            ("containers: [{name: A__unknown:a__, __unknown:b__: 1}]", ""),
            ("containers: [{name: a, image: a, volumeMounts: [{name: b, mountPath: /b}]}], volumes: __unknown:a__", ""),
            ("containers: __unknown:a__, hostNetwork: 'true'", "Refuses spec.hostNetwork"),
        ],
    );
}

#[test]
fn a_selector_must_match_its_pods() {
    check(
        "{apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: CASE,
          template: {metadata: {labels: {app: a}}, spec: {containers: [{name: a, image: a}]}}}}",
        &[
            ("{matchLabels: {app: a}}", ""),
            ("{matchLabels: {app: b}}", "Refuses spec.selector.matchLabels.app"),
            ("{matchExpressions: [{key: app, operator: In, values: [a, b]}]}", ""),
            ("{}", "Refuses spec.selector"),
        ],
    );
}

#[test]
fn the_rule_for_a_name_depends_on_the_kind() {
    check(
        "{CASE}",
        &[
            ("apiVersion: v1, kind: ConfigMap, metadata: {name: a.b}", ""),
            ("apiVersion: v1, kind: Namespace, metadata: {name: a.b}", "Refuses metadata.name"),
            ("apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: 'system:A'}", ""),
        ],
    );
}

#[test]
fn each_version_has_its_own_kinds_and_gates() {
    let flow = "{apiVersion: flowcontrol.apiserver.k8s.io/v1beta2, kind: FlowSchema, metadata: {name: a},
                 spec: {priorityLevelConfiguration: {name: a}}}";
    assert_eq!(verdicts(28, flow), "");
    assert_eq!(verdicts(29, flow), "Refuses apiVersion");
    let gate =
        "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, featureGates: {CSIMigration: true}}";
    assert_eq!(verdicts(25, gate), "");
    assert_eq!(verdicts(34, gate), "Refuses featureGates.CSIMigration");
}

#[test]
fn a_version_outside_the_tables_gets_no_error_that_may_not_hold() {
    assert_eq!(verdicts(20, "{apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: a}}"), "");
    assert_eq!(verdicts(20, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 1}}"), "Refuses data.a");
    assert_eq!(
        verdicts(99, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, sealed: true}"),
        "MayRefuse sealed"
    );
}

#[test]
fn other_programs_files_are_left_alone() {
    check("{CASE}", &[("apiVersion: skaffold/v4, kind: Config", ""), ("apiVersion: v1, kind: Config, users: []", "")]);
}

#[test]
fn kubeadm_hands_its_flags_to_each_program() {
    check(
        "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, CASE}",
        &[
            ("networking: {dnsDomain: My_Cluster}", "Refuses networking.dnsDomain"),
            ("certificateValidityPeriod: 365d", "Refuses certificateValidityPeriod"),
            ("apiServer: {extraArgs: {v: '2'}}", "Refuses apiServer.extraArgs"),
            ("apiServer: {extraArgs: [{name: event-ttl, value: 2h}]}", ""),
            ("apiServer: {extraArgs: [{name: event-ttl, value: 7d}]}", "Refuses apiServer.extraArgs[0].value"),
            ("scheduler: {extraArgs: [{name: event-ttl, value: 2h}]}", "Refuses scheduler.extraArgs[0].name"),
        ],
    );
}

#[test]
fn the_kubelet_ignores_a_field_that_kubeadm_refuses() {
    let kubelet = "{apiVersion: kubelet.config.k8s.io/v1beta1, kind: KubeletConfiguration, maxpods: 1}";
    assert_eq!(verdicts(34, kubelet), "Ignores maxpods");
    let both = format!("{{apiVersion: kubeadm.k8s.io/v1beta4, kind: InitConfiguration}}\n---\n{kubelet}");
    assert_eq!(verdicts(34, &both), "Refuses maxpods");
}

#[test]
fn the_other_programs_check_their_values() {
    check(
        "{apiVersion: CASE}",
        &[
            (
                "kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration, ipvs: {syncPeriod: 30}",
                "Refuses ipvs.syncPeriod",
            ),
            ("kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration, mode: ipvs, ipvs: {syncPeriod: 30s}", ""),
            ("audit.k8s.io/v1, kind: Policy, rules: [{level: metadata}]", "Refuses rules[0].level"),
            (
                "kubescheduler.config.k8s.io/v1, kind: KubeSchedulerConfiguration, leaderElection: {leaseDuration: 5s}",
                "Refuses leaderElection.renewDeadline",
            ),
        ],
    );
}

#[test]
fn a_custom_resource_is_held_against_its_definition() {
    check(
        "apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: pools.a.example}
spec:
  group: a.example
  scope: Cluster
  names: {plural: pools, kind: Pool}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {spec: {
        type: object, required: [size], properties: {size: {type: integer, minimum: 1}}}}}}}
---
{apiVersion: a.example/v1, kind: Pool, metadata: {name: a}, spec: {CASE}}",
        &[
            ("size: 1", ""),
            ("size: __unknown:a__", ""),
            ("size: 0", "Refuses spec.size"),
            ("size: null", "Refuses spec.size"),
            ("size: 1, colour: red", "Refuses spec.colour"),
        ],
    );
}

#[test]
fn networks_overlap_in_either_direction() {
    let overlaps = |pods: &str, services: &str| {
        let start = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration";
        let documents = parse(&format!("{start}\nnetworking: {{podSubnet: {pods}, serviceSubnet: {services}}}"));
        listed(&networks::overlaps(&documents, &[("node1", [10, 9, 0, 1].into())]))
    };
    assert_eq!(overlaps("10.1.0.0/16", "10.2.0.0/16"), "");
    assert_eq!(overlaps("10.1.0.0/16", "10.1.64.0/18"), "Refuses networking.podSubnet");
    assert_eq!(overlaps("10.1.64.0/18", "10.1.0.0/16"), "Refuses networking.podSubnet");
    assert_eq!(overlaps("10.1.0.0/16", "10.9.0.0/16"), "Refuses networking.serviceSubnet");
    assert_eq!(overlaps("__unknown:a__", "10.1.0.0/16"), "");
}

#[test]
fn a_volume_claim_asks_for_storage_in_every_release() {
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: a},
        spec: {accessModes: [ReadWriteOnce], __unknown:a__: 1, resources: {requests: {storage: 1Gi}}}}";
    for minor in [18, 25, 28, 29, 34] {
        assert_eq!(verdicts(minor, claim), "", "1.{minor}");
    }
}

#[test]
fn a_nodes_mask_counts_only_if_the_controller_manager_hands_out_networks() {
    check(
        "{apiVersion: kubeadm.k8s.io/v1beta4, kind: ClusterConfiguration, networking: {podSubnet: 'fd85::/112'},
          controllerManager: {extraArgs: [{name: allocate-node-cidrs, value: 'CASE'}]}}",
        &[("false", ""), ("true", "Refuses networking.podSubnet")],
    );
}
