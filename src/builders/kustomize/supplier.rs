//! What a kustomization needs from elsewhere: rendered charts, and copies of remote files and bases.

use std::path::{Path, PathBuf};

use crate::builders::build::Build;
use crate::document::Node;

pub(super) const NOT_PULLED: &str = "has not been pulled";

/// One entry of `helmCharts`.
pub(crate) struct ChartRequest<'a> {
    /// The kustomization's folder, from which the entry's paths count.
    pub folder: &'a Path,
    pub entry: Node<'a>,
    /// The kustomization's `helmGlobals`, which may be absent.
    pub globals: Node<'a>,
    /// The entry's own namespace, or else that of the nearest kustomization around it that has one. It may be empty.
    pub namespace: &'a str,
}

/// Either answer may be that the thing is not at hand, which makes the build partial.
pub(crate) trait Supplier: Send + Sync {
    fn chart(&self, request: &ChartRequest) -> Option<Build>;

    /// The absolute path of a local copy of the file or folder that `url` names.
    fn remote(&self, url: &str) -> Option<PathBuf>;

    /// Why there is no such copy, completing "this remote entry ...". It never quotes the URL, which may hold a token.
    fn why_no_remote(&self, _url: &str) -> String {
        NOT_PULLED.to_owned()
    }
}
