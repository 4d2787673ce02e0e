//! Ansible templates the variables that say how to reach a host for each task, even one that never connects.

use kjinja_core::source::Result;
use kjinja_core::value::{Name, Value};
use kjinja_project::playbooks::Shape;

use super::arguments::check_shape;
use super::task::Execution;

impl Execution<'_, '_> {
    /// Where the host goes on after a failure, so does the task: otherwise this one mistake would hide every other.
    pub(super) fn check_connection(&mut self) -> Result<()> {
        let goes_on = !self.runner.store.mode.stops_at_failure;
        let is_like_the_others = self.step.task.keywords.vars.is_none() && self.view.doubts().is_none();
        if self.delegate.is_some() {
            return Ok(());
        }
        if goes_on && is_like_the_others {
            let was_connected = !self.runner.play.connected.insert(self.host);
            self.outcome.traces.was_connected.get_or_insert(was_connected);
            if was_connected {
                return Ok(());
            }
        }
        let mut settings = self.view.store.connection.settings.iter();
        match settings.try_for_each(|it| it.names.iter().try_for_each(|name| self.check_variable(*name, it.shape))) {
            Err(error) if goes_on && !error.ends_the_job() => self.runner.report_failure(self.at(), &error).map(drop),
            outcome => outcome,
        }
    }

    fn check_variable(&self, name: Name, shape: Shape) -> Result<()> {
        let Some(write) = self.view.winner_for_locality(name) else { return Ok(()) };
        // Any text will do for an address or a user. For the others it matters which one it is.
        if shape != Shape::Any || &*name.text() == "ansible_connection" {
            self.view.winner(name);
        }
        let value = match &write.definition.value {
            // A password that is read here is no reason to hide the task's arguments.
            Value::Pending(_) => self.view.aside(|| self.view.get(&name.text()))?.unwrap_or_default(),
            plain => plain.clone(),
        };
        let checked = value.defined().and_then(|value| check_shape(value, shape, &name.text(), self.runner.dialect()));
        let checked = checked.and_then(|()| match &*name.text() {
            "ansible_connection" => self.runner.project.check_plugin_name("connection", &value),
            _ => Ok(()),
        });
        checked.map_err(|error| write.definition.span.iter().fold(error, |error, span| error.at(span)))
    }
}
