//! Changing a document: defaults, pruning, decrypted values.
//!
//! A [`Node`] borrows its document, so a change names its place by [`NodeId`].

use std::sync::Arc;

use super::arena::{ALIASED, Children, INDEXED_ABOVE, NO_PARENT, Slot, UNTAGGED};
use super::key_filter::KeyHash;
use super::{Document, Node, NodeId, Raw, Span, Style, Text, Value};

/// A value to put into a document. Strings, integers, booleans and nodes convert into it.
#[derive(Clone, Copy)]
pub(crate) enum New<'a> {
    /// A scalar, or an empty list or map.
    Value(Value<'a>),
    /// A deep copy of a node of another document, with the origins that it has there.
    Copy(Node<'a>),
    /// A deep copy of a node of the same document.
    CopyOwn(NodeId),
}

impl New<'_> {
    pub const MAP: New<'static> = New::Value(Value::Map);
    pub const LIST: New<'static> = New::Value(Value::List);
}

impl<'a> From<&'a str> for New<'a> {
    fn from(text: &'a str) -> Self {
        New::Value(Value::Str(text))
    }
}

impl From<i64> for New<'_> {
    fn from(number: i64) -> Self {
        New::Value(Value::Int(number))
    }
}

impl From<bool> for New<'_> {
    fn from(value: bool) -> Self {
        New::Value(Value::Bool(value))
    }
}

impl<'a> From<Node<'a>> for New<'a> {
    fn from(node: Node<'a>) -> Self {
        New::Copy(node)
    }
}

