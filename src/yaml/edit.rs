//! Changing a few entries of a YAML or JSON text, and leaving every other byte as it is.
//!
//! An [`Editor`] collects splices at the spans of nodes that were read from its text. It handles the layouts that
//! people write, not all that YAML allows, and it knows nothing of aliases. So whoever uses it reads the result back
//! and compares that with what was meant.

#![cfg_attr(not(feature = "ksp"), expect(dead_code, reason = "some of the changes are only for secrets"))]

mod reshape;

use std::ops::Range;

pub(crate) use reshape::Draft;

use super::emit;
use crate::document::{Node, Style};

/// How far to indent where the text does not show it.
const USUAL_STEP: usize = 2;

/// A key and its string. Several keys stand for maps inside each other.
pub(crate) type NewEntry<'a> = (Vec<&'a str>, &'a str);

/// The changes to one text. Each method takes nodes that were read from that text.
pub(crate) struct Editor<'a> {
    text: &'a str,
    newline: &'static str,
    splices: Vec<(Range<usize>, String)>,
    /// Some change had no place in this layout.
    failed: bool,
}

impl<'a> Editor<'a> {
    pub fn new(text: &'a str) -> Editor<'a> {
        Editor { text, newline: newline_of(text), splices: Vec::new(), failed: false }
    }

    /// Whether no change has been asked for.
    pub fn is_idle(&self) -> bool {
        self.splices.is_empty() && !self.failed
    }

    /// The new text, unless a change was impossible or two of them overlap.
    pub fn finish(mut self) -> Option<String> {
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        let (mut result, mut copied) = (String::with_capacity(self.text.len()), 0);
        for (range, replacement) in self.splices {
            result.extend([self.text.get(copied..range.start)?, &replacement]);
            copied = range.end;
        }
        result.push_str(self.text.get(copied..)?);
        (!self.failed).then_some(result)
    }

    /// Makes the string `value` the value of an entry. The old value's anchor and tag go, and its comment stays.
    pub fn replace(&mut self, entry: Node<'_>, value: &str) {
        self.add(self.replacement(entry, value));
    }

    /// The same for a number, a boolean or an empty collection, which is written as it is given.
    pub fn replace_with_bare(&mut self, entry: Node<'_>, text: &str) {
        let is_below_key = entry.style() == Style::Block && entry.key_span().is_some();
        let splice = self.value_range(entry).and_then(|range| match is_below_key {
            true => Some((self.after_colon(entry)?..range.end, format!(" {text}"))),
            false => Some((range, text.to_owned())),
        });
        self.add(splice);
    }

    /// Sets the string at `keys` below `node`, making the maps on the way that are not there.
    pub fn put(&mut self, node: Node<'_>, keys: &[&str], value: &str) {
        match keys.split_first().map(|(key, rest)| (node.find(key), rest)) {
            None => self.replace(node, value),
            Some((Some(child), rest)) => self.put(child, rest, value),
            Some((None, _)) => self.insert(node, &[(keys.to_vec(), value)]),
        }
    }

    /// Adds a string at the end of the list under `key` in `map`, making the list if it is not there.
    pub fn push(&mut self, map: Node<'_>, key: &str, value: &str) {
        self.add(self.addition(map, key, &inline(value, self.is_json(map))));
    }

    /// Gives an entry another key.
    pub fn rename(&mut self, entry: Node<'_>, key: &str) {
        self.add(entry.key_span().map(|span| (span.range(), inline(key, self.is_json(entry)))));
    }

    /// Adds entries at the end of a map, or of a null that stands for one.
    pub fn insert(&mut self, map: Node<'_>, entries: &[NewEntry]) {
        self.add(match map.style() {
            _ if entries.is_empty() => return,
            Style::Flow if map.is_map() => self.flow_insertion(map, entries),
            Style::Block if map.is_map() => self.block_insertion(map, entries),
            _ if !map.is_set() => self.null_replacement(map, entries),
            _ => None,
        });
    }

    /// Takes an entry out of its map. In a block, a comment at the end of its first line stays.
    pub fn remove(&mut self, entry: Node<'_>) {
        self.add(if is_in_flow(entry) { self.flow_removal(entry) } else { self.block_removal(entry) });
    }

    /// The same for an entry or an item whose collection must stay one, even if it is empty then.
    pub fn remove_keeping_parent(&mut self, entry: Node<'_>) {
        match entry.parent().filter(|parent| parent.len() == 1 && parent.style() == Style::Block) {
            Some(parent) => self.replace_with_bare(parent, if parent.is_list() { "[]" } else { "{}" }),
            None => self.remove(entry),
        }
    }

    /// Moves the entries of one block map, with their comments, to the end of another, and removes the first.
    pub fn merge(&mut self, from: Node<'_>, into: Node<'_>) {
        let splices = self.move_lines(from, into);
        self.failed |= splices.is_none();
        self.splices.extend(splices.into_iter().flatten());
    }

    fn add(&mut self, splice: Option<(Range<usize>, String)>) {
        self.failed |= splice.is_none();
        self.splices.extend(splice);
    }

    fn replacement(&self, entry: Node<'_>, value: &str) -> Option<(Range<usize>, String)> {
        let Range { start, end } = self.value_range(entry)?;
        let gap = if start == end { " " } else { "" };
        if is_in_flow(entry) {
            return Some((start..end, format!("{gap}{}", inline(value, self.is_json(entry)))));
        }
        let comment = self.rest_of_line(if is_block_scalar(entry) { self.header_end(start)? } else { end })?;
        let (end, indent) = (self.line_end(end)?, self.key_column(entry)? + USUAL_STEP);
        let text = match literal(value).filter(|_| self.ends_a_literal(end, indent)) {
            Some(header) => {
                let lines = value.lines().map(|line| self.new_line(if line.is_empty() { 0 } else { indent }) + line);
                format!("{gap}{header}{comment}{}", lines.collect::<String>())
            }
            // Without quotes, a comment such as `#1` would look like the rest of the value.
            None if is_tight(comment) => format!("{gap}{}{comment}", emit::double_quoted(value)),
            None => format!("{gap}{}{comment}", inline(value, false)),
        };
        Some((start..end, text))
    }

    fn addition(&self, map: Node<'_>, key: &str, item: &str) -> Option<(Range<usize>, String)> {
        let Some(list) = map.find(key) else {
            let last = last_written(map)?;
            let entry = format!("{}: [{item}]", inline(key, self.is_json(last)));
            return Some(match map.style() {
                Style::Flow => (self.value_range(last).map(|range| range.end..range.end)?, format!(", {entry}")),
                _ => (self.entry_end(last).map(|end| end..end)?, self.new_line(self.key_column(last)?) + &entry),
            });
        };
        let Some(last) = last_written(list) else {
            let range = self.value_range(list)?;
            return Some((range.clone(), format!("{}[{item}]", if range.is_empty() { " " } else { "" })));
        };
        Some(match list.style() {
            Style::Flow => (self.value_range(last).map(|range| range.end..range.end)?, format!(", {item}")),
            _ => (
                self.entry_end(last).map(|end| end..end)?,
                format!("{}- {item}", self.new_line(self.key_column(last)?)),
            ),
        })
    }

    /// Where an entry's key begins. In a list, that is the item's dash, or else the item.
    fn start_of(&self, entry: Node<'_>) -> Option<usize> {
        let start = entry.key_span().or(entry.span())?.start as usize;
        let has_dash = entry.key_span().is_none() && !is_in_flow(entry);
        if has_dash { Some(self.text.get(..start)?.trim_end().strip_suffix('-')?.len()) } else { Some(start) }
    }

    fn flow_insertion(&self, map: Node<'_>, entries: &[NewEntry]) -> Option<(Range<usize>, String)> {
        let Some(last) = last_written(map) else {
            let closing = (map.span()?.end as usize).checked_sub(1)?;
            return Some((closing..closing, flow_entries(entries, " ", self.is_json(map))));
        };
        let (key, end) = (last.key_span()?.start as usize, self.value_range(last)?.end);
        let is_on_own_line = self.starts_its_line(key)?;
        let gap = if is_on_own_line { format!("{}{}", self.newline, self.before(key)?) } else { " ".into() };
        let (new, rest) = (flow_entries(entries, &gap, self.is_json(last)), self.rest_of_line(end)?);
        let comment = rest.trim_start().strip_prefix(',').unwrap_or(rest);
        // A comment stays with the entry that it follows.
        Some(match is_on_own_line && comment.trim_start().starts_with('#') {
            true => (end..end + rest.len(), format!(",{comment}{gap}{new}")),
            false => (end..end, format!(",{gap}{new}")),
        })
    }

    fn block_insertion(&self, map: Node<'_>, entries: &[NewEntry]) -> Option<(Range<usize>, String)> {
        let last = last_written(map)?;
        let (column, end) = (self.key_column(last)?, self.entry_end(last)?);
        Some((end..end, self.block_entries(entries, column, self.step_near(map))))
    }

    fn null_replacement(&self, null: Node<'_>, entries: &[NewEntry]) -> Option<(Range<usize>, String)> {
        let (start, end) = (self.after_colon(null)?, self.value_range(null)?.end);
        if is_in_flow(null) {
            return Some((start..end, format!(" {{{}}}", flow_entries(entries, " ", self.is_json(null)))));
        }
        let (comment, step) = (self.rest_of_line(end)?, self.step_near(null));
        let new = self.block_entries(entries, self.key_column(null)? + step, step);
        Some((start..end + comment.len(), format!("{comment}{new}")))
    }

    fn block_entries(&self, entries: &[NewEntry], column: usize, step: usize) -> String {
        let line =
            |(depth, key): (usize, &str)| format!("{}{}:", self.new_line(column + depth * step), inline(key, false));
        let entry = |(keys, value): &NewEntry| {
            keys.iter().copied().enumerate().map(line).collect::<String>() + " " + &inline(value, false)
        };
        entries.iter().map(entry).collect()
    }

    fn flow_removal(&self, entry: Node<'_>) -> Option<(Range<usize>, String)> {
        let (start, end) = (self.start_of(entry)?, self.value_range(entry)?.end);
        let (before, after) = (self.text.get(..start)?, self.text.get(end..)?);
        // One of the commas around the entry goes with it.
        let range = match (before.trim_end().strip_suffix(','), after.trim_start().strip_prefix(',')) {
            (_, Some(after)) => start..self.text.len() - after.trim_start().len(),
            (Some(before), None) => before.len()..end,
            (None, None) => start..end,
        };
        Some((range, String::new()))
    }

    fn block_removal(&self, entry: Node<'_>) -> Option<(Range<usize>, String)> {
        let (start, value) = (self.start_of(entry)?, self.value_range(entry)?);
        let comment_from = if is_block_scalar(entry) { self.header_end(value.start)? } else { value.end };
        self.cut(start..self.line_end(value.end)?, self.rest_of_line(comment_from)?)
    }

    /// Removes the lines from a key to the end of a line, but for `comment`.
    fn cut(&self, Range { start, end }: Range<usize>, comment: &str) -> Option<(Range<usize>, String)> {
        // The first key of a list's item shares its line with the dash, which must stay.
        if comment.trim_start().starts_with('#') || !self.starts_its_line(start)? {
            return Some((start..end, comment.trim_start().to_owned()));
        }
        let above = self.text.get(..start - self.before(start)?.len())?;
        let range = match above.strip_suffix("\r\n").or(above.strip_suffix('\n')) {
            Some(above) => above.len()..end,
            None => above.len()..self.lines_after(end).next().map_or(end, |(next, _)| next),
        };
        Some((range, String::new()))
    }

    fn move_lines(&self, from: Node<'_>, into: Node<'_>) -> Option<[(Range<usize>, String); 2]> {
        let (moved, last) = (last_written(from)?, last_written(into)?);
        let (old_column, new_column) = (self.key_column(moved)?, self.key_column(last)?);
        let (header, end) = (self.after_colon(from)?, self.entry_end(moved)?);
        let shifted = |(_, line): (usize, &str)| match indentation(line) {
            _ if line.is_empty() => self.new_line(0),
            indent => self.new_line((indent + new_column).saturating_sub(old_column)) + &line[indent..],
        };
        let lines = self.lines_after(header).take_while(|(start, _)| *start <= end).map(shifted).collect();
        let removal = self.cut(from.key_span()?.start as usize..end, self.rest_of_line(header)?)?;
        let target = self.entry_end(last)?;
        Some([(target..target, lines), removal])
    }

    /// Where a value stands. One that is left out stands right after its colon.
    fn value_range(&self, node: Node<'_>) -> Option<Range<usize>> {
        let Some(span) = node.span().map(|span| span.range()).filter(|span| !span.is_empty()) else {
            return self.after_colon(node).map(|at| at..at);
        };
        let end = if is_block_scalar(node) {
            // With `|+`, the blank lines after the text are the value's too.
            let text = node.str().trim_end_matches('\n');
            let blank = (node.str().len() - text.len()).saturating_sub(usize::from(!text.is_empty()));
            self.lines_after(span.end).take(blank).last().map_or(span.end, |(start, line)| start + line.len())
        } else if node.style() == Style::Block && !node.is_aliased() {
            let last = last_written(node).and_then(|last| self.value_range(last));
            last.map_or(span.end, |last| last.end.max(span.end))
        } else {
            span.end
        };
        Some(span.start..end)
    }

    /// The end of an entry's last line, or of the comments that are indented under it.
    fn entry_end(&self, entry: Node<'_>) -> Option<usize> {
        let (column, end) = (self.key_column(entry)?, self.line_end(self.value_range(entry)?.end)?);
        let under = self.lines_after(end).take_while(|(_, line)| indentation(line) > column);
        Some(under.last().map_or(end, |(start, line)| start + line.len()))
    }

    /// Whether a literal block that is indented this far can end at `end` without swallowing the lines after it.
    fn ends_a_literal(&self, end: usize, indent: usize) -> bool {
        let next = self.lines_after(end).find(|(_, line)| !line.is_empty());
        end < self.text.len() && next.is_none_or(|(_, line)| indentation(line) < indent && !line.trim().is_empty())
    }

    /// How far the maps around `node` are indented under their keys.
    fn step_near(&self, node: Node<'_>) -> usize {
        let step = |map: Node<'_>| self.key_column(last_written(map)?)?.checked_sub(self.key_column(map)?);
        let siblings = node.parent().into_iter().flat_map(Node::children);
        let nearest_first = [node].into_iter().chain(node.parent()).chain(siblings).chain(node.children());
        let mut steps = nearest_first.filter(|map| map.style() == Style::Block).filter_map(step);
        steps.find(|&step| step > 0).unwrap_or(USUAL_STEP)
    }

    /// Whether an entry is written as JSON has it, so that what joins it must be too.
    fn is_json(&self, entry: Node<'_>) -> bool {
        let Some(parent) = entry.parent() else { return true };
        let key = entry.key_span().and_then(|span| self.text.get(span.range()));
        is_in_flow(entry) && key.map_or_else(|| self.is_json(parent), |key| key.starts_with('"'))
    }

    fn after_colon(&self, entry: Node<'_>) -> Option<usize> {
        let after = self.text.get(entry.key_span()?.end as usize..)?.trim_start().strip_prefix(':')?;
        Some(self.text.len() - after.len())
    }

    /// The end of the `|` or `>` and its indicators, in a block scalar that starts at `start`.
    fn header_end(&self, start: usize) -> Option<usize> {
        let (_, after) = self.text.get(start..)?.split_once(['|', '>'])?;
        Some(self.text.len() - after.trim_start_matches(|c: char| c.is_ascii_digit() || "+-".contains(c)).len())
    }

    fn key_column(&self, entry: Node<'_>) -> Option<usize> {
        Some(self.before(self.start_of(entry)?)?.trim_start_matches('\u{feff}').len())
    }

    fn starts_its_line(&self, at: usize) -> Option<bool> {
        Some(self.before(at)?.trim_start().is_empty())
    }

    /// The part of its line before `at`.
    fn before(&self, at: usize) -> Option<&'a str> {
        self.text.get(..at)?.rsplit(['\n', '\r']).next()
    }

