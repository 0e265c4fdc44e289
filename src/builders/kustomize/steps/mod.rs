//! What a kustomization does to its objects: generators and transformers, and the last steps of a whole build.

pub(super) mod finish;
pub(super) mod generate;
mod hash;
mod images;
mod metadata;
mod nearest;
mod patches;
mod references;
mod replacements;
pub(super) mod transform;
mod unhashed;
pub(super) mod vars;
