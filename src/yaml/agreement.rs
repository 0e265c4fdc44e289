//! The property that the fast path must keep, for the tests and the fuzzer.

use std::sync::Arc;

use super::{fast, full, split};
use crate::document::Node;

/// Panics unless the full parser gives the same tree and spans wherever the fast path gives any. Returns whether it did.
pub(crate) fn assert_on(text: &Arc<String>) -> bool {
    let mut taken = false;
    for piece in split(text) {
        let full = full::parse(text, piece.span);
        let Ok(Some(fast)) = fast::parse(text, piece.span) else { continue };
        taken = true;
        match full {
            Ok(Some(full)) => {
                assert_eq!(outline(fast.document.root()), outline(full.document.root()), "{text:?}");
                assert_eq!((fast.duplicates.len(), fast.ignored), (full.duplicates.len(), full.ignored), "{text:?}");
            }
            Ok(None) => assert!(!fast.document.root().is_set(), "{text:?}"),
            Err(error) => panic!("only the fast path reads {text:?}: {error}"),
        }
    }
    taken
}

fn outline(node: Node) -> String {
    let children: String = node.children().map(outline).collect();
    format!(
        "({:?} {:?} {:?} {:?} {:?} {children})",
        node.key(),
        node.key_span(),
        node.value(),
        node.span(),
        node.style()
    )
}
