//! The last resort: the JSON schemas of datreeio/CRDs-catalog.

use std::collections::BTreeMap;
use std::path::Path;

use super::git::Remote;
use super::store::Haul;
use crate::cluster::GroupKind;
use crate::pulled::{Basis, Pin, Provenance, SlimCrd, Source, SourceKind, crd_of_schemas, schema_rank};

const CATALOG: &str = "https://github.com/datreeio/CRDs-catalog";

pub(super) fn source() -> Source {
    Source::new(SourceKind::Crds, CATALOG, "HEAD")
}

/// A CRD for each of `kinds` that the catalog has, with all the versions that it has.
pub(super) fn pull_catalog(kinds: &[GroupKind]) -> Result<Haul, String> {
    let (source, remote) = (source(), Remote::open(CATALOG)?);
    let commit = remote.fetch(&source.version, true)?;
    let files = remote.files(&commit, |path| kinds.iter().any(|kind| version_in(path, kind).is_some()))?;
    let (release, pinned_as, pinned_in) = Default::default();
    let provenance = Provenance { basis: Basis::Catalog, source: source.id(), release, pinned_as, pinned_in };
    let mut haul = Haul::default();
    for kind in kinds {
        let schema = |file: &super::git::File| {
            Some((version_in(&file.path, kind)?.to_owned(), serde_json::from_slice(&file.bytes).ok()?))
        };
        // Of OpenShift's folders, the one for the latest release comes last.
        let versions: BTreeMap<String, serde_json::Value> = files.iter().filter_map(schema).collect();
        if let Some(crd) = SlimCrd::of(&crd_of_schemas(kind, versions.into_iter().collect())) {
            haul.add(crd, provenance.clone());
            haul.lock.insert(&source, Pin { version: String::new(), digest: commit.id.clone() });
        }
    }
    Ok(haul)
}

/// The version that the file is the schema of, if its path names both the kind and the group.
fn version_in<'a>(path: &'a str, kind: &GroupKind) -> Option<&'a str> {
    let version = path.strip_suffix(".json").filter(|_| path.contains(&kind.group))?.rsplit('_').next()?;
    schema_rank(Path::new(path), kind, version).filter(|&rank| rank == 0).map(|_| version)
}
