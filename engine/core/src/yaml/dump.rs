//! Writes values as PyYAML does over libyaml, for `to_yaml` and `to_nice_yaml`.

use std::ffi::{CStr, CString};
use std::rc::Rc;

use base64::Engine;
use rustc_hash::{FxHashMap, FxHashSet};

use super::libyaml::{Emitter, EmitterEvent};
use super::scalar::ScalarType;
use crate::source::{Budget, Error, ErrorKind, OrderBy, Result};
use crate::value::{ListKind, Value, float_repr, ops};

/// The options of PyYAML's `dump`.
#[derive(Clone, Debug, Default)]
pub struct DumpOptions {
    pub indent: Option<i64>,
    pub width: Option<i64>,
    /// `None` writes only the innermost lists and dicts in brackets.
    pub default_flow_style: Option<bool>,
    /// One of `'`, `"`, `|` and `>`.
    pub default_style: Option<char>,
    pub sort_keys: bool,
    pub allow_unicode: bool,
    pub canonical: bool,
    pub explicit_start: bool,
    pub explicit_end: bool,
    /// Writes a list or dict that occurs twice as `&id001` and `*id001`.
    pub anchors: bool,
}

/// The libyaml in Ansible escapes characters above U+FFFF, and ours does not. Each is swapped for these two, which
/// take as many bytes and, escaped, as many columns; so lines break in the same places.
const STAND_IN: &str = "\u{fffe}\u{1}";
const ESCAPED_STAND_IN: &str = r"\uFFFE\x01";

/// Writes a known value as `to_yaml` does.
pub fn dump(value: &Value, options: &DumpOptions, budget: &Budget) -> Result<String> {
    budget.nesting(value.holds().depth())?;
    budget.spend(value.holds().weight())?;
    let setting = |given: Option<i64>| given.map_or(0, |number| number.clamp(-1, i32::MAX.into()) as i32);
    let (indent, width) = (setting(options.indent), setting(options.width));
    let mut writer = YamlWriter {
        emitter: Emitter::new(indent, width, options.allow_unicode, options.canonical),
        options,
        budget,
        anchors: FxHashMap::default(),
        seen: FxHashSet::default(),
        swapped: Vec::new(),
    };
    if options.anchors {
        writer.name_repeats(value);
        writer.seen.clear();
    }
    writer.emit(EmitterEvent::DocumentStart { is_explicit: options.explicit_start })?;
    writer.value(value)?;
    writer.emit(EmitterEvent::DocumentEnd { is_explicit: options.explicit_end })?;

    let text = writer.emitter.finish();
    let mut escapes = writer.swapped.iter().map(|&wide| format!("\\U{:08X}", u32::from(wide)));
    let pieces = text.split_inclusive(ESCAPED_STAND_IN);
    Ok(pieces.fold(String::new(), |done, piece| match piece.strip_suffix(ESCAPED_STAND_IN).zip(escapes.next()) {
        Some((before, escape)) => done + before + &escape,
        None => done + piece,
    }))
}

struct YamlWriter<'a> {
    emitter: Emitter,
    options: &'a DumpOptions,
    budget: &'a Budget,
    /// By address.
    anchors: FxHashMap<usize, CString>,
    seen: FxHashSet<usize>,
    swapped: Vec<char>,
}

fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(list) => Some(Rc::as_ptr(list).addr()),
        Value::Dict(dict) => Some(Rc::as_ptr(dict).addr()),
        Value::Date(date) => Some(Rc::as_ptr(date).addr()),
        _ => None,
    }
}

