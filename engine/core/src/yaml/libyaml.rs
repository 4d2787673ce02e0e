//! A safe face for libyaml, the parser and emitter that Ansible uses. The engine's only `unsafe` is here.
#![allow(unsafe_code)]

use std::ffi::{CStr, c_void};
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::{self, NonNull};

use libyaml_rs as sys;

/// Keeps a libyaml object at one address, since it points into itself.
struct Fixed<T>(NonNull<T>);

impl<T> Fixed<T> {
    fn uninit() -> Self {
        Self(NonNull::from(Box::leak(Box::<T>::new_uninit())).cast())
    }
}

impl<T> Drop for Fixed<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer came from this kind of box, and nothing else frees it.
        drop(unsafe { Box::from_raw(self.0.cast::<MaybeUninit<T>>().as_ptr()) });
    }
}

pub(super) enum EventKind<'a> {
    DocumentStart,
    DocumentEnd,
    StreamEnd,
    Alias,
    /// `is_plain`: no quotes or tag say that it is text.
    Scalar {
        text: &'a str,
        is_plain: bool,
    },
    ListStart,
    MapStart,
    /// Of a list or map.
    End,
}

pub(super) struct ParserEvent<'a> {
    pub kind: EventKind<'a>,
    /// The name that a node defines, or that an alias uses.
    pub anchor: Option<&'a str>,
    pub tag: Option<&'a str>,
    pub range: Range<usize>,
}

/// A syntax error in libyaml's words, with byte offsets.
pub(super) struct Problem {
    pub text: &'static str,
    pub offset: usize,
    /// What it was reading, and where that began.
    pub context: Option<(&'static str, usize)>,
}

pub(super) struct EventParser<'input> {
    parser: Fixed<sys::yaml_parser_t>,
    /// The last event, which owns the text that [`EventParser::next`] lends out.
    event: MaybeUninit<sys::yaml_event_t>,
    input: PhantomData<&'input str>,
}

/// # Safety
/// `pointer` is null, or a C string that lives for `'a`.
unsafe fn c_text<'a>(pointer: *const u8) -> Option<&'a str> {
    // SAFETY: as the caller promised.
    (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer.cast()) }.to_str().unwrap_or("?"))
}

impl<'input> EventParser<'input> {
    pub fn new(input: &'input str) -> Self {
        let parser = Fixed::uninit();
        // SAFETY: initializing comes first and cannot fail; `input` outlives the parser.
        unsafe {
            let _ = sys::yaml_parser_initialize(parser.0.as_ptr());
            sys::yaml_parser_set_encoding(parser.0.as_ptr(), sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input_string(parser.0.as_ptr(), input.as_ptr(), input.len() as u64);
        }
        Self { parser, event: MaybeUninit::zeroed(), input: PhantomData }
    }

    pub fn next(&mut self) -> Result<ParserEvent<'_>, Problem> {
        // SAFETY: a zeroed event is an empty one. Each part of the union is read only under its own type, and what is
        // borrowed from it ends before the next call deletes it. libyaml's messages are static.
        unsafe {
            let (parser, event) = (self.parser.0.as_ptr(), self.event.as_mut_ptr());
            sys::yaml_event_delete(event);
            if !sys::yaml_parser_parse(parser, event).ok {
                let state = &*parser;
                let is_reader = state.error == sys::YAML_READER_ERROR;
                return Err(Problem {
                    text: c_text(state.problem.cast()).unwrap_or("it cannot be read"),
                    offset: if is_reader { state.problem_offset } else { state.problem_mark.index } as usize,
                    context: c_text(state.context.cast()).map(|text| (text, state.context_mark.index as usize)),
                });
            }
            let (data, none) = (&(*event).data, ptr::null_mut());
            let (kind, anchor, tag) = match (*event).type_ {
                sys::YAML_STREAM_START_EVENT => return self.next(),
                sys::YAML_DOCUMENT_START_EVENT => (EventKind::DocumentStart, none, none),
                sys::YAML_DOCUMENT_END_EVENT => (EventKind::DocumentEnd, none, none),
                sys::YAML_ALIAS_EVENT => (EventKind::Alias, data.alias.anchor, none),
                sys::YAML_SCALAR_EVENT => {
                    let bytes = std::slice::from_raw_parts(data.scalar.value, data.scalar.length as usize);
                    let text = std::str::from_utf8(bytes).unwrap_or_default();
                    let kind = EventKind::Scalar { text, is_plain: data.scalar.plain_implicit };
                    (kind, data.scalar.anchor, data.scalar.tag)
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    (EventKind::ListStart, data.sequence_start.anchor, data.sequence_start.tag)
                }
                sys::YAML_MAPPING_START_EVENT => {
                    (EventKind::MapStart, data.mapping_start.anchor, data.mapping_start.tag)
                }
                sys::YAML_SEQUENCE_END_EVENT | sys::YAML_MAPPING_END_EVENT => (EventKind::End, none, none),
                _ => (EventKind::StreamEnd, none, none),
            };
            let range = (*event).start_mark.index as usize..(*event).end_mark.index as usize;
            Ok(ParserEvent { kind, anchor: c_text(anchor), tag: c_text(tag), range })
        }
    }
}

