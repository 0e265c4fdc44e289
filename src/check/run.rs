//! What the steps of one check share.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use super::read::Reader;
use super::selection::Selection;
use super::suppress::Suppression;
use super::workspace::Workspace;
use crate::files::Input;
use crate::report::{Diagnostic, Report};

pub(super) struct Run<'a> {
    pub workspace: &'a Workspace,
    pub selection: &'a Selection,
    pub suppression: Suppression<'a>,
}

impl Run<'_> {
    /// Adds those of `diagnostics` to `report` that the user has not suppressed.
    pub fn record(&self, diagnostics: impl IntoIterator<Item = Diagnostic>, report: &mut Report) {
        diagnostics.into_iter().filter_map(|each| self.suppression.apply(each)).for_each(|each| report.add(each));
    }
}

impl Workspace {
    pub(super) fn reader<'a>(&'a self, input: &'a Input) -> Reader<'a> {
        let allow_placeholders = self.options.allow_placeholders || self.plans.has_substitution;
        Reader { input, files: &self.tree.files, allow_placeholders }
    }
}

/// A bug of ours in one file must not cost the verdict on the others, nor pass for a verdict.
pub(super) fn guarded<T>(name: &Path, work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| format!("{} was not checked, because of a bug in ksp; please report it", name.display()))
}
