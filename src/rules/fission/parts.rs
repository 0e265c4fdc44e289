//! The fields of Fission's objects that several rules read.

use crate::document::Node;

/// The `ExecutorType` in a Function's `spec`.
pub(super) fn executor(spec: Node<'_>) -> Node<'_> {
    spec.dig("InvokeStrategy.ExecutionStrategy.ExecutorType")
}

/// Both archives of a Package's `spec`.
pub(super) fn archives(spec: Node<'_>) -> [Node<'_>; 2] {
    [spec.get("source"), spec.get("deployment")]
}
