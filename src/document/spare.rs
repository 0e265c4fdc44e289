//! The memory of small documents that were dropped, which each thread keeps for its next ones.
//!
//! A check makes two documents of each object, and drops both before the next. Memory that has just been used is still in
//! the processor's cache, and what the allocator gives is not.

use std::cell::RefCell;
use std::mem::take;
use std::sync::Arc;

use super::arena::{Document, Slot};

const MOST_SPARES: usize = 2;
/// A document that lasts may get a spare that is far too large for it, so none is larger than this.
const MOST_BYTES: usize = 32 << 10;

type Spare = (Vec<Slot>, Vec<u32>, String);

thread_local! {
    static SPARES: RefCell<Vec<Spare>> = const { RefCell::new(Vec::new()) };
}

impl Document {
    /// An empty document with room for so many slots, links and bytes of its own text.
    pub(super) fn with_room(source: Arc<String>, slots: usize, links: usize, text: usize) -> Document {
        let mut document = Document::over(source);
        if let Ok(Some(spare)) = SPARES.try_with(|spares| spares.borrow_mut().pop()) {
            (document.slots, document.links, document.extra) = spare;
        }
        document.slots.reserve_exact(slots);
        document.links.reserve_exact(links);
        document.extra.reserve_exact(text);
        document
    }
}

impl Drop for Document {
    fn drop(&mut self) {
        let bytes = self.slots.capacity() * size_of::<Slot>()
            + self.links.capacity() * size_of::<u32>()
            + self.extra.capacity();
        // A thread that is ending has no spares any more.
        let _ = SPARES.try_with(|spares| {
            let mut spares = spares.borrow_mut();
            if bytes <= MOST_BYTES && spares.len() < MOST_SPARES {
                self.slots.clear();
                self.links.clear();
                self.extra.clear();
                spares.push((take(&mut self.slots), take(&mut self.links), take(&mut self.extra)));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spare_holds_nothing_of_its_last_document() {
        let dropped = Document::parse("password: \"hunter\\n2\"\nports: [1, 2]").unwrap().remove(0);
        let memory = dropped.slots.as_ptr();
        drop(dropped);
        let next = Document::with_room(Arc::default(), 1, 1, 1);
        assert_eq!((next.slots.as_ptr(), next.weight()), (memory, 0));
    }

    #[test]
    fn only_a_few_small_ones_are_kept() {
        let with_slots = |slots| Document::with_room(Arc::default(), slots, 0, 0);
        drop([MOST_BYTES, 1, 1, 1].map(with_slots));
        let kept = SPARES.with_borrow(|spares| Vec::from_iter(spares.iter().map(|spare| spare.0.capacity())));
        assert_eq!(kept, [1; MOST_SPARES]);
    }
}
