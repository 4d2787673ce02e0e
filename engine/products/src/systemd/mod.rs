//! systemd's units and drop-ins: the lines that it ignores, and the units that it will not load.
//!
//! A host's version of systemd is unknown, so whatever some version takes is valid.

mod commands;
mod directives;
mod names;
mod settings;
mod syntax;
#[cfg(test)]
mod tests;
mod time;
mod values;
mod whole_unit;

use kjinja_core::source::near_miss;
pub use names::{drop_in_owner, lacks_instance, template_started_by};

use self::directives::Directive;
use self::names::UnitFileName;
use self::settings::{UnitSetting, UnitSettings, Uptake};
use self::syntax::{SectionHeader, UnitAssignment, UnitText};
use self::values::LineFlaw;
use crate::{Complaint, Complaints, Format, ProductFile, Reaction};

pub(crate) fn read(file: &ProductFile<'_>) -> Vec<Complaint> {
    let Some(name) = UnitFileName::of(file.dest).filter(|_| file.format == Format::Systemd) else { return Vec::new() };
    let text = UnitText::parse(file.text, file.gaps);
    let sections = name.sections();
    // D-Bus names its files `.service` too.
    if !text.headers.iter().any(|header| sections.contains(&header.name)) && !file.dest.contains("/systemd/") {
        return Vec::new();
    }
    let mut settings = UnitSettings::default();
    for assignment in &text.assignments {
        if sections.contains(&assignment.section) {
            settings.list.push(judge(assignment, &sections));
        }
    }
    let mut complaints = Complaints::new("systemd");
    for header in &text.headers {
        check_header(header, &name, &mut complaints);
    }
    if !text.has_unknown_lines && !settings.has_fatal_flaw() {
        whole_unit::check(&name, &text, &mut settings, &mut complaints);
    }
    for setting in settings.list {
        if let Uptake::Flawed(flaw) = setting.uptake {
            let assignment = setting.assignment;
            let place = if flaw.is_in_key { &assignment.key_place } else { &assignment.value_place };
            complaints.add(flaw.reaction, assignment.key.clone(), place.clone(), flaw.message).help = flaw.help;
        }
    }
    complaints.into_vec()
}

fn check_header(header: &SectionHeader<'_>, name: &UnitFileName<'_>, complaints: &mut Complaints) {
    let sections = name.sections();
    if sections.contains(&header.name) || header.name.starts_with("X-") {
        return;
    }
    let message = format!("is no section of a {} unit, so none of its lines count", name.kind);
    let meant = sections.iter().find(|section| section.eq_ignore_ascii_case(header.name));
    let meant = meant.or_else(|| near_miss(header.name, &sections));
    let complaint = complaints.add(Reaction::Ignores, format!("[{}]", header.name), header.place.clone(), message);
    complaint.help = meant.map(|meant| format!("did you mean `[{meant}]`?"));
}

fn judge<'a>(assignment: &'a UnitAssignment<'a>, sections: &[&str]) -> UnitSetting<'a> {
    let Some(directive) = Directive::find(assignment.section, &assignment.key) else {
        return unknown_directive(assignment, sections);
    };
    let uptake = match &assignment.value {
        None => Uptake::Unknown,
        Some(value) => values::flaw(directive, value).map_or(Uptake::Taken, Uptake::Flawed),
    };
    UnitSetting { assignment, meant: directive.name, uptake }
}

fn unknown_directive<'a>(assignment: &'a UnitAssignment<'a>, sections: &[&str]) -> UnitSetting<'a> {
    let key = &assignment.key;
    let elsewhere = sections.iter().find_map(|section| Some((section, Directive::find(section, key)?)));
    if key.starts_with("X-") || (elsewhere.is_some() && !assignment.is_section_sure) {
        return UnitSetting { assignment, meant: "", uptake: Uptake::Unknown };
    }
    let (meant, help) = match (elsewhere, Directive::resembling(assignment.section, key)) {
        (Some((section, directive)), _) => (directive.name, Some(format!("it belongs in `[{section}]`"))),
        (None, Some(name)) => (name, Some(format!("did you mean `{name}`?"))),
        (None, None) => ("", None),
    };
    let message = format!("is no directive of `[{}]`", assignment.section);
    let flaw = LineFlaw { help, is_in_key: true, ..LineFlaw::new(Reaction::Ignores, message) };
    UnitSetting { assignment, meant, uptake: Uptake::Flawed(flaw) }
}
