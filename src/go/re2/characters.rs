//! The parts of a pattern that match one character: literals, escapes and classes.

use std::fmt::Write;

use super::PatternError::{self, Invalid};
use super::{Alphabet, HEAVIEST_TABLES, Translator};
use crate::cache::Cache;
use crate::go::text::control_character;

const POSIX_CLASSES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];
/// What looking up a Unicode class weighs.
const UNICODE_CLASS_WEIGHT: usize = 16 << 10;
/// What a wide class weighs where case is ignored, since the `regex` crate then visits each of its characters.
const CASELESS_CLASS_WEIGHT: usize = 1 << 20;
/// A range is wide if it has more characters than this.
const WIDE: u32 = 1000;

/// Looking a class up builds all of it, so the answer is kept.
fn is_unicode_class(name: &str) -> bool {
    static ANSWERS: Cache<bool> = Cache::new(16 << 10);
    let is_name = name.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_- ".contains(&byte));
    is_name && *ANSWERS.get(name, |name| (regex_syntax::parse(&format!("\\p{{{name}}}")).is_ok(), 1 + name.len()))
}

impl Translator<'_> {
    /// Reads what follows a `[`.
    pub(super) fn class(&mut self) -> Result<(), PatternError> {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out.push_str(opening);
        let mut is_first = true;
        while is_first || !self.eat("]") {
            if !self.perl && !is_first && self.rest.starts_with('-') && !self.rest.starts_with("-]") {
                return Err(Invalid("a `-` in the middle of a class"));
            }
            is_first = false;
            if !self.posix_class()? && !self.named_class()? {
                self.character_or_range()?;
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn character_or_range(&mut self) -> Result<(), PatternError> {
        let low = self.character()?;
        self.literal(low);
        if self.rest.starts_with("-]") || !self.eat("-") {
            return Ok(());
        }
        let high = self.character()?;
        let width = u32::from(high).checked_sub(low.into()).ok_or(Invalid("a range that runs backwards"))?;
        self.out.push('-');
        self.literal(high);
        self.weigh_caseless(width > WIDE)
    }

    /// Translates `[:alpha:]` and its like, if one comes next.
    fn posix_class(&mut self) -> Result<bool, PatternError> {
        let Some(rest) = self.rest.strip_prefix("[:").filter(|_| self.may_have_posix_class) else { return Ok(false) };
        let Some((name, rest)) = rest.split_once(":]") else {
            self.may_have_posix_class = false;
            return Ok(false);
        };
        if !POSIX_CLASSES.contains(&name.strip_prefix('^').unwrap_or(name)) {
            return Err(Invalid("a `[:class:]` that does not exist"));
        }
        let _ = write!(self.out, "[:{name}:]");
        self.rest = rest;
        self.weigh_caseless(name.starts_with('^'))?;
        Ok(true)
    }

    /// Translates `\d`, `\pL` and their like, if one comes next, in a form that is valid inside a class and outside one.
    pub(super) fn named_class(&mut self) -> Result<bool, PatternError> {
        let letter = self.rest.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let Some(letter) = letter.filter(|&letter| self.perl && "dDsSwWpP".contains(letter)) else { return Ok(false) };
        self.rest = &self.rest[2..];
        let is_negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9",
            's' => r"\t\n\f\r ",
            'w' => "0-9A-Za-z_",
            _ => return self.unicode_class(is_negated).map(|()| true),
        };
        let _ = write!(self.out, "[{}{members}]", if is_negated { "^" } else { "" });
        self.weigh_caseless(is_negated)?;
        Ok(true)
    }

    /// Reads what follows `\p` or `\P`: a letter, or a name in braces.
    fn unicode_class(&mut self, is_negated: bool) -> Result<(), PatternError> {
        let unknown = Invalid("a Unicode class that does not exist");
        let split = match self.rest.strip_prefix('{') {
            Some(rest) => rest.split_once('}'),
            None => self.rest.split_at_checked(1),
        };
        let (name, rest) = split.ok_or(unknown)?;
        self.rest = rest;
        let (name, is_negated) = match name.strip_prefix('^').map_or((name, is_negated), |name| (name, !is_negated)) {
            // Surrogates, which no string holds.
            ("Cs", is_negated) => ("Any", !is_negated),
            other => other,
        };
        let class = format!("\\{}{{{name}}}", if is_negated { 'P' } else { 'p' });
        if !is_unicode_class(name) {
            return Err(unknown);
        }
        let _ = match self.alphabet {
            Alphabet::Ascii => write!(self.out, "[{class}&&[:ascii:]]"),
            Alphabet::Unicode => write!(self.out, "[{class}]"),
        };
        self.weigh(UNICODE_CLASS_WEIGHT)?;
        self.weigh_caseless(true)
    }

    fn weigh_caseless(&mut self, is_wide: bool) -> Result<(), PatternError> {
        self.weigh(if is_wide && self.may_ignore_case { CASELESS_CLASS_WEIGHT } else { 0 })
    }

    fn weigh(&mut self, weight: usize) -> Result<(), PatternError> {
        self.table_weight += weight;
        if self.table_weight > HEAVIEST_TABLES { Err(PatternError::TooLarge) } else { Ok(()) }
    }

    /// Reads one character, which may be escaped.
    pub(super) fn character(&mut self) -> Result<char, PatternError> {
        match self.next().ok_or(Invalid("a `[` without its `]`"))? {
            '\\' => self.escape(),
            plain => Ok(plain),
        }
    }

    /// Reads what follows a backslash.
    fn escape(&mut self) -> Result<char, PatternError> {
        let unknown = Invalid("an escape that Go does not support");
        let octal_digits = self.rest.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
        let (radix, digits) = if self.rest.starts_with('0') || octal_digits > 1 {
            (8, Some(self.rest.split_at(octal_digits)))
        } else if self.eat("x{") {
            (16, self.rest.split_once('}'))
        } else if self.eat("x") {
            (16, self.rest.split_at_checked(2))
        } else {
            return match self.next().ok_or(Invalid("a `\\` at its end"))? {
                '0'..='9' => Err(Invalid("a back-reference, which Go does not support")),
                sign if sign.is_ascii() && !sign.is_ascii_alphabetic() => Ok(sign),
                // Go's patterns keep `\b` for the boundary of a word.
                letter => control_character(letter).filter(|_| letter != 'b').ok_or(unknown),
            };
        };
        let (digits, rest) = digits.filter(|(digits, _)| !digits.starts_with('+')).ok_or(unknown)?;
        self.rest = rest;
        let code = u32::from_str_radix(digits, radix).ok().filter(|&code| code <= char::MAX as u32).ok_or(unknown)?;
        // No string holds a surrogate, so the private-use character after them can stand in.
        Ok(char::from_u32(code).unwrap_or('\u{e000}'))
    }

    pub(super) fn literal(&mut self, c: char) {
        if c.is_ascii_alphanumeric() {
            self.out.push(c);
        } else {
            let _ = write!(self.out, "\\x{{{:x}}}", c as u32);
        }
    }
}
