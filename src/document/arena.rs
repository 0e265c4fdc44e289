//! How a document is stored: its nodes in one list, and its strings as ranges.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::key_filter::{KeyFilter, KeyHash, TAGGED};
use super::span::{FileId, Origin, Span};

/// Maps with more entries than this get a hash index, so that no rule is quadratic in a map's size.
pub(super) const INDEXED_ABOVE: usize = 32;
pub(super) const NO_PARENT: u32 = u32::MAX;

/// One Kubernetes object, or any other YAML or JSON value.
#[derive(Clone)]
pub struct Document {
    pub(super) source: Arc<String>,
    /// Strings that do not stand in the source as they are: unescaped, folded, defaulted or decrypted.
    pub(super) extra: String,
    pub(super) slots: Vec<Slot>,
    /// The children of every collection, each collection's in one run.
    pub(super) links: Vec<u32>,
    pub(super) indexes: BTreeMap<u32, HashMap<Box<str>, u32>>,
    pub(super) root: u32,
    /// The document is no Secret, but may hold one's values, as when a `---` is missing between two objects.
    pub(super) tainted: bool,
    /// The file whose text is `source`, once it is [stamped](Document::stamp).
    pub(super) file: Option<FileId>,
    pub(super) notes: Option<Box<Notes>>,
}

/// What only a document that is put together from several files has.
#[derive(Clone, Default)]
pub(super) struct Notes {
    /// The other files that nodes come from. A slot's `file` counts into this, from 1.
    pub(super) files: Vec<FileId>,
    /// For a collection and a key, what took the entry out. An item of a list has the key `""`.
    pub(super) removals: HashMap<(u32, Box<str>), Origin>,
    /// For an entry whose key is written in another file than its value, where the key stands.
    pub(super) keys: HashMap<u32, Origin>,
    pub(super) spellings: HashMap<u32, Box<str>>,
}

/// Names a node of a document without borrowing it. It stays valid in a clone, and across changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(pub(super) u32);

/// How a node was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    /// Without quotes, after a `!!str`. Only a kustomize build tells this from `Plain`.
    Tagged,
    /// A collection laid out by indentation.
    Block,
    /// A collection in brackets or braces.
    Flow,
}

/// A string of a document: a range of the source or, with the top bit set, of `extra`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Text {
    pub(super) start: u32,
    pub(super) len: u32,
}

pub(super) const IN_EXTRA: u32 = 1 << 31;

/// A run of `links`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Children {
    pub(super) start: u32,
    pub(super) len: u32,
    /// Empty for a list.
    pub(super) keys: KeyFilter,
}

/// Equality for short texts, which compares by words where `==` would call `memcmp`.
#[inline(always)]
pub(crate) fn same_key(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            0..4 => a.iter().zip(b).all(|(a, b)| a == b),
            4..8 => same_ends::<4>(a, b),
            8..=16 => same_ends::<8>(a, b),
            _ => {
                let mut words = a.as_chunks::<16>().0.iter().zip(b.as_chunks().0);
                words.all(|(a, b)| a == b) && a.last_chunk::<16>() == b.last_chunk()
            }
        }
}

#[inline(always)]
fn same_ends<const WORD: usize>(a: &[u8], b: &[u8]) -> bool {
    a.first_chunk::<WORD>() == b.first_chunk() && a.last_chunk::<WORD>() == b.last_chunk()
}

/// A node's value as the arena holds it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Raw {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Str(Text),
    List(Children),
    Map(Children),
}

