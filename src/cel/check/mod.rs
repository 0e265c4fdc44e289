//! The type checker, which the server runs on the expressions of a CRD or a policy when that is applied.

mod checked;
mod cost;
mod literals;
mod signatures;
mod sizes;
mod types;

pub(crate) use checked::Checked;
pub(crate) use cost::Estimate;
pub(crate) use sizes::most_copies;
use types::Inference;
pub(crate) use types::Type;

use super::names::{TYPE_NAMES, unescaped};
use super::program::Program;
use super::syntax::{Access, Element, Expr, Form, Invalid, Literal, Loop, LoopKind, Tree};
use crate::schema::Schema;

/// The minor releases that brought macros. Those of functions are in `signatures.txt`.
const TWO_VARIABLES_SINCE: u8 = 32;
const SORT_BY_SINCE: u8 = 34;

/// What an expression may use.
#[derive(Clone, Copy)]
pub(crate) struct Declarations<'a> {
    pub globals: &'a [(&'static str, Type<'a>)],
    /// The fields of `variables`, where there is such a thing.
    pub variables: Option<&'a [(&'a str, Type<'a>)]>,
    /// The cluster's minor release. A new expression may use only what the release before it had.
    pub minor: u8,
    /// One that is stored already may use the functions of the cluster's own release too.
    pub may_be_stored: bool,
    /// Whether the expression is a mutation, which has `Object`, `JSONPatch` and `jsonpatch.escapeKey`.
    pub is_mutation: bool,
}

impl Program {
    pub fn check<'a>(&'a self, declarations: Declarations<'a>) -> Result<Checked<'a>, Invalid> {
        let Tree { root, node_count, .. } = self.tree(declarations.minor)?;
        let types = vec![Type::Dyn; *node_count];
        let mut checker = Checker { declarations, inference: Inference::default(), locals: Vec::new(), types };
        checker.check(root)?;
        let Checker { inference, types, .. } = checker;
        if !types.iter().all(|of| inference.is_small(of)) {
            return Err(Invalid::too_deep());
        }
        let types = types.iter().map(|of| inference.resolved(of, true)).collect();
        let checked = Checked { root, types, minor: declarations.minor };
        checked.check_literals(root, false).map(|()| checked)
    }
}

pub(super) fn is_declared(function: &str) -> bool {
    !signatures::overloads(function).is_empty()
}

struct Checker<'a> {
    declarations: Declarations<'a>,
    inference: Inference<'a>,
    locals: Vec<Type<'a>>,
    types: Vec<Type<'a>>,
}

type Typed<'a> = Result<Type<'a>, Invalid>;

