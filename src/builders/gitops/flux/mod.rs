//! Flux Kustomizations, as kustomize-controller builds them.

mod ciphertext;
mod compose;
mod envsubst;
mod post_render;
mod references;
mod release;
mod release_chart;
mod release_values;
mod releases;
mod rules;
mod scalar;
mod source;
mod substitute;
mod variables;

use std::path::PathBuf;
use std::sync::Arc;

pub(crate) use self::releases::{may_hold_releases, release_plans};
pub(crate) use self::rules::{APP, RULES};
use self::source::Target;
pub(super) use self::source::note_evidence;
use self::substitute::Substitution;
use self::variables::Variables;
use super::composed::Composed;
use super::request::{Recipe, SyncRequest};
use super::site::Site;
use crate::builders::build::{Build, Built, Extent, Remark, Role};
use crate::builders::plan::{Applying, Plan, Work};
use crate::document::{Document, New, Node};
use crate::finding::{Finding, Severity};
use crate::request::Manner;

pub(super) const GROUP: &str = "kustomize.toolkit.fluxcd.io";

/// Builds only the objects that it is told to.
pub(super) type SyncsOnly = Box<dyn Fn(fn(&Document) -> bool) -> Build + Send + Sync>;

pub(super) fn is_kustomization(object: &Document) -> bool {
    object.kind() == "Kustomization" && object.group() == GROUP
}

/// The plan of a Kustomization. One whose path cannot be followed gives no objects, and still has its references checked.
///
/// With it comes a shorter way to the syncs among its objects, since every run needs those.
pub(super) fn plan(request: &SyncRequest, site: &Arc<Site>) -> (Plan, Option<SyncsOnly>) {
    let (sync, repository) = (&request.object, &site.repository);
    let spec = sync.document.root().get("spec");
    let (mut composed, mut missing) = (None, None);
    match source::target(sync, site) {
        Target::Folder { folder, root, ignore } => {
            composed = Some(Arc::new(compose::compose(sync, &folder, &root, ignore.as_deref(), repository)))
        }
        Target::Missing { is_certain } => missing = Some(missing_path(sync, is_certain, site)),
        Target::Elsewhere => site.note_gap(),
    }
    let mut files = composed.as_ref().map_or(Vec::new(), |composed| composed.files(&repository.kustomize));
    if let Some((composed, kustomize)) = composed.clone().map(|composed| (composed, repository.kustomize.clone())) {
        site.add_member(&files, move || composed.build(&kustomize));
    }
    for reference in spec.dig("postBuild.substituteFrom").items() {
        let defining = site.defining_files(reference.get("kind").str(), reference.get("name").str());
        files.extend(defining.into_iter().map(|path| (path, Role::Setting)));
    }
    let applying = Applying {
        requires_namespace: true,
        manner: Some(Manner::ServerSide),
        force: spec.get("force").bool(),
        is_substituted: true,
        ..Applying::default()
    };
    let (folder, own_root) = composed.as_ref().map(|it| (it.folder.clone(), it.root.clone())).unzip();
    let (sync, is_literal, own_site) = (sync.clone(), request.is_literal(), site.clone());
    let syncs_only = composed.clone().map(|composed| -> SyncsOnly {
        let (sync, site) = (sync.clone(), site.clone());
        Box::new(move |is_sync| build(&sync, is_literal, &composed, &site, is_sync))
    });
    let run = move || {
        let mut build = match &composed {
            Some(composed) => build(&sync, is_literal, composed, &own_site, |_| true),
            None => Build { remarks: Vec::from_iter(missing.clone()), ..Build::default() },
        };
        if missing.as_ref().is_some_and(|remark| remark.finding.severity == Severity::Error) {
            build.extent = Extent::Failed;
        }
        build.remarks.extend(references::of_kustomization(&sync, &own_site));
        build
    };
    let recipe = Recipe { folder, root: own_root.flatten(), files, work: Work::build(run) };
    (Plan { applying, ..request.plan("Flux Kustomization", "", site, recipe) }, syncs_only)
}

