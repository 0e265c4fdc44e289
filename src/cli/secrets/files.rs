//! The files that a `ksp gpg` command works on: finding, reading and saving them.

use std::collections::HashSet;
use std::io::Read;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::Signals;

use super::Failure;
use super::terminal::{fail_on, note, print};
use crate::config::{Config, Patterns};
use crate::rules::secret::recipients::Source;
use crate::rules::secret::{holds_ciphertext, is_ciphertext};
use crate::secrets::replace::{Replacement, replace_all};
use crate::secrets::stored::{Format, Problem, Secret, Stored};
use crate::sources::{self, Entry};
use crate::yaml::{self, MAX_BYTES};

/// A file with values to work on.
pub(super) struct Target {
    /// As the user would type it, or `-`.
    pub path: PathBuf,
    pub file: Stored,
    /// The recipients that `.ksp.yaml` gives for it.
    pub configured: Vec<Source>,
}

/// Which files of a folder are taken besides Secret manifests.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    /// Those that `.ksp.yaml` names.
    Configured,
    /// Those that hold encrypted values.
    Encrypted,
}

pub(super) fn is_stdin(path: &Path) -> bool {
    path == "-"
}

fn blame(path: &Path, problem: &Problem) -> String {
    let line = problem.line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{}{line}: {problem}", path.display())
}

impl Target {
    fn new(path: &Path, file: Stored, config: &Config) -> Result<Target, Failure> {
        let configured = config.secret_rule(&origin(path)?).map(|rule| config.recipients(rule)).unwrap_or_default();
        Ok(Target { path: path.to_owned(), file, configured })
    }

    /// A problem with its place.
    pub fn blame(&self, problem: &Problem) -> String {
        blame(&self.path, problem)
    }

    pub fn has_hard_links(&self) -> bool {
        !is_stdin(&self.path) && self.path.metadata().is_ok_and(|metadata| metadata.nlink() > 1)
    }
}

/// The absolute path that `.ksp.yaml` is matched against. Standard input counts as a file in the current folder.
fn origin(path: &Path) -> Result<PathBuf, Failure> {
    let folder = Path::new(".").join(path.parent().unwrap_or(path)).canonicalize();
    Ok(folder.map_err(|error| unreadable(path, error))?.join(path.file_name().unwrap_or_default()))
}

fn unreadable(path: &Path, error: impl std::fmt::Display) -> Failure {
    format!("cannot read {}: {error}", path.display()).into()
}

fn read(path: &Path) -> Result<Vec<u8>, Failure> {
    let reader: Box<dyn Read> = match path.metadata() {
        _ if is_stdin(path) => Box::new(std::io::stdin()),
        Ok(metadata) if !metadata.is_file() => return Err(unreadable(path, "it is not a regular file")),
        _ => Box::new(std::fs::File::open(path).map_err(|error| unreadable(path, error))?),
    };
    let mut bytes = Vec::new();
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|error| unreadable(path, error))?;
    if bytes.len() > MAX_BYTES { Err(unreadable(path, sources::ReadError::TooLarge)) } else { Ok(bytes) }
}

/// The one file that `set`, `get` or `edit` is given.
pub(super) fn open(path: &Path) -> Result<Target, Failure> {
    if path.is_dir() {
        return Err(format!("{} is a folder; name a file", path.display()).into());
    }
    Ok(find(&[path.to_owned()], Reach::Configured)?.remove(0))
}

/// The files at and below `paths` that hold values, of which there is at least one. If any of them cannot be
/// rewritten, all that is wrong is reported and nothing is returned.
pub(super) fn find(paths: &[PathBuf], reach: Reach) -> Result<Vec<Target>, Failure> {
    let here = [PathBuf::from(".")];
    let paths = if paths.is_empty() { &here } else { paths };
    let mut search = Search { reach, targets: Vec::new(), seen: HashSet::new(), problems: Vec::new() };
    for path in paths {
        let result =
            if !is_stdin(path) && path.is_dir() { search.folder(path) } else { search.named(path, paths.len()) };
        search.problems.extend(result.err().map(|error| error.to_string()));
    }
    let Search { targets, mut problems, seen, .. } = search;
    problems.extend(targets.iter().flat_map(|target| target.file.obstacles().map(|problem| target.blame(&problem))));
    fail_on(problems)?;
    paths
        .iter()
        .filter(|path| reach == Reach::Encrypted && path.is_dir())
        .for_each(|folder| warn_of_unreached(folder, &seen));
    if targets.is_empty() {
        let names = paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(", ");
        let advice = "a .env or flat JSON file is taken only if you name it, here or in .ksp.yaml";
        return Err(format!("found no Secret for ksp in {names}; {advice}").into());
    }
    Ok(targets)
}

struct Search {
    reach: Reach,
    targets: Vec<Target>,
    /// The real paths, so that a file is taken once however many links lead to it.
    seen: HashSet<PathBuf>,
    problems: Vec<String>,
}

impl Search {
    fn named(&mut self, path: &Path, paths: usize) -> Result<(), Failure> {
        let file = Stored::read(path, &read(path)?).map_err(|problem| blame(path, &problem))?;
        if file.secrets.is_empty() && paths > 1 {
            note(format!("warning: {} holds no Secret, and is left as it is", path.display()));
        }
        self.take(path, file)
    }

