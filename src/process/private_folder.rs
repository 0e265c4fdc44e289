//! A temporary folder that nobody else can read, and that does not outlive us.

use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Waits until its standard input closes, which happens when we end in any way, `kill -9` included.
const REMOVER: &str = "trap '' HUP INT TERM; read -r _; rm -rf -- \"$0\"";

pub(crate) struct PrivateFolder {
    folder: tempfile::TempDir,
    remover: Child,
}

impl PrivateFolder {
    pub fn new() -> io::Result<PrivateFolder> {
        PrivateFolder::inside(&std::env::temp_dir())
    }

    pub fn inside(parent: &Path) -> io::Result<PrivateFolder> {
        let mut builder = tempfile::Builder::new();
        builder.prefix("ksp-").permissions(PermissionsExt::from_mode(0o700));
        let folder = builder.tempdir_in(parent.canonicalize()?)?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", REMOVER]).arg(folder.path()).env_remove("PATH").process_group(0);
        let remover = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(PrivateFolder { folder, remover })
    }

    /// Absolute, and free of links.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for PrivateFolder {
    fn drop(&mut self) {
        // Waiting closes the remover's standard input. Should it fail, the folder's own drop does the job.
        let _ = self.remover.wait();
    }
}
