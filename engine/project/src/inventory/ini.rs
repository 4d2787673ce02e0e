//! INI inventories. A host's line is split as a shell would split it; every value is then tried as a Python literal.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexMap;
use kjinja_core::source::{At, Budget, Error, ErrorKind, File, Result, Span, bail};
use kjinja_core::value::{Value, literal};

use super::groups::{GroupId, UNGROUPED};
use super::{Inventory, address};

#[derive(Clone, Copy, PartialEq)]
enum SectionKind {
    Hosts,
    Children,
    Vars,
}

/// A group that a `:children` or `:vars` section names before any section declares it.
struct Undeclared {
    span: Span,
    parents: Vec<GroupId>,
}

struct IniReader<'a> {
    inventory: &'a mut Inventory,
    group: GroupId,
    section: SectionKind,
    undeclared: IndexMap<String, Undeclared, rustc_hash::FxBuildHasher>,
}

/// Where Python ends a line.
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

pub(super) fn read(inventory: &mut Inventory, file: &Rc<File>) -> Result<()> {
    if file.text.starts_with('\u{feff}') {
        return Err(invalid("Ansible misreads an INI inventory that starts with a byte order mark")
            .at(Span::new(file, file.line_range(1)))
            .help("save it as UTF-8 without one"));
    }
    if file.text.starts_with("\u{fffd}\u{fffd}") {
        let error = invalid("this inventory is not UTF-8 text").at(Span::new(file, 0..0));
        return Err(error.help("save it as UTF-8, which is what Ansible reads"));
    }
    let mut reader =
        IniReader { inventory, group: UNGROUPED, section: SectionKind::Hosts, undeclared: IndexMap::default() };
    let mut offset = 0;
    for raw in file.text.split_inclusive(LINE_ENDS) {
        let (line, start) = (raw.trim(), offset + raw.len() - raw.trim_start().len());
        offset += raw.len();
        if !line.is_empty() && !line.starts_with(['#', ';']) {
            let span = Span::new(file, start..start + line.len());
            reader.line(&span).at(&span)?;
        }
    }
    let Some((name, Undeclared { span, parents })) = reader.undeclared.first() else { return Ok(()) };
    let role = if parents.is_empty() { "has variables" } else { "is listed as a child" };
    let help = match reader.inventory.nearest_name(name) {
        Some(near) => format!("did you mean `{near}`?"),
        None => format!("add a `[{name}]` section; it may be empty"),
    };
    Err(invalid(format!("the group `{name}` {role}, but no section declares it")).at(span).help(help))
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorKind::InvalidInventory, message)
}

/// A part of a line.
fn within(line: &Span, range: Range<usize>) -> Span {
    Span::new(&line.file, line.start as usize + range.start..line.start as usize + range.end)
}

fn is_group_name(name: &str) -> bool {
    !name.is_empty() && !name.contains(|c: char| c.is_whitespace() || matches!(c, ':' | ']'))
}

fn is_comment_or_blank(text: &str) -> bool {
    text.trim_start().chars().next().is_none_or(|first| first == '#')
}

