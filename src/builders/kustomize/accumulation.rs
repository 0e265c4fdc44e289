//! What a kustomization has gathered so far, and what its steps work with.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashSet;

use super::config::Config;
use super::fault::{Fault, Outcome, Pointer, Spot, Stop};
use super::loader::Loader;
use super::objects::set::ResourceSet;
use super::paths;
use super::supplier::{NOT_PULLED, Supplier};
use crate::builders::build::Remark;
use crate::document::{Document, Node};
use crate::files::Ignored;
use crate::finding::Rule;

/// What a kustomization has to say, apart from its objects.
#[derive(Default)]
pub(crate) struct Log {
    /// The logs of its bases, which are shared.
    pub bases: Vec<Arc<Log>>,
    pub warnings: Vec<(&'static Rule, Fault)>,
    /// What the builders of its charts have said.
    pub remarks: Vec<Remark>,
    pub failures: Vec<String>,
    /// The parts that are not at hand.
    pub missing: Vec<Fault>,
    /// The entries that matched nothing, and the places of those that did.
    pub idle: Vec<Fault>,
    pub matched: Vec<Spot>,
}

impl Log {
    /// This log and those of all its bases, each once.
    pub fn all(&self) -> Vec<&Log> {
        let (mut all, mut seen, mut next) = (vec![self], HashSet::default(), 0);
        while let Some(&log) = all.get(next) {
            all.extend(log.bases.iter().filter(|base| seen.insert(Arc::as_ptr(base))).map(|base| &**base));
            next += 1;
        }
        all
    }
}

/// What holds for a build if it holds for any of its parts.
#[derive(Clone, Default)]
pub(crate) struct Status {
    /// The first thing whose outcome only kustomize itself can tell. The build goes on, for the sake of the origins.
    pub doubt: Option<Fault>,
    /// Whether a part is not at hand, so that what seems to be missing may be in there.
    pub is_partial: bool,
    /// The first such part that git ignores.
    pub ignored: Option<Fault>,
    /// How many objects were taken out because such a part could change them.
    pub left_out: usize,
    /// Whether a chart has used the namespace of a kustomization that includes this one.
    pub inherits_namespace: bool,
}

impl Status {
    pub fn add(&mut self, other: &Status) {
        self.doubt = self.doubt.take().or_else(|| other.doubt.clone());
        self.is_partial |= other.is_partial;
        self.ignored = self.ignored.take().or_else(|| other.ignored.clone());
        self.left_out += other.left_out;
        self.inherits_namespace |= other.inherits_namespace;
    }
}

#[derive(Default)]
pub(crate) struct Accumulation {
    pub set: ResourceSet,
    pub config: Option<Arc<Config>>,
    /// The entries of `vars`, each as a document.
    pub vars: Vec<Arc<Document>>,
    pub log: Log,
    pub status: Status,
}

impl Accumulation {
    pub fn config(&self) -> Arc<Config> {
        self.config.clone().unwrap_or_else(Config::standard)
    }

    /// Passes on a sure failure. A doubt is noted, and the build goes on without the rest of that step.
    pub fn tolerate(&mut self, outcome: Outcome) -> Outcome {
        match outcome {
            Err(Stop { fault, is_sure: false }) => {
                self.status.doubt.get_or_insert(*fault);
                Ok(())
            }
            other => other,
        }
    }

    pub fn note_doubt(&mut self, doubt: Option<&Stop>) {
        if let Some(stop) = doubt.filter(|_| self.status.doubt.is_none()) {
            self.status.doubt = Some(Fault::clone(&stop.fault));
        }
    }

    /// Notes that something is not at hand.
    pub fn miss(&mut self, fault: Fault) {
        self.status.is_partial = true;
        self.log.missing.push(fault);
    }

    /// Takes out objects that something which is not at hand could change.
    pub fn leave_out(&mut self, positions: Vec<usize>) {
        self.status.left_out += positions.len();
        positions.into_iter().for_each(|at| self.set.remove(at));
    }

    pub fn leave_out_all(&mut self) {
        self.leave_out(self.set.iter().map(|(at, _)| at).collect());
    }

    /// Notes whether the entry at `entry` has matched. In a partial build it may have matched what is missing.
    pub fn note_match(&mut self, entry: impl Pointer, has_matched: bool, idle: impl FnOnce(&Self) -> Fault) {
        match entry.spot() {
            Some(spot) if has_matched || self.status.is_partial => self.log.matched.push(spot),
            Some(spot) => self.log.idle.push(Fault { at: Some(spot), ..idle(self) }),
            None => {}
        }
    }
}

/// One kustomization at work.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub loader: &'a Loader,
    pub supplier: Option<&'a dyn Supplier>,
    /// The paths that may be absent, if any may.
    pub ignored: Option<&'a Ignored>,
    /// The folder from which its paths count.
    pub folder: &'a Path,
}

impl Context<'_> {
    /// The path of the file that `text` names. Nothing if it is not at hand, which is then noted.
    pub fn file(&self, text: &str, entry: Node, so_far: &mut Accumulation) -> Option<PathBuf> {
        if paths::is_url(text) { self.copy_of(text, entry, so_far) } else { self.local(text, entry, so_far) }
    }

    /// The same, for a file or a folder that is known to be local.
    pub fn local(&self, text: &str, entry: Node, so_far: &mut Accumulation) -> Option<PathBuf> {
        let path = paths::resolve(self.folder, text);
        if !self.ignored.is_some_and(|ignored| self.loader.files.kind(&path).is_none() && ignored.contains(&path)) {
            return Some(path);
        }
        let fault = Fault::new(entry, "this is absent, and git ignores it, so what depends on it is not judged")
            .help("to judge that too, make it before the check");
        so_far.status.ignored.get_or_insert_with(|| fault.clone());
        so_far.miss(fault);
        None
    }

    /// The same, for what is known to be remote.
    pub fn copy_of(&self, url: &str, entry: Node, so_far: &mut Accumulation) -> Option<PathBuf> {
        let copy = self.supplier.and_then(|supplier| supplier.remote(url));
        if copy.is_none() {
            let why = self.supplier.map_or_else(|| NOT_PULLED.to_owned(), |supplier| supplier.why_no_remote(url));
            let fault = Fault::new(entry, format!("this remote entry {why}, so what depends on it is not judged"));
            so_far.miss(fault.help("run `ksplint pull`"));
        }
        copy
    }
}
