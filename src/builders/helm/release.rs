//! A chart, with all that it is rendered with.

use std::path::PathBuf;

use super::values::Values;
use crate::files::Place;

/// What helm calls a release that is given no name.
pub(crate) const UNNAMED: &str = "release-name";

/// Where a release's values come from, which says how much a missing one means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// The chart's own, to which whoever installs it may have to add.
    Defaults,
    /// A file under `ci/`.
    Test,
    /// A HelmRelease, an Application or `helmCharts`.
    Deployment,
}

#[derive(Clone)]
pub(crate) struct Release {
    /// A folder or an archive.
    pub chart: PathBuf,
    /// The chart comes from another repository, so its lines are not the user's to change.
    pub is_pulled: bool,
    pub purpose: Purpose,
    /// A HelmRelease asks for it, and answers for the HelmReleases among its objects.
    pub is_of_flux: bool,
    /// What asks for the release. A finding that has no better place goes here.
    pub place: Place,
    pub name: String,
    /// If it is empty, the run's default applies.
    pub namespace: String,
    /// Files whose merged content replaces the chart's values.yaml, each with what names it. A relative path is one
    /// inside the chart.
    pub default_files: Vec<(PathBuf, Place)>,
    /// Files of values inside a pulled chart, which come before `values`.
    pub value_files: Vec<String>,
    pub values: Values,
    /// `--set` and its like. They cannot be merged into `values`, where a large whole number would become a float.
    pub flags: Vec<String>,
    /// What those flags set, to tell where a value came from.
    pub parameters: Values,
    /// A `${...}` in the values is filled in later.
    pub has_placeholders: bool,
    /// Some file names the chart's path, so a tool that we do not follow may give it values.
    pub is_named_elsewhere: bool,
    pub skip_crds: bool,
    pub skip_tests: bool,
    pub skip_schema: bool,
}

impl Release {
    /// The release that a bare `helm template` makes.
    pub fn new(chart: PathBuf, purpose: Purpose, place: Place) -> Release {
        Release {
            chart,
            is_pulled: false,
            purpose,
            is_of_flux: false,
            place,
            name: UNNAMED.into(),
            namespace: String::new(),
            default_files: Vec::new(),
            value_files: Vec::new(),
            values: Values::default(),
            flags: Vec::new(),
            parameters: Values::default(),
            has_placeholders: false,
            is_named_elsewhere: false,
            skip_crds: false,
            skip_tests: false,
            skip_schema: false,
        }
    }

    /// Whether the real release has values that we do not know.
    pub fn has_unknown_values(&self) -> bool {
        self.values.is_incomplete || self.has_placeholders
    }
}
