//! The tree that a manifest is read into, with the byte span of every node.
//!
//! A [`Document`] is an arena. Its strings are ranges of the file's text, so reading copies almost nothing. It is
//! read through [`Node`], a `Copy` cursor that may also stand for a field that is absent.

mod build;
mod bytes;
mod change;
mod json;
mod node;
mod origin;
mod path;
mod shown;
mod spelling;

use std::collections::HashMap;
use std::sync::Arc;

pub(crate) use build::{Builder, Duplicate};
pub(crate) use bytes::{decode_base64, encode_base64};
pub(crate) use change::New;
pub use node::{Node, Value};
pub use path::FieldPath;
pub(crate) use path::{PathSet, Segment};
pub(crate) use shown::quoted;

/// Maps with more entries than this get a hash index, so that no rule is quadratic in a map's size.
const INDEXED_ABOVE: usize = 32;
const NO_PARENT: u32 = u32::MAX;

/// One Kubernetes object, or any other YAML or JSON value.
#[derive(Clone)]
pub struct Document {
    source: Arc<String>,
    /// Strings that do not stand in the source as they are: unescaped, folded, defaulted or decrypted.
    extra: String,
    slots: Vec<Slot>,
    /// The children of every collection, each collection's in one run.
    links: Vec<u32>,
    indexes: HashMap<u32, HashMap<Box<str>, u32>>,
    root: u32,
    /// The document is no Secret, but may hold one's values, as when a `---` is missing between two objects.
    tainted: bool,
    /// The file whose text is `source`, once it is [stamped](Document::stamp).
    file: Option<FileId>,
    notes: Option<Box<Notes>>,
}

/// What only a document that is put together from several files has.
#[derive(Clone, Default)]
struct Notes {
    /// The other files that nodes come from. A slot's `file` counts into this, from 1.
    files: Vec<FileId>,
    /// For a collection and a key, what took the entry out. An item of a list has the key `""`.
    removals: HashMap<(u32, Box<str>), Origin>,
    /// For an entry whose key is written in another file than its value, where the key stands.
    keys: HashMap<u32, Origin>,
    spellings: HashMap<u32, Box<str>>,
}

/// Where a value was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Origin {
    pub file: FileId,
    pub span: Span,
    pub key_span: Option<Span>,
}

/// Names a node of a document without borrowing it. It stays valid in a clone, and across changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(u32);

/// Names one text of one file, for as long as the process runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FileId(pub u32);

/// A range of bytes in a file's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of a node that stands in no file.
    const NONE: Span = Span { start: u32::MAX, end: u32::MAX };

    /// Offsets fit: the readers refuse a text that is longer than `u32` can count.
    pub fn new(start: usize, end: usize) -> Span {
        Span { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    /// Whether the byte at `at` lies in one of `sorted`, which do not overlap.
    pub fn any_holds(sorted: &[Span], at: usize) -> bool {
        sorted[..sorted.partition_point(|span| span.start as usize <= at)]
            .last()
            .is_some_and(|span| at < span.end as usize)
    }

    fn known(self) -> Option<Span> {
        (self != Span::NONE).then_some(self)
    }
}

/// How a node was written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
    Folded,
    /// A collection laid out by indentation.
    Block,
    /// A collection in brackets or braces.
    Flow,
}

/// A string of a document: a range of the source or, with the top bit set, of `extra`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Text {
    start: u32,
    len: u32,
}

const IN_EXTRA: u32 = 1 << 31;

/// A run of `links`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Children {
    start: u32,
    len: u32,
    /// In a map, the [`key_bit`] of every key that it has had.
    keys: u32,
}

#[inline]
fn key_bit(key: &[u8]) -> u32 {
    let ends = key.first().zip(key.last()).map_or(0, |(&first, &last)| usize::from(first) * 3 + usize::from(last) * 5);
    1 << ((ends + key.len() * 11) % 32)
}

