//! The `format` of a string in a CRD's schema. These follow the server's checks, which are often laxer than the name.

use std::net::Ipv6Addr;

use crate::go::names::Format;
use crate::go::url::Url;
use crate::go::{self, SECOND, split_digits};

/// Which of the digits of a UUID tell its version and its variant.
const UUID_VERSION: usize = 12;
const UUID_VARIANT: usize = 16;

pub(crate) struct StringFormat {
    name: &'static str,
    pub accepts: fn(&str) -> bool,
    /// Completes "is not ...".
    pub description: &'static str,
}

const fn format(name: &'static str, accepts: fn(&str) -> bool, description: &'static str) -> StringFormat {
    StringFormat { name, accepts, description }
}

static FORMATS: &[StringFormat] = &[
    format("datetime", is_date_time, "a time such as `2024-05-01T12:00:00Z`"),
    format("date", |text| go::date(text).is_some(), "a date such as `2024-05-01`"),
    format("duration", |text| duration(text).is_some(), "a duration such as `1h30m`"),
    format("byte", is_base64, "padded base64 on one line"),
    format("uri", |text| Url::parse_request(text).is_some(), "an absolute URL or path"),
    format("email", is_email, "an email address"),
    format("hostname", is_hostname, "a host name"),
    format("ipv4", |text| text.contains('.') && go::sloppy_ip(text).is_some(), "an IPv4 address"),
    format("ipv6", |text| text.parse::<Ipv6Addr>().is_ok(), "an IPv6 address"),
    format("cidr", |text| go::sloppy_cidr(text).is_some(), "a network such as `10.0.0.0/8`"),
    format("mac", is_mac, "a MAC address"),
    format("uuid", |text| uuid_digits(text).is_some(), "a UUID"),
    format("uuid3", |text| uuid_digits(text).is_some_and(|digits| digits[UUID_VERSION] == b'3'), "a version 3 UUID"),
    format("uuid4", |text| is_uuid_of(b'4', text), "a version 4 UUID"),
    format("uuid5", |text| is_uuid_of(b'5', text), "a version 5 UUID"),
    format("bsonobjectid", |text| is_hex(text, 24), "24 hexadecimal digits"),
    format("isbn", |text| is_isbn10(text) || is_isbn13(text), "an ISBN"),
    format("isbn10", is_isbn10, "a ten-digit ISBN"),
    format("isbn13", is_isbn13, "a thirteen-digit ISBN"),
    format("creditcard", is_card_number, "a credit card number"),
    format("ssn", is_social_security_number, "a number such as `123-45-6789`"),
    format("hexcolor", is_hex_color, "a colour such as `#ff8800`"),
    format("rgbcolor", is_rgb_color, "a colour such as `rgb(255,136,0)`"),
    format("password", |_| true, "a string"),
    format("k8sshortname", |text| Format::Label.accepts(text), "a lower-case DNS label"),
    format("k8slongname", |text| Format::Subdomain.accepts(text), "a lower-case DNS name"),
];

/// The format that a server of release 1.`minor` enforces under this name. It ignores all others.
pub(crate) fn named(name: &str, minor: u8) -> Option<&'static StringFormat> {
    let known = FORMATS.iter().find(|format| format.name.bytes().eq(name.bytes().filter(|&byte| byte != b'-')))?;
    // A release enforces only what the one before it knows, so that it can be rolled back.
    (minor >= 35 || !known.name.starts_with("k8s")).then_some(known)
}

