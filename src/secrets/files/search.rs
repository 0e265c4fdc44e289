//! From the paths on a command line to the files that hold values.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::{Target, blame, is_stdin, read, unreadable};
use crate::config::{Config, Patterns};
use crate::files::{self, Entry, ReadError};
use crate::rules::secret::ciphertexts;
use crate::secrets::run::fail_on;
use crate::secrets::stored::{Format, Problem, Secret, Stored};
use crate::secrets::{Failure, Observer};
use crate::yaml;

/// Which files of a folder are taken besides Secret manifests.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    /// Those that `.ksp.yaml` names.
    Configured,
    /// Those that hold encrypted values, kustomizations among them.
    Encrypted,
}

/// The one file that `set`, `get` or `edit` is given.
pub(crate) fn open(path: &Path, observer: &dyn Observer) -> Result<Target, Failure> {
    if !is_stdin(path) && path.is_dir() {
        return Err(format!("{} is a folder; name a file", path.display()).into());
    }
    Ok(find(&[path.to_owned()], Reach::Configured, observer)?.remove(0))
}

/// The files at and below `paths` that hold values, of which there is at least one. If any of them cannot be
/// rewritten, all that is wrong is reported and nothing is returned.
pub(crate) fn find(paths: &[PathBuf], reach: Reach, observer: &dyn Observer) -> Result<Vec<Target>, Failure> {
    let mut search = Search { reach, observer, targets: Vec::new(), seen: HashSet::new(), problems: Vec::new() };
    for path in paths {
        let is_folder = !is_stdin(path) && path.is_dir();
        let result = if is_folder { search.folder(path) } else { search.named(path, paths.len() > 1) };
        search.problems.extend(result.err().map(|error| error.to_string()));
    }
    let Search { targets, mut problems, .. } = search;
    problems.extend(targets.iter().flat_map(|target| target.file.obstacles().map(|problem| target.blame(&problem))));
    fail_on(problems)?;
    if targets.is_empty() {
        let names = paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
        let advice = "a .env or flat JSON file is taken only if you name it, here or in .ksp.yaml";
        return Err(format!("found no Secret for ksp in {names}; {advice}").into());
    }
    Ok(targets)
}

struct Search<'a> {
    reach: Reach,
    observer: &'a dyn Observer,
    targets: Vec<Target>,
    /// The real paths, so that a file is taken once however many links lead to it.
    seen: HashSet<PathBuf>,
    problems: Vec<String>,
}

impl Search<'_> {
    fn named(&mut self, path: &Path, is_one_of_several: bool) -> Result<(), Failure> {
        let bytes = read(path).map_err(|error| unreadable(path, error))?;
        let file = self.parse(path, &bytes).map_err(|problem| blame(path, &problem))?;
        if file.secrets.is_empty() && is_one_of_several {
            self.observer.warn(&format!("{} holds no Secret, and is left as it is", path.display()));
        }
        self.take(path, file)
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Failure> {
        let config = Config::find(&folder.canonicalize().map_err(|error| unreadable(folder, error))?)?;
        let listing = files::walk_every_file(&[folder.to_owned()], &config);
        self.problems.extend(listing.failures);
        let naming = naming_patterns(&config)?;
        for Entry { name, origin, .. } in &listing.entries {
            // A pattern that matches a folder matches all below it, and that names none of them.
            let names = |one: &Patterns| {
                config.matches(one, origin) && !origin.parent().is_some_and(|up| config.matches(one, up))
            };
            // A file that is called `-` is not standard input.
            let path = if is_stdin(name) { Path::new("./-") } else { name };
            let result = self.found(path, !is_yaml(name) && naming.iter().any(names));
            self.problems.extend(result.err().map(|error| error.to_string()));
        }
        Ok(())
    }

    /// Looks at a file that a walk has come upon.
    fn found(&mut self, path: &Path, is_configured: bool) -> Result<(), Failure> {
        let may_be_manifest = files::has_manifest_extension(path.as_os_str());
        let is_expected = may_be_manifest || is_configured;
        if !is_expected && self.reach == Reach::Configured {
            return Ok(());
        }
        let bytes = match read(path) {
            // No command could read such a file, so none has written it.
            Err(ReadError::TooLarge) if !is_expected => return Ok(()),
            bytes => bytes.map_err(|error| unreadable(path, error))?,
        };
        let text = yaml::decode(bytes.clone()).text;
        let is_encrypted = self.reach == Reach::Encrypted && ciphertexts(&text).next().is_some();
        let may_have_secret =
            may_be_manifest && (text.contains("stringData") || text.to_ascii_lowercase().contains("secret"));
        if !is_configured && !is_encrypted && !may_have_secret {
            return Ok(());
        }
        let is_taken = |file: &Stored| match file.format {
            Format::Manifests => may_be_manifest && (!file.secrets.is_empty() || file.obstacles().next().is_some()),
            _ => is_configured || is_encrypted && file.secrets.iter().any(Secret::has_ciphertext),
        };
        match self.parse(path, &bytes) {
            Ok(file) if is_taken(&file) => self.take(path, file),
            Err(problem) if is_configured || may_have_secret && declares_a_secret(&text) => {
                if is_configured || !text.contains("{{") {
                    return Err(blame(path, &problem).into());
                }
                self.observer.warn(&format!("{} is left as it is, since it looks like a template", path.display()));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn parse(&self, path: &Path, bytes: &[u8]) -> Result<Stored, Problem> {
        if self.reach == Reach::Encrypted && crate::builders::kustomize::is_kustomization(path) {
            Stored::read_generators(bytes)
        } else {
            Stored::read(path, bytes)
        }
    }

    fn take(&mut self, path: &Path, file: Stored) -> Result<(), Failure> {
        if !self.seen.insert(if is_stdin(path) { path.to_owned() } else { path.canonicalize()? }) {
            return Ok(());
        }
        for secret in &file.secrets {
            let Some(manager) = &secret.managed_by else { continue };
            let problem = Problem::new(secret.line, format!("left as it is, since {manager} manages its values"));
            self.observer.warn(&blame(path, &problem));
        }
        if file.own_secrets().next().is_some() || file.obstacles().next().is_some() {
            self.targets.push(Target::new(path, file)?);
        }
        Ok(())
    }
}

/// The patterns that spell out some of a file's name, each on its own. `prod/**` is none of them: it must not get
/// every `package.json` and every ConfigMap's `.env` file encrypted.
fn naming_patterns(config: &Config) -> Result<Vec<Patterns>, globset::Error> {
    let written = config.secrets.iter().flat_map(|rule| &rule.paths.written);
    let naming =
        written.filter(|pattern| pattern.rsplit('/').next().is_some_and(|name| name.contains(char::is_alphanumeric)));
    naming.map(|pattern| Patterns::try_from(vec![pattern.clone()])).collect()
}

fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    extension == "yaml" || extension == "yml"
}

/// Whether a text that cannot be parsed has a line like `kind: Secret`.
fn declares_a_secret(text: &str) -> bool {
    text.replace([' ', '\t', '"', '\''], "")
        .split("kind:Secret")
        .skip(1)
        .any(|rest| !rest.starts_with(char::is_alphabetic))
}
