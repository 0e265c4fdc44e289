//! `.ksp.yaml`, which both binaries read.

mod mistakes;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde::Deserialize;

use crate::finding::{Finding, Level, Severity};
use crate::sealed::fields::Fields;
use crate::version::Version;

pub(crate) const FILE_NAME: &str = ".ksp.yaml";
/// The folder of what `pull` and `baseline` write.
pub(crate) const STORE: &str = ".ksp";
const MAX_BYTES: u64 = 1 << 20;

/// The configuration cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{}: {problem}", path.display())]
pub(crate) struct ConfigError {
    pub path: PathBuf,
    pub problem: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Config {
    /// The absolute path of the file's folder, which its paths and patterns count from. Empty if there is no file.
    #[serde(skip)]
    pub root: PathBuf,
    #[serde(deserialize_with = "version")]
    pub kubernetes_version: Option<Version>,
    /// Absolute once the file is loaded.
    pub state: Vec<PathBuf>,
    pub exclude: Patterns,
    pub namespace: Option<String>,
    pub allow_placeholders: bool,
    pub server_side: bool,
    pub unknown_kinds: Option<UnknownKinds>,
    pub fail_on: Option<FailOn>,
    pub rules: BTreeMap<String, Setting>,
    pub overrides: Vec<Override>,
    pub secrets: Vec<SecretRule>,
    /// The paths that each pulled cluster is given.
    pub clusters: BTreeMap<String, Patterns>,
    pub crd_sources: Vec<CrdSource>,
}

/// Rule levels for some paths. They win over `rules`, and a later entry wins over an earlier one.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Override {
    pub paths: Patterns,
    pub rules: BTreeMap<String, Setting>,
}

/// What a rule's findings are made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Setting {
    Error,
    #[serde(alias = "warn")]
    Warning,
    Off,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum UnknownKinds {
    /// One warning for each kind
    #[default]
    Warn,
    /// An error for each object
    Deny,
    /// Only count them as unchecked
    Allow,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum FailOn {
    #[default]
    Error,
    Warning,
}

/// A git repository that holds the CRDs of some API groups.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct CrdSource {
    /// `*.example.com` stands for every group below that name.
    pub groups: Vec<String>,
    pub repository: String,
    /// Files, folders or globs, from the repository's root.
    pub paths: Vec<String>,
    /// The tag, branch, commit or range of tags to take. Without it, the release is found as for the index.
    #[serde(rename = "ref")]
    pub reference: Option<String>,
    /// What stands before the version in a release's tag, if that is more than `v`.
    #[serde(default)]
    pub tag_prefix: String,
}

/// Who can read the secrets on some paths.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SecretRule {
    pub paths: Patterns,
    /// Public key files, relative to [`Config::root`], age recipients, or ids in the keyring.
    pub recipients: Vec<String>,
    /// Which values are secret in YAML and JSON files that hold no Kubernetes object.
    #[serde(default)]
    pub fields: Fields,
}

/// Globs as in `.gitignore`: `*` stays within a folder, a pattern without `/` matches at any depth, and one that
/// matches a folder matches all below it.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(crate) struct Patterns {
    /// As they were written.
    pub written: Vec<String>,
    set: GlobSet,
    /// The patterns that spell out some of a name, and without what lies below a folder that they match.
    naming: GlobSet,
}

impl TryFrom<Vec<String>> for Patterns {
    type Error = globset::Error;

    fn try_from(written: Vec<String>) -> Result<Patterns, globset::Error> {
        let (mut set, mut naming) = (GlobSet::builder(), GlobSet::builder());
        for pattern in &written {
            let pattern = pattern.trim_end_matches('/');
            let glob = match pattern.strip_prefix("./").or(pattern.strip_prefix('/')) {
                Some(anchored) => anchored.to_owned(),
                None if pattern.contains('/') => pattern.to_owned(),
                None if pattern == "." => "*".to_owned(),
                None => format!("**/{pattern}"),
            };
            let compile = |glob: &str| GlobBuilder::new(glob).literal_separator(true).build();
            set.add(compile(&glob)?).add(compile(&format!("{glob}/**"))?);
            if glob.rsplit('/').next().is_some_and(|name| name.contains(char::is_alphanumeric)) {
                naming.add(compile(&glob)?);
            }
        }
        Ok(Patterns { set: set.build()?, naming: naming.build()?, written })
    }
}

/// Taken as text, so that an unquoted `1.30` is not read as 1.3.
fn version<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Version>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(serde::de::Error::custom)
}

impl Config {
    /// The nearest `.ksp.yaml` in the absolute folder `start` or above it, up to the repository's root.
    pub fn locate(start: &Path) -> Option<PathBuf> {
        Config::file_in(Config::project_around(start)?)
    }

