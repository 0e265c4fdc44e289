//! Writing the kubeconfig for clients, and telling it from the user's own.

use std::io::Write;
use std::path::Path;

use serde_json::Value as Json;

use crate::client::kubeconfig::Kubeconfig;
use crate::client::loading::KubeconfigFiles;

/// Marks a kubeconfig as ours. Unlike a comment, an extension survives `kubectl config use-context`.
pub(super) const EXTENSION: &str = "ksp/proxy";

/// Whether a proxy wrote it, as in a shell where its `export` line was run.
pub(crate) fn is_ours(kubeconfig: Kubeconfig) -> bool {
    kubeconfig.extensions.get(EXTENSION).is_some()
}

/// Writes `ours` to `path` for the owner's eyes only, unless that would replace a file which is not ours.
pub(super) fn write(ours: &Json, path: &Path, theirs: &KubeconfigFiles) -> Result<(), String> {
    let is_users = theirs.includes(path);
    let is_taken = path.metadata().is_ok_and(|found| !found.is_file() || found.len() > 0);
    if is_users || is_taken && !(path.is_file() && Kubeconfig::read(path).is_ok_and(is_ours)) {
        let what = if is_users { "your own kubeconfig" } else { "a file that the proxy did not write" };
        return Err(format!("{} is {what}: give --write-kubeconfig another path", path.display()));
    }
    let write = || -> std::io::Result<()> {
        // It has mode 0600 from the start, and no client ever sees half of it.
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(&serde_json::to_vec_pretty(ours)?)?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| format!("cannot write {}: {error}", path.display()))
}
