//! The syntax of `ansible.cfg`, which is that of Python's `configparser` and not that of an INI inventory.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::{Error, ErrorKind, File, Result, Span};

pub(super) struct Ini {
    /// By `section.key`.
    values: FxHashMap<String, (String, Span)>,
}

impl Ini {
    pub fn parse(file: &Rc<File>) -> Result<Self> {
        let (mut values, mut sections) = (FxHashMap::<String, (String, Span)>::default(), FxHashSet::default());
        let mut section = None;
        // The last key and its indentation: deeper lines continue its value.
        let mut open: Option<(String, usize)> = None;
        for (raw, number) in file.text.lines().zip(1..) {
            let span = Span::new(file, file.line_range(number));
            let refuse = |message: &str| Err(Error::new(ErrorKind::Usage, message).at(&span));
            let (line, indentation) = (without_comment(raw).trim(), raw.len() - raw.trim_start().len());
            if line.is_empty() {
                continue;
            }
            if line.starts_with('\u{feff}') {
                return refuse("Ansible cannot read a configuration file that starts with a byte order mark")
                    .map_err(|error| error.help("save it as UTF-8 without one"));
            }
            if let Some((value, _)) =
                open.as_ref().filter(|open| indentation > open.1).and_then(|open| values.get_mut(&open.0))
            {
                value.extend(["\n", line]);
            } else if let Some((name, _)) = line.strip_prefix('[').and_then(|rest| rest.rsplit_once(']')) {
                if !sections.insert(name) {
                    return refuse("this section appears twice, which Ansible refuses");
                }
                (section, open) = (Some(name), None);
            } else {
                let Some(section) = section else { return refuse("a section such as `[defaults]` must come first") };
                let Some((key, value)) = line.split_once(['=', ':']) else { return refuse("expected `name = value`") };
                let key = format!("{section}.{}", key.trim().to_lowercase());
                if values.insert(key.clone(), (value.trim().to_owned(), span.clone())).is_some() {
                    return refuse("this setting appears twice in its section, which Ansible refuses");
                }
                open = Some((key, indentation));
            }
        }
        Ok(Self { values })
    }

    /// The value of `section.key`, and its line.
    pub fn get(&self, name: &str) -> Option<&(String, Span)> {
        self.values.get(name).or_else(|| self.values.get(&format!("DEFAULT.{}", name.split_once('.')?.1)))
    }
}

/// `#` starts a comment only at the start of a line; `;` also does after a space.
fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        return "";
    }
    let comment = line.match_indices(';').find(|&(at, _)| line[..at].ends_with(char::is_whitespace));
    comment.map_or(line, |(at, _)| &line[..at])
}
