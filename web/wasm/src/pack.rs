//! Writes the archives that `unpack` reads. Each has its files in one top folder, which `unpack` takes off again.

use std::io::{self, Cursor, Write};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_bytes::ByteBuf;
use zip::write::SimpleFileOptions;

pub type PackedFiles = Vec<(String, ByteBuf)>;

/// As small as it can be.
pub fn tar_gz(folder: &str, files: &PackedFiles) -> io::Result<Vec<u8>> {
    let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    for (path, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        header.set_mode(0o644);
        archive.append_data(&mut header, format!("{folder}/{path}"), &content[..])?;
    }
    archive.into_inner()?.finish()
}

/// As quickly as it can be.
pub fn zip(folder: &str, files: &PackedFiles) -> io::Result<Vec<u8>> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, content) in files {
        archive.start_file(format!("{folder}/{path}"), SimpleFileOptions::default().compression_level(Some(1)))?;
        archive.write_all(content)?;
    }
    Ok(archive.finish()?.into_inner())
}

#[cfg(test)]
mod tests {
    use kjinja_engine::{Limits, unpack};

    use super::*;

    #[test]
    fn both_archives_give_back_their_files() {
        let long_path = format!("roles/{}/é.yml", "x".repeat(120));
        let expected = [("roles/a.yml".to_owned(), b"new\r\n".to_vec()), (long_path, vec![0xff, 0])];
        let files = expected.iter().map(|(path, content)| (path.clone(), content.clone().into())).collect();
        for pack in [tar_gz, zip] {
            assert_eq!(unpack(&pack("demo", &files).unwrap(), &Limits::default()).unwrap(), expected);
        }
    }
}
