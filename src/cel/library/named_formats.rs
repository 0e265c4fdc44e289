//! The Kubernetes library for formats, as in `format.dns1123Label().validate(name)`.

use super::answer::Answer;
use crate::cel::meter::Meter;
use crate::cel::value::{Opaque, Value};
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

pub(super) fn call<'a>(name: &str, arguments: &[Value<'a>], meter: &Meter) -> Answer<'a> {
    let named =
        |name: &str| NAMED_FORMATS.into_iter().find(|known| *known == name).map(|name| Opaque::Format(name).value());
    Ok(match (name, arguments) {
        ("format.named", [Value::Str(name)]) => Some(Value::optional(named(name))),
        ("validate", [Value::Opaque(format), Value::Str(text)]) if let Opaque::Format(format) = **format => {
            let faults = fault(format, text).map(|fault| Value::list([Value::string(fault, meter)], meter));
            Some(Value::optional(faults.transpose()?))
        }
        (_, []) => name.strip_prefix("format.").and_then(named),
        _ => None,
    })
}

fn fault(name: &str, text: &str) -> Option<String> {
    let format = match name.strip_suffix("Prefix").unwrap_or(name) {
        "dns1123Label" => Format::Label,
        "dns1123Subdomain" => Format::Subdomain,
        "dns1035Label" => Format::LetterLabel,
        "qualifiedName" => Format::Qualified,
        "labelValue" => Format::LabelValue,
        _ => {
            let format = formats::named(name, 0).filter(|format| !(format.accepts)(text))?;
            return Some(format!("is not {}", format.description));
        }
    };
    match text.strip_suffix('-').filter(|stem| !stem.is_empty() && name.ends_with("Prefix")) {
        // The server puts one letter in place of a prefix's dash and the character before it.
        Some(stem) => format.fault(&format!("{}a", &stem[..stem.floor_char_boundary(stem.len() - 1)])),
        None => format.fault(text),
    }
}
