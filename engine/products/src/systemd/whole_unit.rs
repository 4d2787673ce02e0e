//! The rules across directives by which systemd refuses a unit.

use std::ops::Range;

use super::commands;
use super::names::{UnitFileName, escaped_path};
use super::settings::{UnitSetting, UnitSettings};
use super::syntax::UnitText;
use super::values::boolean;
use crate::{Complaint, Complaints, Reaction};

const TIMERS: [&str; 6] =
    ["OnCalendar", "OnActiveSec", "OnBootSec", "OnStartupSec", "OnUnitActiveSec", "OnUnitInactiveSec"];
const WATCHED_PATHS: [&str; 5] = ["PathExists", "PathExistsGlob", "PathChanged", "PathModified", "DirectoryNotEmpty"];
const LISTENERS: [&str; 8] = [
    "ListenStream",
    "ListenDatagram",
    "ListenSequentialPacket",
    "ListenFIFO",
    "ListenSpecial",
    "ListenNetlink",
    "ListenMessageQueue",
    "ListenUSBFunction",
];

struct WholeUnit<'a, 'b> {
    name: &'b UnitFileName<'b>,
    /// Where a missing directive is reported.
    section_place: Range<usize>,
    settings: &'b mut UnitSettings<'a>,
    complaints: &'b mut Complaints,
}

pub fn check(
    name: &UnitFileName<'_>,
    text: &UnitText<'_>,
    settings: &mut UnitSettings<'_>,
    complaints: &mut Complaints,
) {
    let own_header = text.headers.iter().find(|header| header.name == name.section);
    let Some(header) = own_header.or(text.headers.last()) else { return };
    let mut unit = WholeUnit { name, section_place: header.place.clone(), settings, complaints };
    match name.kind {
        "service" if name.is_drop_in => unit.service_drop_in(),
        _ if name.is_drop_in => {}
        "service" => unit.service(),
        "timer" if !unit.settings.may_be_on("OnClockChange") && !unit.settings.may_be_on("OnTimezoneChange") => {
            unit.require(&TIMERS, "nothing starts the timer");
        }
        "socket" => unit.socket(),
        "path" => unit.require(&WATCHED_PATHS, "the unit watches no path"),
        "mount" => {
            unit.require(&["What"], "there is nothing to mount");
            unit.named_after("Where");
        }
        "automount" => unit.named_after("Where"),
        "swap" => unit.named_after("What"),
        _ => {}
    }
}

fn refuse<'c>(setting: &UnitSetting<'_>, message: String, complaints: &'c mut Complaints) -> &'c mut Complaint {
    let assignment = setting.assignment;
    complaints.add(Reaction::Refuses, assignment.key.clone(), assignment.value_place.clone(), message)
}

impl WholeUnit<'_, '_> {
    /// A line that was meant to give what is missing takes the blame.
    fn require(&mut self, names: &[&str], outcome: &str) {
        if !self.settings.in_force(names).is_empty() || self.blame(names, outcome) {
            return;
        }
        let emptied = self.settings.list.iter().rfind(|setting| names.contains(&setting.meant));
        if let Some(setting) = emptied {
            refuse(setting, format!("is empty, so {outcome}"), self.complaints);
            return;
        }
        let message = format!("is missing from `[{}]`, so {outcome}", self.name.section);
        let complaint =
            self.complaints.add(Reaction::Refuses, names[0].to_owned(), self.section_place.clone(), message);
        if names.len() > 1 {
            complaint.help(format!("set one of `{}`", names.join("`, `")));
        }
    }

    /// Whether there is an ignored line for one of these directives, which now counts as fatal.
    fn blame(&mut self, names: &[&str], outcome: &str) -> bool {
        let Some(flaw) = self.settings.flaw_of(names) else { return false };
        flaw.reaction = Reaction::Refuses;
        flaw.message.push_str(&format!("; without it, {outcome}"));
        true
    }

