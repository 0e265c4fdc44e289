//! Moving entries to other places, with their text and comments as they are written.

use std::ops::Range;

use super::{Editor, indentation, inline, is_block_scalar, is_in_flow, last_written};
use crate::document::{Document, Node, NodeId, Style};

/// A value to be written.
#[derive(Clone, Debug)]
pub(crate) enum Draft {
    /// The value of an entry of the same document.
    Copy(NodeId),
    Text(String),
    Map(Vec<(String, Draft)>),
}

type Splice = (Range<usize>, String);

impl Draft {
    /// The same inside a map for each of `keys`.
    pub fn under(self, keys: &[&str]) -> Draft {
        keys.iter().rev().fold(self, |inner, &key| Draft::Map(vec![(key.to_owned(), inner)]))
    }
}

impl Editor<'_> {
    /// The changes in their order, unless one was impossible or two of them overlap.
    pub fn into_splices(mut self) -> Option<Vec<Splice>> {
        self.splices.sort_by_key(|(range, _)| (range.start, range.end));
        let are_apart = self.splices.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start);
        (are_apart && !self.failed).then_some(self.splices)
    }

    /// Puts quotes around a plain scalar that needs no escapes.
    pub fn quote(&mut self, scalar: Node<'_>) {
        for end in [scalar.span().map(|span| span.start), scalar.span().map(|span| span.end)] {
            self.add(end.map(|at| (at as usize..at as usize, "\"".to_owned())));
        }
    }

    /// Puts `text` where a scalar on one line stands.
    pub fn overwrite(&mut self, scalar: Node<'_>, text: &str) {
        self.add(scalar.span().filter(|_| !is_block_scalar(scalar)).map(|span| (span.range(), text.to_owned())));
    }

    /// Gives a scalar another string, in the quotes that it has.
    pub fn retype(&mut self, scalar: Node<'_>, value: &str) {
        let text = match scalar.style() {
            Style::SingleQuoted if !value.contains(['\'', '\n']) => format!("'{value}'"),
            // A quantity such as `512Mi`.
            Style::Plain
                if value.ends_with('i') && value.bytes().all(|it| it.is_ascii_alphanumeric() || it == b'.') =>
            {
                value.to_owned()
            }
            style => inline(value, style != Style::Plain),
        };
        self.overwrite(scalar, &text);
    }

    /// Adds an entry at the end of a map, or below a key that has no value.
    pub fn append(&mut self, map: Node<'_>, key: &str, value: &Draft) {
        self.add(self.putting(map, key, value));
    }

    /// Writes an entry where `old` stands.
    pub fn put_in_place_of(&mut self, old: Node<'_>, key: &str, value: &Draft) {
        let splice = || {
            let start = old.key_span()?.start as usize;
            Some(match is_in_flow(old) {
                true => (start..self.value_range(old)?.end, flow_entry(old.document(), key, value, self.is_json(old))),
                false => {
                    let layout = (self.key_column(old)?, self.step_near(old.parent()?));
                    (start..self.entry_end(old)?, self.block_entry(old.document(), key, value, layout)?)
                }
            })
        };
        self.add(splice());
    }

    /// Takes entries out of their maps, with their comments.
    pub fn take(&mut self, entries: &[Node<'_>]) {
        let is_taken = |node: &Node| entries.iter().any(|entry| entry.id() == node.id());
        for &entry in entries {
            self.add(self.taking(entry, is_taken));
        }
    }

    fn putting(&self, map: Node<'_>, key: &str, value: &Draft) -> Option<Splice> {
        let (document, step) = (map.document(), self.step_near(map));
        let below = |end: usize, column: usize| {
            Some((end..end, self.new_line(column) + &self.block_entry(document, key, value, (column, step))?))
        };
        match (map.style(), last_written(map)) {
            (Style::Block, Some(last)) if map.is_map() => below(self.entry_end(last)?, self.key_column(last)?),
            (Style::Flow, Some(last)) if map.is_map() => {
                let (start, end) = (last.key_span()?.start as usize, self.value_range(last)?.end);
                let gap =
                    if self.starts_its_line(start)? { self.new_line(0) + self.before(start)? } else { " ".into() };
                Some((end..end, format!(",{gap}{}", flow_entry(document, key, value, self.is_json(last)))))
            }
            (Style::Flow, None) if map.is_map() => {
                let closing = map.span()?.end as usize - 1;
                Some((closing..closing, flow_entry(document, key, value, self.is_json(map))))
            }
            _ if !map.is_set() && !is_in_flow(map) && self.value_range(map)?.is_empty() => {
                below(self.line_end(self.after_colon(map)?)?, self.key_column(map)? + step)
            }
            _ => None,
        }
    }

    fn taking(&self, entry: Node<'_>, is_taken: impl Fn(&Node) -> bool) -> Option<Splice> {
        let siblings: Vec<Node> = entry.parent()?.children().collect();
        let (earlier, rest) = siblings.split_at(siblings.iter().position(|it| it.id() == entry.id())?);
        let (start, later) = (entry.key_span()?.start as usize, &rest[1..]);
        let up_to_next = || Some((start..later.first()?.key_span()?.start as usize, String::new()));
        if is_in_flow(entry) && later.iter().all(is_taken) {
            // No entry follows, so the comma before it goes.
            let from = earlier.last().map_or(Some(start), |previous| Some(self.value_range(*previous)?.end))?;
            Some((from..self.value_range(entry)?.end, String::new()))
        } else if is_in_flow(entry) || !self.starts_its_line(start)? {
            up_to_next()
        } else {
            self.cut(start..self.entry_end(entry)?, "")
        }
    }

    /// An entry whose key stands at `column`, without the blanks before that.
    fn block_entry(
        &self,
        document: &Document,
        key: &str,
        value: &Draft,
        (column, step): (usize, usize),
    ) -> Option<String> {
        let rest = match value {
            Draft::Text(text) => format!(" {}", inline(text, false)),
            Draft::Copy(id) if is_in_flow(document.node(*id)) => format!(" {}", one_line(document.node(*id), false)),
            Draft::Copy(id) => self.shifted(document.node(*id), column)?,
            Draft::Map(entries) => {
                let line = |(key, value): &(String, Draft)| {
                    Some(
                        self.new_line(column + step)
                            + &self.block_entry(document, key, value, (column + step, step))?,
                    )
                };
                entries.iter().map(line).collect::<Option<String>>()?
            }
        };
        Some(format!("{}:{rest}", inline(key, false)))
    }

    /// All of an entry that follows its colon, as it would read with the key at `column`.
    fn shifted(&self, entry: Node<'_>, column: usize) -> Option<String> {
        let (start, end, old_column) = (self.after_colon(entry)?, self.entry_end(entry)?, self.key_column(entry)?);
        let shift = |(_, line): (usize, &str)| match indentation(line) {
            _ if line.is_empty() => self.new_line(0),
            indent => self.new_line((indent + column).saturating_sub(old_column)) + &line[indent..],
        };
        let below: String = self.lines_after(start).take_while(|(at, _)| *at <= end).map(shift).collect();
        Some(format!("{}{below}", self.rest_of_line(start)?))
    }
}

fn flow_entry(document: &Document, key: &str, value: &Draft, json: bool) -> String {
    let value = match value {
        Draft::Text(text) => inline(text, json),
        Draft::Copy(id) => one_line(document.node(*id), json),
        Draft::Map(entries) => {
            let entries: Vec<_> = entries.iter().map(|(key, value)| flow_entry(document, key, value, json)).collect();
            format!("{{{}}}", entries.join(", "))
        }
    };
    format!("{}: {value}", inline(key, json))
}

/// A value as it can stand between braces.
fn one_line(node: Node<'_>, json: bool) -> String {
    let written =
        node.as_written().filter(|text| is_in_flow(node) && !json && !text.is_empty() && !text.contains('\n'));
    written.map_or_else(|| node.to_json().to_string(), str::to_owned)
}
