//! Values as JSON, which is how a mutation's result becomes a patch.

use serde_json::Value as Json;

use super::types::{List, Map, Value};
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::document::quoted;

impl Value<'_> {
    /// The type of an object inside another has to be named after its field, as in `Object{spec: Object.spec{}}`.
    pub fn to_json(&self, meter: &Meter) -> Result<Json, Stop> {
        self.json(None, meter)
    }

    /// Whether this is a list of JSON patches, of which one has a list or a map with an object in it as its value.
    pub fn has_patch_with_loose_object(&self) -> bool {
        let Value::List(List::Owned(patches, _)) = self else { return false };
        patches.iter().any(|patch| match patch {
            Value::Map(Map::Struct(_, fields)) => fields.values().any(Value::holds_object),
            _ => false,
        })
    }

    fn holds_object(&self) -> bool {
        let is_or_holds = |inner: &Value| matches!(inner, Value::Map(Map::Struct(..))) || inner.holds_object();
        match self {
            Value::List(List::Owned(items, _)) => items.iter().any(is_or_holds),
            Value::Map(Map::Owned(entries)) => entries.values().any(is_or_holds),
            _ => false,
        }
    }

    /// `wanted` is the name that an object in this place must have.
    fn json(&self, wanted: Option<&str>, meter: &Meter) -> Result<Json, Stop> {
        meter.allocate_values(1).and(meter.allocate(self.byte_length()))?;
        Ok(match self {
            Value::Null => Json::Null,
            Value::Bool(value) => (*value).into(),
            Value::Int(number) => (*number).into(),
            Value::Double(number) if number.is_finite() => (*number).into(),
            Value::Str(text) => (**text).into(),
            Value::List(list) => list.iter().map(|item| item?.json(wanted, meter)).collect::<Result<_, _>>()?,
            Value::Map(Map::Struct(name, _)) if let Some(wanted) = wanted.filter(|wanted| wanted != name) => {
                return Err(Stop::Error(format!("the type {} must be named {}", quoted(name), quoted(wanted)).into()));
            }
            Value::Map(map) => {
                let mut entries = serde_json::Map::new();
                for key in map.keys() {
                    let Value::Str(name) = &key else { return Err(Stop::UNSUPPORTED) };
                    let of_field = match map {
                        Map::Struct("JSONPatch", _) => None,
                        Map::Struct(own, _) => Some(format!("{own}.{}", &**name)),
                        _ => wanted.map(str::to_owned),
                    };
                    let value = map.value_of(&key)?;
                    // The server looks at the names in a patch's value only if that is itself an object.
                    let value = match (map, &value) {
                        (Map::Struct("JSONPatch", _), Value::List(_) | Value::Map(Map::Owned(_))) => {
                            value.unchecked_json(meter)?
                        }
                        _ => value.json(of_field.as_deref(), meter)?,
                    };
                    entries.insert(name.to_string(), value);
                }
                entries.into()
            }
            _ => return Err(Stop::UNSUPPORTED),
        })
    }

    fn unchecked_json(&self, meter: &Meter) -> Result<Json, Stop> {
        self.json(None, meter).map_err(|stop| if stop.is_certain() { Stop::UNSUPPORTED } else { stop })
    }
}
