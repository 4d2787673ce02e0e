//! Checks of the inventory itself: mistakes of its author that Ansible runs past without an error.
//!
//! None of them is worth a false alarm, so wherever the evidence is incomplete they say nothing.

mod booleans;
mod encoded_twice;
mod ineffective_setting;
mod inventory_structure;
mod kubekey_cluster;
mod matches_nothing;
mod mentions;
mod misspelt_key;
mod old_python;
mod settings;
mod string_as_boolean;
mod switches;
mod text_as_list;
mod unused_variable;
mod vars_folders;

use inventory_structure::Structure;
use kjinja_core::source::{Result, Span, path};
use kjinja_core::value::Name;
use kjinja_project::playbooks::Survey;
use kjinja_run::RunState;
use kjinja_run::executor::Event;
use matches_nothing::Patterns;
use mentions::Mentions;
use settings::UserSettings;
use string_as_boolean::TextBooleans;
use switches::Skips;

use super::{Check, Draft, Ending, Findings, Rule, location};
use crate::report::{Origin, Report, Severity};

pub(super) static RULES: [&Rule; 11] = [
    &inventory_structure::RULE,
    &matches_nothing::RULE,
    &unused_variable::RULE,
    &misspelt_key::RULE,
    &ineffective_setting::RULE,
    &string_as_boolean::RULE,
    &text_as_list::RULE,
    &encoded_twice::RULE,
    &old_python::RULE,
    &kubekey_cluster::RULE,
    &kubekey_cluster::SPLIT_NETWORK,
];

pub(super) struct Authors {
    settings: UserSettings,
    structure: Structure,
    text_booleans: TextBooleans,
    skips: Skips,
    patterns: Patterns,
}

impl Authors {
    /// Must be made before the run, which may add hosts and groups.
    pub fn new(state: &RunState, survey: &Survey) -> Result<Self> {
        let playbook_dir = survey.playbooks.first().map_or(&*state.files().working_dir, |file| path::parent(file));
        let settings = UserSettings::new(state, playbook_dir)?;
        Ok(Self {
            structure: Structure::new(&state.inventory()),
            text_booleans: TextBooleans::default(),
            skips: Skips::default(),
            patterns: Patterns::default(),
            settings,
        })
    }
}

impl Check for Authors {
    fn see(&mut self, event: &Event<'_>, findings: &mut Findings) -> Result<()> {
        match event {
            Event::PlayStarted { play, patterns, view, .. } => {
                self.patterns.see(play, patterns, view);
                self.settings.refresh(&view.state)?;
                self.text_booleans.expect(&self.settings, &view.state);
            }
            Event::Called { at, call } => {
                encoded_twice::check(*at, call, findings);
                old_python::check(*at, findings);
            }
            Event::WalkedText { at, text, place } => text_as_list::check(*at, text, place, findings),
            _ => {}
        }
        self.structure.see(event);
        if !self.settings.by_name.is_empty() {
            self.skips.see(event);
        }
        self.text_booleans.see(event, findings)
    }

    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, report: &mut Report) -> Result<()> {
        for cluster in &ending.state.inventory().clusters {
            kubekey_cluster::check(cluster, findings);
        }
        self.settings.refresh(ending.state)?;
        if ending.state.request().keep_user_variables {
            for (name, places) in &self.settings.by_name {
                let place = places.first().map(|first| location(&first.span, ending.state.files()));
                report.user_variables.push(Origin { name: name.text().to_string(), place, ..Origin::default() });
            }
        }
        let mentions = Mentions::new(ending, self.settings.by_name.keys().map(|name| name.text()));
        for variable in report.record.iter_mut().flat_map(|record| &mut record.variables) {
            let name = Name::new(&variable.name);
            if !variable.settings.is_empty() {
                // Ansible's own variables are not among the settings.
                variable.is_mentioned = !self.settings.by_name.contains_key(&name) || mentions.may_read(name);
                variable.is_only_built = mentions.is_only_built(name);
            }
        }
        self.structure.finish(ending, &self.settings, &mentions, findings)?;
        self.patterns.finish(ending, ending.uses()?, &mentions, findings, report)?;
        // A role or file that is missing might read any name.
        if ending.survey.tasks.is_empty()
            || findings.any_of(super::failure::rule_of(kjinja_core::source::ErrorKind::MissingFile))
        {
            return Ok(());
        }
        unused_variable::check(ending, &self.settings, &mentions, findings);
        misspelt_key::check(ending, &self.settings, ending.uses()?, findings)?;
        ineffective_setting::check(ending, &self.settings, &mentions, &self.skips, findings)
    }
}

fn warn(findings: &mut Findings, rule: &'static Rule, span: &Span, draft: Draft) {
    findings.report(rule, Severity::Warning, Some(span), None, || draft);
}
