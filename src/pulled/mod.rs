//! What `ksplint pull` has stored: CRDs and cluster facts in `.ksp/`, and charts and bases in the user's cache.
//!
//! Nothing here reaches the network. No file in `.ksp/` ends in `.yaml` or `.json`, since Flux, Argo CD and
//! `kubectl apply -R` would deploy it.
#![allow(dead_code, unused_imports)]

mod cache;
mod lock;
mod remote;
mod source;
mod sources;
mod write;

pub(crate) use cache::{Cache, sha256};
pub(crate) use lock::{FORMAT, LOCK_FILE, Lock, Pin, read_versioned};
pub(crate) use source::{Chart, Source, SourceKind, without_credentials};
pub(crate) use sources::Sources;
pub(crate) use write::{Changes, write_whole};
