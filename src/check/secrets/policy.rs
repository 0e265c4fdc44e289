//! What a repository says of one file: who may read its secrets, and which of its content is secret.
//!
//! Every command and every check asks here, so that none of them goes by a link or by the current folder.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use crate::config::{Config, ConfigError};
use crate::document::Document;
use crate::files::{Files, KUSTOMIZATIONS, Source, from_here, real_path};
use crate::sealed::format::Hints;
use crate::sealed::generator::{self, InputKind};
use crate::sealed::marker::names_an_injector;
use crate::sealed::recipients;
use crate::sealed::team::{Member, Team};
use crate::sync::lock;

#[derive(Clone, Default)]
pub(crate) struct Policy {
    /// Absolute, and free of links.
    pub real_path: PathBuf,
    /// Those that `.ksp.yaml` gives for the file.
    pub recipients: Vec<recipients::Source>,
    /// A `.ksp.yaml` above the file names recipients, if perhaps not for this file.
    pub is_configured: bool,
    pub hints: Hints,
    /// The generators that read the file.
    pub readers: Vec<GeneratorInput>,
}

/// A generator's use of a file.
#[derive(Clone)]
#[cfg_attr(not(feature = "ksp"), expect(dead_code, reason = "only `ksp` changes a generator"))]
pub(crate) struct GeneratorInput {
    /// The real path of the file.
    pub path: PathBuf,
    pub kustomization: PathBuf,
    /// The generator's place in `secretGenerator`. One that makes a ConfigMap has none.
    pub secret_index: Option<usize>,
    pub kind: InputKind,
    /// The key that a whole file gets.
    pub key: String,
    /// The generated Secret names an injector.
    pub is_marked: bool,
}

impl Policy {
    /// Whether the file is meant to be encrypted, though it holds no Secret manifest.
    pub fn holds_secrets(&self) -> bool {
        let has_recipients = !self.recipients.is_empty();
        match self.hints.input {
            Some(_) => has_recipients || self.readers.iter().any(|input| input.is_marked),
            None => self.readers.is_empty() && has_recipients && (self.hints.is_named || !self.hints.fields.is_empty()),
        }
    }
}

/// Remembers what each folder says.
#[derive(Default)]
pub(crate) struct Policies {
    real_folders: Mutex<HashMap<OsString, PathBuf>>,
    /// For each real folder, the nearest `.ksp.yaml` that has recipients.
    configs: Mutex<HashMap<OsString, Option<Arc<Config>>>>,
    inputs: Mutex<HashMap<PathBuf, Arc<[GeneratorInput]>>>,
    /// What generators read from outside their own folders, as far as [`Policies::learn`] has come upon them.
    distant: Mutex<Vec<GeneratorInput>>,
}

impl Policies {
    /// The policy for the file at `path`, which need not exist.
    pub fn of(&self, path: &Path) -> Result<Policy, ConfigError> {
        let mut policy = self.of_manifest(path)?;
        for folder in folders_above(&policy.real_path).filter(|_| !policy.hints.is_kustomization) {
            policy
                .readers
                .extend(self.inputs_in(folder).iter().filter(|input| input.path == policy.real_path).cloned());
        }
        policy.readers.extend(lock(&self.distant).iter().filter(|input| input.path == policy.real_path).cloned());
        policy.hints.input = policy.readers.iter().find(|input| input.secret_index.is_some()).map(|input| input.kind);
        Ok(policy)
    }

    /// The same without a look at the kustomizations, which have no say on a manifest.
    pub fn of_manifest(&self, path: &Path) -> Result<Policy, ConfigError> {
        self.of_walked(path, None)
    }

    /// The same for a file that may be known to be no link, and to have the same settings as a folder.
    pub fn of_walked(&self, path: &Path, same_settings_as: Option<&Path>) -> Result<Policy, ConfigError> {
        let real_path = if same_settings_as.is_some() { path.to_owned() } else { self.real_path(path) };
        let mut policy = Policy::default();
        policy.hints.is_kustomization =
            path.file_name().is_some_and(|name| KUSTOMIZATIONS.iter().any(|own| name == *own));
        if let Some(config) =
            same_settings_as.or(real_path.parent()).map_or(Ok(None), |folder| self.config_for(folder))?
        {
            policy.is_configured = true;
            policy.apply(&config, &real_path);
        }
        Ok(Policy { real_path, ..policy })
    }

    /// Takes note of the kustomization in `folder`. Only those above a file are found without that.
    #[cfg(feature = "ksp")]
    pub fn learn(&self, folder: &Path) {
        let inputs = self.inputs_in(folder);
        lock(&self.distant).extend(inputs.iter().filter(|input| !input.path.starts_with(folder)).cloned());
    }

    /// Takes `config` for the file in its folder, which may not be written yet.
    #[cfg(feature = "ksp")]
    pub fn assume(&self, config: Config) {
        let mut configs = lock(&self.configs);
        configs.retain(|folder, known| known.as_ref().is_some_and(|known| known.root == *folder));
        configs.insert(config.root.clone().into(), Some(Arc::new(config)));
    }

