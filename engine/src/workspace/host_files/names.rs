//! Host names and destinations are someone else's text. This makes file names of them.

use std::collections::{BTreeMap, BTreeSet};

use percent_encoding::percent_encode_byte;
use sha2::{Digest, Sha256};

use super::{HostTexts, Slot};

/// Git obeys these wherever they lie, so a rendered one would hide or convert its neighbours.
const READ_BY_GIT: [&str; 5] = [".gitignore", ".gitattributes", ".gitmodules", ".lfsconfig", "git~1"];
/// Windows has no file of such a name, whatever its extension.
const DEVICES: [&str; 4] = ["con", "prn", "aux", "nul"];

/// One name that leads nowhere else.
pub fn harmless(name: &str) -> String {
    if name.is_empty() {
        return "%".into();
    }
    let is_special = [".", "..", ".git"].iter().any(|special| name.eq_ignore_ascii_case(special));
    let is_unsafe = |_, character: char| {
        character.is_control() || matches!(character, '/' | '\\') || (is_special && character == '.')
    };
    shortened(encoded(name, is_unsafe), name)
}

/// Percent-encodes the characters that `is_unsafe` picks by their offset and value.
fn encoded(name: &str, is_unsafe: impl Fn(usize, char) -> bool) -> String {
    let mut text = String::with_capacity(name.len());
    for (offset, character) in name.char_indices() {
        if is_unsafe(offset, character) {
            text.extend(character.to_string().bytes().map(percent_encode_byte));
        } else {
            text.push(character);
        }
    }
    text
}

fn shortened(encoded: String, original: &str) -> String {
    const LONGEST: usize = 200;
    if encoded.len() <= LONGEST {
        return encoded;
    }
    let digest = hex::encode(&Sha256::digest(original)[..8]);
    format!("{}%{digest}", &encoded[..encoded.floor_char_boundary(LONGEST - digest.len() - 1)])
}

/// Where one task writes `/a` and another `/a/b`, the first becomes `a.file`.
pub fn without_clashes(mut files: HostTexts) -> HostTexts {
    let mut clashes = Vec::new();
    for slot in files.keys() {
        for (end, _) in slot.name.match_indices('/') {
            let folder = Slot { name: slot.name[..end].into(), owner: slot.owner.clone() };
            if files.contains_key(&folder) {
                clashes.push(folder);
            }
        }
    }
    for mut slot in clashes {
        if let Some(content) = files.remove(&slot) {
            slot.name += ".file";
            files.insert(slot, content);
        }
    }
    files
}

/// The same files, under names that git checks out alike on Linux, macOS and Windows.
pub fn for_any_machine(files: HostTexts) -> HostTexts {
    let mut spellings: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for slot in files.keys() {
        let path = slot.path();
        let ends = path.match_indices('/').map(|(end, _)| end).chain([path.len()]);
        for end in ends {
            let name = path[..end].rsplit('/').next().unwrap_or_default();
            spellings.entry(path[..end].to_lowercase()).or_default().insert(name.to_owned());
        }
    }
    let mut renamed = HostTexts::new();
    for (slot, content) in files {
        let path = slot.path();
        let mut parts = Vec::new();
        let mut end = 0;
        for name in path.split('/') {
            end += name.len();
            let has_twin = spellings[&path[..end].to_lowercase()].len() > 1;
            let is_unsafe = |offset, character: char| {
                is_unportable(name, offset, character) || (has_twin && character.is_uppercase())
            };
            parts.push(shortened(encoded(name, is_unsafe), name));
            end += 1;
        }
        let (owner, name) = parts.split_at(slot.owner.split('/').count());
        renamed.insert(Slot { owner: owner.join("/"), name: name.join("/") }, content);
    }
    renamed
}

fn is_unportable(name: &str, offset: usize, character: char) -> bool {
    let ends_name = offset + character.len_utf8() == name.len();
    match character {
        '<' | '>' | ':' | '"' | '|' | '?' | '*' => true,
        // Git on macOS joins an accent to its letter, and takes a name with an invisible character for one without.
        '\u{300}'..='\u{36f}' | '\u{200c}'..='\u{200f}' | '\u{feff}' => true,
        '.' | ' ' if ends_name => true,
        _ => offset == 0 && is_reserved(&name.to_ascii_lowercase()),
    }
}

fn is_reserved(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or(name);
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt"));
    let is_port = port.is_some_and(|number| matches!(number.as_bytes(), [b'1'..=b'9']));
    is_port || DEVICES.contains(&stem) || READ_BY_GIT.contains(&name)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn files(slots: &[(&str, &str)]) -> HostTexts {
        slots.iter().map(|(host, dest)| (Slot::new(None, host, dest), String::new())).collect()
    }

    fn paths(files: &HostTexts) -> Vec<String> {
        files.keys().map(Slot::path).collect()
    }

    #[test]
    fn no_host_or_destination_leads_out_of_the_folder() {
        let path = |host, dest| Slot::new(None, host, dest).path();
        assert_eq!(path("web1", "/etc/é/x.conf"), "web1/etc/é/x.conf");
        assert_eq!(path("..", "../../etc/../x"), "%2E%2E/x");
        assert_eq!(path("../a", "/.git/a\nb"), "..%2Fa/%2Egit/a%0Ab");
        assert_eq!(path("", "/"), "%/%");
        assert_eq!(path("h", &"é".repeat(500)).len(), 201);
    }

    #[test]
    fn a_file_gives_way_to_a_folder_of_its_name() {
        let files = files(&[("h", "/a"), ("h", "/a/b"), ("h", "/ab")]);
        assert_eq!(paths(&without_clashes(files)), ["h/a.file", "h/a/b", "h/ab"]);
    }

    #[test]
    fn names_that_git_or_another_system_would_misread_are_encoded() {
        let files = files(&[("::1", "/.gitignore"), ("h", "/aux.conf"), ("h", "/b."), ("h", "/com10")]);
        assert_eq!(paths(&for_any_machine(files)), ["%3A%3A1/%2Egitignore", "h/%61ux.conf", "h/b%2E", "h/com10"]);
    }

    #[test]
    fn only_names_with_a_twin_lose_their_capitals() {
        let files = files(&[("h", "/App"), ("h", "/app/Motd"), ("Web", "/x"), ("web", "/x")]);
        assert_eq!(paths(&for_any_machine(files)), ["h/%41pp", "h/app/Motd", "%57eb/x", "web/x"]);
    }
}
