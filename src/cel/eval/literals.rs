//! Evaluating the lists, maps and objects that an expression spells out.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Evaluator;
use crate::cel::stop::Stop;
use crate::cel::syntax::{Element, Expr};
use crate::cel::value::{Key, Map, Outcome, Text, Value};

impl<'a> Evaluator<'a> {
    pub(super) fn list(&mut self, items: &'a [Element]) -> Outcome<'a> {
        let meter = self.meter;
        Value::list(items.iter().filter_map(|item| self.element(item).transpose()), meter)
    }

    fn element(&mut self, element: &'a Element) -> Result<Option<Value<'a>>, Stop> {
        match self.eval(&element.value)? {
            value if !element.is_optional => Ok(Some(value)),
            Value::Optional(inner) => Ok(inner.map(Rc::unwrap_or_clone)),
            _ => Err(Stop::NO_OVERLOAD),
        }
    }

    pub(super) fn map(&mut self, entries: &'a [(Expr, Element)]) -> Outcome<'a> {
        self.meter.allocate_map(entries.len())?;
        let mut map = BTreeMap::new();
        for (key, element) in entries {
            let key = Key::new(self.eval(key)?, self.meter)?;
            match self.element(element)? {
                Some(value) => map.insert(key, value),
                None => map.remove(&key),
            };
        }
        Ok(Value::Map(Map::Owned(Rc::new(map))))
    }

    pub(super) fn fields(&mut self, name: &'a str, fields: &'a [(Box<str>, Element)]) -> Outcome<'a> {
        self.meter.allocate_map(fields.len())?;
        let mut map = BTreeMap::new();
        for (field, element) in fields {
            if let Some(value) = self.element(element)? {
                map.insert(Key::new(Value::Str(Text::Borrowed(field)), self.meter)?, value);
            }
        }
        Ok(Value::Map(Map::Struct(name, Rc::new(map))))
    }
}