    /// The same as [`real_path`], which asks the disk about each folder on the way for every file.
    fn real_path(&self, path: &Path) -> PathBuf {
        let is_plain = path.is_absolute() && path.symlink_metadata().is_ok_and(|it| !it.is_symlink());
        let Some((folder, name)) = path.parent().zip(path.file_name()).filter(|_| is_plain) else {
            return real_path(path);
        };
        let known = lock(&self.real_folders).get(folder.as_os_str()).cloned();
        let real_folder = known.unwrap_or_else(|| {
            let real = self.real_path(folder);
            lock(&self.real_folders).insert(folder.into(), real.clone());
            real
        });
        real_folder.join(name)
    }

    /// A `.ksp.yaml` that only has settings for checks does not hide the recipients of one further up.
    fn config_for(&self, folder: &Path) -> Result<Option<Arc<Config>>, ConfigError> {
        if let Some(known) = lock(&self.configs).get(folder.as_os_str()) {
            return Ok(known.clone());
        }
        let path = folder.join(crate::config::FILE_NAME);
        let own = path.symlink_metadata().is_ok().then(|| Config::load(&path)).transpose()?;
        let config = match own.filter(|config| !config.secrets.is_empty()) {
            Some(own) => Some(Arc::new(own)),
            None => next_above(folder).map_or(Ok(None), |above| self.config_for(above))?,
        };
        lock(&self.configs).insert(folder.into(), config.clone());
        Ok(config)
    }

    /// The files that the generators of the kustomization in `folder` read.
    pub fn inputs_in(&self, folder: &Path) -> Arc<[GeneratorInput]> {
        if let Some(known) = lock(&self.inputs).get(folder) {
            return known.clone();
        }
        let source = KUSTOMIZATIONS.iter().find_map(|name| read_found(&folder.join(name)));
        let inputs: Arc<[GeneratorInput]> = source.map(|source| inputs_of(&source, folder)).unwrap_or_default().into();
        lock(&self.inputs).insert(folder.to_owned(), inputs.clone());
        inputs
    }
}

impl Policy {
    fn apply(&mut self, config: &Config, path: &Path) {
        let Some(rule) = config.secret_rule(path) else { return };
        let root = from_here(&config.root);
        let folder = if root == Path::new(".") { Path::new("") } else { &root };
        self.recipients =
            rule.recipients.iter().map(|name| recipients::Source::new(name, folder, Path::is_file)).collect();
        // Encrypting these would lock everyone out.
        let is_key_file = |source: &recipients::Source| matches!(source, recipients::Source::File(key) if key.file_name() == path.file_name() && real_path(key) == path);
        if !path.ends_with(crate::config::FILE_NAME) && !self.recipients.iter().any(is_key_file) {
            self.hints.is_named = config.names_secret_file(path);
            self.hints.fields = rule.fields.clone();
        }
    }
}

fn inputs_of(kustomization: &Source, folder: &Path) -> Vec<GeneratorInput> {
    let documents =
        if kustomization.text.contains("Generator") { Document::parse(&kustomization.text).ok() } else { None };
    let Some(root) = documents.as_deref().and_then(<[_]>::first).map(Document::root) else { return Vec::new() };
    let of_secrets = generator::secret_generators(root).enumerate().map(|(index, node)| (Some(index), node));
    let mut inputs = Vec::new();
    for (secret_index, node) in of_secrets.chain(root.get("configMapGenerator").items().map(|node| (None, node))) {
        inputs.extend(generator::inputs(node).map(|input| GeneratorInput {
            path: real_path(&folder.join(input.path)),
            kustomization: kustomization.origin.clone(),
            secret_index,
            kind: input.kind,
            key: input.key.to_owned(),
            is_marked: secret_index.is_some() && names_an_injector(generator::marker(node)),
        }));
    }
    inputs
}

/// Reads the regular file at the absolute `path`, which the user did not name.
pub(crate) fn read_found(path: &Path) -> Option<Arc<Source>> {
    Files::default().read(path).ok()
}

/// From a file's own folder up to its repository's root.
fn folders_above(file: &Path) -> impl Iterator<Item = &Path> {
    std::iter::successors(file.parent(), |folder| next_above(folder))
}

/// The folder around `folder`, unless that is a repository's root.
fn next_above(folder: &Path) -> Option<&Path> {
    folder.parent().filter(|_| !folder.join(".git").exists())
}

/// Reads the key files among `sources`. No keyring is asked.
pub(crate) fn read_team(sources: &[recipients::Source]) -> Result<Team, String> {
    let mut team = Team::default();
    for source in sources {
        match source {
            recipients::Source::Keyring(_) => team.in_keyring += 1,
            recipients::Source::Age(text) if crate::sealed::age::has_identity(text) => {
                return Err(".ksp.yaml holds a private key".into());
            }
            recipients::Source::Age(recipient) => team.members.push(Member::of_age(recipient)),
            recipients::Source::File(path) if !path.is_file() => return Err(format!("there is no file {source}")),
            recipients::Source::File(path) => {
                let content = std::fs::read(path).map_err(|error| format!("cannot read {source}: {error}"))?;
                team.members.extend(Member::all_in(&content).map_err(|error| format!("{source} {error}"))?);
            }
        }
    }
    Ok(team)
}
