//! What running a builder gives.

use crate::document::{Document, FileId};
use crate::files::Place;
use crate::finding::Finding;

/// What a path is to the build that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A file of objects.
    Resource,
    Patch,
    /// The input of a generator, a transformer's settings, or a chart's values and templates.
    Data,
    /// The folder of another kustomization.
    Folder,
    /// A kustomization's own file.
    Kustomization,
}

/// How much of a build's objects there are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Extent {
    #[default]
    Whole,
    /// A base, a chart or a plugin is not at hand. The objects are those whose verdict it cannot change.
    Partial,
    /// The real program would fail, so nothing is deployed.
    Failed,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Build {
    pub objects: Vec<Built>,
    pub extent: Extent,
    /// How many objects are known to be missing from `objects`.
    pub left_out: usize,
    /// Findings on the build itself. Unless it is whole, one of them says why.
    pub remarks: Vec<Remark>,
    /// Warnings on entries that matched nothing here. Each counts only if no build has its place among `matched`.
    pub idle: Vec<Remark>,
    pub matched: Vec<Place>,
    /// A sentence for each part of the job that could not be done, such as a child process that was killed.
    pub failures: Vec<String>,
}

/// An object of a build. The nodes of its document know the lines that set them.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub document: Document,
    /// Where its first definition stands: its document, or its generator.
    pub place: Place,
    pub is_generated: bool,
    /// The files that made or changed it.
    pub files: Vec<FileId>,
}

/// A finding that is about a build, and not about one of its objects.
#[derive(Clone, Debug)]
pub(crate) struct Remark {
    pub finding: Finding,
    pub place: Place,
    /// Other places that take part, each with its label. Naming one of their files also reports the remark.
    pub related: Vec<(Place, String)>,
}

impl Remark {
    pub fn new(finding: Finding, place: Place) -> Remark {
        Remark { finding, place, related: Vec::new() }
    }
}
