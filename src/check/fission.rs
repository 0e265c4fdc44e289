//! `fission spec` folders, which `fission spec apply` sends and kubectl does not.

use super::{Input, Object};
use crate::report::Diagnostic;

/// The object as the cluster would get it. Nothing for one that stays local.
pub(super) fn as_sent(object: Object, _input: &Input, _namespace: Option<&str>) -> Option<Object> {
    Some(object)
}

pub(super) fn check_folders(_inputs: &[Input]) -> Vec<Diagnostic> {
    Vec::new()
}
