//! The files of all builds, each read and parsed once.

use std::ffi::{OsStr, OsString};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Arc, PoisonError, RwLock};

use foldhash::HashMap;

use super::fault::{Fault, Outcome, Pointer, Stop, doubt};
use super::kustomization::Kustomization;
use super::objects::read::{Contents, Text};
use super::objects::resource::Resource;
use crate::document::{Document, Node, Span};
use crate::files::{Files, ReadError, Source, from_here};

/// Values by path. Two threads may make the same one at once, since waiting for each other could go round a cycle.
pub(crate) struct ByPath<T>(RwLock<HashMap<OsString, T>>);

impl<T> Default for ByPath<T> {
    fn default() -> ByPath<T> {
        ByPath(RwLock::default())
    }
}

impl<T: Clone> ByPath<T> {
    pub fn get(&self, path: &Path) -> Option<T> {
        self.0.read().unwrap_or_else(PoisonError::into_inner).get::<OsStr>(path.as_ref()).cloned()
    }

    /// Keeps `value` unless there is one already, and gives the one that is kept.
    pub fn keep(&self, path: &Path, value: T) -> T {
        self.0.write().unwrap_or_else(PoisonError::into_inner).entry(path.into()).or_insert(value).clone()
    }

    pub fn retain(&self, keep: impl Fn(&OsStr) -> bool) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).retain(|path, _| keep(path));
    }

    fn get_or_make(&self, path: &Path, make: impl FnOnce() -> T) -> T {
        self.get(path).unwrap_or_else(|| self.keep(path, make()))
    }
}

/// The objects of one file.
pub(crate) struct Objects {
    pub resources: Vec<Arc<Resource>>,
    pub doubt: Option<Stop>,
}

pub(crate) enum Patch {
    /// Its documents, and the first thing in them that kustomize may take in another way.
    Strategic(Vec<Arc<Document>>, Option<Stop>),
    /// A list of operations.
    Json(Document),
}

impl Patch {
    pub fn parse(text: &Text) -> Outcome<Patch> {
        let mut lines = text.content.lines().map(str::trim);
        let first = lines.find(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("---"));
        let operations = match first {
            Some("[]") => None,
            Some(_) if text.content.starts_with('[') => Some(text.json()?),
            Some(line) if line.starts_with(['[', '-']) => text.settings()?,
            _ => None,
        };
        match operations.filter(|operations| operations.root().is_list() && !operations.root().is_empty()) {
            Some(operations) => Ok(Patch::Json(operations)),
            None => {
                text.objects().map(Contents::into_patches).map(|(documents, doubt)| Patch::Strategic(documents, doubt))
            }
        }
    }
}

pub(crate) struct Loader {
    pub files: Arc<Files>,
    kustomizations: ByPath<Option<Arc<Kustomization>>>,
    objects: ByPath<Outcome<Arc<Objects>>>,
    patches: ByPath<Outcome<Arc<Patch>>>,
    settings: ByPath<Outcome<Option<Arc<Document>>>>,
}

impl Loader {
    pub fn new(files: Arc<Files>) -> Loader {
        let (kustomizations, objects, patches, settings) = Default::default();
        Loader { files, kustomizations, objects, patches, settings }
    }

    pub fn forget(&self, path: &Path) {
        self.objects.retain(|other| other != path);
        self.patches.retain(|other| other != path);
        self.settings.retain(|other| other != path);
    }

    pub fn kustomization(&self, folder: &Path) -> Option<Arc<Kustomization>> {
        self.kustomizations.get_or_make(folder, || Kustomization::read(&self.files, folder).map(Arc::new))
    }

    /// The file at `path`, which the entry at `entry` names.
    pub fn source(&self, path: &Path, entry: Node) -> Outcome<Arc<Source>> {
        self.files.read(path).map_err(|error| unreadable(&from_here(path).display().to_string(), &error, entry))
    }

    pub fn objects(&self, path: &Path, entry: Node) -> Outcome<Arc<Objects>> {
        self.parsed(&self.objects, path, entry, |text| {
            let contents = text.objects()?;
            Ok(Arc::new(Objects { doubt: contents.doubt.clone(), resources: contents.into_resources() }))
        })
    }

    pub fn patch(&self, path: &Path, entry: Node) -> Outcome<Arc<Patch>> {
        self.parsed(&self.patches, path, entry, |text| Patch::parse(text).map(Arc::new))
    }

    /// A file of replacements or of field specs.
    pub fn settings(&self, path: &Path, entry: Node) -> Outcome<Option<Arc<Document>>> {
        self.parsed(&self.settings, path, entry, |text| Ok(text.strict_settings()?.map(Arc::new)))
    }

    fn parsed<T: Clone>(
        &self,
        cache: &ByPath<Outcome<T>>,
        path: &Path,
        entry: Node,
        parse: impl FnOnce(&Text) -> Outcome<T>,
    ) -> Outcome<T> {
        let outcome = match cache.get(path) {
            Some(known) => known,
            None => {
                let source = self.source(path, entry)?;
                let outcome = match source.damaged_at {
                    Some(at) => Err(damaged(&source, at)),
                    None if source.is_utf16 => {
                        doubt((source.id, Span::default()), "this file is in UTF-16, which kustomize cannot split")
                    }
                    None => parse(&Text::of(&source)),
                };
                cache.keep(path, outcome)
            }
        };
        outcome.map_err(|stop| stop.related(entry, "named here"))
    }
}

fn damaged(source: &Source, at: usize) -> Stop {
    Fault::new((source.id, Span::new(at, at)), "this byte is not valid UTF-8").help("save the file as UTF-8").fails()
}

/// `what` names the file in the message.
pub(super) fn unreadable(what: &str, error: &ReadError, entry: impl Pointer) -> Stop {
    let fault = match error {
        ReadError::Io(error) if error.kind() == ErrorKind::NotFound => {
            Fault::new(entry, format!("{what} does not exist")).help("paths count from the kustomization's folder")
        }
        ReadError::Io(error) if error.kind() == ErrorKind::IsADirectory => {
            Fault::new(entry, format!("{what} is a folder")).help("name a file")
        }
        other => Fault::new(entry, format!("{what} cannot be read: {other}")),
    };
    fault.fails()
}
