//! Fills [`Report::outline`]: the values that the run sees in the files that an editor has open.

use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{OrderBy, Result, SECRET, Span, identifiers, path};
use kjinja_core::value::{Layer, Name, Rung, Value};
use kjinja_jinja::templating;
use kjinja_project::inventory::HostId;
use kjinja_project::playbooks::{Key, Survey, each_template};
use kjinja_run::RunState;
use kjinja_run::executor::{Event, Moment};
use kjinja_run::vars::{ObservedPlace, ObservedValue, Stack, View, WatchedKind, Witness};
use rustc_hash::FxHashMap;

use super::findings::task_place;
use super::question::written_origin;
use super::{Check, Ending, Findings, location};
use crate::outline::{FileOutline, FollowedLink, SeenExpression, SeenValue};
use crate::report::Report;
use crate::secrets;

/// A watched host shares no work with others, so a large inventory is watched by a sample of each kind of host.
const MOST_HOSTS: usize = 32;
/// A larger value is shown by its kind and size.
const HEAVIEST: usize = 2000;

pub(super) struct Watcher {
    witness: Rc<Witness>,
    outlines: IndexMap<Rc<str>, FileOutline>,
    /// The watched files of variables.
    layers: Vec<Rc<Layer>>,
}

impl Watcher {
    pub fn new(state: &RunState, survey: &Survey) -> Self {
        let files = state.files();
        let (hosts, unwatched_hosts) = sample(state);
        let mut witness = Witness { hosts: hosts.into_iter().collect(), ..Witness::default() };
        let (mut outlines, mut layers) = (IndexMap::new(), Vec::new());
        for file in state.request().watched_files.iter().map(|file| files.absolute(file)) {
            let is_code =
                [&survey.playbooks, &survey.task_files, &survey.templates].iter().any(|all| all.contains(&file));
            let is_code = is_code || path::extension(&file) == Some("j2");
            if !is_code {
                layers.extend(state.project().loader.layer(&file, Rung::VarsFiles).ok());
            }
            witness
                .files
                .insert(file.as_str().into(), if is_code { WatchedKind::Code } else { WatchedKind::Variables });
            outlines.insert(file.as_str().into(), FileOutline { file, unwatched_hosts, ..FileOutline::default() });
        }
        let witness = Rc::new(witness);
        state.set_witness(witness.clone());
        Self { witness, outlines, layers }
    }

    fn note_visit(&mut self, file: &str, at: Moment<'_>) {
        if let Some(outline) = self.outlines.get_mut(file).filter(|outline| outline.task.is_none()) {
            outline.task = Some(task_place(&at.step.task, at.view.state.files()));
            outline.host = Some(at.view.state.host_name(at.host).to_string());
        }
    }

    fn note_link(&mut self, from: &Span, file: &str, state: &RunState) {
        let Some(outline) = self.outlines.get_mut(&from.file.path) else { return };
        if !outline.links.iter().any(|link| link.file == file && link.place.line == from.line()) {
            outline.links.push(FollowedLink { place: location(from, state.files()), file: file.to_owned() });
        }
    }

    /// Shows what each variable of the watched files gives a host at the end of a play that has it.
    fn evaluate_variables(&self, state: &RunState, stack: &Rc<Stack>, host: HostId) {
        self.witness.is_unlogged.set(false);
        self.witness.replaces.set(true);
        for (name, definition) in self.layers.iter().flat_map(|layer| &layer.definitions) {
            let view = View::in_play(state, host, stack);
            let Some(span) = &definition.span else { continue };
            let definitions = view.definitions(*name);
            if !definitions.iter().any(|write| write.definition.span.as_ref() == Some(span)) {
                continue;
            }
            // The run itself reports what fails, if it ever needs the value.
            each_template(&definition.value, &mut |snippet, _| drop(templating::variable(snippet, &*view)));
            view.show_variable(*name, span);
        }
        self.witness.replaces.set(false);
    }
}

/// The hosts to watch, and how many others there are.
fn sample(state: &RunState) -> (Vec<HostId>, usize) {
    let inventory = state.inventory();
    let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
    let mut ranked = Vec::new();
    for host in inventory.hosts() {
        let rank = counts.entry(inventory.group_names(host)).or_default();
        ranked.push((*rank, host.index(), host));
        *rank += 1;
    }
    ranked.order_by(|(rank, index, _)| (*rank, *index));
    let hosts = ranked.iter().take(MOST_HOSTS).map(|(.., host)| *host).chain([inventory.localhost()]);
    (hosts.collect(), ranked.len().saturating_sub(MOST_HOSTS))
}

