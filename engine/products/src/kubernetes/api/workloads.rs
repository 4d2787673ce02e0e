//! Rules across the fields of what runs pods, and of what scales and ranks them.

use super::super::judge::{Judge, go_text, is_a_map, is_off, number_or, text_or};
use super::super::{forms, scalars};
use super::pods;
use crate::document::Field;

/// What every controller that keeps its pods running asks.
pub(super) fn long_running(spec: Field<'_>, judge: &mut Judge) {
    let pod = spec.at("template.spec");
    pods::mounts(pod, spec.get("volumeClaimTemplates"), judge);
    if matches!(pod.get("restartPolicy").text(), Some("OnFailure" | "Never")) {
        judge.reject(pod.get("restartPolicy"), "the pods of this kind must have `Always`");
    }
    judge.forbid(pod.get("activeDeadlineSeconds"), pod, "on the pods of this kind");
    selector(spec.get("selector"), spec.at("template.metadata.labels"), judge);
}

pub(super) fn other_pod_holder(holder: Field<'_>, judge: &mut Judge) {
    let is_a_pod = holder.get("kind").text() == Some("Pod");
    let pod = if is_a_pod { holder.get("spec") } else { holder.at("template.spec") };
    pods::mounts(pod, holder.get("volumeClaimTemplates"), judge);
}

fn selector(selector: Field<'_>, labels: Field<'_>, judge: &mut Judge) {
    let wanted = selector.get("matchLabels");
    let expressions = selector.get("matchExpressions");
    if is_a_map(selector) && wanted.is_empty() && expressions.is_empty() {
        judge.refuse(selector, "selects every pod; it needs `matchLabels` or `matchExpressions`");
    }
    let mut mismatch = |field: Field<'_>, label: Field<'_>| {
        let message = format!("does not match the pods' labels: `{}` is {}", label.path(), label.shown());
        judge.refuse(field, message).beside(label, "the pods' label");
    };
    for (name, value) in wanted.entries() {
        let label = labels.get(name);
        let differs = go_text(value).zip(go_text(label)).is_some_and(|(wanted, given)| wanted != given);
        if differs || is_absent(label) {
            mismatch(value, label);
        }
    }
    for expression in expressions.items() {
        let Some(label) = expression.get("key").text().map(|name| labels.get(name)) else { continue };
        let values = expression.get("values");
        let is_listed = label.text().is_some_and(|text| values.items().any(|value| value.text() == Some(text)));
        let fails = match expression.get("operator").text() {
            Some("In") => is_absent(label) || (label.text().is_some() && !is_listed && values.is_wholly_known()),
            Some("NotIn") => is_listed,
            Some("Exists") => is_absent(label),
            Some("DoesNotExist") => label.is_set(),
            _ => false,
        };
        if fails {
            mismatch(expression, label);
        }
    }
}

/// A null label is there, and empty.
fn is_absent(label: Field<'_>) -> bool {
    label.content() == crate::document::Content::Absent
}

/// Whether a number or a percentage is zero.
fn is_zero(field: Field<'_>, default: u32) -> Option<bool> {
    if field.is_missing() {
        return Some(default == 0);
    }
    let amount = field.integer().or_else(|| field.text().and_then(forms::percent).map(i64::from))?;
    Some(amount == 0)
}

pub(super) fn deployment(spec: Field<'_>, judge: &mut Judge) {
    long_running(spec, judge);
    let kind = spec.at("strategy.type");
    let rolling = spec.at("strategy.rollingUpdate");
    if kind.text() == Some("Recreate") && is_a_map(rolling) {
        judge.refuse(rolling, "cannot be set when `type` is `Recreate`").beside(kind, "because of this");
    }
    let surge = rolling.get("maxSurge");
    if is_zero(rolling.get("maxUnavailable"), 25) == Some(true) && is_zero(surge, 25) == Some(true) {
        judge
            .reject(rolling.get("maxUnavailable"), "so is `maxSurge`, and then no pod can be replaced")
            .beside(surge, "the other");
    }
    let deadline = spec.get("progressDeadlineSeconds");
    let ready = spec.get("minReadySeconds");
    if number_or(deadline, 600.0).zip(number_or(ready, 0.0)).is_some_and(|(deadline, ready)| deadline <= ready) {
        judge.refuse(deadline, "must be over `minReadySeconds`; it is 600 by default").beside(ready, "the other");
    }
}

pub(super) fn daemon_set(spec: Field<'_>, judge: &mut Judge) {
    long_running(spec, judge);
    if text_or(spec.at("updateStrategy.type"), "RollingUpdate") != Some("RollingUpdate") {
        return;
    }
    let unavailable = spec.at("updateStrategy.rollingUpdate.maxUnavailable");
    let surge = spec.at("updateStrategy.rollingUpdate.maxSurge");
    for field in [unavailable, surge] {
        judge.expect(field, forms::PERCENT);
        if field.integer().is_some_and(|count| count < 0) || field.text().and_then(forms::percent) > Some(100) {
            judge.reject(field, "it must be from 0 to 100%");
        }
    }
    if is_zero(unavailable, 1).zip(is_zero(surge, 0)).is_some_and(|(one, other)| one == other) {
        let message = "and `maxSurge` must have exactly one 0 between them; by default they are 1 and 0";
        judge.refuse(unavailable, message).beside(surge, "the other");
    }
}

