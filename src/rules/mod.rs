//! The rules. Each is a plain function, with its id and explanation declared beside it.
//!
//! A file names the upstream function that it follows, so that a new release is a diff to read. A path that starts with
//! `pkg/` or `plugin/` is in the Kubernetes repository, and any other is below its `staging/src/k8s.io/`.

pub(crate) mod builtin;
pub(crate) mod common;
pub(crate) mod crd;
pub(crate) mod fission;
pub(crate) mod kit;
pub(crate) mod plugins;
pub(crate) mod policy;
pub(crate) mod secret;

use self::common::{api, apply, decode, metadata, placeholder, size};
use crate::finding::Rule;

/// Every rule that `admit` can report.
pub(crate) fn catalog() -> Vec<&'static Rule> {
    [
        kit::conditions::RULES,
        kit::expression::RULES,
        api::RULES,
        apply::RULES,
        decode::RULES,
        metadata::RULES,
        placeholder::RULES,
        size::RULES,
        &builtin::catalog(),
        &crd::definition::catalog(),
        &crd::resource::catalog(),
        &plugins::catalog(),
        &policy::catalog(),
        &fission::catalog(),
        &secret::catalog(),
    ]
    .concat()
}
