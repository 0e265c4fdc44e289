//! Running `helm template` on a private copy of a chart.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::cache::Entry;
use crate::process::{self, PrivateFolder, ProcessError};

const NAME: &str = "helm";
/// The folder that the copy lies in, as helm's messages call it once they are cached.
const COPY: &str = "chart";

/// All that helm is given.
#[derive(Default)]
pub(super) struct Job {
    pub files: Vec<(String, Vec<u8>)>,
    pub release_name: String,
    /// Each is one word, `--flag=value`, so that no value can pass for a flag.
    pub flags: Vec<String>,
    pub values: String,
}

/// The objects, or else why there are none.
pub(super) type Answer = Result<String, String>;

pub(super) struct Program {
    /// It changes when the program does, and is had without starting it.
    identity: String,
    major: OnceLock<u32>,
}

impl Program {
    /// The first helm on PATH.
    pub fn find() -> Option<&'static Program> {
        static FOUND: OnceLock<Option<Program>> = OnceLock::new();
        let describe = |path: PathBuf| {
            let file = path.metadata().ok().filter(|it| it.is_file() && it.mode() & 0o111 != 0)?;
            let identity = format!("{} {} {}.{}", path.display(), file.len(), file.mtime(), file.mtime_nsec());
            Some(Program { identity, major: OnceLock::new() })
        };
        let search = || std::env::split_paths(&std::env::var_os("PATH")?).find_map(|it| describe(it.join(NAME)));
        FOUND.get_or_init(search).as_ref()
    }

    /// The 4 of helm 4.2.
    pub fn major_version(&self) -> u32 {
        *self.major.get_or_init(|| {
            let entry = Entry::of([self.identity.as_bytes()]);
            let ask = || {
                let output = process::run(command().args(["version", "--short"]), b"").ok()?;
                Some(output.stdout).filter(|_| output.status.success()).inspect(|it| _ = entry.write(it))
            };
            let version = String::from_utf8(entry.read().or_else(ask).unwrap_or_default()).unwrap_or_default();
            version.trim_start_matches('v').split('.').next().and_then(|major| major.parse().ok()).unwrap_or(4)
        })
    }

    pub fn template(&self, job: &Job) -> Result<Answer, ProcessError> {
        let flags = job.flags.join("\0");
        let settings = [&self.identity, &job.release_name, &flags, &job.values].map(|it| it.as_bytes());
        let files = job.files.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
        let entry = Entry::of(settings.into_iter().chain(files));
        if let Some(answer) = entry.read().and_then(|stored| serde_json::from_slice(&stored).ok()) {
            return Ok(answer);
        }
        let answer = run(job)?;
        serde_json::to_vec(&answer).ok().and_then(|answer| entry.write(&answer));
        Ok(answer)
    }
}

/// helm with no plugins, and none of the settings that it takes from the environment.
fn command() -> Command {
    let mut command = Command::new(NAME);
    for (name, _) in std::env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"HELM_")) {
        command.env_remove(name);
    }
    command.env("HELM_PLUGINS", "/dev/null").env("HELM_NO_PLUGINS", "1");
    command
}

fn run(job: &Job) -> Result<Answer, ProcessError> {
    let io_error = |error| ProcessError::Io(NAME.into(), error);
    let folder = PrivateFolder::new().map_err(io_error)?;
    let copy = folder.path().join(COPY);
    write_files(&copy, &job.files).map_err(io_error)?;
    let mut command = command();
    command.env("KUBECONFIG", folder.path().join("no-kubeconfig"));
    command.args(["template", "--values=-"]).args(&job.flags).arg("--").arg(&job.release_name).arg(&copy);
    let output = process::run(&mut command, job.values.as_bytes())?;
    if output.status.success() {
        return Ok(Ok(String::from_utf8_lossy(&output.stdout).into_owned()));
    }
    // Warnings come before the error. What has no error is no answer of helm's, but a version manager's, say.
    let complaints = format!("\n{}", String::from_utf8_lossy(&output.stderr));
    let Some((_, error)) = complaints.split_once("\nError: ") else {
        let first = complaints.trim().lines().next().unwrap_or("it failed without a word");
        return Err(io_error(std::io::Error::other(first.to_owned())));
    };
    let error = error.split("\n\nUse --debug").next().unwrap_or(error);
    Ok(Err(error.trim().replace(&*copy.to_string_lossy(), COPY)))
}

fn write_files(folder: &Path, files: &[(String, Vec<u8>)]) -> std::io::Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        std::fs::write(path, bytes)?;
    }
    Ok(())
}
