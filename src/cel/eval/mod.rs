//! Evaluating an expression's tree.

mod literals;
mod loops;

use super::meter::Meter;
use super::names::TYPE_NAMES;
use super::program::Program;
use super::stop::Stop;
use super::syntax::{Access, DEEPEST, Expr, Form, Literal};
use super::value::{List, Map, Opaque, Outcome, Shape, Text, Value};
use super::{check, library};
use crate::document::{Document, Node, quoted};

const DOES_NOT_COMPILE: Stop = Stop::Unknown("it does not compile");
/// The release whose CEL no longer mixes up an optional and its value.
const STRICT_OPTIONALS_SINCE: u8 = 37;
/// How many names of variables can be searched in one step.
const NAMES_PER_STEP: usize = 4;

/// What an expression is given.
#[derive(Clone, Copy, Default)]
pub(crate) struct Scope<'a> {
    pub globals: &'a [(&'static str, Result<Value<'a>, Stop>)],
    /// A policy's `variables`. Each is evaluated when it is first read.
    pub variables: &'a [(&'a str, &'a Program)],
    /// The document that [`Evaluator::last_read`] is about.
    pub watched: Option<&'a Document>,
    /// Keys that the cluster may have added, so that it is not known whether reading one that is absent fails.
    pub perhaps_added: &'a [&'a str],
}

pub(crate) struct Evaluator<'a> {
    scope: Scope<'a>,
    meter: &'a Meter,
    locals: Vec<Value<'a>>,
    known_variables: Vec<Option<Outcome<'a>>>,
    depth: usize,
    /// The node of the watched document that was read last, which is most often the one that settled the outcome.
    pub last_read: Option<Node<'a>>,
}

