//! Translates RE2 syntax, as Go reads it, into that of the `regex` crate.
//!
//! The two look alike and differ in ways that change verdicts: Go's `\d`, `\w`, `\s` and `\b` are ASCII, `{,2}` and
//! `[a&&b]` are literal, and `\Q…\E` exists. So the pattern is parsed, and every literal is written out anew.

mod characters;

use std::fmt::Write;

use super::text::split_digits;

const LONGEST: usize = 32 << 10;
const DEEPEST: usize = 100;
/// Go's own limit on a count, and on the product of nested counts.
const MOST_REPEATS: usize = 1000;
/// The most [`Translated::table_weight`] that is compiled.
const HEAVIEST_TABLES: usize = 16 << 20;
/// The flags that Go knows.
const FLAGS: &str = "imsU";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// What `regexp.Compile` takes.
    Perl,
    /// What `regexp.CompilePOSIX` takes: no `\d`, `\b`, `\p`, `\Q` or `(?`.
    Posix,
}

/// The characters that the searched text may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Alphabet {
    /// Unicode classes are cut down to their ASCII part, which compiles to a hundredth of the size.
    Ascii,
    Unicode,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum PatternError {
    /// Go refuses the pattern. The text never quotes it.
    #[error("it has {0}")]
    Invalid(&'static str),
    /// Go may well take the pattern.
    #[error("it is too large to compile here")]
    TooLarge,
}

use PatternError::Invalid;

#[derive(Debug)]
pub(crate) struct Translated {
    pub text: String,
    /// Characters and classes, with counted repetitions written out.
    pub steps: usize,
    /// The work of building its large classes, as the bytes of automaton that take as long to compile.
    pub table_weight: usize,
}

/// Checks `pattern` as Go does, and gives a pattern for the `regex` crate that matches the same.
pub(crate) fn translate(pattern: &str, dialect: Dialect, alphabet: Alphabet) -> Result<Translated, PatternError> {
    if pattern.len() > LONGEST {
        return Err(PatternError::TooLarge);
    }
    let mut translator = Translator {
        rest: pattern,
        perl: dialect == Dialect::Perl,
        alphabet,
        may_ignore_case: false,
        may_have_posix_class: true,
        table_weight: 0,
        out: String::new(),
    };
    let whole = translator.alternatives(0)?;
    if !translator.rest.is_empty() {
        return Err(Invalid("a `)` without its `(`"));
    }
    Ok(Translated { text: translator.out, steps: whole.steps, table_weight: translator.table_weight })
}

/// Why Go refuses `pattern`, if it surely does. The text completes "it has ...".
pub(crate) fn fault(pattern: &str, dialect: Dialect) -> Option<&'static str> {
    match translate(pattern, dialect, Alphabet::Unicode) {
        Err(Invalid(fault)) => Some(fault),
        Ok(_) | Err(PatternError::TooLarge) => None,
    }
}

struct Translator<'a> {
    rest: &'a str,
    perl: bool,
    alphabet: Alphabet,
    /// Whether the flag `i` has been turned on anywhere so far.
    may_ignore_case: bool,
    /// False once the rest is known to have no `:]`, so that it is searched only once.
    may_have_posix_class: bool,
    table_weight: usize,
    out: String,
}

/// A translated part of the pattern.
#[derive(Clone, Copy)]
struct Part {
    /// Where it stands in the output.
    start: usize,
    end: usize,
    steps: usize,
    /// The largest product of nested counts in it.
    repeats: usize,
    is_repetition: bool,
}

/// How often a part may occur.
#[derive(Clone, Copy)]
struct Counts {
    min: usize,
    max: Option<usize>,
}

impl Counts {
    /// Reads `{2}`, `{2,}` or `{2,5}`, and gives what follows. Braces around anything else are literal.
    fn in_braces(text: &str) -> Option<(Counts, &str)> {
        let (min, rest) = count(text.strip_prefix('{')?)?;
        let (max, rest) = match rest.strip_prefix(',') {
            Some(rest) => count(rest).map_or((None, rest), |(max, rest)| (Some(max), rest)),
            None => (Some(min), rest),
        };
        Some((Counts { min, max }, rest.strip_prefix('}')?))
    }
}

