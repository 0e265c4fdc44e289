//! The annotations by which an object tells Flux, Argo CD or Helm how it is to be applied.

use crate::document::Document;
use crate::request::{Manner, Request};

/// The request that is really made for `manifest`.
pub(super) fn as_annotated<'a>(request: &Request<'a>, manifest: &Document) -> Request<'a> {
    let annotations = manifest.root().get("metadata").get("annotations");
    let mut request = *request;
    if annotations.is_empty() || request.from_server {
        return request;
    }
    let says = |key, value: &str| annotations.get(key).str().eq_ignore_ascii_case(value);
    let options = annotations.get("argocd.argoproj.io/sync-options").str();
    let has_option = |option: &str| options.split(',').any(|each| each.trim() == option);

    if has_option("ServerSideApply=false") {
        request.manner = Manner::ClientSide;
    } else if has_option("ServerSideApply=true") && request.manner == Manner::ClientSide {
        request.manner = Manner::ServerSide;
    }
    if says("kustomize.toolkit.fluxcd.io/ssa", "merge")
        || request.manner.is_server_side() && has_option("Validate=false")
    {
        request.manner = Manner::Partial;
    }
    if has_option("Replace=true") {
        request.manner = Manner::Whole;
    }
    request.force |=
        says("kustomize.toolkit.fluxcd.io/force", "enabled") || has_option("Force=true") || has_option("Replace=true");

    if ["helm.sh/hook", "argocd.argoproj.io/hook"].iter().any(|key| !annotations.get(key).str().is_empty()) {
        return Request { manner: Manner::Whole, ..request.as_create() };
    }
    let is_never_updated =
        ["IfNotPresent", "Ignore"].iter().any(|value| says("kustomize.toolkit.fluxcd.io/ssa", value));
    if is_never_updated { request.as_create() } else { request }
}
