//! Why kjinja could not do the job. It is a finding, so it prints like one.

use std::io;

use crate::{Excerpt, Finding, Refusal};

pub type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Debug)]
pub struct Failure(pub Box<Finding>);

impl Failure {
    pub fn new(message: impl Into<String>) -> Self {
        let mut finding = Finding::default();
        finding.rule = "usage".into();
        finding.message = message.into();
        Self(Box::new(finding))
    }

    /// ``cannot VERB `PATH`: CAUSE``
    pub fn io(verb: &str, path: &str, error: &io::Error) -> Self {
        Self::new(format!("cannot {verb} `{path}`: {error}"))
    }

    /// A name that is not among the known ones. Suggests the nearest, else lists them.
    pub fn unknown<'a>(noun: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const CLOSE_ENOUGH: f64 = 0.8;
        let known: Vec<_> = known.into_iter().collect();
        let scored = known.iter().map(|candidate| (strsim::jaro_winkler(name, candidate), candidate));
        let help = match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((score, nearest)) if score >= CLOSE_ENOUGH => format!("did you mean `{nearest}`?"),
            Some(_) => format!("choose one of: {}", known.join(", ")),
            None => format!("there is no {noun} to choose from"),
        };
        Self::new(format!("there is no {noun} `{name}`")).help(help)
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub fn at(mut self, excerpt: Excerpt) -> Self {
        self.0.place = excerpt.place.clone();
        self.0.excerpts = vec![excerpt];
        self
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.finding)
    }
}

impl From<Failure> for Refusal {
    fn from(failure: Failure) -> Self {
        Self::from(*failure.0)
    }
}
