//! Comments that hold a secret. Comments are never encrypted, so these would stay readable.

use std::ops::Range;

use super::marker::{SECTIONS, entries};
use super::message::is_ciphertext;
use crate::document::{Node, Span, Style, quoted};
use crate::go::names::Format;

/// Words that open a remark, as in `# TODO: rotate`.
const REMARKS: [&str; 16] = [
    "todo",
    "fixme",
    "note",
    "nb",
    "see",
    "ref",
    "doc",
    "docs",
    "link",
    "source",
    "owner",
    "ticket",
    "example",
    "format",
    "renovate",
    "yaml-language-server",
];
/// Parts of a key that leave no doubt.
const SECRET_WORDS: [&str; 6] = ["pass", "pwd", "secret", "token", "key", "credential"];
/// A Secret's own fields, which may be commented out right below its values.
const FIELDS: [&str; 6] = ["apiVersion", "kind", "name", "namespace", "type", "immutable"];

/// A comment that must not stay.
pub(crate) struct Exposed {
    pub span: Span,
    /// Names the key, and never quotes the value.
    pub message: String,
    pub help: &'static str,
}

impl Exposed {
    fn entry(comment: &Range<usize>, key: &str) -> Exposed {
        Exposed {
            span: Span::new(comment.start, comment.end),
            message: format!("this comment holds a value of {}, which would stay readable", quoted(key)),
            help: "delete it, or reword it if it is no entry",
        }
    }
}

