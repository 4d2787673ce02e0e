//! Compares two texts line by line.

use similar::algorithms::{Capture, Compact, Replace, myers};
use similar::udiff::UnifiedHunkHeader;
use similar::{Change, ChangeTag, DiffOp, DiffableStr};

/// `similar`'s own `TextDiff` would bring all of its algorithms into the playground's download.
pub struct LineDiff<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
    steps: Vec<DiffOp>,
}

impl<'a> LineDiff<'a> {
    pub fn of(old: &'a str, new: &'a str) -> Self {
        let (old, new) = (old.tokenize_lines(), new.tokenize_lines());
        let mut steps = Compact::new(Replace::new(Capture::new()), &old, &new);
        // This search is bounded. On a hard pair it is still right, but may be longer than it need be.
        let Ok(()) = myers::diff(&mut steps, &old, 0..old.len(), &new, 0..new.len());
        Self { steps: steps.into_inner().into_inner().into_ops(), old, new }
    }

    /// The steps that are near one another, with so many equal lines around them.
    pub fn hunks(&self, context: usize) -> Vec<Vec<DiffOp>> {
        similar::group_diff_ops(self.steps.clone(), context)
    }

    pub fn lines(&self, step: &DiffOp) -> Vec<Change<&'a str>> {
        step.iter_changes(&self.old, &self.new).collect()
    }

    pub fn unified(&self, context: usize) -> String {
        let mut text = String::new();
        for hunk in self.hunks(context) {
            text += &format!("{}\n", UnifiedHunkHeader::new(&hunk));
            for line in hunk.iter().flat_map(|step| self.lines(step)) {
                text += &format!("{}{}", line.tag(), line.value());
                if !line.value().ends_with_newline() {
                    text += "\n\\ No newline at end of file\n";
                }
            }
        }
        text
    }
}

/// The lines that go and come, each behind its sign.
pub fn edits(old: &str, new: &str) -> String {
    let diff = LineDiff::of(old, new);
    let changed = diff.steps.iter().flat_map(|step| diff.lines(step)).filter(|line| line.tag() != ChangeTag::Equal);
    changed.map(|line| format!("{}{}", line.tag(), line.value())).collect()
}

#[cfg(test)]
#[test]
fn a_unified_diff_is_that_of_the_library() {
    let numbers: String = (0..20).map(|number| format!("{number}\n")).collect();
    let changed = numbers.replace("\n3\n", "\nthree\r\n").replace("19\n", "19");
    for (old, new) in [(&*numbers, &*changed), ("", "a\n"), ("a", "a"), ("a\nb", "")] {
        let expected = similar::TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string();
        assert_eq!(LineDiff::of(old, new).unified(2), expected);
    }
}
