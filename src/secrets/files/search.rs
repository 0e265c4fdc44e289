//! From the paths on a command line to the files that hold values.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::target::{Target, blame, is_stdin, read, unreadable};
use crate::check::secrets::{Policies, Policy};
use crate::config::Config;
use crate::files::Git;
use crate::files::real_path;
use crate::files::{self, ReadError};
use crate::sealed::format::Format;
use crate::sealed::search::{Ciphertext, ciphertexts};
use crate::secrets::run::{Failure, Observer, fail_on};
use crate::secrets::stored::{Problem, Secret, Stored};
use crate::yaml;

/// Which files of a folder are taken, besides Secret manifests and what `.ksp.yaml` names.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::secrets) enum Reach {
    /// The parts of generated Secrets that are marked, or have recipients in `.ksp.yaml`.
    Plain,
    /// The parts of every generated Secret, as when `--keys` gives recipients for all.
    Generated,
    /// Every file with encrypted values.
    Encrypted,
}

pub(in crate::secrets) struct Search<'a> {
    reach: Reach,
    /// The file that standard input stands for.
    filename: Option<&'a Path>,
    policies: &'a Policies,
    observer: &'a dyn Observer,
    targets: Vec<Target>,
    /// The real paths, so that a file is taken once however many links lead to it.
    seen: HashSet<PathBuf>,
    problems: Vec<String>,
}

