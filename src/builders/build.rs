//! What running a builder gives.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::document::{Document, FileId};
use crate::files::Place;
use crate::finding::{Finding, Severity};
use crate::request::Manner;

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
    /// It is a chart's.
    pub rendering: Option<Rendering>,
}

impl Build {
    /// The build that only says why there is nothing.
    pub fn without_objects(remarks: Vec<Remark>) -> Build {
        let extent_of = |remark: &Remark| match remark.finding.severity {
            Severity::Error => Extent::Failed,
            Severity::Warning => Extent::Partial,
        };
        Build { extent: remarks.iter().map(extent_of).max().unwrap_or_default(), remarks, ..Build::default() }
    }
}

/// What bears on the verdict on a chart's objects.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rendering {
    /// How the helm that has rendered them would apply them.
    pub manner: Option<Manner>,
    /// Set if some values cannot be known, to the files that give the others.
    pub only_known_values: Option<Vec<FileId>>,
    /// For a chart of another repository, the place that stands for all its lines.
    pub pulled_at: Option<Place>,
    /// The folder or archive that was rendered.
    pub chart: PathBuf,
    /// Set unless a release of the repository has given the values.
    pub alone: Option<Alone>,
    /// The paths of the values that its templates print, and that it leaves to whoever installs it.
    pub left_blank: BTreeSet<String>,
}

/// What a chart that is rendered by itself leaves to whoever installs it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Alone {
    /// Its defaults are plainly not meant to be used as they are: there are none, or there are other files of
    /// values, or something that we do not follow names the chart.
    pub needs_values: bool,
    /// A template prints a value that is empty or not set.
    pub prints_blanks: bool,
}

impl Alone {
    /// Whether what it gives is deployed nowhere as it is.
    pub fn is_incomplete(self) -> bool {
        self.needs_values || self.prints_blanks
    }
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

#[cfg(test)]
impl Built {
    /// The place that set the field at `path`: its value, or its key. For an absent field, the patch that removed it,
    /// or else the nearest thing around it.
    pub fn locate(&self, files: &crate::files::Files, path: &crate::document::FieldPath, on_key: bool) -> Place {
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
