//! What the parsers give.

use crate::document::{Document, Duplicate, Span};

/// One document of a file, with what kubectl passes over in silence.
#[derive(Clone, Debug)]
pub(crate) struct Parsed {
    pub document: Document,
    /// The piece of the file that it was read from, comments included.
    pub span: Span,
    pub duplicates: Vec<Duplicate>,
    /// Where text starts that follows the document's end with no `---`, and that kubectl never reads.
    pub ignored: Option<usize>,
}
