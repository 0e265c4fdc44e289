//! What has been fetched, and writing it to `.ksp/`.

use std::collections::BTreeMap;
use std::path::Path;

use crate::cluster::GroupKind;
use crate::pulled::{Changes, Lock, Provenance, SlimCrd, crd_path, list_crds, read_crd};
use crate::yaml;

/// CRDs, and the lock of the sources that have been used.
#[derive(Default)]
pub(super) struct Haul {
    /// A tree may need several releases of one, such as for staging and production.
    pub crds: BTreeMap<GroupKind, Vec<(Provenance, SlimCrd)>>,
    pub lock: Lock,
}

impl Haul {
    /// Of equal CRDs, the one whose provenance sorts first stays, in whichever order they come.
    pub fn add(&mut self, crd: SlimCrd, provenance: Provenance) {
        let releases = self.crds.entry(crd.kind.clone()).or_default();
        match releases.iter_mut().find(|(_, other)| other.spec == crd.spec) {
            Some((other, _)) => *other = provenance.min(other.clone()),
            None => releases.push((provenance, crd)),
        }
    }

    pub fn append(&mut self, other: Haul) {
        other.crds.into_values().flatten().for_each(|(provenance, crd)| self.add(crd, provenance));
        self.lock.fill_from(&other.lock, |_| true);
    }

    pub fn has(&self, kind: &GroupKind) -> bool {
        self.crds.contains_key(kind)
    }

    pub fn of<'a>(&'a self, kind: &GroupKind) -> impl Iterator<Item = &'a SlimCrd> + use<'a> {
        self.crds.get(kind).into_iter().flatten().map(|(_, crd)| crd)
    }

    /// Takes over those of the CRDs in `folder` that are still wanted.
    pub fn keep_stored(&mut self, folder: &Path, is_wanted: impl Fn(&Provenance) -> bool) -> Result<(), String> {
        for stored in list_crds(folder)?.into_iter().filter_map(|(_, path)| read_crd(&path)) {
            if let Some((crd, provenance)) = SlimCrd::of(&stored).zip(Provenance::of(&stored).filter(&is_wanted)) {
                self.add(crd, provenance);
            }
        }
        Ok(())
    }

    /// What makes `folder` hold these CRDs and no others.
    pub fn changes(&self, folder: &Path) -> Result<Changes, String> {
        let mut changes = without_crds(folder)?;
        for (kind, releases) in &self.crds {
            let mut sorted: Vec<_> = releases.iter().collect();
            sorted.sort_by_cached_key(|(provenance, crd)| (provenance, crd.spec.to_string()));
            for (index, (provenance, crd)) in sorted.into_iter().enumerate() {
                let text = yaml::emit(crd.document(Some(provenance)).root());
                changes.written.insert(crd_path(folder, kind, index + 1), text.into());
            }
        }
        Ok(changes)
    }
}

/// What removes every CRD in `folder`.
pub(super) fn without_crds(folder: &Path) -> Result<Changes, String> {
    Ok(Changes { removed: list_crds(folder)?.into_iter().map(|(_, path)| path).collect(), ..Changes::default() })
}

pub(super) fn json_file(value: &impl serde::Serialize) -> Result<Vec<u8>, String> {
    serde_json::to_string_pretty(value).map(|text| (text + "\n").into()).map_err(|error| error.to_string())
}

/// Returns the words that end a summary.
pub(super) fn write(changes: Changes, store: &Path) -> Result<String, String> {
    let name = crate::files::from_here(store).display().to_string();
    Ok(match changes.apply(store).map_err(|error| format!("cannot write into {name}: {error}"))? {
        0 => format!("nothing has changed in {name}"),
        files => format!("{} changed in {name}, which is meant to be committed", crate::report::count(files, "file")),
    })
}