    fn folder(&mut self, folder: &Path) -> Result<(), Failure> {
        let config = Config::find(&folder.canonicalize()?)?;
        let listing = sources::walk_every_file(&[folder.to_owned()], &config);
        self.problems.extend(listing.failures);
        let naming = naming_patterns(&config)?;
        for Entry { name, origin, .. } in &listing.entries {
            // A pattern that matches a folder matches all below it, and that names none of them.
            let names = |one: &Patterns| {
                config.matches(one, origin) && !origin.parent().is_some_and(|up| config.matches(one, up))
            };
            let result = self.found(name, !is_yaml(name) && naming.iter().any(names));
            self.problems.extend(result.err().map(|error| error.to_string()));
        }
        Ok(())
    }

    /// Looks at a file that a walk has come upon.
    fn found(&mut self, path: &Path, is_configured: bool) -> Result<(), Failure> {
        let may_be_manifest = sources::has_manifest_extension(path.as_os_str());
        let bytes = match self.reach {
            _ if may_be_manifest || is_configured => read(path)?,
            Reach::Encrypted => read(path).unwrap_or_default(),
            Reach::Configured => return Ok(()),
        };
        let text = yaml::decode(bytes.clone()).text;
        let is_encrypted = self.reach == Reach::Encrypted && holds_ciphertext(&text);
        let may_have_secret =
            may_be_manifest && (text.contains("stringData") || text.to_ascii_lowercase().contains("secret"));
        if !is_configured && !is_encrypted && !may_have_secret {
            return Ok(());
        }
        let is_taken = |file: &Stored| match file.format {
            Format::Manifests => may_be_manifest && (!file.secrets.is_empty() || file.obstacles().next().is_some()),
            _ => is_configured || is_encrypted && file.secrets.iter().any(Secret::has_ciphertext),
        };
        match Stored::read(path, &bytes) {
            Ok(file) if is_taken(&file) => self.take(path, file),
            Err(problem) if is_configured || may_have_secret && declares_a_secret(&text) => {
                if is_configured || !text.contains("{{") {
                    return Err(blame(path, &problem).into());
                }
                note(format!("warning: {} is left as it is, since it looks like a template", path.display()));
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn take(&mut self, path: &Path, file: Stored) -> Result<(), Failure> {
        if !self.seen.insert(if is_stdin(path) { path.to_owned() } else { path.canonicalize()? }) {
            return Ok(());
        }
        for (line, manager) in file.secrets.iter().filter_map(|secret| Some((secret.line, secret.managed_by.as_ref()?)))
        {
            note(format!("warning: {}:{line}: left as it is, since {manager} manages its values", path.display()));
        }
        if file.own_secrets().next().is_some() || file.obstacles().next().is_some() {
            let config = Config::find(origin(path)?.parent().unwrap_or(path))?;
            self.targets.push(Target::new(path, file, &config)?);
        }
        Ok(())
    }
}

/// Warns of ciphertext below `folder` that `rekey` does not reach, and that a removed teammate can still read. It
/// looks where the walk does not, too: into Helm charts and excluded folders.
fn warn_of_unreached(folder: &Path, reached: &HashSet<PathBuf>) {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.hidden(false).ignore(false).git_global(false).require_git(false).sort_by_file_name(Ord::cmp);
    for entry in walk.filter_entry(|entry| entry.file_name() != ".git").build().flatten() {
        let path = entry.path().strip_prefix(".").unwrap_or(entry.path());
        if path.canonicalize().is_ok_and(|real| !reached.contains(&real))
            && read(entry.path())
                .is_ok_and(|bytes| is_ciphertext(&bytes) || holds_ciphertext(&yaml::decode(bytes).text))
        {
            note(format!(
                "warning: {} holds ciphertext that ksp does not rewrite, so it keeps its old recipients",
                path.display()
            ));
        }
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
    path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml")
}

/// Whether a text that cannot be parsed has a line like `kind: Secret`.
fn declares_a_secret(text: &str) -> bool {
    text.replace([' ', '\t', '"', '\''], "")
        .split("kind:Secret")
        .skip(1)
        .any(|rest| !rest.starts_with(char::is_alphabetic))
}

/// Keeps signals from ending the process before it has cleaned up. A write past `ulimit -f` then fails like any other.
pub(super) fn hold_signals() -> std::io::Result<Signals> {
    Signals::new([SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGXFSZ])
}

/// Gives the files their new content, all or none, and prints what came from standard input. Returns how many changed.
pub(super) fn save<'a>(results: impl IntoIterator<Item = (&'a Target, &'a Stored)>) -> Result<usize, Failure> {
    let (piped, files): (Vec<_>, Vec<_>) = results.into_iter().partition(|(target, _)| is_stdin(&target.path));
    let is_changed = |(target, new): &&(&Target, &Stored)| target.file.text != new.text;
    let replacement = |&(target, new): &(&'a Target, &'a Stored)| Replacement {
        path: &target.path,
        old: target.file.bytes(),
        new: new.bytes(),
    };
    let replacements: Vec<Replacement> = files.iter().filter(is_changed).map(replacement).collect();
    piped.iter().try_for_each(|(_, new)| print(new.text.as_bytes()))?;
    // A Ctrl-C waits until no file is half done and no temporary one is left.
    let mut signals = hold_signals()?;
    let result = replace_all(&replacements);
    signals
        .pending()
        .filter(|&signal| signal != SIGXFSZ)
        .try_for_each(signal_hook::low_level::emulate_default_handler)?;
    result?;
    Ok(replacements.len() + piped.iter().filter(is_changed).count())
}
