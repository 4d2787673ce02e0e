//! A project as a link or as a zip.
//!
//! A link is `#v1.` and a `.tar.gz` in URL-safe base64. It holds every file, so it outlives the examples.

use std::io::{self, Cursor, Write};

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use flate2::Compression;
use flate2::write::GzEncoder;
use zip::write::SimpleFileOptions;

use super::Project;

const VERSION: &str = "v1";
/// Characters after the `#`. Chat and mail programs cut longer links.
pub const LONGEST_LINK: usize = 32_000;
/// A project of more bytes than this is not worth compressing to find out.
const LARGEST_LINKED: usize = 64 * LONGEST_LINK;

/// What follows the `#`, unless the project is too large.
pub fn to_fragment(project: &Project) -> Option<String> {
    if project.files().iter().map(|(_, content)| content.len()).sum::<usize>() > LARGEST_LINKED {
        return None;
    }
    let fragment = format!("{VERSION}.{}", BASE64_URL_SAFE_NO_PAD.encode(to_tar_gz(project).ok()?));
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

// Both archives put the files in one top folder, which is what `unpack` takes off again.
fn to_tar_gz(project: &Project) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, content) in project.files() {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("project/{path}"), &content[..])?;
    }
    archive.into_inner()?.finish()
}

pub fn to_zip(project: &Project) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let quickly = SimpleFileOptions::default().compression_level(Some(1));
    for (path, content) in project.files() {
        archive.start_file(format!("{}/{path}", project.name), quickly)?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use kjinja_engine::{Limits, unpack};

    use super::*;

    #[test]
    fn a_link_and_a_zip_give_back_the_edited_files() {
        let long_path = format!("roles/{}/é.yml", "x".repeat(120));
        let mut project = Project::example("demo", [("roles/a.yml", "old"), ("roles/gone.yml", "")]);
        project.set("roles/a.yml", Some("new\r\n".into()));
        project.set("roles/gone.yml", None);
        project.set(&long_path, Some(vec![0xff, 0]));
        let expected = [("roles/a.yml".to_owned(), b"new\r\n".to_vec()), (long_path, vec![0xff, 0])];
        for archive in [from_fragment(&to_fragment(&project).unwrap()).unwrap(), to_zip(&project).unwrap()] {
            assert_eq!(unpack(&archive, &Limits::default()).unwrap(), expected);
        }
    }

    #[test]
    fn a_large_project_has_no_link() {
        let noise: String = (0..30_000_u64).map(|number| format!("{:x}", number.pow(4) % 1_000_003)).collect();
        assert_eq!(to_fragment(&Project::example("demo", [("noise", noise.as_str())])), None);
    }

    #[test]
    fn a_bad_link_names_its_fault() {
        assert_eq!(from_fragment("v2.abc").unwrap_err(), "It has the format v2, and this playground reads v1.");
        assert_eq!(from_fragment("v1.a*c").unwrap_err(), DAMAGED);
        assert!(from_fragment(&format!("v1.{}", "A".repeat(LONGEST_LINK))).unwrap_err().contains("longer"));
        assert!(from_fragment("top").unwrap_err().contains("not a shared project"));
    }
}
