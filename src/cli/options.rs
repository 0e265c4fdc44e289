//! The flags that every command which judges manifests has, and how they combine with `.ksp.yaml`.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::ColorChoice;

use super::output::complain;
use crate::check::{self, Options};
use crate::config::{Config, FailOn, UnknownKinds};
use crate::report::Format;
use crate::threads::{self, Start};
use crate::version::Version;

// What to read, and the cluster to hold it against. A doc comment here would replace the command's own in its help.
#[derive(clap::Args)]
pub(super) struct CheckOptions {
    /// Files, folders, or `-` for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub paths: Vec<PathBuf>,
    /// The release to check against, 1.30 to 1.37, or as a cluster prints it [default: the newest]
    #[arg(long, value_name = "X.Y")]
    pub kubernetes_version: Option<Version>,
    /// What the cluster already holds: CRDs, policies, Namespaces, earlier versions of objects (repeatable)
    #[arg(long, value_name = "PATH")]
    pub state: Vec<PathBuf>,
    /// Take the earlier versions of objects from this git revision
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// The namespace of objects that name none
    #[arg(short, long, value_name = "NS")]
    pub namespace: Option<String>,
    /// What to do about kinds that have no known schema [default: warn]
    #[arg(long, value_name = "WHAT")]
    pub unknown_kinds: Option<UnknownKinds>,
    /// Leave values with a ${VAR} unchecked, and judge the rest of their object
    #[arg(long)]
    pub allow_placeholders: bool,
    /// Judge plain manifests and kustomizations as `kubectl apply --server-side` applies them
    #[arg(long)]
    pub server_side: bool,
    /// How many threads to use [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Whether to use colors; `auto` does on a terminal, unless NO_COLOR is set
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
}

// How to tell the findings.
#[derive(clap::Args)]
pub(super) struct ReportOptions {
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
    /// The least severity that gives status 1 [default: error]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
}

impl ReportOptions {
    pub fn fail_on(&self, config: &Config) -> FailOn {
        self.fail_on.or(config.fail_on).unwrap_or_default()
    }
}

impl CheckOptions {
    /// Reads `.ksp.yaml`, lets the flags win over it, and starts the threads.
    pub fn resolve(&self) -> Result<Options, check::Error> {
        self.resolve_with(Start::Now)
    }

    pub fn resolve_with(&self, start: Start) -> Result<Options, check::Error> {
        let config = config_for(&self.paths)?;
        threads::set_up(self.jobs, start);
        check::check_rule_ids(&config)?;
        let version = self.kubernetes_version.or(config.kubernetes_version).unwrap_or_default();
        if version > Version::NEWEST {
            complain(
                "note",
                &format!("Kubernetes {version} is judged as {}, the newest release that ksp knows", Version::NEWEST),
            );
        }
        Ok(Options {
            paths: self.paths.clone(),
            version: version.min(Version::NEWEST),
            is_version_given: self.kubernetes_version.or(config.kubernetes_version).is_some(),
            state: if self.state.is_empty() { config.state.clone() } else { self.state.clone() },
            since: self.since.clone(),
            namespace: self.namespace.clone().or(config.namespace.clone()),
            unknown_kinds: self.unknown_kinds.or(config.unknown_kinds).unwrap_or_default(),
            allow_placeholders: self.allow_placeholders || config.allow_placeholders,
            server_side: self.server_side || config.server_side,
            config,
            ..Options::default()
        })
    }

    /// Whether to write colors to `stream`.
    pub fn use_color(&self, stream: &impl IsTerminal) -> bool {
        let is_set = |name: &str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        match self.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                stream.is_terminal()
                    && !is_set("NO_COLOR")
                    && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            }
        }
    }
}

/// The `.ksp.yaml` nearest above the folder that holds all of `paths`. A stream counts as lying in the current folder.
pub(super) fn config_for(paths: &[PathBuf]) -> Result<Config, check::Error> {
    let here = std::env::current_dir()?;
    let folder_of = |path: &PathBuf| {
        let folder = if path.is_dir() { Some(path.as_path()) } else { path.parent().filter(|_| path.is_file()) };
        folder.and_then(|folder| here.join(folder).canonicalize().ok()).unwrap_or_else(|| here.clone())
    };
    let shared = |a: PathBuf, b: PathBuf| {
        a.ancestors().find(|above| b.starts_with(above)).map_or_else(|| here.clone(), Path::to_owned)
    };
    let start = paths.iter().map(folder_of).reduce(shared).unwrap_or_else(|| here.clone());
    // A file that is named from outside any project, such as a build's output in /tmp, is checked for this one.
    Ok(Config::find(Config::project_around(&start).unwrap_or(&here))?)
}
