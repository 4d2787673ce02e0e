//! Rules across the fields of services, ingresses and network policies.

use rustc_hash::FxHashMap;

use super::super::judge::{Judge, go_text, is_a_map, is_given, text_or};
use super::super::{forms, scalars};
use crate::document::{Content, Field};

pub(super) fn service(spec: Field<'_>, judge: &mut Judge) {
    service_ports(spec.get("ports"), judge);
    let address = spec.get("clusterIP");
    for field in spec.get("clusterIPs").items().chain([address]).filter(|field| field.text() != Some("None")) {
        judge.expect(field, forms::ADDRESS);
    }
    for field in spec.get("externalIPs").items() {
        special_address(field, judge);
    }
    for range in spec.get("loadBalancerSourceRanges").items() {
        if go_text(range).is_some_and(|text| !forms::NETWORK.fits(text.trim())) {
            judge.reject(range, forms::NETWORK.rule());
        }
    }
    if spec.get("sessionAffinity").text() == Some("ClientIP") {
        let timeout = spec.at("sessionAffinityConfig.clientIP.timeoutSeconds");
        if timeout.integer().is_some_and(|seconds| !(1..=86400).contains(&seconds)) {
            judge.reject(timeout, "it must be from 1 to 86400");
        }
    }
    if let Some(kind @ ("ClusterIP" | "NodePort" | "LoadBalancer" | "ExternalName")) =
        text_or(spec.get("type"), "ClusterIP")
    {
        service_of_type(spec, kind, judge);
    }
}

fn service_of_type(spec: Field<'_>, kind: &str, judge: &mut Judge) {
    let type_field = spec.get("type");
    let reason = &format!("when `type` is `{kind}`");
    let address = spec.get("clusterIP");
    if kind != "LoadBalancer" {
        for name in ["loadBalancerSourceRanges", "loadBalancerClass", "allocateLoadBalancerNodePorts"] {
            judge.forbid(spec.get(name), type_field, "unless `type` is `LoadBalancer`");
        }
    }
    let health_port = spec.get("healthCheckNodePort");
    let is_local = text_or(spec.get("externalTrafficPolicy"), "Cluster").is_none_or(|policy| policy == "Local");
    if health_port.integer().is_some_and(|port| port != 0) && (kind != "LoadBalancer" || !is_local) {
        judge.forbid(health_port, type_field, "unless `type` is `LoadBalancer` and `externalTrafficPolicy` is `Local`");
    }
    if kind == "ExternalName" {
        let name = spec.get("externalName");
        judge.require(name, reason);
        if name
            .text()
            .is_some_and(|text| !text.is_empty() && !forms::SUBDOMAIN.fits(text.strip_suffix('.').unwrap_or(text)))
        {
            judge.reject(name, forms::SUBDOMAIN.rule());
        }
        judge.forbid(address, type_field, reason);
        return;
    }
    if address.text() == Some("None") && kind != "ClusterIP" {
        judge.reject(address, format!("it cannot be {reason}")).beside(type_field, "because of this");
    }
    if text_or(address, "").is_some_and(|text| text != "None") && spec.get("clusterIPs").is_empty() {
        judge.require(spec.get("ports"), "unless `clusterIP` is `None`");
    }
    if kind == "ClusterIP" {
        for port in spec.get("ports").items().map(|port| port.get("nodePort")) {
            if port.integer().is_some_and(|number| number != 0) {
                judge.forbid(port, type_field, reason);
            }
        }
        if spec.get("externalIPs").is_empty() {
            judge.forbid(
                spec.get("externalTrafficPolicy"),
                type_field,
                "on a service that is only reached from inside",
            );
        }
    }
}

fn service_ports(ports: Field<'_>, judge: &mut Judge) {
    let has_several = ports.items().count() > 1;
    let mut taken = FxHashMap::default();
    for port in ports.items() {
        if has_several {
            judge.require(port.get("name"), "when there are several ports");
        }
        let target = port.get("targetPort");
        judge.expect(target, forms::PORT_NAME);
        if target.integer().is_some_and(|number| !(0..=65535).contains(&number)) {
            judge.reject(target, "it must be from 1 to 65535");
        }
        for name in ["port", "nodePort"] {
            let field = port.get(name);
            if let Some(number) = field.integer().filter(|&number| number != 0)
                && let Some(protocol) = text_or(port.get("protocol"), "TCP")
                && let Some(earlier) = taken.insert((name, number, protocol), field)
            {
                judge
                    .reject(field, format!("so is `{}`, with the same protocol", earlier.path()))
                    .beside(earlier, "first here");
            }
        }
    }
}

