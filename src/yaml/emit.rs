//! Writing a document as YAML that kubectl reads back as the same data.

use std::fmt::Write;

use super::scalar;
use crate::document::{Node, Value};

/// YAML looks for a key's colon only about 1024 characters far.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// One document in block style, without a `---`.
pub(crate) fn emit(node: Node) -> String {
    let mut out = String::new();
    write_node(&mut out, node, 0);
    out
}

/// Writes `node` where the line already stands at column `indent`, or after a key if it is a scalar.
fn write_node(out: &mut String, node: Node, indent: usize) {
    if node.is_empty() {
        write_scalar(out, node, indent.max(2));
        return out.push('\n');
    }
    for (position, child) in node.children().enumerate() {
        pad(out, if position == 0 { 0 } else { indent });
        if node.is_list() {
            out.push_str("- ");
            write_node(out, child, indent + 2);
            continue;
        }
        let key = inline(child.key());
        if key.len() > LONGEST_SIMPLE_KEY {
            let _ = writeln!(out, "? {key}");
            pad(out, indent);
        } else {
            out.push_str(&key);
        }
        out.push_str(if child.is_empty() { ": " } else { ":\n" });
        pad(out, if child.is_empty() { 0 } else { indent + 2 });
        write_node(out, child, indent + 2);
    }
}

fn pad(out: &mut String, columns: usize) {
    out.extend(std::iter::repeat_n(' ', columns));
}

fn write_scalar(out: &mut String, node: Node, indent: usize) {
    match node.value() {
        Value::Str(text) if suits_a_block(text) => {
            out.push_str(if text.ends_with('\n') { "|" } else { "|-" });
            for line in text.lines() {
                out.push('\n');
                pad(out, if line.is_empty() { 0 } else { indent });
                out.push_str(line);
            }
        }
        Value::Str(text) => out.push_str(&inline(text)),
        _ => out.push_str(&node.to_json().to_string()),
    }
}

pub(super) fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.starts_with([' ', '\t', '\n'])
        && !text.ends_with("\n\n")
        && text.chars().all(|c| c == '\n' || c == '\t' || is_printable(c))
}

fn is_printable(c: char) -> bool {
    !c.is_control() && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{FEFF}' | '\u{FFFE}' | '\u{FFFF}')
}

/// A string on one line, bare only if no YAML reader could take it for anything else.
pub(super) fn inline(text: &str) -> String {
    let is_bare = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./+=:@".contains(&byte))
        && !text.ends_with(':')
        && scalar::resolve(text).is_none();
    if is_bare { text.to_owned() } else { double_quoted(text) }
}

/// A string in double quotes, with only the escapes that JSON has too.
pub(super) fn double_quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '\n' | '\t' | '\r' => quoted.extend(c.escape_default()),
            _ if is_printable(c) => quoted.push(c),
            _ => drop(write!(quoted, "\\u{:04X}", u32::from(c))),
        }
    }
    quoted + "\""
}
