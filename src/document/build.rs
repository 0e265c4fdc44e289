//! Assembling a document as a parser meets its nodes.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::arena::{ANCHORED, Children, INDEXED_ABOVE, Slot};
use super::key_filter::{KeyFilter, KeyHash};
use super::{Document, NodeId, Raw, Span, Style, Text};

/// A key that a map has twice. The later value is the one that counts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Duplicate {
    /// The key of the value that is lost.
    pub first: Span,
    pub second: Span,
    /// The value under the second key.
    pub node: NodeId,
}

/// A collection whose children are being read.
pub(crate) struct Opened {
    id: u32,
    /// Where its children start among those that are queued.
    first: usize,
    keys: KeyFilter,
    may_repeat_a_key: bool,
}

/// A collection is [opened](Self::open), gets each [`item`](Self::item) or [`entry`](Self::entry) once that is whole,
/// and is closed.
pub(crate) struct Builder {
    document: Document,
    queued: Vec<u32>,
    /// Entries that came from a merge key, which may repeat a key on purpose.
    merged: BTreeSet<u32>,
    duplicates: Vec<Duplicate>,
}

impl Builder {
    /// `bytes` is the length of the text to be read, from which the number of nodes is guessed.
    pub fn new(source: Arc<String>, bytes: usize) -> Builder {
        let nodes = (bytes / 16 + 4).min(1 << 16);
        // A large document is mostly block scalars, which are all copied.
        let text = if bytes > 1 << 14 { (bytes / 2).min(1 << 20) } else { 0 };
        let document = Document::with_room(source, nodes, nodes, text);
        Builder { document, queued: Vec::with_capacity(32), merged: Default::default(), duplicates: Vec::new() }
    }

    /// A string that stands in the source as it is.
    pub fn borrowed(&self, start: usize, end: usize) -> Text {
        Text { start: start as u32, len: (end - start) as u32 }
    }

    pub fn owned(&mut self, text: &str) -> Text {
        self.document.store(text)
    }

    #[inline(always)]
    pub fn scalar(&mut self, value: Raw, span: Span, style: Style) -> NodeId {
        NodeId(self.document.add(Slot::new(value, span, style)))
    }

    /// Starts a list or a map.
    #[inline]
    pub fn open(&mut self) -> Opened {
        let id = self.document.add(Slot::new(Raw::Null, Span::NONE, Style::Plain));
        Opened { id, first: self.queued.len(), keys: KeyFilter::default(), may_repeat_a_key: false }
    }

    #[inline]
    pub fn item(&mut self, list: &mut Opened, value: NodeId) {
        let index = (self.queued.len() - list.first) as u32;
        self.queue(list, Text { start: index, len: 0 }, Span::NONE, value.0);
    }

    #[inline(always)]
    pub fn entry(&mut self, map: &mut Opened, key: Text, key_span: Span, value: NodeId) {
        let (hash, position) = (KeyHash::of(self.document.bytes(key)), self.queued.len() - map.first);
        if map.keys.may_have(hash) {
            map.may_repeat_a_key |= position > INDEXED_ABOVE || self.has_queued(map, key);
        }
        map.keys.add(position, hash);
        self.queue(map, key, key_span, value.0);
    }

    #[inline]
    fn queue(&mut self, collection: &Opened, key: Text, key_span: Span, child: u32) {
        let slot = &mut self.document.slots[child as usize];
        (slot.parent, slot.key, slot.key_span) = (collection.id, key, key_span);
        self.queued.push(child);
    }

    #[inline(never)]
    fn has_queued(&self, map: &Opened, key: Text) -> bool {
        let key = self.document.text(key);
        let has_key = |&entry: &u32| self.document.has_key(entry, key);
        self.queued[map.first..].iter().any(has_key)
    }

    /// Adds the entries of `other`, which is the value of a merge key and is not used otherwise.
    pub fn merge(&mut self, map: &mut Opened, other: NodeId) {
        if let Raw::Map(children) = self.document.slots[other.0 as usize].value {
            for child in self.document.children(children).to_vec() {
                let copy = self.document.copy_within(child, true);
                let Slot { key, key_span, .. } = self.document.slots[copy as usize];
                self.merged.insert(copy);
                self.entry(map, key, key_span, NodeId(copy));
            }
        }
    }

    #[inline]
    pub fn close_list(&mut self, list: Opened, span: Span, style: Style) -> NodeId {
        let items = self.take_queued(&list);
        self.fill(list.id, Raw::List(items), span, style)
    }

    #[inline(always)]
    pub fn close_map(&mut self, mut map: Opened, span: Span, style: Style) -> NodeId {
        if map.may_repeat_a_key {
            self.drop_repeated_keys(map.first);
            map.keys = self.document.key_filter(&self.queued[map.first..]);
        }
        let entries = self.take_queued(&map);
        if entries.len as usize > INDEXED_ABOVE {
            self.document.reindex(map.id, entries);
        }
        self.fill(map.id, Raw::Map(entries), span, style)
    }

    #[inline]
    fn take_queued(&mut self, collection: &Opened) -> Children {
        let (links, queued) = (&mut self.document.links, &self.queued[collection.first..]);
        let children = Children { start: links.len() as u32, len: queued.len() as u32, keys: collection.keys };
        links.extend_from_slice(queued);
        self.queued.truncate(collection.first);
        children
    }

    #[inline]
    fn fill(&mut self, id: u32, value: Raw, span: Span, style: Style) -> NodeId {
        let slot = &mut self.document.slots[id as usize];
        (slot.value, slot.span, slot.style) = (value, span, style);
        NodeId(id)
    }

    #[inline(never)]
    fn drop_repeated_keys(&mut self, first: usize) {
        let entries = self.queued.split_off(first);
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
