//! Writing into `.ksp/`, all or nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// Files to write and to remove, by their absolute paths.
#[derive(Default)]
pub(crate) struct Changes {
    pub written: BTreeMap<PathBuf, Vec<u8>>,
    /// One that is also to be written stays.
    pub removed: BTreeSet<PathBuf>,
}

impl Changes {
    /// Writes every new file beside its place before it replaces the first, so a full disk changes nothing.
    /// Returns how many files differ from before.
    pub fn apply(mut self, store: &Path) -> io::Result<usize> {
        self.removed.retain(|path| !self.written.contains_key(path));
        self.written.keys().chain(&self.removed).try_for_each(|path| refuse_links(path, store))?;
        self.written.retain(|path, bytes| !path.is_file() || std::fs::read(path).map_or(true, |old| old != *bytes));
        let staged = self.written.iter().map(|(path, bytes)| Ok((stage(path, bytes)?.into_temp_path(), path)));
        for (file, path) in staged.collect::<io::Result<Vec<_>>>()? {
            file.persist(path)?;
        }
        self.removed.iter().try_for_each(std::fs::remove_file)?;
        Ok(self.written.len() + self.removed.len())
    }
}

/// Replaces one file at once, and makes its folder if need be.
pub(crate) fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    stage(path, bytes)?.persist(path)?;
    Ok(())
}

fn stage(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    if path.is_dir() {
        return Err(io::Error::other(format!("{} is a folder", path.display())));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(PermissionsExt::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(bytes)?;
    Ok(file)
}

/// A repository could hold a link that leads a write to anywhere.
fn refuse_links(path: &Path, store: &Path) -> io::Result<()> {
    match path.ancestors().skip(1).take_while(|folder| folder.starts_with(store)).find(|folder| folder.is_symlink()) {
        Some(link) => {
            Err(io::Error::other(format!("{} is a link, and nothing is written through one", link.display())))
        }
        None => Ok(()),
    }
}
