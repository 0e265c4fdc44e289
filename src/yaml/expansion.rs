//! Bounds on what aliases make of a document. Each is tested before an alias is copied.

use super::{MAX_DEPTH, SyntaxError};
use crate::document::{Node, Span};

/// How many keys and values, and how much text, all the aliases of a document may add to it.
const MAX_NODES: usize = 400_000;
const MAX_BYTES: usize = 64 << 20;
/// kubectl stops once aliases have given this many keys and values for each one that is written out. That also keeps
/// the work on a file of many documents in proportion to its size.
const MAX_FOR_EACH_WRITTEN: usize = 99;
/// Up to this many keys and values, kubectl does not mind the proportion.
const SMALL: usize = 1000;

#[derive(Default)]
pub(super) struct Expansion {
    written: usize,
    aliased: Size,
}

#[derive(Default)]
struct Size {
    /// Keys count too.
    nodes: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    fn of(node: Node) -> Size {
        node.children().fold(Size { nodes: 1, bytes: node.str().len(), depth: 0 }, |size, child| {
            let Size { nodes, bytes, depth } = Size::of(child);
            Size {
                nodes: size.nodes + nodes + usize::from(node.is_map()),
                bytes: size.bytes + bytes + child.key().len(),
                depth: size.depth.max(depth + 1),
            }
        })
    }
}

impl Expansion {
    /// Counts a key, a value or an alias that stands in the text.
    pub fn add_written(&mut self) {
        self.written += 1;
    }

    /// Counts a copy of `original` for the alias in `span`, which is nested `depth` deep.
    pub fn add_alias(&mut self, original: Node, span: Span, depth: usize) -> Result<(), SyntaxError> {
        let (size, at) = (Size::of(original), span.start as usize);
        self.aliased.nodes += size.nodes;
        self.aliased.bytes += size.bytes;
        let Size { nodes, bytes, .. } = self.aliased;
        let past = if depth + size.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(at));
        } else if nodes + self.written > SMALL && nodes > self.written * MAX_FOR_EACH_WRITTEN {
            format!("kubectl's limit of {MAX_FOR_EACH_WRITTEN} values for each that is written out")
        } else if nodes > MAX_NODES || bytes > MAX_BYTES {
            format!("the limit of {MAX_NODES} keys and values, or {} MiB", MAX_BYTES >> 20)
        } else {
            return Ok(());
        };
        Err(SyntaxError::limit(at, format!("this document's aliases expand past {past}"), "use fewer aliases"))
    }
}
