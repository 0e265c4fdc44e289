//! Finding what an object was before, which makes its check an update.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::moves;
use super::object::Object;
use super::options::{Error, Options};
use super::state::StateObject;
use crate::builders::{Build, Extent, Plan, Plans, Role, Target};
use crate::cluster::{Namesakes, ObjectKey};
use crate::document::Document;
use crate::files::{Change, Input, Revision, Tree, classify};
use crate::yaml;

pub(super) struct Previous {
    namespace: Option<String>,
    state: HashMap<ObjectKey, Namesakes<Arc<Document>>>,
    since: Option<Since>,
}

struct Since {
    revision: Arc<Revision>,
    /// For each object of a new or changed plain file, what it was.
    old: HashMap<(PathBuf, ObjectKey), Arc<Document>>,
    /// The builds of the revision. Nothing if no file differs.
    plans: Option<Plans>,
}

/// What an object would replace.
#[derive(Clone, Copy)]
pub(super) struct Stored<'a> {
    pub document: &'a Document,
    /// A shallow clone cannot tell whether the difference is this branch's doing.
    pub is_in_doubt: bool,
}

/// The plan that stood for another at the revision, or its follow-ups.
pub(super) struct EarlierPlans(Vec<Arc<Plan>>);

/// What a plan gave at the revision.
#[derive(Default)]
pub(super) struct EarlierBuild {
    /// Nothing if none of its files has changed, so that it gave what it gives now.
    objects: Option<HashMap<ObjectKey, Arc<Document>>>,
    is_in_doubt: bool,
    /// It did not build there, so its objects count as new.
    pub has_failed: bool,
    pub failures: Vec<String>,
}

impl EarlierBuild {
    #[cfg(feature = "ksp")]
    pub fn objects(&self) -> impl Iterator<Item = &Document> {
        self.objects.iter().flat_map(HashMap::values).map(Arc::as_ref)
    }
}

impl Previous {
    pub fn load(
        state: &[StateObject],
        tree: &Tree,
        roles: &[Option<Role>],
        options: &Options,
        target: &Arc<Target>,
    ) -> Result<Previous, Error> {
        let mut previous = Previous { namespace: options.namespace.clone(), state: HashMap::new(), since: None };
        for (origin, object) in state {
            if let Some(key) = previous.key(object, None) {
                previous.state.entry(key).or_default().push(origin.clone(), object.clone());
            }
        }
        if let Some(name) = &options.since {
            previous.since =
                Some(previous.compare(Arc::new(Revision::resolve(&tree.root, name)?), tree, roles, target));
        }
        Ok(previous)
    }

    /// What two objects share if a cluster takes them for one. An object without a name is created anew each time,
    /// and has none. `plan` is the build that made it.
    pub fn key(&self, object: &Document, plan: Option<&Plan>) -> Option<ObjectKey> {
        let versions = crate::schema::builtin::versions_of(object.kind());
        let is_cluster_scoped = versions.iter().any(|kind| kind.group == object.group() && !kind.namespaced);
        let default = plan.and_then(|plan| plan.applying.namespace.as_deref()).or(self.namespace.as_deref());
        let namespace = (!is_cluster_scoped).then(|| object.namespace().or(default).unwrap_or("default").to_owned());
        (!object.name().is_empty()).then(|| ObjectKey { namespace, ..ObjectKey::of(object) })
    }

    pub fn revision_name(&self) -> &str {
        self.since.as_ref().map_or("", |since| &since.revision.name)
    }

    #[cfg(feature = "ksp")]
    pub fn state(&self) -> impl Iterator<Item = &Document> {
        self.state.values().flat_map(Namesakes::iter).map(Arc::as_ref)
    }