impl<'a> Checker<'a> {
    fn check(&mut self, expr: &Expr) -> Typed<'a> {
        let of = match &expr.form {
            Form::Literal(Literal::Null) => Ok(Type::NULL),
            Form::Literal(literal) => Ok(Type::Named(literal.value().type_name())),
            Form::Global(name) => self.global(expr, name),
            Form::Local(index) => Ok(self.locals[*index].clone()),
            Form::Select(operand, field, access) => self.select(expr, operand, field, *access),
            Form::Index(operand, index, access) => self.index(expr, operand, index, *access),
            Form::Logic { operands, .. } => operands.iter().try_fold(Type::BOOL, |_, operand| self.condition(operand)),
            Form::Conditional(parts) => self.conditional(expr, parts),
            Form::Call { name, is_method, arguments } => self.call(expr, name, *is_method, arguments),
            Form::List(items) => self.common(items.iter(), Checker::element).map(Type::list),
            Form::Map(entries) => self.map(entries),
            Form::Struct(name, fields) => self.fields(expr, name, fields),
            Form::Loop(each) => self.each(expr, each),
        }?;
        if !self.inference.is_small(&of) {
            return Err(Invalid::too_deep());
        }
        self.types[expr.id] = of.clone();
        Ok(self.inference.resolved(&of, false))
    }

    fn agrees(&mut self, a: &Type<'a>, b: &Type<'a>) -> bool {
        self.inference.unify(std::slice::from_ref(a), std::slice::from_ref(b))
    }

    fn expect(&mut self, expr: &Expr, wanted: Type<'a>) -> Typed<'a> {
        let of = self.check(expr)?;
        if self.agrees(&of, &wanted) {
            Ok(wanted)
        } else {
            Err(Invalid::new(expr.at, format!("expected {wanted}, found {of}")))
        }
    }

    fn condition(&mut self, expr: &Expr) -> Typed<'a> {
        self.expect(expr, Type::BOOL)
    }

    fn global(&self, expr: &Expr, name: &str) -> Typed<'a> {
        let Declarations { globals, variables, .. } = self.declarations;
        match globals.iter().find(|(global, _)| *global == name) {
            Some((_, of)) => Ok(of.clone()),
            None if TYPE_NAMES.contains(&name) => Ok(Type::Named("type")),
            // The server knows more types under `google.protobuf`, which no value of ours has.
            None if name == "variables" && variables.is_some() || name == "google.protobuf" => Ok(Type::Dyn),
            None => Err(unknown(expr, "variable", name, globals.iter().map(|(global, _)| *global))),
        }
    }

    fn select(&mut self, expr: &Expr, operand: &Expr, field: &str, access: Access) -> Typed<'a> {
        let container = self.check(operand)?;
        let (container, is_optional) = unwrapped(&container, access);
        let of = match (container, self.declarations.variables) {
            (_, Some(variables)) if operand.is_global("variables") => {
                let declared = variables.iter().rfind(|(name, _)| *name == field).map(|(_, of)| of.clone());
                declared
                    .ok_or_else(|| unknown(expr, "earlier variable", field, variables.iter().map(|(name, _)| *name)))?
            }
            (Type::Named("Authorizer"), _) if field == "requestResource" => Type::Named("ResourceCheck"),
            (Type::Object(schema), _) => field_of(expr, schema, field)?,
            (Type::Map(_, value), _) => (**value).clone(),
            (Type::Dyn | Type::Variable(_) | Type::Struct(_), _) => Type::Dyn,
            _ => return Err(Invalid::new(expr.at, format!("a value of type {container} has no fields"))),
        };
        Ok(match access {
            Access::Test => Type::BOOL,
            _ if is_optional => of.optional(),
            _ => of,
        })
    }

    fn index(&mut self, expr: &Expr, operand: &Expr, index: &Expr, access: Access) -> Typed<'a> {
        let container = self.check(operand)?;
        let (container, is_optional) = unwrapped(&container, access);
        let of = match container {
            Type::List(item) => self.expect(index, Type::INT).map(|_| (**item).clone())?,
            Type::Map(key, value) => self.expect(index, (**key).clone()).map(|_| (**value).clone())?,
            // With several overloads in reach, the server does not even know that the result is an optional.
            Type::Dyn | Type::Variable(_) => return self.check(index).map(|_| Type::Dyn),
            _ => return Err(Invalid::new(expr.at, format!("a value of type {container} cannot be indexed"))),
        };
        Ok(if is_optional { of.optional() } else { of })
    }

    fn conditional(&mut self, expr: &Expr, [condition, then, otherwise]: &[Expr; 3]) -> Typed<'a> {
        self.condition(condition)?;
        let (branches, common) = ([self.check(then)?, self.check(otherwise)?], self.inference.fresh());
        if self.inference.unify(&branches, &[common.clone(), common.clone()]) {
            return Ok(common);
        }
        Err(Invalid::new(expr.at, format!("one branch gives {} and the other {}", branches[0], branches[1])))
    }

    fn require_release(&self, expr: &Expr, what: &str, since: u8) -> Result<(), Invalid> {
        if self.declarations.minor + u8::from(self.declarations.may_be_stored) > since {
            return Ok(());
        }
        Err(Invalid::new(expr.at, format!("{what} can be used from Kubernetes 1.{} on", since + 1)))
    }

    fn call(&mut self, expr: &Expr, name: &str, is_method: bool, arguments: &[Expr]) -> Typed<'a> {
        let given = arguments.iter().map(|argument| self.check(argument)).collect::<Result<Vec<_>, _>>()?;
        let overloads = signatures::overloads(name);
        let since = overloads.iter().map(|overload| overload.since).min();
        let since = since.filter(|_| self.declarations.is_mutation || !name.starts_with("jsonpatch."));
        let since = since.ok_or_else(|| unknown(expr, "function", name, signatures::names()))?;
        self.require_release(expr, &format!("`{name}`"), since)?;
        let mut result = None;
        let minor = self.declarations.minor;
        for overload in overloads.iter().filter(|overload| overload.is_method == is_method && minor < overload.gone_in)
        {
            let (parameters, returned) = overload.instantiate(&[self.inference.fresh(), self.inference.fresh()]);
            if self.inference.unify(&given, &parameters) {
                let returned = self.inference.resolved(&returned, false);
                result = Some(if result.is_none_or(|earlier| earlier == returned) { returned } else { Type::Dyn });
            }
        }
        result.ok_or_else(|| {
            let given: Vec<String> = given.iter().map(Type::to_string).collect();
            let message = match (&given[..], is_method) {
                ([receiver, rest @ ..], true) => format!("{receiver} has no method `{name}({})`", rest.join(", ")),
                ([a, b], _) if a == "object" && a == b => {
                    format!("`{name}` cannot take objects of two different fields")
                }
                _ => format!("`{name}` cannot take ({})", given.join(", ")),
            };
            Invalid::new(expr.at, message)
        })
    }

    fn element(&mut self, element: &Element) -> Typed<'a> {
        if !element.is_optional {
            return self.check(&element.value);
        }
        let inner = self.inference.fresh();
        self.expect(&element.value, inner.clone().optional()).map(|_| self.inference.resolved(&inner, false))
    }

    /// The type that covers all of `parts`.
    fn common<P>(&mut self, parts: impl Iterator<Item = P>, check: fn(&mut Self, P) -> Typed<'a>) -> Typed<'a> {
        let mut common = None;
        for part in parts {
            let of = check(self, part)?;
            common = Some(match common {
                Some(earlier) if self.agrees(&earlier, &of) => earlier.or_more_general(&of),
                Some(_) => Type::Dyn,
                None => of,
            });
        }
        Ok(common.unwrap_or_else(|| self.inference.fresh()))
    }

    fn map(&mut self, entries: &[(Expr, Element)]) -> Typed<'a> {
        let key = self.common(entries.iter().map(|(key, _)| key), Checker::check)?;
        Ok(key.map_to(self.common(entries.iter().map(|(_, value)| value), Checker::element)?))
    }

    fn fields(&mut self, expr: &Expr, name: &str, fields: &[(Box<str>, Element)]) -> Typed<'a> {
        if name.starts_with("google.protobuf.") {
            return Err(Invalid { is_certain: false, ..Invalid::new(expr.at, "its types are not known here") });
        }
        let is_patch = name == "JSONPatch";
        if !self.declarations.is_mutation || !is_patch && name.split('.').next() != Some("Object") {
            return Err(unknown(expr, "type", name, std::iter::empty()));
        }
        for (field, element) in fields {
            let of = self.element(element)?;
            match &**field {
                "op" | "path" | "from" if is_patch && !self.agrees(&of, &Type::STRING) => {
                    return Err(Invalid::new(element.value.at, format!("`{field}` takes a string, not {of}")));
                }
                "op" | "path" | "from" | "value" => {}
                _ if is_patch => {
                    return Err(unknown(expr, "field", field, ["op", "path", "from", "value"].into_iter()));
                }
                _ => {}
            }
        }
        Ok(Type::Struct(name.into()))
    }

    fn each(&mut self, expr: &Expr, each: &Loop) -> Typed<'a> {
        if each.binds_two {
            self.require_release(expr, "a macro with two variables", TWO_VARIABLES_SINCE)?;
        } else if each.kind == LoopKind::SortBy {
            self.require_release(expr, "`sortBy`", SORT_BY_SINCE)?;
        }
        let range = self.check(&each.range)?;
        let (key, value) = match (&range, matches!(each.kind, LoopKind::OptMap | LoopKind::OptFlatMap)) {
            (Type::Dyn | Type::Variable(_), _) => (Type::Dyn, Type::Dyn),
            (Type::Optional(item), true) | (Type::List(item), false) => (Type::INT, (**item).clone()),
            (Type::Map(key, value), false) => ((**key).clone(), (**if each.binds_two { value } else { key }).clone()),
            _ => return Err(Invalid::new(expr.at, format!("this macro cannot go over a value of type {range}"))),
        };
        let outer = self.locals.len();
        self.locals.extend(each.binds_two.then(|| key.clone()).into_iter().chain([value.clone()]));
        each.filter.as_ref().map(|filter| self.condition(filter)).transpose()?;
        let (any, other) = (self.inference.fresh(), self.inference.fresh());
        let of = match each.kind {
            LoopKind::All | LoopKind::Exists | LoopKind::ExistsOne => self.condition(&each.body),
            LoopKind::Filter => self.condition(&each.body).map(|_| value.list()),
            LoopKind::Map => self.check(&each.body).map(Type::list),
            LoopKind::TransformMap => self.check(&each.body).map(|value| key.map_to(value)),
            LoopKind::TransformMapEntry => self.expect(&each.body, any.map_to(other)),
            LoopKind::SortBy => self.check(&each.body).map(|_| value.list()),
            LoopKind::OptMap => self.check(&each.body).map(Type::optional),
            LoopKind::OptFlatMap => self.expect(&each.body, any.optional()),
        };
        self.locals.truncate(outer);
        of
    }
}

