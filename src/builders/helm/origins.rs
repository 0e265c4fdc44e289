//! Giving each value of a rendered object the line that it came from: of the values, or else of its template.
//!
//! helm does not tell, so this is inferred. The template's [`Outline`] gives the line that writes a key. A value is
//! traced further if an equal one stands in the values, and the template or the keys around it point to that one.

use std::collections::HashMap;
use std::hash::BuildHasher;

use super::outline::{self, ITEM, Line, Outline};
use crate::document::{Document, FileId, Node, NodeId, Origin, Span, Value};
use crate::files::Files;

/// Of more equal values than this, such as `true`, only these many are looked at.
const MOST_CANDIDATES: usize = 2000;

/// The values of a release, by their content.
pub(super) struct ValueIndex<'a> {
    root: Node<'a>,
    by_content: HashMap<u64, Vec<Node<'a>>>,
    /// What the release has set, over the chart's defaults.
    own: [Node<'a>; 2],
    files: &'a Files,
}

/// A template may put a number in quotes, so a scalar counts by its text.
fn text_of(node: Node) -> String {
    match node.value() {
        Value::Str(text) => text.to_owned(),
        Value::Int(number) => number.to_string(),
        Value::Float(number) => number.to_string(),
        Value::Bool(truth) => truth.to_string(),
        _ => String::new(),
    }
}

/// A hash of `node` in which the order of keys does not count, and all that is blank is alike. `visit` gets that of each node on the way.
fn content<'a>(node: Node<'a>, visit: &mut impl FnMut(Node<'a>, u64)) -> u64 {
    let hasher = foldhash::quality::FixedState::default();
    let own = hasher.hash_one((text_of(node), node.is_map() && !node.is_empty()));
    let hash = node.children().fold(own, |sum, child| {
        sum.wrapping_add(hasher.hash_one((if node.is_map() { child.key() } else { "" }, content(child, visit))))
    });
    visit(node, hash);
    hash
}

/// The keys that lead to a node, from the nearest up.
fn keys_above(node: Node<'_>) -> impl Iterator<Item = &str> {
    let nodes = std::iter::successors(Some(node), |node| node.parent());
    nodes.filter(|node| node.parent().is_some_and(Node::is_map)).map(Node::key)
}

/// How many of a value's last keys `actions` spells out in a row, as in `.image.tag`.
fn mentions(actions: &str, value: Node) -> usize {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut path = String::new();
    let is_mentioned = |key: &&str| {
        path = format!(".{key}{path}");
        actions.match_indices(&path).any(|(at, _)| !actions[at + path.len()..].starts_with(is_word))
    };
    keys_above(value).take_while(is_mentioned).count()
}

impl<'a> ValueIndex<'a> {
    pub fn new(root: Node<'a>, own: [Node<'a>; 2], files: &'a Files) -> ValueIndex<'a> {
        let mut by_content: HashMap<u64, Vec<Node>> = HashMap::new();
        content(root, &mut |node, hash| by_content.entry(hash).or_default().push(node));
        ValueIndex { root, by_content, own, files }
    }

    fn is_own(&self, value: Node) -> bool {
        self.own.iter().any(|own| own.nearest(&value.path()).1)
    }

    /// The value that `rendered` is a copy of. `line` writes its key, and `around` is the nearest line above it.
    fn source_of(&self, rendered: Node, hash: u64, line: Option<&Line>, around: &Line) -> Option<Node<'a>> {
        let candidates = self.by_content.get(&hash)?;
        let is_telling = !rendered.is_empty() || rendered.str().len() >= 4;
        let actions = line.map(|it| it.value_text).filter(|text| text.contains("{{")).unwrap_or(around.context);
        let rate = |&value: &Node<'a>| {
            let mentioned = mentions(actions, value);
            let shared = keys_above(value).zip(keys_above(rendered)).take_while(|(a, b)| a == b).count();
            // A map that the template spells out may equal some value by chance.
            let is_spelled_out = line.is_some_and(|line| line.value_text.is_empty());
            let is_likely = mentioned > 0
                || is_telling && !is_spelled_out && (shared > 0 || candidates.len() == 1)
                || shared > 1 && line.is_none();
            is_likely.then(|| ((mentioned, shared, self.is_own(value), mentions(around.context, value)), value))
        };
        let mut rated: Vec<_> = candidates.iter().take(MOST_CANDIDATES).filter_map(rate).collect();
        rated.sort_by_key(|(rating, _)| std::cmp::Reverse(*rating));
        match rated[..] {
            [(best, _), (second, _), ..] if best == second => None,
            _ => rated.first().map(|(_, value)| *value),
        }
    }

    /// The one value that a line has put into a longer text, or the one of several that the release has set.
    fn part_of(&self, rendered: Node, line: &Line) -> Option<Node<'a>> {
        let named = line.value_text.split(".Values.").skip(1).filter_map(|rest| {
            let path = rest.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').next()?;
            path.split('.').try_fold(self.root, Node::find)
        });
        let text = text_of(rendered);
        let mut parts: Vec<Node> =
            named.filter(|it| !text_of(*it).is_empty() && text.contains(&text_of(*it))).collect();
        if parts.len() > 1 {
            parts.retain(|part| self.is_own(*part));
        }
        parts.first().copied().filter(|_| parts.len() == 1)
    }
}

