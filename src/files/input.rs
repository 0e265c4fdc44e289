//! One manifest file, with what is known of it before it is parsed.

use std::path::Path;
use std::sync::Arc;

use super::kinds::{KindFilter, kinds_in};
use super::scope::{FolderTraits, KUSTOMIZATIONS};
use super::source::Source;

/// A file that a walk has found, or that the user has named.
#[derive(Clone)]
pub(crate) struct Input {
    pub source: Arc<Source>,
    pub folder: Arc<FolderTraits>,
    pub kinds: KindFilter,
}

impl Input {
    pub fn new(source: Arc<Source>, folder: Arc<FolderTraits>) -> Input {
        Input { kinds: KindFilter::of(&source.text), source, folder }
    }

    pub fn origin(&self) -> &Path {
        &self.source.origin
    }

    /// Whether the file has a `kind` of this name anywhere.
    pub fn mentions_kind(&self, kind: &str) -> bool {
        self.kinds.contains(KindFilter::only(kind)) && kinds_in(&self.source.text).any(|each| each == kind)
    }

    pub fn lies_beside_kustomization(&self) -> bool {
        self.folder.kustomization.as_deref().is_some_and(|folder| self.origin().parent() == Some(folder))
    }

    pub fn is_kustomization(&self) -> bool {
        self.folder.kustomization.is_some() && KUSTOMIZATIONS.iter().any(|name| self.origin().ends_with(name))
    }
}
