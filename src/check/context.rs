//! What the cluster holds for a run: the CRDs, Namespaces and policies of the tree, the state and the repository.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::sync::Arc;

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::repository::{Repository, objects_in};
use super::{Held, Input, Options};
use crate::builders::kustomize::Role;
use crate::cluster::Cluster;
use crate::document::Document;

const CRD: &str = "CustomResourceDefinition";
const POLICY: &str = "ValidatingAdmissionPolicy";
const MUTATING_POLICY: &str = "MutatingAdmissionPolicy";
/// The kinds that bear on the verdict for other objects. A policy's parameters are of a kind that it names.
const KINDS: [&str; 6] =
    [CRD, "Namespace", POLICY, "ValidatingAdmissionPolicyBinding", MUTATING_POLICY, "MutatingAdmissionPolicyBinding"];
const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

pub(super) struct Context {
    pub cluster: Cluster,
    pub allow_placeholders: bool,
    /// What `cluster` is made of, from which a variant can be made.
    held: Vec<Held>,
    repository: Repository,
}

impl Context {
    pub fn gather(inputs: &[Input], mut state: Vec<Held>, repository: Repository, options: &Options) -> Context {
        let is_wanted = |object: &Document| is_held(object) || substitutes(object);
        let (mut held, substituting): (Vec<Held>, _) =
            from_inputs(inputs, &[CRD, "Namespace", "AdmissionPolicy", FLUX_GROUP], is_wanted)
                .into_iter()
                .partition(|(_, object)| is_held(object));
        let allow_placeholders =
            options.allow_placeholders || !substituting.is_empty() || is_substituted_elsewhere(inputs, &repository);
        if options.since.is_some() {
            // The files that are checked speak for themselves. The rest of the repository is state.
            let checked: HashSet<&Path> = inputs.iter().map(|input| input.source.origin.as_path()).collect();
            let everything = repository.objects_mentioning("kind").into_iter();
            state.extend(everything.filter(|(origin, _)| !checked.contains(origin.as_path())));
        }

        let parameters = parameter_kinds(held.iter().chain(&state));
        let is_parameter = |object: &Document| parameters.contains(object.kind()) && !is_held(object);
        if !parameters.is_empty() {
            held.extend(from_inputs(inputs, &parameters.iter().map(String::as_str).collect::<Vec<_>>(), is_parameter));
        }
        // What is being checked will replace its namesake in the cluster, however near that one lies.
        let replaced: HashSet<_> = held.iter().map(|(_, object)| identity(object)).collect();
        state.retain(|(_, object)| (is_held(object) || is_parameter(object)) && !replaced.contains(&identity(object)));
        held.append(&mut state);
        Context { cluster: Cluster::from_files(options.version, held.clone()), allow_placeholders, held, repository }
    }

    /// Looks in the rest of the repository for the CRDs of `kinds`, each a group and a kind. Returns whether it found any.
    pub fn learn(&mut self, kinds: &BTreeSet<(String, String)>) -> bool {
        if kinds.is_empty() {
            return false;
        }
        let mut found = self.repository.objects_mentioning(CRD);
        found.retain(|(_, object)| {
            let spec = object.root().get("spec");
            object.kind() == CRD
                && kinds.contains(&(spec.get("group").str().into(), spec.dig("names.kind").str().into()))
        });
        let is_news = !found.is_empty();
        if is_news {
            self.held.append(&mut found);
            self.cluster = Cluster::from_files(self.cluster.version(), self.held.clone());
        }
        is_news
    }

    /// The cluster as a build at `origin` leaves it, unless the build changes nothing that is held.
    pub fn after_build<'a>(&self, origin: &Path, built: impl Iterator<Item = &'a Document>) -> Option<Cluster> {
        let parameters = parameter_kinds(self.held.iter());
        let built: Vec<&Document> =
            built.filter(|object| is_held(object) || parameters.contains(object.kind())).collect();
        let is_namesake = |a: &Document, b: &Document| identity(a) == identity(b);
        let is_unchanged = |object: &&Document| {
            let mut namesakes = self.held.iter().filter(|(_, held)| is_namesake(held, object)).peekable();
            namesakes.peek().is_some() && namesakes.all(|(_, held)| held.root().same(object.root()))
        };
        if built.iter().all(is_unchanged) {
            return None;
        }
        let others =
            self.held.iter().filter(|(_, held)| !built.iter().any(|object| is_namesake(held, object))).cloned();
        Some(Cluster::from_files(
            self.cluster.version(),
            built.iter().map(|&object| (origin.to_owned(), Arc::new(object.clone()))).chain(others),
        ))
    }
}

/// The cluster that holds `objects`, less those that bear on no verdict.
#[cfg(feature = "ksp")]
pub(super) fn cluster_holding(version: crate::Version, mut objects: Vec<Held>) -> Cluster {
    let parameters = parameter_kinds(objects.iter());
    objects.retain(|(_, object)| is_held(object) || parameters.contains(object.kind()));
    Cluster::from_files(version, objects)
}

fn identity(object: &Document) -> (&str, Option<&str>, &str) {
    (object.kind(), object.namespace(), object.name())
}

fn is_held(object: &Document) -> bool {
    KINDS.contains(&object.kind())
        && ["", "apiextensions.k8s.io", "admissionregistration.k8s.io"].contains(&object.group())
}

/// Whether this is a Flux Kustomization that fills in variables, or patches others to do so.
fn substitutes(object: &Document) -> bool {
    let spec = object.root().get("spec");
    object.group() == FLUX_GROUP
        && (!spec.get("postBuild").is_empty()
            || spec.get("patches").items().any(|patch| patch.get("patch").str().contains("postBuild")))
}

/// Whether the inputs have placeholders that a Flux Kustomization in the rest of the repository may fill in.
fn is_substituted_elsewhere(inputs: &[Input], repository: &Repository) -> bool {
    !repository.is_covered
        && inputs.iter().any(|input| input.source.text.contains("${"))
        && repository.objects_mentioning("postBuild").iter().any(|(_, object)| substitutes(object))
}

fn parameter_kinds<'a>(objects: impl Iterator<Item = &'a Held>) -> BTreeSet<String> {
    let policies = objects.map(|(_, object)| object).filter(|object| object.kind() == POLICY);
    policies.filter_map(|policy| policy.root().dig("spec.paramKind.kind").as_str().map(str::to_owned)).collect()
}

/// The wanted objects of the inputs. Only documents that mention one of `words` are parsed.
fn from_inputs(inputs: &[Input], words: &[&str], is_wanted: impl Fn(&Document) -> bool + Sync) -> Vec<Held> {
    let finders: Vec<Finder> = words.iter().map(Finder::new).collect();
    let mentions = |text: &str| finders.iter().any(|finder| finder.find(text.as_bytes()).is_some());
    let whole = inputs
        .par_iter()
        .filter(|input| input.role.is_none_or(|role| role == Role::Resource) && mentions(&input.source.text));
    whole.flat_map_iter(|input| objects_in(&input.source, mentions)).filter(|(_, object)| is_wanted(object)).collect()
}
