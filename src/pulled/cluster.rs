//! What `pull --cluster` stores in `.ksp/clusters/<name>/`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::crds::children;
use super::lock::read_versioned;
use crate::cluster::Facts;
use crate::version::Version;

pub(crate) const CLUSTERS_FOLDER: &str = "clusters";
/// JSON.
pub(crate) const FACTS_FILE: &str = "facts";
/// YAML documents: all that bears on verdicts but the CRDs.
pub(crate) const OBJECTS_FILE: &str = "objects";

/// The content of [`FACTS_FILE`].
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct StoredFacts {
    pub format: u32,
    /// As the cluster prints it.
    pub release: String,
    /// What the user was not allowed to read.
    pub unread: BTreeSet<String>,
    pub complete: BTreeSet<String>,
    pub served: BTreeMap<String, BTreeSet<String>>,
    pub gates: BTreeMap<String, bool>,
}

pub(crate) struct StoredCluster {
    pub name: String,
    pub folder: PathBuf,
    pub version: Version,
    pub facts: Arc<Facts>,
}

/// The clusters that have been pulled into `store`, sorted by name.
pub(crate) fn stored_clusters(store: &Path) -> Result<Vec<StoredCluster>, String> {
    let mut folders = children(&store.join(CLUSTERS_FOLDER))?;
    folders.sort();
    let mut clusters = Vec::new();
    for folder in folders {
        let Some(stored) = read_versioned::<StoredFacts>(&folder.join(FACTS_FILE))? else { continue };
        clusters.push(StoredCluster {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            // `pull` has said so if the release is older than any that is known.
            version: stored.release.parse().unwrap_or(Version::OLDEST),
            facts: Arc::new(Facts { served: stored.served, gates: stored.gates, complete: stored.complete }),
            folder,
        });
    }
    Ok(clusters)
}
