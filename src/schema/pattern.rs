//! Go's regular expressions, for a CRD's `pattern` and for CEL.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};

use super::cache::Cache;
pub(crate) use super::re2::{Dialect, PatternError, translate};

/// The most memory that one compiled pattern may take.
const LARGEST: usize = 4 << 20;
/// The most that its lazy automaton may take, on each thread.
const LARGEST_AUTOMATON: usize = 256 << 10;
/// What one step of the pattern takes in bytes.
const STEP_BYTES: usize = 256;

static COMPILED: Cache<Result<Pattern, PatternError>> = Cache::new(64 << 20);

pub(crate) struct Pattern {
    pub regex: Regex,
    /// The steps that a search may have to try at each byte, with counted repetitions written out.
    pub steps: usize,
    weight: usize,
}

/// A guess at the bytes that compiling a pattern took, which is also a measure of the time.
pub(crate) fn weight(compiled: &Result<Pattern, PatternError>) -> usize {
    match compiled {
        Ok(pattern) => pattern.weight,
        Err(PatternError::TooLarge) => LARGEST,
        Err(PatternError::Invalid(_)) => 0,
    }
}

/// Compiles a pattern in Go's syntax, once for the process.
pub(crate) fn compiled(pattern: &str) -> Arc<Result<Pattern, PatternError>> {
    COMPILED.get(pattern, |pattern| {
        let compiled = translate(pattern, Dialect::Perl).and_then(|translated| {
            let mut builder = RegexBuilder::new(&translated.text);
            let regex = builder.size_limit(LARGEST).dfa_size_limit(LARGEST_AUTOMATON).build();
            // A Unicode class compiles to far more than its few characters suggest.
            let step_bytes = if translated.text.contains("\\p") { 100 * STEP_BYTES } else { STEP_BYTES };
            let (steps, weight) =
                (translated.steps, translated.steps.saturating_mul(step_bytes).clamp(16 << 10, LARGEST));
            Ok(Pattern { regex: regex.map_err(|_| PatternError::TooLarge)?, steps, weight })
        });
        let weight = weight(&compiled);
        (compiled, pattern.len() + 256 + weight)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, text: &str) -> bool {
        compiled(pattern).as_ref().as_ref().expect(pattern).regex.is_match(text)
    }

    #[test]
    fn classes_and_boundaries_are_ascii() {
        for (pattern, yes, no) in
            [(r"\d", "7", "٣"), (r"^\w$", "_", "é"), (r"\s", "\x0c", "\x0b"), (r"a\b", "aé", "ab")]
        {
            assert!(matches(pattern, yes) && !matches(pattern, no), "{pattern}");
        }
    }

    #[test]
    fn what_only_rust_gives_a_meaning_is_literal() {
        for (pattern, text) in [
            (r"^[a&&b]$", "&"),
            (r"^[+--]$", ","),
            (r"^[[a]$", "["),
            (r"^[]a]$", "]"),
            (r"^a{,2}$", "a{,2}"),
            (r"^\<a\>$", "<a>"),
            (r"^\Qa.b\E$", "a.b"),
            (r"^[\w-.]$", "-"),
            (r"^\101\x42\x{43}$", "ABC"),
            (r"^(?P<a>x)(?<b>y)$", "xy"),
            (r"^(?i)a(?-i:b)$", "Ab"),
            (r"^\p{^Greek}[\PL]$", "a1"),
        ] {
            assert!(matches(pattern, text), "{pattern}");
        }
    }

    #[test]
    fn a_huge_pattern_is_refused_as_too_large() {
        let large = |pattern: &str| matches!(*compiled(pattern), Err(PatternError::TooLarge));
        assert!(large(&r"\pL{1000}".repeat(50)));
        assert!(large(&"(".repeat(500)));
    }
}
