//! Finds the values of password-like variables, by their names.

use std::ops::Range;

use kjinja_core::source::{Secrets, masked};
use kjinja_core::value::Value;

use super::literals::{enclosing_key, is_bland, outside_tags, telling};

/// A word that ends so names a secret, as in `db_password` and `dbpassword`.
const ENDINGS: [&str; 7] = ["password", "passwd", "passphrase", "secret", "token", "apikey", "credential"];
const WORDS: [&str; 4] = ["pass", "pw", "pwd", "psk"];
/// Before `key`.
const SECRET_KEYS: [&str; 12] = [
    "access",
    "account",
    "api",
    "app",
    "auth",
    "certificate",
    "encrypt",
    "encryption",
    "master",
    "private",
    "shared",
    "signing",
];
/// A name that ends in one of these is about a secret, and does not hold one.
const ABOUT: [&str; 20] = [
    "algorithm",
    "dir",
    "enabled",
    "endpoint",
    "file",
    "length",
    "lifetime",
    "method",
    "mode",
    "name",
    "namespace",
    "path",
    "policy",
    "ref",
    "size",
    "timeout",
    "ttl",
    "type",
    "url",
    "user",
];
const INNOCENT: [&str; 3] = ["update_password", "proxy_pass", "fastcgi_pass"];

/// The words of `snake_case`, `kebab-case` or `camelCase`, in lower case and without digits.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if character.is_alphabetic() { character } else { ' ' });
    }
    spaced.split_whitespace().map(str::to_lowercase).collect()
}

pub fn is_password_like(name: &str) -> bool {
    let words = words(name);
    if INNOCENT.contains(&name) || words.last().is_none_or(|last| ABOUT.contains(&last.as_str())) {
        return false;
    }
    let mut previous = "";
    for word in &words {
        let singular = word.strip_suffix('s').unwrap_or(word);
        if WORDS.contains(&word.as_str())
            || ENDINGS.iter().any(|ending| singular.ends_with(ending))
            || (singular == "key" && SECRET_KEYS.contains(&previous))
        {
            return true;
        }
        previous = word;
    }
    false
}

/// Notes what a variable holds under a password-like name, its own or a key's.
pub(super) fn collect(name: &str, value: &Value, passwords: &Secrets) {
    match value {
        Value::List(list) => list.iter().for_each(|item| collect(name, item, passwords)),
        Value::Dict(dict) => {
            let holds_passwords = is_password_like(name);
            for (key, entry) in dict.iter() {
                collect(if holds_passwords { name } else { key.as_str().unwrap_or_default() }, entry, passwords);
            }
        }
        _ if is_password_like(name) && !is_bland(&value.to_text()) => passwords.add_value(value),
        _ => {}
    }
}

/// Where each password-like name ends.
fn name_ends(text: &str) -> impl Iterator<Item = usize> {
    let names = text.split(|character: char| !character.is_alphanumeric() && !matches!(character, '_' | '-'));
    let names = names.filter(|name| is_password_like(name));
    names.map(move |name| name.as_ptr().addr() - text.as_ptr().addr() + name.len())
}

/// The length of a value that starts with a quote or a bracket. It may be cut short.
fn enclosed_length(value: &str) -> Option<usize> {
    if !value.starts_with(['"', '\'', '[', '{']) || value.starts_with("{{") {
        return None;
    }
    let mut depth = 0;
    let mut quote = None;
    let mut characters = value.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' if quote == Some('"') => drop(characters.next()),
            // In YAML, two single quotes are one.
            '\'' if quote == Some('\'') && value[at + 1..].starts_with('\'') => drop(characters.next()),
            _ if quote == Some(character) => quote = None,
            _ if quote.is_some() => {}
            '"' | '\'' => quote = Some(character),
            '[' | '{' => depth += 1,
            ']' | '}' => depth -= 1,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return Some(at + character.len_utf8());
        }
    }
    Some(value.len())
}

/// The value after `name: ` or `name=`.
fn assigned(text: &str, name_end: usize) -> Option<Range<usize>> {
    let line_start = text[..name_end].rfind('\n').map_or(0, |at| at + 1);
    let line_end = text[name_end..].find('\n').map_or(text.len(), |at| name_end + at);
    let before = &text[line_start..name_end];
    let after = text[name_end..line_end].trim_start_matches(['"', '\'']).trim_start();
    let value = after.strip_prefix([':', '='])?;
    if value.starts_with('=') || before.rfind("{{") > before.rfind("}}") {
        return None;
    }
    let value = value.trim_start();
    let start = line_end - value.len();
    let is_one_of_several = after.starts_with('=') && before.trim_start().contains(' ');
    let is_in_braces = before.contains(['{', '[']);
    let length = match enclosed_length(value) {
        Some(length) if is_one_of_several || is_in_braces => length,
        _ if value.starts_with("{{") => value.len(),
        _ if is_one_of_several => value.find(char::is_whitespace).unwrap_or(value.len()),
        _ if is_in_braces => value.find([',', '}']).unwrap_or(value.len()),
        _ => value.len(),
    };
    Some(start..start + length)
}