/// A template that objects have come from.
pub(super) struct Template<'a> {
    pub outline: Outline<'a>,
    /// Nothing if the user cannot open it. All its lines then stand at `fallback`.
    pub file: Option<FileId>,
    pub fallback: Origin,
}

struct Tracer<'a> {
    template: &'a Template<'a>,
    values: &'a ValueIndex<'a>,
    hashes: HashMap<NodeId, u64>,
    /// How far into the template the last key stood. Output follows the template's order, but for loops.
    position: u32,
    origins: Vec<(NodeId, Origin)>,
    /// Where the template writes the key of a value that comes from elsewhere.
    keys: Vec<(NodeId, Origin)>,
}

/// Sets the origins of `object`, and returns that of its `kind`.
pub(super) fn trace(object: &mut Document, template: &Template, values: &ValueIndex) -> Origin {
    let mut hashes = HashMap::new();
    content(object.root(), &mut |node, hash| hashes.extend(node.id().map(|id| (id, hash))));
    let kinds = template.outline.lines("\nkind");
    let nowhere = Line { key: Span::default(), value: Span::default(), value_text: "", context: "" };
    let top = kinds.iter().find(|line| line.says(object.kind())).or(kinds.first()).unwrap_or(&nowhere);
    let before = template.outline.lines("\napiVersion").iter().map(|line| line.key.start);
    let position = before.filter(|&start| start < top.key.start).max().unwrap_or(top.key.start);
    let mut tracer = Tracer { template, values, hashes, position, origins: Vec::new(), keys: Vec::new() };
    let home = tracer.origin(top);
    tracer.origins.push((object.root_id(), home));
    // An entry of `extraObjects` is a whole object.
    match values.source_of(object.root(), tracer.hashes[&object.root_id()], None, top) {
        Some(value) => tracer.copy(object.root(), value, home),
        None => object.root().children().for_each(|child| tracer.visit(child, "", top)),
    }
    let Tracer { origins, keys, .. } = tracer;
    origins.into_iter().for_each(|(node, origin)| object.set_origin(node, Some(origin)));
    keys.into_iter().for_each(|(node, origin)| object.note_key(node, origin));
    object.root().get("kind").origin().unwrap_or(home)
}

impl<'a> Tracer<'a> {
    fn origin(&self, line: &Line) -> Origin {
        let own = |file| Origin { file, span: line.value, key_span: Some(line.key) };
        self.template.file.map_or(self.template.fallback, own)
    }

    /// Of the lines that could have written `node`, the next that does not contradict it.
    fn line_of(&self, node: Node, path: &str) -> Option<&'a Line<'a>> {
        let text = text_of(node);
        // An item is told by its first entry, which stands on the same line.
        let first = node.entries().next().filter(|_| path.ends_with(ITEM)).map(|(key, it)| (key, text_of(it)));
        let fits = |line: &&Line| match (&first, line.value_text.split_once(':')) {
            (Some((key, text)), Some((own_key, own))) if !own_key.contains("{{") => {
                own_key == *key && (own.contains("{{") || own.trim().trim_matches(['"', '\'']) == text)
            }
            _ => !line.is_literal() || node.is_map() || node.is_list() || line.says(&text) || node.as_str().is_none(),
        };
        let lines = self.template.outline.lines(path);
        let (earlier, later) = lines.split_at(lines.partition_point(|line| line.key.start < self.position));
        later.iter().find(fits).or_else(|| earlier.iter().rev().find(fits))
    }

    fn visit(&mut self, node: Node, parent_path: &str, around: &Line) {
        let Some(id) = node.id() else { return };
        let path = outline::below(parent_path, if node.parent().is_some_and(Node::is_map) { node.key() } else { ITEM });
        let line = self.line_of(node, &path);
        let (around, hash) = (line.unwrap_or(around), self.hashes[&id]);
        self.position = line.map_or(self.position, |line| line.key.start);
        let is_item_of_template =
            line.is_some_and(|it| path.ends_with(ITEM) && node.is_map() && it.value_text.contains(':'));
        let is_spelled_out = is_item_of_template || line.is_some_and(Line::is_literal);
        let copied = (!is_spelled_out).then(|| self.values.source_of(node, hash, line, around)).flatten();
        match copied.or_else(|| self.values.part_of(node, line.filter(|_| !is_spelled_out)?)) {
            Some(value) => {
                self.copy(node, value, self.origin(around));
                self.keys.extend(line.map(|line| (id, self.origin(line))));
            }
            None => {
                self.origins.push((id, self.origin(around)));
                node.children().for_each(|child| self.visit(child, &path, around));
            }
        }
    }

    fn copy(&mut self, node: Node, value: Node, otherwise: Origin) {
        // The user cannot open a file in an archive, or of another repository.
        let origin = value.origin().filter(|origin| self.values.files.source(origin.file).is_some());
        self.origins.extend(node.id().map(|id| (id, origin.unwrap_or(otherwise))));
        for (index, child) in node.children().enumerate() {
            let twin = if node.is_map() { value.find(child.key()) } else { value.item(index) };
            twin.into_iter().for_each(|twin| self.copy(child, twin, otherwise));
        }
    }
}
