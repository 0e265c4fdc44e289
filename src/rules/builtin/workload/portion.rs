//! A number of pods that is written as a count or as a percentage.
//!
//! Follows `ValidatePositiveIntOrPercent` in `pkg/apis/apps/validation`.

use crate::document::Node;
use crate::finding::Rule;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, NOT_NEGATIVE, PERCENT, subject};
use crate::rules::kit::syntax::is_digits;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Percent {
    UpTo100,
    Any,
}

/// Returns the count or the percentage, if it is set and valid.
pub(super) fn check(cx: &mut Context, rule: &'static Rule, node: Node, allowed: Percent) -> Option<i64> {
    let Some(text) = node.if_set()?.as_str() else {
        return cx.number(rule, node, NOT_NEGATIVE).then(|| node.int());
    };
    let (fault, help) = match text.strip_suffix('%').filter(|digits| is_digits(digits)).map(str::parse) {
        Some(Ok(number)) if allowed == Percent::Any || PERCENT.contains(&number) => return Some(number),
        Some(Ok(_)) => ("is over 100%", "write at most `100%`"),
        // The server has no complaint about a percentage that overflows.
        Some(Err(_)) => return None,
        None => (
            "is neither a count nor a percentage",
            "write a number without quotes, or a whole percentage such as `25%`",
        ),
    };
    cx.report(rule, node, format!("{} is {}, which {fault}", subject(node), node.shown())).help(help);
    None
}
