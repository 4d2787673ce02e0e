//! What a program would say against a file.

use std::ops::Range;

use crate::document::Field;

/// What the program does about a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reaction {
    /// It goes on without the setting.
    Ignores,
    /// It would stop, unless it is of a version or has a setting that kjinja cannot see.
    MayRefuse,
    /// It stops, or rejects the whole document.
    Refuses,
}

/// What sort of fault it is. How a file is used can make some sorts harmless.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Value,
    UnknownField,
    /// Something that must be there is not.
    Absence,
    /// Two of a cluster's networks share addresses.
    Overlap,
}

#[derive(Clone, Debug)]
pub struct Complaint {
    /// As a sentence names it: "the kubelet", "containerd".
    pub program: &'static str,
    pub reaction: Reaction,
    pub fault: FaultKind,
    /// Which of a file's documents it is in: "Deployment `shop`".
    pub object: Option<String>,
    /// The field: `spec.ports[0].name`. Empty if the fault is in the file as a whole.
    pub path: String,
    /// Bytes of the rendered text.
    pub place: Range<usize>,
    /// What is wrong. It follows the path in a sentence: "is 70000, but a port is from 1 to 65535".
    pub message: String,
    pub help: Option<String>,
    /// Other bytes of the rendered text that have a part in the fault, each with what to say there.
    pub related: Vec<(Range<usize>, String)>,
}

impl Complaint {
    /// Whether its help gives the name that was likely meant.
    pub fn is_misspelling(&self) -> bool {
        self.help.as_ref().is_some_and(|help| help.starts_with("did you mean"))
    }

    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Shows another field that has a part in the fault.
    pub fn beside(&mut self, other: Field<'_>, label: &str) -> &mut Self {
        self.related.push((other.place(), label.to_owned()));
        self
    }

    /// The path and the message.
    pub fn sentence(&self) -> String {
        if self.path.is_empty() {
            return self.message.clone();
        }
        format!("`{}` {}", self.path, self.message)
    }
}

/// Collects what one program would say.
#[derive(Debug)]
pub struct Complaints {
    program: &'static str,
    list: Vec<Complaint>,
}

impl Complaints {
    pub fn new(program: &'static str) -> Self {
        Self { program, list: Vec::new() }
    }

    /// The program refuses a field's value, or its absence.
    pub fn refuse(&mut self, field: Field<'_>, message: impl Into<String>) -> &mut Complaint {
        let complaint = self.add(Reaction::Refuses, field.path(), field.place(), message.into());
        if field.is_missing() {
            complaint.fault = FaultKind::Absence;
        }
        complaint
    }

    /// The program ignores a field's value.
    pub fn ignore(&mut self, field: Field<'_>, message: impl Into<String>) -> &mut Complaint {
        self.add(Reaction::Ignores, field.path(), field.place(), message.into())
    }

    /// The fault is in a field's name, whatever its value is.
    pub fn against_key(&mut self, reaction: Reaction, field: Field<'_>, message: impl Into<String>) -> &mut Complaint {
        self.add(reaction, field.path(), field.key_place(), message.into())
    }

    /// For a format that has no tree.
    pub fn add(&mut self, reaction: Reaction, path: String, place: Range<usize>, message: String) -> &mut Complaint {
        let program = self.program;
        self.list.push_mut(Complaint {
            program,
            reaction,
            fault: FaultKind::Value,
            object: None,
            path,
            place,
            message,
            help: None,
            related: Vec::new(),
        })
    }

    pub fn push(&mut self, complaint: Complaint) {
        self.list.push(complaint);
    }

    /// Takes over what another program says.
    pub fn absorb(&mut self, other: Self) {
        self.list.extend(other.list);
    }

    pub fn at_most(mut self, strongest: Reaction) -> Self {
        for complaint in &mut self.list {
            complaint.reaction = complaint.reaction.min(strongest);
        }
        self
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn into_vec(self) -> Vec<Complaint> {
        self.list
    }
}
