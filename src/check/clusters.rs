//! What `pull` has stored, as the clusters that a run's objects are judged for.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::object::Object;
use super::options::{Error, Options};
use super::state::{self, StateObject};
use crate::builders::{Plan, Plans, Role};
use crate::cluster::{Cluster, Facts, Layer};
use crate::config::Config;
use crate::files::{Files, Tree};
use crate::pulled::{self, CRDS_FOLDER, FACTS_FILE, LOCK_FILE, Lock, OBJECTS_FILE, StoredCluster};

/// Positions in [`PulledClusters::mapped`].
type Chosen = BTreeSet<usize>;

#[derive(Default)]
pub(super) struct PulledClusters {
    /// For an object that is mapped to no cluster. It is the only cluster if there is one and no mapping. Otherwise it
    /// has the CRDs of them all, and nothing else of theirs.
    pub common: Cluster,
    /// What the clusters hold besides CRDs.
    pub objects: Vec<StateObject>,
    /// The clusters that `.ksp.yaml` gives paths to, by name.
    mapped: Vec<(String, Cluster)>,
    /// For each file that asks for a build, the clusters that get it through other builds.
    inherited: OnceLock<HashMap<PathBuf, Chosen>>,
}

impl PulledClusters {
    pub fn read(tree: &Tree, options: &Options) -> Result<PulledClusters, Error> {
        let (store, mapping) = (options.config.store_folder(&tree.root), &options.config.clusters);
        let mut pulled = PulledClusters { common: Cluster::new(options.version, []), ..PulledClusters::default() };
        if !store.is_dir() && mapping.is_empty() {
            return Ok(pulled);
        }
        Lock::read(&store).map_err(Error::State)?;
        let stored = pulled::stored_clusters(&store).map_err(Error::State)?;
        let is_absent = |name: &&String| !stored.iter().any(|cluster| cluster.name == **name);
        if let Some(name) = mapping.keys().find(is_absent).filter(|_| options.sources.is_none()) {
            return Err(Error::State(format!(
                ".ksp.yaml gives paths to the cluster {name:?}, which has not been pulled; run `ksplint pull --cluster \
                 --name {name}`"
            )));
        }
        if let ([only], true) = (&stored[..], mapping.is_empty()) {
            pulled.common = pulled.load(only, &store, &tree.files, options)?;
            return Ok(pulled);
        }
        let of_all = crds_in(stored.iter().map(|cluster| cluster.folder.as_path()))?;
        pulled.common = pulled.common.with_layer(upstream_crds(&store, options)?).with_layer(of_all);
        for cluster in stored.iter().filter(|cluster| mapping.contains_key(&cluster.name)) {
            let loaded = pulled.load(cluster, &store, &tree.files, options)?;
            pulled.mapped.push((cluster.name.clone(), loaded));
        }
        Ok(pulled)
    }

    /// A release that the user names is one that the cluster may move to, so its APIs and gates no longer hold.
    fn load(
        &mut self,
        stored: &StoredCluster,
        store: &Path,
        files: &Files,
        options: &Options,
    ) -> Result<Cluster, Error> {
        let (mut version, mut facts) = (stored.version.min(crate::Version::NEWEST), stored.facts.clone());
        if options.is_version_given && options.version != version {
            version = options.version;
            facts = Facts { complete: facts.complete.clone(), ..Facts::default() }.into();
        }
        let objects = state::read_file(&stored.folder.join(OBJECTS_FILE), files)?;
        self.objects.extend(objects.iter().cloned());
        let cluster = Cluster::new(version, []).with_facts(facts).with_layer(upstream_crds(store, options)?);
        Ok(cluster.with_layer(crds_in([stored.folder.as_path()])?).with(objects))
    }

