//! Finds where an entry of a YAML file is written.
//!
//! `serde_yaml` gives places only in its errors, so this reads the file again and fails at that entry.

use std::fmt;

use serde::de::{self, DeserializeSeed, IgnoredAny};

/// The line and column of the value that these keys and list indices lead to.
pub fn find(text: &str, keys: &[&str]) -> Option<serde_yaml::Location> {
    Seek(keys).deserialize(serde_yaml::Deserializer::from_str(text)).err()?.location()
}

struct Seek<'a>(&'a [&'a str]);

impl Seek<'_> {
    fn split<E: de::Error>(&self) -> Result<(&str, Seek<'_>), E> {
        match self.0 {
            [first, rest @ ..] => Ok((first, Seek(rest))),
            [] => Err(E::custom("found")),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Seek<'_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// Every scalar fails by default, which ends the search there.
impl<'de> de::Visitor<'de> for Seek<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a list or a mapping")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let (wanted, rest) = self.split()?;
        while let Some(key) = entries.next_key::<String>()? {
            if key == wanted {
                return entries.next_value_seed(rest);
            }
            entries.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (index, rest) = self.split()?;
        for _ in 0..index.parse().unwrap_or(0) {
            items.next_element::<IgnoredAny>()?;
        }
        items.next_element_seed(rest).map(|_| ())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn keys_and_indices_lead_to_a_line_and_column() {
        let text = "a: 1\nb:\n  - x: 1\n  - x: 2\n    y: here\n";
        let place = |keys| super::find(text, keys).map(|place| (place.line(), place.column()));
        assert_eq!(place(&["b", "1"]), Some((4, 5)));
        assert_eq!(place(&["b", "1", "y"]), Some((5, 8)));
        assert_eq!(place(&["c"]), None);
    }
}