impl IniReader<'_> {
    fn line(&mut self, line: &Span) -> Result<()> {
        let text = line.text();
        if let Some((header, after)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            let (name, kind) = header.split_once(':').map_or((header, None), |(name, kind)| (name, Some(kind)));
            if is_group_name(name) && is_comment_or_blank(after) {
                return self.header(name, kind, &within(line, 1..1 + name.len()));
            }
            if text.ends_with(']') && !after.contains('=') || after.trim_start().starts_with(';') {
                return Err(invalid("this is not a section's header")
                    .help("write `[name]`, `[name:vars]` or `[name:children]`, with no spaces; only `#` starts a comment here"));
            }
        }
        match self.section {
            SectionKind::Hosts => self.hosts(line),
            SectionKind::Children => self.child(line),
            SectionKind::Vars => {
                let Some((name, value)) = text.split_once('=') else {
                    return Err(invalid("expected `name=value` in a `:vars` section"));
                };
                let value = typed(value.trim(), &within(line, name.len() + 1..text.len()), &self.inventory.budget);
                let comment = text
                    .rfind(" #")
                    .filter(|_| value.as_written().is_some_and(|kept| text.ends_with(kept) && kept.contains(" #")));
                self.inventory.skipped.extend(comment.map(|at| {
                    invalid("in a `:vars` section, Ansible keeps this comment as part of the value")
                        .at(within(line, at + 1..text.len()))
                        .help("move the comment to a line of its own, or put the value in quotes")
                }));
                let name = name.trim();
                self.inventory.set_group_variable(self.group, name, value, &within(line, 0..name.len()))
            }
        }
    }

    fn header(&mut self, name: &str, kind: Option<&str>, span: &Span) -> Result<()> {
        self.section = match kind {
            None | Some("hosts") => SectionKind::Hosts,
            Some("children") => SectionKind::Children,
            Some("vars") => SectionKind::Vars,
            Some(other) => {
                bail!(InvalidInventory, "a section's header may end in `:vars` or `:children`, not in `:{other}`")
            }
        };
        if self.section == SectionKind::Vars && self.inventory.find_group(name).is_none() {
            self.undeclared.entry(name.to_owned()).or_insert(Undeclared { span: span.clone(), parents: Vec::new() });
        }
        self.group = self.inventory.declare_group(name, Some(span))?;
        if self.section != SectionKind::Vars {
            for parent in self.undeclared.swap_remove(name).map(|waiting| waiting.parents).unwrap_or_default() {
                self.inventory.add_child(parent, self.group)?;
            }
        }
        Ok(())
    }

    fn child(&mut self, line: &Span) -> Result<()> {
        let (name, after) = line.text().split_once(char::is_whitespace).unwrap_or((line.text(), ""));
        if !is_group_name(name) || !is_comment_or_blank(after) {
            bail!(InvalidInventory, "expected one group's name in a `:children` section");
        }
        match self.inventory.find_group(name) {
            Some(child) => self.inventory.add_child(self.group, child).map(drop),
            None => {
                let first = Undeclared { span: within(line, 0..name.len()), parents: Vec::new() };
                self.undeclared.entry(name.to_owned()).or_insert(first).parents.push(self.group);
                Ok(())
            }
        }
    }

    fn hosts(&mut self, line: &Span) -> Result<()> {
        let inventory = &mut *self.inventory;
        let words = shell_words(line.text())?;
        let Some(((pattern, range), settings)) = words.split_first() else { return Ok(()) };
        let (span, (pattern, port)) = (within(line, range.clone()), address::split_port(pattern));
        if pattern.ends_with(':') && !pattern.ends_with("::") || pattern == "---" {
            bail!(InvalidInventory, "this looks like YAML, but the file is not a valid YAML inventory either");
        }
        let mut variables = Vec::new();
        for (word, range) in settings {
            let span = within(line, range.clone());
            let Some((name, value)) = word.split_once('=') else {
                return Err(invalid("expected `name=value` after the host")
                    .at(span)
                    .help("put no spaces around `=`, quote a value that holds spaces, and start a comment with `#`"));
            };
            let name_span = within(line, range.start..range.start + name.len());
            variables.push((name, typed(value, &span, &inventory.budget), name_span));
        }
        for name in address::expand(pattern, &inventory.budget).at(&span)? {
            inventory.budget.spend(variables.len() * 8)?;
            let host = inventory.declare_host(&name, port, Some(&span))?;
            inventory.join(host, self.group)?;
            for (name, value, span) in &variables {
                inventory.set_host_variable(host, name, value.clone(), span);
            }
        }
        Ok(())
    }
}

/// Splits as Python's `shlex` does. The `shlex` crate gives no offsets, and keeps a `#` inside a word.
fn shell_words(line: &str) -> Result<Vec<(String, Range<usize>)>> {
    let mut words = Vec::new();
    let (mut word, mut quote) = (None::<(String, usize)>, None);
    let mut characters = line.char_indices().chain([(line.len(), '\n')]);
    while let Some((at, character)) = characters.next() {
        if quote.is_none() && matches!(character, ' ' | '\t' | '\n' | '#') {
            words.extend(word.take().map(|(text, start)| (text, start..at)));
            if matches!(character, '#' | '\n') {
                return Ok(words);
            }
            continue;
        }
        let (text, _) = word.get_or_insert((String::new(), at));
        match (character, quote) {
            ('"' | '\'', None) => quote = Some(character),
            _ if quote == Some(character) => quote = None,
            ('\\', None | Some('"')) => {
                let escaped = characters.next().map(|(_, escaped)| escaped);
                if quote.is_some() && !matches!(escaped, Some('"' | '\\')) {
                    text.push('\\');
                }
                text.extend(escaped);
            }
            _ => text.push(character),
        }
    }
    Err(invalid(if quote.is_some() {
        "a quote on this line is never closed"
    } else {
        "a host's line cannot go on after a backslash"
    }))
}

/// Tuples and sets become lists, as they do on their way through Ansible's templating.
fn typed(text: &str, span: &Span, budget: &Budget) -> Value {
    fn as_written(value: &Value, span: &Span) -> Value {
        match value {
            Value::Str(text) => Value::written(text, || Some(span.clone())),
            Value::List(list) => list.iter().map(|item| as_written(item, span)).collect(),
            Value::Dict(dict) => {
                Value::dict(dict.iter().map(|(key, item)| (key.clone(), as_written(item, span))).collect())
            }
            other => other.clone(),
        }
    }
    match literal::parse(text, budget) {
        Some(Value::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned().into(),
        literal => as_written(&literal.unwrap_or_else(|| text.into()), span),
    }
}