    /// The stored object that `object` would replace. A built object comes with what its plan gave at the revision.
    pub fn of<'a>(&'a self, object: &'a Object, earlier: Option<&'a EarlierBuild>) -> Option<Stored<'a>> {
        if self.state.is_empty() && self.since.is_none() {
            return None;
        }
        let key = self.key(&object.document, object.plan().map(Arc::as_ref))?;
        // A file that is both checked and state is not its own past.
        if let Some(namesakes) = self.state.get(&key)
            && let Some(stored) = namesakes.nearest(Some(object.origin()), |file, _| file != object.source.origin)
        {
            return Some(Stored { document: stored, is_in_doubt: false });
        }
        let since = self.since.as_ref()?;
        let (document, is_in_doubt) = match (earlier, since.revision.change(object.origin())) {
            (Some(EarlierBuild { objects: Some(objects), is_in_doubt, .. }), _) => (objects.get(&key)?, *is_in_doubt),
            (Some(_), _) | (None, Change::None) => (&object.document, false),
            (None, change) => (since.old.get(&(object.origin().to_owned(), key))?, change == Change::EitherSide),
        };
        Some(Stored { document, is_in_doubt })
    }

    fn compare(&self, revision: Arc<Revision>, tree: &Tree, roles: &[Option<Role>], target: &Arc<Target>) -> Since {
        let is_changed = |input: &Input| revision.change(input.origin()) != Change::None;
        if revision.changed_files().next().is_none() && !tree.inputs.iter().any(is_changed) {
            return Since { revision, old: HashMap::new(), plans: None };
        }
        let earlier = tree.at_revision(&revision);
        let plans = Plans::find(&earlier, target);
        // A part of a build is not what the cluster got.
        let changed_objects = |tree: &Tree, roles: &[Option<Role>]| {
            let plain = tree.inputs.par_iter().zip(roles).filter(|(input, role)| role.is_none() && is_changed(input));
            let objects = plain.flat_map_iter(|(input, _)| {
                let objects = classify::objects(yaml::documents(&input.source.text)).into_iter();
                objects.filter_map(|object| Some((self.key(&object, None)?, input.origin().to_owned(), object)))
            });
            let mut by_key: HashMap<ObjectKey, HashMap<PathBuf, Document>> = HashMap::new();
            for (key, file, object) in objects.collect::<Vec<_>>() {
                by_key.entry(key).or_default().insert(file, object);
            }
            by_key
        };
        let (before, after) = (changed_objects(&earlier, &plans.roles(&earlier)), changed_objects(tree, roles));
        let mut old = HashMap::new();
        for (key, were, are) in before.iter().filter_map(|(key, were)| Some((key, were, after.get(key)?))) {
            let [files_then, files_now]: [HashSet<&Path>; 2] =
                [were, are].map(|it| it.keys().map(PathBuf::as_path).collect());
            for (from, to) in moves::follow(&files_then, &files_now) {
                old.insert((to.to_owned(), key.clone()), Arc::new(were[from].clone()));
            }
        }
        Since { revision, old, plans: Some(plans) }
    }

    pub fn earlier_plans(&self, plan: &Plan) -> EarlierPlans {
        let plans = self.since.as_ref().and_then(|since| since.plans.as_ref());
        EarlierPlans(plans.and_then(|plans| plans.like(plan)).map_or(Vec::new(), Plan::expand))
    }

    #[cfg(feature = "ksp")]
    pub fn earlier_build(&self, plan: &Plan) -> EarlierBuild {
        self.earlier_build_among(&self.earlier_plans(plan), plan)
    }

    pub fn earlier_build_among(&self, EarlierPlans(plans): &EarlierPlans, plan: &Plan) -> EarlierBuild {
        let Some(Since { revision, plans: Some(_), .. }) = &self.since else { return EarlierBuild::default() };
        // Of a build's releases, only the namesake is this one's past.
        let is_past = |it: &&Arc<Plan>| it.name.noun != "HelmRelease" || it.name.name == plan.name.name;
        let Some(earlier) = plans.iter().find(is_past) else {
            return EarlierBuild { objects: Some(HashMap::new()), ..EarlierBuild::default() };
        };
        let change = plan.paths().chain(earlier.paths()).map(|path| revision.change(path)).max();
        if change.is_none_or(|change| change == Change::None) {
            return EarlierBuild::default();
        }
        let Build { mut objects, extent, failures, rendering, .. } = earlier.for_cluster_of(plan).run();
        if let Some(rendering) = rendering {
            // A chart may make up a Secret's values, or look them up, so two renders do not tell what an upgrade changes.
            objects.retain(|built| !built.document.is_secret() && rendering.only_known_values.is_none());
        }
        let keyed =
            objects.into_iter().filter_map(|built| Some((self.key(&built.document, Some(earlier))?, built.document)));
        let (is_in_doubt, has_failed) = (change == Some(Change::EitherSide), extent == Extent::Failed);
        EarlierBuild { objects: Some(keyed.collect()), is_in_doubt, has_failed, failures }
    }
}
