//! Words in quotes, `%` specifiers, and the command lines of `ExecStart` and its kin.

/// Letters and digits that stand for nothing after a `%`.
const NO_SPECIFIERS: &str = "0123456789eFkKOQxXzZ";

/// The words without their quotes; `None` if a quote is not closed. Escapes stay as they are.
pub fn unquoted_words(value: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut quote = None;
    let mut chars = value.chars();
    while let Some(c) = chars.next() {
        if quote.is_none() && c.is_ascii_whitespace() {
            words.extend(word.take());
            continue;
        }
        let text = word.get_or_insert_default();
        match c {
            '\\' => text.extend([c].into_iter().chain(chars.next())),
            // A `;` in quotes separates no commands.
            ';' if quote.is_some() => text.push_str("\\;"),
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => text.push(c),
        }
    }
    words.extend(word);
    if quote.is_none() { Some(words) } else { None }
}

pub fn specifier_fault(value: &str) -> Option<String> {
    let mut chars = value.chars();
    while chars.any(|c| c == '%') {
        if let Some(letter) = chars.next().filter(|&letter| NO_SPECIFIERS.contains(letter)) {
            return Some(format!("holds `%{letter}`, which is no specifier; a percent sign is written `%%`"));
        }
    }
    None
}

pub fn count(value: &str) -> usize {
    let words = unquoted_words(value).unwrap_or_default();
    words.split(|word| word == ";").filter(|command| !command.is_empty()).count()
}

/// Whether its prefix says to go on after a failure.
pub fn is_optional(value: &str) -> bool {
    value.chars().take_while(|c| "\"'-@:+!|".contains(*c)).any(|c| c == '-')
}

pub fn fault(value: &str) -> Option<String> {
    let Some(words) = unquoted_words(value) else { return Some("has a quote that is not closed".to_owned()) };
    for command in words.split(|word| word == ";") {
        let Some(first) = command.first() else { continue };
        let program = first.trim_start_matches(['-', '@', ':', '+', '!']);
        // `|` hands the line to a shell.
        if program.starts_with(['|', '%']) {
            continue;
        }
        if program.is_empty() {
            return Some("names no program".to_owned());
        }
        if program.ends_with('/') {
            return Some(format!("runs `{program}`, which is a folder"));
        }
        if program.contains('/') && !program.starts_with('/') {
            return Some(format!("runs `{program}`, which is neither an absolute path nor a bare name"));
        }
    }
    specifier_fault(value)
}
