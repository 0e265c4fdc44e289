//! What running a builder gives.

use std::sync::Arc;

use crate::document::{Document, FieldPath, FileId};
use crate::files::{Files, Place};
use crate::finding::Finding;

/// What a path is to the build that names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    /// A file of objects that is read as kubectl reads it.
    Manifest,
    /// A file of objects that kustomize reads.
    Resource,
    Patch,
    /// The input of a generator, a transformer's settings, or a chart's values and templates.
    Data,
    /// A chart's template, or another of its files that only helm reads.
    Template,
    /// The folder of another kustomization.
    Folder,
    /// A kustomization's own file.
    Kustomization,
    /// It holds an object that asks for the build or gives it variables, and is deployed in its own right.
    Setting,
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
    /// Builds that leave an object as it is share it.
    pub document: Arc<Document>,
    /// Where its first definition stands: its document, or its generator.
    pub place: Place,
    pub is_generated: bool,
    /// The files that made or changed it.
    pub files: Vec<FileId>,
    /// A variable that is not known has been left in it.
    pub has_placeholders: bool,
}

impl Built {
    /// The place that set the field at `path`: its value, or its key. For an absent field, the patch that removed it,
    /// or else the nearest thing around it.
    pub fn locate(&self, files: &Files, path: &FieldPath, on_key: bool) -> Place {
        let found = self.document.locate(path, on_key).and_then(|(file, span)| files.place(file, span));
        found.unwrap_or_else(|| self.place.clone())
    }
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
