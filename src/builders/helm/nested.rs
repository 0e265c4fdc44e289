//! The HelmReleases, Flux Kustomizations and Applications that a chart gives. Each deploys more in its turn.

use memchr::memmem;

use super::chart::Chart;
use super::release::{Purpose, Release};
use super::rules::NOT_FOLLOWED;
use crate::builders::build::{Alone, Built, Remark};
use crate::finding::Finding;

/// Whether a template gives Applications or ApplicationSets. A chart of the repository that has one is rendered while
/// planning, so that they are followed.
pub(crate) fn writes_applications(template: &[u8]) -> bool {
    ["\nkind: Application", "apiVersion: argoproj.io/v"]
        .iter()
        .all(|it| memmem::find(template, it.as_bytes()).is_some())
}

/// A notice for each of a release's objects that deploys what no build will judge.
pub(super) fn unfollowed(objects: &[Built], release: &Release, chart: &Chart, alone: Option<Alone>) -> Vec<Remark> {
    let was_planned = || {
        let mut files = chart.family().into_iter().flat_map(|chart| chart.files.values());
        !release.is_of_flux && files.any(|file| file.origin.is_some() && writes_applications(&file.bytes))
    };
    let is_unfollowed = |object: &&Built| match (object.document.group(), object.document.kind()) {
        _ if release.purpose == Purpose::Test => false,
        ("helm.toolkit.fluxcd.io", "HelmRelease") => !release.is_of_flux,
        ("kustomize.toolkit.fluxcd.io", "Kustomization") => true,
        ("argoproj.io", "Application" | "ApplicationSet") => alone.is_some_and(Alone::is_incomplete) || !was_planned(),
        _ => false,
    };
    objects.iter().filter(is_unfollowed).map(not_followed).collect()
}

pub(crate) fn not_followed(object: &Built) -> Remark {
    let message = format!("what is deployed by a chart's {}s is not followed", object.document.kind());
    let help = "their folders in this repository are judged as they lie";
    Remark::new(Finding::whole(&NOT_FOLLOWED, message, help), object.place.clone())
}
