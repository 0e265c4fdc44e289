//! What the cluster holds for a run: the CRDs, Namespaces and policies of the tree, the state and the repository.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{Error, Input, Options};
use crate::cluster::Cluster;
use crate::config::Config;
use crate::document::Document;
use crate::sources::kustomize::Role;
use crate::sources::{self, Entry, Listing, Source, classify};

use crate::yaml;

/// The kinds that bear on the verdict for other objects. A policy's parameters are of a kind that it names.
const KINDS: [&str; 4] =
    ["CustomResourceDefinition", "Namespace", "ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding"];
const FLUX_GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// An object with the absolute path of its file.
pub(super) type Held = (PathBuf, Arc<Document>);

/// The git repository around the checked files, which is listed only if something has to be looked up in it.
pub(super) struct Repository {
    /// Without git, the current folder stands in when looking for overlays, and nothing else is looked for.
    root: PathBuf,
    is_git: bool,
    /// The run lists all of it anyway.
    is_covered: bool,
    config: Config,
    entries: OnceLock<Vec<Entry>>,
}

impl Repository {
    pub fn around(listing: &Listing, inputs: &[Input], config: &Config) -> Result<Repository, Error> {
        let here = std::env::current_dir()?;
        let start = inputs.first().map_or(here.as_path(), |input| &input.source.origin);
        let git = sources::repository_root(start);
        let root = git.unwrap_or(&here).to_owned();
        let is_covered = listing.covers(&root) || !start.starts_with(&root);
        Ok(Repository { is_git: git.is_some(), is_covered, root, config: config.clone(), entries: OnceLock::new() })
    }

    /// Its files, unless they are all inputs already.
    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            if self.is_covered {
                Vec::new()
            } else {
                sources::walk(std::slice::from_ref(&self.root), &self.config).entries
            }
        })
    }

    /// The objects of the files that mention `word`.
    fn objects_mentioning(&self, word: &str) -> Vec<Held> {
        let finder = Finder::new(word);
        let entries = if self.is_git { self.entries() } else { &[] };
        let texts = entries.par_iter().filter_map(|entry| Source::read(&entry.name, &entry.origin).ok());
        texts
            .filter(|source| finder.find(source.text.as_bytes()).is_some())
            .flat_map_iter(|source| held_in(&source, |_| true))
            .collect()
    }
}

pub(super) struct Context {
    pub cluster: Cluster,
    pub allow_placeholders: bool,
    /// What `cluster` is made of, from which a variant can be made.
    held: Vec<Held>,
    repository: Repository,
}

impl Context {
    pub fn gather(inputs: &[Input], state: Vec<Held>, repository: Repository, options: &Options) -> Context {
        let mut held = from_inputs(inputs, &[&KINDS[..3], &[FLUX_GROUP]].concat(), |object| {
            is_held(object) || substitutes(object)
        });
        let mut allow_placeholders = options.allow_placeholders || held.iter().any(|(_, object)| substitutes(object));
        held.retain(|(_, object)| is_held(object));
        if !allow_placeholders && !repository.is_covered && inputs.iter().any(|input| input.source.text.contains("${"))
        {
            allow_placeholders =
                repository.objects_mentioning("postBuild").iter().any(|(_, object)| substitutes(object));
        }
        let mut state = state;
        if options.since.is_some() {
            // The files that are checked speak for themselves. The rest of the repository is state.
            let checked: HashSet<&Path> = inputs.iter().map(|input| input.source.origin.as_path()).collect();
            state.extend(
                repository
                    .objects_mentioning("kind")
                    .into_iter()
                    .filter(|(origin, _)| !checked.contains(origin.as_path())),
            );
        }

        let parameters = parameter_kinds(held.iter().chain(&state));
        let is_parameter = |object: &Document| parameters.contains(object.kind()) && !is_held(object);
        if !parameters.is_empty() {
            held.extend(from_inputs(inputs, &parameters.iter().map(String::as_str).collect::<Vec<_>>(), is_parameter));
        }
        // What is being checked will replace its namesake in the cluster, however near that one lies.
        let identity = |object: &Document| {
            (object.kind().to_owned(), object.namespace().map(str::to_owned), object.name().to_owned())
        };
        let replaced: HashSet<_> = held.iter().map(|(_, object)| identity(object)).collect();
        held.extend(
            state.into_iter().filter(|(_, object)| {
                (is_held(object) || is_parameter(object)) && !replaced.contains(&identity(object))
            }),
        );
        Context { cluster: Cluster::from_files(options.version, held.clone()), allow_placeholders, held, repository }
    }