/// Reads a number without leading zeros, and gives what follows.
fn count(text: &str) -> Option<(usize, &str)> {
    let (digits, rest) = split_digits(text);
    let is_count = digits == "0" || !digits.is_empty() && !digits.starts_with('0');
    is_count.then(|| (digits.parse().unwrap_or(usize::MAX), rest))
}

impl Translator<'_> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// Reads up to a `)` or the end.
    fn alternatives(&mut self, depth: usize) -> Result<Part, PatternError> {
        if depth > DEEPEST {
            return Err(PatternError::TooLarge);
        }
        let mut whole = Part { start: self.out.len(), end: 0, steps: 0, repeats: 1, is_repetition: false };
        let mut parts: Vec<Part> = Vec::new();
        let (mut branch_start, mut just_repeated) = (0, false);
        while !self.rest.is_empty() && !self.rest.starts_with(')') {
            if let Some(counts) = self.repetition()? {
                if just_repeated && self.perl {
                    return Err(Invalid("two repetitions in a row"));
                }
                let last = parts[branch_start..].last_mut().ok_or(Invalid("a repetition of nothing"))?;
                self.repeat(last, counts)?;
                just_repeated = true;
                continue;
            }
            just_repeated = false;
            if self.eat("|") {
                self.out.push('|');
                branch_start = parts.len();
            } else {
                self.atom(depth, &mut parts)?;
            }
        }
        for part in parts {
            whole.steps = whole.steps.saturating_add(part.steps);
            whole.repeats = whole.repeats.max(part.repeats);
        }
        Ok(whole)
    }

    fn repetition(&mut self) -> Result<Option<Counts>, PatternError> {
        for (sign, min, max) in [("*", 0, None), ("+", 1, None), ("?", 0, Some(1))] {
            if self.eat(sign) {
                return Ok(Some(Counts { min, max }));
            }
        }
        let Some((counts, rest)) = Counts::in_braces(self.rest) else { return Ok(None) };
        if counts.max.is_some_and(|max| max < counts.min) {
            return Err(Invalid("a repetition whose counts run backwards"));
        }
        self.rest = rest;
        Ok(Some(counts))
    }

    fn repeat(&mut self, part: &mut Part, Counts { min, max }: Counts) -> Result<(), PatternError> {
        let times = max.unwrap_or(min).max(1);
        part.repeats = if max == Some(0) { 1 } else { part.repeats.saturating_mul(times) };
        part.steps = part.steps.saturating_mul(times);
        if part.repeats > MOST_REPEATS {
            return Err(Invalid("more than 1000 repetitions"));
        }
        // A change of flags may stand between the part and its repetition.
        let flags = self.out.split_off(part.end);
        if std::mem::replace(&mut part.is_repetition, true) {
            self.out.insert_str(part.start, "(?:");
            self.out.push(')');
        }
        let max = max.map(|max| max.to_string()).unwrap_or_default();
        let lazy = if self.perl && self.eat("?") { "?" } else { "" };
        let _ = write!(self.out, "{{{min},{max}}}{lazy}");
        part.end = self.out.len();
        self.out.push_str(&flags);
        Ok(())
    }

    /// Adds one part to `parts`, or none for a change of flags, or several for quoted text.
    fn atom(&mut self, depth: usize, parts: &mut Vec<Part>) -> Result<(), PatternError> {
        let mut part = Part { start: self.out.len(), end: 0, steps: 1, repeats: 1, is_repetition: false };
        if self.perl && self.eat("\\Q") {
            let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
            self.rest = rest;
            for c in quoted.chars() {
                let start = self.out.len();
                self.literal(c);
                parts.push(Part { start, end: self.out.len(), ..part });
            }
            return Ok(());
        }
        let assertions = [("\\A", "\\A"), ("\\z", "\\z"), ("\\b", "(?-u:\\b)"), ("\\B", "(?-u:\\B)")];
        if let Some((_, assertion)) = assertions.into_iter().find(|(escape, _)| self.perl && self.eat(escape)) {
            self.out.push_str(assertion);
        } else if self.eat("(") {
            if !self.group_start()? {
                return Ok(());
            }
            part = Part { start: part.start, ..self.alternatives(depth + 1)? };
            if !self.eat(")") {
                return Err(Invalid("a `(` without its `)`"));
            }
            self.out.push(')');
        } else if self.eat("[") {
            self.class()?;
        } else if let Some(sign) = ["^", "$", "."].into_iter().find(|sign| self.eat(sign)) {
            self.out.push_str(sign);
        } else if !self.named_class()? {
            let c = self.character()?;
            self.literal(c);
        }
        parts.push(Part { end: self.out.len(), ..part });
        Ok(())
    }

    /// Reads what follows a `(`. Returns false if that was only a change of flags.
    fn group_start(&mut self) -> Result<bool, PatternError> {
        if !self.perl || !self.eat("?") {
            self.out.push_str("(?:");
            return Ok(true);
        }
        if ["=", "!", "<=", "<!"].iter().any(|look| self.rest.starts_with(look)) {
            return Err(Invalid("a look-ahead or look-behind, which Go does not support"));
        }
        if self.eat("P<") || self.eat("<") {
            let is_word = |name: &str| !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_');
            let named = self.rest.split_once('>').filter(|(name, _)| is_word(name));
            self.rest = named.ok_or(Invalid("a group with a bad name"))?.1;
            self.out.push_str("(?:");
            return Ok(true);
        }
        self.flags()
    }

    /// Reads the rest of `(?i-s)` or `(?i-s:`. Returns true for the latter, which opens a group.
    fn flags(&mut self) -> Result<bool, PatternError> {
        let unknown = Invalid("a `(?` that Go does not support");
        let (flags, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(unknown)?);
        let (on, off) = flags.split_once('-').unwrap_or((flags, ""));
        if flags.ends_with('-') || !on.chars().chain(off.chars()).all(|flag| FLAGS.contains(flag)) {
            return Err(unknown);
        }
        // Go lets a flag repeat, and the `regex` crate does not.
        let on: String = FLAGS.chars().filter(|&flag| on.contains(flag) && !off.contains(flag)).collect();
        let off: String = FLAGS.chars().filter(|&flag| off.contains(flag)).collect();
        self.may_ignore_case |= on.contains('i');
        let (is_group, dash) = (rest.starts_with(':'), if off.is_empty() { "" } else { "-" });
        if is_group || !flags.is_empty() {
            let _ = write!(self.out, "(?{on}{dash}{off}{}", &rest[..1]);
        }
        self.rest = &rest[1..];
        Ok(is_group)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_go_refuses_is_invalid() {
        let patterns =
            r"(?=a) (?<!a)b (a)\1 a** a{2,1} a{1001} (a{100}){11} [z-a] [a ( ) * a|+ \Z \e \u0041 (?x)a \pX \";
        for pattern in patterns.split(' ') {
            assert!(fault(pattern, Dialect::Perl).is_some(), "{pattern}");
        }
    }

    #[test]
    fn posix_has_no_perl_extensions() {
        for pattern in [r"\d", r"\b", r"\pL", r"\Qa", "(?i)a", "(?:a)", "[a-c-e]"] {
            assert!(fault(pattern, Dialect::Posix).is_some(), "{pattern}");
        }
        for pattern in ["[[:alpha:]]", r"\.", "/{id}", "/*", "a*?", "a**"] {
            assert_eq!(fault(pattern, Dialect::Posix), None, "{pattern}");
        }
    }

    #[test]
    fn whatever_is_translated_parses() {
        let pieces: Vec<&str> =
            r"a é ( ) (?i) (?s: [ ] [^ - | * + ? {2} {1,} { } \ \d \pL \b \Q \E ^ $ . & ~ [:word:] \x4 0"
                .split(' ')
                .collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20_000 {
            let pattern: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            if let Ok(translated) = translate(&pattern, Dialect::Perl, Alphabet::Ascii) {
                let parsed = regex_syntax::ast::parse::Parser::new().parse(&translated.text);
                assert!(parsed.is_ok(), "{pattern} became {}", translated.text);
            }
        }
    }
}
