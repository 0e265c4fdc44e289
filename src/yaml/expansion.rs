//! Bounds on what aliases make of a document. Each is tested before an alias is copied.

use std::collections::HashMap;

use super::SyntaxError;
use super::limits::MAX_DEPTH;
use crate::document::{Node, NodeId, Span};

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
    count: Count,
    aliased_bytes: usize,
    /// What each node with aliases in it has counted. That can be more than it holds, since merges repeat entries.
    counts: HashMap<NodeId, Count>,
}

/// Keys and values, as kubectl counts them.
#[derive(Clone, Copy, Default)]
pub(super) struct Count {
    written: usize,
    aliased: usize,
}

impl Count {
    fn check(self, at: usize) -> Result<(), SyntaxError> {
        let Count { written, aliased } = self;
        if aliased + written > SMALL && aliased > written * MAX_FOR_EACH_WRITTEN {
            return Err(past(
                at,
                format!("kubectl's limit of {MAX_FOR_EACH_WRITTEN} values for each that is written out"),
            ));
        }
        Ok(())
    }
}

fn past(at: usize, limit: String) -> SyntaxError {
    SyntaxError::limit(at, format!("this document's aliases expand past {limit}"), "use fewer aliases")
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
        self.count.written += 1;
    }

    /// Takes back a `<<`, or the list after one, which kubectl does not count.
    pub fn forget_written(&mut self) {
        self.count.written -= 1;
    }

    pub fn count(&self) -> Count {
        self.count
    }

    /// Notes what `node` has added since `before`, which was taken just after the node's own start was counted.
    pub fn note(&mut self, node: NodeId, before: Count) {
        if self.count.aliased > before.aliased {
            let (written, aliased) = (self.count.written + 1 - before.written, self.count.aliased - before.aliased);
            self.counts.insert(node, Count { written, aliased });
        }
    }

    fn count_of(&self, node: Node) -> Count {
        let noted = node.id().and_then(|id| self.counts.get(&id)).copied();
        noted.unwrap_or_else(|| Count { written: Size::of(node).nodes, aliased: 0 })
    }

    /// kubectl reads the list after a `<<` from its end, and so may be past its limit before it meets what is written.
    pub fn check_merged(&self, list: Node, mut count: Count, span: Span) -> Result<(), SyntaxError> {
        list.items().rev().map(|item| self.count_of(item)).try_for_each(|Count { written, aliased }| {
            count = Count { written: count.written + written, aliased: count.aliased + aliased };
            count.check(span.start as usize)
        })
    }

    /// Counts a copy of `original` for the alias in `span`, which is nested `depth` deep.
    pub fn add_alias(&mut self, original: Node, span: Span, depth: usize) -> Result<(), SyntaxError> {
        let (size, at) = (Size::of(original), span.start as usize);
        let Count { written, aliased } = self.count_of(original);
        self.count.aliased += written + aliased;
        self.aliased_bytes += size.bytes;
        if depth + size.depth > MAX_DEPTH {
            return Err(SyntaxError::too_deep(at));
        }
        self.count.check(at)?;
        if self.count.aliased > MAX_NODES || self.aliased_bytes > MAX_BYTES {
            return Err(past(at, format!("the limit of {MAX_NODES} keys and values, or {} MiB", MAX_BYTES >> 20)));
        }
        Ok(())
    }
}
