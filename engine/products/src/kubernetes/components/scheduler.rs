//! Rules across the fields of the scheduler's configuration.

use super::super::judge::{Judge, is_given, number_or};
use super::super::table::{Availability, PROGRAMS};
use super::{decoder, out_of_order, seconds_or};
use crate::Reaction;
use crate::document::Field;

/// Plugins that are not on by default, or that the Kubernetes project builds into a scheduler of its own.
const OPTIONAL_PLUGINS: [&str; 17] = [
    "DynamicResources",
    "SchedulingGates",
    "CinderLimits",
    "CapacityScheduling",
    "Coscheduling",
    "CrossNodePreemption",
    "LoadVariationRiskBalancing",
    "LowRiskOverCommitment",
    "NetworkOverhead",
    "NodeResourceTopologyMatch",
    "NodeResourcesAllocatable",
    "Peaks",
    "PodState",
    "PreemptionToleration",
    "QOSSort",
    "TargetLoadPacking",
    "TopologicalSort",
];

/// The plugins that can be enabled at a point, where that is the same in every version.
fn plugins_at(point: &str) -> Option<&'static [&'static str]> {
    Some(match point {
        "queueSort" => &["PrioritySort"],
        "bind" => &["DefaultBinder"],
        "postFilter" => &["DefaultPreemption"],
        "score" => &[
            "ImageLocality",
            "InterPodAffinity",
            "NodeAffinity",
            "NodeResourcesBalancedAllocation",
            "NodeResourcesFit",
            "PodTopologySpread",
            "SelectorSpread",
            "TaintToleration",
            "VolumeBinding",
        ],
        _ => return None,
    })
}

pub(super) fn configuration(scheduler: Field<'_>, judge: &mut Judge) {
    leader_election(scheduler.get("leaderElection"), judge);
    let first = scheduler.get("podInitialBackoffSeconds");
    let most = scheduler.get("podMaxBackoffSeconds");
    if number_or(first, 1.0).zip(number_or(most, 10.0)).is_some_and(|(first, most)| first > most) {
        out_of_order((first, "1"), "at most", (most, "10"), judge);
    }
    let profiles = scheduler.get("profiles");
    for profile in profiles.items() {
        if profiles.items().count() > 1 {
            judge.require(profile.get("schedulerName"), "when there are several profiles");
        }
        for (point, set) in profile.get("plugins").entries() {
            for plugin in set.get("enabled").items() {
                enabled_plugin(point, plugin.get("name"), judge);
            }
        }
        for entry in profile.get("pluginConfig").items() {
            plugin_arguments(scheduler.get("apiVersion"), entry, judge);
        }
    }
    for extender in scheduler.get("extenders").items().filter(|extender| is_given(extender.get("prioritizeVerb"))) {
        if number_or(extender.get("weight"), 0.0).is_some_and(|weight| weight <= 0.0) {
            judge.reject(extender.get("weight"), "it must be over 0 beside `prioritizeVerb`");
        }
    }
}

fn leader_election(election: Field<'_>, judge: &mut Judge) {
    let elects = election.get("leaderElect");
    if !elects.is_missing() && elects.boolean() != Some(true) {
        return;
    }
    let lease = election.get("leaseDuration");
    let renewal = election.get("renewDeadline");
    for field in [lease, renewal, election.get("retryPeriod")] {
        if seconds_or(field, 0.0).is_some_and(|seconds| seconds < 0.0) {
            judge.reject(field, "it cannot be negative");
        }
    }
    if seconds_or(renewal, 10.0).zip(seconds_or(lease, 15.0)).is_some_and(|(renewal, lease)| renewal >= lease) {
        out_of_order((renewal, "10s"), "under", (lease, "15s"), judge);
    }
    if judge.release.is_from(28) {
        judge.expect_choice(election.get("resourceLock"), &["leases"]);
    }
}

fn enabled_plugin(point: &str, name: Field<'_>, judge: &mut Judge) {
    judge.require(name, "");
    let Some(text) = name.text().filter(|text| !text.is_empty() && !OPTIONAL_PLUGINS.contains(text)) else { return };
    // It was off by default in its last versions.
    if text == "SelectorSpread" {
        if judge.release.is_from(28) {
            judge.reject(name, format!("Kubernetes {} no longer has that plugin", judge.release));
        }
        return;
    }
    let exists = judge.look_up(name, "scheduler-plugins", "plugin", text).is_some();
    let only_scores = matches!(text, "ImageLocality" | "NodeResourcesBalancedAllocation");
    if exists
        && (plugins_at(point).is_some_and(|plugins| !plugins.contains(&text)) || (point == "filter" && only_scores))
    {
        judge.reject(name, format!("that plugin has no part in `{point}`"));
    }
}

fn plugin_arguments(api_version: Field<'_>, entry: Field<'_>, judge: &mut Judge) {
    let (Some(api_version), Some(name)) = (api_version.text(), entry.get("name").text()) else { return };
    if let Availability::Has(kind) = PROGRAMS.find("kinds", &format!("{api_version}/{name}Args"), judge.release) {
        decoder(judge.release, Reaction::Refuses).decode(kind, entry.get("args"), judge);
    }
}
