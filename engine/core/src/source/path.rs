//! Paths as text, the same on every platform and in the browser.

/// `path` seen from `base`, without `.` and `..` parts. An absolute `path` ignores `base`.
pub fn join(base: &str, path: &str) -> String {
    let base = if path.starts_with('/') { "" } else { base };
    let mut joined = String::with_capacity(base.len() + path.len() + 1);
    for part in base.split('/').chain(path.split('/')) {
        match part {
            "" | "." => {}
            ".." => joined.truncate(joined.rfind('/').unwrap_or(0)),
            name => joined.extend(["/", name]),
        }
    }
    if joined.is_empty() { "/".to_owned() } else { joined }
}

pub fn parent(path: &str) -> &str {
    match path.rfind('/') {
        Some(0) => "/",
        Some(slash) => &path[..slash],
        None => "",
    }
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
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