    /// The nearest folder, from the absolute `start` up, that has a `.ksp.yaml` or is a repository's root.
    pub fn project_around(start: &Path) -> Option<&Path> {
        start.ancestors().find(|folder| Config::file_in(folder).is_some() || folder.join(".git").exists())
    }

    fn file_in(folder: &Path) -> Option<PathBuf> {
        Some(folder.join(FILE_NAME)).filter(|path| path.symlink_metadata().is_ok())
    }

    /// The configuration that applies in the absolute folder `start`, which is the default where there is no file.
    pub fn find(start: &Path) -> Result<Config, ConfigError> {
        Config::locate(start).map_or_else(|| Ok(Config::default()), |path| Config::load(&path))
    }

    /// Reads the file at the absolute `path`.
    pub fn load(path: &Path) -> Result<Config, ConfigError> {
        let fail = |problem: String| ConfigError { path: path.to_owned(), problem };
        // Opening a pipe would wait for a writer.
        if path.metadata().is_ok_and(|file| !file.is_file() || file.len() > MAX_BYTES) {
            return Err(fail(format!("it is not a regular file of at most {} MiB", MAX_BYTES >> 20)));
        }
        let text = crate::yaml::decode(&std::fs::read(path).map_err(|error| fail(error.to_string()))?).text;
        let config: Option<Config> = serde_yaml::from_str(&text).map_err(|error| fail(mistakes::explain(&error)))?;
        let mut config = config.unwrap_or_default();
        config.root = path.parent().unwrap_or(path).to_owned();
        config.state = config.state.iter().map(|state| config.root.join(state)).collect();
        if let Some(hidden) = config.excluded_values_file() {
            return Err(fail(format!(
                "`secrets` gives `fields` for {hidden:?}, which `exclude` hides from `ksp encrypt` and from the checks, \
                 so its values would stay plain; of a chart, exclude only `templates`"
            )));
        }
        Ok(config)
    }

    /// A pattern for files with secret fields that can only match what is excluded.
    fn excluded_values_file(&self) -> Option<&String> {
        let with_fields = self.secrets.iter().filter(|rule| !rule.fields.is_empty() && !rule.recipients.is_empty());
        let mut patterns = with_fields.flat_map(|rule| &rule.paths.written);
        patterns.find(|pattern| self.exclude.set.is_match(pattern.trim_start_matches("./").trim_start_matches('/')))
    }

    /// The folder `.ksp`: beside the file, or without one in the repository's `root`.
    pub fn store_folder(&self, root: &Path) -> PathBuf {
        if self.root.as_os_str().is_empty() { root.join(STORE) } else { self.root.join(STORE) }
    }

    /// Whether one of `patterns` names the absolute `path`.
    pub fn matches(&self, patterns: &Patterns, path: &Path) -> bool {
        !patterns.written.is_empty()
            && path.strip_prefix(&self.root).is_ok_and(|relative| patterns.set.is_match(relative))
    }

    /// Whether `exclude` names the absolute `path`.
    pub fn excludes(&self, path: &Path) -> bool {
        self.matches(&self.exclude, path)
    }

    /// The first entry of `secrets` that names the absolute `path`.
    pub fn secret_rule(&self, path: &Path) -> Option<&SecretRule> {
        self.secrets.iter().find(|rule| self.matches(&rule.paths, path))
    }

    /// Whether `secrets` spells out some of the name of the file at the absolute `path`, as `prod/*.env` does. `prod/**`
    /// does not: it must not make a secret of every `package.json` and every README.
    pub fn names_secret_file(&self, path: &Path) -> bool {
        let is_named = |relative| self.secrets.iter().any(|rule| rule.paths.naming.is_match(relative));
        path.strip_prefix(&self.root).is_ok_and(is_named)
            && self.secret_rule(path).is_some_and(|rule| !rule.recipients.is_empty())
    }

    /// Gives `finding` its configured severity, and returns whether it is to be kept.
    #[cfg(feature = "ksp")]
    pub fn adjust(&self, finding: &mut Finding) -> bool {
        self.adjust_at(&[], finding)
    }

    /// The same for a finding that belongs to some absolute `paths`: its file, and the folder of its build.
    pub fn adjust_at(&self, paths: &[&Path], finding: &mut Finding) -> bool {
        let applies = |entry: &&Override| paths.iter().any(|path| self.matches(&entry.paths, path));
        let mut levels = self.overrides.iter().rev().filter(applies).map(|entry| &entry.rules).chain([&self.rules]);
        match levels.find_map(|levels| levels.get(finding.rule())) {
            None => return finding.rule.level != Level::Off,
            Some(Setting::Off) => return false,
            Some(Setting::Warning) => finding.severity = Severity::Warning,
            Some(Setting::Error) => finding.severity = Severity::Error,
        }
        true
    }
}