    /// Looks in the rest of the repository for the CRDs of `kinds`, each a group and a kind. Returns whether it found any.
    pub fn learn(&mut self, kinds: &BTreeSet<(String, String)>) -> bool {
        if kinds.is_empty() {
            return false;
        }
        let mut found = self.repository.objects_mentioning(KINDS[0]);
        found.retain(|(_, object)| {
            let spec = object.root().get("spec");
            object.kind() == KINDS[0]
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
        let is_namesake =
            |a: &Document, b: &Document| (a.kind(), a.name(), a.namespace()) == (b.kind(), b.name(), b.namespace());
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

fn parameter_kinds<'a>(objects: impl Iterator<Item = &'a Held>) -> BTreeSet<String> {
    let policies = objects.map(|(_, object)| object).filter(|object| object.kind() == KINDS[2]);
    policies.filter_map(|policy| policy.root().dig("spec.paramKind.kind").as_str().map(str::to_owned)).collect()
}

/// The wanted objects of the inputs. Only documents that mention one of `words` are parsed.
fn from_inputs(inputs: &[Input], words: &[&str], is_wanted: impl Fn(&Document) -> bool + Sync) -> Vec<Held> {
    let finders: Vec<Finder> = words.iter().map(Finder::new).collect();
    let mentions = |text: &str| finders.iter().any(|finder| finder.find(text.as_bytes()).is_some());
    let whole = inputs
        .par_iter()
        .filter(|input| input.role.is_none_or(|role| role == Role::Resource) && mentions(&input.source.text));
    whole.flat_map_iter(|input| held_in(&input.source, mentions)).filter(|(_, object)| is_wanted(object)).collect()
}

fn held_in(source: &Source, is_worth_parsing: impl Fn(&str) -> bool + Sync) -> Vec<Held> {
    let text: &Arc<String> = &source.text;
    let pieces = yaml::split(text).into_par_iter().filter(|piece| is_worth_parsing(&text[piece.span.range()]));
    let documents: Vec<Document> = pieces.filter_map(|piece| Some(piece.parse(text).ok()??.document)).collect();
    classify::objects(documents)
        .into_iter()
        .filter(|object| !classify::is_sops(object) || object.is_secret())
        .map(|object| (source.origin.clone(), Arc::new(object)))
        .collect()
}

/// Every object under `paths`. State that cannot be read would change verdicts in silence, so it stops the run.
pub(super) fn read_state(paths: &[PathBuf]) -> Result<Vec<Held>, Error> {
    let listing = sources::walk_all(paths);
    if let Some(failure) = listing.failures.into_iter().next() {
        return Err(Error::State(failure));
    }
    let read = |entry: &Entry| {
        let fail = |problem: String| Error::State(format!("{}: {problem}", entry.name.display()));
        let source = Source::read(&entry.name, &entry.origin).map_err(|error| fail(error.to_string()))?;
        let mut documents = Vec::new();
        for piece in yaml::split(&source.text) {
            let text = &source.text[piece.span.range()];
            match piece.parse(&source.text) {
                Ok(parsed) => documents.extend(parsed.map(|parsed| parsed.document)),
                Err(error) if entry.is_named || !entry.site.in_chart && classify::looks_like_manifest(text) => {
                    return Err(fail(error.located(&source.text).to_string()));
                }
                Err(_) => {}
            }
        }
        Ok(classify::objects(documents)
            .into_iter()
            .map(|object| (entry.origin.clone(), Arc::new(object)))
            .collect::<Vec<_>>())
    };
    // Collected in order first, so that of several errors it is always the same one that is reported.
    let files: Vec<Result<Vec<Held>, Error>> = listing.entries.par_iter().with_max_len(1).map(read).collect();
    Ok(files.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

/// The cluster that the objects under `state` describe.
#[cfg(feature = "ksp")]
pub(crate) fn load_cluster(version: crate::Version, state: &[PathBuf]) -> Result<Cluster, Error> {
    let state = read_state(state)?;
    let parameters = parameter_kinds(state.iter());
    Ok(Cluster::from_files(
        version,
        state.into_iter().filter(|(_, object)| is_held(object) || parameters.contains(object.kind())),
    ))
}
