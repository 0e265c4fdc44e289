//! An object that a cluster holds.

use std::path::Path;
use std::sync::Arc;

use crate::document::{Document, Node};
use crate::finding::Elsewhere;

#[derive(Clone, Debug)]
pub(crate) struct StateObject {
    /// The absolute path of its file, or of the build that made it. It is empty if there is neither.
    pub origin: Arc<Path>,
    pub document: Arc<Document>,
}

impl StateObject {
    pub fn name(&self) -> &str {
        self.document.name()
    }

    pub fn spec(&self) -> Node<'_> {
        self.document.root().get("spec")
    }

    /// One of this object's fields, for a finding on another object to point at.
    pub fn field(&self, node: Node<'_>, label: impl Into<String>) -> Elsewhere {
        let StateObject { origin, document } = self.clone();
        Elsewhere { origin, document, path: node.path(), label: label.into() }
    }
}