/// A Go duration, or any text with amounts such as `3 days` or `2w` in it. In nanoseconds.
pub(crate) fn duration(text: &str) -> Option<i64> {
    // The last name of each unit may be followed by more letters.
    const UNITS: [(&[&str], i64); 8] = [
        (&["ns", "nano"], 1),
        (&["us", "µs", "micro"], 1000),
        (&["ms", "milli"], 1_000_000),
        (&["s", "sec"], SECOND),
        (&["m", "min"], 60 * SECOND),
        (&["h", "hr", "hour"], 3600 * SECOND),
        (&["d", "day"], 24 * 3600 * SECOND),
        (&["w", "wk", "week"], 7 * 24 * 3600 * SECOND),
    ];
    go::duration(text).or_else(|| {
        let (mut total, mut rest) = (None, text);
        while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
            let (amount, after) = split_digits(&rest[start..]);
            let after = after.trim_ascii_start();
            rest = after.trim_start_matches(|c: char| c.is_ascii_alphabetic() || c == 'µ');
            let word = after[..after.len() - rest.len()].to_ascii_lowercase();
            let is_named = |names: &[&str]| names.contains(&&*word) || word.starts_with(names[names.len() - 1]);
            if let Some((_, unit)) = UNITS.iter().find(|(names, _)| is_named(names)) {
                total = Some(amount.parse::<i64>().ok()?.wrapping_mul(*unit).wrapping_add(total.unwrap_or(0)));
            }
        }
        total
    })
}

/// Whether `text` has the shape of `mask`, in which `9` stands for a digit.
fn fits(text: &str, mask: &str) -> bool {
    text.len() == mask.len()
        && text
            .bytes()
            .zip(mask.bytes())
            .all(|(byte, wanted)| byte == wanted || wanted == b'9' && byte.is_ascii_digit())
}

fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    let (Some(_), Some(time)) = (parts.next().and_then(go::date), parts.next()) else { return false };
    let with_offset = || {
        let (time, offset) = time.rsplit_once(['+', '-'])?;
        fits(offset, "99:99").then_some(time)
    };
    let Some((clock, fraction)) =
        time.strip_suffix(['Z', 'z']).or_else(with_offset).and_then(|t| t.split_at_checked(8))
    else {
        return false;
    };
    // Any character may stand for the decimal point.
    let mut fraction = fraction.chars();
    let has_good_fraction = fraction.next().is_none_or(|point| {
        point != '\n' && !fraction.as_str().is_empty() && split_digits(fraction.as_str()).1.is_empty()
    });
    has_good_fraction && fits(clock, "99:99:99") && clock[..2] <= *"23" && clock[3..5] <= *"59" && clock[6..] <= *"59"
}

fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    !digits.is_empty()
        && text.len().is_multiple_of(4)
        && text.len() - digits.len() <= 2
        && digits.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/')
}

/// An address, alone or as `Name <address>`. Comments and groups, which Go also reads, pass with a glance.
fn is_email(text: &str) -> bool {
    let is_atom = |c: char| !c.is_ascii() || c.is_ascii_graphic() && !"()<>[]:;@\\,\"".contains(c);
    let is_dotted = |text: &str| text.split('.').all(|atom| !atom.is_empty() && atom.chars().all(is_atom));
    let is_address = |address: &str| {
        address.rsplit_once('@').is_some_and(|(local, domain)| {
            let domain = domain.trim_start_matches([' ', '\t']);
            let literal = domain.strip_prefix('[').and_then(|domain| domain.strip_suffix(']'));
            (is_dotted(local) || local.len() > 2 && local.starts_with('"') && local.ends_with('"'))
                && (is_dotted(domain) || literal.is_some_and(|address| address.parse::<std::net::IpAddr>().is_ok()))
        })
    };
    let text = text.trim_matches([' ', '\t']);
    if text.ends_with(')') && text.contains('(') || text.ends_with(';') && text.contains(':') {
        return text.contains('@');
    }
    match text.strip_suffix('>').and_then(|text| text.rsplit_once('<')) {
        Some((name, address)) => {
            let is_name = name.contains(['"', '(']) || name.chars().all(|c| is_atom(c) || c == ' ' || c == '\t');
            is_name && is_address(address.trim_start_matches([' ', '\t']))
        }
        None => is_address(text),
    }
}