    fn rest_of_line(&self, at: usize) -> Option<&'a str> {
        self.text.get(at..)?.split(['\n', '\r']).next()
    }

    fn line_end(&self, at: usize) -> Option<usize> {
        Some(at + self.rest_of_line(at)?.len())
    }

    /// The lines below the one that holds `at`, each with its start.
    fn lines_after(&self, at: usize) -> impl Iterator<Item = (usize, &'a str)> {
        let below = |at: usize| {
            let end = self.line_end(at).filter(|&end| end < self.text.len())?;
            let start = end + newline_of(&self.text[end..]).len();
            Some((start, self.rest_of_line(start)?))
        };
        std::iter::successors(below(at), move |&(start, _)| below(start))
    }

    fn new_line(&self, indent: usize) -> String {
        format!("{}{}", self.newline, " ".repeat(indent))
    }
}

/// The line end that a text uses, going by its first line.
pub(crate) fn newline_of(text: &str) -> &'static str {
    match text.find(['\r', '\n']).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

fn is_tight(comment: &str) -> bool {
    comment.trim_start().strip_prefix('#').is_some_and(|text| text.starts_with(|c: char| !c.is_whitespace()))
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}

fn is_in_flow(entry: Node<'_>) -> bool {
    entry.parent().is_some_and(|parent| parent.style() == Style::Flow)
}

