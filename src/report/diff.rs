//! The changes to a file as a unified diff, without the values of Secrets.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use similar::{ChangeTag, TextDiff};

use super::text::is_unprintable;
use super::visible::Visible;
use crate::document::Span;
use crate::yaml;

const CONTEXT_LINES: usize = 3;
const MASK: &str = "***";

/// Compares by lines. Past the timeout, the diff is right but may be longer than it has to be.
pub(crate) fn line_diff<'a>(old: &'a str, new: &'a str) -> TextDiff<'a, 'a, 'a, str> {
    TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(old, new)
}

pub(crate) fn write_diff(
    name: &str,
    old: &Arc<String>,
    new: &Arc<String>,
    color: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let (diff, name) = (line_diff(old, new), super::text::printable(name));
    let (old_lines, new_lines) = (masked_lines(old, diff.old_slices()), masked_lines(new, diff.new_slices()));
    writeln!(out, "--- a/{name}\n+++ b/{name}")?;
    for hunk in diff.unified_diff().context_radius(CONTEXT_LINES).iter_hunks() {
        writeln!(out, "{}", hunk.header())?;
        for change in hunk.iter_changes() {
            let line =
                change.new_index().map_or_else(|| &old_lines[change.old_index().unwrap_or(0)], |it| &new_lines[it]);
            match change.tag() {
                ChangeTag::Delete if color => writeln!(out, "\x1b[31m-{line}\x1b[0m"),
                ChangeTag::Insert if color => writeln!(out, "\x1b[32m+{line}\x1b[0m"),
                tag => writeln!(out, "{tag}{line}"),
            }?;
            if change.missing_newline() {
                writeln!(out, "\\ No newline at end of file")?;
            }
        }
    }
    Ok(())
}

/// Each of the `lines` of `text` as it may be printed, without its line feed.
fn masked_lines(text: &Arc<String>, lines: &[&str]) -> Vec<String> {
    let documents: Vec<(Span, Visible)> =
        yaml::split(text).into_iter().map(|it| (it.span, visible(text, it))).collect();
    let is_shown = |at: usize| {
        let started = &documents[..documents.partition_point(|(span, _)| span.start as usize <= at)];
        started
            .last()
            .is_some_and(|(span, visible)| at < span.end as usize && visible.bounds().is_some() && visible.allows(at))
    };
    let mut start = 0;
    let mask = |line: &&str| {
        let shown = if line.trim_end() == "---" {
            line.trim_end_matches('\n').into()
        } else {
            masked(line, |at| is_shown(start + at))
        };
        start += line.len();
        shown
    };
    lines.iter().map(mask).collect()
}

/// `line` with one mask for each run of hidden characters, whatever its length.
fn masked(line: &str, is_shown: impl Fn(usize) -> bool) -> String {
    let content = line.trim_end_matches(['\n', '\r']);
    let margin = content.len() - content.trim_start_matches(' ').len();
    let (mut result, mut is_hiding) = (String::new(), false);
    for (at, character) in content.char_indices() {
        let is_items_dash = at == margin && content[at..].starts_with("- ") && is_shown(at + 2);
        if at < margin || is_items_dash || is_shown(at) || character == ' ' && !is_hiding {
            result.push(if is_unprintable(character) && character != '\t' { '\u{FFFD}' } else { character });
            is_hiding = false;
        } else if !is_hiding {
            result.push_str(MASK);
            is_hiding = true;
        }
    }
    if line.ends_with("\r\n") { result + "\r" } else { result }
}

fn visible(text: &Arc<String>, piece: yaml::Piece) -> Visible {
    let (span, own_text) = (piece.span, &text[piece.span.range()]);
    let Ok(Some(parsed)) = piece.parse(text) else { return Visible::Nothing };
    let document = &parsed.document;
    let mentions_one =
        own_text.contains("secretGenerator") || own_text.contains("stringData") || yaml::mentions_secret_kind(own_text);
    let is_harmless_list = document.kind() == "List"
        && document.root().get("items").items().all(|item| !item.to_document().is_sensitive());
    if is_harmless_list && !mentions_one {
        Visible::All(span)
    } else if mentions_one && !document.is_sensitive() {
        // It may have one in a patch, in a chart's values, or after a missing `---`.
        Visible::Nothing
    } else {
        Visible::of(document, span)
    }
}
