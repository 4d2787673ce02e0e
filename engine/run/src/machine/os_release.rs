//! A system's /etc/os-release, from `data/os-releases.txt`.

use std::rc::Rc;

use kjinja_core::value::{Kind, List, ListKind, Part, Truth, Unknown, Value};

pub(super) struct OsRelease {
    text: String,
    /// Whether the file has no further line.
    is_whole: bool,
}

impl OsRelease {
    pub fn of(distribution: &str, version: &str, codename: &str) -> Self {
        let (major, minor) = version.split_once('.').unwrap_or((version, ""));
        let mut sections = include_str!("data/os-releases.txt").split("\n== ").skip(1);
        let section = sections.find(|section| section.split_whitespace().next() == Some(distribution));
        let mut lines = section.unwrap_or_default().lines();
        let lists_major = |majors: &str| majors.split(' ').any(|listed| listed == major);
        let is_whole = lines.next().is_some_and(lists_major);
        let mut text = String::new();
        for line in lines {
            match line.strip_prefix('[').and_then(|rest| rest.split_once("] ")) {
                Some((majors, line)) if lists_major(majors) => text.extend([line, "\n"]),
                Some(_) => {}
                None => text.extend([line, "\n"]),
            }
        }
        for (name, value) in [("{version}", version), ("{major}", major), ("{minor}", minor), ("{codename}", codename)]
        {
            text = text.replace(name, value);
        }
        Self { text, is_whole }
    }

    /// The file as `present` shows it, such as trimmed or encoded.
    pub fn shown(&self, present: impl Fn(&str) -> String) -> Value {
        let known = present(&self.text);
        if self.is_whole {
            return known.into();
        }
        let mut unknown = further_lines().of_kind(Kind::Text);
        if self.text.starts_with(&known) {
            unknown.parts = vec![Part::Known(known.as_str().into()), Part::Hole(unknown.cause.clone())];
        }
        unknown.usually(Some(known.into())).into()
    }

    pub fn lines(&self) -> Value {
        let lines: Vec<Value> = self.text.lines().map(Value::from).collect();
        if self.is_whole {
            return Value::list(lines);
        }
        let rest = further_lines().usually(Some(Value::list(Vec::new())));
        List::new(lines, ListKind::List, Some(Rc::new(rest))).into()
    }

    pub fn has_line(&self, wanted: &str) -> Truth {
        if self.text.lines().any(|line| line == wanted) {
            return Truth::Yes;
        }
        // The file sets each key once.
        let key = wanted.split('=').next();
        if self.is_whole || self.text.lines().any(|line| line.split('=').next() == key) {
            return Truth::No;
        }
        further_lines().maybe(Some(false))
    }
}

fn further_lines() -> Unknown {
    Unknown::new("os-release", None)
}
