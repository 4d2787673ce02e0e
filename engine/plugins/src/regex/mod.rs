//! Python's regular expressions, on `fancy_regex`.
//!
//! Compiling costs far more than matching, so each pattern is compiled once for each thread, and in the cheapest
//! form that is right for the text at hand.

mod reach;
mod replacement;
mod translate;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use fancy_regex::{CompileError, RegexBuilder, RegexInput};
use kjinja_core::source::{Budget, Error, ErrorKind, Result};
use reach::Reach;
pub use replacement::Replacement;
use rustc_hash::FxHashMap;
use translate::{PatternFlags, translate};

pub type Groups<'t> = fancy_regex::Captures<'t, str>;

/// Past this many patterns the cache starts afresh: a loop may build a new one for each item.
const CACHE_SIZE: usize = 512;

/// The bytes that a compiled pattern is allowed, at each attempt.
const PROGRAM_SIZES: [usize; 3] = [64 << 10, 1 << 20, 10 << 20];

/// Of so many searches in one text, one is measured.
const SEARCHES_PER_SAMPLE: usize = 251;

/// A pattern, its form, and the limit on backtracking.
type CacheKey = (String, PatternFlags, Anchor, u64);

thread_local! {
    static CACHE: RefCell<FxHashMap<CacheKey, Rc<Compiled>>> = RefCell::default();
}

/// Where a match must lie: Python's `search`, `match` and `fullmatch`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Anchor {
    #[default]
    Anywhere,
    Start,
    Whole,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Options {
    pub ignore_case: bool,
    pub multiline: bool,
    pub anchor: Anchor,
}

struct Compiled {
    regex: fancy_regex::Regex,
    /// The same pattern, but never matching nothing. `None` if it cannot match more.
    not_empty: OnceCell<Option<fancy_regex::Regex>>,
}

/// A pattern, ready for one text.
pub struct Regex<'a> {
    compiled: Rc<Compiled>,
    text: &'a str,
    budget: &'a Budget,
    searches: Cell<usize>,
    reach: RefCell<Option<Option<Reach>>>,
}

/// Whether `pattern` matches `text`.
pub fn is_match(pattern: &str, text: &str, options: Options, budget: &Budget) -> Result<bool> {
    let regex = Regex::new(pattern, text, options, budget)?;
    regex.within_limit(regex.compiled.regex.is_match(text))
}

/// Python's `re.escape`.
pub fn escape(text: &str) -> String {
    escape_characters(text, "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c")
}

