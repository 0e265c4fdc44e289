//! Where a HelmRelease's chart is.

use std::path::{Path, PathBuf};

use super::source::BOOTSTRAP_SOURCE;
use crate::builders::build::{Built, Role};
use crate::builders::gitops::own_source::{OwnSources, Ownership};
use crate::builders::gitops::repository::Repository;
use crate::builders::helm;
use crate::document::Node;
use crate::files::{CHART, normalize, shared_steps};
use crate::pulled;
use crate::rules::common::placeholder;

pub(super) struct Releases {
    pub repository: Repository,
    pub own_sources: OwnSources,
}

/// Where a release's chart is.
pub(super) enum Location {
    Folder(PathBuf),
    /// In this repository, which does not have it.
    Missing,
    Remote(pulled::Chart),
}

impl Releases {
    /// The object of `kind` that `reference`, a part of `owner`, names: one of `peers`, or else the nearest in the files.
    pub fn find(&self, kind: &str, reference: Node, owner: &Built, peers: &[Built]) -> Option<Built> {
        let (name, namespace) =
            (reference.get("name").str(), reference.get("namespace").as_str().or(owner.document.namespace()));
        let in_namespace = |it: &Built| it.document.namespace().zip(namespace).is_none_or(|(a, b)| a == b);
        let peer = peers.iter().find(|it| it.document.kind() == kind && it.document.name() == name && in_namespace(it));
        peer.cloned().or_else(|| {
            let own = &owner.place.source.origin;
            let shared = |it: &Built| shared_steps(&it.place.source.origin, own);
            let written = self.repository.written(kind);
            written.get(name)?.iter().rev().max_by_key(|it| (in_namespace(it), shared(it))).cloned()
        })
    }

    /// The object that has the chart's name, and the path of that part of it: the release itself, or a HelmChart.
    pub fn chart_holder(&self, release: &Built, peers: &[Built]) -> Option<(Built, &'static str)> {
        let reference = release.document.root().dig("spec.chartRef");
        match reference.get("kind").str() {
            "" => Some((release.clone(), "spec.chart.spec")),
            kind => Some((self.find(kind, reference, release, peers)?, "spec")),
        }
    }

    pub fn note_evidence(&mut self, release: &Built) {
        let spec = release.document.root().dig("spec.chart.spec");
        if spec.dig("sourceRef.kind").str() == "GitRepository" {
            let (source, path) =
                (self.find("GitRepository", spec.get("sourceRef"), release, &[]), spec.get("chart").str());
            let exists = self.repository.folder(self.repository.root_of(release), path).is_some();
            self.own_sources.note(identity(spec.get("sourceRef"), source.as_ref()), path, exists);
        }
    }

    pub fn locate(&self, holder: &Built, spec: Node, peers: &[Built]) -> Option<Location> {
        let text = |node: Node| node.as_str().or(node.as_written()).unwrap_or_default().to_owned();
        let pin = |spec: Node, fields: &[&str]| {
            fields.iter().find_map(|it| spec.get("ref").find(it)).map(text).unwrap_or_default()
        };
        if holder.document.kind() == "OCIRepository" {
            let version =
                Some(pin(spec, &["digest", "semver", "tag"])).filter(|it| !it.is_empty()).unwrap_or("latest".into());
            return Some(Location::Remote(pulled::Chart::Oci { url: text(spec.get("url")), version }));
        }
        let (reference, chart) = (spec.get("sourceRef"), spec.get("chart").as_str()?);
        let source = self.find(reference.get("kind").str(), reference, holder, peers);
        let source_spec = source.as_ref().map(|it| it.document.root().get("spec"));
        match reference.get("kind").str() {
            "HelmRepository" => {
                let (url, version) = (text(source_spec?.get("url")), text(spec.get("version")));
                Some(Location::Remote(pulled::Chart::Repository { url, name: chart.into(), version }))
            }
            "GitRepository" if !placeholder::is_in(chart) => {
                let (repository, root) = (&self.repository, self.repository.root_of(holder));
                let folder =
                    repository.folder(root, chart).filter(|it| repository.files().kind(&it.join(CHART)).is_some());
                // At a tag, this repository's own chart may be another than the checkout has.
                let may_differ = source_spec.is_some_and(|it| {
                    !pin(it, &["commit", "semver", "tag"]).is_empty() || !it.get("include").is_empty()
                });
                let ownership =
                    match self.own_sources.judge(identity(reference, source.as_ref()), chart, folder.is_some()) {
                        _ if may_differ => Ownership::Foreign,
                        _ if reference.get("name").str() == BOOTSTRAP_SOURCE && repository.starts_here(root, chart) => {
                            Ownership::Certain
                        }
                        ownership => ownership,
                    };
                match (folder, ownership) {
                    (Some(folder), Ownership::Certain | Ownership::Likely) => Some(Location::Folder(folder)),
                    (None, Ownership::Certain) => (!chart.ends_with(".tgz")
                        && !repository.is_in_absent_submodule(root, chart))
                    .then_some(Location::Missing),
                    _ => {
                        let (url, reference) = (
                            text(source_spec?.get("url")),
                            pin(source_spec?, &["commit", "name", "semver", "tag", "branch"]),
                        );
                        let path = normalize(chart.as_ref()).to_string_lossy().into_owned();
                        Some(Location::Remote(pulled::Chart::Git { url, reference, path }))
                    }
                }
            }
            _ => None,
        }
    }

    /// Whether the release's chart is to be found in this repository.
    pub fn is_local(&self, release: &Built) -> bool {
        let location = |(holder, path): (Built, &str)| self.locate(&holder, holder.document.root().dig(path), &[]);
        matches!(self.chart_holder(release, &[]).and_then(location), Some(Location::Folder(_) | Location::Missing))
    }

    /// The files of a release's chart and values, as far as they are in this repository.
    pub fn files_named_by(&self, release: &Built) -> Vec<(PathBuf, Role)> {
        let mut files = self.chart_files(release, &[]);
        for reference in
            release.document.root().dig("spec.valuesFrom").items().filter(|it| it.get("kind").str() == "ConfigMap")
        {
            files.extend(
                self.find("ConfigMap", reference, release, &[])
                    .map(|it| (it.place.source.origin.clone(), Role::Setting)),
            );
        }
        files
    }

    pub fn chart_files(&self, release: &Built, peers: &[Built]) -> Vec<(PathBuf, Role)> {
        let Some((holder, path)) = self.chart_holder(release, peers) else { return Vec::new() };
        let spec = holder.document.root().dig(path);
        let Some(Location::Folder(folder)) = self.locate(&holder, spec, peers) else { return Vec::new() };
        let root = self.repository.root_of(&holder);
        let values = values_files(spec).map(|name| (in_source(root, name.str()), Role::Data));
        helm::files_of(self.repository.files(), &folder).into_iter().chain(values).collect()
    }
}

/// A source's URL, or else its name.
fn identity<'a>(reference: Node<'a>, source: Option<&'a Built>) -> &'a str {
    let url = source.and_then(|it| it.document.root().dig("spec.url").as_str());
    url.filter(|url| !placeholder::is_in(url)).unwrap_or(reference.get("name").str())
}

pub(super) fn values_files(chart_spec: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    chart_spec.get("valuesFile").if_set().into_iter().chain(chart_spec.get("valuesFiles").items())
}

/// The file at `path` of a source, which it cannot leave.
pub(super) fn in_source(root: &Path, path: &str) -> PathBuf {
    let inside = normalize(&Path::new("/").join(path));
    root.components()
        .chain(inside.components().filter(|step| matches!(step, std::path::Component::Normal(_))))
        .collect()
}