fn seen_value(observed: &ObservedValue, text: &str, state: &RunState) -> SeenValue {
    let value = &observed.value;
    let is_password = identifiers(text).any(secrets::is_password_like) && !matches!(value, Value::Bool(_));
    let shown = if value.is_undefined() {
        serde_json::Value::Null
    } else if observed.is_secret || is_password {
        SECRET.into()
    } else if matches!(value, Value::Object(_))
        || value.holds().any(kjinja_core::value::Holds::OBJECT)
        || value.holds().weight() > HEAVIEST
    {
        format!("({}, too large to show)", value.describe()).into()
    } else {
        secrets::without_passwords(value.to_json())
    };
    let mut definitions = Vec::new();
    for write in &observed.definitions {
        let mut origin = written_origin(Name::new(text), write, state.files());
        let is_short = origin.value.as_array().is_none() && origin.value.as_object().is_none();
        origin.value = match origin.value {
            _ if observed.is_secret || is_password => SECRET.into(),
            written if is_short => secrets::without_passwords(written),
            _ => format!("({})", write.definition.value.describe()).into(),
        };
        definitions.push(origin);
    }
    SeenValue {
        hosts: Vec::new(),
        value: shown,
        is_undefined: value.is_undefined(),
        doubt: value.first_unknown().map(|unknown| unknown.cause.label.to_string()),
        definitions,
    }
}

fn add_values(observed: &ObservedPlace, expression: &mut SeenExpression, state: &RunState) {
    expression.has_more |= observed.has_more;
    for one in &observed.values {
        let seen = seen_value(one, observed.place.text(), state);
        let is_same = |other: &SeenValue| {
            (&other.value, &other.doubt, &other.definitions) == (&seen.value, &seen.doubt, &seen.definitions)
        };
        let position = expression.values.iter().position(is_same).unwrap_or(expression.values.len());
        if position == expression.values.len() {
            expression.values.push(seen);
        }
        let (hosts, host) = (&mut expression.values[position].hosts, state.host_name(one.host).to_string());
        if !hosts.contains(&host) {
            hosts.push(host);
        }
    }
}

impl Check for Watcher {
    fn singles_out(&self, host: HostId, _: &RunState) -> bool {
        self.witness.hosts.contains(&host)
    }

    fn see(&mut self, event: &Event<'_>, _: &mut Findings) -> Result<()> {
        match *event {
            Event::Starting(at) => {
                let is_unlogged = at.view.aside(|| at.step.flag(at.view, Key::NoLog));
                self.witness.is_unlogged.set(is_unlogged);
                if let Some(link) = at.step.frame.links().next() {
                    self.note_link(&link.span, &link.target, &at.view.state);
                }
            }
            Event::Reached(at) => {
                self.note_visit(&at.step.task.span.file.path, at);
                // It may hang on the loop's item.
                self.witness.is_unlogged.set(at.view.aside(|| at.step.flag(at.view, Key::NoLog)));
            }
            Event::Called { at, call } if let Some(file) = call.output.as_ref().and_then(|it| it.template.as_ref()) => {
                self.note_visit(file, at);
                self.note_link(&at.step.task.span, file, &at.view.state);
            }
            Event::PlayEnded { state, stack, hosts } => {
                for host in hosts.iter().filter(|host| self.witness.hosts.contains(host)) {
                    self.evaluate_variables(state, stack, *host);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn finish(&mut self, ending: &Ending<'_>, _: &mut Findings, report: &mut Report) -> Result<()> {
        let mut by_span: IndexMap<Span, SeenExpression> = IndexMap::new();
        for observed in self.witness.places.take().into_values() {
            let Some(span) = observed.place.span() else { continue };
            let place = location(&span, ending.state.files());
            let expression = by_span.entry(span).or_insert(SeenExpression { place, ..SeenExpression::default() });
            add_values(&observed, expression, ending.state);
        }
        for (span, expression) in by_span {
            if let Some(outline) = self.outlines.get_mut(&span.file.path) {
                outline.expressions.push(expression);
            }
        }
        report.outline = self.outlines.drain(..).map(|(_, outline)| outline).collect();
        Ok(())
    }
}
