//! What the server checks about the literals of an expression once its types are known.

use super::checked::Checked;
use super::types::Type;
use crate::cel::library;
use crate::cel::meter::Meter;
use crate::cel::stop::Stop;
use crate::cel::syntax::{Element, Expr, Form, Invalid, Literal};
use crate::go::regexp::{self, Dialect};

impl<'a> Checked<'a> {
    /// The items of a list literal must all have one type, except in the arguments of `format`.
    pub(super) fn check_literals(&self, expr: &Expr, mut may_mix: bool) -> Result<(), Invalid> {
        match &expr.form {
            Form::Call { name, arguments, .. } => {
                may_mix |= &**name == "format";
                if let Some(message) = self.fault_of_call(name, arguments) {
                    return Err(Invalid::new(expr.at, message));
                }
            }
            Form::Index(_, index, _)
                if matches!(index.form, Form::Literal(Literal::Null | Literal::Bytes(_)))
                    || is_constant_list(index) =>
            {
                return Err(Invalid::new(index.at, "an index cannot be null, bytes or a list"));
            }
            Form::List(items) if !may_mix => one_type(items.iter().map(|item| self.element(item)))?,
            Form::Map(entries) if !may_mix => {
                one_type(entries.iter().map(|(key, _)| (key, self.type_of(key))))?;
                one_type(entries.iter().map(|(_, value)| self.element(value)))?;
            }
            _ => {}
        }
        expr.children().into_iter().try_for_each(|child| self.check_literals(child, may_mix))
    }

    fn element<'e>(&self, element: &'e Element) -> (&'e Expr, &Type<'a>) {
        match self.type_of(&element.value) {
            Type::Optional(inner) if element.is_optional => (&element.value, inner),
            of => (&element.value, of),
        }
    }

    fn fault_of_call(&self, name: &str, arguments: &[Expr]) -> Option<String> {
        match (name, arguments) {
            ("matches" | "find" | "findAll", [_, source, ..]) => {
                let fault = regexp::fault(source.as_str()?, Dialect::Perl)?;
                Some(format!("the regular expression is invalid: it has {fault}"))
            }
            (
                "duration" | "timestamp" | "int" | "uint" | "double" | "bool" | "string",
                [Expr { form: Form::Literal(literal), .. }],
            ) => {
                let stop = match library::call(name, &[literal.value()], &Meter::new(self.minor)) {
                    Ok(Some(_)) => return None,
                    Ok(None) => Stop::NO_OVERLOAD,
                    Err(stop) => stop,
                };
                stop.is_certain().then(|| stop.reason().to_owned())
            }
            ("format", [template, Expr { form: Form::List(values), .. }]) => {
                self.fault_of_format(template.as_str()?, values)
            }
            _ => None,
        }
    }

    fn fault_of_format(&self, template: &str, values: &[Element]) -> Option<String> {
        let Some((clauses, _)) = library::clauses(template) else {
            return Some("`format` has a clause that does not exist".into());
        };
        if clauses.len() != values.len() {
            return Some(format!("`format` has {} clauses for {} values", clauses.len(), values.len()));
        }
        clauses.iter().zip(values).find_map(|(clause, value)| {
            let of = self.type_of(&value.value);
            let fits = match (clause.verb, of) {
                (_, Type::Dyn) | ('s', Type::List(_) | Type::Map(..)) => true,
                ('s', Type::Named(name)) => name.starts_with(char::is_lowercase),
                ('f' | 'e', Type::Named(name)) => matches!(*name, "double" | "string"),
                ('b', Type::Named("bool")) | ('x' | 'X', Type::Named("string" | "bytes")) => true,
                _ => matches!(of, Type::Named("int" | "uint")),
            };
            (!fits).then(|| format!("`%{}` cannot format a value of type {of}", clause.verb))
        })
    }
}

fn one_type<'e, 't: 'e>(mut parts: impl Iterator<Item = (&'e Expr, &'e Type<'t>)>) -> Result<(), Invalid> {
    let Some((_, first)) = parts.next() else { return Ok(()) };
    parts.find(|(_, of)| *of != first).map_or(Ok(()), |(expr, of)| {
        let message = format!("a literal mixes {first} and {of}: convert one, or wrap each part in `dyn()`");
        Err(Invalid::new(expr.at, message))
    })
}

fn is_constant_list(expr: &Expr) -> bool {
    matches!(&expr.form, Form::List(items) if items.iter().all(|item| matches!(item.value.form, Form::Literal(_))))
}