/// The type that is accessed, and whether the result is an optional, as it is after any optional step.
fn unwrapped<'t, 'a>(container: &'t Type<'a>, access: Access) -> (&'t Type<'a>, bool) {
    match container {
        Type::Optional(inner) => (inner, true),
        _ => (container, access == Access::Optional),
    }
}

fn field_of<'a>(expr: &Expr, schema: &'a Schema, field: &str) -> Typed<'a> {
    let names = schema.properties.iter().map(|(name, _)| &**name);
    // Backticks do not help here: a schema's field is known only by its escaped name.
    let property = schema.visible_property(&unescaped(field)).filter(|_| !field.contains(['.', '-', '/', ' ']));
    let property = property.ok_or_else(|| unknown(expr, "field", field, names))?;
    Type::of(property)
        .ok_or_else(|| Invalid::new(expr.at, format!("CEL cannot see `{field}`, whose type is left open")))
}

fn unknown<'n>(expr: &Expr, what: &str, name: &str, known: impl Iterator<Item = &'n str>) -> Invalid {
    /// Comparing two names takes the product of their lengths.
    const LONGEST_HINT: usize = 64;
    let most_typos = name.len().div_ceil(4);
    let candidates = known.filter(|known| name.len() <= LONGEST_HINT && known.len().abs_diff(name.len()) <= most_typos);
    let nearest = candidates.map(|known| (strsim::osa_distance(known, name), known)).min();
    let hint = nearest.filter(|(distance, _)| *distance <= most_typos);
    let hint = hint.map(|(_, known)| format!(" (did you mean `{known}`?)")).unwrap_or_default();
    Invalid::new(expr.at, format!("there is no {what} {}{hint}", crate::document::quoted(name)))
}
