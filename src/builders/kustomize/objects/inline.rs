//! YAML that stands as a string inside other YAML, such as a patch in a kustomization.

use std::sync::Arc;

use super::read::Text;
use crate::document::{Node, Span, Style};
use crate::files::Files;

/// The YAML in the string `holder`, of which `content` is the whole or a trimmed part.
pub(crate) fn text_in(holder: Node, content: &str, files: &Files) -> Text {
    let origin = holder.origin();
    let offsets = origin.map(|origin| {
        let aligned =
            files.source(origin.file).and_then(|source| align(content, &source.text, origin.span, holder.style()));
        aligned.unwrap_or_else(|| vec![origin.span.start])
    });
    Text { content: Arc::new(content.to_owned()), file: origin.map(|origin| origin.file), offsets }
}

/// Where each byte of `content` stands in the file. Whatever the style of the string, its visible characters stand
/// there in the same order, with only blanks, quotes and escapes between them.
fn align(content: &str, file: &str, span: Span, style: Style) -> Option<Vec<u32>> {
    let written = file.get(span.range())?.as_bytes();
    let mut at = match style {
        Style::Literal | Style::Folded => memchr::memchr(b'\n', written)?,
        Style::SingleQuoted | Style::DoubleQuoted => 1,
        _ => 0,
    };
    let mut offsets = Vec::with_capacity(content.len() + 1);
    for byte in content.bytes() {
        if byte.is_ascii_whitespace() {
            offsets.push(span.start + at as u32);
            continue;
        }
        loop {
            match (*written.get(at)?, written.get(at + 1)) {
                (b'\\', Some(b'n' | b't' | b'r')) if style == Style::DoubleQuoted => at += 2,
                (found, _) if found == byte => break,
                _ => at += 1,
            }
        }
        offsets.push(span.start + at as u32);
        at += 1;
    }
    offsets.push(span.start + at as u32);
    Some(offsets)
}
