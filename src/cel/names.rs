//! The names that an expression can use, and how it writes the name of a field that is not one.

use std::borrow::Cow;

/// The types that an expression can name, as in `type(self) == int`.
pub(super) const TYPE_NAMES: &[&str] = &[
    "bool",
    "int",
    "uint",
    "double",
    "string",
    "bytes",
    "list",
    "map",
    "null_type",
    "type",
    "optional_type",
    "google.protobuf.Timestamp",
    "google.protobuf.Duration",
    "net.IP",
    "net.CIDR",
];

const ESCAPES: [(&str, &str); 4] = [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];

/// Whether `word` cannot name a variable or a function. As a field's name, a rule may write it as `__word__`.
pub(super) fn is_reserved(word: &str) -> bool {
    matches!(word, "true" | "false" | "null" | "in")
        || matches!(word, "as" | "break" | "const" | "continue" | "else" | "for" | "function" | "if" | "import")
        || matches!(word, "let" | "loop" | "package" | "namespace" | "return" | "var" | "void" | "while")
}

/// Whether `name` is the name of a type or the start of one, as `google.protobuf` is.
pub(super) fn begins_type_name(name: &str) -> bool {
    TYPE_NAMES.iter().filter_map(|known| known.strip_prefix(name)).any(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Whether `name` can name a variable.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| !c.is_ascii_digit())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_reserved(name)
}

/// The name of the property that a rule writes as `name`, such as `max-age` for `max__dash__age`.
pub(super) fn unescaped(name: &str) -> Cow<'_, str> {
    if !name.contains("__") {
        return name.into();
    }
    if let Some(word) = name.strip_prefix("__").and_then(|name| name.strip_suffix("__"))
        && is_reserved(word)
    {
        return word.into();
    }
    let (mut plain, mut rest) = (String::new(), name);
    while let Some(next) = rest.chars().next() {
        let first = &rest[..next.len_utf8()];
        let (written, meant) =
            ESCAPES.into_iter().find(|(escape, _)| rest.starts_with(escape)).unwrap_or((first, first));
        plain.push_str(meant);
        rest = &rest[written.len()..];
    }
    plain.into()
}
