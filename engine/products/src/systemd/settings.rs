//! What is left of a unit's lines once systemd has dropped the bad ones.

use super::syntax::UnitAssignment;
use super::values::LineFlaw;
use crate::Reaction;

/// What systemd makes of a line.
pub enum Uptake {
    Taken,
    Unknown,
    Flawed(LineFlaw),
}

pub struct UnitSetting<'a> {
    pub assignment: &'a UnitAssignment<'a>,
    /// The directive that it sets, or seems to aim at.
    pub meant: &'static str,
    pub uptake: Uptake,
}

impl<'a> UnitSetting<'a> {
    /// `None` if it is unknown.
    pub fn value(&self) -> Option<&'a str> {
        self.assignment.value.as_deref()
    }
}

#[derive(Default)]
pub struct UnitSettings<'a> {
    pub list: Vec<UnitSetting<'a>>,
}

impl<'a> UnitSettings<'a> {
    /// The lines in force for directives that share a list, which an empty value clears.
    pub fn in_force(&self, names: &[&str]) -> Vec<&UnitSetting<'a>> {
        let mut kept = Vec::new();
        for setting in self.list.iter().filter(|setting| names.contains(&setting.meant)) {
            match setting.uptake {
                Uptake::Flawed(_) => {}
                _ if setting.value() == Some("") => kept.clear(),
                _ => kept.push(setting),
            }
        }
        kept
    }

    pub fn last(&self, name: &str) -> Option<&UnitSetting<'a>> {
        self.in_force(&[name]).pop()
    }

    /// Whether a switch is on, or may be.
    pub fn may_be_on(&self, name: &str) -> bool {
        self.last(name)
            .is_some_and(|switch| switch.value().is_none_or(|text| super::values::boolean(text) != Some(false)))
    }

    pub fn has_fatal_flaw(&self) -> bool {
        self.list
            .iter()
            .any(|setting| matches!(&setting.uptake, Uptake::Flawed(flaw) if flaw.reaction == Reaction::Refuses))
    }

    /// The flaw of a line that aims at one of these directives.
    pub fn flaw_of(&mut self, names: &[&str]) -> Option<&mut LineFlaw> {
        let mut aimed = self.list.iter_mut().filter(|setting| names.contains(&setting.meant));
        aimed.find_map(|setting| if let Uptake::Flawed(flaw) = &mut setting.uptake { Some(flaw) } else { None })
    }
}
