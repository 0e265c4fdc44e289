//! The ways in which an evaluation can end without a value.

use std::borrow::Cow;

/// Why an expression has no value. No text in here comes from a document, which may be a Secret.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    /// The server meets the same error.
    Error(Cow<'static, str>),
    /// The server cancels the expression for its cost.
    TooCostly,
    /// It depends on something that is not known here. The text completes "because ...".
    Unknown(&'static str),
    /// One of our own limits is reached.
    Exhausted,
}

impl Stop {
    pub(super) const OVERFLOW: Stop = Stop::error("a number or a time overflows");
    pub(super) const NO_OVERLOAD: Stop = Stop::error("an operator or function got a value of the wrong type");
    pub const PATTERN_TOO_LARGE: Stop = Stop::Unknown("a regular expression is larger than ksplint compiles");
    pub const PERHAPS_ADDED: Stop =
        Stop::Unknown("it needs a field that the manifest lacks, and that most clusters add");
    pub const UNSUPPORTED: Stop = Stop::Unknown("it uses a part of CEL that ksplint does not implement");

    pub(super) const fn error(message: &'static str) -> Stop {
        Stop::Error(Cow::Borrowed(message))
    }

    /// Whether the server's evaluation surely fails too.
    pub fn is_certain(&self) -> bool {
        matches!(self, Stop::Error(_) | Stop::TooCostly)
    }

    /// Completes "because ...".
    pub fn reason(&self) -> &str {
        match self {
            Stop::Error(message) => message,
            Stop::TooCostly => "it costs more than the API server allows one expression",
            Stop::Unknown(reason) => reason,
            Stop::Exhausted => "it goes past ksplint's limits on work and depth",
        }
    }
}
