//! The syntax of Python's `configparser`, which is that of `ansible.cfg` and not that of an INI inventory.

use std::rc::Rc;

use indexmap::IndexMap;

use crate::source::{Error, ErrorKind, File, Result, Span};

/// The options of `configparser` that Ansible uses.
#[derive(Clone, Copy, Default)]
pub struct IniSyntax {
    /// ` ;` starts a comment anywhere.
    pub has_trailing_comments: bool,
    pub keeps_case: bool,
    /// A name may stand without a value.
    pub allows_bare_names: bool,
}

/// Each setting's value and line, by its name.
type Section = IndexMap<String, (Option<String>, Span)>;

pub struct Ini {
    sections: IndexMap<String, Section>,
}

impl Ini {
    /// The section whose settings every other one has too.
    pub const SHARED: &str = "DEFAULT";

    pub fn parse(file: &Rc<File>, syntax: IniSyntax) -> Result<Self> {
        let mut sections = IndexMap::<String, Section>::new();
        // The indentation of the last name: deeper lines continue its value.
        let (mut open, mut blank_lines) = (None, 0);
        for (raw, number) in file.text.lines().zip(1..) {
            let span = Span::new(file, file.line_range(number));
            let refuse = |message: &str| Err(Error::new(ErrorKind::Usage, message).at(&span));
            let (line, indentation) = (without_comment(raw, syntax).trim(), raw.len() - raw.trim_start().len());
            if line.is_empty() {
                blank_lines += usize::from(raw.trim().is_empty());
                continue;
            }
            if line.starts_with('\u{feff}') {
                return refuse("Ansible cannot read a configuration file that starts with a byte order mark")
                    .map_err(|error| error.help("save it as UTF-8 without one"));
            }
            let line_breaks = 1 + std::mem::take(&mut blank_lines);
            let section = sections.last_mut().map(|(_, section)| section);
            if open.is_some_and(|open| indentation > open) {
                let Some((_, (Some(value), _))) = section.and_then(Section::last_mut) else {
                    return refuse("this line is indented, but the name above has no value to continue");
                };
                value.extend([&"\n".repeat(line_breaks), line]);
            } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
                if sections.insert(name.to_owned(), Section::new()).is_some() {
                    return refuse("this section appears twice, which Ansible refuses");
                }
                open = None;
            } else {
                let Some(section) = section else { return refuse("a section such as `[defaults]` must come first") };
                let (name, value) = match line.split_once(['=', ':']) {
                    Some((name, value)) => (name.trim(), Some(value.trim().to_owned())),
                    None if syntax.allows_bare_names => (line, None),
                    None => return refuse("expected `name = value`"),
                };
                if section.insert(syntax.spell(name), (value, span.clone())).is_some() {
                    return refuse("this setting appears twice in its section, which Ansible refuses");
                }
                open = Some(indentation);
            }
        }
        Ok(Self { sections })
    }

    /// The value of `section.key`, and its line.
    pub fn get(&self, name: &str) -> Option<(&String, &Span)> {
        let (section, key) = name.split_once('.')?;
        self.get_in(section, key)
    }

    pub fn get_in(&self, section: &str, key: &str) -> Option<(&String, &Span)> {
        let (value, span) = [section, Self::SHARED].into_iter().find_map(|it| self.sections.get(it)?.get(key))?;
        Some((value.as_ref()?, span))
    }

    pub fn section_names(&self) -> impl Iterator<Item = &str> {
        self.sections.keys().map(String::as_str)
    }

    /// A section's values, after the shared ones.
    pub fn section(&self, name: &str) -> Option<IndexMap<&str, Option<&str>>> {
        let own = self.sections.get(name);
        let settings = self.sections.get(Self::SHARED).into_iter().chain(own).flatten();
        let values = settings.map(|(name, (value, _))| (name.as_str(), value.as_deref()));
        (own.is_some() || name == Self::SHARED).then(|| values.collect())
    }
}

impl IniSyntax {
    /// A setting's name as it is kept.
    pub fn spell(self, name: &str) -> String {
        if self.keeps_case { name.to_owned() } else { name.to_lowercase() }
    }
}

/// `#` starts a comment only at the start of a line; `;` may also do so after a space.
fn without_comment(line: &str, syntax: IniSyntax) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        return "";
    }
    let comment = line.match_indices(';').find(|&(at, _)| line[..at].ends_with(char::is_whitespace));
    comment.filter(|_| syntax.has_trailing_comments).map_or(line, |(at, _)| &line[..at])
}