impl Drop for EventParser<'_> {
    fn drop(&mut self) {
        // SAFETY: both were initialized in `new`, and are not used again.
        unsafe {
            sys::yaml_event_delete(self.event.as_mut_ptr());
            sys::yaml_parser_delete(self.parser.0.as_ptr());
        }
    }
}

/// One step of a document to write.
pub(super) enum EmitterEvent<'a> {
    DocumentStart {
        is_explicit: bool,
    },
    DocumentEnd {
        is_explicit: bool,
    },
    Alias(&'a CStr),
    /// The tag is left out where a reader would find it anyway: in the plain form, or in a quoted one.
    Scalar {
        anchor: Option<&'a CStr>,
        tag: &'a CStr,
        text: &'a str,
        implied: (bool, bool),
        style: Option<char>,
    },
    ListStart {
        anchor: Option<&'a CStr>,
        is_flow: bool,
    },
    ListEnd,
    MapStart {
        anchor: Option<&'a CStr>,
        is_set: bool,
        is_flow: bool,
    },
    MapEnd,
}

pub(super) struct Emitter {
    emitter: Fixed<sys::yaml_emitter_t>,
    written: Fixed<Vec<u8>>,
}

unsafe fn append(written: *mut c_void, bytes: *mut u8, length: u64) -> i32 {
    // SAFETY: libyaml passes back the vector that `Emitter::new` gave it, and its own buffer.
    unsafe { (*written.cast::<Vec<u8>>()).extend_from_slice(std::slice::from_raw_parts(bytes, length as usize)) };
    1
}

impl Emitter {
    pub fn new(indent: i32, width: i32, allow_unicode: bool, canonical: bool) -> Self {
        let this = Self { emitter: Fixed::uninit(), written: Fixed::uninit() };
        let (emitter, mut start) = (this.emitter.0.as_ptr(), MaybeUninit::uninit());
        // SAFETY: each is initialized before its first use, which cannot fail; the vector lives as long as the emitter.
        unsafe {
            this.written.0.write(Vec::new());
            let _ = sys::yaml_emitter_initialize(emitter);
            sys::yaml_emitter_set_output(emitter, append, this.written.0.as_ptr().cast());
            sys::yaml_emitter_set_indent(emitter, indent);
            sys::yaml_emitter_set_width(emitter, width);
            sys::yaml_emitter_set_unicode(emitter, allow_unicode);
            sys::yaml_emitter_set_canonical(emitter, canonical);
            let _ = sys::yaml_stream_start_event_initialize(start.as_mut_ptr(), sys::YAML_UTF8_ENCODING);
            let _ = sys::yaml_emitter_emit(emitter, start.as_mut_ptr());
        }
        this
    }

