//! Where a Flux Kustomization's `path` leads.

use std::path::{Path, PathBuf};

use crate::builders::build::Built;
use crate::builders::gitops::own_source::{OwnSources, Ownership};
use crate::builders::gitops::repository::Repository;
use crate::builders::gitops::site::Site;
use crate::document::Node;
use crate::files::shared_steps;

/// What `flux bootstrap` and the Flux Operator call the source that they make.
pub(super) const BOOTSTRAP_SOURCE: &str = "flux-system";

pub(super) enum Target {
    Folder {
        folder: PathBuf,
        /// The source's root, from which its `ignore` counts.
        root: PathBuf,
        ignore: Option<String>,
    },
    Missing {
        is_certain: bool,
    },
    /// It lies in another repository, or its path is not known.
    Elsewhere,
}

/// Notes what the Kustomizations, as they are written, say about which sources are this repository.
pub(in crate::builders::gitops) fn note_evidence(sync: &Built, repository: &Repository, own: &mut OwnSources) {
    let (reference, path) = (sync.document.root().dig("spec.sourceRef"), sync.document.root().dig("spec.path").str());
    let source = nearest_source(reference, &sync.place.source.origin, repository);
    let source = source.as_ref();
    let exists = !path.contains("${") && repository.folder(source_root(sync, repository), path).is_some();
    own.note(&identity(reference, source), path, exists);
    if let Some(url) = source.and_then(url_of).filter(|_| is_bootstrap_source(reference) && exists) {
        own.add_url(url);
    }
}

/// An artifact or a bucket may be made of any folder that holds the Kustomization.
fn source_root<'a>(sync: &'a Built, repository: &'a Repository) -> &'a Path {
    let spec = sync.document.root().get("spec");
    match spec.dig("sourceRef.kind").str() {
        "OCIRepository" | "Bucket" => folder_with(spec.get("path").str(), sync, repository),
        _ => repository.root_of(sync),
    }
}

/// The outermost of the folders around a Kustomization that has `path`, or else the start of it.
fn folder_with<'a>(path: &str, sync: &'a Built, repository: &'a Repository) -> &'a Path {
    let root = repository.root_of(sync);
    let around = || sync.place.source.origin.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    let having = |path: &str| around().filter(|folder| repository.folder(folder, path).is_some()).last();
    having(path).or_else(|| having(path.split('/').find(|step| !matches!(*step, "" | "."))?)).unwrap_or(root)
}

/// Of the sources that `reference` may name, the nearest to `from`. Each cluster tends to have its own.
fn nearest_source(reference: Node, from: &Path, repository: &Repository) -> Option<Built> {
    let written = repository.written(reference.get("kind").str());
    let shared = |it: &&Built| shared_steps(&it.place.source.origin, from);
    written.get(reference.get("name").str())?.iter().filter(|it| url_of(it).is_some()).rev().max_by_key(shared).cloned()
}

fn url_of(source: &Built) -> Option<&str> {
    source.document.root().dig("spec.url").as_str().filter(|url| url.contains(':') && !url.contains("${"))
}

/// An OCI artifact is not named after the repository that it is made of, so only its paths speak for it.
fn identity(reference: Node, source: Option<&Built>) -> String {
    match source.and_then(url_of).filter(|_| reference.get("kind").str() == "GitRepository") {
        Some(url) => url.to_owned(),
        None => format!("{}/{}", reference.get("kind").str(), reference.get("name").str()),
    }
}

fn is_bootstrap_source(reference: Node) -> bool {
    reference.get("name").str() == BOOTSTRAP_SOURCE
}

pub(super) fn target(sync: &Built, site: &Site) -> Target {
    let (repository, spec) = (&site.repository, sync.document.root().get("spec"));
    let (reference, path, root) = (spec.get("sourceRef"), spec.get("path").str(), source_root(sync, repository));
    let (kind, name) = (reference.get("kind").str(), reference.get("name").str());
    if path.contains("${") || name.is_empty() {
        return Target::Elsewhere;
    }
    if kind == "ExternalArtifact" {
        let copied = copied_from(name, path, site);
        let folder = copied.and_then(|path| repository.folder(folder_with(&path, sync, repository), &path));
        return folder.map_or(Target::Elsewhere, |folder| Target::Folder { folder, root: root.into(), ignore: None });
    }
    let source = nearest_source(reference, &repository.tree.root.join(&site.name), repository);
    let source = source.as_ref();
    let (folder, source_spec) = (repository.folder(root, path), source.map(|it| it.document.root().get("spec")));
    let is_entry_source = site.bootstrap.as_ref().is_some_and(|entry| {
        ["kind", "name"]
            .iter()
            .all(|field| entry.document.root().dig("spec.sourceRef").get(field).same(reference.get(field)))
    });
    let ownership = match site.own_sources.judge(&identity(reference, source), path, folder.is_some()) {
        _ if is_entry_source => Ownership::Certain,
        Ownership::Foreign if is_bootstrap_source(reference) && source.is_none() => Ownership::Likely,
        Ownership::Foreign if is_bootstrap_source(reference) && repository.starts_here(root, path) => Ownership::Likely,
        ownership => ownership,
    };
    // What the checkout lacks may be in an included repository, or at the tag that the source is pinned to.
    let may_differ = source_spec.is_some_and(|spec| {
        !spec.get("include").is_empty()
            || ["tag", "semver", "commit"].iter().any(|pin| spec.get("ref").get(pin).is_set())
    });
    match folder {
        _ if ownership == Ownership::Foreign => Target::Elsewhere,
        Some(folder) => {
            let ignore = source_spec.and_then(|spec| spec.get("ignore").as_str()).map(str::to_owned);
            Target::Folder { folder, root: root.into(), ignore }
        }
        None if may_differ || spec.get("suspend").bool() || repository.is_in_absent_submodule(root, path) => {
            Target::Elsewhere
        }
        None => Target::Missing { is_certain: ownership == Ownership::Certain || repository.starts_here(root, path) },
    }
}

/// The path in this repository that an ArtifactGenerator copies to `path` of the artifact `name`.
fn copied_from(name: &str, path: &str, site: &Site) -> Option<String> {
    let generators = site.repository.written("ArtifactGenerator");
    let mut generators: Vec<&Built> = generators.values().flatten().collect();
    let entry = site.repository.tree.root.join(&site.name);
    generators.sort_by_key(|it| (!it.place.source.origin.starts_with(&entry), &it.place.source.origin, it.place.span));
    let specs = generators.iter().map(|generator| generator.document.root().get("spec"));
    let artifacts = specs.flat_map(|spec| spec.get("artifacts").items().map(move |artifact| (spec, artifact)));
    let path = path.trim_start_matches("./").trim_matches('/');
    artifacts.filter(|(_, artifact)| artifact.get("name").str() == name).find_map(|(spec, artifact)| {
        artifact.get("copy").items().rev().find_map(|copy| {
            let (alias, from) = copy.get("from").str().strip_prefix('@')?.trim_end_matches("**").split_once('/')?;
            spec.get("sources")
                .items()
                .find(|source| source.get("alias").str() == alias && is_bootstrap_source(*source))?;
            let to = copy.get("to").str().strip_prefix("@artifact")?.trim_matches('/');
            Some(Path::new(from).join(Path::new(path).strip_prefix(to).ok()?).display().to_string())
        })
    })
}
