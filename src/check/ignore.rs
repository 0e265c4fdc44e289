//! `# ksplint: ignore RULE` comments.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::Path;

use rayon::prelude::*;

use super::{Input, find_rule};
use crate::document::{Node, Span, quoted};
use crate::finding::{Finding, Rule, Scaffold, rules};
use crate::report::Diagnostic;
use crate::sources::Source;
use crate::yaml;

const MARK: &str = "ksplint:";
/// Whether these fire depends on other files or on flags, which a run over a few files may lack.
const DEPENDS_ON_THE_RUN: [&str; 6] = ["refs/", "update/", "policy/", "pod-security/", "unchecked/", "api/"];

rules! {
    /// A `# ksplint: ignore` comment silences nothing, so it only hides the next real finding. A comment at the end of
    /// a line covers that line, and one on a line of its own the next, each with all that is nested below it. A comment
    /// before a document's first key covers the document.
    UNUSED = Warning "ignore/unused" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore metadata/name",
    good: "name: Settings  # ksplint: ignore metadata/name";

    /// A `# ksplint: ignore` comment names no rule, or one that does not exist, and has no effect. Separate several
    /// rules with commas. A reason may follow after `--`.
    UNKNOWN = Warning "ignore/unknown-rule" in Scaffold::CONFIG_MAP_METADATA,
    bad: "name: settings  # ksplint: ignore",
    good: "name: Settings  # ksplint: ignore metadata/name -- renamed by our deploy script";
}

struct Ignore {
    /// The rule, or else the complaint and its help.
    rule: Result<&'static Rule, (String, String)>,
    lines: RangeInclusive<usize>,
    comment: Span,
    is_used: bool,
}

/// Drops the diagnostics that comments silence, and adds the comments' own.
pub(super) fn apply(diagnostics: &mut Vec<Diagnostic>, inputs: &[Input], report_unused: bool) {
    let finder = memchr::memmem::Finder::new(MARK);
    let marked =
        inputs.par_iter().filter(|input| input.is_owned && finder.find(input.source.text.as_bytes()).is_some());
    let mut files: HashMap<&Path, (&Input, Vec<Ignore>)> =
        marked.map(|input| (input.source.origin.as_path(), (input, comments(&input.source)))).collect();
    if files.is_empty() {
        return;
    }
    diagnostics.retain(|diagnostic| {
        let Some((_, ignores)) = files.get_mut(diagnostic.place.source.origin.as_path()) else { return true };
        let line = diagnostic.place.line();
        let matching = ignores.iter_mut().filter(|each| {
            each.lines.contains(&line) && each.rule.as_ref().is_ok_and(|rule| rule.id == diagnostic.finding.rule())
        });
        matching.map(|each| each.is_used = true).count() == 0
    });
    for (input, ignores) in files.into_values().filter(|(input, _)| input.is_listed) {
        // A part of a build may be judged only in an overlay that this run did not build.
        let report_unused = report_unused
            && (input.role.is_none() || !diagnostics.iter().any(|each| each.finding.rule().contains("kustomize")));
        for ignore in ignores {
            let (rule, message, help) = match ignore.rule {
                Err((message, help)) => (&UNKNOWN, message, help),
                Ok(rule)
                    if ignore.is_used
                        || !report_unused
                        || DEPENDS_ON_THE_RUN.iter().any(|family| rule.id.starts_with(family)) =>
                {
                    continue;
                }
                Ok(rule) => (&UNUSED, format!("there is no `{}` here to ignore", rule.id), "remove the comment".into()),
            };
            diagnostics.push(Diagnostic::bare(Finding::whole(rule, message, help), &input.source, ignore.comment));
        }
    }
}

fn comments(source: &Source) -> Vec<Ignore> {
    let mut ignores = Vec::new();
    for piece in yaml::split(&source.text).into_iter().filter(|piece| source.text[piece.span.range()].contains(MARK)) {
        let document = source.line(piece.span.start)..=source.line(piece.span.end.saturating_sub(1));
        let mut scalars = Vec::new();
        if let Ok(Some(parsed)) = piece.parse(&source.text) {
            collect_scalars(parsed.document.root(), &mut scalars);
        }
        scalars.sort_unstable();
        for line in document.clone() {
            let Some((comment, words)) = directive(source, line) else { continue };
            if !Span::any_holds(&scalars, comment.start as usize) {
                let lines = covered_lines(source, line, document.clone());
                let ignore = |rule| Ignore { rule, lines: lines.clone(), comment, is_used: false };
                ignores.extend(rules_in(words).into_iter().map(ignore));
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

/// The lines of `document` that a comment on `line` speaks for.
fn covered_lines(source: &Source, line: usize, document: RangeInclusive<usize>) -> RangeInclusive<usize> {
    let text_of = |line: usize| &source.text[source.line_range(line)];
    let has_content = |line: &usize| !matches!(text_of(*line).trim_start().bytes().next(), None | Some(b'#'));
    if !(*document.start()..=line).rev().any(|line| has_content(&line)) {
        return document;
    }
    let mut from_here = (line..=*document.end()).filter(has_content);
    let Some(head) = from_here.next() else { return line..=line };
    head..=from_here.take_while(|&next| is_nested(text_of(next), text_of(head))).last().unwrap_or(head)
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

fn rules_in(words: &str) -> Vec<Result<&'static Rule, (String, String)>> {
    let list = words.trim_start().strip_prefix("ignore").unwrap_or_default();
    let list = list.split(" --").next().unwrap_or_default().split('#').next().unwrap_or_default();
    let mut words = list.split([',', ' ', '\t']).filter(|word| !word.is_empty());
    let Some(first) = words.next() else {
        return vec![Err(("this comment names no rule to ignore".into(), "write `# ksplint: ignore RULE`".into()))];
    };
    let ids = std::iter::once(first).chain(words.take_while(|word| word.contains('/')));
    ids.map(|id| find_rule(id).map_err(|help| (format!("there is no rule {}", quoted(id)), help))).collect()
}
