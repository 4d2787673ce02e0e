//! Rules across the fields of kube-proxy's configuration.

use super::super::judge::{Judge, text_or};
use super::super::{forms, scalars};
use super::{flags, kubeadm, out_of_order, seconds_or};
use crate::document::Field;

pub(super) fn configuration(proxy: Field<'_>, judge: &mut Judge) {
    flags::gate_map(proxy.get("featureGates"), judge);
    // Only the section of the mode in use is checked.
    if let Some(mode @ ("iptables" | "ipvs" | "nftables")) = text_or(proxy.get("mode"), "iptables") {
        mode_section(proxy.get(mode), judge);
    }
    let addresses = proxy.get("nodePortAddresses");
    match addresses.items().find(|item| item.text() == Some("primary")) {
        Some(primary) if addresses.items().count() > 1 => {
            judge.reject(primary, "then nothing else can be listed");
        }
        Some(_) => {}
        None => judge.expect_each(addresses, forms::NETWORK),
    }
    match text_or(proxy.get("detectLocalMode"), "ClusterCIDR") {
        Some("ClusterCIDR") => cluster_network(proxy.get("clusterCIDR"), judge),
        Some("BridgeInterface") => judge.require(proxy.at("detectLocal.bridgeInterface"), "by `detectLocalMode`"),
        Some("InterfaceNamePrefix") => {
            judge.require(proxy.at("detectLocal.interfaceNamePrefix"), "by `detectLocalMode`")
        }
        _ => {}
    }
}

fn mode_section(section: Field<'_>, judge: &mut Judge) {
    let most = section.get("syncPeriod");
    let least = section.get("minSyncPeriod");
    for name in ["syncPeriod", "minSyncPeriod", "tcpTimeout", "tcpFinTimeout", "udpTimeout"] {
        if seconds_or(section.get(name), 0.0).is_some_and(|seconds| seconds < 0.0) {
            judge.reject(section.get(name), "it cannot be negative");
        }
    }
    let default = if section.key() == "ipvs" && !judge.release.is_from(32) { 0.0 } else { 1.0 };
    if seconds_or(least, default).zip(seconds_or(most, 30.0)).is_some_and(|(least, most)| least > most && most > 0.0) {
        out_of_order((least, "1s"), "at most", (most, "30s"), judge);
    }
    let bit = section.get("masqueradeBit");
    if section.key() == "nftables" && bit.integer().is_some_and(|bit| !(0..=31).contains(&bit)) {
        judge.reject(bit, "it must be from 0 to 31");
    }
    judge.expect_each(section.get("excludeCIDRs"), forms::NETWORK);
}

fn cluster_network(field: Field<'_>, judge: &mut Judge) {
    let Some(text) = field.text().map(str::trim).filter(|text| !text.is_empty()) else { return };
    let networks: Option<Vec<_>> = text.split(',').map(scalars::network).collect();
    if !networks.is_some_and(|networks| kubeadm::is_one_or_dual(&networks)) {
        judge.reject(field, "it must be one network as in `10.0.0.0/16`, or one of IPv4 and one of IPv6");
    }
}
