//! Telling a slip of the pen from a name that is meant to differ.

use crate::rules::common::placeholder;

/// Whether two names differ by a slip. Those that differ in a number or a short word, as `db-1` and `db-2` or `db-ro`
/// and `db-rw` do, are meant to.
pub(crate) fn is_slip(a: &str, b: &str) -> bool {
    let allowed = if a.len().min(b.len()) >= 12 { 2 } else { 1 };
    if a == b
        || a.len().abs_diff(b.len()) > allowed
        || a.len().max(b.len()) < 3
        || placeholder::is_in(a)
        || placeholder::is_in(b)
    {
        return false;
    }
    let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let words = |name| str::split(name, ['-', '.', '_']);
    let differ_in_a_short_word = words(a).count() == words(b).count()
        && words(a).zip(words(b)).any(|(ours, theirs)| {
            let is_swap = ours.len() == 3 && strsim::osa_distance(ours, theirs) < strsim::levenshtein(ours, theirs);
            ours != theirs && ours.len().max(theirs.len()) <= 3 && !is_swap
        });
    let is_one_word_more = |long: &str, short: &str| long.strip_prefix(short).is_some_and(|rest| rest.starts_with('-'));
    strsim::osa_distance(&a.to_lowercase(), &b.to_lowercase()) <= allowed
        && without_digits(a) != without_digits(b)
        && !(differ_in_a_short_word || is_one_word_more(a, b) || is_one_word_more(b, a))
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_that_are_meant_to_differ_are_no_slips() {
        for (a, b) in [("web", "wbe"), ("app-config", "app-configs"), ("app_config", "app-config"), ("Redis", "redis")]
        {
            assert!(super::is_slip(a, b), "{a} {b}");
        }
        for (a, b) in [("db-1", "db-2"), ("db-ro", "db-rw"), ("shop-postgres", "shop-postgres-r"), ("api", "app")] {
            assert!(!super::is_slip(a, b), "{a} {b}");
        }
    }
}
