//! What Flux and Argo CD deploy from the repository. Their plans wrap those of kustomize and Helm.

mod argo;
mod composed;
mod discover;
mod flux;
mod own_source;
mod peers;
mod repository;
mod request;
mod site;

pub(crate) use discover::may_hold_syncs;
pub(super) use discover::{Syncs, has_substitution};
pub(crate) use flux::APP as FLUX_SCAFFOLD;
pub(super) use flux::{may_hold_releases, release_plans};

pub(super) fn catalog() -> Vec<&'static crate::finding::Rule> {
    [argo::RULES, flux::RULES].concat()
}
