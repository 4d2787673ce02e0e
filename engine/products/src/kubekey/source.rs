//! Takes values and places from a KubeKey file, without its passwords.

use std::ops::Range;
use std::rc::Rc;

use kjinja_core::source::{Error, ErrorKind, File, Span};
use kjinja_core::value::Value;
use kjinja_core::yaml::Node;

use crate::host_list::ListedVariable;

/// A scalar as it was written.
#[derive(Clone)]
pub struct WrittenScalar {
    pub text: String,
    pub span: Span,
}

impl WrittenScalar {
    pub fn as_variable(&self, name: &str) -> ListedVariable {
        ListedVariable::new(name, self.text.as_str(), &self.span)
    }

    pub fn number(&self) -> Value {
        self.text.parse::<i64>().map_or_else(|_| self.text.as_str().into(), Value::from)
    }
}

/// A copy of the file in which each secret is overwritten, and every offset and line is kept.
pub struct BlankedFile(Rc<File>);

impl BlankedFile {
    pub fn new(file: &Rc<File>, documents: &[Node]) -> Self {
        if file.is_secret {
            return Self(file.clone());
        }
        let mut bytes = file.text.as_bytes().to_vec();
        for document in documents {
            blank_secrets(document, &mut bytes);
        }
        Self(File::new(&file.path, &String::from_utf8_lossy(&bytes)))
    }

    pub fn path(&self) -> Rc<str> {
        self.0.path.clone()
    }

    pub fn span_of(&self, bytes: Range<usize>) -> Span {
        Span::new(&self.0, bytes)
    }

    pub fn span(&self, node: &Node) -> Span {
        self.span_of(node.span.range())
    }

    pub fn invalid(&self, message: &str, node: &Node) -> Error {
        Error::new(ErrorKind::InvalidInventory, message).at(self.span(node))
    }

    /// `None` unless it is a scalar with some text.
    pub fn written(&self, node: &Node) -> Option<WrittenScalar> {
        if node.as_scalar().is_none() || node.is_null() {
            return None;
        }
        let text = node.as_str().unwrap_or(node.span.text()).trim();
        (!text.is_empty()).then(|| WrittenScalar { text: text.to_owned(), span: self.span(node) })
    }

    /// The scalar at keys that are joined by dots.
    pub fn at(&self, map: &Node, keys: &str) -> Option<WrittenScalar> {
        self.written(node_at(map, keys)?)
    }
}

/// A map's key and its value. Go's decoder takes a key in any case.
pub fn entry<'a>(map: &'a Node, key: &str) -> Option<&'a (Node, Node)> {
    map.entries().iter().find(|(name, _)| name.as_str().is_some_and(|name| name.eq_ignore_ascii_case(key)))
}

pub fn node_at<'a>(map: &'a Node, keys: &str) -> Option<&'a Node> {
    keys.split('.').try_fold(map, |map, key| Some(&entry(map, key)?.1))
}

pub fn names_secret(key: &Node) -> bool {
    let key = key.span.text().to_lowercase().replace('_', "");
    ["pass", "privatekey", "secret", "token"].iter().any(|word| key.contains(word))
}

fn blank_secrets(node: &Node, bytes: &mut [u8]) {
    for item in node.items() {
        blank_secrets(item, bytes);
    }
    for (key, value) in node.entries() {
        if names_secret(key) {
            blank(value, bytes);
        } else {
            blank_secrets(value, bytes);
        }
    }
}

fn blank(node: &Node, bytes: &mut [u8]) {
    if node.as_scalar().is_some() {
        for byte in &mut bytes[node.span.range()] {
            if !matches!(byte, b'\n' | b'\r') {
                *byte = b'*';
            }
        }
    }
    for inner in node.items().iter().chain(node.entries().iter().map(|(_, value)| value)) {
        blank(inner, bytes);
    }
}
