//! Reading which kind a CRD defines from its text. A repository may hold many megabytes of CRDs that no check needs.

use crate::cluster::GroupKind;

/// The kind that the CRD in `text` defines, if it is laid out as generators write it. Any other has to be parsed.
pub(super) fn defined_kind(text: &str) -> Option<GroupKind> {
    if word_after(text, "", "kind")? != crate::cluster::CRD {
        return None;
    }
    let spec = block_after(text, "", "spec")?;
    let margin = margin_of(spec);
    let names = block_after(spec, margin, "names")?;
    Some(GroupKind::new(word_after(spec, margin, "group")?, word_after(names, margin_of(names), "kind")?))
}

/// All that follows `key:` where that starts a line, after exactly `margin`.
fn after<'a>(text: &'a str, margin: &str, key: &str) -> Option<&'a str> {
    let start = format!("\n{margin}{key}:");
    let further_down = || Some(&text[memchr::memmem::find(text.as_bytes(), start.as_bytes())? + start.len()..]);
    text.strip_prefix(&start[1..]).or_else(further_down)
}

fn word_after<'a>(text: &'a str, margin: &str, key: &str) -> Option<&'a str> {
    let word = after(text, margin, key)?.lines().next()?.trim().trim_matches(['"', '\'']);
    (!word.is_empty() && word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))).then_some(word)
}

/// The lines after a key that has its value below it.
fn block_after<'a>(text: &'a str, margin: &str, key: &str) -> Option<&'a str> {
    let (rest_of_line, block) = after(text, margin, key)?.split_once('\n')?;
    let starts_with_a_key = block.trim_start_matches(' ').starts_with(|c: char| c.is_ascii_alphabetic());
    (rest_of_line.trim().is_empty() && starts_with_a_key && margin_of(block).len() > margin.len()).then_some(block)
}

fn margin_of(block: &str) -> &str {
    &block[..block.len() - block.trim_start_matches(' ').len()]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_usual_layout_is_read() {
        let crd = "kind: CustomResourceDefinition\nspec:\n  versions:\n  - group: no\n    kind: No\n  names:\n    \
                   listKind: QueueList\n    kind: Queue\n  group: \"example.com\"\n";
        assert_eq!(defined_kind(crd), Some(GroupKind::new("example.com", "Queue")));
        assert_eq!(defined_kind(&crd.replace('\n', "\r\n")), Some(GroupKind::new("example.com", "Queue")));
        assert_eq!(defined_kind(&crd.replace("\"example.com\"", "*group")), None);
        assert_eq!(defined_kind(&crd.replace("names:", "names: &names")), None);
    }
}