impl YamlWriter<'_> {
    fn emit(&mut self, output: EmitterEvent<'_>) -> Result<()> {
        if !self.emitter.emit(output) {
            return Err(Error::new(ErrorKind::Value, "this value cannot be written as YAML"));
        }
        self.budget.text_size(self.emitter.written().len())
    }

    /// A list's items, or a dict's or set's keys and values in turn, in the order of writing.
    fn children(&self, value: &Value) -> Vec<Value> {
        let mut pairs: Vec<[Value; 2]> = match value {
            Value::Dict(dict) => dict.iter().map(|(key, value)| [key.clone(), value.clone()]).collect(),
            Value::List(set) if set.kind == ListKind::Set => set.iter().map(|key| [key.clone(), Value::None]).collect(),
            Value::List(list) => return list.to_vec(),
            _ => return Vec::new(),
        };
        // Keys that Python cannot compare keep their order.
        if self.options.sort_keys
            && pairs.windows(2).all(|pair| ops::order(&pair[0][0], &pair[1][0]).is_ok())
            && pairs
                .iter()
                .all(|[key, _]| !matches!(key, Value::List(_)) && !matches!(key, Value::Float(key) if key.is_nan()))
        {
            pairs.order_with(|[a, _], [b, _]| ops::order(a, b).is_ok_and(std::cmp::Ordering::is_lt));
        }
        pairs.into_flattened()
    }

    fn name_repeats(&mut self, value: &Value) {
        let Some(address) = address(value) else { return };
        if self.seen.insert(address) {
            self.children(value).iter().for_each(|child| self.name_repeats(child));
        } else {
            let name = CString::new(format!("id{:03}", self.anchors.len() + 1)).unwrap_or_default();
            self.anchors.entry(address).or_insert(name);
        }
    }

    fn value(&mut self, value: &Value) -> Result<()> {
        let anchor = address(value).and_then(|address| Some((address, self.anchors.get(&address)?.clone())));
        let anchor = match &anchor {
            Some((address, name)) if !self.seen.insert(*address) => return self.emit(EmitterEvent::Alias(name)),
            other => other.as_ref().map(|(_, name)| name.as_c_str()),
        };
        let is_set = match value {
            Value::Dict(_) => false,
            Value::List(list) => list.kind == ListKind::Set,
            _ => return self.scalar(value, anchor),
        };
        let is_map = is_set || matches!(value, Value::Dict(_));
        let children = self.children(value);
        let is_flow = self.options.default_flow_style.unwrap_or_else(|| {
            let is_bare = |child: &Value| !matches!(child, Value::List(_) | Value::Dict(_) | Value::Bytes(_));
            children.iter().all(|child| self.options.default_style.is_none() && is_bare(child))
        });
        self.emit(if is_map {
            EmitterEvent::MapStart { anchor, is_set, is_flow }
        } else {
            EmitterEvent::ListStart { anchor, is_flow }
        })?;
        children.iter().try_for_each(|child| self.value(child))?;
        self.emit(if is_map { EmitterEvent::MapEnd } else { EmitterEvent::ListEnd })
    }

    fn scalar(&mut self, value: &Value, anchor: Option<&CStr>) -> Result<()> {
        let (tag, kind, text) = match value {
            Value::None => (c"tag:yaml.org,2002:null", Some(ScalarType::Null), "null".to_owned()),
            Value::Bool(flag) => (c"tag:yaml.org,2002:bool", Some(ScalarType::Bool), flag.to_string()),
            Value::Int(_) | Value::Big(_) => (c"tag:yaml.org,2002:int", Some(ScalarType::Int), value.to_text()),
            Value::Float(number) => (c"tag:yaml.org,2002:float", Some(ScalarType::Float), float(*number)),
            Value::Date(_) => (c"tag:yaml.org,2002:timestamp", Some(ScalarType::Timestamp), value.to_text()),
            Value::Bytes(bytes) => (c"tag:yaml.org,2002:binary", None, binary(bytes)),
            Value::Str(text) => (c"tag:yaml.org,2002:str", Some(ScalarType::Text), self.with_stand_ins(text)),
            other => {
                let message = format!("{} cannot be written as YAML", other.defined()?.describe());
                return Err(Error::new(ErrorKind::Type, message).about(other));
            }
        };
        let implied = (kind == Some(ScalarType::of(&text)), kind == Some(ScalarType::Text));
        let style = if kind.is_some() { self.options.default_style } else { Some('|') };
        self.emit(EmitterEvent::Scalar { anchor, tag, text: &text, implied, style })
    }

    fn with_stand_ins(&mut self, text: &str) -> String {
        let is_wide = |c: char| c > '\u{ffff}';
        self.swapped.extend(text.chars().filter(|&c| is_wide(c)));
        text.replace(is_wide, STAND_IN)
    }
}

fn float(number: f64) -> String {
    match float_repr(number) {
        word if !number.is_finite() => word.replace("inf", ".inf").replace("nan", ".nan"),
        digits if digits.contains('.') => digits,
        digits => digits.replacen('e', ".0e", 1),
    }
}

fn binary(bytes: &[u8]) -> String {
    bytes.chunks(57).map(|line| base64::engine::general_purpose::STANDARD.encode(line) + "\n").collect()
}