    fn service(&mut self) {
        let has_start = !self.settings.in_force(&["ExecStart"]).is_empty();
        let has_action = self.settings.last("SuccessAction").is_some_and(|action| action.value() != Some("none"));
        let kind = match self.settings.last("Type") {
            Some(setting) => setting.value(),
            None if self.settings.last("BusName").is_some() => Some("dbus"),
            None if has_start => Some("simple"),
            None => Some("oneshot"),
        };
        let only_stops = self.settings.last("ExecStop").is_some() && self.settings.may_be_on("RemainAfterExit");
        if !(has_action || only_stops) || kind.is_some_and(|kind| kind != "oneshot") {
            self.require(&["ExecStart"], "the service has no command");
        }
        match kind {
            Some("oneshot") if has_start || has_action || only_stops => self.oneshot(),
            Some("oneshot") | None => {}
            Some(_) => self.single_command(),
        }
        if kind == Some("dbus") {
            self.require(&["BusName"], "a service of `Type=dbus` has no name on the bus");
        }
    }

    fn oneshot(&mut self) {
        for (name, values) in [("Restart", &["always", "on-success"][..]), ("ExitType", &["cgroup"])] {
            if let Some(setting) = self.settings.last(name)
                && let Some(value) = setting.value().filter(|value| values.contains(value))
            {
                refuse(
                    setting,
                    format!("is `{value}`, which a service of `Type=oneshot` cannot have"),
                    self.complaints,
                );
            }
        }
    }

    fn single_command(&mut self) {
        const RULE: &str = "only a service of `Type=oneshot` may have more than one `ExecStart` command";
        let starts = self.settings.in_force(&["ExecStart"]);
        // An unknown value may be empty, and clear the list.
        let known = starts.rsplit(|setting| setting.value().is_none()).next().unwrap_or_default();
        let mut count = 0;
        let second = known.iter().find(|setting| {
            count += setting.value().map_or(0, commands::count);
            count > 1
        });
        let Some(place) = second.map(|setting| setting.assignment.value_place.clone()) else { return };
        if !self.blame(&["Type"], RULE) {
            self.complaints
                .add(Reaction::Refuses, "ExecStart".to_owned(), place, format!("gives a second command, but {RULE}"))
                .help("run the first with `ExecStartPre`, or join them in a shell's command");
        }
    }

    /// A drop-in adds to the commands of a unit that kjinja may never see.
    fn service_drop_in(&mut self) {
        let first = self.settings.list.iter().find(|setting| setting.assignment.key == "ExecStart");
        let Some(first) = first.filter(|setting| setting.value().is_some_and(|value| !value.is_empty())) else {
            return;
        };
        let may_be_oneshot =
            self.settings.last("Type").is_some_and(|kind| kind.value().is_none_or(|kind| kind == "oneshot"));
        let is_cleared_later = self
            .settings
            .list
            .iter()
            .any(|setting| setting.meant == "ExecStart" && setting.value().is_none_or(str::is_empty));
        if !may_be_oneshot && !is_cleared_later {
            let message = "adds a second command to the unit's own, which only a service of `Type=oneshot` may have";
            let complaint = refuse(first, message.to_owned(), self.complaints);
            complaint.reaction = Reaction::MayRefuse;
            complaint.help("to replace the command, put an empty `ExecStart=` before this line");
        }
    }

    fn socket(&mut self) {
        self.require(&LISTENERS, "the socket listens nowhere");
        let accepts = self.settings.last("Accept").and_then(UnitSetting::value).and_then(boolean) == Some(true);
        if let Some(service) = self.settings.last("Service").filter(|service| accepts && service.value().is_some()) {
            refuse(service, "cannot be set beside `Accept=yes`".to_owned(), self.complaints);
        }
    }

    fn named_after(&mut self, directive: &str) {
        let Some(setting) = self.settings.last(directive) else { return };
        let Some(path) = setting.value().filter(|path| path.starts_with('/') && !path.contains('%')) else { return };
        let wanted = escaped_path(path);
        if wanted != self.name.stem && !self.name.stem.contains("__unknown:") {
            let message = format!("is `{path}`, so the unit must be named `{wanted}.{}`", self.name.kind);
            refuse(setting, message, self.complaints);
        }
    }
}
