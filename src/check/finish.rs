//! The last step of a run, which makes a report of what was found.

use rayon::prelude::*;

use super::{Session, ignore};
use crate::report::{Diagnostic, Report};

impl Session {
    /// Applies comments and the configuration, sorts, and folds a fault that several overlays share into one.
    pub(super) fn finish(&self, report: &mut Report, report_unused_ignores: bool) {
        let config = &self.options.config;
        ignore::apply(&mut report.diagnostics, &self.inputs, report_unused_ignores);
        report
            .diagnostics
            .retain_mut(|each| config.adjust(&mut each.finding) && !config.excludes(&each.place.source.origin));
        report.diagnostics.par_sort_by(|a, b| order(a).cmp(&order(b)));
        if !self.overlays.is_empty() {
            report.diagnostics = fold_shared(std::mem::take(&mut report.diagnostics));
        }
    }
}

fn order(each: &Diagnostic) -> (&std::ffi::OsStr, u32, &str) {
    (each.place.source.name.as_os_str(), each.place.span.start, each.finding.rule())
}

/// Of `sorted`, makes one of those that report the same place for different overlays.
fn fold_shared(sorted: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let mut folded: Vec<Diagnostic> = Vec::with_capacity(sorted.len());
    for mut diagnostic in sorted {
        // An overlay's prefix changes names in a message, and its patches change indexes in a path.
        let is_same = |earlier: &&mut Diagnostic| {
            earlier.finding.path.segments().last() == diagnostic.finding.path.segments().last()
                && !earlier.overlays.is_empty()
                && diagnostic.overlays.iter().all(|overlay| !earlier.overlays.contains(overlay))
        };
        let is_here =
            |earlier: &&mut Diagnostic| !diagnostic.overlays.is_empty() && order(earlier) == order(&diagnostic);
        match folded.iter_mut().rev().take_while(is_here).filter(is_same).last() {
            Some(earlier) => earlier.overlays.append(&mut diagnostic.overlays),
            None => folded.push(diagnostic),
        }
    }
    folded
}