    /// The mapped clusters that get `object`, each with its name.
    pub fn of<'a>(&'a self, object: &Object, plans: &Plans, config: &Config) -> Vec<(&'a str, &'a Cluster)> {
        match object.plan() {
            _ if self.mapped.is_empty() => Vec::new(),
            Some(plan) => self.of_build(plan, plans, config),
            None => self.named(self.of_path(object.origin(), config)),
        }
    }

    /// The same for all the objects of a build.
    pub fn of_build<'a>(&'a self, plan: &Plan, plans: &Plans, config: &Config) -> Vec<(&'a str, &'a Cluster)> {
        if self.mapped.is_empty() {
            return Vec::new();
        }
        self.named(match &plan.name.cluster {
            Some(own) => self.mapped.iter().position(|(name, _)| name == own).into_iter().collect(),
            None => self.of_plan(plan, self.inherited.get_or_init(|| self.hand_down(plans, config)), config),
        })
    }

    fn named(&self, chosen: Chosen) -> Vec<(&str, &Cluster)> {
        chosen.into_iter().map(|position| &self.mapped[position]).map(|(name, it)| (name.as_str(), it)).collect()
    }

    pub fn mapped_count(&self) -> usize {
        self.mapped.len()
    }

    fn of_path(&self, path: &Path, config: &Config) -> Chosen {
        let has_path = |name| config.clusters.get(name).is_some_and(|paths| config.matches(paths, path));
        self.mapped.iter().enumerate().filter(|(_, (name, _))| has_path(name)).map(|(position, _)| position).collect()
    }

    /// A build goes where the object that asks for it goes, and failing that where its own folder does.
    fn of_plan(&self, plan: &Plan, inherited: &HashMap<PathBuf, Chosen>, config: &Config) -> Chosen {
        let candidates = [
            plan.requested_in.as_ref().map(|file| self.of_path(file, config)),
            Some(self.of_path(&plan.root, config)),
            plan.requested_in.as_ref().and_then(|file| inherited.get(file).cloned()),
        ];
        candidates.into_iter().flatten().find(|chosen| !chosen.is_empty()).unwrap_or_default()
    }

    /// Follows syncs that deploy further syncs, until no file gains a cluster.
    fn hand_down(&self, plans: &Plans, config: &Config) -> HashMap<PathBuf, Chosen> {
        let mut inherited: HashMap<PathBuf, Chosen> = HashMap::new();
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for plan in &plans.all {
                let chosen = self.of_plan(plan, &inherited, config);
                let deployed = plan.files.iter().filter(|(_, role)| matches!(role, Role::Manifest | Role::Resource));
                for (file, _) in deployed.filter(|_| !chosen.is_empty()) {
                    let known = inherited.entry(file.clone()).or_default();
                    has_grown |= !chosen.is_subset(known);
                    known.extend(&chosen);
                }
            }
        }
        inherited
    }
}

/// `cluster` with what `pull` has stored in those of `paths` that are its folders. A `.ksp` gives its CRDs and those of
/// its clusters. A cluster's own folder gives its objects too.
pub(super) fn with_named_stores(mut cluster: Cluster, paths: &[PathBuf], files: &Files) -> Result<Cluster, Error> {
    for folder in paths.iter().filter(|path| path.is_dir()).map(|path| crate::files::real_path(path)) {
        let clusters = pulled::stored_clusters(&folder).map_err(Error::State)?;
        if folder.join(FACTS_FILE).is_file() {
            let objects = state::read_file(&folder.join(OBJECTS_FILE), files)?;
            cluster = cluster.with_layer(crds_in([folder.as_path()])?).with(objects);
        } else if folder.join(LOCK_FILE).is_file() || !clusters.is_empty() {
            Lock::read(&folder).map_err(Error::State)?;
            let of_clusters = crds_in(clusters.iter().map(|stored| stored.folder.as_path()))?;
            cluster = cluster.with_layer(crds_in([folder.as_path()])?).with_layer(of_clusters);
        }
    }
    Ok(cluster)
}

/// `pull` has to see what the tree lacks without them.
fn upstream_crds(store: &Path, options: &Options) -> Result<Layer, Error> {
    crds_in(options.sources.is_none().then_some(store))
}

fn crds_in<'a>(folders: impl IntoIterator<Item = &'a Path>) -> Result<Layer, Error> {
    pulled::crd_layer(folders.into_iter().map(|folder| folder.join(CRDS_FOLDER))).map_err(Error::State)
}
