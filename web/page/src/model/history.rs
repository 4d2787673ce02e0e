//! Every change to the project's files, by hand or by a control, so that it can be undone.

use super::{EditedProject, FileChanges};

const MOST_STEPS: usize = 200;
/// Typing in one file counts as one step until it pauses for this long and goes on in another line.
const PAUSE_MS: f64 = 3000.0;

/// Where and when the user last typed.
#[derive(Clone)]
struct LastTyping {
    path: String,
    line: usize,
    time_ms: f64,
}

#[derive(Clone, Default)]
pub struct History {
    /// For each step, the changes that take it back.
    done: Vec<FileChanges>,
    undone: Vec<FileChanges>,
    typing: Option<LastTyping>,
}

fn inverse(project: &EditedProject, changes: &FileChanges) -> FileChanges {
    changes.iter().map(|(path, _)| (path.clone(), project.content(path).map(<[u8]>::to_vec))).collect()
}

impl History {
    /// Takes changes that are about to be made.
    pub fn note(&mut self, project: &EditedProject, changes: &FileChanges) {
        self.typing = None;
        self.undone.clear();
        if self.done.len() == MOST_STEPS {
            self.done.remove(0);
        }
        self.done.push(inverse(project, changes));
    }

    /// Takes changes that complete the last step.
    pub fn extend_step(&mut self, project: &EditedProject, changes: &FileChanges) {
        let Some(step) = self.done.last_mut() else { return self.note(project, changes) };
        let mut further = inverse(project, changes);
        further.retain(|(path, _)| step.iter().all(|(known, _)| known != path));
        step.extend(further);
    }

    /// A pause in the middle of a line ends no step, so a half-typed value is never what a step goes back to.
    pub fn note_typing(&mut self, project: &EditedProject, path: &str, text: &str, time_ms: f64) {
        let old = project.text(path).unwrap_or_default();
        let line = old.lines().zip(text.lines()).take_while(|(old, new)| old == new).count();
        let goes_on = |last: &LastTyping| last.path == path && (last.line == line || time_ms - last.time_ms < PAUSE_MS);
        if !self.typing.as_ref().is_some_and(goes_on) {
            self.note(project, &vec![(path.to_owned(), None)]);
        }
        self.typing = Some(LastTyping { path: path.to_owned(), line, time_ms });
    }

    /// The changes that take the last step back.
    pub fn last_step(&self) -> Option<&FileChanges> {
        self.done.last()
    }

    pub fn can_redo(&self) -> bool {
        !self.undone.is_empty()
    }

    /// Gives the changes to make.
    pub fn undo(&mut self, project: &EditedProject) -> Option<FileChanges> {
        self.typing = None;
        let changes = self.done.pop()?;
        self.undone.push(inverse(project, &changes));
        Some(changes)
    }

    pub fn redo(&mut self, project: &EditedProject) -> Option<FileChanges> {
        self.typing = None;
        let changes = self.undone.pop()?;
        self.done.push(inverse(project, &changes));
        Some(changes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_ends_at_a_pause_only_once_typing_leaves_its_line() {
        let mut project = EditedProject::example("demo", [("a", "port: 80\nname: x\n")]);
        let mut history = History::default();
        for (text, time_ms) in
            [("port: 9\nname: x\n", 0.0), ("port: 9090\nname: x\n", 9e3), ("port: 9090\nname: y\n", 2e4)]
        {
            history.note_typing(&project, "a", text, time_ms);
            project.set("a", Some(text.into()));
        }
        let mut undone =
            || history.undo(&project).map(|changes| String::from_utf8(changes[0].1.clone().unwrap()).unwrap());
        assert_eq!(undone().unwrap(), "port: 9090\nname: x\n");
        assert_eq!(undone().unwrap(), "port: 80\nname: x\n");
        assert_eq!(undone(), None);
    }
}
