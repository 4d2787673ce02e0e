//! Unpacks a release archive in memory, for the command line and the playground alike.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{Cursor, Read};

use kjinja_core::source::{Budget, Error, ErrorKind, Limits, Result, path};

use super::{Finding, Refusal};

/// Charged for each entry, so that a flood of empty ones meets the limit too.
const ENTRY_COST: usize = 512;
/// How many links may lead through one another.
const LINK_ROUNDS: usize = 4;

/// The files of a `.zip`, `.tar.gz` or `.tar`, with relative paths.
///
/// A single top folder is stripped. Links become copies; one that leads outside, or to a folder that holds it, is dropped.
pub fn unpack(bytes: &[u8], limits: &Limits) -> std::result::Result<Vec<(String, Vec<u8>)>, Refusal> {
    let mut archive = Archive { budget: Budget::new(limits.clone()), ..Archive::default() };
    archive.read(bytes).map_err(|error| {
        let rule = if error.is_fatal() { "limit" } else { "usage" }.to_owned();
        let mut finding = Finding::default();
        finding.rule = rule;
        finding.message = error.message.clone();
        finding.help = error.help.clone();
        Refusal::from(finding)
    })?;
    Ok(archive.into_files())
}

/// Paths start with `/`, which stands for the archive itself.
#[derive(Default)]
struct Archive {
    budget: Budget,
    size: usize,
    files: BTreeMap<String, Vec<u8>>,
    /// Each link's path and its target's.
    links: Vec<(String, String)>,
}

fn broken(cause: impl Display) -> Error {
    Error::new(ErrorKind::Usage, format!("the archive is damaged: {cause}"))
}

/// `path` seen from `folder`, unless it leaves the archive.
fn inside(folder: &str, path: &str) -> Option<String> {
    const MARK: &str = "/\0";
    let joined = path::join(&format!("{MARK}{folder}"), path);
    joined.strip_prefix(MARK).filter(|rest| rest.starts_with('/')).map(str::to_owned)
}

impl Archive {
    fn read(&mut self, bytes: &[u8]) -> Result<()> {
        self.budget.archive_size(bytes.len())?;
        match bytes {
            [b'P', b'K', ..] => self.read_zip(bytes)?,
            [0x1f, 0x8b, ..] => {
                let tar = self.take(flate2::read::MultiGzDecoder::new(bytes))?;
                self.size = 0;
                self.read_tar(&tar)?;
            }
            _ if bytes.get(257..262) == Some(b"ustar") => self.read_tar(bytes)?,
            _ => return Err(Error::new(ErrorKind::Usage, "this is not a .zip, .tar.gz or .tar archive")),
        }
        self.copy_links()
    }

    fn charge(&mut self, bytes: usize) -> Result<()> {
        self.size = self.size.saturating_add(bytes);
        self.budget.archive_size(self.size)
    }

    /// Reads to the end, or to just past the limit.
    fn take(&mut self, reader: impl Read) -> Result<Vec<u8>> {
        let room = self.budget.limits.archive_size.saturating_sub(self.size as u64).saturating_add(1);
        let mut content = Vec::new();
        reader.take(room).read_to_end(&mut content).map_err(broken)?;
        self.charge(content.len())?;
        Ok(content)
    }

    fn entry_path(&mut self, name: &[u8]) -> Result<String> {
        self.charge(ENTRY_COST + name.len())?;
        let name = String::from_utf8_lossy(name);
        inside("", &name).ok_or_else(|| Error::new(ErrorKind::Usage, format!("`{name}` leads out of the archive")))
    }

    fn add_link(&mut self, link: String, from: &str, target: &[u8]) {
        self.links.extend(inside(from, &String::from_utf8_lossy(target)).map(|target| (link, target)));
    }

    fn read_zip(&mut self, bytes: &[u8]) -> Result<()> {
        let mut zip = zip::ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
        for index in 0..zip.len() {
            let entry = zip.by_index(index).map_err(broken)?;
            // Some tools on Windows write its own separator.
            let name = String::from_utf8_lossy(entry.name_raw()).replace('\\', "/");
            if name.ends_with('/') {
                continue;
            }
            let (path, is_link) = (self.entry_path(name.as_bytes())?, entry.is_symlink());
            let content = self.take(entry)?;
            if is_link {
                self.add_link(path.clone(), path::parent(&path), &content);
            } else {
                self.files.insert(path, content);
            }
        }
        Ok(())
    }

