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
    /// Each finding and those under its `also`, in the order that `separate_findings` gives them.
    #[doc(hidden)]
    pub fn separate(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().flat_map(|finding| std::iter::once(finding).chain(&finding.also))
    }

    /// The findings that are shown in full, and not only counted.
    #[doc(hidden)]
    pub fn shown_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|finding| !finding.folded)
    }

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
            // Advice on a value holds wherever that value breaks.
            finding.help = finding.help.or_else(|| group.iter().find_map(|other| other.help.clone()));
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
