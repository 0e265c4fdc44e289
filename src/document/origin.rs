//! Where each value of a document was written, when the document is put together from several files.
//!
//! A document that is [stamped](Document::stamp) with its file gives each of its nodes an [`Origin`]. A copy into
//! another document, with [`Document::set`] and its like, takes the origins along.

use super::{Document, FieldPath, FileId, Node, NodeId, Origin, Segment, Span, Style};

impl Document {
    /// Says which file the document was parsed from.
    pub(crate) fn stamp(&mut self, file: FileId) {
        self.file = Some(file);
    }

    /// Says where the value of `node` was written, in place of where it stands.
    pub(crate) fn set_origin(&mut self, node: NodeId, origin: Option<Origin>) {
        let placed = origin.and_then(|origin| Some((self.number_of(origin.file)?, origin)));
        let slot = &mut self.slots[node.0 as usize];
        (slot.file, slot.span, slot.key_span) = match placed {
            Some((file, origin)) => (file, origin.span, origin.key_span.unwrap_or(Span::NONE)),
            None => (0, Span::NONE, Span::NONE),
        };
    }

    /// Moves a document that was parsed from a string inside `file` to where that string stands.
    pub(crate) fn relocate(&mut self, file: FileId, moved: impl Fn(Span) -> Span) {
        let Some(file) = self.number_of(file) else { return };
        let moved = |span: Span| span.known().map_or(Span::NONE, &moved);
        for slot in self.slots.iter_mut().filter(|slot| slot.file == 0) {
            (slot.file, slot.span, slot.key_span) = (file, moved(slot.span), moved(slot.key_span));
        }
    }

    /// Notes that what stands at `origin` took `key` out of `collection`. An item of a list has the key `""`.
    pub(crate) fn note_removal(&mut self, collection: NodeId, key: &str, origin: Option<Origin>) {
        if let Some(origin) = origin {
            self.notes.get_or_insert_default().removals.insert((collection.0, key.into()), origin);
        }
    }

    /// Says where the key of `entry` was written, when its value comes from elsewhere, as in a chart's template.
    pub(crate) fn note_key(&mut self, entry: NodeId, origin: Origin) {
        self.notes.get_or_insert_default().keys.insert(entry.0, origin);
    }

    /// The stretch of a file to show for the field at `path`: its value or its key. For a field that is absent, that
    /// is the patch that removed it, or else the nearest thing around it.
    pub(crate) fn locate(&self, path: &FieldPath, on_key: bool) -> Option<(FileId, Span)> {
        let (node, is_there) = self.root().nearest(path);
        let removed_key = match path.segments().get(node.path().segments().len()) {
            Some(missing) => Some(Segment::key(missing).unwrap_or_default()),
            None => (node.is_list() && node.is_empty()).then_some(""),
        };
        let removal = removed_key.and_then(|key| self.notes.as_ref()?.removals.get(&(node.id()?.0, key.into())));
        let key = self.notes.as_ref().zip(node.id()).and_then(|(notes, id)| notes.keys.get(&id.0));
        match removal.or(key.filter(|_| on_key && is_there)) {
            Some(origin) => Some((origin.file, origin.key_span.unwrap_or(origin.span))),
            None => node.stretch(on_key || !is_there),
        }
    }

    /// Takes the origins of `twin`, which is the same object from another builder, wherever the two agree.
    pub(crate) fn adopt_origins(&mut self, node: NodeId, twin: Node<'_>) {
        let own = self.node(node);
        if own.value() != twin.value() {
            return;
        }
        let entries = own.entries().filter_map(|(key, child)| child.id().zip(twin.find(key)));
        let items = own.items().zip(twin.items()).filter_map(|(item, other)| Some((item.id()?, other)));
        let children: Vec<(NodeId, Node)> = entries.chain(items).collect();
        self.set_origin(node, twin.origin());
        for (child, other) in children {
            self.adopt_origins(child, other);
        }
    }

    /// A slot has room for 65,535 files. Nodes of any further one get no origin.
    fn number_of(&mut self, file: FileId) -> Option<u16> {
        let files = &mut self.notes.get_or_insert_default().files;
        let position = files.iter().rposition(|&known| known == file).unwrap_or(files.len());
        let number = u16::try_from(position + 1).ok()?;
        if position == files.len() {
            files.push(file);
        }
        Some(number)
    }
}

impl Node<'_> {
    /// Where the value was written. A defaulted node has no origin, and neither has one of an unstamped document.
    pub(crate) fn origin(self) -> Option<Origin> {
        let (slot, document) = (self.slot()?, self.document());
        let file = match slot.file {
            0 => document.file?,
            number => document.notes.as_ref()?.files[usize::from(number) - 1],
        };
        Some(Origin { file, span: slot.span.known()?, key_span: slot.key_span.known() })
    }

    /// The stretch of a file that stands for this node: a short value itself, else its key. For the root, its `kind`.
    pub(crate) fn stretch(self, prefer_key: bool) -> Option<(FileId, Span)> {
        let Some(parent) = self.parent() else {
            return self.get("kind").origin().or(self.origin()).map(|origin| (origin.file, origin.span));
        };
        let Some(origin) = self.origin() else { return parent.stretch(true) };
        let is_short = (self.is_empty() || self.style() == Style::Flow) && origin.span.end > origin.span.start;
        Some((origin.file, if is_short && !prefer_key { origin.span } else { origin.key_span.unwrap_or(origin.span) }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stamped(file: u32, text: &str) -> Document {
        let mut document = Document::parse(text).unwrap().remove(0);
        document.stamp(FileId(file));
        document
    }

    fn path(keys: &[&str]) -> FieldPath {
        keys.iter().fold(FieldPath::default(), |path, key| path.join(key))
    }

    #[test]
    fn a_copy_keeps_its_origin_through_any_number_of_documents() {
        let (mut base, patch) = (stamped(1, "a: 1\nb: 2\n"), stamped(2, "x:\n  c: 33\n"));
        base.set(base.root_id(), "b", patch.root().get("x"));
        let copy = Document::new(base.root());
        assert_eq!(copy.locate(&path(&["a"]), false), Some((FileId(1), Span::new(3, 4))));
        assert_eq!(copy.locate(&path(&["b", "c"]), false), Some((FileId(2), Span::new(8, 10))));
        assert_eq!(copy.locate(&path(&["b", "c"]), true), Some((FileId(2), Span::new(5, 6))));
        assert_eq!(base.root().dig("b.c").span(), None, "a span is always one of the document's own text");
    }

    #[test]
    fn an_absent_field_is_located_at_its_removal() {
        let (mut base, patch) = (stamped(1, "m:\n  a: 1\n"), stamped(2, "a: null\n"));
        let map = base.root().get("m").id().unwrap();
        base.remove(map, "a");
        base.note_removal(map, "a", patch.root().get("a").origin());
        assert_eq!(base.locate(&path(&["m", "a"]), false), Some((FileId(2), Span::new(0, 1))));
        assert_eq!(base.locate(&path(&["m", "b"]), false), Some((FileId(1), Span::new(0, 1))));
    }
}
