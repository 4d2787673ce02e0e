//! Command-line flags and feature gates, against those of one version.

use super::super::judge::{Judge, go_text};
use super::super::table::{Availability, PROGRAMS};
use super::super::{constraints, forms, scalars};
use crate::document::Field;

/// One of kubeadm's extra arguments.
#[derive(Clone, Copy)]
pub(in crate::kubernetes) struct ExtraFlag<'a> {
    pub name: &'a str,
    /// Where the name is written.
    named_at: Field<'a>,
    pub value: Field<'a>,
}

/// They are a dict up to `v1beta3`, and a list from `v1beta4`.
pub(in crate::kubernetes) fn extra_flags(arguments: Field<'_>) -> impl Iterator<Item = ExtraFlag<'_>> {
    let keyed = arguments.entries().map(|(name, value)| ExtraFlag { name, named_at: value, value });
    let listed = arguments.items().filter_map(|item| {
        Some(ExtraFlag { name: item.get("name").text()?, named_at: item.get("name"), value: item.get("value") })
    });
    keyed.chain(listed).filter(|flag| !flag.name.is_empty())
}

/// `binary` names the table of flags, and `program` is for messages.
pub(super) fn check(arguments: Field<'_>, binary: &str, program: &'static str, judge: &mut Judge) {
    let mut own = Judge::new(program, judge.release);
    let section = format!("flags.{binary}");
    for flag in extra_flags(arguments).filter(|flag| !flag.name.contains('=')) {
        if flag.name.starts_with('-') {
            let complaint =
                own.refuse(flag.named_at, format!("names the flag `{}`, but kubeadm adds the dashes", flag.name));
            complaint.help(format!("write `{}`", flag.name.trim_start_matches('-')));
            continue;
        }
        // The programs read `_` as `-`.
        let name = flag.name.replace('_', "-");
        if let Some(kind) = own.look_up(flag.named_at, &section, "flag", &name) {
            value(&name, kind, flag.value, &mut own);
            constraints::apply_to_flag(&section, &name, flag.value, &mut own);
        }
    }
    if binary == "kube-apiserver" {
        admission_conflicts(arguments, &mut own);
    }
    judge.complaints.absorb(own.complaints);
}

fn parts(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|part| !part.is_empty())
}

fn value(name: &str, kind: &str, field: Field<'_>, judge: &mut Judge) {
    let Some(text) = go_text(field) else { return };
    let names_in = match name {
        "feature-gates" => return gate_list(field, text, judge),
        "enable-admission-plugins" | "disable-admission-plugins" => Some(("admission-plugins", "admission plugin")),
        "tls-cipher-suites" => Some(("cipher-suites", "cipher suite")),
        _ => None,
    };
    if let Some((section, what)) = names_in {
        for part in parts(text) {
            judge.look_up(field, section, what, part.trim_matches('"'));
        }
    }
    let is_whole = |least, most| scalars::flag_integer(text).is_some_and(|number| (least..=most).contains(&number));
    let rule = match kind {
        "bool" if scalars::flag_boolean(text).is_none() => "it must be `true` or `false`",
        "int" | "int64" if !is_whole(i64::MIN, i64::MAX) => "it must be a whole number",
        "int32" | "Level" if !is_whole(i32::MIN.into(), i32::MAX.into()) => "it must be a whole number",
        "uint" | "uint32" | "uint64" if !is_whole(0, i64::MAX) => "it must be a whole number that is not negative",
        "float" | "float32" if text.parse::<f64>().is_err() => "it must be a number",
        "duration" if !forms::DURATION.fits(text) => forms::DURATION.rule(),
        "ip" if !text.is_empty() && !forms::ADDRESS.fits(text.trim()) => forms::ADDRESS.rule(),
        "portRange" if !is_port_range(text.trim()) => "it must be two ports in order, as in `30000-32767`",
        _ => return,
    };
    judge.refuse(field, format!("gives `--{name}` the value `{text}`, but {rule}"));
}

fn is_port_range(text: &str) -> bool {
    let number = |text: &str| text.parse::<u16>().ok();
    if let Some((first, count)) = text.split_once('+') {
        return number(first).zip(number(count)).is_some_and(|(first, count)| first.checked_add(count).is_some());
    }
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    text.is_empty() || number(first).zip(number(last)).is_some_and(|(first, last)| first <= last)
}

fn admission_conflicts(arguments: Field<'_>, judge: &mut Judge) {
    let of = |name| extra_flags(arguments).find(|flag| flag.name == name).map(|flag| flag.value);
    let (Some(enabled), Some(disabled)) = (of("enable-admission-plugins"), of("disable-admission-plugins")) else {
        return;
    };
    let (Some(on), Some(off)) = (enabled.text(), disabled.text()) else { return };
    for plugin in parts(on).filter(|plugin| parts(off).any(|other| other == *plugin)) {
        let message = format!("enables the admission plugin `{plugin}`, which `--disable-admission-plugins` has too");
        judge.refuse(enabled, message).beside(disabled, "the other");
    }
}

/// `A=true,B=false`.
fn gate_list(field: Field<'_>, text: &str, judge: &mut Judge) {
    for part in parts(text) {
        let (name, value) = part.split_once('=').unwrap_or((part, ""));
        // From 1.31 a gate may start with the name of its component.
        let name = name.rsplit(':').next().unwrap_or(name).trim();
        let value = scalars::flag_boolean(value.trim());
        if value.is_none() {
            judge.refuse(
                field,
                format!("has `{part}` in `--feature-gates`, but each must be `{name}=true` or `{name}=false`"),
            );
        }
        gate(field, name, value, judge);
    }
}

pub(super) fn gate_map(gates: Field<'_>, judge: &mut Judge) {
    for (name, value) in gates.entries() {
        gate(value, name, value.boolean(), judge);
    }
}

fn gate(field: Field<'_>, name: &str, value: Option<bool>, judge: &mut Judge) {
    let release = judge.release;
    let locked = judge.look_up(field, "gates", "feature gate", name).and_then(scalars::flag_boolean);
    // The table cannot tell when a gate was locked between two of its versions, or before the first.
    let is_certain = PROGRAMS.is_complete_for(release) || release > PROGRAMS.newest();
    if let (Some(locked), Some(value)) = (locked, value)
        && locked != value
        && is_certain
    {
        judge.refuse(
            field,
            format!("sets the feature gate `{name}` to {value}, but Kubernetes {release} locks it to {locked}"),
        );
    }
}

pub(super) fn cipher_suites(suites: Field<'_>, judge: &mut Judge) {
    for suite in suites.items() {
        if let Some(name) = suite.text() {
            judge.look_up(suite, "cipher-suites", "cipher suite", name);
        }
    }
}

/// kubeadm has gates of its own, and knows no others.
pub(super) fn kubeadm_gates(gates: Field<'_>, judge: &mut Judge) {
    for (name, value) in gates.entries() {
        let is_of_others = PROGRAMS.find("gates.kubeadm", name, judge.release) == Availability::Never
            && PROGRAMS.find("gates", name, judge.release) != Availability::Never;
        if is_of_others && judge.release >= super::Release::OLDEST {
            let message = format!("names the feature gate `{name}`, which is not one of kubeadm's own");
            let complaint = judge.complaints.against_key(crate::Reaction::Refuses, value, message);
            complaint.help("give it to the program that has it, in `extraArgs` or its own `featureGates`");
        } else {
            judge.look_up(value, "gates.kubeadm", "feature gate", name);
        }
    }
}
