//! The syncs that one cluster gets, as they are found from its entry point.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use super::own_source::OwnSources;
use super::peers::Peers;
use super::repository::Repository;
use crate::builders::build::{Build, Built, Role};
use crate::cluster::Namesakes;
use crate::sync::lock;

pub(super) struct Site {
    /// Its entry point, counted from the repository's root.
    pub name: String,
    pub repository: Arc<Repository>,
    pub own_sources: Arc<OwnSources>,
    /// The sync that applies its own definition, as after `flux bootstrap`.
    pub bootstrap: Option<Built>,
    /// Some of what the cluster gets comes from where we cannot look.
    has_gaps: AtomicBool,
    syncs: Mutex<Peers>,
    members: Mutex<Vec<Arc<Member>>>,
    found: Mutex<HashMap<[String; 3], Option<Found>>>,
}

/// A build of the site, before any variable is filled in.
struct Member {
    files: Vec<PathBuf>,
    build: Box<dyn Fn() -> Build + Send + Sync>,
}

#[derive(Clone)]
pub(super) struct Found {
    pub built: Built,
    /// The cluster gets it as it is here. Otherwise an overlay that we have not followed may change it.
    pub is_exact: bool,
}

impl Site {
    pub fn new(
        name: String,
        repository: &Arc<Repository>,
        own_sources: &Arc<OwnSources>,
        bootstrap: Option<Built>,
    ) -> Site {
        let (syncs, members, found) = Default::default();
        // A sync that waits for another is not its cluster's first, even if it applies its own definition.
        let is_first = |sync: &Built| sync.document.root().dig("spec.dependsOn").items().next().is_none();
        let has_gaps = AtomicBool::new(!bootstrap.as_ref().is_some_and(is_first));
        Site {
            name,
            repository: repository.clone(),
            own_sources: own_sources.clone(),
            bootstrap,
            has_gaps,
            syncs,
            members,
            found,
        }
    }

    pub fn note_gap(&self) {
        self.has_gaps.store(true, Relaxed);
    }

    /// Whether all of the cluster's syncs are known.
    pub fn is_closed(&self) -> bool {
        !self.has_gaps.load(Relaxed)
    }

    pub fn add_sync(&self, sync: &Built) {
        lock(&self.syncs).add(sync);
    }

    pub fn with_syncs<T>(&self, look: impl FnOnce(&Peers) -> T) -> T {
        look(&lock(&self.syncs))
    }

    /// Makes a build's objects known to [`Self::find`]. It is run only if one of its files defines what is looked for.
    pub fn add_member(&self, files: &[(PathBuf, Role)], build: impl Fn() -> Build + Send + Sync + 'static) {
        let may_define = |role: Role| matches!(role, Role::Manifest | Role::Resource | Role::Kustomization);
        let files = files.iter().filter(|(_, role)| may_define(*role)).map(|(path, _)| path.clone()).collect();
        lock(&self.members).push(Arc::new(Member { files, build: Box::new(build) }));
        lock(&self.found).clear();
    }

    /// An object as the cluster gets it. A missing namespace, on either side, matches any.
    pub fn find(&self, kind: &str, namespace: Option<&str>, name: &str) -> Option<Found> {
        let key = [kind, namespace.unwrap_or_default(), name].map(str::to_owned);
        if let Some(known) = lock(&self.found).get(&key) {
            return known.clone();
        }
        let is_it = |built: &Built| {
            let document = &built.document;
            document.kind() == kind
                && document.name() == name
                && document.namespace().zip(namespace).is_none_or(|(a, b)| a == b)
        };
        let files = self.defining_files(kind, name);
        let mut members = lock(&self.members).clone();
        members.retain(|member| member.files.iter().any(|path| files.contains(path)));
        members.sort_by(|a, b| (a.files.len(), &a.files).cmp(&(b.files.len(), &b.files)));
        let built = members.iter().find_map(|member| (member.build)().objects.into_iter().find(is_it));
        let found =
            built.map(|built| Found { built, is_exact: true }).or_else(|| self.nearest_written(kind, name, is_it));
        lock(&self.found).insert(key, found.clone());
        found
    }

    /// The files in which an object of this kind and name is written or generated, for whichever cluster.
    pub fn defining_files(&self, kind: &str, name: &str) -> Vec<PathBuf> {
        let written = self.repository.written(kind);
        let sources = written.get(name).into_iter().flatten().map(|built| built.place.source.origin.clone());
        let generators = self.repository.generated(kind);
        sources.chain(generators.get(name).into_iter().flatten().cloned()).collect()
    }

    /// For what no sync applies: the one definition that lies nearest to the entry point.
    fn nearest_written(&self, kind: &str, name: &str, is_it: impl Fn(&Built) -> bool) -> Option<Found> {
        let written = self.repository.written(kind);
        let candidates = written.get(name)?.iter().filter(|built| is_it(built));
        let namesakes: Namesakes<&Built> = candidates.map(|built| (built.place.source.origin.clone(), built)).collect();
        let [built] = namesakes.equally_near(&self.repository.tree.root.join(&self.name)).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_exact = self.repository.input(&built.place.source.origin)?.folder.kustomization.is_none();
        Some(Found { built: (*built).clone(), is_exact })
    }
}
