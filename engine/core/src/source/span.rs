//! Places in files, and in the templates that files hold.
//!
//! A template inside a YAML scalar is parsed from the scalar's value, whose offsets differ from the file's
//! (quotes, escapes, indentation). They are mapped back only when a finding is shown.

use std::any::Any;
use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::ops::Range;
use std::rc::Rc;

/// A text file, or text that stands for one, such as the value of `-e`.
pub struct File {
    /// Absolute, or a label for text that is no file.
    pub path: Rc<str>,
    pub text: Rc<str>,
    /// Decrypted from a vault: the text must not be shown.
    pub is_secret: bool,
    line_starts: OnceCell<Vec<u32>>,
}

impl File {
    pub fn new(path: &str, text: &str) -> Rc<Self> {
        Rc::new(Self { path: path.into(), text: text.into(), is_secret: false, line_starts: OnceCell::new() })
    }

    pub fn secret(path: &str, text: &str) -> Rc<Self> {
        Rc::new(Self { path: path.into(), text: text.into(), is_secret: true, line_starts: OnceCell::new() })
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at as u32 + 1)).collect()
        })
    }

    /// The line that holds a byte offset, counted from 1.
    pub fn line_of(&self, offset: usize) -> usize {
        self.line_starts().partition_point(|&start| start as usize <= offset)
    }

    /// The bytes of a line (counted from 1), without its line break.
    pub fn line_range(&self, line: usize) -> Range<usize> {
        let start = self.line_starts().get(line.saturating_sub(1)).map_or(self.text.len(), |&start| start as usize);
        let end = self.line_starts().get(line.max(1)).map_or(self.text.len(), |&next| next as usize);
        let text = &self.text[start..end];
        start..start + text.strip_suffix('\n').map_or(text, |line| line.strip_suffix('\r').unwrap_or(line)).len()
    }
}

/// A range of bytes in a file.
#[derive(Clone)]
pub struct Span {
    pub file: Rc<File>,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: &Rc<File>, range: Range<usize>) -> Self {
        let start = file.text.floor_char_boundary(range.start);
        let end = file.text.ceil_char_boundary(range.end.max(start));
        Self { file: file.clone(), start: start as u32, end: end as u32 }
    }

    pub fn whole(file: &Rc<File>) -> Self {
        Self::new(file, 0..file.text.len())
    }

    pub fn range(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    pub fn line(&self) -> usize {
        self.file.line_of(self.start as usize)
    }

    /// Counted in characters, from 1.
    pub fn column(&self) -> usize {
        self.file.text[self.file.line_range(self.line()).start..self.start as usize].chars().count() + 1
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        (self.start, self.end) == (other.start, other.end) && self.file.path == other.file.path
    }
}

impl Eq for Span {}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        // To hash the whole path would take far longer, and tell few more spans apart.
        (self.file.path.len(), self.start, self.end).hash(state);
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.path, self.line(), self.column())
    }
}

/// Text that may be parsed as Jinja: a scalar's value, part of one, or a whole template file.
pub struct Snippet {
    pub text: Rc<str>,
    /// The raw text in the file that `text` was read from. Text built during a run has none.
    pub span: Option<Span>,
    parsed: RefCell<Option<(u32, Rc<dyn Any>)>>,
}

impl Snippet {
    pub fn new(text: impl Into<Rc<str>>, span: Option<Span>) -> Rc<Self> {
        Rc::new(Self { text: text.into(), span, parsed: RefCell::new(None) })
    }

    /// Parses once: later calls with the same `settings` share the result.
    pub fn parsed<T: Any>(&self, settings: u32, parse: impl FnOnce() -> T) -> Rc<T> {
        if let Some((_, kept)) = self.parsed.borrow().as_ref().filter(|(key, _)| *key == settings)
            && let Ok(kept) = kept.clone().downcast()
        {
            return kept;
        }
        let fresh = Rc::new(parse());
        *self.parsed.borrow_mut() = Some((settings, fresh.clone()));
        fresh
    }

    pub fn place(self: &Rc<Self>, range: Range<usize>) -> Place {
        Place::InSnippet(self.clone(), range.start as u32, range.end as u32)
    }

    pub fn whole(self: &Rc<Self>) -> Place {
        self.place(0..self.text.len())
    }

    /// Where a range of `text` stands in the file. Visible characters keep their order there, so they are matched up.
    fn locate(&self, range: Range<usize>) -> Option<Span> {
        let span = self.span.as_ref()?;
        let (raw, base) = (span.text(), span.start as usize);
        if let Some(shift) = if *raw == *self.text { Some(0) } else { raw.find(&*self.text) } {
            return Some(Span::new(&span.file, base + shift + range.start..base + shift + range.end));
        }
        let mut cursor = if raw.starts_with(['|', '>']) { raw.find('\n').unwrap_or(0) } else { 0 };
        let mut start = None;
        for (offset, character) in self.text.char_indices().take_while(|(offset, _)| *offset < range.end) {
            if !character.is_ascii_graphic() {
                continue;
            }
            let Some(gap) = raw[cursor..].find(character) else { return Some(span.clone()) };
            if offset >= range.start {
                start.get_or_insert(cursor + gap);
            }
            cursor += gap + 1;
        }
        Some(Span::new(&span.file, base + start.unwrap_or(cursor)..base + cursor))
    }
}

impl fmt::Debug for Snippet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

/// What an error points at. Cheap to make; [`Place::span`] does the work.
#[derive(Clone, Debug)]
pub enum Place {
    InFile(Span),
    InSnippet(Rc<Snippet>, u32, u32),
}

impl Place {
    pub fn span(&self) -> Option<Span> {
        match self {
            Self::InFile(span) => Some(span.clone()),
            Self::InSnippet(snippet, start, end) => snippet.locate(*start as usize..*end as usize),
        }
    }

    /// The words at this place, as Jinja read them.
    pub fn text(&self) -> &str {
        match self {
            Self::InFile(span) => span.text(),
            Self::InSnippet(snippet, start, end) => snippet.text.get(*start as usize..*end as usize).unwrap_or(""),
        }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self::InFile(span)
    }
}

impl From<&Span> for Place {
    fn from(span: &Span) -> Self {
        Self::InFile(span.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn located(raw: &str, value: &str, word: &str) -> (usize, usize, String) {
        let file = File::new("/a.yml", raw);
        let at = value.find(word).unwrap();
        let span = Snippet::new(value, Some(Span::whole(&file))).place(at..at + word.len()).span().unwrap();
        (span.line(), span.column(), span.text().to_owned())
    }

    #[test]
    fn a_word_is_found_behind_quotes_escapes_and_indentation() {
        assert_eq!(located(r#""{{ a.b }}""#, "{{ a.b }}", "a.b"), (1, 5, "a.b".into()));
        assert_eq!(located(r#""\"x\" {{ a.b }}""#, r#""x" {{ a.b }}"#, "a.b"), (1, 11, "a.b".into()));
        assert_eq!(located(">-\n  {{ x -\n   a.b }}", "{{ x - a.b }}", "a.b"), (3, 4, "a.b".into()));
    }
}