impl Raw {
    /// kubectl sends a whole number as an integer, however it was spelled.
    pub fn number(value: f64) -> Raw {
        const LIMIT: f64 = 9_223_372_036_854_775_808.0;
        if value.fract() == 0.0 && value > -LIMIT && value < LIMIT { Raw::Int(value as i64) } else { Raw::Float(value) }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slot {
    pub(super) value: Raw,
    /// The key in the parent map. For an item of a list, `start` is its index.
    pub(super) key: Text,
    pub(super) span: Span,
    pub(super) key_span: Span,
    pub(super) parent: u32,
    pub(super) style: Style,
    pub(super) marks: u8,
    /// The file that the spans are in: 0 for the document's own, or a position in [`Notes::files`].
    pub(super) file: u16,
}

pub(super) const ANCHORED: u8 = 1;
pub(super) const ALIASED: u8 = 2;
pub(super) const UNTAGGED: u8 = 4;

impl Slot {
    pub(super) fn new(value: Raw, span: Span, style: Style) -> Slot {
        let (key, key_span) = (Text::default(), Span::NONE);
        Slot { value, key, span, key_span, parent: NO_PARENT, style, marks: 0, file: 0 }
    }
}

impl Document {
    pub(super) fn over(source: Arc<String>) -> Document {
        let (slots, links) = (Vec::new(), Vec::new());
        let (extra, indexes) = (String::new(), BTreeMap::new());
        Document { source, extra, slots, links, indexes, root: 0, tainted: false, file: None, notes: None }
    }

    /// About how many bytes the document takes, apart from the text of its file.
    pub(crate) fn weight(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.links[..]) + self.extra.len()
    }

    /// The string values of at least `shortest` bytes, and perhaps some that have been removed. This takes far less
    /// time than a walk of the tree.
    pub(crate) fn long_strings(&self, shortest: usize) -> impl Iterator<Item = &str> {
        let length = |slot: &Slot| if let Raw::Str(text) = slot.value { text.len as usize } else { 0 };
        let long = self.slots.iter().filter(move |slot| length(slot) >= shortest);
        long.filter_map(|slot| if let Raw::Str(text) = slot.value { Some(self.text(text)) } else { None })
    }

    /// A copy with room for the server's defaults, so that adding them does not move everything again.
    pub(crate) fn working_copy(&self) -> Document {
        let Document { source, extra, slots, links, indexes, root, tainted, file, notes } = self;
        let mut copy = Document::with_room(source.clone(), slots.len() + 40, links.len() + 128, extra.len() + 768);
        copy.slots.extend_from_slice(slots);
        copy.links.extend_from_slice(links);
        copy.extra.push_str(extra);
        (copy.indexes, copy.notes) = (indexes.clone(), notes.clone());
        (copy.root, copy.tainted, copy.file) = (*root, *tainted, *file);
        copy
    }

    pub(crate) fn root_id(&self) -> NodeId {
        NodeId(self.root)
    }

    /// The text of the whole file, which spans count from.
    pub(crate) fn source(&self) -> &Arc<String> {
        &self.source
    }

    pub(super) fn text(&self, text: Text) -> &str {
        let (pool, start) = self.pool(text);
        &pool[start..start + text.len as usize]
    }

    pub(super) fn bytes(&self, text: Text) -> &[u8] {
        let (pool, start) = self.pool(text);
        &pool.as_bytes()[start..start + text.len as usize]
    }

    pub(super) fn pool(&self, text: Text) -> (&str, usize) {
        let pool: &str = if text.start & IN_EXTRA == 0 { &self.source } else { &self.extra };
        (pool, (text.start & !IN_EXTRA) as usize)
    }

    pub(super) fn store(&mut self, text: &str) -> Text {
        let start = self.extra.len() as u32 | IN_EXTRA;
        self.extra.push_str(text);
        Text { start, len: text.len() as u32 }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, slot: Slot) -> u32 {
        self.slots.push(slot);
        self.slots.len() as u32 - 1
    }

    pub(super) fn children(&self, children: Children) -> &[u32] {
        &self.links[children.start as usize..][..children.len as usize]
    }

    /// Rules mostly ask for fields that are absent. Inlined, with a literal key, that answer costs one test of a bit.
    #[inline]
    pub(super) fn lookup(&self, map: u32, key: &str) -> Option<u32> {
        let hash = KeyHash::of(key.as_bytes());
        match &self.slots[map as usize].value {
            Raw::Map(children) if children.keys.may_have(hash) => match key.len() {
                4..8 => self.search::<4>(map, children, key, hash),
                8..=16 => self.search::<8>(map, children, key, hash),
                _ => self.search_all(map, children, key, hash),
            },
            _ => None,
        }
    }

    /// The first entry with the key's tag is nearly always the one. This takes only that case, so as to stay small.
    /// Two words of `WORD` bytes cover the key.
    #[inline(never)]
    fn search<const WORD: usize>(&self, map: u32, children: &Children, key: &str, hash: KeyHash) -> Option<u32> {
        let at_first_tag = || {
            let position = children.keys.first_position(hash).filter(|&position| position < children.len as usize)?;
            let child = *self.links.get(children.start as usize + position)?;
            let own = self.slots.get(child as usize)?.key;
            let (pool, start) = self.pool(own);
            let own = pool.as_bytes().get(start..start + own.len as usize)?;
            (own.len() == key.len() && same_ends::<WORD>(own, key.as_bytes())).then_some(child)
        };
        at_first_tag().or_else(|| self.search_all(map, children, key, hash))
    }

    #[inline(never)]
    fn search_all(&self, map: u32, children: &Children, key: &str, hash: KeyHash) -> Option<u32> {
        let ids = self.children(*children);
        if ids.len() > INDEXED_ABOVE
            && let Some(index) = self.indexes.get(&map)
        {
            return index.get(key).copied();
        }
        let first = children.keys.first_position(hash).unwrap_or(TAGGED);
        ids.get(first..)?.iter().copied().find(|&child| self.has_key(child, key))
    }

    #[inline(always)]
    pub(super) fn has_key(&self, entry: u32, key: &str) -> bool {
        let own = self.slots[entry as usize].key;
        own.len as usize == key.len() && same_key(self.bytes(own), key.as_bytes())
    }

    /// The filter of a map that has `entries`.
    pub(super) fn key_filter(&self, entries: &[u32]) -> KeyFilter {
        let mut filter = KeyFilter::default();
        for (position, &entry) in entries.iter().enumerate() {
            filter.add(position, KeyHash::of(self.bytes(self.slots[entry as usize].key)));
        }
        filter
    }

    /// Gives a new collection its children, whose keys are set and distinct.
    pub(super) fn adopt(&mut self, parent: u32, children: &[u32], is_map: bool) {
        let keys = if is_map { self.key_filter(children) } else { KeyFilter::default() };
        let run = Children { start: self.links.len() as u32, len: children.len() as u32, keys };
        self.links.extend_from_slice(children);
        for (index, &child) in children.iter().enumerate() {
            let slot = &mut self.slots[child as usize];
            slot.parent = parent;
            if !is_map {
                (slot.key, slot.key_span) = (Text { start: index as u32, len: 0 }, Span::NONE);
            }
        }
        self.slots[parent as usize].value = if is_map { Raw::Map(run) } else { Raw::List(run) };
        if is_map && children.len() > INDEXED_ABOVE {
            self.reindex(parent, run);
        }
    }

    pub(super) fn reindex(&mut self, map: u32, children: Children) {
        let entry = |&child: &u32| (self.text(self.slots[child as usize].key).into(), child);
        let index = self.children(children).iter().map(entry).collect();
        self.indexes.insert(map, index);
    }
}