    fn read_tar(&mut self, bytes: &[u8]) -> Result<()> {
        for entry in tar::Archive::new(bytes).entries().map_err(broken)? {
            let entry = entry.map_err(broken)?;
            let kind = entry.header().entry_type();
            if kind.is_file() {
                let path = self.entry_path(&entry.path_bytes())?;
                let (size, content) = (entry.size(), self.take(entry)?);
                if (content.len() as u64) < size {
                    return Err(broken("it ends too early"));
                }
                self.files.insert(path, content);
            } else if let Some(target) = entry.link_name_bytes() {
                let path = self.entry_path(&entry.path_bytes())?;
                self.add_link(path.clone(), if kind.is_hard_link() { "" } else { path::parent(&path) }, &target);
            }
        }
        Ok(())
    }

    fn copy_links(&mut self) -> Result<()> {
        let mut links = std::mem::take(&mut self.links);
        links.retain(|(link, target)| !path::is_within(link, target));
        for (link, target) in std::iter::repeat_n(&links, LINK_ROUNDS).flatten() {
            let below = self.files.range(format!("{target}/")..format!("{target}0"));
            let sources: Vec<_> = self.files.get_key_value(target).into_iter().chain(below).collect();
            let sources: Vec<_> =
                sources.into_iter().map(|(source, content)| (source.clone(), content.len())).collect();
            for (source, size) in sources {
                let copy = format!("{link}{}", &source[target.len()..]);
                self.charge(ENTRY_COST + copy.len())?;
                if !self.files.contains_key(&copy) {
                    self.charge(size)?;
                    self.files.insert(copy, self.files[&source].clone());
                }
            }
        }
        Ok(())
    }

    fn into_files(mut self) -> Vec<(String, Vec<u8>)> {
        // The Finder adds this folder beside the one that it was asked to compress.
        self.files.retain(|path, _| !path.starts_with("/__MACOSX/"));
        let first = self.files.keys().next().and_then(|path| Some(&path[..path[1..].find('/')? + 2]));
        let top = first.filter(|top| self.files.keys().all(|path| path.starts_with(top))).map_or(1, str::len);
        self.files.into_iter().map(|(path, content)| (path[top..].to_owned(), content)).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    /// Each entry is a path and its text, or `-> TARGET` for a link.
    fn tar_gz(entries: &[(&str, &str)]) -> Vec<u8> {
        let mut tar = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        for (path, text) in entries {
            let mut header = tar::Header::new_gnu();
            header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            let content = if let Some(target) = text.strip_prefix("-> ") {
                header.set_entry_type(tar::EntryType::Symlink);
                header.set_link_name(target).unwrap();
                ""
            } else {
                text
            };
            header.set_size(content.len() as u64);
            header.set_cksum();
            tar.append(&header, content.as_bytes()).unwrap();
        }
        tar.into_inner().unwrap().finish().unwrap()
    }

    fn listing(bytes: &[u8], limit: u64) -> String {
        match unpack(bytes, &Limits { archive_size: limit, ..Limits::default() }) {
            Ok(files) => {
                files.iter().map(|(path, text)| format!("{path}={};", String::from_utf8_lossy(text))).collect()
            }
            Err(refusal) => refusal.to_string(),
        }
    }

    #[test]
    fn the_top_folder_goes_and_links_become_copies() {
        let archive = tar_gz(&[
            ("v1/again", "-> extra/roles"),
            ("v1/extra/roles", "-> ../roles"),
            ("v1/roles/a.yml", "a"),
            ("v1/roles/up", "-> .."),
            ("v1/secret", "-> /etc/passwd"),
            ("v1/sibling", "-> ../../other"),
        ]);
        assert_eq!(listing(&archive, 1 << 20), "again/a.yml=a;extra/roles/a.yml=a;roles/a.yml=a;");
    }

    #[test]
    fn a_zip_without_a_top_folder_keeps_its_paths() {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for path in ["roles/a.yml", "site.yml"] {
            zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(b"x").unwrap();
        }
        assert_eq!(listing(&zip.finish().unwrap().into_inner(), 1 << 20), "roles/a.yml=x;site.yml=x;");
    }

    #[test]
    fn a_bad_archive_is_refused_with_its_cause() {
        let large = tar_gz(&[("a", &"0".repeat(100_000))]);
        assert!(listing(&large, 50_000).contains("past the `archive-size` limit"));
        assert!(listing(&large[..large.len() / 2], 1 << 20).starts_with("the archive is damaged"));
        assert_eq!(listing(&tar_gz(&[("../a", "")]), 1 << 20), "`../a` leads out of the archive");
        assert_eq!(listing(b"<html>", 1 << 20), "this is not a .zip, .tar.gz or .tar archive");
    }
}
