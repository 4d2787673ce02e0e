//! The repositories in the files of apt, dnf, zypper, apk and pip.

use kjinja_core::source::path;

use super::{FetchKind, NamedSource, is_remote};

const LAUNCHPAD: &str = "https://ppa.launchpadcontent.net";
/// Keys whose URLs are not fetched.
const OTHER_KEYS: [&str; 4] = ["name", "proxy", "description", "x-repolib-name"];

pub fn is_repository_file(dest: &str) -> bool {
    match path::extension(dest) {
        Some("repo") => true,
        Some("list" | "sources") => dest.contains("/apt/"),
        _ => dest.ends_with("/apk/repositories") || path::file_name(dest) == "pip.conf",
    }
}

/// Without the sections and paragraphs that are switched off.
pub fn in_repository_file(text: &str) -> Vec<NamedSource> {
    let mut found = Vec::new();
    let mut section = Vec::new();
    let mut is_enabled = true;
    let mut start = 0;
    let has_headers = text.lines().any(|line| line.starts_with('['));
    for line in text.split_inclusive('\n').chain(["[", ""]) {
        let starts_section = if has_headers { line.starts_with('[') } else { line.trim().is_empty() };
        if starts_section {
            found.extend(section.drain(..).filter(|_| is_enabled));
            is_enabled = true;
        }
        let (key, value) = line.split_once(['=', ':']).unwrap_or_default();
        let key = key.trim().to_lowercase();
        if key == "enabled" {
            is_enabled = !matches!(&*value.trim().to_lowercase(), "0" | "no" | "false");
        } else if !OTHER_KEYS.contains(&&*key) {
            for named in in_repository_line(line) {
                section.push(NamedSource { place: start + named.place.start..start + named.place.end, ..named });
            }
        }
        start += line.len();
    }
    found
}

/// `deb URL suite`, `baseurl=URL` or `ppa:owner/name`.
pub fn in_repository_line(line: &str) -> Vec<NamedSource> {
    let mut found = Vec::new();
    let mut end = 0;
    for piece in line.split_inclusive([' ', '\t', '\n', ',']) {
        end += piece.len();
        if piece.starts_with(['#', ';']) {
            break;
        }
        let value = piece.split_once('=').filter(|(key, _)| !key.contains(':')).map_or(piece, |(_, value)| value);
        let start = end - value.len();
        let word = value.trim_end().trim_end_matches(',');
        let source = match word.strip_prefix("ppa:") {
            Some(archive) => format!("{LAUNCHPAD}/{archive}"),
            None if is_remote(word) => word.to_owned(),
            None => continue,
        };
        found.push(NamedSource { kind: FetchKind::Repository, source, place: start..start + word.len() });
    }
    found
}
