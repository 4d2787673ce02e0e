//! What Go's standard library takes as a duration or a URL.

/// `1h30m`, `-1.5s` or `0`.
pub fn is_duration(text: &str) -> bool {
    crate::kubernetes::scalars::duration(text).is_some()
}

/// Why the part of a URL after `://` is refused.
pub fn url_fault(after_scheme: &str) -> Option<&'static str> {
    if after_scheme.contains(|c: char| c.is_ascii_control()) {
        return Some("it holds a control character");
    }
    let authority = after_scheme.split(['/', '?', '#']).next().unwrap_or_default();
    let server = authority.rsplit('@').next().unwrap_or_default();
    if server.contains([' ', '\\', '^', '`', '{', '|', '}']) {
        return Some("its host holds a space or a sign that no host has");
    }
    let mut after_address = server;
    if server.starts_with('[') {
        let Some((_, after)) = server.rsplit_once(']') else { return Some("its `[` is not closed") };
        after_address = after;
    }
    let (_, port) = after_address.rsplit_once(':')?;
    if port.bytes().all(|byte| byte.is_ascii_digit()) { None } else { Some("its port is not a number") }
}
