//! Reading what `--state` names. State that cannot be read would change verdicts in silence, so it stops the run.

use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Error, Held};
use crate::sources::{self, Entry, Source, classify};
use crate::yaml;

/// Every object under `paths`. A broken document is passed over only if it was not named and is surely no manifest.
pub(super) fn read(paths: &[PathBuf]) -> Result<Vec<Held>, Error> {
    read_all(paths, classify::looks_like_manifest)
}

/// The cluster that the objects under `paths` describe, for a server. That reads its state whenever it changes, so any
/// broken document is refused: it may be a policy that is half written.
#[cfg(feature = "ksp")]
pub(crate) fn load_cluster(version: crate::Version, paths: &[PathBuf]) -> Result<crate::Cluster, Error> {
    Ok(super::context::cluster_holding(version, read_all(paths, |_| true)?))
}

/// `must_parse` is asked about the text of each broken document.
fn read_all(paths: &[PathBuf], must_parse: fn(&str) -> bool) -> Result<Vec<Held>, Error> {
    let listing = sources::walk_all(paths);
    if let Some(failure) = listing.failures.into_iter().next() {
        return Err(Error::State(failure));
    }
    let read = |entry: &Entry| {
        read_file(entry, must_parse).map_err(|problem| Error::State(format!("{}: {problem}", entry.name.display())))
    };
    // Collected in order first, so that of several errors it is always the same one that is reported.
    let files: Vec<Result<Vec<Held>, Error>> = listing.entries.par_iter().with_max_len(1).map(read).collect();
    Ok(files.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
}

fn read_file(entry: &Entry, must_parse: fn(&str) -> bool) -> Result<Vec<Held>, String> {
    let source = Source::read(&entry.name, &entry.origin).map_err(|error| error.to_string())?;
    let mut documents = Vec::new();
    for piece in yaml::split(&source.text) {
        let text = &source.text[piece.span.range()];
        match piece.parse(&source.text) {
            Ok(parsed) => documents.extend(parsed.map(|parsed| parsed.document)),
            Err(error) if entry.is_named || !entry.site.in_chart && must_parse(text) => {
                return Err(error.located(&source.text).to_string());
            }
            Err(_) => {}
        }
    }
    Ok(classify::objects(documents).into_iter().map(|object| (entry.origin.clone(), Arc::new(object))).collect())
}
