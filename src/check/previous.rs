//! Finding what an object was before, which makes its check an update.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::moves::successor;
use super::overlays::Overlay;
use super::{Error, Held, Input, Object, Options};
use crate::builders::kustomize::{self, Closure, Graph};
use crate::cluster::Namesakes;
use crate::document::Document;
use crate::files::old_git::Revision;
use crate::files::{Source, classify};
use crate::yaml;

/// Group, kind, namespace and name.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key([String; 4]);

impl Key {
    /// Nothing for an object without a name, which is created anew each time.
    pub fn of(object: &Document, default_namespace: Option<&str>) -> Option<Key> {
        let is_cluster_scoped = crate::schema::builtin::versions_of(object.kind())
            .iter()
            .any(|kind| kind.group == object.group() && !kind.namespaced);
        let namespace =
            if is_cluster_scoped { "" } else { object.namespace().or(default_namespace).unwrap_or("default") };
        (!object.name().is_empty())
            .then(|| Key([object.group(), object.kind(), namespace, object.name()].map(str::to_owned)))
    }
}

pub(super) struct Previous {
    namespace: Option<String>,
    state: HashMap<Key, Namesakes<Arc<Document>>>,
    since: Option<Since>,
}

struct Since {
    revision: Revision,
    /// The revision's files that the working tree has left alone.
    unchanged: HashSet<PathBuf>,
    /// For each object of a new or changed file, what it was.
    old: HashMap<(PathBuf, Key), Document>,
    /// The revision as files, once a kustomization has to be built from it.
    export: OnceLock<Result<tempfile::TempDir, String>>,
}

impl Previous {
    pub fn load(state: &[Held], inputs: &[Input], overlays: &[Overlay], options: &Options) -> Result<Previous, Error> {
        let mut previous = Previous { namespace: options.namespace.clone(), state: HashMap::new(), since: None };
        for (origin, object) in state {
            if let Some(key) = previous.key(object) {
                previous.state.entry(key).or_default().push(origin.clone(), object.clone());
            }
        }
        if let Some(name) = &options.since {
            let here = std::env::current_dir()?;
            let revision = Revision::resolve(inputs.first().map_or(&here, |input| &input.source.origin), name)?;
            previous.since = Some(previous.compare(revision, inputs, overlays)?);
        }
        Ok(previous)
    }

    pub fn key(&self, object: &Document) -> Option<Key> {
        Key::of(object, self.namespace.as_deref())
    }

    /// The stored object that `object` would replace. `old_build` is what its kustomization gave at the revision.
    pub fn of<'a>(&'a self, object: &'a Object, old_build: Option<&'a HashMap<Key, Document>>) -> Option<&'a Document> {
        if self.state.is_empty() && self.since.is_none() {
            return None;
        }
        let key = self.key(&object.document)?;
        // A file that is both checked and state is not its own past.
        if let Some(namesakes) = self.state.get(&key)
            && let Some(stored) = namesakes.nearest(Some(object.origin()), |file, _| file != object.origin())
        {
            return Some(stored);
        }
        match (&self.since, old_build) {
            (None, _) => None,
            (_, Some(old_build)) => old_build.get(&key),
            (Some(since), None) if since.unchanged.contains(object.origin()) => Some(&object.document),
            (Some(since), None) => since.old.get(&(object.origin().to_owned(), key)),
        }
    }

    fn compare(&self, revision: Revision, inputs: &[Input], overlays: &[Overlay]) -> Result<Since, Error> {
        let (mut unchanged, changed) = (revision.files()?, revision.changed_files()?);
        // A part of a build is not what the cluster got.
        let parts: HashSet<&Path> =
            overlays.iter().flat_map(|overlay| overlay.closure.files()).map(|(path, _)| path).collect();
        let named: HashSet<&Path> = inputs.iter().map(|input| input.source.origin.as_path()).collect();
        let is_manifest = |path: &Path| {
            (named.contains(path) || crate::files::has_manifest_extension(path.as_os_str())) && !parts.contains(path)
        };
        let mut touched: Vec<&Path> =
            changed.iter().map(PathBuf::as_path).filter(|path| unchanged.remove(*path) && is_manifest(path)).collect();
        touched.sort_unstable();

        let keyed = |source: &Source| -> Vec<(Key, Document)> {
            classify::objects(yaml::documents(&source.text))
                .into_iter()
                .filter_map(|object| Some((self.key(&object)?, object)))
                .collect()
        };
        let mut before: HashMap<Key, Vec<(PathBuf, Document)>> = HashMap::new();
        for (path, content) in touched.iter().zip(revision.contents(&touched)?) {
            for (key, object) in keyed(&Source::new(PathBuf::new(), PathBuf::new(), content)) {
                before.entry(key).or_default().push((path.to_path_buf(), object));
            }
        }
        let fresh = named.iter().copied().filter(|path| !unchanged.contains(*path));
        let fresh: BTreeSet<&Path> =
            fresh.chain(changed.iter().map(PathBuf::as_path)).filter(|path| is_manifest(path)).collect();
        let mut after: HashMap<Key, Vec<&Path>> = HashMap::new();
        for path in fresh {
            for (key, _) in Source::read_found(path).iter().flat_map(keyed) {
                after.entry(key).or_default().push(path);
            }
        }

        let mut old = HashMap::new();
        for (key, was) in before {
            let is = after.remove(&key).unwrap_or_default();
            let sources: Vec<&Path> = was.iter().map(|(path, _)| path.as_path()).collect();
            for (from, object) in &was {
                old.extend(successor(from, &sources, &is).map(|to| ((to.to_owned(), key.clone()), object.clone())));
            }
        }
        Ok(Since { revision, unchanged, old, export: OnceLock::new() })
    }

    /// What a kustomization gave at the revision, by identity. Nothing if it gave what it gives now.
    pub fn old_build(&self, closure: &Closure) -> Result<Option<HashMap<Key, Document>>, String> {
        let Some(since) =
            self.since.as_ref().filter(|since| !closure.files().all(|(path, _)| since.unchanged.contains(path)))
        else {
            return Ok(None);
        };
        let export = since
            .export
            .get_or_init(|| since.revision.export().map_err(|error| error.to_string()))
            .as_ref()
            .map_err(Clone::clone)?;
        let folder = closure.top().folder().strip_prefix(&since.revision.root).unwrap_or(Path::new(""));
        let old = export
            .path()
            .join("tree")
            .join(folder)
            .canonicalize()
            .ok()
            .and_then(|folder| Graph::default().closure(&folder));
        let objects = old
            .map_or(Ok(Vec::new()), |old| kustomize::build(&old, false))
            .map_err(|_| "it does not build there".to_owned())?;
        Ok(Some(objects.into_iter().filter_map(|object| Some((self.key(&object)?, object))).collect()))
    }
}
