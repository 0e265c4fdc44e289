//! A document as a Kubernetes object.

use super::Document;

impl Document {
    /// The object's `apiVersion`, or `""`.
    pub fn api_version(&self) -> &str {
        self.root().get("apiVersion").str()
    }

    /// The API group of `apiVersion`, which is `""` for the core group.
    pub(crate) fn group(&self) -> &str {
        split_api_version(self.api_version()).0
    }

    /// The object's `kind`, or `""`.
    pub fn kind(&self) -> &str {
        self.root().get("kind").str()
    }

    /// The object's `metadata.name`, or `""`.
    pub fn name(&self) -> &str {
        self.root().get("metadata").get("name").str()
    }

    /// The object's `metadata.namespace`, unless it is absent or empty.
    pub fn namespace(&self) -> Option<&str> {
        Some(self.root().get("metadata").get("namespace").str()).filter(|namespace| !namespace.is_empty())
    }

    /// Whether this is a core Secret.
    pub(crate) fn is_secret(&self) -> bool {
        self.kind() == "Secret" && self.group().is_empty()
    }
}

/// Shows which object this is and none of its values, so that a Secret cannot reach a log by accident.
impl std::fmt::Debug for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Document")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

/// Splits `apps/v1` into group and version. The group of `v1` is `""`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    match api_version.bytes().position(|byte| byte == b'/') {
        Some(slash) => (&api_version[..slash], &api_version[slash + 1..]),
        None => ("", api_version),
    }
}
