//! Collects what a template writes.
//!
//! A value stays a value for as long as it is all that was written, since it may be the template's result. The text
//! follows the usual path; beside it, `parts` keeps what is certain.

use std::rc::Rc;

use kjinja_core::source::{At, Budget, Place, Result};
use kjinja_core::value::{Cause, Kind, Part, Unknown, Value, ops};

use super::Conventions;
use super::doubt::Fork;
use crate::jinja::{Rendered, Stretch, StretchKind};

/// All that was written.
#[derive(Clone, Debug)]
pub enum Written {
    Nothing,
    /// One expression's value, and where that stands.
    One(Value, Place),
    /// A string, or an unknown with its parts.
    Text(Value),
}

struct Printed {
    value: Value,
    from: Place,
    is_secret: bool,
}

/// What is known of text that has unknown parts.
struct Holes {
    cause: Rc<Cause>,
    parts: Vec<Part>,
    /// Where the known text after the last part starts.
    tail: usize,
    has_usual: bool,
}

#[derive(Default)]
pub struct Output {
    text: String,
    /// The value that is all that was written so far.
    only: Option<Printed>,
    /// Whether `only` is not in `text` yet.
    is_held: bool,
    has_content: bool,
    /// Whether something was written that makes the whole text, whatever the unknowns are.
    has_certain_text: bool,
    holes: Option<Box<Holes>>,
    stretches: Option<Vec<Stretch>>,
    /// After `extends`, a template's own text goes nowhere.
    pub(super) is_muted: bool,
}

impl Output {
    /// An output that notes where each stretch of it came from.
    pub fn recording() -> Self {
        Self { stretches: Some(Vec::new()), ..Self::default() }
    }

    pub(super) fn is_recording(&self) -> bool {
        self.stretches.is_some()
    }

    pub(super) fn for_branch(&self) -> Self {
        Self { stretches: self.stretches.as_ref().map(|_| Vec::new()), is_muted: self.is_muted, ..Self::default() }
    }

    /// Turns a value that is still held into text.
    pub fn flush(&mut self, conventions: &dyn Conventions, budget: &Budget) -> Result<()> {
        if let Some(only) = std::mem::take(&mut self.is_held).then(|| self.only.take()).flatten() {
            self.write(&only, conventions, budget)?;
            self.only = Some(only);
        }
        Ok(())
    }

    /// Makes way for more.
    #[inline]
    fn proceed(&mut self, conventions: &dyn Conventions, budget: &Budget) -> Result<()> {
        if self.only.is_some() {
            self.flush(conventions, budget)?;
            self.only = None;
        }
        self.has_content = true;
        Ok(())
    }

    fn push(&mut self, text: &str, budget: &Budget, stretch: impl FnOnce() -> (Place, StretchKind)) -> Result<()> {
        let range = self.text.len()..self.text.len() + text.len();
        budget.text_size(range.end)?;
        budget.spend_on_text(text.len())?;
        self.text.push_str(text);
        if let Some(stretches) = &mut self.stretches {
            budget.items(stretches.len())?;
            let (from, kind) = stretch();
            stretches.push(Stretch { range, from, kind });
        }
        Ok(())
    }

    /// Writes a template's own text.
    pub fn literal(
        &mut self,
        text: &str,
        from: impl FnOnce() -> Place,
        conventions: &dyn Conventions,
        budget: &Budget,
    ) -> Result<()> {
        self.proceed(conventions, budget)?;
        self.has_certain_text = true;
        self.push(text, budget, || (from(), StretchKind::Literal))
    }

    /// Writes an expression's value.
    pub(super) fn print(
        &mut self,
        value: Value,
        from: Place,
        is_secret: bool,
        conventions: &dyn Conventions,
        budget: &Budget,
    ) -> Result<()> {
        if value.is_none() && !conventions.prints_null() {
            return Ok(());
        }
        let printed = Printed { value, from, is_secret };
        if !self.has_content {
            (self.only, self.is_held, self.has_content) = (Some(printed), true, true);
            return Ok(());
        }
        self.proceed(conventions, budget)?;
        self.write(&printed, conventions, budget)
    }

    fn write(&mut self, printed: &Printed, conventions: &dyn Conventions, budget: &Budget) -> Result<()> {
        let Printed { value, from, is_secret } = printed;
        let stretch = |is_placeholder| match (is_secret, is_placeholder) {
            (true, _) => (from.clone(), StretchKind::Secret),
            (false, true) => (from.clone(), StretchKind::Placeholder),
            (false, false) => (from.clone(), StretchKind::Printed(value.clone())),
        };
        self.has_certain_text |= value.kind() == Some(Kind::Text);
        if let Value::Str(text) = value
            && !value.is_omit()
        {
            return self.push(text, budget, || stretch(false)).map_err(|error| error.at(from.clone()));
        }
        let written = conventions.printable(value).and_then(|value| {
            if !value.has_unknown() {
                return self.push(&value.to_text(), budget, || stretch(false));
            }
            let text = ops::concat(std::slice::from_ref(&value))?;
            let Some(unknown) = text.as_unknown() else { return Ok(()) };
            let hole = [Part::Hole(unknown.cause.clone())];
            let parts = if unknown.parts.is_empty() { &hole } else { &unknown.parts[..] };
            let has_usual = unknown.usual.is_some();
            self.uncertain(&unknown.cause, parts, has_usual, budget, |out| {
                out.push(&value.to_text(), budget, || stretch(!has_usual))
            })
        });
        written.at(from.clone())
    }

