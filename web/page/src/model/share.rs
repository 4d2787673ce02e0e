//! A project as a link.
//!
//! A link is `#v1.` and a `.tar.gz` in URL-safe base64. It holds every file, so it outlives the examples.

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;

use super::Project;

const VERSION: &str = "v1";
/// Characters after the `#`. Chat and mail programs cut longer links.
pub const LONGEST_LINK: usize = 32_000;
/// A project of more bytes than this is not worth compressing to find out.
const LARGEST_LINKED: usize = 64 * LONGEST_LINK;

pub fn may_fit(project: &Project) -> bool {
    project.files().iter().map(|(_, content)| content.len()).sum::<usize>() <= LARGEST_LINKED
}

/// What follows the `#`, unless the archive is too large.
pub fn to_fragment(archive: &[u8]) -> Option<String> {
    let fragment = format!("{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(archive));
    (fragment.len() <= LONGEST_LINK).then_some(fragment)
}

/// The archive in a link.
pub fn from_fragment(fragment: &str) -> Result<Vec<u8>, String> {
    let is_version = |text: &str| text.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    match fragment.split_once('.') {
        Some((VERSION, _)) if fragment.len() > LONGEST_LINK => {
            Err(format!("It is longer than {LONGEST_LINK} characters, which no share link is."))
        }
        Some((VERSION, encoded)) => BASE64_URL_SAFE_NO_PAD.decode(encoded).map_err(|_| DAMAGED.to_owned()),
        Some((version, _)) if is_version(version) => {
            Err(format!("It has the format {version}, and this playground reads {VERSION}."))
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
        assert_eq!(from_fragment(&to_fragment(&[0xfb, 0xff, 0]).unwrap()).unwrap(), [0xfb, 0xff, 0]);
    }

    #[test]
    fn a_large_project_has_no_link() {
        assert_eq!(to_fragment(&[0; LONGEST_LINK]), None);
        assert!(!may_fit(&Project::example("demo", [("large", "x".repeat(LARGEST_LINKED + 1).as_str())])));
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        assert_eq!(from_fragment("v2.abc").unwrap_err(), "It has the format v2, and this playground reads v1.");
        assert_eq!(from_fragment("v1.a*c").unwrap_err(), DAMAGED);
        assert!(from_fragment(&format!("v1.{}", "A".repeat(LONGEST_LINK))).unwrap_err().contains("longer"));
        assert!(from_fragment("top").unwrap_err().contains("not a shared project"));
    }
}
