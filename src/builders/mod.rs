//! What turns files into the objects that a cluster gets.

mod build;
mod gitops;
pub(crate) mod helm;
pub(crate) mod kustomize;
mod overlays;
mod plan;
mod planning;
mod slip;

pub(crate) use build::{Build, Built, Extent, Remark, Rendering, Role};
pub(crate) use gitops::{FLUX_SCAFFOLD, may_hold_syncs};
pub(crate) use helm::Target;
pub(crate) use overlays::overlay;
#[cfg(feature = "ksp")]
pub(crate) use overlays::tops;
pub(crate) use plan::{BuildName, Plan};
pub(crate) use planning::Plans;
pub(crate) use slip::is_slip;

/// Every rule that a build can report.
pub(crate) fn catalog() -> Vec<&'static crate::finding::Rule> {
    [kustomize::RULES, helm::RULES, &gitops::catalog()].concat()
}