    /// Writes text that stands for `parts`.
    fn uncertain(
        &mut self,
        cause: &Rc<Cause>,
        parts: &[Part],
        is_usual: bool,
        budget: &Budget,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let new = || Box::new(Holes { cause: cause.clone(), parts: Vec::new(), tail: 0, has_usual: true });
        let mut holes = self.holes.take().unwrap_or_else(new);
        holes.close(&self.text);
        let written = budget.items(holes.parts.len() + parts.len()).and_then(|()| write(self));
        holes.parts.extend_from_slice(parts);
        holes.has_usual &= is_usual;
        holes.tail = self.text.len();
        self.holes = Some(holes);
        written
    }

    /// Writes what stands for the flushed outputs of a fork's two ways.
    pub(super) fn join(
        &mut self,
        fork: &Fork,
        ways: [Option<Self>; 2],
        from: Place,
        conventions: &dyn Conventions,
        budget: &Budget,
    ) -> Result<()> {
        if self.is_muted || ways.iter().all(|way| way.as_ref().is_some_and(|way| !way.has_content)) {
            return Ok(());
        }
        let is_first = !self.has_content;
        self.proceed(conventions, budget)?;
        let merged = fork.merge(ways.each_ref().map(|way| way.as_ref().map(|way| way.written().into_value())));
        self.has_certain_text |= merged.kind() == Some(Kind::Text);
        let ends_line = |way: &Self| way.text.ends_with('\n');
        let filled = || ways.iter().flatten().filter(|way| !way.text.is_empty());
        let newline = if filled().next().is_some() && filled().all(ends_line) { "\n" } else { "" };
        let mut parts = vec![Part::Hole(fork.cause.clone())];
        parts.extend(ways.iter().all(|way| way.as_ref().is_some_and(ends_line)).then(|| Part::Known("\n".into())));

        let usual = if merged.has_unknown() { fork.usual_of(ways) } else { ways.into_iter().flatten().next() };
        match usual {
            Some(same) if !merged.has_unknown() => self.append(same, budget)?,
            Some(usual) => {
                let is_whole = usual.holes.as_ref().is_none_or(|holes| holes.has_usual);
                self.uncertain(&fork.cause, &parts, is_whole, budget, |out| out.append(usual, budget))?;
            }
            None => self.uncertain(&fork.cause, &parts, false, budget, |out| {
                out.push(&(fork.cause.placeholder() + newline), budget, || (from.clone(), StretchKind::Placeholder))
            })?,
        }
        self.only = is_first.then_some(Printed { value: merged, from, is_secret: false });
        Ok(())
    }

    fn append(&mut self, other: Self, budget: &Budget) -> Result<()> {
        let shift = self.text.len();
        budget.text_size(shift + other.text.len())?;
        self.text.push_str(&other.text);
        if let (Some(stretches), Some(more)) = (&mut self.stretches, other.stretches) {
            budget.items(stretches.len() + more.len())?;
            let shifted = |it: Stretch| Stretch { range: it.range.start + shift..it.range.end + shift, ..it };
            stretches.extend(more.into_iter().map(shifted));
        }
        Ok(())
    }

    pub fn written(&self) -> Written {
        match &self.only {
            Some(only) => Written::One(only.value.clone(), only.from.clone()),
            None if self.has_content => Written::Text(self.text_value()),
            None => Written::Nothing,
        }
    }

    /// The text that has been flushed. If it has unknown parts, it has a type only where it must be text.
    pub fn text_value(&self) -> Value {
        let Some(holes) = &self.holes else { return self.text.as_str().into() };
        let mut parts = holes.parts.clone();
        parts.extend((holes.tail < self.text.len()).then(|| Part::Known(self.text[holes.tail..].into())));
        if let [Part::Hole(_)] = parts[..] {
            parts.clear();
        }
        let unknown = Unknown::from_cause(holes.cause.clone()).of_kind(self.has_certain_text.then_some(Kind::Text));
        Unknown { parts, ..unknown.usually(holes.has_usual.then(|| self.text.as_str().into())) }.into()
    }

    /// The flushed text on the usual path.
    pub fn usual_text(&self) -> &str {
        &self.text
    }

    pub fn into_rendered(self) -> Rendered {
        Rendered { text: self.text, stretches: self.stretches.unwrap_or_default() }
    }
}

impl Holes {
    /// Takes the known text since the last part as a part.
    fn close(&mut self, text: &str) {
        self.parts.extend((self.tail < text.len()).then(|| Part::Known(text[self.tail..].into())));
    }
}

impl Written {
    /// Null if nothing was written.
    pub fn into_value(self) -> Value {
        match self {
            Self::Nothing => Value::None,
            Self::One(value, _) | Self::Text(value) => value,
        }
    }
}
