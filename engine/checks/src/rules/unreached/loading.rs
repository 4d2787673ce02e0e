//! Files of tasks that no run reached, and that Ansible would refuse to load.

use kjinja_core::source::Result;

use crate::report::Report;
use crate::rules::{Check, Ending, Findings};

pub(in crate::rules) struct Unloadable;

impl Check for Unloadable {
    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, _: &mut Report) -> Result<()> {
        for fault in &ending.survey.faults {
            super::warn_of(fault, findings)?;
        }
        Ok(())
    }
}
