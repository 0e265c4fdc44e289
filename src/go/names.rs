//! The formats of names, keys and label values.

/// The most characters in one DNS label, and in a label's value or the name in its key.
pub(crate) const LONGEST_LABEL: usize = 63;
/// The most characters in a DNS name.
pub(crate) const LONGEST_SUBDOMAIN: usize = 253;

/// A format that Kubernetes asks of a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Format {
    /// RFC 1123 labels joined by dots: the name of most objects.
    Subdomain,
    /// One RFC 1123 label, as for a Namespace or a container.
    Label,
    /// One RFC 1035 label, which starts with a letter.
    LetterLabel,
    /// Anything that can be one segment of a URL, as for a Role.
    PathSegment,
    /// A label or annotation key: `name` or `prefix/name`.
    Qualified,
    LabelValue,
    /// A key of a ConfigMap or a Secret.
    ConfigKey,
}

impl Format {
    pub fn accepts(self, text: &str) -> bool {
        text.len() <= self.longest() && self.fits(text)
    }

    /// What is wrong with `text`, to follow its name in a sentence: "has an upper-case letter".
    #[inline]
    pub fn fault(self, text: &str) -> Option<String> {
        (!self.accepts(text)).then(|| self.explain(text))
    }

    #[cold]
    fn explain(self, text: &str) -> String {
        if self == Format::Qualified
            && let Some((prefix, name)) = text.split_once('/')
        {
            return match Format::Subdomain.fault(prefix) {
                Some(fault) => format!("has a prefix that {fault}"),
                None if name.contains('/') => "has more than one `/`".into(),
                None => format!("has a part after the `/` that {}", self.fault(name).unwrap_or_default()),
            };
        }
        let longest = if self == Format::Qualified { LONGEST_LABEL } else { self.longest() };
        match text.chars().find(|&c| !self.allows(c)) {
            Some(c) if c.is_ascii_uppercase() => "has an upper-case letter".into(),
            Some(' ') => "has a space".into(),
            Some('\n') => "has a line break".into(),
            Some(c) => format!("has the character `{}`", c.escape_debug()),
            None if text.is_empty() => "is empty".into(),
            None if text.len() > longest => format!("is {} characters long, where {longest} are allowed", text.len()),
            None if matches!(self, Format::PathSegment | Format::ConfigKey) => "looks like a relative path".into(),
            None if self == Format::LetterLabel && !text.starts_with(char::is_alphabetic) => {
                "does not start with a letter".into()
            }
            None if has_plain_ends(text) => "has a dot next to a dot or a dash".into(),
            None => "does not start and end with a letter or a digit".into(),
        }
    }

    /// What the format allows, for a finding's help.
    pub fn advice(self) -> &'static str {
        match self {
            Format::Subdomain => {
                "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends"
            }
            Format::Label => "use up to 63 lower-case letters, digits and `-`, with a letter or digit at both ends",
            Format::LetterLabel => {
                "use up to 63 lower-case letters, digits and `-`, starting with a letter and not ending in `-`"
            }
            Format::PathSegment => "use any name without `/` and `%`, other than `.` and `..`",
            Format::Qualified => {
                "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends, \
                 after an optional prefix such as `example.com/`"
            }
            Format::LabelValue => "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends",
            Format::ConfigKey => "use up to 253 letters, digits, `-`, `_` and `.`, not starting with `..`",
        }
    }

    fn longest(self) -> usize {
        match self {
            Format::Subdomain | Format::ConfigKey => LONGEST_SUBDOMAIN,
            Format::Label | Format::LetterLabel | Format::LabelValue => LONGEST_LABEL,
            Format::Qualified => LONGEST_SUBDOMAIN + "/".len() + LONGEST_LABEL,
            Format::PathSegment => usize::MAX,
        }
    }

    const fn allows(self, c: char) -> bool {
        match self {
            Format::Subdomain => matches!(c, 'a'..='z' | '0'..='9' | '-' | '.'),
            Format::Label | Format::LetterLabel => matches!(c, 'a'..='z' | '0'..='9' | '-'),
            Format::PathSegment => c != '/' && c != '%',
            Format::Qualified | Format::LabelValue | Format::ConfigKey => {
                c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '.')
            }
        }
    }

    /// Whether `text` has the format, whatever its length.
    pub fn fits(self, text: &str) -> bool {
        // One pass without a branch, which tells the formats that allow every byte.
        let allowing = text.bytes().fold(u8::MAX, |formats, byte| formats & ALLOWING[usize::from(byte)]);
        let all_allowed = |format: Format| allowing & format.bit() != 0;
        match self {
            Format::Subdomain => {
                all_allowed(self) && has_plain_ends(text) && (all_allowed(Format::Label) || !has_a_stray_dot(text))
            }
            Format::Label => all_allowed(self) && has_plain_ends(text),
            Format::LetterLabel => all_allowed(self) && has_plain_ends(text) && text.starts_with(char::is_alphabetic),
            Format::PathSegment => all_allowed(self) && text != "." && text != "..",
            Format::LabelValue => text.is_empty() || all_allowed(self) && has_plain_ends(text),
            Format::ConfigKey => all_allowed(self) && !text.is_empty() && text != "." && !text.starts_with(".."),
            Format::Qualified if all_allowed(self) => text.len() <= LONGEST_LABEL && has_plain_ends(text),
            Format::Qualified => text.bytes().rposition(|byte| byte == b'/').is_some_and(|slash| {
                let (prefix, name) = (&text[..slash], &text[slash + 1..]);
                Format::Subdomain.accepts(prefix) && !name.is_empty() && Format::LabelValue.accepts(name)
            }),
        }
    }

    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// For each byte, a bit for each format that [allows](Format::allows) it.
static ALLOWING: [u8; 256] = {
    use Format::*;
    let formats = [Subdomain, Label, LetterLabel, PathSegment, Qualified, LabelValue, ConfigKey];
    let mut table = [0; 256];
    let mut cell = 0;
    while cell < formats.len() * 256 {
        let (format, byte) = (formats[cell / 256], cell % 256);
        if format.allows(byte as u8 as char) {
            table[byte] |= format.bit();
        }
        cell += 1;
    }
    table
};

/// Whether a dot stands next to a dot or a dash.
fn has_a_stray_dot(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, b".." | b".-" | b"-."))
}

fn has_plain_ends(text: &str) -> bool {
    let bytes = text.as_bytes();
    bytes.first().is_some_and(u8::is_ascii_alphanumeric) && bytes.last().is_some_and(u8::is_ascii_alphanumeric)
}
