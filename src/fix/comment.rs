//! Adding and removing `# ksplint: ignore` comments.

use crate::document::{Node, Span};
use crate::files::{Place, Source};
use crate::report::Splice;
use crate::yaml::{self, edit::newline_of};

/// Takes `rule` out of the comment at `place`, or the whole comment if it names no other.
pub(super) fn without_rule(place: &Place, rule: &str) -> Option<Splice> {
    const GAPS: [char; 3] = [',', ' ', '\t'];
    let (source, comment, start) = (&place.source, place.text(), place.span.start as usize);
    // As where comments are read: a reason follows ` --`, and another comment a further `#`.
    let own = &comment[..comment[1..].find('#').map_or(comment.len(), |at| at + 1)];
    let list = own.split(" --").next()?;
    let is_whole_word = |&at: &usize| list[at + rule.len()..].chars().next().is_none_or(|next| GAPS.contains(&next));
    let at = list.match_indices(rule).map(|(at, _)| at).find(is_whole_word)?;
    let (before, after) = (list[..at].trim_end_matches(GAPS), list[at + rule.len()..].trim_start_matches(GAPS));
    let range = if after.split(GAPS).next().is_some_and(|word| word.contains('/')) {
        start + at..start + list.len() - after.len()
    } else if before.contains('/') {
        start + before.len()..start + at + rule.len()
    } else if own.len() < comment.len() {
        start..start + own.len()
    } else {
        let line = source.line_range(place.line());
        match source.text[line.start..start].trim_end() {
            "" => line.start..source.line_range(place.line() + 1).start,
            code => line.start + code.len()..line.end,
        }
    };
    Some((range, String::new()))
}

/// A comment that silences `rule` at `place`. Nothing where no comment can stand, as in JSON or inside a string.
pub(crate) fn ignore_comment(place: &Place, rule: &str) -> Option<Splice> {
    let source = &place.source;
    let (line, document) = (source.line_range(place.line()), source.document_at(place.span.start));
    let text = &source.text[line.clone()];
    if source.text.trim_start().starts_with('{') || is_inside_a_string(source, document, line.start) {
        return None;
    }
    // A comment above a document's first key would cover all of the document.
    let is_comment = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#') || line == "---";
    let is_first =
        source.text.get(document.start as usize..line.start).is_some_and(|above| above.lines().all(is_comment));
    if is_first && !text.contains('#') && !text.trim().is_empty() {
        return Some((line.end..line.end, format!("  # ksplint: ignore {rule}")));
    }
    let margin = &text[..text.len() - text.trim_start().len()];
    Some((line.start..line.start, format!("{margin}# ksplint: ignore {rule}{}", newline_of(&source.text))))
}

fn is_inside_a_string(source: &Source, document: Span, at: usize) -> bool {
    fn holds(node: Node, at: usize) -> bool {
        let is_around = node.span().is_some_and(|span| (span.start as usize) < at && at < span.end as usize);
        is_around && node.as_str().is_some() || node.children().any(|child| holds(child, at))
    }
    matches!(yaml::parse_span(&source.text, document), Ok(Some(parsed)) if holds(parsed.document.root(), at))
}
