//! The tokens of a CEL expression.

use super::syntax::Invalid;
use crate::go;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Name(&'a str),
    /// The name of a field, in backticks.
    Escaped(&'a str),
    /// Without its sign, so that the most negative integer can be written.
    Int(u64),
    Uint(u64),
    Double(f64),
    Str(String),
    Bytes(Vec<u8>),
    Sign(&'static str),
    End,
}

/// The longer ones come first.
const SIGNS: [&str; 24] = [
    "&&", "||", "==", "!=", "<=", ">=", "(", ")", ".", ",", "[", "]", "!", "<", ">", "?", ":", "+", "-", "*", "/", "%",
    "{", "}",
];

/// Every token with its offset, and then [`Token::End`].
pub(super) fn tokens(source: &str) -> Result<Vec<(usize, Token<'_>)>, Invalid> {
    let (mut tokens, mut rest) = (Vec::new(), source);
    loop {
        rest = rest.trim_ascii_start();
        if rest.starts_with("//") {
            rest = rest.split_once('\n').map_or("", |(_, rest)| rest);
            continue;
        }
        let at = source.len() - rest.len();
        if rest.is_empty() {
            tokens.push((at, Token::End));
            return Ok(tokens);
        }
        let token;
        (token, rest) = token_at(rest).map_err(|message| Invalid::new(at, message))?;
        tokens.push((at, token));
    }
}

type Read<'a> = Result<(Token<'a>, &'a str), &'static str>;

fn token_at(text: &str) -> Read<'_> {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|c: char| c.is_ascii_digit()) {
        return number(text);
    }
    if let Some(inside) = text.strip_prefix('`') {
        let (name, rest) =
            inside.split_at(span(inside, |byte| byte.is_ascii_alphanumeric() || b"_.-/ ".contains(&byte)));
        let rest = rest.strip_prefix('`').filter(|_| !name.is_empty());
        return Ok((
            Token::Escaped(name),
            rest.ok_or("backticks take letters, digits, spaces, `_`, `.`, `-` and `/`")?,
        ));
    }
    let (word, rest) = text.split_at(span(text, |byte| byte.is_ascii_alphanumeric() || byte == b'_'));
    let is_prefix = ["", "r", "b", "br"].iter().any(|prefix| prefix.eq_ignore_ascii_case(word));
    if is_prefix && rest.starts_with(['"', '\'']) {
        return quoted(rest, word.contains(['r', 'R']), word.contains(['b', 'B']));
    }
    match SIGNS.into_iter().find(|sign| word.is_empty() && text.starts_with(sign)) {
        Some(sign) => Ok((Token::Sign(sign), &text[sign.len()..])),
        None if word == "in" => Ok((Token::Sign("in"), rest)),
        None if !word.is_empty() => Ok((Token::Name(word), rest)),
        None if text.starts_with('=') => Err("`=` is not an operator: compare with `==`"),
        None => Err("this character has no meaning in CEL"),
    }
}

fn span(text: &str, belongs: impl Fn(u8) -> bool) -> usize {
    text.bytes().take_while(|&byte| belongs(byte)).count()
}

fn number(text: &str) -> Read<'_> {
    const TOO_LARGE: &str = "this number is too large";
    let hex = text.strip_prefix("0x").filter(|digits| digits.starts_with(|c: char| c.is_ascii_hexdigit()));
    let (radix, text) = hex.map_or((10, text), |digits| (16, digits));
    let digits = |from: usize| span(&text[from..], |byte| char::from(byte).is_digit(radix));
    let whole = digits(0);
    let mut end = whole;
    if radix == 10 {
        if text[end..].starts_with('.') && digits(end + 1) > 0 {
            end += 1 + digits(end + 1);
        }
        if let Some(exponent) = text[end..].strip_prefix(['e', 'E']) {
            let start = end + 1 + usize::from(exponent.starts_with(['+', '-']));
            end = if digits(start) > 0 { start + digits(start) } else { end };
        }
    }
    let (number, rest) = text.split_at(end);
    if end > whole {
        return Ok((Token::Double(number.parse().ok().filter(|n: &f64| n.is_finite()).ok_or(TOO_LARGE)?), rest));
    }
    let number = u64::from_str_radix(number, radix).map_err(|_| TOO_LARGE)?;
    Ok(rest.strip_prefix(['u', 'U']).map_or((Token::Int(number), rest), |rest| (Token::Uint(number), rest)))
}

fn quoted(text: &str, is_raw: bool, is_bytes: bool) -> Read<'_> {
    let is_triple = text.starts_with("'''") || text.starts_with("\"\"\"");
    let (quote, mut rest) = text.split_at(if is_triple { 3 } else { 1 });
    let mut bytes = Vec::new();
    while !rest.starts_with(quote) {
        let next = rest.chars().next().filter(|&c| is_triple || c != '\n' && c != '\r');
        let mut c = next.ok_or("this string has no closing quote")?;
        rest = &rest[c.len_utf8()..];
        if c == '\\' && !is_raw {
            (c, rest) = escape(rest, is_bytes).ok_or("this string has an unknown escape: write `\\\\` for a `\\`")?;
            if is_bytes {
                bytes.push(c as u8);
                continue;
            }
        }
        bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }
    let token = if is_bytes { Token::Bytes(bytes) } else { Token::Str(String::from_utf8_lossy(&bytes).into_owned()) };
    Ok((token, &rest[quote.len()..]))
}

/// Reads what follows a backslash.
fn escape(text: &str, is_bytes: bool) -> Option<(char, &str)> {
    let (letter, rest) = text.split_at_checked(1)?;
    let (radix, (digits, rest)) = match letter {
        "\\" | "'" | "\"" | "`" | "?" => return Some((letter.chars().next()?, rest)),
        "x" | "X" => (16, rest.split_at_checked(2)?),
        "u" if !is_bytes => (16, rest.split_at_checked(4)?),
        "U" if !is_bytes => (16, rest.split_at_checked(8)?),
        "0" | "1" | "2" | "3" => (8, text.split_at_checked(3)?),
        _ => return Some((go::control_character(letter.chars().next()?)?, rest)),
    };
    let code = u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?;
    Some((char::from_u32(code)?, rest))
}
