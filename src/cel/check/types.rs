//! CEL's static types, and their unification.

use std::fmt;
use std::rc::Rc;

use crate::schema::{Schema, SchemaType};

/// The most parts that one type may have.
const MOST_PARTS: usize = 200;

#[derive(Clone, Debug)]
pub(crate) enum Type<'a> {
    /// Known only when the expression runs.
    Dyn,
    /// A scalar such as `int`, or a library's type such as `Quantity`.
    Named(&'static str),
    List(Rc<Type<'a>>),
    Map(Rc<Type<'a>>, Rc<Type<'a>>),
    Optional(Rc<Type<'a>>),
    /// Each place in a schema is a type of its own, even where two have the same fields.
    Object(&'a Schema),
    /// `JSONPatch`, or `Object` or one of its parts, whose fields are not known in advance.
    Struct(Rc<str>),
    /// A type that is yet to be inferred.
    Variable(usize),
}

impl<'a> Type<'a> {
    pub const BOOL: Type<'static> = Type::Named("bool");
    pub const INT: Type<'static> = Type::Named("int");
    pub const STRING: Type<'static> = Type::Named("string");
    pub const NULL: Type<'static> = Type::Named("null");

    /// The type of the values of a schema, unless it leaves that open, which hides them from CEL.
    pub fn of(schema: &'a Schema) -> Option<Type<'a>> {
        Some(match (schema.of, &*schema.format) {
            (SchemaType::Any, _) => return None,
            (SchemaType::IntOrString, _) => Type::Dyn,
            (SchemaType::Array, _) => Type::of(schema.items()?)?.list(),
            (SchemaType::Object, _) => match schema.values() {
                Some(values) => Type::STRING.map_to(Type::of(values)?),
                None => Type::Object(schema),
            },
            (SchemaType::String, "byte") => Type::Named("bytes"),
            (SchemaType::String, "duration") => Type::Named("duration"),
            (SchemaType::String, "date" | "date-time") => Type::Named("timestamp"),
            (SchemaType::String, _) => Type::STRING,
            (SchemaType::Integer, _) => Type::INT,
            (SchemaType::Number, _) => Type::Named("double"),
            (SchemaType::Boolean, _) => Type::BOOL,
        })
    }

    pub fn list(self) -> Type<'a> {
        Type::List(Rc::new(self))
    }

    pub(super) fn map_to(self, value: Type<'a>) -> Type<'a> {
        Type::Map(Rc::new(self), Rc::new(value))
    }

    pub fn optional(self) -> Type<'a> {
        Type::Optional(Rc::new(self))
    }

    pub(super) fn parameters(&self) -> impl Iterator<Item = &Type<'a>> {
        let (first, second) = match self {
            Type::List(inner) | Type::Optional(inner) => (Some(&**inner), None),
            Type::Map(key, value) => (Some(&**key), Some(&**value)),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    pub(super) fn with_parameters(&self, change: &impl Fn(&Type<'a>) -> Type<'a>) -> Type<'a> {
        match self {
            Type::List(item) => change(item).list(),
            Type::Optional(inner) => change(inner).optional(),
            Type::Map(key, value) => change(key).map_to(change(value)),
            _ => self.clone(),
        }
    }

    /// The type that a policy's variable of this type is declared with: only scalars, lists and maps keep theirs.
    pub fn of_variable(&self) -> Type<'static> {
        match self {
            Type::Named(name) if !is_library_type(name) && *name != "type" => Type::Named(name),
            Type::List(item) => item.of_variable().list(),
            Type::Map(key, value) => key.of_variable().map_to(value.of_variable()),
            _ => Type::Dyn,
        }
    }

    /// Whether the two are the same but for their parameters.
    fn is_like(&self, other: &Type<'_>) -> bool {
        match (self, other) {
            (Type::Named(a), Type::Named(b)) => a == b,
            (Type::Object(a), Type::Object(b)) => std::ptr::eq(*a, *b),
            (Type::Struct(a), Type::Struct(b)) => a == b,
            (Type::Variable(a), Type::Variable(b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }

    fn takes_null(&self) -> bool {
        match self {
            Type::Named(name) => is_library_type(name) || matches!(*name, "null" | "duration" | "timestamp"),
            _ => matches!(self, Type::Object(_) | Type::Struct(_) | Type::Optional(_)),
        }
    }

    fn is_as_general_as(&self, other: &Type<'_>) -> bool {
        matches!(self, Type::Dyn | Type::Variable(_))
            || self.is_like(other) && self.parameters().zip(other.parameters()).all(|(a, b)| a.is_as_general_as(b))
    }

    pub(super) fn or_more_general(&self, other: &Type<'a>) -> Type<'a> {
        if self.is_as_general_as(other) { self.clone() } else { other.clone() }
    }
}

fn is_library_type(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}

impl PartialEq for Type<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.is_like(other) && self.parameters().eq(other.parameters())
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Type::Dyn | Type::Variable(_) => formatter.write_str("dyn"),
            Type::Named(name) => formatter.write_str(name),
            Type::List(item) => write!(formatter, "list({item})"),
            Type::Map(key, value) => write!(formatter, "map({key}, {value})"),
            Type::Optional(inner) => write!(formatter, "optional({inner})"),
            Type::Struct(name) => formatter.write_str(name),
            Type::Object(_) => formatter.write_str("object"),
        }
    }
}

/// What is known so far about the type variables of one expression.
#[derive(Default)]
pub(super) struct Inference<'a> {
    bound: Vec<Option<Type<'a>>>,
    /// The earlier bindings that the current attempt has replaced.
    undo: Vec<(usize, Option<Type<'a>>)>,
}

impl<'a> Inference<'a> {
    pub fn fresh(&mut self) -> Type<'a> {
        self.bound.push(None);
        Type::Variable(self.bound.len() - 1)
    }

    /// `of` with what is known filled in. With `is_final`, what is still open becomes `dyn`.
    pub fn resolved(&self, of: &Type<'a>, is_final: bool) -> Type<'a> {
        match of {
            Type::Variable(index) => match &self.bound[*index] {
                Some(bound) => self.resolved(bound, is_final),
                None if is_final => Type::Dyn,
                None => of.clone(),
            },
            _ => of.with_parameters(&|inner| self.resolved(inner, is_final)),
        }
    }

    /// Whether `of` is small enough to work with. A short expression can double a type many times.
    pub fn is_small(&self, of: &Type<'a>) -> bool {
        let mut room = MOST_PARTS;
        self.fits(of, &mut room)
    }

    /// Whether `of` has at most `room` parts, which are taken from it.
    fn fits(&self, of: &Type<'a>, room: &mut usize) -> bool {
        let Some(left) = room.checked_sub(1) else { return false };
        *room = left;
        match of {
            Type::Variable(index) => self.bound[*index].as_ref().is_none_or(|bound| self.fits(bound, room)),
            _ => of.parameters().all(|inner| self.fits(inner, room)),
        }
    }

    /// Makes each pair of types agree, or else changes nothing.
    pub fn unify(&mut self, ours: &[Type<'a>], theirs: &[Type<'a>]) -> bool {
        self.undo.clear();
        let agree = ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| self.agree(a, b));
        while !agree && let Some((index, earlier)) = self.undo.pop() {
            self.bound[index] = earlier;
        }
        agree
    }

    fn agree(&mut self, a: &Type<'a>, b: &Type<'a>) -> bool {
        match (a, b) {
            _ if a == b => true,
            (other, &Type::Variable(index)) | (&Type::Variable(index), other) => self.bind(index, other),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Named("null"), other) | (other, Type::Named("null")) => other.takes_null(),
            _ => a.is_like(b) && a.parameters().zip(b.parameters()).all(|(a, b)| self.agree(a, b)),
        }
    }

    fn bind(&mut self, index: usize, to: &Type<'a>) -> bool {
        let earlier = self.bound[index].clone();
        let general = match &earlier {
            Some(earlier) if self.agree(to, earlier) => to.or_more_general(earlier),
            Some(_) => return false,
            None => to.clone(),
        };
        if self.mentions(&general, index) {
            return earlier.is_some() || matches!(general, Type::Variable(_));
        }
        self.bound[index] = Some(general);
        self.undo.push((index, earlier));
        true
    }

    fn mentions(&self, of: &Type<'a>, wanted: usize) -> bool {
        match *of {
            Type::Variable(index) => {
                index == wanted || self.bound[index].as_ref().is_some_and(|bound| self.mentions(bound, wanted))
            }
            _ => of.parameters().any(|inner| self.mentions(inner, wanted)),
        }
    }
}
