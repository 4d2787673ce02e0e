//! Checks of code that no run reached, made without running it. All are warnings: these settings never meet them.

mod files;
pub(super) mod handlers;
mod loading;
mod misspelt_name;
mod set_names;

use std::rc::Rc;

use kjinja_core::source::{Error, Result};
use kjinja_plugins::PluginKind;
use kjinja_run::executor::Event;
use kjinja_run::vars::View;
pub(super) use loading::Unloadable;
pub(super) use misspelt_name::RULE;
use rustc_hash::FxHashSet;

use super::failure::{plain_draft, rule_of, span_of};
use super::uses::Uses;
use super::{Check, Draft, Ending, Findings};
use crate::report::{Report, Severity};

#[derive(Default)]
pub(super) struct Unreached {
    /// By their addresses.
    reached: FxHashSet<usize>,
}

impl Check for Unreached {
    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        if let Event::Reached(at) = event {
            self.reached.insert(Rc::as_ptr(&at.step.task).addr());
        }
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, report: &mut Report) -> Result<()> {
        let uses = ending.uses()?;
        for fault in &uses.faults {
            warn_of(fault, findings)?;
        }
        let unsearched = misspelt_name::check(ending, uses, findings)?;
        if unsearched > 0 {
            let names = crate::text::counted(unsearched, "name");
            report
                .summary
                .remarks
                .push(format!("Did not look for a misspelling in {names} that nothing sets: there are too many."));
        }
        check_plugins(ending, uses, findings)?;
        let mut tasks: Vec<_> = ending.survey.tasks.iter().collect();
        tasks.retain(|task| !self.reached.contains(&Rc::as_ptr(task).addr()));
        files::check(ending, &tasks, uses, findings, report)?;
        handlers::check(ending, findings)
    }
}

fn check_plugins(ending: &Ending<'_>, uses: &Uses, findings: &mut Findings) -> Result<()> {
    let localhost = ending.state.inventory().localhost();
    let view = View::in_play(ending.state, localhost, &Rc::default());
    for kind in [PluginKind::Filter, PluginKind::Test, PluginKind::Lookup] {
        for (name, place) in uses.plugins(kind) {
            if let Err(error) = kjinja_plugins::check_exists(&*view, kind, name) {
                warn_of(&error.at(place.clone()), findings)?;
            }
        }
    }
    Ok(())
}

/// Reports what a run would fail with if it got there, unless this one did.
fn warn_of(fault: &Error, findings: &mut Findings) -> Result<()> {
    if fault.is_fatal() {
        return Err(fault.clone());
    }
    if let Some(span) = span_of(fault).filter(|span| !findings.any_at(span)) {
        findings.report(rule_of(fault.kind), Severity::Warning, Some(&span), None, || unreached(plain_draft(fault)));
    }
    Ok(())
}

fn unreached(mut draft: Draft) -> Draft {
    draft.note("not reached", "this run does not get here, but one with other settings may");
    draft
}
