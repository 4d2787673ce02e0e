//! A project as a link.
//!
//! A link is `#v1.` and a `.tar.gz` in URL-safe base64. It holds every file, so it outlives the examples.
//! Under `#v2.`, the archive holds one file, a [`Patch`](super::patch::Patch) as JSON.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use super::EditedProject;

/// Characters after the `#`. Chat and mail programs cut longer links.
pub const LONGEST_LINK: usize = 32_000;
/// A project of more bytes than this is not worth compressing to find out.
const LARGEST_LINKED: usize = 64 * LONGEST_LINK;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LinkKind {
    Whole,
    Patch,
}

pub fn may_fit(project: &EditedProject) -> bool {
    project.files().iter().map(|(_, content)| content.len()).sum::<usize>() <= LARGEST_LINKED
}

/// What follows the `#`, unless the archive is too large.
pub fn to_fragment(kind: LinkKind, archive: &[u8]) -> Option<String> {
    let version = if kind == LinkKind::Whole { "v1" } else { "v2" };
    let fragment = format!("{version}.{}", BASE64_URL_SAFE_NO_PAD.encode(archive));
    (fragment.len() <= LONGEST_LINK).then_some(fragment)
}

/// The archive in a link.
pub fn from_fragment(fragment: &str) -> Result<(LinkKind, Vec<u8>), String> {
    let is_version = |text: &str| text.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    match fragment.split_once('.') {
        Some(("v1" | "v2", _)) if fragment.len() > LONGEST_LINK => {
            Err(format!("It is longer than {LONGEST_LINK} characters, which no share link is."))
        }
        Some((version @ ("v1" | "v2"), encoded)) => {
            let archive = BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| DAMAGED.to_owned())?;
            Ok((if version == "v1" { LinkKind::Whole } else { LinkKind::Patch }, archive))
        }
        Some((version, _)) if is_version(version) => {
            Err(format!("It has the format {version}, and this playground reads v1 and v2."))
        }
        _ => Err("What follows the # is not a shared project.".to_owned()),
    }
}

pub const DAMAGED: &str = "It is damaged or was cut short. Ask for it again, or for the project as a zip.";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_gives_back_its_archive() {
        for kind in [LinkKind::Whole, LinkKind::Patch] {
            assert_eq!(from_fragment(&to_fragment(kind, &[0xfb, 0xff, 0]).unwrap()), Ok((kind, vec![0xfb, 0xff, 0])));
        }
    }

    #[test]
    fn a_large_project_has_no_link() {
        assert_eq!(to_fragment(LinkKind::Whole, &[0; LONGEST_LINK]), None);
        assert!(!may_fit(&EditedProject::example("demo", [("large", "x".repeat(LARGEST_LINKED + 1).as_str())])));
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        assert_eq!(from_fragment("v3.abc").unwrap_err(), "It has the format v3, and this playground reads v1 and v2.");
        assert_eq!(from_fragment("v1.a*c").unwrap_err(), DAMAGED);
        assert!(from_fragment(&format!("v1.{}", "A".repeat(LONGEST_LINK))).unwrap_err().contains("longer"));
        assert!(from_fragment("top").unwrap_err().contains("not a shared project"));
    }
}
