//! Checks of Secrets as they lie in files, which need `.ksp.yaml` but no private key.

use std::path::Path;

use crate::config::Config;
use crate::document::Document;
use crate::finding::{Finding, Rule};

pub(super) static RULES: &[&Rule] = &[];

pub(super) struct SecretRules;

impl SecretRules {
    pub fn new(_config: &Config) -> SecretRules {
        SecretRules
    }

    /// Checks a Secret, or a patch for one, as it stands in the file at the absolute path `origin`.
    pub fn check(&self, _origin: &Path, _secret: &Document) -> Vec<Finding> {
        Vec::new()
    }
}
