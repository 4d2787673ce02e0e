//! A set of names that is cheap to copy and to join, as each proposal holds hundreds.

use std::cmp::Ordering;
use std::ops::BitOr;
use std::sync::Arc;

use kjinja_core::source::sorted_set;
use serde::{Deserialize, Serialize};

/// The variables, facts and groups that something depends on, in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Vec<String>", into = "Vec<String>")]
pub(super) struct Names(Vec<Arc<str>>);

impl Names {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    fn position(&self, name: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|own| (**own).cmp(name))
    }

    pub fn contains(&self, name: &str) -> bool {
        self.position(name).is_ok()
    }

    pub fn insert(&mut self, name: impl AsRef<str>) {
        if let Err(at) = self.position(name.as_ref()) {
            self.0.insert(at, name.as_ref().into());
        }
    }

    pub fn extend(&mut self, names: impl IntoIterator<Item = impl AsRef<str>>) {
        names.into_iter().for_each(|name| self.insert(name));
    }

    pub fn iter(&self) -> <&Self as IntoIterator>::IntoIter {
        self.into_iter()
    }
}

impl<'a> IntoIterator for &'a Names {
    type Item = &'a str;
    type IntoIter = std::iter::Map<std::slice::Iter<'a, Arc<str>>, fn(&Arc<str>) -> &str>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter().map(|name| name)
    }
}

impl<T: AsRef<str>> FromIterator<T> for Names {
    fn from_iter<I: IntoIterator<Item = T>>(names: I) -> Self {
        Self(sorted_set(names.into_iter().map(|name| name.as_ref().into())))
    }
}

impl BitOr for &Names {
    type Output = Names;

    fn bitor(self, other: Self) -> Names {
        let mut all = Vec::with_capacity(self.len() + other.len());
        let (mut left, mut right) = (&self.0[..], &other.0[..]);
        while let ([a, ..], [b, ..]) = (left, right) {
            let order = a.cmp(b);
            all.push(if order == Ordering::Greater { b.clone() } else { a.clone() });
            left = &left[usize::from(order.is_le())..];
            right = &right[usize::from(order.is_ge())..];
        }
        all.extend(left.iter().chain(right).cloned());
        Names(all)
    }
}

impl From<Vec<String>> for Names {
    fn from(names: Vec<String>) -> Self {
        names.into_iter().collect()
    }
}

impl From<Names> for Vec<String> {
    fn from(names: Names) -> Self {
        names.iter().map(str::to_owned).collect()
    }
}

#[cfg(test)]
#[test]
fn a_union_has_each_name_once_and_in_order() {
    let (left, right) = (Names::from_iter(["d", "a", "b", "a"]), Names::from_iter(["e", "b", "c"]));
    assert_eq!(Vec::from(&left | &right), ["a", "b", "c", "d", "e"]);
    assert!(left.contains("d") && !left.contains("c"));
}