/// The comments in `range` of a YAML text, from the `#` to the end of the line. `roots` are the documents there.
pub(crate) fn in_yaml(text: &str, range: Range<usize>, roots: &[Node<'_>]) -> Vec<Range<usize>> {
    if !text[range.clone()].contains('#') {
        return Vec::new();
    }
    let mut scalars = Vec::new();
    roots.iter().for_each(|root| collect_scalars(*root, &mut scalars));
    scalars.sort_unstable();
    let opens_a_comment =
        |at: &usize| text[..*at].chars().next_back().is_none_or(char::is_whitespace) && !Span::any_holds(&scalars, *at);
    let comment = |line: Range<usize>| {
        let marks = text[line.clone()].match_indices('#').map(|(at, _)| line.start + at);
        marks.into_iter().find(opens_a_comment).map(|start| start..line.end)
    };
    lines(text, range).filter_map(comment).collect()
}

/// The lines of a `.env` file that are comments.
pub(crate) fn in_env(text: &str) -> Vec<Range<usize>> {
    let trimmed = lines(text, 0..text.len()).map(|line| line.end - text[line.clone()].trim_start().len()..line.end);
    trimmed.filter(|line| text[line.clone()].starts_with('#')).collect()
}

fn lines(text: &str, range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let mut start = range.start;
    text[range].split_inclusive('\n').map(move |line| {
        start += line.len();
        start - line.len()..start - line.len() + line.trim_end().len()
    })
}

/// The spans in which a `#` is text. A block scalar's starts on the line after its indicator.
fn collect_scalars(node: Node<'_>, spans: &mut Vec<Span>) {
    spans.extend(node.key_span());
    if let Some((span, written)) = node.span().zip(node.as_written()).filter(|_| node.as_str().is_some()) {
        let is_block = matches!(node.style(), Style::Literal | Style::Folded);
        let header = if is_block { written.find('\n').unwrap_or(written.len()) } else { 0 };
        spans.push(Span { start: span.start + header as u32, ..span });
    }
    node.children().for_each(|child| collect_scalars(child, spans));
}

/// What the comments of a Secret give away. It stands in `range` of `text`.
pub(crate) fn exposed_by_secret(text: &str, range: Range<usize>, secret: Node<'_>) -> Vec<Exposed> {
    // The span of a list's item ends with its last value, before the comments that follow that.
    let is_remark = |line: &&str| matches!(line.trim_start().chars().next(), None | Some('#'));
    let following: usize = text[range.end..].split_inclusive('\n').take_while(is_remark).map(str::len).sum();
    let comments = in_yaml(text, range.start..range.end + following, &[secret]);
    let mut exposed = commented_out_secrets(text, range.end + following);
    if comments.is_empty() {
        return exposed;
    }
    exposed.extend(entries(secret).filter_map(|(key, value)| cut_off(text, key, value)));
    let is_known = |key: &str| SECTIONS.iter().any(|section| secret.get(section).find(key).is_some());
    let is_among_values = |at: usize| {
        let above = secret.children().filter(|field| field.key_span().is_some_and(|key| (key.start as usize) < at));
        above.max_by_key(|field| field.key_span()).is_some_and(|field| SECTIONS.contains(&field.key()))
    };
    for comment in &comments {
        let Some(key) = as_entry(&text[comment.clone()], is_known) else { continue };
        if is_known(key) || is_among_values(comment.start) && !FIELDS.contains(&key) {
            exposed.push(Exposed::entry(comment, key));
        }
    }
    exposed.extend(commented_sections(text, &comments, true));
    exposed.sort_by_key(|each| each.span);
    exposed.dedup_by_key(|each| each.span);
    exposed
}

/// The values of Secrets that are commented out as a whole, in the lines from `start` to the next that is content.
pub(crate) fn commented_out_secrets(text: &str, start: usize) -> Vec<Exposed> {
    let is_no_content = |line: &&str| matches!(line.trim().chars().next(), None | Some('#')) || line.trim() == "---";
    let length: usize = text[start..].split_inclusive('\n').take_while(is_no_content).map(str::len).sum();
    commented_sections(text, &in_yaml(text, start..start + length, &[]), false)
}

/// The entries of a `data` or `stringData` that is commented out as a whole. `in_secret` tells what the comments
/// stand in, until one of them gives another `kind`.
pub(crate) fn commented_sections(text: &str, comments: &[Range<usize>], mut in_secret: bool) -> Vec<Exposed> {
    let (mut exposed, mut section_indent) = (Vec::new(), None);
    for comment in comments {
        let content = text[comment.clone()].trim_start_matches('#');
        let (indent, content) = (content.len() - content.trim_start().len(), content.trim());
        if section_indent.is_some_and(|section| indent > section) {
            exposed.extend(as_entry(content, |_| true).map(|key| Exposed::entry(comment, key)));
        } else if let Some(kind) = content.strip_prefix("kind:") {
            in_secret = kind.trim() == "Secret";
        } else if !content.is_empty() {
            section_indent = (content == "stringData:" || in_secret && content == "data:").then_some(indent);
        }
    }
    exposed
}

/// The commented-out entries among `comments` whose key `is_secret` accepts.
pub(crate) fn commented_entries(
    text: &str,
    comments: &[Range<usize>],
    is_secret: impl Fn(&str) -> bool,
) -> Vec<Exposed> {
    let exposed = |comment: &Range<usize>| {
        let key = as_entry(&text[comment.clone()], |_| false).filter(|key| is_secret(key))?;
        Some(Exposed::entry(comment, key))
    };
    comments.iter().filter_map(exposed).collect()
}

/// A `#` that was typed as a part of an unquoted value, and that YAML takes for the start of a comment. People put a
/// space after the `#` of a real comment.
pub(crate) fn cut_off(text: &str, key: &str, value: Node<'_>) -> Option<Exposed> {
    let written = value.as_written().unwrap_or_default();
    if value.is_aliased() || written.ends_with(['"', '\'']) && value.style() != Style::Plain || !value.is_empty() {
        return None;
    }
    let (rest, part) = if written.is_empty() {
        let after_colon = text.get(value.key_span()?.end as usize..)?.trim_start().strip_prefix(':')?;
        (after_colon.trim_start(), "the value")
    } else if value.style() == Style::Plain && value.is_set() && !is_ciphertext(value.str().as_bytes()) {
        (text.get(value.span()?.end as usize..)?.trim_start_matches([' ', '\t']), "the end of the value")
    } else {
        return None;
    };
    let start = text.len() - rest.len();
    let comment = rest.lines().next()?.trim_end();
    let is_tight = comment.strip_prefix('#')?.starts_with(|c: char| !c.is_whitespace());
    let column = |at: usize| at - text[..at].rfind('\n').map_or(0, |end| end + 1);
    // A comment on a later line is the value only if it is indented as one.
    let is_below_key = value.key_span().is_none_or(|key| column(start) > column(key.start as usize));
    (is_tight && is_below_key && !comment.contains("ksplint:")).then(|| Exposed {
        span: Span::new(start, start + comment.len()),
        message: format!("YAML reads this as a comment, and not as {part} of {}", quoted(key)),
        help: "put the value in quotes, or a space after the `#` if it is a comment",
    })
}

/// Whether a key's name alone says that its value is a secret.
pub(crate) fn sounds_secret(key: &str) -> bool {
    SECRET_WORDS.iter().any(|word| key.to_ascii_lowercase().contains(word))
}

/// The key of a comment that reads as `key: value` or `KEY=value`, and not as prose. `is_known` tells the keys that
/// the file has beside it.
fn as_entry(comment: &str, is_known: impl Fn(&str) -> bool) -> Option<&str> {
    let content = comment.trim_start_matches(['#', ' ', '\t']);
    let content = content.strip_prefix("- ").or(content.strip_prefix("export ")).unwrap_or(content);
    let (key, rest) = content.split_at(content.find([':', '='])?);
    let (key, is_assignment) = (key.trim_matches(['"', '\'']), rest.starts_with('='));
    if !Format::ConfigKey.accepts(key) || content.contains("ksplint:") || !is_assignment && !rest.starts_with(": ") {
        return None;
    }
    let value = rest[1..].trim_start();
    let value = value.split_once(" #").map_or(value, |(value, _)| value).trim_end();
    let bare = value.trim_matches(['"', '\'']);
    let is_placeholder = bare.starts_with("${") && bare.ends_with('}') || bare.starts_with('<') && bare.ends_with('>');
    if ["", "null", "~", "..."].contains(&bare) || is_placeholder || is_ciphertext(bare.as_bytes()) {
        return None;
    }
    if is_assignment || is_known(key) || sounds_secret(key) {
        return Some(key);
    }
    let is_one_value = bare.len() < value.len() || !value.contains(char::is_whitespace);
    let opens_a_sentence = key.starts_with(char::is_uppercase) && key.chars().skip(1).all(char::is_lowercase);
    let is_date = value.len() >= "2031-03".len() && value.starts_with("20") && value.as_bytes()[4] == b'-';
    let is_remark = opens_a_sentence || is_date || REMARKS.contains(&key.to_ascii_lowercase().as_str());
    (is_one_value && !is_remark).then_some(key)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::document::Document;

    fn exposed(lines: &str) -> usize {
        let text = format!("kind: Secret\nmetadata:\n  name: a\n  # namespace: b\nstringData:\n  user: app\n{lines}\n");
        exposed_by_secret(&text, 0..text.len(), Document::parse(&text).unwrap()[0].root()).len()
    }

    #[test]
    fn values_in_comments_are_found() {
        for lines in [
            "  a: #Xy9",
            "  a:\n    #Xy9",
            "  a: Tr0ub4dor #3horse",
            "  a: b # old_password: c d",
            "  # pin: 1234",
            "#  dsn: 'a b'",
            "  # user: two words",
            "  # tls.key: |\n  #   line",
            "  # PIN=1234",
            "type: Opaque\n# data:\n#   Name: YQ==",
        ] {
            assert_eq!(exposed(lines), 1, "{lines}");
        }
    }

    #[test]
    fn remarks_are_left_alone() {
        for lines in [
            "  a: b # change every quarter",
            "  a: 'b' #tight",
            "  a: b#c",
            "  a: null #dropped",
            "  a:\n  #next\n  b: c",
            "  a: |\n    # password: text\n    b #c",
            "  # TODO: rotate",
            "  # Owner: payments",
            "  # rotated: 2031-03-09",
            "  # see https://example.com/a?b=c",
            "  # why: the old host is gone",
            "  # password: ${PASSWORD}",
            "  a: b # ksplint: ignore secret/plaintext",
            "# type: Opaque",
        ] {
            assert_eq!(exposed(lines), 0, "{lines}");
        }
    }
}