pub(super) fn stateful_set(spec: Field<'_>, judge: &mut Judge) {
    long_running(spec, judge);
    let kind = spec.at("updateStrategy.type");
    if kind.text() == Some("OnDelete") {
        judge.forbid(spec.at("updateStrategy.rollingUpdate"), kind, "when `type` is `OnDelete`");
    }
}

pub(super) fn job_name(job: Field<'_>, judge: &mut Judge) {
    let name = job.at("metadata.name");
    if name.text().is_some_and(|name| name.len() > 63) && is_off(job.at("spec.manualSelector")) {
        judge.reject(name, "a Job's name becomes a label, and so has up to 63 characters");
    }
}

pub(super) fn job(spec: Field<'_>, judge: &mut Judge) {
    let pod = spec.at("template.spec");
    pods::mounts(pod, spec.get("volumeClaimTemplates"), judge);
    let policy = pod.get("restartPolicy");
    match text_or(policy, "Always") {
        Some("Always") if is_a_map(pod) => {
            judge.reject(policy, "a Job's pods need `OnFailure` or `Never`");
        }
        Some("OnFailure") => judge.forbid(spec.get("podFailurePolicy"), policy, "unless `restartPolicy` is `Never`"),
        _ => {}
    }
    if spec.get("manualSelector").boolean() == Some(true) {
        judge.require(spec.get("selector"), "when `manualSelector` is true");
        selector(spec.get("selector"), spec.at("template.metadata.labels"), judge);
    } else if is_off(spec.get("manualSelector")) {
        // An exported Job has the selector that was made for it.
        let mut labels = spec.at("selector.matchLabels").entries();
        if let Some((_, label)) =
            labels.find(|(name, _)| !name.ends_with("controller-uid") && !name.ends_with("job-name"))
            && is_absent(spec.at("template.metadata.labels").get(label.key()))
        {
            judge.refuse(label, "cannot be set without `manualSelector: true`");
        }
    }
    if spec.get("completionMode").text() == Some("Indexed") && spec.get("parallelism").is_set() {
        judge.require(spec.get("completions"), "when `completionMode` is `Indexed`");
    }
}

pub(super) fn cron_job(cron_job: Field<'_>, judge: &mut Judge) {
    let name = cron_job.at("metadata.name");
    if name.text().is_some_and(|name| name.len() > 52) {
        judge.reject(name, "a CronJob's name has up to 52 characters");
    }
    let schedule = cron_job.at("spec.schedule");
    let Some(text) = schedule.text().filter(|text| !text.is_empty()) else { return };
    if text.contains("TZ=") {
        if judge.release.is_from(29) {
            judge.reject(schedule, "a time zone belongs in `timeZone`");
        }
    } else if let Some(rule) = scalars::schedule_fault(text) {
        judge.reject(schedule, rule);
    }
}

pub(super) fn autoscaler(spec: Field<'_>, judge: &mut Judge) {
    let least = spec.get("minReplicas");
    let most = spec.get("maxReplicas");
    if least.integer().zip(most.integer()).is_some_and(|(least, most)| least > most) {
        judge
            .reject(most, format!("it cannot be under `minReplicas`, which is {}", least.shown()))
            .beside(least, "the other");
    }
    for metric in spec.get("metrics").items() {
        let (name, targets) = match metric.get("type").text() {
            Some("Resource") => ("resource", ["averageUtilization", "averageValue"]),
            Some("ContainerResource") => ("containerResource", ["averageUtilization", "averageValue"]),
            Some("External") => ("external", ["value", "averageValue"]),
            Some("Object") => ("object", ["value", "averageValue"]),
            Some("Pods") => ("pods", ["averageValue"; 2]),
            _ => continue,
        };
        let source = metric.get(name);
        judge.require(source, "by the metric's `type`");
        judge.expect_at_most_one(metric, &["resource", "containerResource", "external", "object", "pods"]);
        let target = source.get("target");
        let is_either_enough = name == "object" && targets.iter().any(|name| !target.get(name).is_missing());
        if is_a_map(target) && name != "pods" && !is_either_enough {
            judge.expect_one(target, &targets);
        }
    }
}

pub(super) fn priority_class(class: Field<'_>, judge: &mut Judge) {
    let name = class.at("metadata.name");
    match name.text() {
        None | Some("system-node-critical" | "system-cluster-critical") => {}
        Some(text) if text.starts_with("system-") => {
            judge.reject(name, "names that start with `system-` are reserved");
        }
        Some(_) => {
            if class.get("value").integer().is_some_and(|value| value > 1_000_000_000) {
                judge.reject(class.get("value"), "a user's priority is at most 1000000000");
            }
        }
    }
}
