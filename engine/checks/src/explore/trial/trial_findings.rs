//! Tells for each finding of a trial which changes probably cause it, and whether it only asks for input.

use kjinja_core::source::{Error, ErrorKind, Span, identifiers};
use kjinja_project::playbooks::Project;

use super::super::changes::{Changes, Choice, MADE_UP, Names, Parameter, Provenance};
use super::super::messages::TrialFinding;
use super::knowledge::Knowledge;
use super::watch::{Visit, Watch};
use crate::report::Finding;

pub(super) struct Examiner<'a> {
    pub knowledge: &'a Knowledge,
    pub project: &'a Project,
    pub watch: &'a Watch<'a>,
    pub changes: &'a Changes,
}

impl Examiner<'_> {
    /// Whether a program merely refuses a value that the search made up. That is no bug of the project.
    pub fn is_about_a_made_up_value(&self, finding: &Finding) -> bool {
        if !matches!(finding.rule.as_str(), "refused-output" | "ignored-output") {
            return false;
        }
        let is_made_up = |choice: &Choice| matches!(choice.provenance, Provenance::Shape | Provenance::Invented);
        let quotes_it = identifiers(&finding.message).any(|word| word == MADE_UP);
        let is_cause =
            |parameter: &Parameter| finding.cause.as_ref().is_some_and(|cause| cause.variable == parameter.name());
        self.changes.iter().any(|(parameter, choice)| is_made_up(choice) && (quotes_it || is_cause(parameter)))
    }

    pub fn found(&self, finding: Finding) -> TrialFinding {
        let is_here = |span: &Span| self.is_at(span, &finding.place.file, finding.place.line);
        let span = |error: &Error| {
            error.place.as_ref()?.span().filter(|it| is_here(it) && it.column() == finding.place.column)
        };
        let failure = self.watch.errors.iter().find_map(|(error, is_misfit)| Some((error, span(error)?, *is_misfit)));
        let (depends_on, wide) = self.dependencies(&finding, failure.as_ref().map(|(error, ..)| *error));
        let is_suspect = |parameter: &Parameter| {
            wide.contains(parameter.name()) || matches!(parameter, Parameter::System | Parameter::Fault)
        };
        let suspects = [self.changes.among(&depends_on), self.changes.only(is_suspect)];
        let missing = failure.as_ref().filter(|(error, ..)| error.kind == ErrorKind::UndefinedVariable);
        let missing = missing.and_then(|(error, span, _)| Some((error.missing.as_deref()?, span)));
        let missing =
            missing.filter(|(name, _)| !name.starts_with("ansible_") && !self.knowledge.of_tasks.contains(name));
        TrialFinding {
            is_misfit: failure.as_ref().is_some_and(|(.., is_misfit)| *is_misfit),
            undefined: missing.map(|(name, _)| name.to_owned()),
            is_input: missing.is_some_and(|(name, span)| self.is_input(name, span, &finding, &suspects[0])),
            suspects,
            depends_on,
            finding,
        }
    }

    fn is_at(&self, span: &Span, file: &str, line: usize) -> bool {
        span.line() == line && self.project.files().display(&span.file.path) == file
    }

    /// What the faulty line and the way to it read, and what its whole task reads.
    fn dependencies(&self, finding: &Finding, error: Option<&Error>) -> (Names, Names) {
        let Self { knowledge, project, .. } = self;
        let (files, budget) = (project.files(), &project.files().budget);
        let mut visits = self.watch.visits.values();
        let visit = finding
            .task
            .as_ref()
            .and_then(|task| visits.find(|it| self.is_at(&it.route.task.span, &task.file, task.line)));
        let Some(Visit { route, templates }) = visit else { return Default::default() };

        let own_lines = finding.excerpts.iter().take(1).flat_map(|excerpt| identifiers(&excerpt.text));
        let mut narrow: Names = own_lines.collect();
        let mut wide = route.reads(knowledge, budget);
        let faulty = files.absolute(&finding.place.file);
        let is_template = faulty != *route.task.span.file.path && error.is_none_or(|error| error.chain.is_empty());
        let sources = templates.iter().chain(is_template.then_some(&faulty));
        for (file, outline) in sources.filter_map(|file| Some((file, knowledge.outline(project, file)?))) {
            wide = &wide | &outline.mentioned;
            let source = if *file == faulty { files.read(file).ok() } else { None };
            let line = source.map(|source| source.line_range(finding.place.line));
            let is_around = |body: &std::ops::Range<usize>| {
                line.as_ref().is_some_and(|it| body.start <= it.end && it.start <= body.end)
            };
            let branches = outline.branches.iter().filter(|(_, branch)| is_around(&branch.body));
            let conditions = branches.flat_map(|(_, branch)| &branch.conditions);
            narrow.extend(conditions.flat_map(|(condition, _)| identifiers(condition.text())));
        }
        let narrow = &route.depends_on(knowledge, budget) | &knowledge.dependencies(&narrow);
        let wide = &narrow | &knowledge.dependencies(&wide);
        (narrow, wide)
    }

    /// A name that the project never sets is the user's to supply, if the project shows it as a setting or it is named
    /// after one that was changed. A `default` further on shows that its author took it to be optional.
    fn is_input(&self, name: &str, span: &Span, finding: &Finding, suspects: &Changes) -> bool {
        let Knowledge { samples, of_roles, .. } = self.knowledge;
        let rest = span.file.text[span.end as usize..].split(['}', '\n']).next().unwrap_or_default();
        let is_optional = identifiers(rest).any(|word| word == "default");
        if of_roles.contains(name) || is_optional {
            return false;
        }
        let is_misspelt = finding.help.as_ref().is_some_and(|help| help.starts_with("did you mean"));
        let shares_a_word =
            |parameter: &Parameter| parameter.name().split('_').any(|word| name.split('_').any(|own| own == word));
        let belongs = name.contains('_') && !is_misspelt && suspects.keys().any(shares_a_word);
        belongs || samples.offered.contains(name) || samples.documented.contains(name)
    }
}
