//! How much is read before a text is refused.

/// The longest file that is read.
pub(crate) const MAX_BYTES: usize = 128 << 20;
/// How deep collections may nest. Everything that walks a document recurses, and relies on this.
pub(crate) const MAX_DEPTH: usize = 200;
/// How many nodes one document may have.
pub(super) const MAX_NODES: usize = 2_500_000;
/// How many documents one file may have.
pub(super) const MAX_DOCUMENTS: usize = 1_000_000;
