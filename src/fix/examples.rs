//! Fixes every rule's bad example.

use rayon::prelude::*;

use super::{Safety, fix_all};
use crate::check::{catalog, examples};
use crate::finding::Rule;

/// The rules whose bad example a safe fix mends. Any rule that lists a field's values may also get a guess.
const SAFELY_MENDED: [&str; 7] = [
    "api/deprecated",
    "api/removed",
    "apply/managed-fields",
    "ignore/unused",
    "metadata/server-written",
    "schema/type",
    "schema/unknown-field",
];
const MENDED_BY_A_GUESS: [&str; 4] = ["api/disabled", "api/misspelled-kind", "api/unknown-kind", "schema/quantity"];

/// Whether the rule's finding is gone. Fixes have to settle, and to add no error.
fn is_mended(rule: &Rule, safety: Safety) -> bool {
    let (mut workspace, selection, _folder) = examples::open(rule, rule.bad);
    let before = workspace.all_findings(&selection).diagnostics;
    if fix_all(&mut workspace, &selection, safety).unwrap().findings == 0 {
        return false;
    }
    assert_eq!(fix_all(&mut workspace, &selection, safety).unwrap().findings, 0, "{} does not settle", rule.id);
    let after = workspace.all_findings(&selection).diagnostics;
    let was_there = |id: &str| before.iter().any(|it| it.finding.rule() == id);
    assert!(
        after.iter().all(|it| !it.finding.is_error() || was_there(it.finding.rule())),
        "{} gains an error",
        rule.id
    );
    after.iter().all(|it| it.finding.rule() != rule.id)
}

#[test]
fn the_fixes_of_bad_examples_settle_and_add_no_error() {
    let rules = catalog().par_iter().copied().filter(|rule| !rule.bad.is_empty());
    let mended: Vec<&Rule> = rules.filter(|rule| is_mended(rule, Safety::GuessesToo)).collect();
    let safely: Vec<&str> =
        mended.iter().filter(|rule| is_mended(rule, Safety::SafeOnly)).map(|rule| rule.id).collect();
    assert_eq!(safely, SAFELY_MENDED);
    assert_eq!(MENDED_BY_A_GUESS.iter().find(|&&id| mended.iter().all(|rule| rule.id != id)), None);
}
