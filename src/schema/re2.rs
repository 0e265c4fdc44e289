//! Translates RE2 syntax, as Go reads it, into that of the `regex` crate.
//!
//! The two look alike and differ in ways that change verdicts: Go's `\d`, `\w`, `\s` and `\b` are ASCII, `{,2}` and
//! `[a&&b]` are literal, and `\Q…\E` exists. So the pattern is parsed, and every literal is written out anew.

use std::fmt::Write;

const LONGEST: usize = 32 << 10;
const DEEPEST: usize = 100;
/// Go's own limit on a count, and on the product of nested counts.
const MOST_REPEATS: usize = 1000;
const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    /// What `regexp.Compile` takes.
    Perl,
    /// What `regexp.CompilePOSIX` takes: no `\d`, `\b`, `\p`, `\Q` or `(?`.
    Posix,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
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
}

/// Checks `pattern` as Go does, and gives a pattern for the `regex` crate that matches the same.
pub(crate) fn translate(pattern: &str, dialect: Dialect) -> Result<Translated, PatternError> {
    if pattern.len() > LONGEST {
        return Err(PatternError::TooLarge);
    }
    let mut translator = Translator { rest: pattern, perl: dialect == Dialect::Perl, out: String::new() };
    let whole = translator.alternatives(0)?;
    if !translator.rest.is_empty() {
        return Err(Invalid("a `)` without its `(`"));
    }
    Ok(Translated { text: translator.out, steps: whole.steps })
}

