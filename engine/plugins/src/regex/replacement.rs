//! The replacement text of Python's `re.sub`, with its references to groups.

use kjinja_core::source::{Error, ErrorKind, Result};

use super::translate::{control_character, octal};
use super::{Groups, Regex};

enum ReplacementPiece {
    Char(char),
    Group(usize),
}

pub struct Replacement(Vec<ReplacementPiece>);

impl Replacement {
    pub fn parse(text: &str, regex: &Regex) -> Result<Self> {
        let refuse =
            |reason: &str| Error::new(ErrorKind::Value, format!("the replacement {reason}")).about(&text.into());
        let group = |name: &str| {
            regex
                .group_index(name)
                .map(ReplacementPiece::Group)
                .ok_or_else(|| refuse("refers to a group that the pattern lacks"))
        };
        let (mut pieces, mut rest) = (Vec::new(), text);
        while let Some((plain, escape)) = rest.split_once('\\') {
            pieces.extend(plain.chars().map(ReplacementPiece::Char));
            let digits = escape.bytes().take(2).take_while(u8::is_ascii_digit).count();
            let (piece, length) = match escape.chars().next().ok_or_else(|| refuse("ends in a backslash"))? {
                'g' => {
                    let name = escape.strip_prefix("g<").and_then(|rest| rest.split_once('>'));
                    let (name, _) = name.ok_or_else(|| refuse("has a `\\g` without `<name>`"))?;
                    (group(name)?, name.len() + 3)
                }
                '0'..='9' => match octal(escape, false) {
                    Some((character, length)) => (ReplacementPiece::Char(character), length),
                    None => (group(&escape[..digits])?, digits),
                },
                '\\' => (ReplacementPiece::Char('\\'), 1),
                'b' => (ReplacementPiece::Char('\x08'), 1),
                letter if letter.is_ascii_alphabetic() => {
                    let control = control_character(letter);
                    (
                        ReplacementPiece::Char(
                            control.ok_or_else(|| refuse("has an escape that Python does not know"))?,
                        ),
                        1,
                    )
                }
                _ => (ReplacementPiece::Char('\\'), 0),
            };
            pieces.push(piece);
            rest = &escape[length..];
        }
        pieces.extend(rest.chars().map(ReplacementPiece::Char));
        Ok(Self(pieces))
    }

    /// The bytes that [`Replacement::write`] would add.
    pub(super) fn length(&self, groups: &Groups) -> usize {
        let lengths = self.0.iter().map(|piece| match piece {
            ReplacementPiece::Char(character) => character.len_utf8(),
            ReplacementPiece::Group(index) => groups.get(*index).map_or(0, |group| group.as_str().len()),
        });
        lengths.fold(0, usize::saturating_add)
    }

    pub(super) fn write(&self, groups: &Groups, out: &mut String) {
        for piece in &self.0 {
            match piece {
                ReplacementPiece::Char(character) => out.push(*character),
                ReplacementPiece::Group(index) => out.extend(groups.get(*index).map(|group| group.as_str())),
            }
        }
    }
}
