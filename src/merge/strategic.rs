//! Strategic merge as kustomize does it, which is not quite what kubectl and the API server do.
//!
//! It follows `merge2` of kyaml. The whole object is walked, and not only what the patch names: a key with no value is
//! dropped wherever it stands, and so is an item that repeats another's merge key.

use foldhash::HashSet;

use super::strategic_items::{Items, Key, arrange, turns};
use super::strategic_keys::Schema;
use crate::document::{Document, New, Node, NodeId, Origin, Style, Value};
use crate::yaml;

const DIRECTIVE: &str = "$patch";
/// Pairing the items that share a merge key takes quadratic time.
const MOST_NAMESAKES: usize = 64;

#[derive(Debug)]
pub(crate) enum MergeError {
    /// The patch has one type where the object has another.
    Mismatch {
        patch: (Option<Origin>, &'static str),
        object: (Option<Origin>, &'static str),
    },
    UnknownDirective(Option<Origin>),
    /// What kustomize makes of this is erratic, and is not followed here.
    Erratic(Option<Origin>, &'static str),
}

#[derive(Debug, Default)]
pub(crate) struct Merged {
    /// The patch deletes the object.
    pub is_deleted: bool,
    /// Items, of the object or the patch, that are lost because another has the same merge key, which is named.
    pub lost: Vec<(Origin, &'static str)>,
}

/// Lays `patch` over `object`. What comes from the patch keeps its origin.
pub(crate) fn merge(object: &mut Document, patch: Node<'_>) -> Result<Merged, MergeError> {
    let (root, mut merge) = (object.root_id(), Merge { object, lost: Vec::new() });
    match directive_of_map(patch)? {
        Directive::Delete => return Ok(Merged { is_deleted: true, lost: Vec::new() }),
        // kustomize makes the new object, and then goes on with the old one.
        Directive::Replace => {}
        Directive::Merge => merge.entries(root, Some(patch), Schema::default(), Side::Own)?,
    }
    Ok(Merged { is_deleted: false, lost: merge.lost })
}

#[derive(Clone, Copy, PartialEq)]
enum Directive {
    Merge,
    Replace,
    Delete,
}

fn directive_of_map(patch: Node) -> Result<Directive, MergeError> {
    match patch.find(DIRECTIVE).map(|directive| (directive.str(), directive)) {
        None | Some(("merge", _)) => Ok(Directive::Merge),
        Some(("replace", _)) => Ok(Directive::Replace),
        Some(("delete", _)) => Ok(Directive::Delete),
        Some((_, unknown)) => Err(MergeError::UnknownDirective(unknown.origin())),
    }
}

/// The item that speaks for its whole list: the first with a directive, if it has nothing else.
fn directive_item(list: Node<'_>) -> Option<Node<'_>> {
    list.items().find(|item| item.get(DIRECTIVE).exists()).filter(|item| item.len() == 1)
}

/// Any map with the type of a built-in object has its schema, also inside a custom resource.
fn schema_of(map: Node) -> Option<Schema> {
    Some(Schema::of_object(map.find("apiVersion")?.str(), map.find("kind")?.str())).filter(|schema| schema.is_known())
}

fn has_directive(node: Node) -> bool {
    node.get(DIRECTIVE).exists() || node.children().any(has_directive)
}

/// Where the node that is being merged into comes from.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Own,
    /// It was just copied from the patch, and still has the patch's nulls and directives.
    Copied,
}

struct Merge<'a> {
    object: &'a mut Document,
    lost: Vec<(Origin, &'static str)>,
}

impl Merge<'_> {
    /// Merges into one value, and says whether it stays.
    fn value(&mut self, id: NodeId, patch: Option<Node>, schema: Schema, side: Side) -> Result<bool, MergeError> {
        let own = self.object.node(id);
        let Some(patch) = patch else {
            return match own.value() {
                Value::Null if !own.is_untagged() => Ok(!own.text().is_empty()),
                Value::Map => self.entries(id, None, schema, side).map(|()| true),
                Value::List => self.items(id, None, schema, side).map(|()| true),
                _ => Ok(self.quote_if_ambiguous(id)),
            };
        };
        if !patch.is_set() {
            return Ok(false);
        }
        if own.is_set() && (own.is_map(), own.is_list()) != (patch.is_map(), patch.is_list()) {
            let (patch, object) = ((patch.origin(), patch.type_name()), (own.origin(), own.type_name()));
            return Err(MergeError::Mismatch { patch, object });
        }
        if patch.is_scalar() {
            return Ok(if side == Side::Own { self.overwrite(id, patch) } else { self.quote_if_ambiguous(id) });
        }
        let is_new = side == Side::Copied || !own.is_set();
        let directive = match directive_item(patch) {
            _ if patch.is_map() => directive_of_map(patch)?,
            _ if schema.merge_keys.is_none() => Directive::Replace,
            Some(item) if is_new => {
                return Err(MergeError::Erratic(item.origin(), "this directive is for a list that the object lacks"));
            }
            Some(item) => directive_of_map(item)?,
            None => Directive::Merge,
        };
        if directive == Directive::Delete {
            return Ok(false);
        }
        if directive == Directive::Replace && !is_new && !schema.is_known() && schema_of(own).is_some() {
            return Err(MergeError::Erratic(patch.origin(), "this replaces a built-in object inside another"));
        }
        let style = if own.is_set() && own.is_empty() { patch.style() } else { own.style() };
        let side = if is_new || directive == Directive::Replace {
            if side == Side::Own {
                self.object.replace(id, patch);
            }
            Side::Copied
        } else {
            Side::Own
        };
        self.object.set_style(id, style);
        match patch.is_map() {
            true => self.entries(id, Some(patch), schema, side)?,
            false => self.items(id, Some(patch), schema, side)?,
        }
        Ok(true)
    }

    /// A scalar keeps its quotes, or its lack of them, so a number that is laid over a quoted value is a string.
    fn overwrite(&mut self, id: NodeId, patch: Node) -> bool {
        let (style, is_quoted) = (self.object.node(id).style(), self.object.node(id).is_quoted());
        self.object.replace(id, patch);
        if is_quoted && (patch.as_str().is_none() || patch.spelling().is_some()) {
            let text = patch.text();
            self.object.replace(id, &*text);
            self.object.set_spelling(id, Some(&text));
            self.object.set_origin(id, patch.origin());
        }
        self.object.set_style(id, style);
        true
    }

    /// A string that YAML 1.1 would take for something else gets quotes. So does a scalar that has no type of its own,
    /// such as a number that a replacement has created, which makes it a string.
    fn quote_if_ambiguous(&mut self, id: NodeId) -> bool {
        let node = self.object.node(id);
        let is_textual = node.as_str().is_some() || node.is_untagged();
        if node.style() != Style::Plain || !is_textual || !yaml::is_ambiguous(&node.text()) {
            return true;
        }
        if node.as_str().is_none() {
            let (text, origin) = (node.text().into_owned(), node.origin());
            self.object.replace(id, &*text);
            self.object.set_origin(id, origin);
            self.object.set_untagged(id, true);
        }
        self.object.set_style(id, Style::DoubleQuoted);
        true
    }

    fn entries(&mut self, map: NodeId, patch: Option<Node>, schema: Schema, side: Side) -> Result<(), MergeError> {
        let inner_schema = || std::iter::once(self.object.node(map)).chain(patch).find_map(schema_of);
        let schema = if schema.is_known() { schema } else { inner_schema().unwrap_or(schema) };
        if side == Side::Copied {
            self.object.remove(map, DIRECTIVE);
        }
        let own: Vec<NodeId> = self.object.node(map).children().filter_map(Node::id).collect();
        let mut gone = HashSet::default();
        for id in own {
            let (node, key) = (self.object.node(id), self.object.node(id).key());
            if key.is_empty() {
                return Err(MergeError::Erratic(node.origin(), "this key is empty"));
            }
            let inner = patch.filter(|_| key != DIRECTIVE).and_then(|patch| patch.find(key));
            let schema = if node.is_set() && node.is_scalar() { Schema::default() } else { schema.field(key) };
            if !self.value(id, inner, schema, side)? {
                gone.insert(id);
                inner.inspect(|inner| self.object.note_removal(map, inner.key(), inner.origin()));
            }
        }
        for (key, inner) in patch.into_iter().flat_map(Node::entries) {
            if key.is_empty() {
                return Err(MergeError::Erratic(inner.origin(), "this key is empty"));
            }
            if key != DIRECTIVE && inner.is_set() && self.object.node(map).find(key).is_none() {
                let id = self.object.set(map, key, inner);
                if !self.value(id, Some(inner), schema.field(key), Side::Copied)? {
                    gone.insert(id);
                }
            }
        }
        if !gone.is_empty() {
            self.object.retain(map, |entry| entry.id().is_none_or(|id| !gone.contains(&id)));
        }
        Ok(())
    }

    fn items(&mut self, list: NodeId, patch: Option<Node>, schema: Schema, side: Side) -> Result<(), MergeError> {
        let Some(keys) = schema.merge_keys else { return Ok(()) };
        let (mut own, mut patches) = (Items::new(), Items::new());
        let key_of = |item: Node| {
            // Such a string, which only a replacement can leave without quotes, may lose its type here.
            let is_textual = item.as_str().is_some() || item.is_untagged();
            if is_textual && !item.is_quoted() && yaml::resolve(&item.text()).is_some() {
                return Err(MergeError::Erratic(item.origin(), "this item may or may not stay a string"));
            }
            Key::of(item, keys).ok_or_else(|| MergeError::Erratic(item.origin(), "this item lacks its merge key"))
        };
        // An item that has the list's own directive is taken out with it.
        let spoken = patch.and_then(directive_item).map(|item| item.get(DIRECTIVE).str());
        let is_item = |item: &Node| spoken.is_none_or(|spoken| item.get(DIRECTIVE).str() != spoken);
        for item in patch.into_iter().flat_map(Node::items).filter(is_item) {
            patches.push(key_of(item)?, item);
        }
        for item in self.object.node(list).items().filter(|item| side == Side::Own || is_item(item)) {
            own.push(key_of(item)?, item.id().unwrap_or(list));
        }
        if own.most_namesakes().max(patches.most_namesakes()) > MOST_NAMESAKES {
            return Err(MergeError::Erratic(self.object.node(list).origin(), "too many items share a merge key"));
        }
        let turns = turns(patches.iter().map(|(key, _)| key).chain(own.iter().map(|(key, _)| key)));
        let uses_second = turns.iter().any(|key| key.second.is_some());
        let (mut merged, mut used, mut made) = (Items::new(), HashSet::default(), Vec::new());
        for turn in &turns {
            let inner = patches.find(turn);
            if let Some((_, item)) = inner.filter(|(_, item)| !used.insert(item.id()) && has_directive(*item)) {
                return Err(MergeError::Erratic(item.origin(), "this item has a directive, and matches twice"));
            }
            let (key, id, side) = match (own.find(turn), inner) {
                (Some((key, id)), _) => (key.clone(), *id, side),
                (None, Some((key, item))) => (key.clone(), self.object.create(*item), Side::Copied),
                (None, None) => continue,
            };
            let inner = inner.map(|(_, item)| *item);
            match self.item(id, inner, keys, schema.item(), side)? {
                Some(result) => {
                    merged.set(turn, uses_second, (key, result));
                    made.push(result);
                }
                None => {
                    own.remove(turn, |known| turn.hits(known, uses_second));
                    self.object.note_removal(list, "", inner.and_then(Node::origin));
                }
            }
        }
        let mut order = arrange(merged, &own, uses_second);
        let kept: HashSet<NodeId> = order.iter().copied().collect();
        let dropped = own.iter().map(|(_, id)| *id).chain(made).filter(|id| !kept.contains(id));
        let ignored =
            patches.iter().map(|(_, item)| *item).filter(|item| side == Side::Own && !used.contains(&item.id()));
        let lost: Vec<Node> = dropped.map(|id| self.object.node(id)).chain(ignored).collect();
        let is_covered = |item: &Node| order.iter().any(|&id| covers(self.object.node(id), *item));
        if let Some(key) = keys.first().filter(|_| lost.len() <= MOST_NAMESAKES) {
            let origins = lost.iter().filter(|item| !is_covered(item)).filter_map(|item| item.get(key).origin());
            self.lost.extend(origins.map(|origin| (origin, *key)));
        }
        if !self.object.node(list).items().map(Node::id).eq(order.iter().copied().map(Some)) {
            let mut seen = HashSet::default();
            for id in order.iter_mut().filter(|id| !seen.insert(**id)) {
                *id = self.object.create(New::CopyOwn(*id));
            }
            self.object.set_items(list, &order);
        }
        Ok(())
    }

    /// Merges into one item, and gives the result unless it is deleted.
    fn item(
        &mut self,
        id: NodeId,
        patch: Option<Node>,
        keys: &[&str],
        schema: Schema,
        side: Side,
    ) -> Result<Option<NodeId>, MergeError> {
        // The replacement is made beside the item, which `arrange` then mostly puts back in its place.
        if let Some(patch) = patch.filter(|patch| side == Side::Own && patch.get(DIRECTIVE).str() == "replace") {
            let copy = self.object.create(patch);
            return self.item(copy, Some(patch), keys, schema, Side::Copied);
        }
        // A patch repeats the key of the item that it changes, which does not make it the key's author.
        let first_key = keys.first().and_then(|key| self.object.node(id).find(key));
        let author = first_key.and_then(|key| Some((key.id()?, key.origin())));
        let stays = self.value(id, patch, schema, side)?;
        if let Some((key, origin)) = author.filter(|_| patch.is_some()) {
            self.object.set_origin(key, origin);
        }
        // An item of a list of scalars is set anew, by its text alone.
        self.object.set_untagged(id, keys.is_empty());
        Ok(stays.then_some(id))
    }
}

/// Whether `whole` has all that `part` has.
fn covers(whole: Node, part: Node) -> bool {
    part.entries().all(|(key, value)| key == DIRECTIVE || whole.get(key).same(value))
}