struct Translator<'a> {
    rest: &'a str,
    perl: bool,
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
            if let Some((min, max)) = self.repetition()? {
                if just_repeated && self.perl {
                    return Err(Invalid("two repetitions in a row"));
                }
                let last = parts[branch_start..].last_mut().ok_or(Invalid("a repetition of nothing"))?;
                self.repeat(last, min, max)?;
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

    fn repetition(&mut self) -> Result<Option<(usize, Option<usize>)>, PatternError> {
        for (sign, counts) in [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))] {
            if self.eat(sign) {
                return Ok(Some(counts));
            }
        }
        // Braces around anything but counts are literal.
        let Some((counts, rest)) = self.rest.strip_prefix('{').and_then(|rest| rest.split_once('}')) else {
            return Ok(None);
        };
        let count = |digits: &str| {
            let is_count = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
            (is_count && digits.bytes().all(|b| b.is_ascii_digit())).then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let (min, max) = counts.split_once(',').unwrap_or((counts, counts));
        let Some(min) = count(min).filter(|_| max.is_empty() || count(max).is_some()) else { return Ok(None) };
        let max = count(max);
        if max.is_some_and(|max| max < min) {
            return Err(Invalid("a repetition whose counts run backwards"));
        }
        self.rest = rest;
        Ok(Some((min, max)))
    }

    fn repeat(&mut self, part: &mut Part, min: usize, max: Option<usize>) -> Result<(), PatternError> {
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
        let unknown = Invalid("a `(?` that Go does not support");
        let (flags, rest) = self.rest.split_at(self.rest.find([':', ')']).ok_or(unknown.clone())?);
        let (on, off) = flags.split_once('-').unwrap_or((flags, ""));
        if flags.ends_with('-') || !on.chars().chain(off.chars()).all(|flag| "imsU".contains(flag)) {
            return Err(unknown);
        }
        // Go lets a flag repeat, and the `regex` crate does not.
        let on: String = "imsU".chars().filter(|&flag| on.contains(flag) && !off.contains(flag)).collect();
        let off: String = "imsU".chars().filter(|&flag| off.contains(flag)).collect();
        let (is_group, dash) = (rest.starts_with(':'), if off.is_empty() { "" } else { "-" });
        if is_group || !flags.is_empty() {
            let _ = write!(self.out, "(?{on}{dash}{off}{}", &rest[..1]);
        }
        self.rest = &rest[1..];
        Ok(is_group)
    }

    fn class(&mut self) -> Result<(), PatternError> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        let mut is_first = true;
        while is_first || !self.eat("]") {
            if !self.perl && !is_first && self.rest.starts_with('-') && !self.rest.starts_with("-]") {
                return Err(Invalid("a `-` in the middle of a class"));
            }
            is_first = false;
            if let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) {
                if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
                    return Err(Invalid("a `[:class:]` that does not exist"));
                }
                let _ = write!(self.out, "[:{name}:]");
                self.rest = rest;
            } else if !self.named_class()? {
                let low = self.character()?;
                self.literal(low);
                if !self.rest.starts_with("-]") && self.eat("-") {
                    let high = self.character()?;
                    if high < low {
                        return Err(Invalid("a range that runs backwards"));
                    }
                    self.out.push('-');
                    self.literal(high);
                }
            }
        }
        self.out.push(']');
        Ok(())
    }

    /// Translates `\d`, `\pL` and their like, in a form that is valid inside a class and outside one.
    fn named_class(&mut self) -> Result<bool, PatternError> {
        let letter = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let Some(letter) = letter.filter(|&letter| self.perl && "dDsSwWpP".contains(letter)) else { return Ok(false) };
        self.rest = &self.rest[2..];
        let mut negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let unknown = Invalid("a Unicode class that does not exist");
                let split = match self.rest.strip_prefix('{') {
                    Some(rest) => rest.split_once('}'),
                    None => self.rest.split_at_checked(1),
                };
                let (name, rest) = split.ok_or(unknown.clone())?;
                self.rest = rest;
                negated ^= name.starts_with('^');
                let name = name.strip_prefix('^').unwrap_or(name);
                let class = format!("\\p{{{name}}}");
                let is_name = name.bytes().all(|b| b.is_ascii_alphabetic() || b"_- ".contains(&b));
                match name {
                    // Surrogates, which no string holds.
                    "Cs" => r"\P{Any}".to_owned(),
                    _ if is_name && regex_syntax::parse(&class).is_ok() => class,
                    _ => return Err(unknown),
                }
            }
        };
        let _ = write!(self.out, "[{}{members}]", if negated { "^" } else { "" });
        Ok(true)
    }

    /// One character, which may be escaped.
    fn character(&mut self) -> Result<char, PatternError> {
        match self.next().ok_or(Invalid("a `[` without its `]`"))? {
            '\\' => {}
            plain => return Ok(plain),
        }
        let unknown = Invalid("an escape that Go does not support");
        let octal_digits = self.rest.bytes().take(3).take_while(|b| (b'0'..=b'7').contains(b)).count();
        let (radix, digits) = if self.rest.starts_with('0') || octal_digits > 1 {
            (8, Some(self.rest.split_at(octal_digits)))
        } else if self.eat("x{") {
            (16, self.rest.split_once('}'))
        } else if self.eat("x") {
            (16, self.rest.split_at_checked(2))
        } else {
            let c = self.next().ok_or(Invalid("a `\\` at its end"))?;
            return match "afnrtv".find(c) {
                Some(index) => Ok(['\x07', '\x0c', '\n', '\r', '\t', '\x0b'][index]),
                None if c.is_ascii() && !c.is_ascii_alphanumeric() => Ok(c),
                None if c.is_ascii_digit() => Err(Invalid("a back-reference, which Go does not support")),
                None => Err(unknown),
            };
        };
        let (digits, rest) = digits.filter(|(digits, _)| !digits.starts_with('+')).ok_or(unknown.clone())?;
        self.rest = rest;
        let code = u32::from_str_radix(digits, radix).ok().filter(|&code| code <= char::MAX as u32).ok_or(unknown)?;
        // No string holds a surrogate, so the private-use character after them can stand in.
        Ok(char::from_u32(code).unwrap_or('\u{e000}'))
    }

    fn literal(&mut self, c: char) {
        if c.is_ascii_alphanumeric() {
            self.out.push(c);
        } else {
            let _ = write!(self.out, "\\x{{{:x}}}", c as u32);
        }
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
            assert!(matches!(translate(pattern, Dialect::Perl), Err(Invalid(_))), "{pattern}");
        }
    }

    #[test]
    fn posix_has_no_perl_extensions() {
        for pattern in [r"\d", r"\b", r"\pL", r"\Qa", "(?i)a", "(?:a)", "[a-c-e]"] {
            assert!(translate(pattern, Dialect::Posix).is_err(), "{pattern}");
        }
        for pattern in ["[[:alpha:]]", r"\.", "/{id}", "/*", "a*?", "a**"] {
            assert!(translate(pattern, Dialect::Posix).is_ok(), "{pattern}");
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
            if let Ok(translated) = translate(&pattern, Dialect::Perl) {
                let parsed = regex_syntax::ast::parse::Parser::new().parse(&translated.text);
                assert!(parsed.is_ok(), "{pattern} became {}", translated.text);
            }
        }
    }
}