fn is_block_scalar(node: Node<'_>) -> bool {
    matches!(node.style(), Style::Literal | Style::Folded) && !node.is_aliased()
}

/// The child that stands last in the text. Entries from a merge key stand elsewhere, and so earlier.
fn last_written(collection: Node<'_>) -> Option<Node<'_>> {
    collection.children().max_by_key(|child| child.key_span().or(child.span()))
}

fn flow_entries(entries: &[NewEntry], gap: &str, json: bool) -> String {
    let entry = |(keys, value): &NewEntry| {
        let keys: Vec<String> = keys.iter().map(|key| inline(key, json)).collect();
        format!("{}: {}{}", keys.join(": {"), inline(value, json), "}".repeat(keys.len().saturating_sub(1)))
    };
    entries.iter().map(entry).collect::<Vec<_>>().join(&format!(",{gap}"))
}

/// A string on one line.
pub(crate) fn inline(text: &str, json: bool) -> String {
    if json { emit::double_quoted(text) } else { emit::inline(text) }
}

/// The header of a literal block for a text of several lines. Blanks at the end of a line go into quotes instead,
/// where they can be seen and no editor trims them.
fn literal(text: &str) -> Option<&'static str> {
    let fits = emit::suits_a_block(text) && !text.lines().any(|line| line.ends_with(char::is_whitespace));
    fits.then_some(if text.ends_with('\n') { "|" } else { "|-" })
}
