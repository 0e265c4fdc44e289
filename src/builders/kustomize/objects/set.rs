//! The objects of a build so far, in their order, with an index by name.

use std::collections::BTreeSet;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::resource::{Id, Resource};
use crate::builders::kustomize::fault::{Fault, Outcome, Pointer, Stop, fail};

/// The most that the objects of one build may weigh together, in bytes.
const MOST_WEIGHT: usize = 400 << 20;
/// What an object weighs apart from its document.
const OVERHEAD: usize = 512;

#[derive(Default)]
pub(crate) struct ResourceSet {
    /// A removed object leaves a gap, so that positions stay valid.
    resources: Vec<Option<Arc<Resource>>>,
    /// The hashes of every name and scope that an object has had, with its position.
    index: BTreeSet<(u64, u64, usize)>,
    /// The objects whose id has changed since ids were last found to be distinct.
    renamed: Vec<usize>,
    weight: usize,
    /// Some object has come with a [flaw](Resource::flaw).
    pub has_had_a_flaw: bool,
}

fn hash(text: &str) -> u64 {
    FixedState::default().hash_one(text)
}

impl ResourceSet {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Arc<Resource>)> + Clone {
        self.resources.iter().enumerate().filter_map(|(at, resource)| Some((at, resource.as_ref()?)))
    }

    pub fn get(&self, at: usize) -> Option<&Arc<Resource>> {
        self.resources[at].as_ref()
    }

    pub fn into_resources(self) -> Vec<Arc<Resource>> {
        self.resources.into_iter().flatten().collect()
    }

    /// The positions of the objects that `is_wanted` accepts, in order. With a `name`, and with a `scope`, only objects
    /// that have had it are asked about.
    pub fn find(&self, name: Option<&str>, scope: Option<&str>, is_wanted: impl Fn(&Resource) -> bool) -> Vec<usize> {
        let Some(name) = name.map(hash) else {
            return self.iter().filter(|(_, resource)| is_wanted(resource)).map(|(at, _)| at).collect();
        };
        let (low, high) = scope.map(hash).map_or((0, u64::MAX), |scope| (scope, scope));
        let named = self.index.range((name, low, 0)..=(name, high, usize::MAX)).map(|(_, _, at)| *at);
        let mut found: Vec<usize> = named.filter(|&at| self.get(at).is_some_and(|each| is_wanted(each))).collect();
        found.sort_unstable();
        found.dedup();
        found
    }

    /// The objects that have or have had `id`.
    pub fn with_id(&self, id: &Id) -> Vec<usize> {
        self.find(Some(&id.name), Some(id.scope()), |resource| resource.ids().any(|own| own.same(id)))
    }

    /// Adds an object, which the entry at `entry` brings in.
    pub fn push(&mut self, resource: Arc<Resource>, entry: impl Pointer + Copy) -> Outcome {
        let at = self.resources.len();
        self.index.extend(resource.ids().map(|id| (hash(&id.name), hash(id.scope()), at)));
        self.weight += resource.document.weight() + OVERHEAD;
        self.has_had_a_flaw |= resource.flaw.is_some();
        self.resources.push(Some(resource));
        self.check_weight(entry)?;
        self.check_distinct(at, entry)
    }

    pub fn remove(&mut self, at: usize) {
        self.resources[at] = None;
    }

    /// Changes the object at `at`, for what stands at `cause`.
    pub fn change<T: Default>(
        &mut self,
        at: usize,
        cause: impl Pointer + Copy,
        change: impl FnOnce(&mut Resource) -> Outcome<T>,
    ) -> Outcome<T> {
        let Some(resource) = self.resources[at].as_mut().map(Arc::make_mut) else { return Ok(T::default()) };
        let before = resource.document.weight();
        let outcome = change(resource).and_then(|result| resource.spread_labels().map(|()| result));
        resource.credit(cause);
        if resource.refresh_id() {
            self.index.insert((hash(&resource.id.name), hash(resource.id.scope()), at));
            self.renamed.push(at);
        }
        self.weight = (self.weight + resource.document.weight()).saturating_sub(before);
        let result = outcome.map_err(|stop| with_context(stop, resource, cause))?;
        self.check_weight(cause).map(|()| result)
    }

    /// Fails if a change has given two objects one id. kustomize looks for that only after some steps.
    pub fn check_renamed(&mut self, cause: impl Pointer + Copy) -> Outcome {
        std::mem::take(&mut self.renamed).into_iter().try_for_each(|at| self.check_distinct(at, cause))
    }

    fn check_distinct(&self, at: usize, cause: impl Pointer) -> Outcome {
        let Some(resource) = self.get(at) else { return Ok(()) };
        let id = &resource.id;
        let twins = self.find(Some(&id.name), Some(id.scope()), |other| other.id.same(id));
        let [first, second, ..] = twins[..] else { return Ok(()) };
        let [first, second] = [first, second].map(|at| self.get(at).and_then(|twin| twin.home));
        let fault = Fault::new(cause.spot().or(second), format!("the build has {id} twice"));
        let help = "keep one, or give them different names; to change an object of a base, use a patch";
        let labels = if first == second { ["brought in twice", ""] } else { ["one is here", "the other is here"] };
        Err(fault.help(help).related(first, labels[0]).related(second.filter(|_| first != second), labels[1]).fails())
    }

    fn check_weight(&self, cause: impl Pointer) -> Outcome {
        if self.weight <= MOST_WEIGHT {
            return Ok(());
        }
        let message = format!("the objects of this build take more than the limit of {} MiB", MOST_WEIGHT >> 20);
        fail(cause, message, "look for a base or a value that is doubled again and again, or split the build")
    }
}

/// A fault in changing an object involves both the object and the cause.
fn with_context(mut stop: Stop, resource: &Resource, cause: impl Pointer + Copy) -> Stop {
    stop.fault.at = stop.fault.at.or(cause.spot());
    let names = |stop: &Stop, file| {
        stop.fault.at.iter().chain(stop.fault.related.iter().map(|(spot, _)| spot)).any(|spot| Some(spot.0) == file)
    };
    if !names(&stop, resource.home.map(|(file, _)| file)) {
        stop = stop.related(resource.home, format!("in {}", resource.id));
    }
    if !names(&stop, cause.spot().map(|(file, _)| file)) {
        stop = stop.related(cause, "applied here");
    }
    stop
}
