//! The `urlize` filter.

use std::net::{Ipv4Addr, Ipv6Addr};

use kjinja_core::source::{Result, sorted_set};
use kjinja_core::value::{Value, markup, ops, text};

use crate::BuiltinCall;

const BRACKETS: [(&str, &str); 2] = [("(", ")"), ("&lt;", "&gt;")];

pub(super) fn urlize(call: &BuiltinCall) -> Result<Value> {
    let mut relations: Vec<_> = text::words(call.optional_text("rel")?.unwrap_or_default()).collect();
    relations.extend(call.flag("nofollow")?.then_some("nofollow").into_iter().chain(["noopener"]));
    let mut attributes = format!(" rel=\"{}\"", markup::escape(&sorted_set(relations).join(" ")));
    if call.flag("target")? {
        attributes += &format!(" target=\"{}\"", markup::html(call.arg("target")));
    }
    let limit = call.given("trim_url_limit").map(|_| call.int("trim_url_limit")).transpose()?;
    let schemes = call.given("extra_schemes").map(|schemes| ops::iterate(schemes, call.budget())).transpose()?;
    let linker = Linker {
        attributes,
        limit: limit.and_then(|limit| limit.try_into().ok()).unwrap_or(usize::MAX),
        schemes: schemes.iter().flat_map(|schemes| schemes.iter().map(Value::to_text)).collect(),
        is_v2: call.dialect().jinja2_v2,
    };
    let mut linked = String::new();
    for spaced in markup::html(&call.value).split_inclusive(text::is_space) {
        let (before, address, after) = without_punctuation(spaced);
        linked.extend([before, linker.link(address).as_deref().unwrap_or(address), after]);
        call.budget().text_size(linked.len())?;
    }
    Ok(linked.into())
}

/// A closing bracket stays with the address if the address opened it.
fn without_punctuation(word: &str) -> (&str, &str, &str) {
    let mut address = word;
    while let Some(rest) = BRACKETS.iter().find_map(|(open, _)| address.strip_prefix(open)) {
        address = rest;
    }
    let start = word.len() - address.len();
    address = address.trim_end_matches(text::is_space);
    let mut strays =
        BRACKETS.map(|(open, close)| address.matches(close).count().saturating_sub(address.matches(open).count()));
    loop {
        address = address.trim_end_matches(['.', ',']);
        let mut closers = BRACKETS.iter().zip(&mut strays).filter(|(_, stray)| **stray > 0);
        let Some((rest, stray)) = closers.find_map(|((_, close), stray)| Some((address.strip_suffix(close)?, stray)))
        else {
            return (&word[..start], address, &word[start + address.len()..]);
        };
        *stray -= 1;
        address = rest;
    }
}

struct Linker {
    attributes: String,
    limit: usize,
    schemes: Vec<String>,
    is_v2: bool,
}

impl Linker {
    fn link(&self, word: &str) -> Option<String> {
        let has_scheme = word.starts_with("http://") || word.starts_with("https://");
        let attributes = &self.attributes;
        if if self.is_v2 { has_scheme || was_web_address(word) } else { is_web_address(word) } {
            let scheme = match (has_scheme, self.is_v2) {
                (true, _) => "",
                (false, true) => "http://",
                (false, false) => "https://",
            };
            let (shown, hidden) = word.split_at(text::offset(word, self.limit));
            let dots = if hidden.is_empty() { "" } else { "..." };
            return Some(format!("<a href=\"{scheme}{word}\"{attributes}>{shown}{dots}</a>"));
        }
        let mailbox = word.strip_prefix("mailto:").filter(|_| !self.is_v2).unwrap_or(word);
        if is_mail_address(mailbox) {
            return Some(format!("<a href=\"mailto:{mailbox}\">{mailbox}</a>"));
        }
        let has_extra_scheme = self.schemes.iter().any(|scheme| word != scheme && word.starts_with(scheme));
        has_extra_scheme.then(|| format!("<a href=\"{word}\"{attributes}>{word}</a>"))
    }
}

/// What Jinja2 2.11 links besides addresses with a scheme.
fn was_web_address(word: &str) -> bool {
    let has_common_ending = [".org", ".net", ".com"].iter().any(|ending| word.ends_with(ending));
    word.starts_with("www.")
        || (has_common_ending && !word.contains('@') && word.starts_with(|c: char| c.is_ascii_alphanumeric()))
}

fn is_web_address(word: &str) -> bool {
    let word = word.to_lowercase();
    let after_scheme = word.strip_prefix("http://").or_else(|| word.strip_prefix("https://"));
    let authority = after_scheme.unwrap_or(&word).split(['/', '?', '#']).next().unwrap_or_default();
    let with_port = authority.rsplit_once(':').filter(|(_, port)| port.len() <= 5 && port.parse::<u32>().is_ok());
    let host = with_port.map_or(authority, |(host, _)| host);
    let is_ip = host.parse::<Ipv4Addr>().is_ok() || host.trim_matches(['[', ']']).parse::<Ipv6Addr>().is_ok();
    let mut labels = host.rsplit('.');
    let top = labels.next().unwrap_or_default();
    let is_label = |label: &str| !label.is_empty() && label.chars().all(|c| text::is_word(c) || "%-".contains(c));
    if after_scheme.is_some() || host.starts_with("www.") {
        let is_top = (top.len() >= 2 && top.bytes().all(|byte| byte.is_ascii_alphabetic())) || top.starts_with("xn--");
        return is_ip || (is_top && labels.all(is_label));
    }
    let is_well_known = ["com", "net", "int", "edu", "gov", "org", "info", "mil"].contains(&top);
    is_well_known && host.contains('.') && labels.all(|label| label.len() >= 2 && is_label(label))
}

fn is_mail_address(word: &str) -> bool {
    let Some((user, (domain, top))) =
        word.rsplit_once('@').and_then(|(user, host)| Some((user, host.rsplit_once('.')?)))
    else {
        return false;
    };
    !(user.is_empty() || user.contains(':') || user.starts_with("www.") || top.is_empty())
        && domain.starts_with(text::is_word)
        && domain.chars().all(|c| text::is_word(c) || ".-".contains(c))
        && top.chars().all(text::is_word)
}
