//! Assembling a document bottom-up, as a parser meets its nodes.

use std::collections::HashMap;
use std::sync::Arc;

use super::arena::{ANCHORED, INDEXED_ABOVE, Slot};
use super::{Document, NodeId, Raw, Span, Style, Text, same_key};

/// A key that a map has twice. The later value is the one that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Duplicate {
    /// The key of the value that is lost.
    pub first: Span,
    pub second: Span,
    /// The value under the second key.
    pub node: NodeId,
}

/// Children are made first and queued with [`item`](Self::item) or [`entry`](Self::entry). Closing a collection
/// takes all that were queued since its [`open`](Self::open).
pub(crate) struct Builder {
    document: Document,
    queued: Vec<u32>,
    /// Entries that came from a merge key, which may repeat a key on purpose.
    merged: std::collections::HashSet<u32>,
    duplicates: Vec<Duplicate>,
}

impl Builder {
    /// `bytes` is the length of the text to be read, from which the number of nodes is guessed.
    pub fn new(source: Arc<String>, bytes: usize) -> Builder {
        let mut document = Document::over(source);
        let nodes = (bytes / 16 + 4).min(1 << 16);
        document.slots.reserve(nodes);
        document.links.reserve(nodes);
        // A large document is mostly block scalars, which are all copied.
        document.extra.reserve(if bytes > 1 << 14 { (bytes / 2).min(1 << 20) } else { 0 });
        Builder { document, queued: Vec::with_capacity(32), merged: Default::default(), duplicates: Vec::new() }
    }

    /// A string that stands in the source as it is.
    pub fn borrowed(&self, start: usize, end: usize) -> Text {
        Text { start: start as u32, len: (end - start) as u32 }
    }

    pub fn owned(&mut self, text: &str) -> Text {
        self.document.store(text)
    }

    pub fn scalar(&mut self, value: Raw, span: Span, style: Style) -> NodeId {
        NodeId(self.document.add(Slot::new(value, span, style)))
    }

    pub fn open(&self) -> usize {
        self.queued.len()
    }

    pub fn item(&mut self, value: NodeId) {
        self.queued.push(value.0);
    }

    pub fn entry(&mut self, key: Text, key_span: Span, value: NodeId) {
        let slot = &mut self.document.slots[value.0 as usize];
        (slot.key, slot.key_span) = (key, key_span);
        self.queued.push(value.0);
    }

    /// Queues the entries of `map`, which is the value of a merge key and is not used otherwise.
    pub fn merge(&mut self, map: NodeId) {
        if let Raw::Map(children) = self.document.slots[map.0 as usize].value {
            for child in self.document.children(children).to_vec() {
                let copy = self.document.copy_within(child, true);
                self.merged.insert(copy);
                self.queued.push(copy);
            }
        }
    }

    pub fn close_list(&mut self, opened: usize, span: Span, style: Style) -> NodeId {
        self.close(opened, span, style, false)
    }

    pub fn close_map(&mut self, opened: usize, span: Span, style: Style) -> NodeId {
        if self.may_repeat_a_key(opened) {
            self.drop_repeated_keys(opened);
        }
        self.close(opened, span, style, true)
    }

    fn close(&mut self, opened: usize, span: Span, style: Style, is_map: bool) -> NodeId {
        let id = self.document.add(Slot::new(Raw::Null, span, style));
        self.document.adopt(id, &self.queued[opened..], is_map);
        self.queued.truncate(opened);
        NodeId(id)
    }

    fn may_repeat_a_key(&self, opened: usize) -> bool {
        let entries = &self.queued[opened..];
        let key = |id: u32| self.document.slots[id as usize].key;
        let same = |a: Text, b: Text| a.len == b.len && same_key(self.document.bytes(a), self.document.bytes(b));
        entries.len() > INDEXED_ABOVE
            || (1..entries.len()).any(|at| entries[..at].iter().any(|&earlier| same(key(earlier), key(entries[at]))))
    }

    fn drop_repeated_keys(&mut self, opened: usize) {
        let entries = self.queued.split_off(opened);
        let mut positions: HashMap<&[u8], usize> = HashMap::with_capacity(entries.len());
        for id in entries {
            let slot = &self.document.slots[id as usize];
            let position = *positions.entry(self.document.bytes(slot.key)).or_insert(self.queued.len());
            let Some(earlier) = self.queued.get_mut(position).map(|place| std::mem::replace(place, id)) else {
                self.queued.push(id);
                continue;
            };
            if !self.merged.contains(&earlier) && !self.merged.contains(&id) {
                let first = self.document.slots[earlier as usize].key_span;
                self.duplicates.push(Duplicate { first, second: slot.key_span, node: NodeId(id) });
            }
        }
    }

    pub fn anchor(&mut self, node: NodeId) {
        self.document.slots[node.0 as usize].marks |= ANCHORED;
    }

    /// A copy of `original` for the alias at `span`.
    pub fn alias(&mut self, original: NodeId, span: Span) -> NodeId {
        let copy = self.document.copy_within(original.0, true);
        self.document.slots[copy as usize].span = span;
        NodeId(copy)
    }

    /// The nodes made so far. Only those that are closed can be read.
    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn node_count(&self) -> usize {
        self.document.slots.len()
    }

    pub fn finish(mut self, root: NodeId) -> (Document, Vec<Duplicate>) {
        self.document.root = root.0;
        (self.document, self.duplicates)
    }
}
