//! The page's data and logic. Nothing here touches the browser, so it is tested natively.

pub mod ansi;
pub mod history;
pub mod patch;
mod project;
pub mod questions;
pub mod secrets;
pub mod share;

use std::ops::Deref;
use std::rc::Rc;

use kjinja_engine::Finding;
pub use project::{EditedProject, FileChanges, FileList, Work, is_inside};

/// Large data that is equal only to itself, so that a view sees at once whether it has changed.
#[derive(Debug, Default)]
pub struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }

    /// Copies the data first if a view still holds it.
    pub fn change(&mut self) -> &mut T
    where
        T: Clone,
    {
        Rc::make_mut(&mut self.0)
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

/// Why there is no report.
#[derive(Clone, Debug)]
pub enum NoReport {
    /// The input cannot be run.
    Refused(Box<Finding>),
    /// The engine trapped.
    Crashed(String),
}

impl std::fmt::Display for NoReport {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Refused(finding) => f.write_str(&finding.message),
            Self::Crashed(cause) => write!(f, "The engine stopped ({cause}). Your files are intact."),
        }
    }
}
