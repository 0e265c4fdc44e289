//! Reading many small files that lie close together. The system takes longer to find such a file than to read it.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::fs::{Mode, OFlags};

use super::source::{ReadError, Source};

/// With fewer files, opening their folder costs more than it saves.
const FEWEST_FILES: usize = 8;

/// Opens each file from the folder that they all share, and reads it into one buffer.
#[derive(Default)]
pub(crate) struct Batch {
    /// With its name, which ends in a slash.
    folder: Option<(File, Vec<u8>)>,
    bytes: Vec<u8>,
}

impl Batch {
    pub fn of<'a>(names: impl ExactSizeIterator<Item = &'a Path>) -> Batch {
        let is_large = names.len() >= FEWEST_FILES;
        let shared = names.map(|name| name.as_os_str().as_bytes()).reduce(|shared, name| {
            let length = || shared.iter().zip(name).take_while(|(a, b)| a == b).count();
            if name.starts_with(shared) { shared } else { &shared[..length()] }
        });
        let name = shared.filter(|_| is_large).and_then(|shared| Some(&shared[..=memchr::memrchr(b'/', shared)?]));
        let folder = name.and_then(|name| Some((File::open(OsStr::from_bytes(name)).ok()?, name.to_owned())));
        Batch { folder, bytes: Vec::with_capacity(8 << 10) }
    }

    /// The content of the file at `name`, or of standard input for `-`.
    pub fn read(&mut self, name: &Path) -> Result<&[u8], ReadError> {
        let own = name.as_os_str().as_bytes();
        match self.folder.as_ref().and_then(|(folder, start)| Some((folder, own.strip_prefix(&start[..])?))) {
            Some((folder, rest)) if !rest.starts_with(b"/") => {
                let file = rustix::fs::openat(folder, rest, OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty());
                Source::read_into(&file.map_err(io::Error::from)?.into(), &mut self.bytes)?;
            }
            _ => self.bytes = Source::bytes(name)?,
        }
        Ok(&self.bytes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_file_is_found_wherever_the_names_part() {
        let top = tempfile::tempdir().unwrap();
        for names in
            [["app/a", "app/b"], ["app/a", "apps/a"], ["app/a", "app/ab"], ["app/a", "app//c"], ["app/a", "app/a"]]
        {
            let paths = names.map(|name| top.path().join(name));
            for (path, name) in paths.iter().zip(names) {
                std::fs::create_dir_all(path.parent().unwrap()).unwrap();
                std::fs::write(path, name).unwrap();
            }
            let mut batch = Batch::of((0..FEWEST_FILES).map(|number| paths[number % 2].as_path()));
            assert!(batch.folder.is_some());
            for (path, name) in paths.iter().zip(names) {
                assert_eq!(batch.read(path).unwrap(), name.as_bytes());
            }
            assert!(batch.read(&top.path().join("app/absent")).is_err());
        }
    }
}
