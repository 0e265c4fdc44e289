//! A HelmRelease's `postRenderers`: kustomize's patches and images, on what the chart gives.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::builders::build::{Build, Built, Extent, Remark};
use crate::builders::gitops::repository::Repository;
use crate::builders::helm::{NOT_RENDERED, Release};
use crate::builders::kustomize::{ChartRequest, Kustomize, Supplier};
use crate::cluster::ObjectKey;
use crate::document::{Document, New, Node};
use crate::finding::Finding;

/// Hands kustomize objects that are in no file, as if a chart of `helmCharts` had given them.
struct Rendered(Vec<Built>);

impl Supplier for Rendered {
    fn chart(&self, _: &ChartRequest) -> Option<Build> {
        Some(Build { objects: self.0.clone(), ..Build::default() })
    }

    fn remote(&self, _: &str) -> Option<PathBuf> {
        None
    }
}

/// `options` is one renderer's `kustomize`.
pub(super) fn post_render(mut build: Build, options: Node, release: &Release, repository: &Repository) -> Build {
    if build.extent != Extent::Whole || build.objects.is_empty() || options.is_empty() {
        return build;
    }
    // A hook may share its name with another object, or have none, and kustomize would refuse either.
    let mut seen = HashSet::new();
    let is_patchable = |it: &Built| !it.document.name().is_empty() && seen.insert(ObjectKey::of(&it.document));
    let (given, others): (Vec<Built>, Vec<Built>) =
        std::mem::take(&mut build.objects).into_iter().partition(is_patchable);

    let mut settings = Document::new(New::MAP);
    let root = settings.root_id();
    settings.set_origin(root, options.origin());
    let charts = settings.set(root, "helmCharts", New::LIST);
    let chart = settings.push(charts, New::MAP);
    settings.set(chart, "name", "release");
    for field in ["patches", "images"].into_iter().filter(|field| !options.get(field).is_empty()) {
        settings.set(root, field, options.get(field));
    }
    let kustomize = Kustomize::new(repository.tree.files.clone()).with_supplier(Arc::new(Rendered(given)));
    let mut patched = kustomize.build_as(&repository.tree.root, &settings);

    // Flux has dropped these, and while it had them they were applied too.
    let has_older_patches = ["patchesStrategicMerge", "patchesJson6902"].iter().any(|it| !options.get(it).is_empty());
    if has_older_patches || patched.extent == Extent::Failed && release.has_unknown_values() {
        let message = "a release's `postRenderers` cannot be applied here";
        let finding = Finding::whole(&NOT_RENDERED, message, "use `patches`, and values that the repository has");
        return Build::without_objects(vec![Remark::new(finding, release.place.clone())]);
    }
    if release.has_unknown_values() {
        patched.idle.clear();
        patched.objects.iter_mut().for_each(|object| object.has_placeholders = true);
    }
    patched.objects.extend(others);
    patched.remarks.append(&mut build.remarks);
    patched.idle.append(&mut build.idle);
    patched.matched.append(&mut build.matched);
    Build { rendering: build.rendering, ..patched }
}
