//! From the tokens of a CEL expression to its tree.

use super::lexer::{Token, tokens};
use super::macros::Macro;
use super::names::{begins_type_name, is_reserved};
use super::syntax::{Access, Element, Expr, Form, Invalid, Literal, Loop, LoopKind, Tree};

/// The server's own limit, in characters.
const LONGEST: usize = 100_000;
/// Each level of brackets takes several of the parser's frames.
const MOST_BRACKETS: usize = 50;
/// Binary operators by rising precedence, above `||` and `&&`.
const OPERATORS: [&[&str]; 3] = [&["==", "!=", "<", "<=", ">", ">=", "in"], &["+", "-"], &["*", "/", "%"]];
/// Names that qualify a function, as in `sets.contains(a, b)`.
const NAMESPACES: [&str; 7] = ["optional", "sets", "strings", "ip", "format", "lists", "jsonpatch"];

/// The variable in which the server gathers the result of a macro.
const ACCUMULATOR: &str = "__result__";

pub(super) fn parse(source: &str) -> Result<Tree, Invalid> {
    if source.len() > LONGEST && source.chars().count() > LONGEST {
        return Err(Invalid::new(0, format!("it is longer than {LONGEST} characters")));
    }
    let mut parser = Parser { tokens: tokens(source)?, next: 0, locals: Vec::new(), ids: 0, depth: 0 };
    let root = parser.expression()?;
    let escape_at = parser.tokens.iter().find(|(_, token)| matches!(token, Token::Escaped(_))).map(|&(at, _)| at);
    match parser.peek(0) {
        Token::End => Ok(Tree { root, node_count: parser.ids, escape_at }),
        _ => Err(parser.expected("an operator or the end")),
    }
}

struct Parser<'a> {
    tokens: Vec<(usize, Token<'a>)>,
    next: usize,
    /// The variables of the loops around the current token.
    locals: Vec<&'a str>,
    /// How many nodes there are so far.
    ids: usize,
    depth: usize,
}