impl<'a> Search<'a> {
    pub fn new(
        reach: Reach,
        filename: Option<&'a Path>,
        policies: &'a Policies,
        observer: &'a dyn Observer,
    ) -> Search<'a> {
        Search { reach, filename, policies, observer, targets: Vec::new(), seen: HashSet::new(), problems: Vec::new() }
    }

    /// The one file that `set`, `get` or `edit` is given.
    pub fn one(self, path: &Path) -> Result<Target, Failure> {
        if !is_stdin(path) && path.is_dir() {
            return Err(format!("{} is a folder; name a file", path.display()).into());
        }
        Ok(self.at_least_one(&[path.to_owned()])?.remove(0))
    }

    pub fn at_least_one(self, paths: &[PathBuf]) -> Result<Vec<Target>, Failure> {
        let targets = self.all(paths)?;
        if targets.is_empty() {
            let names = paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
            let advice = "a .env or flat JSON file is taken only if you name it, here or in .ksp.yaml, \
                          and other YAML or JSON only if `fields` there says which of its values are secret";
            return Err(format!("found no Secret for ksp in {names}; {advice}").into());
        }
        Ok(targets)
    }

    /// The files at and below `paths` that hold values. If any of them cannot be rewritten, all that is wrong is
    /// reported and nothing is returned.
    pub fn all(mut self, paths: &[PathBuf]) -> Result<Vec<Target>, Failure> {
        for path in paths {
            let is_folder = !is_stdin(path) && path.is_dir();
            let result = if is_folder { self.folder(path) } else { self.named(path, paths.len() > 1) };
            self.problems.extend(result.err().map(|error| error.to_string()));
        }
        let Search { targets, mut problems, .. } = self;
        problems
            .extend(targets.iter().flat_map(|target| target.file.obstacles().map(|problem| target.blame(&problem))));
        fail_on(problems)?;
        Ok(targets)
    }

    fn named(&mut self, path: &Path, is_one_of_several: bool) -> Result<(), Failure> {
        let bytes = read(path).map_err(|error| unreadable(path, error))?;
        let name = self.filename.filter(|_| is_stdin(path)).unwrap_or(path);
        let policy = match is_stdin(name) {
            // Where the result will be saved is not known, and the current folder says nothing about it.
            true => Policy { is_configured: self.policies.of_manifest(name)?.is_configured, ..Policy::default() },
            false => self.policies.of(name)?,
        };
        let file = match Stored::read(name, &bytes, &policy.hints) {
            // `rekey` also reaches what cannot be parsed, such as a template.
            Err(_) if self.reach == Reach::Encrypted && has_template_braces(&bytes) && !is_stdin(path) => return Ok(()),
            file => file.map_err(|problem| blame(path, &problem))?,
        };
        if file.secrets.is_empty() && is_one_of_several && self.reach != Reach::Encrypted {
            self.observer.warn(&format!("{} holds no Secret, and is left as it is", path.display()));
        }
        let is_kustomization = file.format == Format::Generators && !is_stdin(path);
        let folder = policy.real_path.parent().map(Path::to_owned).filter(|_| is_kustomization);
        self.take(path, file, policy);
        folder.iter().for_each(|folder| self.policies.learn(folder));
        // A generator's files are as much a part of its Secret as its literals are.
        let reach = self.reach;
        self.reach = if reach == Reach::Plain { Reach::Generated } else { reach };
        for input in folder.map(|folder| self.policies.inputs_in(&folder)).iter().flat_map(|inputs| inputs.iter()) {
            if input.secret_index.is_some() && input.path.is_file() {
                self.found(&files::from_here(&input.path))?;
            }
        }
        self.reach = reach;
        Ok(())
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Failure> {
        let config = Config::find(&folder.canonicalize().map_err(|error| unreadable(folder, error))?)?;
        let listing = files::walk_every_file(&[folder.to_owned()], &config);
        self.problems.extend(listing.failures);
        let is_kustomization = |path: &&Path| files::KUSTOMIZATIONS.iter().any(|name| path.ends_with(name));
        let kustomizations = listing.entries.iter().map(|entry| entry.origin.as_path()).filter(is_kustomization);
        kustomizations.filter_map(Path::parent).for_each(|folder| self.policies.learn(folder));
        for entry in &listing.entries {
            // A file that is called `-` is not standard input.
            let result = self.found(if is_stdin(&entry.name) { Path::new("./-") } else { &entry.name });
            self.problems.extend(result.err().map(|error| error.to_string()));
        }
        Ok(())
    }

    /// Looks at a file that a walk has come upon.
    fn found(&mut self, path: &Path) -> Result<(), Failure> {
        let policy = self.policies.of(path)?;
        let is_wanted = policy.holds_secrets() || self.reach == Reach::Generated && policy.hints.input.is_some();
        let may_be_manifest = files::has_manifest_extension(path.as_os_str()) || policy.hints.is_kustomization;
        if !may_be_manifest && !is_wanted && self.reach != Reach::Encrypted {
            return Ok(());
        }
        let bytes = match read(path) {
            // No command could read such a file, so none has written it.
            Err(ReadError::TooLarge) if !may_be_manifest && !is_wanted => return Ok(()),
            bytes => bytes.map_err(|error| unreadable(path, error))?,
        };
        let text = yaml::decode(&bytes).text;
        let is_ours = |(_, ciphertext): &(usize, Ciphertext)| *ciphertext != Ciphertext::Sops;
        let is_encrypted = self.reach == Reach::Encrypted && ciphertexts(text.as_bytes()).iter().any(is_ours);
        let may_have_secret =
            may_be_manifest && (text.contains("stringData") || text.to_ascii_lowercase().contains("secret"));
        if !is_wanted && !is_encrypted && !may_have_secret {
            return Ok(());
        }
        let has_ciphertext = |file: &Stored| file.secrets.iter().any(Secret::has_ciphertext);
        let is_taken = |file: &Stored| match file.format {
            Format::Manifests => may_be_manifest && (!file.secrets.is_empty() || file.obstacles().next().is_some()),
            Format::Generators => {
                let is_marked = file.secrets.iter().any(|secret| !secret.marker.is_empty());
                is_marked || has_ciphertext(file) || self.reach == Reach::Generated || !policy.recipients.is_empty()
            }
            // Its ciphertext is rekeyed where it stands, and an anchor is no obstacle to that.
            Format::Nested if self.reach == Reach::Encrypted => false,
            Format::Nested => is_wanted && !policy.hints.fields.is_empty(),
            _ => is_wanted || is_encrypted && has_ciphertext(file),
        };
        // `*.yaml` and `*.json` name many files that are no secrets.
        let is_surely_meant =
            is_wanted && (!may_be_manifest || policy.hints.input.is_some() || !policy.hints.fields.is_empty());
        match Stored::read(path, &bytes, &policy.hints) {
            Ok(file) if is_taken(&file) => self.take(path, file, policy),
            Err(problem) if is_surely_meant || is_wanted && !is_yaml(path) && yaml::read(text.as_str()).is_err() => {
                return Err(blame(path, &problem).into());
            }
            Err(_) if self.reach == Reach::Encrypted && has_template_braces(&bytes) => {}
            Err(problem) if may_have_secret && declares_a_secret(&text) && has_template_braces(&bytes) => {
                let advice = "if it is a template, name it under `exclude` in .ksp.yaml";
                return Err(format!("{}; {advice}", blame(path, &problem)).into());
            }
            Err(problem) if may_have_secret && (declares_a_secret(&text) || policy.hints.is_kustomization) => {
                return Err(blame(path, &problem).into());
            }
            _ => {}
        }
        Ok(())
    }

    fn take(&mut self, path: &Path, file: Stored, policy: Policy) {
        if !self.seen.insert(if is_stdin(path) { path.to_owned() } else { policy.real_path.clone() }) {
            return;
        }
        for secret in &file.secrets {
            let Some(manager) = &secret.managed_by else { continue };
            let problem = Problem::new(secret.line, format!("left as it is, since {manager} manages its values"));
            self.observer.warn(&blame(path, &problem));
        }
        if file.own_secrets().next().is_some() || file.obstacles().next().is_some() {
            self.targets.push(Target::new(path, file, policy));
        }
    }
}

/// The regular files at and below `top` that git tracks or would track, charts and excluded folders included.
pub(in crate::secrets) fn every_file_below(top: &Path) -> BTreeSet<PathBuf> {
    let top = real_path(top);
    let mut walk = ignore::WalkBuilder::new(&top);
    walk.hidden(false).ignore(false).git_global(false).require_git(false);
    let walked =
        walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten().map(ignore::DirEntry::into_path);
    let git = files::repository_root(&top).map(|root| Git { root: root.to_owned() });
    let tracked = git.and_then(|git| git.paths(&["ls-files", "-z", "--recurse-submodules"]).ok()).unwrap_or_default();
    let all = walked.chain(tracked.into_iter().filter(|path| path.starts_with(&top)));
    all.filter(|path| path.is_file()).map(|path| real_path(&path)).collect()
}

fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "yaml" || extension == "yml"
}

fn has_template_braces(bytes: &[u8]) -> bool {
    memchr::memmem::find(bytes, b"{{").is_some()
}

/// Whether a text that cannot be parsed has a line like `kind: Secret`.
fn declares_a_secret(text: &str) -> bool {
    text.replace([' ', '\t', '"', '\''], "")
        .split("kind:Secret")
        .skip(1)
        .any(|rest| !rest.starts_with(char::is_alphabetic))
}
