//! Finds every setting that the environment or `ansible.cfg` gives, by the names that this version of Ansible reads.

use indexmap::IndexMap;
use kjinja_core::dialect::Dialect;
use kjinja_core::ini::Ini;
use kjinja_core::source::{Files, Span};

pub(super) struct GivenSetting<'a> {
    pub text: String,
    /// The variable or key, as the user wrote it.
    pub source: String,
    /// `None` for the environment.
    pub line: Option<&'a Span>,
    pub is_integer: bool,
}

/// By Ansible's name for each.
pub(super) fn all_given<'a>(
    files: &Files,
    ini: Option<&'a Ini>,
    dialect: &Dialect,
) -> IndexMap<&'static str, GivenSetting<'a>> {
    let mut all = IndexMap::new();
    for row in include_str!("settings.txt").lines().filter(|row| !row.starts_with('#')) {
        let mut words = row.split(' ');
        let (Some(name), Some(minors), Some(kind)) = (words.next(), words.next(), words.next()) else { continue };
        if !dialect.is_among(minors) {
            continue;
        }
        for word in words {
            let (source, minors) = word.split_once('@').unwrap_or((word, minors));
            if dialect.is_among(minors)
                && let Some(given) = read(source, files, ini)
            {
                all.insert(name, GivenSetting { is_integer: kind == "integer", ..given });
                break;
            }
        }
    }
    all
}

/// A source is a variable without its `ANSIBLE_`, or `section.key`, where `[defaults]` is left out.
fn read<'a>(source: &str, files: &Files, ini: Option<&'a Ini>) -> Option<GivenSetting<'a>> {
    let Some((section, key)) = source.split_once('.') else {
        let variable = format!("ANSIBLE_{source}");
        return Some(GivenSetting {
            text: files.world.env(&variable)?,
            source: variable,
            line: None,
            is_integer: false,
        });
    };
    let (text, line) = ini?.get_in(if section.is_empty() { "defaults" } else { section }, key)?;
    let source = source.trim_start_matches('.').to_owned();
    Some(GivenSetting { text: text.clone(), source, line: Some(line), is_integer: false })
}
