//! One run over a tree of manifests: reading them, gathering what the cluster holds, and judging each object.
//!
//! A run goes over the files twice. The first pass reads them and parses only those that may hold a CRD, a Namespace
//! or a policy. The second parses and judges each document and then drops it, so memory stays near the size of the text.

mod context;
#[cfg(test)]
mod examples;
mod finish;
mod fission;
mod ignore;
mod judge;
mod malformed;
mod moves;
mod object;
#[cfg(feature = "ksp")]
mod objects;
mod overlays;
mod previous;
mod read;
mod refs;
mod repository;
mod secrets;
mod state;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use rayon::iter::Either;
use rayon::prelude::*;

pub(crate) use object::Object;
#[cfg(feature = "ksp")]
pub(crate) use state::load_cluster;

use crate::config::{Config, ConfigError, UnknownKinds};
use crate::document::Document;
use crate::files::old_git::GitError;
use crate::files::{self, Entry, ReadError, Site, Source};
use crate::finding::Rule;
use crate::report::Report;
use crate::rules::common::decode::closest;
use crate::version::Version;

/// Left to itself, rayon makes so few tasks that the last one keeps the other threads waiting.
const FILES_PER_TASK: usize = 256;

/// What a run is asked to do, with flags and `.ksp.yaml` already weighed against each other.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub paths: Vec<PathBuf>,
    pub version: Version,
    pub state: Vec<PathBuf>,
    pub since: Option<String>,
    pub namespace: Option<String>,
    pub unknown_kinds: UnknownKinds,
    pub allow_placeholders: bool,
    pub shard: Option<Shard>,
    pub config: Config,
    /// The objects are wanted for themselves, as by `render` and `diff`. Only the kustomizations under `paths` are
    /// built, and one that cannot be built is an error, since its objects would be missing.
    pub needs_objects: bool,
}

/// One part of a run that is split over several machines.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shard {
    /// Counted from 0.
    pub index: usize,
    pub of: NonZeroUsize,
}

/// Why a run could not start.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("cannot use the state: {0}")]
    State(String),
    #[error(transparent)]
    Config(#[from] ConfigError),
    #[error(transparent)]
    Git(#[from] GitError),
    #[error("cannot tell the current folder: {0}")]
    Folder(#[from] std::io::Error),
}

/// An object with the absolute path of its file.
type Held = (PathBuf, Arc<Document>);

/// One file of the run.
struct Input {
    source: Arc<Source>,
    site: Site,
    /// What the file is to the kustomizations that use it, if any does.
    role: Option<crate::builders::kustomize::Role>,
    /// False for a file outside the paths, which takes part only through a build.
    is_listed: bool,
    /// It lies beside a kustomization that does not use it, and looks like a patch or is commented out there.
    is_unused_part: bool,
    /// False if another shard reports on it.
    is_owned: bool,
}

impl Input {
    fn new(source: Arc<Source>, site: Site, is_listed: bool) -> Input {
        Input { source, site, role: None, is_unused_part: false, is_listed, is_owned: true }
    }
}

pub(crate) struct Session {
    options: Options,
    inputs: Vec<Input>,
    overlays: Vec<overlays::Overlay>,
    context: context::Context,
    previous: previous::Previous,
    secrets: secrets::SecretRules,
    /// What listing and reading the files had to say.
    opening: Report,
}

impl Session {
    /// Reads the files, builds the kustomizations, and gathers what the cluster holds.
    pub fn open(options: Options) -> Result<Session, Error> {
        check_rule_ids(&options.config)?;
        let mut listing = files::walk(&options.paths, &options.config);
        let mut opening = Report {
            skipped: std::mem::take(&mut listing.skipped),
            failures: std::mem::take(&mut listing.failures),
            ..Report::default()
        };
        let read = |(index, entry): (usize, Entry)| match Source::bytes(&entry.name) {
            Ok(bytes) => {
                let source = Arc::new(Source::new(entry.name, entry.origin, bytes));
                Either::Left(Input { is_owned: options.owns(index), ..Input::new(source, entry.site, true) })
            }
            Err(error) => Either::Right((entry, error)),
        };
        let entries = std::mem::take(&mut listing.entries).into_par_iter().with_max_len(FILES_PER_TASK).enumerate();
        let (mut inputs, unread): (Vec<Input>, Vec<_>) = entries.partition_map(read);
        for (entry, error) in unread {
            match error {
                ReadError::TooLarge => opening.diagnostics.push(malformed::too_large(&entry)),
                error => opening.failures.push(format!("cannot read {}: {error}", entry.name.display())),
            }
        }
        if !options.owns(0) {
            opening = Report { failures: opening.failures, ..Report::default() };
        }

        let repository = repository::Repository::around(&listing, &inputs, &options.config)?;
        let mut overlays = overlays::plan(&mut inputs, &repository, &options);
        let state = state::read(&options.state)?;
        let previous = previous::Previous::load(&state, &inputs, &overlays, &options)?;
        let context = context::Context::gather(&inputs, state, repository, &options);
        overlays.par_iter_mut().for_each(|overlay| overlay.build(&previous, &options));
        let secrets = secrets::SecretRules::new(&options.config);
        Ok(Session { options, inputs, overlays, context, previous, secrets, opening })
    }

    /// Cleans up what lies on disk, and gives the rest to a caller that is about to exit and need not free it.
    pub fn into_memory(self) -> impl Sized {
        (self.inputs, self.overlays, self.context)
    }
}

impl Options {
    /// Whether the `index`-th file or group of builds is this shard's.
    fn owns(&self, index: usize) -> bool {
        self.shard.is_none_or(|shard| index % shard.of == shard.index)
    }
}

/// Every rule there is, sorted by id.
pub(crate) fn catalog() -> &'static [&'static Rule] {
    static CATALOG: LazyLock<Vec<&Rule>> = LazyLock::new(|| {
        let own = [ignore::RULES, judge::RULES, overlays::RULES, malformed::RULES, refs::RULES, secrets::RULES];
        let mut rules = [crate::rules::catalog(), own.concat()].concat();
        rules.sort_unstable_by_key(|rule| rule.id);
        rules
    });
    &CATALOG
}

/// The rule called `id`, or else what to tell the user.
pub(crate) fn find_rule(id: &str) -> Result<&'static Rule, String> {
    let rules = catalog();
    if let Ok(index) = rules.binary_search_by_key(&id, |rule| rule.id) {
        return Ok(rules[index]);
    }
    Err(match closest(id, rules.iter().map(|rule| rule.id)) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "`ksplint explain` lists the rules".into(),
    })
}

/// A misspelled id would leave its rule as it was, in silence.
pub(crate) fn check_rule_ids(config: &Config) -> Result<(), ConfigError> {
    config.rules.keys().try_for_each(|id| {
        let path = config.root.join(crate::config::FILE_NAME);
        find_rule(id)
            .map(drop)
            .map_err(|help| ConfigError { path, problem: format!("rules: there is no rule `{id}`; {help}") })
    })
}
