//! The Kubernetes library for formats, as in `format.dns1123Label().validate(name)`.

use std::sync::LazyLock;

use super::answer::Answer;
use crate::cel::meter::Meter;
use crate::cel::value::{Gaps, Opaque, Shape, Value};
use crate::document::{Document, New};
use crate::go::names::Format;
use crate::schema::formats;

const NAMED_FORMATS: [&str; 13] = [
    "dns1123Label",
    "dns1123Subdomain",
    "dns1035Label",
    "dns1123LabelPrefix",
    "dns1123SubdomainPrefix",
    "dns1035LabelPrefix",
    "qualifiedName",
    "labelValue",
    "uri",
    "uuid",
    "byte",
    "date",
    "datetime",
];

/// What `validate` gives for a text that has not the format: a list whose wording differs between releases.
static FAULTS: LazyLock<(Document, Gaps)> = LazyLock::new(|| {
    let mut list = Document::new(New::LIST);
    let fault = list.push(list.root_id(), "");
    (list, Gaps::from([(fault, "it reads the server's wording of what is wrong with a format")]))
});

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], _: &Meter) -> Answer<'a> {
    let named =
        |name: &str| NAMED_FORMATS.into_iter().find(|known| *known == name).map(|name| Opaque::Format(name).value());
    Ok(match (name, arguments) {
        ("format.named", [Value::Str(name)]) => Some(Value::optional(named(name))),
        ("validate", [Value::Opaque(format), Value::Str(text)]) if let Opaque::Format(format) = **format => {
            let (faults, gaps) = &*FAULTS;
            let faults = (!accepts(format, text)).then(|| Value::of(faults.root(), Shape::Dynamic(gaps)));
            Some(Value::optional(faults.transpose()?))
        }
        (_, []) => name.strip_prefix("format.").and_then(named),
        _ => None,
    })
}

fn accepts(name: &str, text: &str) -> bool {
    let format = match name.strip_suffix("Prefix").unwrap_or(name) {
        "dns1123Label" => Format::Label,
        "dns1123Subdomain" => Format::Subdomain,
        "dns1035Label" => Format::LetterLabel,
        "qualifiedName" => Format::Qualified,
        "labelValue" => Format::LabelValue,
        _ => return formats::named(name, 0).is_none_or(|format| (format.accepts)(text)),
    };
    match text.strip_suffix('-').filter(|stem| !stem.is_empty() && name.ends_with("Prefix")) {
        // The server puts one letter in place of a prefix's dash and the character before it.
        Some(stem) => format.accepts(&format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)])),
        None => format.accepts(text),
    }
}
