//! What only a real cluster can say about itself.

use std::collections::{BTreeMap, BTreeSet};

/// Without a fact, a verdict that rests on it is a warning or is left out. With it, the verdict is exact.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    /// The kinds of each `apiVersion` that the cluster serves. Empty if that is not known.
    pub served: BTreeMap<String, BTreeSet<String>>,
    /// Whether each feature gate is on. One that is not listed is at its release's default.
    pub gates: BTreeMap<String, bool>,
    /// Those of `Namespace`, `PriorityClass` and `RuntimeClass` of which the cluster has no objects but the given ones.
    pub complete: BTreeSet<String>,
}

impl Facts {
    /// Whether the cluster serves the kind, if that is known.
    pub fn serves(&self, api_version: &str, kind: &str) -> Option<bool> {
        (!self.served.is_empty()).then(|| self.served.get(api_version).is_some_and(|kinds| kinds.contains(kind)))
    }
}
