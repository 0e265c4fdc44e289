//! The cursor through which a document is read.

use super::arena::{ALIASED, ANCHORED, NO_PARENT, Slot};
use super::{Document, FieldPath, NodeId, Raw, Segment, Span, Style};

/// A place in a [`Document`], which may be absent.
///
/// [`get`](Node::get) always succeeds, and an absent node reads as its type's zero value, as it does in the API
/// server. So `pod.get("spec").get("hostNetwork").bool()` needs no unwrapping, and a finding on an absent node
/// names the first key that is missing.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    document: &'a Document,
    /// The node itself or, when `missing` is set, its nearest ancestor that exists.
    id: u32,
    missing: Option<&'a str>,
}

/// What a [`Node`] holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    /// The key is not there.
    Absent,
    /// An explicit null.
    Null,
    /// A boolean.
    Bool(bool),
    /// A whole number, however it was spelled.
    Int(i64),
    /// Any other number.
    Float(f64),
    /// A string.
    Str(&'a str),
    /// A list: see [`Node::items`].
    List,
    /// A map: see [`Node::entries`].
    Map,
}

impl Document {
    /// The top of the tree.
    pub fn root(&self) -> Node<'_> {
        Node::at(self, self.root)
    }

    pub(crate) fn node(&self, id: NodeId) -> Node<'_> {
        Node::at(self, id.0)
    }
}

impl<'a> Node<'a> {
    fn at(document: &'a Document, id: u32) -> Node<'a> {
        Node { document, id, missing: None }
    }

    #[inline]
    pub(super) fn slot(self) -> Option<&'a Slot> {
        self.missing.is_none().then(|| &self.document.slots[self.id as usize])
    }

    /// The value under `key`, which is absent unless this is a map that has it.
    #[inline]
    pub fn get(self, key: &'a str) -> Node<'a> {
        self.find(key).unwrap_or(Node { missing: self.missing.or(Some(key)), ..self })
    }

    /// The value under `key`, if this is a map that has it.
    #[inline]
    pub fn find(self, key: &str) -> Option<Node<'a>> {
        if self.missing.is_some() {
            return None;
        }
        self.document.lookup(self.id, key).map(|id| Node::at(self.document, id))
    }

    /// [`get`](Node::get) along a path of keys joined by dots.
    #[inline]
    pub fn dig(mut self, mut path: &'a str) -> Node<'a> {
        // By bytes, since setting up `split` takes longer than looking up a key.
        while let Some(dot) = path.bytes().position(|byte| byte == b'.') {
            (self, path) = (self.get(&path[..dot]), &path[dot + 1..]);
        }
        self.get(path)
    }

    /// What the node holds.
    #[inline]
    pub fn value(self) -> Value<'a> {
        match self.slot().map(|slot| slot.value) {
            None => Value::Absent,
            Some(Raw::Null) => Value::Null,
            Some(Raw::Bool(value)) => Value::Bool(value),
            Some(Raw::Int(value)) => Value::Int(value),
            Some(Raw::Float(value)) => Value::Float(value),
            Some(Raw::Str(text)) => Value::Str(self.document.text(text)),
            Some(Raw::List(_)) => Value::List,
            Some(Raw::Map(_)) => Value::Map,
        }
    }

    /// Whether the key is there, even if its value is null.
    pub fn exists(self) -> bool {
        self.missing.is_none()
    }

    /// Whether the key is there and not null.
    pub fn is_set(self) -> bool {
        self.slot().is_some_and(|slot| !matches!(slot.value, Raw::Null))
    }