/// Equality for short texts, which compares by words where `==` would call `memcmp`.
#[inline]
pub(crate) fn same_key(a: &[u8], b: &[u8]) -> bool {
    a.len() == b.len()
        && match a.len() {
            4..=8 => a.first_chunk::<4>() == b.first_chunk() && a.last_chunk::<4>() == b.last_chunk(),
            9..=16 => a.first_chunk::<8>() == b.first_chunk() && a.last_chunk::<8>() == b.last_chunk(),
            _ => a == b,
        }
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
struct Slot {
    value: Raw,
    /// The key in the parent map. For an item of a list, `start` is its index.
    key: Text,
    span: Span,
    key_span: Span,
    parent: u32,
    style: Style,
    marks: u8,
    /// The file that the spans are in: 0 for the document's own, or a position in [`Notes::files`].
    file: u16,
}

const ANCHORED: u8 = 1;
const ALIASED: u8 = 2;
const UNTAGGED: u8 = 4;

impl Slot {
    fn new(value: Raw, span: Span, style: Style) -> Slot {
        let (key, key_span) = (Text::default(), Span::NONE);
        Slot { value, key, span, key_span, parent: NO_PARENT, style, marks: 0, file: 0 }
    }
}

impl Document {
    fn over(source: Arc<String>) -> Document {
        let (slots, links) = (Vec::new(), Vec::new());
        let (extra, indexes) = (String::new(), HashMap::new());
        Document { source, extra, slots, links, indexes, root: 0, tainted: false, file: None, notes: None }
    }

    /// About how many bytes the document takes, apart from the text of its file.
    pub(crate) fn weight(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.links[..]) + self.extra.len()
    }

    /// A copy with room for the server's defaults, so that adding them does not move everything again.
    pub(crate) fn working_copy(&self) -> Document {
        fn roomy<T: Copy>(items: &[T], room: usize) -> Vec<T> {
            let mut copy = Vec::with_capacity(items.len() + room);
            copy.extend_from_slice(items);
            copy
        }
        let mut extra = String::with_capacity(self.extra.len() + 768);
        extra.push_str(&self.extra);
        let (slots, links) = (roomy(&self.slots, 40), roomy(&self.links, 128));
        let (source, indexes, notes) = (self.source.clone(), self.indexes.clone(), self.notes.clone());
        Document { source, extra, slots, links, indexes, notes, ..*self }
    }

    /// The top of the tree.
    pub fn root(&self) -> Node<'_> {
        Node::at(self, self.root)
    }

    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node::at(self, id.0)
    }

    pub(crate) fn root_id(&self) -> NodeId {
        NodeId(self.root)
    }

    /// The text of the whole file, which spans count from.
    pub(crate) fn source(&self) -> &Arc<String> {
        &self.source
    }

    /// The object's `apiVersion`, or `""`.
    pub fn api_version(&self) -> &str {
        self.root().get("apiVersion").str()
    }

    /// The API group of `apiVersion`, which is `""` for the core group.
    pub(crate) fn group(&self) -> &str {
        split_api_version(self.api_version()).0
    }

    /// The object's `kind`, or `""`.
    pub fn kind(&self) -> &str {
        self.root().get("kind").str()
    }

    /// The object's `metadata.name`, or `""`.
    pub fn name(&self) -> &str {
        self.root().get("metadata").get("name").str()
    }

    /// The object's `metadata.namespace`, unless it is absent or empty.
    pub fn namespace(&self) -> Option<&str> {
        Some(self.root().get("metadata").get("namespace").str()).filter(|namespace| !namespace.is_empty())
    }

    /// Whether this is a core Secret.
    pub(crate) fn is_secret(&self) -> bool {
        self.kind() == "Secret" && self.group().is_empty()
    }

    fn text(&self, text: Text) -> &str {
        let (pool, start) = self.pool(text);
        &pool[start..start + text.len as usize]
    }

    fn bytes(&self, text: Text) -> &[u8] {
        let (pool, start) = self.pool(text);
        &pool.as_bytes()[start..start + text.len as usize]
    }

    fn pool(&self, text: Text) -> (&str, usize) {
        let pool: &str = if text.start & IN_EXTRA == 0 { &self.source } else { &self.extra };
        (pool, (text.start & !IN_EXTRA) as usize)
    }

    fn store(&mut self, text: &str) -> Text {
        let start = self.extra.len() as u32 | IN_EXTRA;
        self.extra.push_str(text);
        Text { start, len: text.len() as u32 }
    }

    fn add(&mut self, slot: Slot) -> u32 {
        self.slots.push(slot);
        self.slots.len() as u32 - 1
    }

    fn children(&self, children: Children) -> &[u32] {
        &self.links[children.start as usize..][..children.len as usize]
    }

    /// Rules mostly ask for fields that are absent. Inlined, with a literal key, that answer costs one test of a bit.
    #[inline]
    fn lookup(&self, map: u32, key: &str) -> Option<u32> {
        match self.slots[map as usize].value {
            Raw::Map(children) if children.keys & key_bit(key.as_bytes()) != 0 => self.search(map, children, key),
            _ => None,
        }
    }

    fn search(&self, map: u32, children: Children, key: &str) -> Option<u32> {
        if children.len as usize > INDEXED_ABOVE
            && let Some(index) = self.indexes.get(&map)
        {
            return index.get(key).copied();
        }
        self.children(children).iter().copied().find(|&child| {
            let name = self.slots[child as usize].key;
            name.len as usize == key.len() && same_key(self.bytes(name), key.as_bytes())
        })
    }

    /// Gives a new collection its children, whose keys are set and distinct.
    fn adopt(&mut self, parent: u32, children: &[u32], is_map: bool) {
        let mut run = Children { start: self.links.len() as u32, len: children.len() as u32, keys: 0 };
        self.links.extend_from_slice(children);
        for (index, &child) in children.iter().enumerate() {
            let slot = &mut self.slots[child as usize];
            slot.parent = parent;
            if !is_map {
                (slot.key, slot.key_span) = (Text { start: index as u32, len: 0 }, Span::NONE);
            } else {
                let key = slot.key;
                run.keys |= key_bit(self.bytes(key));
            }
        }
        self.slots[parent as usize].value = if is_map { Raw::Map(run) } else { Raw::List(run) };
        if is_map && children.len() > INDEXED_ABOVE {
            self.reindex(parent, run);
        }
    }

    fn reindex(&mut self, map: u32, children: Children) {
        let entry = |&child: &u32| (self.text(self.slots[child as usize].key).into(), child);
        let index = self.children(children).iter().map(entry).collect();
        self.indexes.insert(map, index);
    }
}

/// Shows which object this is and none of its values, so that a Secret cannot reach a log by accident.
impl std::fmt::Debug for Document {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Document")
            .field("kind", &self.kind())
            .field("name", &self.name())
            .finish_non_exhaustive()
    }
}

/// Splits `apps/v1` into group and version. The group of `v1` is `""`.
pub(crate) fn split_api_version(api_version: &str) -> (&str, &str) {
    match api_version.bytes().position(|byte| byte == b'/') {
        Some(slash) => (&api_version[..slash], &api_version[slash + 1..]),
        None => ("", api_version),
    }
}