    /// Returns whether libyaml took it.
    #[must_use]
    pub fn emit(&mut self, output: EmitterEvent<'_>) -> bool {
        let c = |text: Option<&CStr>| text.map_or(ptr::null(), |text| text.as_ptr().cast::<u8>());
        let mut event = MaybeUninit::uninit();
        let event = event.as_mut_ptr();
        // SAFETY: libyaml copies the strings, and the emitter takes over an event only once it is initialized.
        unsafe {
            let made = match output {
                EmitterEvent::DocumentStart { is_explicit } => {
                    let none = ptr::null_mut();
                    sys::yaml_document_start_event_initialize(event, ptr::null_mut(), none, none, !is_explicit)
                }
                EmitterEvent::DocumentEnd { is_explicit } => {
                    sys::yaml_document_end_event_initialize(event, !is_explicit)
                }
                EmitterEvent::Alias(anchor) => sys::yaml_alias_event_initialize(event, c(Some(anchor))),
                EmitterEvent::Scalar { anchor, tag, text, implied: (plain, quoted), style } => {
                    let Ok(length) = text.len().try_into() else { return false };
                    let style = match style {
                        Some('\'') => sys::YAML_SINGLE_QUOTED_SCALAR_STYLE,
                        Some('"') => sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE,
                        Some('|') => sys::YAML_LITERAL_SCALAR_STYLE,
                        Some('>') => sys::YAML_FOLDED_SCALAR_STYLE,
                        _ => sys::YAML_PLAIN_SCALAR_STYLE,
                    };
                    let (anchor, tag) = (c(anchor), c(Some(tag)));
                    sys::yaml_scalar_event_initialize(event, anchor, tag, text.as_ptr(), length, plain, quoted, style)
                }
                EmitterEvent::ListStart { anchor, is_flow } => {
                    let style = if is_flow { sys::YAML_FLOW_SEQUENCE_STYLE } else { sys::YAML_BLOCK_SEQUENCE_STYLE };
                    let tag = c(Some(c"tag:yaml.org,2002:seq"));
                    sys::yaml_sequence_start_event_initialize(event, c(anchor), tag, true, style)
                }
                EmitterEvent::MapStart { anchor, is_set, is_flow } => {
                    let style = if is_flow { sys::YAML_FLOW_MAPPING_STYLE } else { sys::YAML_BLOCK_MAPPING_STYLE };
                    let tag = if is_set { c"tag:yaml.org,2002:set" } else { c"tag:yaml.org,2002:map" };
                    sys::yaml_mapping_start_event_initialize(event, c(anchor), c(Some(tag)), !is_set, style)
                }
                EmitterEvent::ListEnd => sys::yaml_sequence_end_event_initialize(event),
                EmitterEvent::MapEnd => sys::yaml_mapping_end_event_initialize(event),
            };
            made.ok && sys::yaml_emitter_emit(self.emitter.0.as_ptr(), event).ok
        }
    }

    /// What has left libyaml's buffer so far.
    pub fn written(&self) -> &[u8] {
        // SAFETY: initialized in `new`; libyaml writes to it only under `&mut self`.
        unsafe { self.written.0.as_ref() }
    }

    pub fn finish(self) -> String {
        let mut end = MaybeUninit::uninit();
        // SAFETY: as in `emit`.
        unsafe {
            let _ = sys::yaml_stream_end_event_initialize(end.as_mut_ptr());
            let _ = sys::yaml_emitter_emit(self.emitter.0.as_ptr(), end.as_mut_ptr());
        }
        String::from_utf8_lossy(self.written()).into_owned()
    }
}

impl Drop for Emitter {
    fn drop(&mut self) {
        // SAFETY: both were initialized in `new`, and are not used again.
        unsafe {
            sys::yaml_emitter_delete(self.emitter.0.as_ptr());
            self.written.0.drop_in_place();
        }
    }
}
