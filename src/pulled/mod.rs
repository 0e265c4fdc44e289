//! What `ksplint pull` has stored: CRDs and cluster facts in `.ksp/`, and charts and bases in the user's cache.
//!
//! Nothing here reaches the network. No file in `.ksp/` ends in `.yaml` or `.json`, since Flux, Argo CD and
//! `kubectl apply -R` would deploy it.

mod cache;
mod cluster;
mod crds;
mod json_schema;
mod lock;
mod remote;
mod source;
mod sources;
mod write;

pub(crate) use cache::Cache;
pub(crate) use cluster::{CLUSTERS_FOLDER, FACTS_FILE, OBJECTS_FILE, StoredCluster, StoredFacts, stored_clusters};
pub(crate) use crds::{
    Basis, CRDS_FOLDER, Provenance, SlimCrd, crd_layer, crd_path, list_crds, mentions_version, read_crd,
};
pub(crate) use json_schema::{crd_of_schemas, schema_rank};
pub(crate) use lock::{FORMAT, LOCK_FILE, Lock, Pin};
pub(crate) use source::{Chart, Source, SourceKind, sha256, without_credentials};
pub(crate) use sources::Sources;
pub(crate) use write::{Changes, write_whole};
