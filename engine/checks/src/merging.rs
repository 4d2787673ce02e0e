//! Makes one finding of all that one value of the user's breaks.
//!
//! Each place keeps its whole finding under `also`, so baselines and ignore comments can still judge them one by one.

use std::cmp::Reverse;

use indexmap::IndexMap;

use crate::report::{Finding, Report, VariablePlace};

#[derive(PartialEq, Eq, Hash)]
enum MergeKey {
    Cause(String, usize, String, Option<String>),
    /// A finding without a cause, by its position.
    Alone(usize),
}

impl Report {
    /// Puts the findings that share a cause under the first of the most severe ones.
    #[doc(hidden)]
    pub fn merge_findings(&mut self) {
        self.separate_findings();
        let mut groups: IndexMap<MergeKey, Vec<Finding>> = IndexMap::new();
        for (position, finding) in std::mem::take(&mut self.findings).into_iter().enumerate() {
            let key = match finding.cause.clone() {
                Some(VariablePlace { variable, part, place }) => {
                    MergeKey::Cause(place.file, place.line, variable, part)
                }
                None => MergeKey::Alone(position),
            };
            groups.entry(key).or_default().push(finding);
        }
        for mut group in groups.into_values() {
            let leading = (0..group.len()).min_by_key(|index| Reverse(group[*index].severity)).unwrap_or(0);
            let mut finding = group.remove(leading);
            finding.also = group;
            self.findings.push(finding);
        }
    }

    /// Gives each place that breaks a finding of its own again.
    #[doc(hidden)]
    pub fn separate_findings(&mut self) {
        for mut finding in std::mem::take(&mut self.findings) {
            let also = std::mem::take(&mut finding.also);
            self.findings.push(finding);
            self.findings.extend(also);
        }
    }
}
