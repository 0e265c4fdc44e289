//! Evaluating the macros that bind variables: `all`, `map`, `optMap` and their like.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Evaluator, settle, truth};
use crate::cel::library;
use crate::cel::stop::Stop;
use crate::cel::syntax::{Loop, LoopKind};
use crate::cel::value::{Key, Map, Outcome, Value};

/// One turn of a loop: the index or key, and the value of the last variable.
type Turn<'a> = (Value<'a>, Outcome<'a>);

impl<'a> Evaluator<'a> {
    pub(super) fn each(&mut self, each: &'a Loop) -> Outcome<'a> {
        let range = self.eval(&each.range)?;
        let turns: &mut dyn Iterator<Item = Turn<'a>> = match &range {
            Value::Optional(inner) if matches!(each.kind, LoopKind::OptMap | LoopKind::OptFlatMap) => {
                let Some(inner) = inner else { return Ok(range) };
                let mapped = self.turn(each, (Value::Null, Ok((**inner).clone())))?;
                return if each.kind == LoopKind::OptMap {
                    self.handed_on(Value::optional(mapped))
                } else {
                    Ok(mapped.unwrap_or(range))
                };
            }
            Value::List(list) => &mut (0..).map(Value::Int).zip(list.iter()),
            Value::Map(map) => &mut map.keys().map(|key| match each.binds_two {
                true => (key.clone(), map.value_of(&key)),
                false => (key.clone(), Ok(key)),
            }),
            _ => return Err(Stop::NO_OVERLOAD),
        };
        match each.kind {
            LoopKind::All | LoopKind::Exists => {
                settle(each.kind == LoopKind::Exists, turns.map(|turn| self.holds(each, turn)))
            }
            LoopKind::OptMap | LoopKind::OptFlatMap => Err(Stop::NO_OVERLOAD),
            LoopKind::TransformMap | LoopKind::TransformMapEntry => self.gather_map(each, turns),
            _ => self.gather_list(each, turns),
        }
    }

    /// The value of the body, unless the filter turns the item away.
    fn turn(&mut self, each: &'a Loop, (key, value): Turn<'a>) -> Result<Option<Value<'a>>, Stop> {
        // What the server's expansion of the macro costs at least, beyond the body.
        self.meter.charge(match each.kind {
            LoopKind::All | LoopKind::Exists => 3,
            LoopKind::Map if each.filter.is_none() => 2,
            _ => 0,
        })?;
        self.meter.step(1)?;
        let (outer, value) = (self.locals.len(), value?);
        self.locals.extend(each.binds_two.then_some(key).into_iter().chain([value]));
        let is_wanted = each.filter.as_ref().map_or(Ok(true), |filter| truth(self.eval(filter)));
        let outcome = is_wanted.and_then(|is_wanted| is_wanted.then(|| self.eval_to_keep(&each.body)).transpose());
        self.locals.truncate(outer);
        outcome
    }

    fn holds(&mut self, each: &'a Loop, turn: Turn<'a>) -> Result<bool, Stop> {
        truth(self.turn(each, turn).map(|value| value.unwrap_or(Value::Null)))
    }

    fn gather_list(&mut self, each: &'a Loop, turns: &mut dyn Iterator<Item = Turn<'a>>) -> Outcome<'a> {
        let (mut items, mut sort_keys) = (Vec::new(), Vec::new());
        for turn in turns {
            let item = turn.1.clone();
            let kept = match each.kind {
                LoopKind::Map => self.turn(each, turn)?,
                LoopKind::SortBy => {
                    sort_keys.extend(self.turn(each, turn)?);
                    Some(item?)
                }
                _ => self.holds(each, turn)?.then_some(item?),
            };
            if let Some(kept) = kept {
                self.meter.allocate_values(1)?;
                items.push(kept);
            }
        }
        match each.kind {
            LoopKind::ExistsOne => Ok(Value::Bool(items.len() == 1)),
            LoopKind::SortBy => library::sorted_by(&items, &sort_keys, self.meter),
            _ => Value::list(items.into_iter().map(Ok), self.meter),
        }
    }

    fn gather_map(&mut self, each: &'a Loop, turns: &mut dyn Iterator<Item = Turn<'a>>) -> Outcome<'a> {
        let (mut map, meter) = (BTreeMap::new(), self.meter);
        meter.allocate_map(0)?;
        let mut insert = |key, value| {
            meter.allocate_entries(1)?;
            let earlier = map.insert(Key::new(key, meter)?, value);
            earlier.map_or(Ok(()), |_| Err(Stop::error("a key is put into a map twice")))
        };
        for turn in turns {
            let key = turn.0.clone();
            match self.turn(each, turn)? {
                None => {}
                Some(value) if each.kind == LoopKind::TransformMap => insert(key, value)?,
                Some(Value::Map(entries)) => {
                    for key in entries.keys() {
                        let value = entries.value_of(&key)?;
                        insert(key, value)?;
                    }
                }
                Some(_) => return Err(Stop::NO_OVERLOAD),
            }
        }
        Ok(Value::Map(Map::Owned(Rc::new(map))))
    }
}