/// Puts a backslash before each of the `special` characters.
pub fn escape_characters(text: &str, special: &str) -> String {
    text.chars().flat_map(|c| special.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

fn builder(source: &str, budget: &Budget) -> RegexBuilder {
    let mut builder = RegexBuilder::new(source);
    builder.backtrack_limit(budget.limits.regex_steps.try_into().unwrap_or(usize::MAX));
    builder
}

fn compile(pattern: &str, mode: PatternFlags, anchor: Anchor, budget: &Budget) -> Result<Compiled> {
    let refuse = |reason: &str| {
        Error::new(ErrorKind::Value, format!("the regular expression is not valid: {reason}")).about(&pattern.into())
    };
    budget.spend(pattern.len())?;
    let source = translate(pattern, mode).map_err(refuse)?;
    let source = match anchor {
        Anchor::Anywhere => source,
        Anchor::Start => format!(r"\A(?:{source})"),
        Anchor::Whole => format!(r"\A(?:{source})\z"),
    };
    // Counted repeats make a large program of a short pattern, and only an attempt tells its size.
    for bytes in PROGRAM_SIZES {
        budget.spend_on_text(bytes)?;
        match builder(&source, budget).delegate_size_limit(bytes).build() {
            Ok(regex) => return Ok(Compiled { regex, not_empty: OnceCell::new() }),
            Err(error) if is_too_large(&error) => {}
            Err(_) => break,
        }
    }
    Err(refuse("a group, reference or repeat cannot be compiled"))
}

fn is_too_large(error: &fancy_regex::Error) -> bool {
    let fancy_regex::Error::CompileError(error) = error else { return false };
    matches!(&**error, CompileError::InnerError(inner) if inner.size_limit().is_some())
}

impl<'a> Regex<'a> {
    pub fn new(pattern: &str, text: &'a str, options: Options, budget: &'a Budget) -> Result<Self> {
        budget.spend_on_text(text.len())?;
        let mode = PatternFlags {
            ignore_case: options.ignore_case,
            multiline: options.multiline,
            verbose: false,
            ascii: text.is_ascii(),
            ends_in_newline: text.ends_with('\n') && pattern.contains('$'),
        };
        let key = (pattern.to_owned(), mode, options.anchor, budget.limits.regex_steps);
        let compiled = CACHE.with_borrow_mut(|cache| {
            if let Some(compiled) = cache.get(&key) {
                return Ok(compiled.clone());
            }
            if cache.len() >= CACHE_SIZE {
                cache.clear();
            }
            let compiled = Rc::new(compile(pattern, mode, options.anchor, budget)?);
            cache.insert(key, compiled.clone());
            Ok::<_, Error>(compiled)
        })?;
        Ok(Self { compiled, text, budget, searches: Cell::new(0), reach: RefCell::default() })
    }

    /// Not counting the whole match.
    pub fn group_count(&self) -> usize {
        self.compiled.regex.captures_len() - 1
    }

    /// The group that has this name or number.
    pub fn group_index(&self, name: &str) -> Option<usize> {
        match name.parse() {
            Ok(index) => (index <= self.group_count()).then_some(index),
            Err(_) => self.compiled.regex.capture_names().position(|group| group == Some(name)),
        }
    }

    fn within_limit<T: Default>(&self, outcome: fancy_regex::Result<T>) -> Result<T> {
        outcome.or_else(|_| self.budget.regex_steps(usize::MAX).map(|()| T::default()))
    }

    pub fn first(&self) -> Result<Option<Groups<'a>>> {
        self.search_from(0)
    }

    fn search_from(&self, start: usize) -> Result<Option<Groups<'a>>> {
        self.within_limit(self.compiled.regex.captures_from_pos(self.text, start))
    }

    fn spend_on_search(&self, start: usize) -> Result<()> {
        self.searches.set(self.searches.get() + 1);
        if !self.searches.get().is_multiple_of(SEARCHES_PER_SAMPLE) {
            return Ok(());
        }
        let mut reach = self.reach.borrow_mut();
        let Some(reach) = reach.get_or_insert_with(|| Reach::of(self.compiled.regex.as_str())) else { return Ok(()) };
        // One long way to a match says nothing of the other searches, and is counted with the text.
        let end = self.search_from(start)?.map_or(self.text.len(), |groups| span(&groups).end);
        let beyond = (start + reach.bytes_from(self.text, start)).saturating_sub(end);
        self.budget.spend_on_text(beyond.saturating_mul(SEARCHES_PER_SAMPLE))
    }

    /// As in Python, an empty match may follow another match, and a longer one may start where an empty one did.
    pub fn after(&self, previous: &Groups) -> Result<Option<Groups<'a>>> {
        self.budget.spend(1)?;
        let range = span(previous);
        self.spend_on_search(range.end)?;
        if !range.is_empty() {
            return self.search_from(range.end);
        }
        let Some(next) = self.text[range.end..].chars().next() else { return Ok(None) };
        let build = || builder(self.compiled.regex.as_str(), self.budget).find_not_empty(true).build().ok();
        if let Some(not_empty) = self.compiled.not_empty.get_or_init(build) {
            let here = RegexInput::new(self.text).from_pos(range.end).anchored(true);
            if let Some(groups) = self.within_limit(not_empty.captures_input(here))? {
                return Ok(Some(groups));
            }
        }
        self.search_from(range.end + next.len_utf8())
    }

    /// Replaces the first `limit` matches, and counts them.
    pub fn replace(&self, replacement: &Replacement, limit: usize) -> Result<(String, usize)> {
        let (mut out, mut copied, mut count) = (String::new(), 0, 0);
        let mut found = self.first()?;
        while let Some(groups) = found.filter(|_| count < limit) {
            let (range, length) = (span(&groups), replacement.length(&groups));
            self.budget.text_size(out.len().saturating_add(length))?;
            self.budget.spend_on_text(length)?;
            out.push_str(&self.text[copied..range.start]);
            replacement.write(&groups, &mut out);
            (copied, count) = (range.end, count + 1);
            found = self.after(&groups)?;
        }
        out.push_str(&self.text[copied..]);
        Ok((out, count))
    }
}

fn span(groups: &Groups) -> std::ops::Range<usize> {
    groups.get(0).map_or(0..0, |whole| whole.range())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(text: &str, pattern: &str, replacement: &str) -> Result<String> {
        let budget = Budget::default();
        let regex = Regex::new(pattern, text, Options::default(), &budget)?;
        Ok(regex.replace(&Replacement::parse(replacement, &regex)?, usize::MAX)?.0)
    }

    #[test]
    fn replacing_agrees_with_python() {
        for (text, pattern, replacement, expected) in [
            ("ab", "(.*)", r"<\1>", "<ab><>"),
            ("ab", "|a", "-", "---b-"),
            ("a\n", "$", "!", "a!\n!"),
            ("a{b}", "{b}", r"\.", r"a\."),
            ("a&[~", "[[&&~~]", "", "a"),
            ("é1", r"\w", "x", "xx"),
            ("é1", r"(?a)\w", "x", "éx"),
            ("a<b", r"\<", r"\101", "aAb"),
            ("aab", "(?x) (?P<c>a) (?P=c) # twice", r"\g<c>", "ab"),
            ("Ab\nB", "(?i:a)b(?m:$)", "", "\nB"),
        ] {
            assert_eq!(replace(text, pattern, replacement).unwrap(), expected, "{pattern}");
        }
    }

    #[test]
    fn what_python_refuses_is_refused() {
        for pattern in ["*a", "a**", "(?<n>a)", r"\h", "[b-a]", r"[\w-a]", "(", ")", r"\1", "a{2,1}", "[a", "\\"] {
            assert_eq!(replace("a", pattern, "").unwrap_err().kind, ErrorKind::Value, "{pattern}");
        }
    }

    #[test]
    fn runaway_backtracking_meets_the_limit() {
        assert!(replace(&"a".repeat(60), r"(a|aa)+\1(?=b)", "").unwrap_err().is_fatal());
    }
}
