//! What a kustomization does to its objects: generators and transformers, and the last steps of a whole build.

mod absorb;
pub(super) mod configure;
pub(super) mod finish;
mod generate;
mod hash;
mod images;
mod metadata;
mod nearest;
mod patches;
mod patching;
pub(super) mod plugins;
mod references;
mod replacements;
pub(super) mod transform;
mod unhashed;
pub(super) mod vars;
