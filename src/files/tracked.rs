//! The files that git tracks. No ignore file applies to them.

use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::OnceLock;

use super::git::{Git, records};

pub(super) struct Tracked {
    git: Git,
    /// Sorted. git is asked only once an ignore pattern has matched something.
    names: OnceLock<Result<Vec<Vec<u8>>, ()>>,
}

impl Tracked {
    pub fn new(root: &Path) -> Tracked {
        Tracked { git: Git { root: root.to_owned() }, names: OnceLock::new() }
    }

    /// Whether git tracks the file at the absolute `path`, or one below it. Where git cannot say and there is an
    /// index, anything may be tracked, and so nothing is left out.
    pub fn has_any_at(&self, path: &Path) -> bool {
        let names = self.names.get_or_init(|| match self.git.run(&["ls-files", "-z"], b"") {
            Ok(output) => Ok(records(&output).map(<[u8]>::to_vec).collect()),
            Err(_) if self.git.root.join(".git").is_dir() && !self.git.root.join(".git/index").exists() => {
                Ok(Vec::new())
            }
            Err(_) => Err(()),
        });
        let Ok(names) = names else { return true };
        let name = self.git.name_of(path).as_bytes();
        let folder = [name, b"/"].concat();
        names.binary_search_by(|each| each[..].cmp(name)).is_ok()
            || names.get(names.partition_point(|each| *each < folder)).is_some_and(|next| next.starts_with(&folder))
    }
}
