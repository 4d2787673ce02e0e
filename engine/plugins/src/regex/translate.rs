//! Rewrites a Python pattern in `fancy_regex`'s syntax, and refuses what Python refuses.

use std::fmt::Write;

/// Python's flags, and facts about the text that allow a cheaper pattern with the same answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct PatternFlags {
    pub ignore_case: bool,
    pub multiline: bool,
    pub verbose: bool,
    /// `\w`, `\d` and `\s` need only ASCII, which compiles many times faster.
    pub ascii: bool,
    /// `$` may also match before a final line break, which needs the backtracking engine.
    pub ends_in_newline: bool,
}

/// Why Python would refuse the pattern.
type Translated<T> = Result<T, &'static str>;

#[derive(Clone, Copy, PartialEq)]
enum Last {
    Nothing,
    Atom,
    Repeat,
}

enum Escape {
    Char(char),
    Class(&'static str),
}

struct PatternTranslator<'a> {
    rest: &'a str,
    out: String,
    mode: PatternFlags,
    /// The mode to go back to at the end of each open group.
    outer: Vec<PatternFlags>,
    groups: usize,
    last: Last,
}

pub(super) fn translate(pattern: &str, mode: PatternFlags) -> Translated<String> {
    let out = if mode.ignore_case { "(?i)" } else { "" }.to_owned();
    let mut translator =
        PatternTranslator { rest: pattern, out, mode, outer: Vec::new(), groups: 0, last: Last::Nothing };
    while let Some(character) = translator.next() {
        translator.step(character)?;
    }
    if translator.outer.is_empty() { Ok(translator.out) } else { Err("a `(` is never closed") }
}

/// The control characters that patterns and replacements both write with a letter.
pub(super) fn control_character(letter: char) -> Option<char> {
    "afnrtv".find(letter).and_then(|at| "\x07\x0c\n\r\t\x0b".chars().nth(at))
}

/// The character and the length of an octal escape at the start of `digits`. Outside a class, where digits may also
/// name a group, it starts with 0 or has three digits.
pub(super) fn octal(digits: &str, in_class: bool) -> Option<(char, usize)> {
    let length = digits.bytes().take(3).take_while(|digit| matches!(digit, b'0'..=b'7')).count();
    let code = u8::from_str_radix(&digits[..length], 8).ok()?;
    (in_class || length == 3 || digits.starts_with('0')).then_some((code.into(), length))
}

