//! Orders version numbers by the four schemes that Ansible knows.

use std::cmp::Ordering;

use kjinja_core::source::{Budget, Error, ErrorKind, Result};
use kjinja_core::value::Value;
use num_bigint::{BigInt, BigUint};

use super::regex::{Anchor, Options, Regex};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scheme {
    Loose,
    Strict,
    Semantic,
    Pep440,
}

/// A version is a row of these. Only the loose scheme refuses to order a number against a word.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum VersionPart<'a> {
    First,
    Number(BigUint),
    Word(&'a str),
    Row(Vec<VersionPart<'a>>),
    Last,
}

fn part(text: &str) -> VersionPart<'_> {
    let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
    text.parse().ok().filter(|_| is_number).map_or(VersionPart::Word(text), VersionPart::Number)
}

/// Runs of digits, of small letters, and of anything else but dots.
fn loose(text: &str) -> Vec<VersionPart<'_>> {
    let class = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_lowercase());
    let runs = text.split('.').flat_map(|piece| piece.as_bytes().chunk_by(move |a, b| class(a) == class(b)));
    runs.filter_map(|run| std::str::from_utf8(run).ok()).map(part).collect()
}

impl Scheme {
    /// A value that sorts as a loose version does.
    pub fn loose_key(text: &str) -> Value {
        let parts = loose(text).into_iter().filter_map(|part| match part {
            VersionPart::Number(number) => Some(Value::from(BigInt::from(number))),
            VersionPart::Word(word) => Some(word.into()),
            _ => None,
        });
        parts.collect()
    }

    pub fn compare(self, left: &str, right: &str, budget: &Budget) -> Result<Ordering> {
        budget.integer_bits(left.len().max(right.len()))?;
        if self == Self::Pep440 {
            return Ok(self
                .parts(&left.trim().to_lowercase(), budget)?
                .cmp(&self.parts(&right.trim().to_lowercase(), budget)?));
        }
        let (ours, theirs) = (self.parts(left, budget)?, self.parts(right, budget)?);
        match ours.iter().zip(&theirs).find(|(a, b)| a != b) {
            Some((VersionPart::Number(_), VersionPart::Word(_)) | (VersionPart::Word(_), VersionPart::Number(_))) => {
                let message = "these versions cannot be compared: one has a number where the other has letters";
                let error = Error::new(ErrorKind::Value, message).about(&[left, right].into_iter().collect());
                let one_has_prefix = left.starts_with('v') != right.starts_with('v');
                Err(if one_has_prefix { error.help("write both with a leading `v`, or neither") } else { error })
            }
            _ => Ok(ours.cmp(&theirs)),
        }
    }

    fn parts<'a>(self, text: &'a str, budget: &'a Budget) -> Result<Vec<VersionPart<'a>>> {
        let (pattern, example) = match self {
            Self::Loose => return Ok(loose(text)),
            Self::Strict => (r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?\n?", "strict version, such as 1.2 or 1.2.3b1"),
            Self::Semantic => (
                r"(0|[1-9]\d*)\.(0|[1-9]\d*)\.(0|[1-9]\d*)(?:-([\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*))?(?:\+[\da-zA-Z-]+(?:\.[\da-zA-Z-]+)*)?\n?",
                "semantic version, such as 1.2.3 or 1.2.3-rc.1",
            ),
            Self::Pep440 => (
                r"(?x) v? (?:(\d+)!)? (\d+(?:\.\d+)*)
                (?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(\d+)?)?
                (-(\d+)|[-_.]?(?:post|rev|r)[-_.]?(\d+)?)?
                ([-_.]?dev[-_.]?(\d+)?)?
                (?:\+([a-z\d]+(?:[-_.][a-z\d]+)*))?",
                "PEP 440 version, such as 1.2 or 1.2rc1",
            ),
        };
        let refuse = || Error::new(ErrorKind::Value, format!("this is not a {example}")).about(&text.into());
        let whole = Options { anchor: Anchor::Whole, ..Options::default() };
        let groups = Regex::new(pattern, text, whole, budget)?.first()?.ok_or_else(refuse)?;
        let group = |index| groups.get(index).map(|group| group.as_str());
        let number = |index| part(group(index).unwrap_or("0"));
        let stage = match self {
            Self::Pep440 => return Ok(pep440(group)),
            Self::Strict => group(4).map(|letter| vec![VersionPart::Word(letter), number(5)]),
            _ => group(4).map(|words| words.split('.').map(part).collect()),
        };
        Ok(vec![number(1), number(2), number(3), stage.map_or(VersionPart::Last, VersionPart::Row)])
    }
}

fn pep440<'a>(group: impl Fn(usize) -> Option<&'a str>) -> Vec<VersionPart<'a>> {
    let number = |text: Option<&'a str>| part(text.unwrap_or("0"));
    let mut release: Vec<_> = group(2).unwrap_or("0").split('.').map(part).collect();
    while release.pop_if(|last| *last == part("0")).is_some() {}
    let (post, development) = (group(5).map(|_| number(group(6).or(group(7)))), group(8).map(|_| number(group(9))));
    let stage = match group(3) {
        Some(word) => {
            let letter = if word.starts_with(['a', 'b']) { &word[..1] } else { "rc" };
            VersionPart::Row(vec![VersionPart::Word(letter), number(group(4))])
        }
        None if post.is_none() && development.is_some() => VersionPart::First,
        None => VersionPart::Last,
    };
    // In a local label, numbers come after words.
    let label = group(10).into_iter().flat_map(|label| label.split(['-', '_', '.'])).map(|piece| match part(piece) {
        VersionPart::Word(word) => VersionPart::Word(word),
        number => VersionPart::Row(vec![number]),
    });
    let ends = [
        post.unwrap_or(VersionPart::First),
        development.unwrap_or(VersionPart::Last),
        VersionPart::Row(label.collect()),
    ];
    [number(group(1)), VersionPart::Row(release), stage].into_iter().chain(ends).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_orders_its_versions() {
        for (scheme, ascending) in [
            (Scheme::Loose, "1 1.0 1.0rc1 1.9 1.10"),
            (Scheme::Strict, "1.0a2 1.0b1 1.0 1.0.1"),
            (Scheme::Semantic, "1.0.0-2 1.0.0-alpha 1.0.0-alpha.1 1.0.0-rc.9 1.0.0-rc.10 1.0.0"),
            (Scheme::Pep440, "1.dev1 1a1.dev1 1alpha1 1b1 1c1 1RC2 1.0 1+a 1+1 1.post1.dev1 1-1 v1.1 1!0"),
        ] {
            let versions: Vec<_> = ascending.split(' ').collect();
            for pair in versions.windows(2) {
                assert_eq!(scheme.compare(pair[0], pair[1], &Budget::default()).unwrap(), Ordering::Less, "{pair:?}");
            }
        }
    }
}
