//! Finding the comments in a file, with the rules and the lines that each speaks for.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::document::{Node, Span, quoted};
use crate::files::Source;
use crate::finding::Rule;
use crate::yaml;

const MARK: &str = "ksplint:";

pub(super) type Lines = std::ops::RangeInclusive<usize>;
/// The rule that a word names, or else the complaint and its help.
type Named = Result<&'static Rule, (String, String)>;

/// One rule of one comment.
pub(super) struct Ignore {
    pub rule: Named,
    pub lines: Lines,
    pub comment: Span,
}

/// Gives the rule of an id, or else what to tell the user.
pub(in crate::check) type FindRule = fn(&str) -> Result<&'static Rule, String>;

pub(in crate::check) fn may_have_comments(source: &Source) -> bool {
    static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(MARK));
    FINDER.find(source.text.as_bytes()).is_some()
}

pub(super) fn read(source: &Source, find_rule: FindRule) -> Vec<Ignore> {
    let has_content =
        |line: &usize| !matches!(source.text[source.line_range(*line)].trim_start().bytes().next(), None | Some(b'#'));
    let mut ignores = Vec::new();
    for piece in yaml::split(&source.text).into_iter().filter(|piece| source.text[piece.span.range()].contains(MARK)) {
        let document = source.line(piece.span.start)..=source.line(piece.span.end.saturating_sub(1));
        let content: Vec<usize> = document.clone().filter(has_content).collect();
        let mut scalars = Vec::new();
        if let Ok(Some(parsed)) = piece.parse(&source.text) {
            collect_scalars(parsed.document.root(), &mut scalars);
        }
        scalars.sort_unstable();
        for line in document.clone() {
            let Some((comment, words)) = directive(source, line) else { continue };
            if !Span::any_holds(&scalars, comment.start as usize) {
                let lines = covered_lines(source, line, &content, &document);
                ignores.extend(rules_in(words, find_rule).into_iter().map(|rule| Ignore {
                    rule,
                    lines: lines.clone(),
                    comment,
                }));
            }
        }
    }
    ignores
}

/// What looks like a comment for us on a line, and its words after the mark.
fn directive(source: &Source, line: usize) -> Option<(Span, &str)> {
    let range = source.line_range(line);
    let text = &source.text[range.clone()];
    text.match_indices('#').find_map(|(at, _)| {
        Some((Span::new(range.start + at, range.end), text[at + 1..].trim_start().strip_prefix(MARK)?))
    })
}

/// The lines of `document` that a comment on `line` speaks for. `content` lists those that are no blank or comment.
fn covered_lines(source: &Source, line: usize, content: &[usize], document: &Lines) -> Lines {
    let text_of = |line: usize| &source.text[source.line_range(line)];
    match &content[content.partition_point(|&each| each < line)..] {
        _ if content.first().is_none_or(|&first| line < first) => document.clone(),
        [] => line..=line,
        [head, after @ ..] => {
            *head..=*after.iter().take_while(|&&next| is_nested(text_of(next), text_of(*head))).last().unwrap_or(head)
        }
    }
}

/// The spans in which a `#` is text. A block scalar's starts on the line after its indicator.
fn collect_scalars(node: Node, spans: &mut Vec<Span>) {
    if let Some((span, written)) = node.span().zip(node.as_written()).filter(|_| node.as_str().is_some()) {
        let header = if written.starts_with(['|', '>']) { written.find('\n').unwrap_or(written.len()) } else { 0 };
        spans.push(Span { start: span.start + header as u32, ..span });
    }
    node.children().for_each(|child| collect_scalars(child, spans));
}

/// Whether `line` lies inside what starts on `head`. A list may stand at the same column as its key.
fn is_nested(line: &str, head: &str) -> bool {
    let depth = |line: &str| (line.len() - line.trim_start().len(), line.trim_start().starts_with("- "));
    depth(line) > depth(head)
}

fn rules_in(words: &str, find_rule: FindRule) -> Vec<Named> {
    let list = words.trim_start().strip_prefix("ignore").unwrap_or_default();
    let list = list.split(" --").next().unwrap_or_default().split('#').next().unwrap_or_default();
    let mut words = list.split([',', ' ', '\t']).filter(|word| !word.is_empty());
    let Some(first) = words.next() else {
        return vec![Err(("this comment names no rule to ignore".into(), "write `# ksplint: ignore RULE`".into()))];
    };
    let ids = std::iter::once(first).chain(words.take_while(|word| word.contains('/')));
    ids.map(|id| find_rule(id).map_err(|help| (format!("there is no rule {}", quoted(id)), help))).collect()
}
