//! The keys that a template writes, and where. This reads indentation, and runs nothing.

use std::collections::HashMap;

use crate::document::Span;

/// A line of a template that writes a key, or an item of a list.
#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub key: Span,
    /// What follows the key on its line.
    pub value: Span,
    pub value_text: &'a str,
    /// The line with the actions around it, which name the values that it uses.
    pub context: &'a str,
}

impl Line<'_> {
    /// Whether the template itself spells out the value.
    pub fn is_literal(&self) -> bool {
        !self.value_text.is_empty() && !self.value_text.contains("{{") && !self.value_text.starts_with(['|', '>'])
    }

    pub fn says(&self, text: &str) -> bool {
        self.value_text.trim_matches(['"', '\'']) == text
    }
}

/// The lines by their path, in their order. A path is the keys that lead there, each after a line break, with `-` for
/// any item of a list.
pub(super) struct Outline<'a>(HashMap<String, Vec<Line<'a>>>);

pub(super) const ITEM: &str = "-";

pub(super) fn below(path: &str, key: &str) -> String {
    format!("{path}\n{key}")
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Outline<'a> {
        let mut start = 0;
        let lines: Vec<(usize, &str)> = (text.split_inclusive('\n'))
            .map(|line| {
                start += line.len();
                (start - line.len(), line.trim_end())
            })
            .filter(|(_, line)| !line.is_empty() && !line.trim_start().starts_with('#'))
            .collect();
        let is_action = |(_, line): &&(usize, &str)| line.trim_start().starts_with("{{");
        let (mut outline, mut open) = (Outline(HashMap::new()), Vec::new());
        for (index, &(start, line)) in lines.iter().enumerate().filter(|(_, line)| !is_action(line)) {
            let first = lines[..index].iter().rev().take_while(is_action).last().map_or(start, |(start, _)| *start);
            let (last_start, last) = lines[index + 1..].iter().take_while(is_action).last().unwrap_or(&lines[index]);
            outline.add_line(start, line, &text[first..last_start + last.len()], &mut open);
        }
        outline
    }

    /// `open` has the column and the path of each key that a further line could lie below.
    fn add_line(&mut self, start: usize, line: &'a str, context: &'a str, open: &mut Vec<(usize, String)>) {
        let mut add = |column: usize, name: &str, key: Span, value_text: &'a str| {
            open.truncate(open.partition_point(|(above, _)| *above < column));
            let path = below(open.last().map_or("", |(_, path)| path), name);
            let value = Span::new(start + line.len() - value_text.len(), start + line.len());
            let value_text = value_text.split(" #").next().unwrap_or_default().trim_end();
            let value =
                if value_text.is_empty() { key } else { Span { end: value.start + value_text.len() as u32, ..value } };
            self.0.entry(path.clone()).or_default().push(Line { key, value, value_text, context });
            open.push((column, path));
        };
        let mut rest = line.trim_start();
        while let Some(item) = rest.strip_prefix('-').filter(|item| item.is_empty() || item.starts_with(' ')) {
            let column = line.len() - rest.len();
            rest = item.trim_start();
            // A list may stand as far left as its key.
            add(column + 1, ITEM, Span::new(start + column, start + line.len()), rest);
        }
        let (key, value) = rest.split_once(": ").or(rest.strip_suffix(':').map(|key| (key, ""))).unwrap_or_default();
        if !key.is_empty() && !key.contains("{{") {
            let column = line.len() - rest.len();
            let span = Span::new(start + column, start + column + key.len());
            add(column, key.trim_matches(['"', '\'']), span, value.trim_start());
        }
    }

    pub fn lines(&self, path: &str) -> &[Line<'a>] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_found_by_its_indentation() {
        let text = "spec:\n  {{- with .Values.ports }}\n  ports:\n  - port: {{ .n }} # web\n  {{- end }}\n  type: A\n";
        let outline = Outline::of(text);
        let port = outline.lines("\nspec\nports\n-\nport")[0];
        assert_eq!((&text[port.key.range()], &text[port.value.range()]), ("port", "{{ .n }}"));
        assert!(outline.lines("\nspec\nports")[0].context.contains(".Values.ports"));
        assert!(outline.lines("\nspec\ntype")[0].is_literal());
    }
}
