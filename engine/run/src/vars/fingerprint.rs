//! Numbers that are equal for values which nothing could tell apart, whichever run has made them.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash, Hasher};
use std::mem::discriminant;
use std::rc::Rc;

use foldhash::quality::{FixedState, FoldHasher};
use kjinja_core::source::{Place, Span};
use kjinja_core::value::{Cause, Part, Pending, TextMark, Undefined, Unknown, Value};
use rustc_hash::FxHashMap;

use super::{Doubts, Write};

/// A lighter list or dict is walked again in less time than it is looked up.
const HEAVY: usize = 8;

/// Equal fingerprints are taken for equal things, so it has 64 well-mixed bits on any machine.
pub(crate) struct Fingerprint(FoldHasher<'static>);

impl Fingerprint {
    pub fn new() -> Self {
        Self(FixedState::default().build_hasher())
    }

    pub fn of(whole: impl Hash) -> u64 {
        FixedState::default().hash_one(whole)
    }

    #[inline]
    pub fn add(&mut self, part: impl Hash) {
        part.hash(&mut self.0);
    }

    pub fn finish(&self) -> u64 {
        self.0.finish()
    }

    /// The places in `-e` are all one, since its other values move them.
    pub fn add_span(&mut self, span: Option<&Span>) {
        let Some(span) = span else { return self.add(0_u8) };
        self.add(&span.file.path);
        if span.file.path.starts_with('/') {
            self.add((span.start, span.end));
        }
    }

    pub fn add_doubts(&mut self, doubts: Option<&Doubts>) {
        let Some(doubts) = doubts else { return self.add(0_u8) };
        self.add((&doubts.conditions, doubts.is_usual, doubts.asks_for_a_path));
        self.add_span(doubts.span.as_ref());
        self.add_cause(&doubts.cause);
    }

    fn add_cause(&mut self, cause: &Cause) {
        self.add(&cause.label);
        self.add_span(cause.from.as_ref());
    }
}

/// Keeps the fingerprints of heavy values by their addresses, and the values so that those stay theirs.
#[derive(Default)]
pub(crate) struct Fingerprints(RefCell<FxHashMap<usize, (Value, Option<u64>)>>);

impl Fingerprints {
    /// Drops the values that nothing else holds.
    pub fn sweep(&self) {
        self.0.borrow_mut().retain(|_, (value, _)| match value {
            Value::List(list) => Rc::strong_count(list) > 1,
            Value::Dict(dict) => Rc::strong_count(dict) > 1,
            _ => false,
        });
    }

    pub fn add_write(&self, print: &mut Fingerprint, write: &Write) -> Option<()> {
        let definition = &write.definition;
        print.add((definition.rung, definition.is_derived_secret, write.taint));
        print.add_span(definition.span.as_ref());
        print.add_doubts(write.doubts.as_deref());
        self.add_value(print, &definition.value)
    }

    /// `None` for a value that belongs to its run, such as `hostvars`.
    pub fn add_value(&self, print: &mut Fingerprint, value: &Value) -> Option<()> {
        let address = match value {
            Value::List(list) if list.holds().weight() >= HEAVY => Rc::as_ptr(list).addr(),
            Value::Dict(dict) if dict.holds().weight() >= HEAVY => Rc::as_ptr(dict).addr(),
            _ => return self.add_content(print, value),
        };
        let known = self.0.borrow().get(&address).map(|(_, known)| *known);
        let own = known.unwrap_or_else(|| {
            let mut own = Fingerprint::new();
            let own = self.add_content(&mut own, value).map(|()| own.finish());
            self.0.borrow_mut().insert(address, (value.clone(), own));
            own
        });
        print.add(own?);
        Some(())
    }

    fn add_content(&self, print: &mut Fingerprint, value: &Value) -> Option<()> {
        print.add(discriminant(value));
        match value {
            Value::None => {}
            Value::Bool(flag) => print.add(flag),
            Value::Int(number) => print.add(number),
            Value::Float(number) => print.add(number.to_bits()),
            Value::Str(text) => print.add((text, TextMark::SafeHtml.is_on(text), TextMark::Verbatim.is_on(text))),
            Value::Big(_) | Value::Bytes(_) | Value::Date(_) => print.add(value.to_repr()),
            Value::List(list) => {
                print.add((list.kind, list.len()));
                for item in list.iter() {
                    self.add_value(print, item)?;
                }
                self.add_unknown(print, list.rest())?;
            }
            Value::Dict(dict) => {
                print.add(dict.len());
                for (key, entry) in dict.iter() {
                    self.add_value(print, key)?;
                    self.add_value(print, entry)?;
                }
                self.add_unknown(print, dict.rest())?;
            }
            Value::Pending(pending) => match &**pending {
                Pending::Template(snippet) => {
                    print.add(&snippet.text);
                    print.add_span(snippet.span.as_ref());
                }
                Pending::Unsafe(inner) => self.add_value(print, inner)?,
                Pending::Vault(_, span) => print.add_span(Some(span)),
            },
            Value::Unknown(unknown) => self.add_unknown(print, Some(unknown))?,
            Value::Undefined(undefined) => {
                let Undefined::Variable { name, at } = &**undefined else { return None };
                print.add(name);
                print.add_span(at.as_ref().and_then(Place::span).as_ref());
            }
            Value::Object(_) => return None,
        }
        Some(())
    }

    fn add_unknown(&self, print: &mut Fingerprint, unknown: Option<&Rc<Unknown>>) -> Option<()> {
        print.add(unknown.is_some());
        let Some(Unknown { cause, kind, usual, parts, may_be_undefined }) = unknown.map(Rc::as_ref) else {
            return Some(());
        };
        print.add((kind, may_be_undefined, parts.len(), usual.is_some()));
        print.add_cause(cause);
        for part in parts {
            print.add(discriminant(part));
            match part {
                Part::Known(text) => print.add(text),
                Part::Hole(cause) => print.add_cause(cause),
            }
        }
        usual.iter().try_for_each(|usual| self.add_value(print, usual))
    }
}