    /// The node itself, if it [is set](Node::is_set).
    pub fn if_set(self) -> Option<Node<'a>> {
        self.is_set().then_some(self)
    }

    #[inline]
    pub(crate) fn is_map(self) -> bool {
        self.slot().is_some_and(|slot| matches!(slot.value, Raw::Map(_)))
    }

    pub(crate) fn is_list(self) -> bool {
        self.slot().is_some_and(|slot| matches!(slot.value, Raw::List(_)))
    }

    /// Tells without a look at the text.
    pub(crate) fn is_str(self) -> bool {
        self.slot().is_some_and(|slot| matches!(slot.value, Raw::Str(_)))
    }

    /// The string, if this is one.
    #[inline]
    pub fn as_str(self) -> Option<&'a str> {
        if let Value::Str(text) = self.value() { Some(text) } else { None }
    }

    /// The integer, if this is one.
    pub fn as_int(self) -> Option<i64> {
        if let Value::Int(number) = self.value() { Some(number) } else { None }
    }

    /// The boolean, if this is one.
    pub fn as_bool(self) -> Option<bool> {
        if let Value::Bool(value) = self.value() { Some(value) } else { None }
    }

    /// The string, or `""`.
    #[inline]
    pub fn str(self) -> &'a str {
        self.as_str().unwrap_or_default()
    }

    /// The integer, or 0.
    pub fn int(self) -> i64 {
        self.as_int().unwrap_or_default()
    }

    /// The boolean, or false.
    pub fn bool(self) -> bool {
        self.as_bool().unwrap_or_default()
    }

    fn child_ids(self) -> &'a [u32] {
        match self.slot().map(|slot| slot.value) {
            Some(Raw::List(children) | Raw::Map(children)) => self.document.children(children),
            _ => &[],
        }
    }

    /// How many items or entries there are: 0 for anything but a list or a map.
    pub fn len(self) -> usize {
        self.child_ids().len()
    }

    /// Whether there are no items or entries. True of every scalar.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The items of a list or the values of a map.
    pub(crate) fn children(self) -> impl ExactSizeIterator<Item = Node<'a>> + DoubleEndedIterator + Clone + use<'a> {
        self.nodes(self.child_ids())
    }

    fn nodes(self, ids: &'a [u32]) -> impl ExactSizeIterator<Item = Node<'a>> + DoubleEndedIterator + Clone + use<'a> {
        let document = self.document;
        ids.iter().map(move |&id| Node::at(document, id))
    }

    /// The items, if this is a list.
    pub fn items(self) -> impl ExactSizeIterator<Item = Node<'a>> + DoubleEndedIterator + Clone + use<'a> {
        self.nodes(if self.is_list() { self.child_ids() } else { &[] })
    }

    /// The item at `index`, if this is a list that has one.
    pub fn item(self, index: usize) -> Option<Node<'a>> {
        self.child_ids().get(index).filter(|_| self.is_list()).map(|&id| Node::at(self.document, id))
    }

    /// The keys and values in the order written, if this is a map.
    pub fn entries(self) -> impl ExactSizeIterator<Item = (&'a str, Node<'a>)> + Clone + use<'a> {
        let key = |node: Node<'a>| node.document.text(node.document.slots[node.id as usize].key);
        self.nodes(if self.is_map() { self.child_ids() } else { &[] }).map(move |node| (key(node), node))
    }

    /// The key that leads to this node: `""` for an item of a list and for the root.
    pub(crate) fn key(self) -> &'a str {
        match self.missing {
            Some(key) => key,
            None if self.parent().is_some_and(Node::is_map) => {
                self.document.text(self.document.slots[self.id as usize].key)
            }
            None => "",
        }
    }

    /// The collection that holds this node. For an absent node, the nearest ancestor that exists.
    pub(crate) fn parent(self) -> Option<Node<'a>> {
        let parent = self.slot().map_or(self.id, |slot| slot.parent);
        (parent != NO_PARENT).then(|| Node::at(self.document, parent))
    }

    pub(crate) fn document(self) -> &'a Document {
        self.document
    }

    /// A name for this node that does not borrow the document, if the node exists.
    pub(crate) fn id(self) -> Option<NodeId> {
        self.exists().then_some(NodeId(self.id))
    }

    /// Where the value stands in the file, with its anchor and tag. Defaulted and decrypted nodes stand nowhere,
    /// and one that was copied from another document has only an [origin](Node::origin).
    /// The span of an alias is `*name`, while the nodes below it have the spans of their originals.
    pub(crate) fn span(self) -> Option<Span> {
        self.slot().filter(|slot| slot.file == 0)?.span.known()
    }

    pub(crate) fn key_span(self) -> Option<Span> {
        self.slot().filter(|slot| slot.file == 0)?.key_span.known()
    }

    /// The value as it was typed, such as `0644` or `yes`.
    pub(crate) fn as_written(self) -> Option<&'a str> {
        self.document.source.get(self.span()?.range())
    }

    pub(crate) fn style(self) -> Style {
        self.slot().map_or(Style::Plain, |slot| slot.style)
    }

    /// Whether the node carries an `&anchor`.
    pub(crate) fn is_anchored(self) -> bool {
        self.slot().is_some_and(|slot| slot.marks & ANCHORED != 0)
    }

    /// Whether the node is a copy of another, made by an alias or a merge key.
    pub(crate) fn is_aliased(self) -> bool {
        self.slot().is_some_and(|slot| slot.marks & ALIASED != 0)
    }

    /// The way from the root to this node.
    pub fn path(self) -> FieldPath {
        let mut segments = Vec::new();
        let mut node = self;
        while let Some(parent) = node.parent() {
            segments.push(match node.slot() {
                Some(slot) if parent.is_list() => Segment::Index(slot.key.start as usize),
                _ => Segment::Key(node.key().to_owned()),
            });
            node = parent;
        }
        segments.reverse();
        FieldPath::from(segments)
    }

    /// The node at `path` below this one or, failing that, the last one on the way; and whether it is the one meant.
    pub(crate) fn nearest(self, path: &FieldPath) -> (Node<'a>, bool) {
        let mut node = self;
        for segment in path.segments() {
            let next = match segment {
                Segment::Key(key) => node.find(key),
                Segment::Index(index) => node.item(*index),
            };
            match next {
                Some(next) => node = next,
                None => return (node, false),
            }
        }
        (node, true)
    }

    /// Whether two nodes hold the same data, whatever the order of their keys.
    pub fn same(self, other: Node<'_>) -> bool {
        self.value() == other.value()
            && self.len() == other.len()
            && self.items().zip(other.items()).all(|(ours, theirs)| ours.same(theirs))
            && self.entries().all(|(key, ours)| other.find(key).is_some_and(|theirs| ours.same(theirs)))
    }

    /// Hands `visit` each string at or below this node that has at least `shortest` bytes.
    pub(crate) fn visit_strings(self, shortest: usize, visit: &mut impl FnMut(Node<'a>)) {
        match self.slot().map(|slot| slot.value) {
            Some(Raw::Str(text)) if text.len as usize >= shortest => visit(self),
            Some(Raw::List(_) | Raw::Map(_)) => self.children().for_each(|child| child.visit_strings(shortest, visit)),
            _ => {}
        }
    }

    /// How many collections deep the node is: 0 for a scalar.
    pub(crate) fn height(self) -> usize {
        self.children().map(|child| child.height() + 1).max().unwrap_or_default()
    }

    /// The node's type for a message, such as "a list".
    pub(crate) fn type_name(self) -> &'static str {
        match self.value() {
            Value::Absent => "nothing",
            Value::Null => "null",
            Value::Bool(_) => "a boolean",
            Value::Int(_) | Value::Float(_) => "a number",
            Value::Str(_) => "a string",
            Value::List => "a list",
            Value::Map => "a map",
        }
    }
}

/// Shows the path and never the value.
impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Node({})", self.path())
    }
}
