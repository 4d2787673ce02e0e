//! Takes URLs apart, as Python's `urllib` does.

use kjinja_core::dialect::Dialect;
use kjinja_core::source::Result;
use kjinja_core::value::{Kind, Value, ops};

use crate::{Builtin, BuiltinCall};

pub(super) const FILTERS: &[Builtin] = &[
    Builtin::new("urlsplit", &["query=''"], urlsplit, "The parts of a URL, or one of them."),
    Builtin::new("urldecode", &["encoding='utf-8'", "errors='replace'"], urldecode, "Undoes `%XX` and `+`.")
        .gives(Kind::Text),
];

pub(super) const TESTS: &[Builtin] = &[
    Builtin::new("uri", &["schemes=None"], |call| is_uri(call, |_| true), "It is a URI."),
    Builtin::new(
        "url",
        &["schemes=None"],
        |call| is_uri(call, |url| !url.location.is_empty() || url.scheme == "file"),
        "It is a URL.",
    ),
    Builtin::new("urn", &[], |call| is_uri(call, |url| url.scheme == "urn"), "It is a URN."),
];

struct Url<'a> {
    scheme: String,
    location: &'a str,
    path: &'a str,
    query: &'a str,
    fragment: &'a str,
}

fn cut(text: &str, separator: char) -> (&str, &str) {
    text.split_once(separator).unwrap_or((text, ""))
}

fn cleaned(url: &str) -> String {
    url.trim_start_matches(|c| c <= ' ').replace(['\t', '\r', '\n'], "")
}

impl<'a> Url<'a> {
    /// `None` if square brackets hold no IPv6 address.
    fn parse(text: &'a str, dialect: &Dialect) -> Option<Self> {
        let is_scheme = |word: &str| {
            word.starts_with(|c: char| c.is_ascii_alphabetic() || dialect.any_scheme_start)
                && word.chars().all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        };
        let (scheme, rest) = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text));
        let (location, rest) = match rest.strip_prefix("//") {
            Some(rest) => rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len())),
            None => ("", rest),
        };
        if location.contains(['[', ']']) {
            let (address, _) = location.split_once('[')?.1.split_once(']')?;
            cut(address, '%').0.parse::<std::net::Ipv6Addr>().ok()?;
        }
        let (rest, fragment) = cut(rest, '#');
        let (path, query) = cut(rest, '?');
        Some(Self { scheme: scheme.to_lowercase(), location, path, query, fragment })
    }

    /// `None` if the port is not a number in range.
    fn parts(&self) -> Option<Value> {
        let (login, place) =
            self.location.rsplit_once('@').map_or((None, self.location), |(login, place)| (Some(login), place));
        let (host, port) = match place.split_once('[') {
            Some((_, bracketed)) => (cut(bracketed, ']').0, cut(cut(bracketed, ']').1, ':').1),
            None => cut(place, ':'),
        };
        let port = if port.is_empty() { Value::None } else { i64::from(port.parse::<u16>().ok()?).into() };
        let optional = |text: Option<&str>| text.map_or(Value::None, Value::from);
        Some(Value::record([
            ("fragment", self.fragment.into()),
            ("hostname", optional(Some(host.to_lowercase().as_str()).filter(|host| !host.is_empty()))),
            ("netloc", self.location.into()),
            ("password", optional(login.and_then(|login| Some(login.split_once(':')?.1)))),
            ("path", self.path.into()),
            ("port", port),
            ("query", self.query.into()),
            ("scheme", self.scheme.as_str().into()),
            ("username", optional(login.map(|login| cut(login, ':').0))),
        ]))
    }
}

fn urlsplit(call: &BuiltinCall) -> Result<Value> {
    // Python takes null, and whatever else is false, as an empty URL, but only single parts of that are usable.
    let text = cleaned(if ops::is_true(&call.value)? || !call.flag("query")? { call.input_text()? } else { "" });
    let url = Url::parse(&text, call.dialect())
        .ok_or_else(|| call.refuse(&call.value, "needs an IPv6 address between `[` and `]`"))?;
    let parts =
        url.parts().ok_or_else(|| call.refuse(&call.value, "needs a port from 0 to 65535 after the host's `:`"))?;
    if !call.flag("query")? {
        return Ok(parts);
    }
    parts.field(call.text("query")?).cloned().ok_or_else(|| {
        call.refuse(call.arg("query"), "does not know this part of a URL")
            .help("it gives fragment, hostname, netloc, password, path, port, query, scheme and username")
    })
}

fn urldecode(call: &BuiltinCall) -> Result<Value> {
    Ok((*percent_encoding::percent_decode_str(&call.input_text()?.replace('+', " ")).decode_utf8_lossy()).into())
}

fn is_uri(call: &BuiltinCall, is_wanted: fn(&Url) -> bool) -> Result<Value> {
    let text = if ops::is_true(&call.value)? { call.value.as_str() } else { Some("") }.map(cleaned);
    let Some(url) = text.as_deref().and_then(|text| Url::parse(text, call.dialect())).filter(is_wanted) else {
        return Ok(false.into());
    };
    if call.flag("schemes")? {
        ops::contains(call.arg("schemes"), &url.scheme.into()).map(Value::from)
    } else {
        Ok(true.into())
    }
}