type Parsed<T = Expr> = Result<T, Invalid>;

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> &Token<'a> {
        self.tokens.get(self.next + ahead).map_or(&Token::End, |(_, token)| token)
    }

    fn at(&self) -> usize {
        self.tokens[self.next.min(self.tokens.len() - 1)].0
    }

    fn sees(&self, ahead: usize, sign: &str) -> bool {
        matches!(self.peek(ahead), Token::Sign(seen) if *seen == sign)
    }

    fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.sees(0, sign);
        self.next += usize::from(is_there);
        is_there
    }

    fn expected(&self, what: &str) -> Invalid {
        Invalid::new(self.at(), format!("expected {what}"))
    }

    fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    fn name(&mut self) -> Parsed<&'a str> {
        match *self.peek(0) {
            Token::Name(name) if !matches!(name, "true" | "false" | "null") => {
                self.next += 1;
                Ok(name)
            }
            _ => Err(self.expected("a name")),
        }
    }

    fn field_name(&mut self) -> Parsed<&'a str> {
        let Token::Escaped(name) = *self.peek(0) else { return self.name() };
        self.next += 1;
        if self.sees(0, "(") {
            Err(self.expected("no call, since only a field's name can stand in backticks"))
        } else {
            Ok(name)
        }
    }

    fn node(&mut self, at: usize, form: Form) -> Parsed {
        self.ids += 1;
        Expr::new(self.ids - 1, at, form)
    }

    fn call(&mut self, at: usize, name: &str, is_method: bool, arguments: Vec<Expr>) -> Parsed {
        self.node(at, Form::Call { name: name.into(), is_method, arguments })
    }

    fn expression(&mut self) -> Parsed {
        self.depth += 1;
        if self.depth > MOST_BRACKETS {
            return Err(Invalid::too_deep());
        }
        let mut expression = self.logic(true)?;
        let at = self.at();
        if self.eat("?") {
            let then = self.logic(true)?;
            self.expect(":")?;
            let otherwise = self.expression()?;
            expression = self.node(at, Form::Conditional(Box::new([expression, then, otherwise])))?;
        }
        self.depth -= 1;
        Ok(expression)
    }

    /// Reads a chain of `||` if `settled_by` is true, and else one of `&&`.
    fn logic(&mut self, settled_by: bool) -> Parsed {
        let (at, mut operands) = (self.at(), Vec::new());
        while operands.is_empty() || self.eat(if settled_by { "||" } else { "&&" }) {
            operands.push(if settled_by { self.logic(false)? } else { self.binary(0)? });
        }
        if operands.len() == 1 { Ok(operands.remove(0)) } else { self.node(at, Form::Logic { settled_by, operands }) }
    }

    /// Reads the operators of precedence `lowest` and above.
    fn binary(&mut self, lowest: usize) -> Parsed {
        let mut left = self.unary()?;
        while let Token::Sign(sign) = *self.peek(0)
            && let Some(level) = (lowest..OPERATORS.len()).find(|&level| OPERATORS[level].contains(&sign))
        {
            let at = self.at();
            self.next += 1;
            let right = self.binary(level + 1)?;
            left = self.call(at, sign, false, vec![left, right])?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed {
        let (at, sign) = (self.at(), if self.sees(0, "!") { "!" } else { "-" });
        let mut is_odd = false;
        while !self.sees_negative_number() && self.eat(sign) {
            is_odd = !is_odd;
        }
        let mut operand = self.primary()?;
        while self.sees(0, ".") || self.sees(0, "[") {
            operand = self.suffix(operand)?;
        }
        if is_odd { self.call(at, sign, false, vec![operand]) } else { Ok(operand) }
    }

    fn sees_negative_number(&self) -> bool {
        self.sees(0, "-") && matches!(self.peek(1), Token::Int(_) | Token::Double(_))
    }

    fn suffix(&mut self, operand: Expr) -> Parsed {
        let (at, is_index) = (self.at(), self.sees(0, "["));
        self.next += 1;
        let access = if self.eat("?") { Access::Optional } else { Access::Plain };
        if is_index {
            let index = self.expression()?;
            self.expect("]")?;
            return self.node(at, Form::Index(Box::new(operand), Box::new(index), access));
        }
        let (at, name) = (self.at(), self.field_name()?);
        if access == Access::Plain && self.eat("(") {
            return self.method(at, name, operand);
        }
        if let Form::Global(start) = &operand.form
            && begins_type_name(start)
            && let longer = format!("{start}.{name}")
            && begins_type_name(&longer)
        {
            return self.node(operand.at, Form::Global(longer.into()));
        }
        self.node(at, Form::Select(Box::new(operand), name.into(), access))
    }

    fn method(&mut self, at: usize, name: &str, receiver: Expr) -> Parsed {
        if let Some(form) = Macro::named(name, self.count_arguments()) {
            return self.each(at, form, receiver);
        }
        let mut arguments = self.arguments()?;
        match &receiver.form {
            Form::Global(space) if NAMESPACES.contains(&&**space) => {
                self.call(receiver.at, &format!("{space}.{name}"), false, arguments)
            }
            _ => {
                arguments.insert(0, receiver);
                self.call(at, name, true, arguments)
            }
        }
    }

    /// Looks ahead to the `)`, since the number of arguments tells which of them are variables.
    fn count_arguments(&self) -> usize {
        let (mut depth, mut count) = (0, 1);
        for (_, token) in &self.tokens[self.next..] {
            match token {
                Token::Sign("(" | "[" | "{") => depth += 1,
                Token::Sign(")" | "]" | "}") if depth == 0 => break,
                Token::Sign(")" | "]" | "}") => depth -= 1,
                Token::Sign(",") if depth == 0 => count += 1,
                _ => {}
            }
        }
        count
    }

    fn each(&mut self, at: usize, Macro { kind, variables, has_filter }: Macro, range: Expr) -> Parsed {
        let outer = self.locals.len();
        for _ in 0..variables {
            let (at, name) = (self.at(), self.name()?);
            let is_taken =
                name == ACCUMULATOR && !matches!(kind, LoopKind::OptMap | LoopKind::OptFlatMap | LoopKind::SortBy);
            if is_reserved(name) || is_taken || self.locals[outer..].contains(&name) {
                return Err(Invalid::new(at, format!("`{name}` cannot name this variable")));
            }
            self.locals.push(name);
            self.expect(",")?;
        }
        let mut filter = None;
        if has_filter {
            filter = Some(self.expression()?);
            self.expect(",")?;
        }
        let body = self.expression()?;
        self.expect(")")?;
        self.locals.truncate(outer);
        self.node(at, Form::Loop(Box::new(Loop { kind, range, binds_two: variables == 2, filter, body })))
    }

    fn arguments(&mut self) -> Parsed<Vec<Expr>> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return Err(self.expected("`,` or `)`"));
            }
            arguments.push(self.expression()?);
        }
        Ok(arguments)
    }

    fn primary(&mut self) -> Parsed {
        let at = self.at();
        if let Some(literal) = self.literal()? {
            return self.node(at, Form::Literal(literal));
        }
        if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        if self.sees(0, "[") || self.sees(0, "{") {
            return self.collection(at);
        }
        self.eat(".");
        if let Some(name) = self.struct_name() {
            return self.fields(at, name);
        }
        let name = self.name().map_err(|_| self.expected("a value"))?;
        if is_reserved(name) {
            return Err(Invalid::new(at, format!("`{name}` is a reserved word")));
        }
        if !self.eat("(") {
            let local = self.locals.iter().rposition(|local| *local == name);
            return self.node(at, local.map_or_else(|| Form::Global(name.into()), Form::Local));
        }
        let mut arguments = self.arguments()?;
        if name != "has" || arguments.len() != 1 {
            return self.call(at, name, false, arguments);
        }
        let mut tested = arguments.remove(0);
        let Form::Select(_, _, access @ Access::Plain) = &mut tested.form else {
            return Err(Invalid::new(at, "`has` takes a field, as in `has(a.b)`; test a map's key with `'b' in a`"));
        };
        *access = Access::Test;
        Ok(tested)
    }

    /// Reads a dotted name and a `{`, if those come next.
    fn struct_name(&mut self) -> Option<String> {
        let mut parts = Vec::new();
        while let Token::Name(part) = *self.peek(2 * parts.len()) {
            parts.push(part);
            if self.sees(2 * parts.len() - 1, "{") {
                self.next += 2 * parts.len();
                return Some(parts.join("."));
            }
            if !self.sees(2 * parts.len() - 1, ".") {
                break;
            }
        }
        None
    }

    fn fields(&mut self, at: usize, name: String) -> Parsed {
        let mut fields = Vec::new();
        while !self.sees(0, "}") {
            let (is_optional, field) = (self.eat("?"), self.field_name()?);
            self.expect(":")?;
            fields.push((field.into(), Element { value: self.expression()?, is_optional }));
            if !self.eat(",") {
                break;
            }
        }
        self.expect("}")?;
        self.node(at, Form::Struct(name.into(), fields))
    }

    fn literal(&mut self) -> Parsed<Option<Literal>> {
        let is_negative = self.sees_negative_number();
        let literal = match self.peek(usize::from(is_negative)) {
            Token::Name("null") => Literal::Null,
            Token::Name(word @ ("true" | "false")) => Literal::Bool(*word == "true"),
            &Token::Int(number) => {
                let number = i64::try_from(i128::from(number) * if is_negative { -1 } else { 1 });
                Literal::Int(number.map_err(|_| Invalid::new(self.at(), "this number is too large"))?)
            }
            &Token::Uint(number) => Literal::Uint(number),
            &Token::Double(number) => Literal::Double(if is_negative { -number } else { number }),
            Token::Str(text) => Literal::Str(text.clone()),
            Token::Bytes(bytes) => Literal::Bytes(bytes.clone()),
            _ => return Ok(None),
        };
        self.next += 1 + usize::from(is_negative);
        Ok(Some(literal))
    }

    fn collection(&mut self, at: usize) -> Parsed {
        let close = if self.sees(0, "[") { "]" } else { "}" };
        self.next += 1;
        let (mut items, mut entries) = (Vec::new(), Vec::new());
        while !self.sees(0, close) && !self.sees(0, ",") {
            let (is_optional, first) = (self.eat("?"), self.expression()?);
            if close == "]" {
                items.push(Element { value: first, is_optional });
            } else {
                self.expect(":")?;
                entries.push((first, Element { value: self.expression()?, is_optional }));
            }
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close)?;
        self.node(at, if close == "]" { Form::List(items) } else { Form::Map(entries) })
    }
}