fn special_address(field: Field<'_>, judge: &mut Judge) {
    let Some(address) = field.text().and_then(scalars::address) else { return };
    let is_link_local = match address {
        std::net::IpAddr::V4(address) => address.is_link_local(),
        std::net::IpAddr::V6(address) => address.is_unicast_link_local(),
    };
    if address.is_loopback() || address.is_unspecified() || is_link_local {
        judge.reject(field, "it cannot be a loopback, link-local or unspecified address");
    }
}

pub(super) fn endpoints(subset: Field<'_>, judge: &mut Judge) {
    if subset.get("notReadyAddresses").is_empty() {
        judge.require(subset.get("addresses"), "unless there are `notReadyAddresses`");
    }
    for address in subset.get("addresses").items() {
        special_address(address.get("ip"), judge);
    }
    if subset.get("ports").items().count() > 1 {
        for port in subset.get("ports").items() {
            judge.require(port.get("name"), "when there are several ports");
        }
    }
}

pub(super) fn ingress(spec: Field<'_>, judge: &mut Judge) {
    if spec.get("defaultBackend").is_missing() {
        judge.require(spec.get("rules"), "unless there is a `defaultBackend`");
    }
    for host in spec.get("rules").items().map(|rule| rule.get("host")) {
        if host.text().and_then(scalars::address).is_some() {
            judge.reject(host, "it must be a DNS name, not an IP address");
        }
    }
    backend_port(spec.at("defaultBackend.service.port"), judge);
}

pub(super) fn ingress_path(rule: Field<'_>, judge: &mut Judge) {
    backend_port(rule.at("backend.service.port"), judge);
    if !matches!(rule.get("pathType").text(), Some("Exact" | "Prefix")) {
        return;
    }
    let path = rule.get("path");
    judge.require(path, "by its `pathType`");
    let Some(text) = path.text() else { return };
    let has_odd_step = text.split('/').any(|step| matches!(step, "." | ".."));
    if has_odd_step || text.contains("//") || text.to_lowercase().contains("%2f") {
        judge.reject(path, "it cannot hold `//`, `%2f`, or a step that is `.` or `..`");
    }
}

fn backend_port(port: Field<'_>, judge: &mut Judge) {
    if port.get("number").integer() == Some(0) {
        judge.require(port.get("name"), "when `number` is 0");
    } else if is_a_map(port) {
        judge.expect_one(port, &["name", "number"]);
    }
}

pub(super) fn peer(peer: Field<'_>, judge: &mut Judge) {
    let block = peer.get("ipBlock");
    let selectors = [peer.get("podSelector"), peer.get("namespaceSelector")];
    if block.is_missing() && selectors.iter().all(|selector| selector.is_missing()) {
        judge.refuse(peer, "needs a `podSelector`, a `namespaceSelector` or an `ipBlock`");
    }
    for selector in selectors.into_iter().filter(|selector| is_a_map(*selector) && is_a_map(block)) {
        judge.refuse(selector, "cannot be set beside `ipBlock`").beside(block, "the other");
    }
    let Some(outer) = block.get("cidr").text().and_then(scalars::network) else { return };
    for exception in block.get("except").items() {
        let Some(inner) = exception.text().and_then(scalars::network) else { continue };
        if !outer.contains(&inner) || inner.prefix_len() <= outer.prefix_len() {
            judge
                .reject(exception, format!("it must be a part of `cidr`, {outer}"))
                .beside(block.get("cidr"), "the whole");
        }
    }
}

pub(super) fn policy_port(rule: Field<'_>, judge: &mut Judge) {
    let port = rule.get("port");
    let end = rule.get("endPort");
    if is_given(end) && (port.is_missing() || port.content() == Content::Text) {
        judge.forbid(end, port, "unless `port` is a number");
    }
    if port.integer().zip(end.integer()).is_some_and(|(port, end)| end < port) {
        judge
            .reject(end, format!("it cannot be under `port`, which is {}", port.shown()))
            .beside(port, "the first port");
    }
}