impl<'a> Evaluator<'a> {
    pub fn new(scope: Scope<'a>, meter: &'a Meter) -> Evaluator<'a> {
        let known_variables = vec![None; scope.variables.len()];
        Evaluator { scope, meter, locals: Vec::new(), known_variables, depth: 0, last_read: None }
    }

    /// The value of a whole expression.
    pub fn run(&mut self, program: &'a Program) -> Result<Value<'a>, Stop> {
        let tree = program.tree(self.meter.minor).map_err(|invalid| match invalid.is_certain {
            true => DOES_NOT_COMPILE,
            false => Stop::Exhausted,
        })?;
        let (cost, locals) = (self.meter.start_expression(), std::mem::take(&mut self.locals));
        let outcome = self.eval_to_keep(&tree.root);
        self.meter.resume_expression(cost);
        self.locals = locals;
        outcome
    }

    /// Whether a condition holds.
    pub fn test(&mut self, program: &'a Program) -> Result<bool, Stop> {
        self.last_read = None;
        truth(self.run(program))
    }

    /// What a `messageExpression` gives, if the server would use it.
    pub fn message(&mut self, program: &'a Program) -> Option<String> {
        const LONGEST: usize = 5 * 1024;
        let Ok(Value::Str(text)) = self.run(program) else { return None };
        let text = text.trim();
        (!text.is_empty() && text.len() <= LONGEST && !text.contains('\n')).then(|| text.to_owned())
    }

    fn eval(&mut self, expr: &'a Expr) -> Outcome<'a> {
        self.meter.step(1)?;
        // One tree is bounded by the parser, and this bounds a chain of variables.
        if self.depth > 2 * DEEPEST {
            return Err(Stop::Exhausted);
        }
        self.depth += 1;
        let outcome = match &expr.form {
            Form::Literal(literal) => self.literal(literal),
            Form::Global(name) => self.global(name),
            Form::Local(index) => self.local(*index).and_then(|value| self.handed_on(value)),
            Form::Select(operand, field, access) => self.select(operand, field, *access),
            Form::Index(operand, index, access) => self.index(operand, index, *access),
            Form::Logic { settled_by, operands } => {
                settle(*settled_by, operands.iter().map(|operand| truth(self.eval(operand))))
            }
            Form::Conditional(parts) => {
                let chosen = truth(self.eval(&parts[0])).and_then(|holds| self.eval(&parts[if holds { 1 } else { 2 }]));
                chosen.and_then(|value| self.handed_on(value))
            }
            Form::Call { name, arguments, .. } => self.call(name, arguments),
            Form::List(items) => self.list(items),
            Form::Map(entries) => self.map(entries),
            Form::Struct(name, fields) => self.fields(name, fields),
            Form::Loop(each) => self.each(each),
        };
        self.depth -= 1;
        outcome
    }

    /// Evaluates an expression whose value others may build on.
    fn eval_to_keep(&mut self, expr: &'a Expr) -> Outcome<'a> {
        let value = self.eval(expr)?;
        value.within_depth(DEEPEST, self.meter).map(|()| value)
    }

    fn literal(&self, literal: &'a Literal) -> Outcome<'a> {
        if let Literal::Bytes(bytes) = literal {
            self.meter.allocate(bytes.len())?;
        }
        Ok(literal.value())
    }

    fn global(&self, name: &str) -> Outcome<'a> {
        if let Some((_, value)) = self.scope.globals.iter().find(|(global, _)| *global == name) {
            return self.meter.charge(1).and_then(|()| value.clone());
        }
        TYPE_NAMES.iter().copied().find(|known| *known == name).map(Value::Type).ok_or(Stop::UNSUPPORTED)
    }

    fn local(&mut self, index: usize) -> Outcome<'a> {
        self.meter.charge(1)?;
        let value = self.locals[index].clone();
        self.note(value.node());
        Ok(value)
    }

    /// Where an optional passes through a variable or a conditional, the server takes it apart and builds it anew. That
    /// flattens one that is nested, and fails on a quantity or a URL.
    fn handed_on(&self, value: Value<'a>) -> Outcome<'a> {
        let Value::Optional(Some(inner)) = &value else { return Ok(value) };
        match &**inner {
            _ if self.meter.minor >= STRICT_OPTIONALS_SINCE => Ok(value),
            Value::Optional(None) => Ok(Value::optional(Some(Value::Null))),
            Value::Optional(Some(_)) => self.handed_on((**inner).clone()),
            Value::Opaque(opaque) if matches!(**opaque, Opaque::Quantity(_) | Opaque::Url(_)) => Err(Stop::Error(
                format!("the server cannot hand on an optional that holds a {}", opaque.type_name()).into(),
            )),
            _ => Ok(value),
        }
    }

    fn note(&mut self, node: Option<Node<'a>>) {
        if node.zip(self.scope.watched).is_some_and(|(node, watched)| std::ptr::eq(node.document(), watched)) {
            self.last_read = node;
        }
    }

    fn variable(&mut self, name: &str) -> Outcome<'a> {
        self.meter.step(self.scope.variables.len() / NAMES_PER_STEP)?;
        let index = self.scope.variables.iter().rposition(|(known, _)| *known == name).ok_or(Stop::UNSUPPORTED)?;
        if let Some(known) = self.known_variables[index].clone() {
            self.note(known.as_ref().ok().and_then(Value::node));
            return known;
        }
        // A variable that reads itself does not compile on the server.
        self.known_variables[index] = Some(Err(DOES_NOT_COMPILE));
        let outcome = self.run(self.scope.variables[index].1);
        self.known_variables[index] = Some(outcome.clone());
        outcome
    }

    fn select(&mut self, operand: &'a Expr, field: &'a str, access: Access) -> Outcome<'a> {
        if operand.is_global("variables") {
            let value = self.variable(field)?;
            return Ok(match access {
                Access::Plain => value,
                Access::Optional => Value::optional(Some(value)),
                Access::Test => Value::Bool(true),
            });
        }
        let container = self.eval(operand)?;
        self.access(container, &Value::Str(Text::Borrowed(field)), Some(field), access)
    }

    fn index(&mut self, operand: &'a Expr, index: &'a Expr, access: Access) -> Outcome<'a> {
        let (container, key) = (self.eval(operand)?, self.eval(index)?);
        self.meter.read(key.byte_length())?;
        self.access(container, &key, index.as_str(), access)
    }

    /// `written` is the key if the expression spells it out. Any other key may be a secret, and is never shown.
    fn access(&mut self, container: Value<'a>, key: &Value<'a>, written: Option<&str>, access: Access) -> Outcome<'a> {
        // Once a chain has an optional step, the steps after it are optional too.
        let (container, access) = match container {
            Value::Optional(None) if access == Access::Test => return Ok(Value::Bool(false)),
            Value::Optional(None) => return Ok(container),
            Value::Optional(Some(inner)) if access == Access::Test => ((*inner).clone(), access),
            Value::Optional(Some(inner)) => ((*inner).clone(), Access::Optional),
            _ => (container, access),
        };
        match (self.look_up(&container, key).transpose()?, access) {
            (found, Access::Test) => Ok(Value::Bool(found.is_some())),
            (found, Access::Optional) => self.meter.allocate_values(1).map(|()| Value::optional(found)),
            (Some(value), Access::Plain) => {
                self.meter.charge(1)?;
                if let Value::Bytes(decoded) = &value {
                    self.meter.allocate(decoded.len())?;
                }
                Ok(value)
            }
            (None, Access::Plain) => Err(match (container, written) {
                (Value::List(_), _) => Stop::error("an index is out of bounds"),
                (_, Some(key)) if self.scope.perhaps_added.contains(&key) => Stop::PERHAPS_ADDED,
                (_, Some(key)) => Stop::Error(format!("there is no key {}", quoted(key)).into()),
                (_, None) => Stop::error("a key is missing from a map"),
            }),
        }
    }

    fn look_up(&mut self, container: &Value<'a>, key: &Value<'a>) -> Option<Outcome<'a>> {
        match (container, key) {
            (&Value::Map(Map::Node(node, shape)), Value::Str(name)) => {
                let child = Map::child(node, shape, name);
                self.note(Some(child.map_or(node, |(child, _)| child)));
                child.map(|(child, shape)| Value::of(child, shape))
            }
            (Value::Map(map), _) => map.get(key),
            (Value::List(list), _) => match *key {
                Value::Int(index) => usize::try_from(index).ok().and_then(|index| list.get(index)),
                _ if matches!(list, List::Node(_, Shape::Typed(_))) => Some(Err(Stop::NO_OVERLOAD)),
                Value::Uint(index) => list.get(index as usize),
                Value::Double(index) if index.fract() == 0.0 && index >= 0.0 => list.get(index as usize),
                _ => Some(Err(Stop::error("a list has no fields, and its index must be a whole number"))),
            },
            _ => None,
        }
    }

    fn call(&mut self, name: &'a str, arguments: &'a [Expr]) -> Outcome<'a> {
        match arguments {
            [optional, fallback] if name == "orValue" || name == "or" => match self.eval(optional)? {
                Value::Optional(None) => self.eval(fallback),
                Value::Optional(Some(inner)) if name == "orValue" => Ok((*inner).clone()),
                present @ Value::Optional(_) => Ok(present),
                plain if self.meter.minor < STRICT_OPTIONALS_SINCE => Ok(plain),
                // The source of 1.37 before its release fails here, which breaks policies that are in wide use.
                _ => Err(Stop::Unknown(
                    "it calls `or` or `orValue` on a value that is no optional, which newer CEL may refuse",
                )),
            },
            [only] => {
                let value = self.eval(only)?;
                self.apply(name, &[value])
            }
            [left, right] => {
                let mut values = [self.eval(left)?, self.eval(right)?];
                settle_empty_sum(arguments, &mut values);
                self.apply(name, &values)
            }
            _ => {
                let values = arguments.iter().map(|argument| self.eval(argument)).collect::<Result<Vec<_>, _>>()?;
                self.apply(name, &values)
            }
        }
    }

    fn apply(&self, name: &str, values: &[Value<'a>]) -> Outcome<'a> {
        let no_answer = || if check::is_declared(name) { Stop::NO_OVERLOAD } else { Stop::UNSUPPORTED };
        library::call(name, values, self.meter)?.ok_or_else(no_answer)
    }
}

/// The sum of an empty list is the zero of its items' type, which the server knows from the type checker. Here the
/// other operand tells it.
fn settle_empty_sum(operands: &[Expr], values: &mut [Value<'_>; 2]) {
    for (this, other) in [(0, 1), (1, 0)] {
        if matches!((&values[this], &operands[this].form), (Value::Int(0), Form::Call { name, .. }) if &**name == "sum")
        {
            values[this] = match values[other] {
                Value::Double(_) => Value::Double(0.0),
                Value::Uint(_) => Value::Uint(0),
                Value::Duration(_) | Value::Timestamp(_) => Value::Duration(0),
                _ => Value::Int(0),
            };
        }
    }
}

fn truth(outcome: Outcome<'_>) -> Result<bool, Stop> {
    if let Value::Bool(holds) = outcome? { Ok(holds) } else { Err(Stop::NO_OVERLOAD) }
}

/// `||` and `&&` over any number of tests. A test that settles the outcome does so even after one that failed, and
/// one that is unknown might have settled it.
fn settle<'a>(settled_by: bool, tests: impl Iterator<Item = Result<bool, Stop>>) -> Outcome<'a> {
    let mut outcome = Ok(Value::Bool(!settled_by));
    for test in tests {
        match test {
            Ok(value) if value == settled_by => return Ok(Value::Bool(value)),
            Ok(_) => {}
            Err(stop @ (Stop::TooCostly | Stop::Exhausted)) => return Err(stop),
            Err(stop) if outcome.is_ok() || !stop.is_certain() => outcome = Err(stop),
            Err(_) => {}
        }
    }
    outcome
}
