//! What a webhook asks of your code, and what that answers.

use crate::request::Request;

/// Why a validator could not decide. The client is shown its text, so keep secrets out of it.
pub type ValidationError = Box<dyn std::error::Error + Send + Sync>;

/// Decides on the requests for a kind. Any function of the same signature as [`validate`](Self::validate) is one.
///
/// It is called on many threads at once, and it may block.
pub trait Validator: Send + Sync + 'static {
    /// An error or a panic denies the request with code 500, even where the webhook's `failurePolicy` is `Ignore`.
    fn validate(&self, request: &Request<'_>) -> Result<Decision, ValidationError>;
}

impl<F> Validator for F
where
    F: Fn(&Request<'_>) -> Result<Decision, ValidationError> + Send + Sync + 'static,
{
    fn validate(&self, request: &Request<'_>) -> Result<Decision, ValidationError> {
        self(request)
    }
}

/// A validator's answer.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Decision {
    denial: Option<String>,
    warnings: Vec<String>,
}

impl Decision {
    /// Lets the request through.
    pub fn allow() -> Decision {
        Decision { denial: None, warnings: Vec::new() }
    }

    /// Refuses the request with code 403, and shows the client `reason`.
    pub fn deny(reason: impl Into<String>) -> Decision {
        Decision { denial: Some(reason.into()), warnings: Vec::new() }
    }

    /// Adds a warning, which the client is shown whether the request is allowed or denied.
    pub fn warn(mut self, warning: impl Into<String>) -> Decision {
        self.warnings.push(warning.into());
        self
    }

    /// Whether the request is let through.
    pub fn is_allowed(&self) -> bool {
        self.denial.is_none()
    }

    /// Why the request is refused, if it is.
    pub fn reason(&self) -> Option<&str> {
        self.denial.as_deref()
    }

    /// The warnings, in the order in which they were added.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
