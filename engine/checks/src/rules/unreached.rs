//! Syntax errors in the parts of a project that no run reached. They are warnings: these settings never meet them.

use std::rc::Rc;

use kjinja_core::source::{Error, Result, Snippet, Span, path};
use kjinja_jinja::templating::{self, Form};
use kjinja_project::playbooks::{each_snippet, each_template};

use super::failure::{plain_draft, rule_of, span_of};
use super::{Check, Ending, Findings};
use crate::report::{Report, Severity};

pub(super) struct Unreached;

impl Check for Unreached {
    fn finish(&mut self, ending: &Ending<'_>, findings: &mut Findings, _: &mut Report) -> Result<()> {
        let (survey, project) = (ending.survey, ending.state.project());
        let (mut faults, files): (Vec<Error>, _) = (survey.faults.clone(), project.files());
        if survey.is_asked_for_whole {
            let mut check = |snippet: &Rc<Snippet>, form| {
                faults.extend(templating::tree(snippet, form, &project.config.dialect, &files.budget).err());
            };
            survey.tasks.iter().for_each(|task| each_snippet(task, &mut check));
            let (layers, unreadable) = survey.variable_files(project);
            layers
                .iter()
                .flat_map(|layer| layer.definitions.values())
                .for_each(|it| each_template(&it.value, &mut check));
            // Other files among the templates may be meant for another program's engine.
            let is_unrendered_jinja = |file: &&String| {
                path::extension(file) == Some("j2") && !ending.state.rendered_templates().contains(file.as_str())
            };
            for file in
                survey.templates.iter().filter(is_unrendered_jinja).filter_map(|file| project.loader.text(file).ok()?)
            {
                check(&Snippet::new(file.text.clone(), Some(Span::whole(&file))), Form::File);
            }
            faults.extend(unreadable);
        }
        for fault in faults {
            if fault.is_fatal() {
                return Err(fault);
            }
            if let Some(span) = span_of(&fault).filter(|span| !findings.any_at(span)) {
                findings.report(rule_of(fault.kind), Severity::Warning, Some(&span), None, || {
                    let mut draft = plain_draft(&fault);
                    draft.note("not reached", "this run does not get here, but one with other settings may");
                    draft
                });
            }
        }
        Ok(())
    }
}