/// The server counts Unicode letters and symbols as letters. A name without a dot takes a dash in second place only.
fn is_hostname(text: &str) -> bool {
    let is_plain = |c: char| match c.is_ascii() {
        true => c.is_ascii_alphanumeric() || "$+<=>^`|~".contains(c),
        false => !c.is_whitespace() && !c.is_control(),
    };
    let is_label = |label: &str| {
        label.starts_with(is_plain) && label.ends_with(is_plain) && label.chars().all(|c| c == '-' || is_plain(c))
    };
    let has_shape = match text.rsplit_once('.') {
        Some((rest, top)) => rest.split('.').all(is_label) && top.len() >= 2 && top.chars().all(char::is_alphabetic),
        None => !text.is_empty() && text.chars().enumerate().all(|(at, c)| is_plain(c) || at == 1 && c == '-'),
    };
    has_shape && text.len() <= 255 && text.split('.').all(|label| label.len() <= 63)
}

fn is_hex(text: &str, digits: usize) -> bool {
    text.len() == digits && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| is_hex(group, width))
            && matches!(text.split(separator).count() * width, 12 | 16 | 40)
    })
}

/// The 32 digits. Each of the dashes may be left out.
fn uuid_digits(mut text: &str) -> Option<Vec<u8>> {
    let mut digits = Vec::with_capacity(32);
    for width in [8, 4, 4, 4, 12] {
        let rest = text.strip_prefix('-').filter(|_| !digits.is_empty()).unwrap_or(text);
        let group;
        (group, text) = rest.split_at_checked(width).filter(|(group, _)| is_hex(group, width))?;
        digits.extend_from_slice(group.as_bytes());
    }
    text.is_empty().then_some(digits)
}

fn is_uuid_of(version: u8, text: &str) -> bool {
    uuid_digits(text).is_some_and(|digits| digits[UUID_VERSION] == version && b"89abAB".contains(&digits[UUID_VARIANT]))
}

/// The sum of an ISBN's digits by their weights, if it has that many.
fn isbn_sum(text: &str, count: usize, weight: fn(usize) -> usize) -> Option<usize> {
    let digits: Vec<char> = text.chars().filter(|&c| c != '-' && !c.is_ascii_whitespace()).collect();
    let value = |at: usize, c: char| if c == 'X' && at == 9 && count == 10 { Some(10) } else { c.to_digit(10) };
    let weighted = digits.iter().enumerate().map(|(at, &c)| Some(value(at, c)? as usize * weight(at)));
    (digits.len() == count).then(|| weighted.sum())?
}

fn is_isbn10(text: &str) -> bool {
    isbn_sum(text, 10, |at| at + 1).is_some_and(|sum| sum % 11 == 0)
}

fn is_isbn13(text: &str) -> bool {
    isbn_sum(text, 13, |at| 1 + 2 * (at % 2)).is_some_and(|sum| sum % 10 == 0)
}

fn is_card_number(text: &str) -> bool {
    let digits: Vec<u8> = text.bytes().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
    let has_issuer = matches!(
        (&digits[..], digits.len()),
        ([4, ..], 13 | 16)
            | ([5, 1..=5, ..] | [6, 0, 1, 1, ..] | [6, 5, ..] | [3, 5, ..], 16)
            | ([3, 4 | 7, ..] | [2, 1, 3, 1, ..] | [1, 8, 0, 0, ..], 15)
            | ([3, 0, 0..=5, ..] | [3, 6 | 8, ..], 14)
    );
    let luhn = |(at, &digit): (usize, &u8)| usize::from(if at % 2 == 1 { digit * 2 % 10 + digit / 5 } else { digit });
    has_issuer && digits.iter().rev().enumerate().map(luhn).sum::<usize>() % 10 == 0
}

fn is_social_security_number(text: &str) -> bool {
    fits(&text.replace(' ', "-"), "999-99-9999")
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

fn is_rgb_color(text: &str) -> bool {
    let is_byte = |part: &str| part.trim_ascii().parse::<u8>().is_ok_and(|byte| byte.to_string() == part.trim_ascii());
    let parts = text.strip_prefix("rgb(").and_then(|text| text.strip_suffix(')'));
    parts.is_some_and(|parts| parts.split(',').count() == 3 && parts.split(',').all(is_byte))
}
