//! Reading a packaged chart into memory.

use std::io::{self, Read};
use std::path::{Component, PathBuf};

/// What helm itself unpacks at most.
pub(super) const MOST_BYTES: u64 = 100 << 20;

/// The files of a `.tgz`, each with its path below the archive's one folder. `budget` is how many bytes may still be
/// unpacked, so that archives inside archives share one limit.
pub(super) fn unpack(archive: &[u8], budget: &mut u64) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut unpacked = flate2::read::GzDecoder::new(archive).take(*budget);
    let files = read_entries(&mut unpacked);
    *budget = unpacked.limit();
    match *budget {
        0 => Err(io::Error::other(format!("it unpacks to more than {} MiB", MOST_BYTES >> 20))),
        _ => files,
    }
}

fn read_entries(stream: impl Read) -> io::Result<Vec<(String, Vec<u8>)>> {
    let mut files = Vec::new();
    for entry in tar::Archive::new(stream).entries()? {
        let mut entry = entry?;
        if !entry.header().entry_type().is_file() {
            continue;
        }
        let path: PathBuf = entry.path()?.components().skip(1).collect();
        if !path.components().all(|step| matches!(step, Component::Normal(_))) {
            return Err(io::Error::other("it has a path that leads out of the chart"));
        }
        let mut bytes = Vec::new();
        entry.read_to_end(&mut bytes)?;
        files.extend(path.to_str().filter(|path| !path.is_empty()).map(|path| (path.to_owned(), bytes)));
    }
    Ok(files)
}