fn missing_path(sync: &Built, is_certain: bool, site: &Site) -> Remark {
    let (path, repository) = (sync.document.root().dig("spec.path"), &site.repository);
    let help = repository.advice_on_missing(repository.root_of(sync), path.str());
    let finding = Finding::whole(&rules::PATH, format!("this repository has no folder {}", path.shown()), help);
    let severity = if is_certain { Severity::Error } else { Severity::Warning };
    repository.remark(Finding { severity, ..finding }, sync, path)
}

fn build(sync: &Built, is_literal: bool, composed: &Composed, site: &Site, is_wanted: fn(&Document) -> bool) -> Build {
    let repository = &*site.repository;
    let mut build = composed.build(&repository.kustomize);
    build.objects.retain(|object| is_wanted(&object.document));
    build.remarks.extend(build.objects.iter().filter_map(|object| ciphertext::check(object, sync, repository)));
    let mut variables = Variables::of(sync, is_literal, site);
    build.remarks.extend(variables.fault.take());
    if variables.apply() {
        let (files, is_strict) = (repository.files(), is_strict(site));
        let mut substitution = Substitution { variables: &variables, files, is_strict, remarks: Vec::new() };
        build.objects.iter_mut().for_each(|object| substitution.apply(object));
        build.remarks.append(&mut substitution.remarks);
    }
    build.objects.iter_mut().for_each(|object| add_metadata(object, sync));
    build.remarks.extend(references::of_releases(&build.objects, repository));
    build
}

/// A Kustomization that applies its own definition fills its variables into that too, and then goes on with the result.
pub(super) fn after_applying_itself(request: &SyncRequest, site: &Site) -> SyncRequest {
    let (mut object, variables) = (request.object.clone(), Variables::of(&request.object, true, site));
    if variables.apply() {
        let files = site.repository.files();
        Substitution { variables: &variables, files, is_strict: false, remarks: Vec::new() }.apply(&mut object);
    }
    SyncRequest { object, settings: request.settings.clone(), is_entry: false }
}

/// Whether the Flux that `flux bootstrap` has put into the repository fails on an undefined variable.
fn is_strict(site: &Site) -> bool {
    let Some(folder) = site.bootstrap.as_ref().and_then(|entry| entry.place.source.origin.parent()) else {
        return false;
    };
    let text_of =
        |name: &str| site.repository.input(&PathBuf::from(folder).join(name)).map_or("", |it| it.source.text.as_str());
    let release =
        text_of("gotk-components.yaml").lines().take(5).find_map(|line| line.strip_prefix("# Flux Version: v"));
    let is_by_default =
        release.and_then(|it| semver::Version::parse(it.trim()).ok()).is_some_and(|it| (it.major, it.minor) >= (2, 9));
    let gate = text_of("kustomization.yaml").split_once("StrictPostBuildSubstitutions=");
    gate.map_or(is_by_default, |(_, value)| value.starts_with("true"))
}

/// `commonMetadata`, and the labels by which Flux knows its own.
fn add_metadata(object: &mut Built, sync: &Built) {
    let (own, common) = (sync.document.root().get("metadata"), sync.document.root().dig("spec.commonMetadata"));
    let document = Arc::make_mut(&mut object.document);
    let metadata = document.set_default(document.root_id(), "metadata", New::MAP);
    let mut add = |field: &str, key: &str, value: Node| {
        let map = document.set_default(metadata, field, New::MAP);
        document.set(map, key, value);
    };
    for field in ["labels", "annotations"] {
        common.get(field).entries().for_each(|(key, value)| add(field, key, value));
        object.files.extend(common.get(field).children().filter_map(Node::origin).map(|origin| origin.file));
    }
    for (field, label) in
        [("name", "kustomize.toolkit.fluxcd.io/name"), ("namespace", "kustomize.toolkit.fluxcd.io/namespace")]
    {
        own.find(field)
            .filter(|value| !value.str().contains("${"))
            .into_iter()
            .for_each(|value| add("labels", label, value));
    }
    object.has_placeholders |= sync.has_placeholders && !common.is_empty();
}
