//! Paths as text, the same on every platform and in the browser.

/// A longer path is no real one, and would only deepen a recursion.
pub(super) const LONGEST: usize = 4096;

/// `path` seen from `base`, without `.` and `..` parts. An absolute `path` ignores `base`.
pub fn join(base: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { base };
    let mut joined = String::with_capacity(base.len() + path.len() + 2);
    append(&mut joined, base);
    append(&mut joined, path);
    if joined.is_empty() { "/".to_owned() } else { joined }
}

fn append(joined: &mut String, path: &str) {
    let path = path.trim_matches('/');
    if path.is_empty() {
        return;
    }
    // Without a branch in it, this loop takes many bytes at a time.
    let mut has_odd_part = path.starts_with('.');
    for (byte, next) in path.bytes().zip(path.as_bytes()[1..].iter().copied()) {
        has_odd_part |= (byte == b'/') & ((next == b'/') | (next == b'.'));
    }
    if !has_odd_part {
        return joined.extend(["/", path]);
    }
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => joined.truncate(last_slash(joined).unwrap_or(0)),
            name => joined.extend(["/", name]),
        }
    }
}

fn last_slash(path: &str) -> Option<usize> {
    path.bytes().rposition(|byte| byte == b'/')
}

pub fn parent(path: &str) -> &str {
    match last_slash(path) {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

pub fn file_name(path: &str) -> &str {
    last_slash(path).map_or(path, |slash| &path[slash + 1..])
}

/// What follows the last dot of the file's name, if that dot is not its first character.
pub fn extension(path: &str) -> Option<&str> {
    file_name(path).trim_start_matches('.').rsplit_once('.').map(|(_, extension)| extension)
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The way from `base` to `path`, with `..` where needed.
pub fn relative(path: &str, base: &str) -> String {
    if let Some(below) = path.strip_prefix(base).and_then(|rest| rest.strip_prefix('/'))
        && !(below.is_empty() || below.starts_with('/') || below.ends_with('/') || below.contains("//"))
    {
        return below.to_owned();
    }
    let parts = |path| str::split(path, '/').filter(|part| !part.is_empty()).collect::<Vec<_>>();
    let (path, base) = (parts(path), parts(base));
    let shared = path.iter().zip(&base).take_while(|(a, b)| a == b).count();
    let way: Vec<_> = std::iter::repeat_n("..", base.len() - shared).chain(path[shared..].iter().copied()).collect();
    if way.is_empty() { ".".to_owned() } else { way.join("/") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joining_resolves_dots() {
        assert_eq!(join("/a/b", "../c/./d"), "/a/c/d");
        assert_eq!(join("/a", "/etc//x"), "/etc/x");
        assert_eq!(join("/a", "../../.."), "/");
    }

    #[test]
    fn a_sibling_with_the_same_prefix_is_outside() {
        assert!(is_within("/a/b/c", "/a/b"));
        assert!(!is_within("/a/bc", "/a/b"));
        assert_eq!(relative("/a/bc/d", "/a/b"), "../bc/d");
    }
}
