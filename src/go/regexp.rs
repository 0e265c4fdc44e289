//! Go's regular expressions, for a CRD's `pattern` and for CEL.

use std::sync::Arc;

use regex::{Regex, RegexBuilder};

pub(crate) use super::re2::{Alphabet, Dialect, PatternError, fault, translate};
use crate::cache::Cache;

/// The most memory that one compiled pattern may take.
const LARGEST: usize = 4 << 20;
/// The most that its lazy automaton may take, on each thread.
const LARGEST_AUTOMATON: usize = 256 << 10;
/// What even the simplest pattern takes.
const SMALLEST: usize = 16 << 10;
/// What one step of a pattern takes in bytes.
const STEP_BYTES: usize = 256;
/// The same, where the step may be a whole Unicode class.
const UNICODE_STEP_BYTES: usize = 100 * STEP_BYTES;
/// What parsing one byte of a translated pattern weighs.
const TEXT_WEIGHT: usize = 16;
/// The most that the patterns for one alphabet weigh together.
const CACHE_CAPACITY: usize = 32 << 20;

static FOR_ASCII: Cache<Compiled> = Cache::new(CACHE_CAPACITY);
static FOR_UNICODE: Cache<Compiled> = Cache::new(CACHE_CAPACITY);

pub(crate) struct Compiled {
    pub regex: Result<Regex, PatternError>,
    /// The steps that a search may have to try at each byte, with counted repetitions written out.
    pub steps: usize,
    /// A guess at the bytes that compiling took, which is also a measure of the time.
    pub weight: usize,
}

/// The alphabet to compile `pattern` for, in order to search `text`. It matters only to a pattern with a Unicode class.
pub(crate) fn alphabet(pattern: &str, text: &str) -> Alphabet {
    let needs_unicode = !text.is_ascii() && (pattern.contains("\\p") || pattern.contains("\\P"));
    if needs_unicode { Alphabet::Unicode } else { Alphabet::Ascii }
}

/// Compiles a pattern in Go's syntax, once for the process.
pub(crate) fn compiled(pattern: &str, alphabet: Alphabet) -> Arc<Compiled> {
    let cache = if alphabet == Alphabet::Ascii { &FOR_ASCII } else { &FOR_UNICODE };
    cache.get(pattern, |pattern| {
        let compiled = compile(pattern, alphabet);
        let weight = pattern.len() + compiled.weight.min(LARGEST);
        (compiled, weight)
    })
}

fn compile(pattern: &str, alphabet: Alphabet) -> Compiled {
    let translated = match translate(pattern, Dialect::Perl, alphabet) {
        Ok(translated) => translated,
        Err(error @ PatternError::Invalid(_)) => return Compiled { regex: Err(error), steps: 0, weight: SMALLEST },
        Err(error) => return Compiled { regex: Err(error), steps: 0, weight: LARGEST },
    };
    let regex = RegexBuilder::new(&translated.text).size_limit(LARGEST).dfa_size_limit(LARGEST_AUTOMATON).build();
    let step_bytes = if alphabet == Alphabet::Unicode { UNICODE_STEP_BYTES } else { STEP_BYTES };
    let size = if regex.is_ok() { translated.steps.saturating_mul(step_bytes) } else { LARGEST };
    Compiled {
        regex: regex.map_err(|_| PatternError::TooLarge),
        steps: translated.steps,
        weight: size.clamp(SMALLEST, LARGEST) + translated.table_weight + translated.text.len() * TEXT_WEIGHT,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn matches(pattern: &str, text: &str) -> bool {
        compiled(pattern, alphabet(pattern, text)).regex.as_ref().expect(pattern).is_match(text)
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
    fn a_unicode_class_means_the_same_for_ascii_text() {
        for pattern in [r"\pL", r"\PL", r"[^\pN]", r"[\p{^Lu}_]", r"(?i)\p{Lu}", r"(?i)[^\P{Ll}]", r"\p{Cs}", r"\P{Cs}"]
        {
            let [narrow, wide] = [Alphabet::Ascii, Alphabet::Unicode].map(|of| compile(pattern, of).regex.unwrap());
            for text in ('\0'..='\x7f').map(String::from) {
                assert_eq!(narrow.is_match(&text), wide.is_match(&text), "{pattern} on {text:?}");
            }
        }
        let tag = r"^[\p{L}\p{Z}\p{N}_.:/=+\-@]{1,256}$";
        assert!(matches(tag, "cost centre") && !matches(tag, "a;b") && matches(r"^\pL+$", "blåbær"));
    }

    #[test]
    fn a_huge_pattern_is_refused_as_too_large() {
        let large = |pattern: &str| matches!(compiled(pattern, Alphabet::Unicode).regex, Err(PatternError::TooLarge));
        assert!(large(&r"\pL{1000}".repeat(50)));
        assert!(large(&"(".repeat(500)));
        assert!(large(&format!("(?i){}", r"[\x00-\x{10ffff}]".repeat(1000))));
    }
}
