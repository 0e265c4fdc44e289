//! The user's cache, in which each thing is named by its digest. So it is shared safely, and never out of date.

use std::path::PathBuf;

use super::source::{SourceKind, sha256};

#[derive(Clone, Debug)]
pub(crate) struct Cache {
    pub folder: PathBuf,
}

impl Cache {
    /// Returns nothing for a user who has no home.
    pub fn of_user() -> Option<Cache> {
        let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        let shared = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let folder = variable("KSP_CACHE_DIR").or_else(|| Some(shared()?.join("ksp")))?;
        Some(Cache { folder: folder.canonicalize().or_else(|_| std::path::absolute(folder)).ok()? })
    }

    /// Where the thing with this digest belongs. A digest comes from a file in the repository, so it may be anything.
    pub fn path_of(&self, kind: SourceKind, digest: &str) -> Option<PathBuf> {
        let hex = digest.strip_prefix("sha256:").unwrap_or(digest);
        let name = match kind {
            _ if hex.len() < 40 || !hex.bytes().all(|byte| byte.is_ascii_hexdigit()) => return None,
            SourceKind::Chart => format!("charts/{hex}.tgz"),
            SourceKind::Git => format!("git/{hex}"),
            SourceKind::File => format!("files/{hex}.yaml"),
            SourceKind::Crds => return None,
        };
        Some(self.folder.join(name))
    }

    /// The same, if it is there and undamaged.
    pub fn find(&self, kind: SourceKind, digest: &str) -> Option<PathBuf> {
        self.path_of(kind, digest).filter(|path| match digest.strip_prefix("sha256:") {
            Some(hex) => std::fs::read(path).is_ok_and(|bytes| sha256(bytes) == hex),
            None => path.is_dir(),
        })
    }
}
