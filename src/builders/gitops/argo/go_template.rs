//! The few Go template actions that ApplicationSets build their names and paths with.

use serde_json::Value as Json;

use super::generators::{Parameters, normalized};

const FUNCTIONS: [&str; 7] = ["index", "lower", "upper", "normalize", "replace", "trimPrefix", "trimSuffix"];
/// Replacing over and over could grow a text without end.
const LONGEST_TEXT: usize = 1000;

/// Why an action has no value: the parameter that is missing, or nothing if it does more than we follow.
type Unknown<'a> = Option<&'a str>;

/// The value of a pipeline such as `.path.basename | replace "_" "-" | lower`.
pub(super) fn evaluate<'a>(action: &'a str, parameters: &Parameters) -> Result<Json, Unknown<'a>> {
    let mut piped = None;
    for command in action.split('|') {
        let words: Vec<&str> = command.split_whitespace().collect();
        piped = Some(match words[..] {
            [word] if piped.is_none() => operand(word, parameters),
            [function, ref rest @ ..] => {
                call(function, rest.iter().map(|word| operand(word, parameters)).chain(piped).collect())
            }
            [] => Err(None),
        });
    }
    piped.unwrap_or(Err(None))
}

/// A field, a number, or a string that has no blank and no escape in it.
fn operand<'a>(word: &'a str, parameters: &Parameters) -> Result<Json, Unknown<'a>> {
    if let Some(text) = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        return if text.contains(['\\', '"']) { Err(None) } else { Ok(text.into()) };
    }
    if let Ok(number) = word.parse::<u32>() {
        return Ok(number.into());
    }
    let is_field = |path: &&str| !path.is_empty() && path.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '.');
    let mut keys = word.strip_prefix('.').filter(is_field).ok_or(None)?.split('.');
    let first = keys.next().and_then(|key| parameters.get(key));
    keys.fold(first, |value, key| value?.get(key)).cloned().ok_or(Some(word))
}

fn call<'a>(function: &str, arguments: Vec<Result<Json, Unknown<'a>>>) -> Result<Json, Unknown<'a>> {
    if let ("default", [fallback, value]) = (function, &arguments[..]) {
        return match value {
            Ok(Json::Null | Json::Bool(false)) => fallback.clone(),
            Ok(value) if *value == "" || *value == 0 => fallback.clone(),
            Err(Some(_)) => fallback.clone(),
            other => other.clone(),
        };
    }
    if !FUNCTIONS.contains(&function) {
        return Err(None);
    }
    let arguments: Vec<Json> = arguments.into_iter().collect::<Result<_, _>>()?;
    if let ("index", [collection, key]) = (function, &arguments[..]) {
        let item = key.as_u64().and_then(|index| collection.get(index as usize));
        return item.or_else(|| collection.get(key.as_str()?)).cloned().ok_or(None);
    }
    let texts: Vec<&str> = arguments.iter().map(Json::as_str).collect::<Option<_>>().ok_or(None)?;
    Ok(match (function, &texts[..]) {
        ("lower", [text]) => text.to_lowercase().into(),
        ("upper", [text]) => text.to_uppercase().into(),
        ("normalize", [text]) => normalized(text).into(),
        ("replace", [old, new, text]) if new.len().max(text.len()) <= LONGEST_TEXT => text.replace(old, new).into(),
        ("trimPrefix", [prefix, text]) => text.strip_prefix(prefix).unwrap_or(text).into(),
        ("trimSuffix", [suffix, text]) => text.strip_suffix(suffix).unwrap_or(text).into(),
        _ => return Err(None),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pipelines_give_what_go_gives() {
        let parameters = serde_json::json!({"app": {"name": "My_Shop", "tags": ["a", "b"]}});
        let value = |action| evaluate(action, parameters.as_object().unwrap());
        assert_eq!(value(r#" .app.name | replace "_" "-" | lower "#), Ok("my-shop".into()));
        assert_eq!(value("index .app.tags 1"), Ok("b".into()));
        assert_eq!(value(r#"default "prod" .site"#), Ok("prod".into()));
        assert_eq!(value(".app.nmae"), Err(Some(".app.nmae")));
        assert_eq!(value("if .app"), Err(None));
    }
}
