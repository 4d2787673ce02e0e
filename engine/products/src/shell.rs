//! Splits a shell's text into simple commands. It expands nothing.

use std::ops::Range;

use kjinja_core::source::path;

/// Programs that run the rest of their command line.
const WRAPPERS: [&str; 11] =
    ["sudo", "env", "time", "timeout", "nice", "nohup", "exec", "command", "xargs", "k3s", "microk8s"];
const KEYWORDS: [&str; 9] = ["if", "then", "else", "elif", "do", "until", "while", "!", "{"];

pub struct ShellWord {
    /// Without its quotes.
    pub text: String,
    pub place: Range<usize>,
}

#[derive(Default)]
pub struct SimpleCommand {
    /// Without redirections.
    pub words: Vec<ShellWord>,
    /// Whether its output goes to a file.
    pub is_saved: bool,
}

impl SimpleCommand {
    /// Its words from the program on, without `sudo -u USER`, `NAME=value` and the like.
    pub fn unwrapped(&self) -> &[ShellWord] {
        let mut previous = "";
        for (index, word) in self.words.iter().enumerate() {
            let text = word.text.as_str();
            let is_option =
                text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || matches!(previous, "-u" | "-g");
            let is_wrapper = WRAPPERS.contains(&path::file_name(text)) || KEYWORDS.contains(&text);
            if !is_option && !is_wrapper && !text.contains('=') {
                return &self.words[index..];
            }
            previous = text;
        }
        &[]
    }
}

#[derive(Clone, Copy)]
enum Redirection {
    Output,
    HereDocument,
    Other,
}

#[derive(Default)]
struct Splitter {
    commands: Vec<SimpleCommand>,
    command: SimpleCommand,
    word: Option<ShellWord>,
    /// A redirection whose target is the next word.
    redirection: Option<Redirection>,
    /// The word that ends a here-document, whose lines start after this one.
    here_end: Option<String>,
}

pub fn simple_commands(text: &str) -> Vec<SimpleCommand> {
    let mut splitter = Splitter::default();
    let mut quote = None;
    let mut chars = text.char_indices().peekable();
    while let Some((at, c)) = chars.next() {
        match (c, quote) {
            ('\\', None | Some('"')) => match chars.next() {
                Some((_, '\n')) | None => {}
                Some((next, escaped)) => splitter.word_at(at, next + escaped.len_utf8()).push(escaped),
            },
            ('"' | '\'', _) if quote.is_none_or(|open| open == c) => {
                quote = quote.xor(Some(c));
                splitter.word_at(at, at + 1);
            }
            ('#', None) if splitter.word.is_none() => while chars.next_if(|&(_, c)| c != '\n').is_some() {},
            ('\n', None) => {
                splitter.end_command();
                if let Some(end) = splitter.here_end.take() {
                    let body = text[at + 1..].split_inclusive('\n').take_while(|line| line.trim() != end);
                    let after = at + 1 + body.map(str::len).sum::<usize>();
                    while chars.next_if(|&(next, _)| next < after).is_some() {}
                }
            }
            (';' | '&' | '|' | '(' | ')' | '`', None) => splitter.end_command(),
            ('<' | '>', None) => {
                let is_doubled = chars.next_if(|&(_, next)| next == c).is_some();
                let is_copy = chars.next_if(|&(_, next)| next == '&').is_some();
                let is_stderr = splitter.word.take_if(|word| word.text == "2").is_some();
                splitter.word.take_if(|word| word.text == "1");
                splitter.end_word();
                splitter.redirection = Some(match c {
                    '<' if is_doubled && chars.next_if(|&(_, next)| next == '<').is_none() => Redirection::HereDocument,
                    '>' if !is_copy && !is_stderr => Redirection::Output,
                    _ => Redirection::Other,
                });
            }
            (_, None) if c.is_whitespace() => splitter.end_word(),
            _ => splitter.word_at(at, at + c.len_utf8()).push(c),
        }
    }
    splitter.end_command();
    splitter.commands
}

impl Splitter {
    fn word_at(&mut self, start: usize, end: usize) -> &mut String {
        let word = self.word.get_or_insert(ShellWord { text: String::new(), place: start..end });
        word.place.end = end;
        &mut word.text
    }

    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        match self.redirection.take() {
            None => self.command.words.push(word),
            Some(Redirection::Output) => self.command.is_saved |= word.text != "/dev/null",
            Some(Redirection::HereDocument) => self.here_end = Some(word.text.trim_start_matches('-').to_owned()),
            Some(Redirection::Other) => {}
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.redirection = None;
        if !self.command.words.is_empty() {
            self.commands.push(std::mem::take(&mut self.command));
        }
    }
}
