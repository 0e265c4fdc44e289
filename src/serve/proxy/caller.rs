//! Which program has sent a request, as far as its headers tell.

use http::HeaderMap;
use http::header::USER_AGENT;

/// With this set to `false`, kubectl up to 1.34 does not name its command.
pub(super) const COMMAND_HEADERS: &str = "KUBECTL_COMMAND_HEADERS";

#[derive(Debug, PartialEq)]
pub(super) enum Caller {
    /// `kubectl apply` or `kubectl diff`.
    Apply,
    /// `kubectl replace`, with the id that all requests of one run share.
    Replace {
        session: String,
    },
    /// A kubectl that has been told not to name its command.
    UnnamedKubectl,
    Helm,
    Other,
}

impl Caller {
    pub fn of(headers: &HeaderMap) -> Caller {
        let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
        let agent = header(USER_AGENT.as_str());
        // The first word is the program's name, which differs where kubectl is built into another.
        match header("kubectl-command").rsplit(' ').next().unwrap_or_default() {
            "apply" | "diff" => Caller::Apply,
            "replace" => Caller::Replace { session: header("kubectl-session").to_owned() },
            "" if agent.starts_with("kubectl/") => Caller::UnnamedKubectl,
            "" if agent.to_ascii_lowercase().starts_with("helm/") => Caller::Helm,
            _ => Caller::Other,
        }
    }
}