impl Document {
    /// A document that stands in no file.
    pub(crate) fn new<'a>(value: impl Into<New<'a>>) -> Document {
        let mut document = Document::over(Arc::default());
        document.root = document.make(value.into());
        document
    }

    /// Sets `key` in `map`, in the old value's position if there was one. A null `map` becomes a map first, and any
    /// other value is left alone.
    #[inline]
    pub(crate) fn set<'a>(&mut self, map: NodeId, key: &str, value: impl Into<New<'a>>) -> NodeId {
        if let Some(old) = self.lookup(map.0, key) {
            self.replace(NodeId(old), value);
            return NodeId(old);
        }
        self.add_entry(map, key, value.into())
    }

    /// `map` does not have `key` yet.
    fn add_entry(&mut self, map: NodeId, key: &str, value: New<'_>) -> NodeId {
        let id = self.make(value);
        let mut children = match self.slots[map.0 as usize].value {
            Raw::Map(children) => children,
            Raw::Null => Children::default(),
            _ => return NodeId(id),
        };
        self.slots[id as usize].key = self.store(key);
        children.keys.add(children.len as usize, KeyHash::of(key.as_bytes()));
        let children = self.append(map, children, id);
        self.slots[map.0 as usize].value = Raw::Map(children);
        if children.len as usize > INDEXED_ABOVE {
            match self.indexes.get_mut(&map.0) {
                Some(index) if children.len as usize > INDEXED_ABOVE + 1 => drop(index.insert(key.into(), id)),
                _ => self.reindex(map.0, children),
            }
        }
        NodeId(id)
    }

    /// Sets `key` in `map` if it is absent or null. Returns the value that is there afterwards.
    #[inline]
    pub(crate) fn set_default<'a>(&mut self, map: NodeId, key: &str, value: impl Into<New<'a>>) -> NodeId {
        match self.lookup(map.0, key).map(NodeId) {
            Some(existing) if self.node(existing).is_set() => existing,
            Some(_) => self.set(map, key, value),
            None => self.add_entry(map, key, value.into()),
        }
    }

    /// Adds an item to `list`. A null becomes a list first, and any other value is left alone.
    pub(crate) fn push<'a>(&mut self, list: NodeId, value: impl Into<New<'a>>) -> NodeId {
        let id = self.make(value.into());
        let children = match self.slots[list.0 as usize].value {
            Raw::List(children) => children,
            Raw::Null => Children::default(),
            _ => return NodeId(id),
        };
        self.slots[id as usize].key = Text { start: children.len, len: 0 };
        self.slots[list.0 as usize].value = Raw::List(self.append(list, children, id));
        NodeId(id)
    }

    /// Gives `node` another value. It keeps its key and its id, and loses its span. A copy brings its origin along.
    pub(crate) fn replace<'a>(&mut self, node: NodeId, value: impl Into<New<'a>>) {
        let made = self.make(value.into());
        let value = self.slots[made as usize].value;
        if let Raw::List(children) | Raw::Map(children) = value {
            for position in children.start..children.start + children.len {
                self.slots[self.links[position as usize] as usize].parent = node.0;
            }
        }
        if let Some(index) = self.indexes.remove(&made) {
            self.indexes.insert(node.0, index);
        }
        if let Some(notes) = &mut self.notes {
            notes.spellings.remove(&node.0);
            if let Some(spelling) = notes.spellings.remove(&made) {
                notes.spellings.insert(node.0, spelling);
            }
        }
        let made = self.slots[made as usize];
        let slot = &mut self.slots[node.0 as usize];
        (slot.value, slot.span, slot.style) = (value, Span::NONE, made.style);
        slot.marks = slot.marks & !UNTAGGED | made.marks & UNTAGGED;
        if made.file != 0 {
            (slot.file, slot.span, slot.key_span) = (made.file, made.span, made.key_span);
        }
    }

    /// A node that is in no collection yet, for [`set_items`](Self::set_items).
    pub(crate) fn create<'a>(&mut self, value: impl Into<New<'a>>) -> NodeId {
        NodeId(self.make(value.into()))
    }

    /// Makes `list` a list of `items`, which are its own or newly [created](Self::create), and numbers them anew.
    pub(crate) fn set_items(&mut self, list: NodeId, items: &[NodeId]) {
        let items: Vec<u32> = items.iter().map(|item| item.0).collect();
        self.adopt(list.0, &items, false);
    }

    /// Gives an entry of a map another key, which no other entry of that map has.
    pub(crate) fn rename(&mut self, entry: NodeId, key: &str) {
        let map = self.slots[entry.0 as usize].parent;
        if let Some(Raw::Map(children)) = self.slots.get(map as usize).map(|slot| slot.value) {
            self.slots[entry.0 as usize].key = self.store(key);
            let children = Children { keys: self.key_filter(self.children(children)), ..children };
            self.slots[map as usize].value = Raw::Map(children);
            if children.len as usize > INDEXED_ABOVE {
                self.reindex(map, children);
            }
        }
    }

    /// Takes `key` out of `map`.
    pub(crate) fn remove(&mut self, map: NodeId, key: &str) {
        if let Some(id) = self.lookup(map.0, key) {
            self.retain(map, |node| node.id() != Some(NodeId(id)));
        }
    }

    /// Keeps the entries or items of `collection` that `keep` accepts. Items keep their index in paths, so that a
    /// finding still names the place in the manifest.
    pub(crate) fn retain(&mut self, collection: NodeId, mut keep: impl FnMut(Node<'_>) -> bool) {
        let (Raw::List(children) | Raw::Map(children)) = self.slots[collection.0 as usize].value else { return };
        let mut kept = Children { len: 0, ..children };
        let verdicts: Vec<bool> = self.node(collection).children().map(&mut keep).collect();
        for (position, _) in (children.start as usize..).zip(verdicts).filter(|(_, keep)| *keep) {
            self.links[(kept.start + kept.len) as usize] = self.links[position];
            kept.len += 1;
        }
        if kept.len < children.len && self.node(collection).is_map() {
            kept.keys = self.key_filter(self.children(kept));
        }
        match &mut self.slots[collection.0 as usize].value {
            Raw::Map(run) if kept.len < children.len && kept.len as usize > INDEXED_ABOVE => {
                *run = kept;
                self.reindex(collection.0, kept);
            }
            Raw::List(run) | Raw::Map(run) => *run = kept,
            _ => {}
        }
    }

    #[inline]
    fn append(&mut self, parent: NodeId, mut children: Children, child: u32) -> Children {
        let end = (children.start + children.len) as usize;
        if end != self.links.len() {
            let moved_to = self.links.len() as u32;
            self.links.extend_from_within(children.start as usize..end);
            children.start = moved_to;
        }
        self.links.push(child);
        self.slots[child as usize].parent = parent.0;
        Children { len: children.len + 1, ..children }
    }

    fn make(&mut self, value: New<'_>) -> u32 {
        let raw = match value {
            New::Copy(node) => return self.copy_in(node, false),
            New::CopyOwn(id) => return self.copy_within(id.0, false),
            New::Value(Value::Absent | Value::Null) => Raw::Null,
            New::Value(Value::Bool(value)) => Raw::Bool(value),
            New::Value(Value::Int(number)) => Raw::Int(number),
            New::Value(Value::Float(number)) => Raw::number(number),
            New::Value(Value::Str(text)) => Raw::Str(self.store(text)),
            New::Value(Value::List) => Raw::List(Children::default()),
            New::Value(Value::Map) => Raw::Map(Children::default()),
        };
        self.add(Slot::new(raw, Span::NONE, Style::Plain))
    }

    /// Copies a node of another document. With `same_file`, the two share a source and the copy keeps its spans.
    fn copy_in(&mut self, node: Node<'_>, same_file: bool) -> u32 {
        let id = self.make(New::Value(node.value()));
        if same_file && let Some(NodeId(original)) = node.id() {
            let original = node.document().slots[original as usize];
            let copy = &mut self.slots[id as usize];
            *copy = Slot { value: copy.value, parent: NO_PARENT, ..original };
        } else if let Some((origin, original)) = node.origin().zip(node.slot()) {
            self.set_origin(NodeId(id), Some(origin));
            let copy = &mut self.slots[id as usize];
            (copy.style, copy.marks) = (original.style, original.marks);
        }
        if let Some(spelling) = node.spelling() {
            self.set_spelling(NodeId(id), Some(spelling));
        }
        if !node.is_empty() {
            let copy_child = |child: Node<'_>| {
                let copy = self.copy_in(child, same_file);
                self.slots[copy as usize].key = self.store(child.key());
                copy
            };
            let children: Vec<u32> = node.children().map(copy_child).collect();
            self.adopt(id, &children, node.is_map());
        }
        id
    }

    pub(super) fn copy_within(&mut self, original: u32, aliased: bool) -> u32 {
        let slot = self.slots[original as usize];
        let marks = slot.marks & UNTAGGED | if aliased { ALIASED } else { 0 };
        let id = self.add(Slot { parent: NO_PARENT, marks, ..slot });
        if let Some(notes) = &mut self.notes
            && let Some(spelling) = notes.spellings.get(&original)
        {
            notes.spellings.insert(id, spelling.clone());
        }
        if let Raw::List(run) | Raw::Map(run) = slot.value {
            let mut children = self.children(run).to_vec();
            for child in &mut children {
                *child = self.copy_within(*child, aliased);
            }
            self.adopt(id, &children, matches!(slot.value, Raw::Map(_)));
        }
        id
    }
}

impl Node<'_> {
    /// This node as a document of its own, with the spans that it has here.
    pub(crate) fn to_document(self) -> Document {
        let mut document = Document::over(self.document().source.clone());
        document.file = self.document().file;
        if let Some(notes) = &self.document().notes {
            document.notes.get_or_insert_default().files = notes.files.clone();
        }
        document.root = document.copy_in(self, true);
        document
    }
}
