//! Reading what `--state` names. State that cannot be read would change verdicts in silence, so it stops the run.

use std::cmp::Reverse;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::json_schemas::is_json_schema;
use super::options::Error;
use crate::config::Config;
use crate::document::{Document, Span};
use crate::files::{self, Entry, Files, Source, Take, classify};
use crate::yaml::{self, Piece, SyntaxError};

/// An object with the absolute path of its file.
pub(super) type StateObject = (PathBuf, Arc<Document>);

/// Every object under `paths`. A broken document is passed over only if it was not named and is surely no manifest.
pub(super) fn read(paths: &[PathBuf], files: &Files) -> Result<Vec<StateObject>, Error> {
    if paths.is_empty() { Ok(Vec::new()) } else { read_all(paths, files, classify::looks_like_manifest) }
}

/// The objects of a file that `pull` has written.
pub(super) fn read_file(path: &Path, files: &Files) -> Result<Vec<StateObject>, Error> {
    let failure = |why: &dyn Display| Error::State(format!("{}: {why}", files::from_here(path).display()));
    let source = files.read(path).map_err(|error| failure(&error))?;
    let mut objects = Vec::new();
    for (_, _, parsed) in parse_all(std::slice::from_ref(&source)) {
        let parsed = parsed.map_err(|error| failure(&error.located(&source.text)))?;
        objects.extend(parsed.into_iter().map(|object| (path.to_owned(), Arc::new(object))));
    }
    Ok(objects)
}

/// The files under `paths` that are JSON schemas, and that [`read`] passes over.
pub(super) fn json_schemas(paths: &[PathBuf]) -> Vec<PathBuf> {
    let listing = files::walk(paths, Take::IgnoredManifestsToo, &Config::default());
    listing.entries.into_par_iter().map(|entry| entry.origin).filter(|path| is_json_schema(path)).collect()
}

/// The same as [`read`], where `must_parse` is asked about the text of each broken document.
pub(super) fn read_all(
    paths: &[PathBuf],
    files: &Files,
    must_parse: fn(&str) -> bool,
) -> Result<Vec<StateObject>, Error> {
    let mut listing = files::walk(paths, Take::IgnoredManifestsToo, &Config::default());
    listing.entries.retain(|entry| !is_json_schema(&entry.origin));
    if let Some(failure) = listing.failures.first() {
        return Err(Error::State(failure.clone()));
    }
    let failure = |entry: &Entry, why: &dyn Display| Error::State(format!("{}: {why}", entry.name.display()));
    let open = |entry: &Entry| match files.read_listed(entry.clone(), &mut files::Batch::default()) {
        Ok(input) => Ok(input.source),
        Err(failed) => Err(failure(entry, &failed.1)),
    };
    // Collected in order first, so that of several errors it is always the same one that is reported.
    let sources: Vec<Result<Arc<Source>, Error>> = listing.entries.par_iter().map(open).collect();
    let sources: Vec<Arc<Source>> = sources.into_iter().collect::<Result<_, _>>()?;
    files.keep(&sources);

    let mut state = Vec::new();
    for (file, span, parsed) in parse_all(&sources) {
        let (entry, text) = (&listing.entries[file], &sources[file].text);
        match parsed {
            Ok(objects) => state.extend(objects.into_iter().map(|object| (entry.origin.clone(), Arc::new(object)))),
            Err(error) if entry.is_named || entry.folder.chart.is_none() && must_parse(&text[span.range()]) => {
                return Err(failure(entry, &error.located(text)));
            }
            Err(_) => {}
        }
    }
    Ok(state)
}

/// The objects of each document, with the index of its file and its place there, in that order.
fn parse_all(sources: &[Arc<Source>]) -> Vec<(usize, Span, Result<Vec<Document>, SyntaxError>)> {
    let pieces_of =
        |(file, source): (usize, &Arc<Source>)| yaml::split(&source.text).into_iter().map(move |it| (file, it));
    let mut pieces: Vec<(usize, Piece)> = sources.par_iter().enumerate().flat_map_iter(pieces_of).collect();
    // One CRD may be as large as all the others together. Begun last, it would leave the other threads idle.
    pieces.sort_by_key(|(_, piece)| Reverse(piece.span.range().len()));
    let parse = |(file, piece): (usize, Piece)| {
        let (span, parsed) = (piece.span, piece.parse(&sources[file].text));
        (file, span, parsed.map(|parsed| classify::objects(parsed.map(|parsed| parsed.document))))
    };
    let mut parsed: Vec<_> = pieces.into_iter().par_bridge().map(parse).collect();
    parsed.sort_by_key(|&(file, span, _)| (file, span));
    parsed
}
