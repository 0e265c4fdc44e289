//! Looking things up in the files around those that are checked.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{Error, Held, Input};
use crate::config::Config;
use crate::document::Document;
use crate::files::{self, Entry, Listing, Source, classify};
use crate::yaml;

/// The git repository around the checked files, which is listed only if something has to be looked up in it.
pub(super) struct Repository {
    /// Without git, the current folder stands in when looking for overlays, and nothing else is looked for.
    root: PathBuf,
    is_git: bool,
    /// The run lists all of it anyway.
    pub is_covered: bool,
    config: Config,
    entries: OnceLock<Vec<Entry>>,
}

impl Repository {
    pub fn around(listing: &Listing, inputs: &[Input], config: &Config) -> Result<Repository, Error> {
        let here = std::env::current_dir()?;
        let start = inputs.first().map_or(here.as_path(), |input| &input.source.origin);
        let git = files::repository_root(start);
        let root = git.unwrap_or(&here).to_owned();
        let is_covered = listing.covers(&root) || !start.starts_with(&root);
        Ok(Repository { is_git: git.is_some(), is_covered, root, config: config.clone(), entries: OnceLock::new() })
    }

    /// Its files, unless they are all inputs already.
    pub fn entries(&self) -> &[Entry] {
        self.entries.get_or_init(|| {
            if self.is_covered {
                Vec::new()
            } else {
                files::walk(std::slice::from_ref(&self.root), &self.config).entries
            }
        })
    }

    /// The objects of the files that mention `word`.
    pub fn objects_mentioning(&self, word: &str) -> Vec<Held> {
        let finder = Finder::new(word);
        let entries = if self.is_git { self.entries() } else { &[] };
        let texts = entries.par_iter().filter_map(|entry| Source::read(&entry.name, &entry.origin).ok());
        texts
            .filter(|source| finder.find(source.text.as_bytes()).is_some())
            .flat_map_iter(|source| objects_in(&source, |_| true))
            .collect()
    }
}

/// The objects of those documents whose text is worth parsing. What does not parse is left to its own check.
pub(super) fn objects_in(source: &Source, is_worth_parsing: impl Fn(&str) -> bool + Sync) -> Vec<Held> {
    let text: &Arc<String> = &source.text;
    let pieces = yaml::split(text).into_par_iter().filter(|piece| is_worth_parsing(&text[piece.span.range()]));
    let documents: Vec<Document> = pieces.filter_map(|piece| Some(piece.parse(text).ok()??.document)).collect();
    classify::objects(documents)
        .into_iter()
        .filter(|object| !classify::is_sops(object) || object.is_secret())
        .map(|object| (source.origin.clone(), Arc::new(object)))
        .collect()
}
