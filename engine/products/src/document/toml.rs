//! Builds a document from TOML.

use std::ops::Range;

use toml::de::{DeTable, DeValue};

use super::{Content, Document, Gaps, TreeSlot};

impl Document {
    /// A text in which any placeholder stands in quotes. `None` if it is not TOML.
    pub fn parse_toml(text: &str) -> Option<Self> {
        let table = DeTable::parse(text).ok()?;
        Some(Self::from_toml(table.get_ref(), &Gaps::of_placeholders(text)))
    }

    /// `table` is the root of a filled text.
    pub fn from_toml(table: &DeTable<'_>, gaps: &Gaps) -> Self {
        // A table can be added to from any line of the file.
        let is_open = gaps.have_lines_in(&(0..usize::MAX));
        let mut builder = TomlTreeBuilder { document: Self::default(), gaps, is_open };
        builder.add_table(table, 0..0);
        builder.document
    }
}

struct TomlTreeBuilder<'a> {
    document: Document,
    gaps: &'a Gaps,
    is_open: bool,
}

impl TomlTreeBuilder<'_> {
    fn add(&mut self, value: &DeValue<'_>, filled: Range<usize>) -> usize {
        let place = self.gaps.place(filled);
        let (content, text) = match value {
            DeValue::Table(table) => return self.add_table(table, place),
            DeValue::Array(items) => {
                let is_open = self.is_open || self.gaps.touch(&place);
                let list = self.document.add(TreeSlot { is_open, ..TreeSlot::new(Content::List, place) });
                for item in items {
                    let child = self.add(item.get_ref(), item.span());
                    self.document.adopt(list, child, None);
                }
                return list;
            }
            _ if self.gaps.touch(&place) => return self.document.add(TreeSlot::new(Content::Unknown, place)),
            DeValue::String(text) => (Content::Text, text.to_string()),
            DeValue::Boolean(answer) => (Content::Bool(*answer), answer.to_string()),
            DeValue::Integer(number) => {
                let parsed = i64::from_str_radix(number.as_str(), number.radix());
                (parsed.map_or(Content::Float(f64::INFINITY), Content::Integer), number.to_string())
            }
            DeValue::Float(number) => (Content::Float(number.as_str().parse().unwrap_or(f64::NAN)), number.to_string()),
            DeValue::Datetime(moment) => (Content::Text, moment.to_string()),
        };
        self.document.add(TreeSlot { text: Some(text.into()), ..TreeSlot::new(content, place) })
    }

    fn add_table(&mut self, table: &DeTable<'_>, place: Range<usize>) -> usize {
        let map = self.document.add(TreeSlot { is_open: self.is_open, ..TreeSlot::new(Content::Map, place) });
        for (key, value) in table {
            let key_place = self.gaps.place(key.span());
            if self.gaps.touch(&key_place) {
                self.document.slots[map].is_open = true;
                continue;
            }
            let child = self.add(value.get_ref(), value.span());
            self.document.adopt(map, child, Some((key.get_ref().as_ref().into(), key_place)));
        }
        map
    }
}