/// The passwords in `scheme://user:password@server`.
fn in_urls(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    for (at, mark) in text.match_indices("://") {
        let start = at + mark.len();
        let authority = text[start..].split(['/', ' ', '\n', '"', '\'']).next().unwrap_or_default();
        if let Some((login, _)) = authority.rsplit_once('@')
            && let Some(colon) = login.find(':')
        {
            found.push(start + colon + 1..start + login.len());
        }
    }
    found
}

pub(crate) fn blank_url_passwords(text: &mut String) {
    *text = kjinja_core::source::masked(text, &in_urls(text));
}

/// The passwords in some lines of YAML, INI or JSON. `before` precedes them in their file.
pub(super) fn in_source(text: &str, before: &str) -> Vec<Range<usize>> {
    let mut values = in_urls(text);
    for name_end in name_ends(text) {
        if values.last().is_none_or(|last| !last.contains(&name_end)) {
            values.extend(assigned(text, name_end));
        }
    }
    let mut above = before.to_owned();
    for line in text.split_inclusive('\n') {
        if enclosing_key(&above, line).is_some_and(is_password_like) {
            let start = above.len() - before.len();
            let key_length = line.find(": ").map_or(0, |colon| colon + 1);
            values.push(start + key_length..start + line.len());
        }
        above.push_str(line);
    }
    let literals = values.into_iter().flat_map(|value| outside_tags(text, value));
    Secrets::joined(literals.filter_map(|literal| telling(text, literal)).collect())
}

/// Blanks the passwords in a sentence that shows values as JSON: "`db_password` is "abc"", or `{"password": "abc"}`.
pub(super) fn blank_in_prose(text: &mut String) {
    let mut values = in_urls(text);
    for name_end in name_ends(text) {
        let after = &text[name_end..];
        let is_in_backticks = text[..name_end].matches('`').count() % 2 == 1;
        let value = if is_in_backticks {
            stated_value(after)
        } else {
            after.strip_prefix("\": ").or(after.strip_prefix("': ")).or(after.strip_prefix('='))
        };
        let Some(value) = value else { continue };
        let length = enclosed_length(value).or(value.find([' ', ',', '}', '"'])).unwrap_or(value.len());
        let start = text.len() - value.len();
        values.extend(telling(text, start..start + length));
    }
    if !values.is_empty() {
        *text = masked(text, &Secrets::joined(values));
    }
}

/// What follows "` is " or "` of HOST is ", if that is a value.
fn stated_value(text: &str) -> Option<&str> {
    let (between, value) = text.split_once('`')?.1.split_once(" is ")?;
    let value = value.strip_prefix("the text ").unwrap_or(value);
    let is_value = value.starts_with(|first: char| first.is_ascii_digit() || matches!(first, '"' | '[' | '{'));
    (is_value && between.split_whitespace().count() <= 2).then_some(value)
}

#[cfg(test)]
mod tests {
    use kjinja_core::source::SECRET;

    use super::*;

    #[test]
    fn names_are_judged_by_their_words() {
        for name in ["ansible_ssh_pass", "dbpassword2", "apiKey", "aws_secret_access_key", "join-token", "PASSWORDS"] {
            assert!(is_password_like(name), "{name}");
        }
        for name in ["password_file", "token_ttl", "secretName", "key", "bypass", "passive", "update_password"] {
            assert!(!is_password_like(name), "{name}");
        }
    }

    #[test]
    fn only_the_password_of_a_line_is_blanked() {
        for (before, text, expected) in [
            (
                "",
                "h1 ansible_password='a b' ansible_host=x db_pw=c port=1",
                "h1 ansible_password='#' ansible_host=x db_pw=# port=1",
            ),
            ("", "ansible_become_pass=a b", "ansible_become_pass=#"),
            ("", "token: a, b!", "token: #"),
            ("", "- {name: a, password: b, id: 1}", "- {name: a, password: #, id: 1}"),
            ("", r#"{"api_key":"a\"b","id":1}"#, r##"{"api_key":"#","id":1}"##),
            ("", "password: \"{{ vault_password }}\"", "password: \"{{ vault_password }}\""),
            ("", "use_token: 'false'", "use_token: 'false'"),
            ("", "proxy: http://ann:abc@proxy:80/", "proxy: http://ann:#@proxy:80/"),
            ("private_key: |\n  abc\n", "  def", "  #"),
            ("tokens:\n- abc\n", "- def", "- #"),
        ] {
            assert_eq!(masked(text, &in_source(text, before)).replace(SECRET, "#"), expected);
        }
    }

    #[test]
    fn a_password_in_a_sentence_is_blanked() {
        for (text, expected) in [
            ("`db_password | upper` is \"ABC\", from a.yml:1", "`db_password | upper` is \"#\", from a.yml:1"),
            ("`db` is {\"password\": 12, \"name\": \"a\"}", "`db` is {\"password\": #, \"name\": \"a\"}"),
            ("`token` is undefined", "`token` is undefined"),
        ] {
            let mut text = text.to_owned();
            blank_in_prose(&mut text);
            assert_eq!(text.replace(SECRET, "#"), expected);
        }
    }
}
