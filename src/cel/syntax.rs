//! The tree of a CEL expression.

/// The greatest height of a tree, and the deepest nesting of a value. The server's limit is 250. This one keeps every
/// walk far from the end of a thread's stack.
pub(super) const DEEPEST: usize = 100;

/// Why an expression does not compile.
#[derive(Clone, Debug)]
pub(crate) struct Invalid {
    /// The offset in the expression.
    pub at: usize,
    pub message: String,
    /// False where one of our own limits is the cause, so that the server may well accept the expression.
    pub is_certain: bool,
}

impl Invalid {
    pub(super) fn new(at: usize, message: impl Into<String>) -> Invalid {
        Invalid { at, message: message.into(), is_certain: true }
    }

    pub(super) fn too_deep() -> Invalid {
        Invalid { is_certain: false, ..Invalid::new(0, "it is nested too deeply") }
    }
}

#[derive(Debug)]
pub(super) struct Tree {
    pub root: Expr,
    /// How many ids its nodes use.
    pub node_count: usize,
    /// The offset of the first name in backticks.
    pub escape_at: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Expr {
    /// Numbers the nodes of one expression from 0.
    pub id: usize,
    /// The offset in the source.
    pub at: usize,
    height: usize,
    pub form: Form,
}

#[derive(Debug)]
pub(super) enum Form {
    Literal(Literal),
    /// A variable that the expression is given, or the name of a type.
    Global(Box<str>),
    /// The variable of a loop, counted from the outermost.
    Local(usize),
    Select(Box<Expr>, Box<str>, Access),
    Index(Box<Expr>, Box<Expr>, Access),
    /// `||`, which a true operand settles, or `&&`, which a false one does.
    Logic {
        settled_by: bool,
        operands: Vec<Expr>,
    },
    Conditional(Box<[Expr; 3]>),
    /// A function or an operator. The receiver of a method is its first argument.
    Call {
        name: Box<str>,
        is_method: bool,
        arguments: Vec<Expr>,
    },
    List(Vec<Element>),
    Map(Vec<(Expr, Element)>),
    /// An object of a named type, such as `Object.spec{replicas: 3}`, which only a mutation can make.
    Struct(Box<str>, Vec<(Box<str>, Element)>),
    Loop(Box<Loop>),
}

#[derive(Debug, PartialEq)]
pub(super) enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Str(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Plain,
    /// `a.?b` or `a[?b]`.
    Optional,
    /// `has(a.b)`.
    Test,
}

/// An item of a list or a value of a map. After a `?` it is an optional, which is left out if it is empty.
#[derive(Debug)]
pub(super) struct Element {
    pub value: Expr,
    pub is_optional: bool,
}

/// A macro that binds variables, such as `range.map(x, filter, body)`.
#[derive(Debug)]
pub(super) struct Loop {
    pub kind: LoopKind,
    pub range: Expr,
    /// Whether it binds both the index or key, and the value.
    pub binds_two: bool,
    pub filter: Option<Expr>,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    Filter,
    Map,
    TransformMap,
    TransformMapEntry,
    SortBy,
    OptMap,
    OptFlatMap,
}

impl Expr {
    pub fn new(id: usize, at: usize, form: Form) -> Result<Expr, Invalid> {
        let mut node = Expr { id, at, height: 0, form };
        node.height = 1 + node.children().iter().map(|child| child.height).max().unwrap_or(0);
        if node.height > DEEPEST { Err(Invalid::too_deep()) } else { Ok(node) }
    }

    pub fn is_global(&self, name: &str) -> bool {
        matches!(&self.form, Form::Global(global) if **global == *name)
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Form::Literal(Literal::Str(text)) = &self.form { Some(text) } else { None }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &self.form {
            Form::Literal(_) | Form::Global(_) | Form::Local(_) => Vec::new(),
            Form::Select(operand, ..) => vec![operand],
            Form::Index(operand, index, _) => vec![operand, index],
            Form::Logic { operands: all, .. } | Form::Call { arguments: all, .. } => all.iter().collect(),
            Form::Conditional(parts) => parts.iter().collect(),
            Form::List(items) => items.iter().map(|item| &item.value).collect(),
            Form::Map(entries) => entries.iter().flat_map(|(key, entry)| [key, &entry.value]).collect(),
            Form::Struct(_, fields) => fields.iter().map(|(_, field)| &field.value).collect(),
            Form::Loop(each) => [&each.range].into_iter().chain(&each.filter).chain([&each.body]).collect(),
        }
    }

    pub fn mentions(&self, global: &str) -> bool {
        self.is_global(global) || self.children().into_iter().any(|child| child.mentions(global))
    }
}