impl<'a> PatternTranslator<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn until(&mut self, end: char) -> Translated<&'a str> {
        let (taken, rest) = self.rest.split_once(end).ok_or("a `(?` is never closed")?;
        self.rest = rest;
        Ok(taken)
    }

    fn write(&mut self, text: &str, last: Last) {
        self.out.push_str(text);
        self.last = last;
    }

    fn literal(&mut self, character: char) {
        if character.is_ascii() && !character.is_ascii_alphanumeric() {
            let _ = write!(self.out, "\\x{:02x}", character as u32);
        } else {
            self.out.push(character);
        }
        self.last = Last::Atom;
    }

    fn step(&mut self, character: char) -> Translated<()> {
        match character {
            ' ' | '\t'..='\r' if self.mode.verbose => {}
            '#' if self.mode.verbose => self.rest = self.rest.split_once('\n').map_or("", |(_, rest)| rest),
            '\\' => self.escape_outside_class()?,
            '[' => self.class()?,
            '(' => self.group()?,
            ')' => {
                self.mode = self.outer.pop().ok_or("a `)` closes nothing")?;
                self.write(")", Last::Atom);
            }
            '.' => self.write(".", Last::Atom),
            '|' => self.write("|", Last::Nothing),
            '^' => self.write(if self.mode.multiline { "(?m:^)" } else { r"\A" }, Last::Nothing),
            '$' if self.mode.multiline => self.write("(?m:$)", Last::Nothing),
            '$' => self.write(if self.mode.ends_in_newline { r"(?=\n?\z)" } else { r"\z" }, Last::Nothing),
            '*' | '+' | '?' => self.repeat(character.encode_utf8(&mut [0; 4]))?,
            '{' => match self.bounds()? {
                Some(bounds) => self.repeat(&bounds)?,
                None => self.literal('{'),
            },
            _ => self.literal(character),
        }
        Ok(())
    }

    fn repeat(&mut self, quantifier: &str) -> Translated<()> {
        match self.last {
            Last::Nothing => return Err("a `*`, `+` or `?` has nothing to repeat"),
            Last::Repeat => return Err("a repeat is repeated"),
            Last::Atom => self.write(quantifier, Last::Repeat),
        }
        if let Some(modifier) = ["?", "+"].into_iter().find(|modifier| self.eat(modifier)) {
            self.out.push_str(modifier);
        }
        Ok(())
    }

    /// Reads `m,n}`. Any other `{` stands for itself.
    fn bounds(&mut self) -> Translated<Option<String>> {
        let length = self.rest.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b',').count();
        let (inside, rest) = self.rest.split_at(length);
        let (low, high) = inside.split_once(',').unwrap_or((inside, inside));
        let Some(rest) = rest.strip_prefix('}').filter(|_| length > 0 && !high.contains(',')) else { return Ok(None) };
        self.rest = rest;
        let low = low.parse::<u64>().unwrap_or(0);
        if high.parse().is_ok_and(|high: u64| high < low) {
            return Err("a repeat's minimum exceeds its maximum");
        }
        Ok(Some(format!("{{{low},{high}}}")))
    }

    fn escape_outside_class(&mut self) -> Translated<()> {
        let assertions = [("A", r"\A"), ("Z", r"\z"), ("b", r"\b"), ("B", r"\B")];
        if let Some((_, assertion)) = assertions.into_iter().find(|(letter, _)| self.eat(letter)) {
            self.write(assertion, Last::Nothing);
            return Ok(());
        }
        let digits = self.rest.bytes().take(2).take_while(u8::is_ascii_digit).count();
        if digits > 0 && octal(self.rest, false).is_none() {
            let (number, rest) = self.rest.split_at(digits);
            if number.parse().is_ok_and(|number: usize| number > self.groups) {
                return Err("it refers to a group that it lacks");
            }
            self.rest = rest;
            self.write(&format!("(?:\\{number})"), Last::Atom);
            return Ok(());
        }
        match self.escape()? {
            Escape::Char(character) => self.literal(character),
            Escape::Class(class) => self.write(class, Last::Atom),
        }
        Ok(())
    }

    fn escape(&mut self) -> Translated<Escape> {
        const BAD: &str = "it has an escape that Python does not know";
        if let Some((character, length)) = octal(self.rest, true) {
            self.rest = &self.rest[length..];
            return Ok(Escape::Char(character));
        }
        let letter = self.next().ok_or("it ends in a backslash")?;
        let class = |ascii, unicode| Ok(Escape::Class(if self.mode.ascii { ascii } else { unicode }));
        let length = match letter {
            'd' => return class("[0-9]", r"\d"),
            'D' => return class("[^0-9]", r"\D"),
            'w' => return class("[0-9A-Za-z_]", r"[\p{L}\p{N}_]"),
            'W' => return class("[^0-9A-Za-z_]", r"[^\p{L}\p{N}_]"),
            's' => return class(r"[\t-\r\x1c-\x20]", r"[\s\x1c-\x1f]"),
            'S' => return class(r"[^\t-\r\x1c-\x20]", r"[^\s\x1c-\x1f]"),
            'b' => return Ok(Escape::Char('\x08')),
            'x' => 2,
            'u' => 4,
            'U' => 8,
            _ if letter.is_ascii_alphanumeric() => return control_character(letter).map(Escape::Char).ok_or(BAD),
            _ => return Ok(Escape::Char(letter)),
        };
        let (digits, rest) = self.rest.split_at_checked(length).ok_or(BAD)?;
        self.rest = rest;
        u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).map(Escape::Char).ok_or(BAD)
    }

    fn class_member(&mut self) -> Translated<Escape> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escape(),
            character => Ok(Escape::Char(character)),
        }
    }

    fn class(&mut self) -> Translated<()> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        loop {
            let first = self.class_member()?;
            let last = if !self.rest.starts_with("-]") && self.eat("-") { Some(self.class_member()?) } else { None };
            match (first, last) {
                (Escape::Class(class), None) => self.out.push_str(class),
                (Escape::Char(character), None) => self.literal(character),
                (Escape::Char(first), Some(Escape::Char(last))) if first <= last => {
                    self.literal(first);
                    self.out.push('-');
                    self.literal(last);
                }
                _ => return Err("a range in `[ ]` does not run from one character up to another"),
            }
            if self.eat("]") {
                self.write("]", Last::Atom);
                return Ok(());
            }
        }
    }

    fn group(&mut self) -> Translated<()> {
        if self.eat("?#") {
            return self.until(')').map(drop);
        }
        if self.eat("?P=") {
            let reference = format!("(?P={})", self.until(')')?);
            self.write(&reference, Last::Atom);
            return Ok(());
        }
        let opening = if self.eat("?P<") {
            let name = self.until('>')?;
            if name.starts_with(|c: char| c.is_ascii_digit())
                || name.contains(|c: char| !c.is_alphanumeric() && c != '_')
            {
                return Err("a group's name is not a plain word");
            }
            self.groups += 1;
            format!("(?P<{name}>")
        } else if let Some(kind) = ["?:", "?=", "?!", "?<=", "?<!", "?>"].into_iter().find(|kind| self.eat(kind)) {
            format!("({kind}")
        } else if self.eat("?(") {
            let group = self.until(')')?;
            if group.parse::<usize>().is_ok() { format!("(?({group})") } else { format!("(?(<{group}>)") }
        } else if self.eat("?") {
            return self.flags();
        } else {
            self.groups += 1;
            "(".to_owned()
        };
        self.outer.push(self.mode);
        self.write(&opening, Last::Nothing);
        Ok(())
    }

    /// Reads `(?im)` or `(?i-m:`, from after the `?`.
    fn flags(&mut self) -> Translated<()> {
        let (before, mut is_on, mut passed_on) = (self.mode, true, String::new());
        loop {
            match self.next() {
                Some('m') => self.mode.multiline = is_on,
                Some('x') => self.mode.verbose = is_on,
                Some('a') => self.mode.ascii = true,
                Some('u') => {}
                Some('-') if is_on => is_on = false,
                Some(flag @ ('i' | 's')) => {
                    passed_on.extend(["(?", if is_on { "" } else { "-" }, &flag.to_string(), ")"])
                }
                Some(':') => {
                    self.outer.push(before);
                    self.out.push_str("(?:");
                    break;
                }
                Some(')') if is_on => break,
                Some('<') => return Err("Python names a group with `(?P<name>`"),
                _ => return Err("it has a `(?` that Python does not know"),
            }
        }
        self.write(&passed_on, Last::Nothing);
        Ok(())
    }
}
