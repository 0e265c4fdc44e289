//! Which validator judges which kind, in generations that are replaced whole.

use std::collections::HashMap;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use arc_swap::ArcSwap;

use super::validator::{Decision, ValidationError, Validator};
use crate::request::Request;
use crate::sync::lock;

/// The validators that a webhook uses. Clones share them, so keep one to make changes from any thread.
#[derive(Clone, Debug, Default)]
pub struct Registry(Arc<ArcSwap<Generation>>);

/// A set of validators that come into service together, and leave it together.
#[derive(Default)]
pub struct Generation {
    by_kind: HashMap<String, Arc<dyn Validator>>,
    fallback: Option<Arc<dyn Validator>>,
    /// Shared with the copies that [`Registry::register`] makes, since those are still the same generation.
    retirement: Arc<Retirement>,
}

/// The text is not of the form `v1.Pod` or `apps/v1.Deployment`.
#[derive(Debug, thiserror::Error)]
#[error("{0:?} names no kind: write VERSION.Kind or GROUP/VERSION.Kind, as in v1.Pod or apps/v1.Deployment")]
pub struct InvalidKind(String);

impl Registry {
    /// A registry that starts with `generation`.
    pub fn new(generation: Generation) -> Registry {
        Registry(Arc::new(ArcSwap::from_pointee(generation)))
    }

    /// Adds a validator to the current generation, in place of any that `kind` had. See [`Generation::register`].
    pub fn register(&self, kind: &str, validator: impl Validator) -> Result<(), InvalidKind> {
        let (kind, validator) = (checked(kind)?, Arc::new(validator));
        self.0.rcu(|current| {
            let mut by_kind = current.by_kind.clone();
            by_kind.insert(kind.clone(), validator.clone());
            Generation { by_kind, fallback: current.fallback.clone(), retirement: current.retirement.clone() }
        });
        Ok(())
    }

    /// Puts `generation` in the place of the current one, at once. Requests that are being judged finish in the old.
    pub fn replace(&self, generation: Generation) {
        self.0.store(Arc::new(generation));
    }
}

/// Judges a request with the current generation, which also lets you test one without a server.
impl Validator for Registry {
    fn validate(&self, request: &Request<'_>) -> Result<Decision, ValidationError> {
        // This reference is what keeps a replaced generation from retiring.
        let generation = self.0.load_full();
        let kind = key(request.group, request.version, request.kind);
        match generation.by_kind.get(&kind).or(generation.fallback.as_ref()) {
            Some(validator) => validator.validate(request),
            None => Ok(Decision::deny(unregistered(request))),
        }
    }
}

impl Generation {
    /// A generation that denies everything.
    pub fn new() -> Generation {
        Generation::default()
    }

    /// Has `validator` judge `kind`, written as `v1.Pod` or `apps/v1.Deployment`, in place of any that did.
    pub fn register(&mut self, kind: &str, validator: impl Validator) -> Result<&mut Generation, InvalidKind> {
        self.by_kind.insert(checked(kind)?, Arc::new(validator));
        Ok(self)
    }

    /// Has `validator` judge the kinds that are not registered, which are otherwise denied.
    pub fn fallback(&mut self, validator: impl Validator) -> &mut Generation {
        self.fallback = Some(Arc::new(validator));
        self
    }

    /// Runs `callback` once, when this generation has been replaced or dropped and its last request has been judged.
    ///
    /// It runs on the thread that lets go last, which may be that request's, so keep it short.
    pub fn on_retire(&mut self, callback: impl FnOnce() + Send + 'static) -> &mut Generation {
        lock(&self.retirement.0).push(Box::new(callback));
        self
    }
}

impl fmt::Debug for Generation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Generation").field("kinds", &self.by_kind.keys()).finish_non_exhaustive()
    }
}

#[derive(Default)]
struct Retirement(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Drop for Retirement {
    fn drop(&mut self) {
        for callback in lock(&self.0).drain(..) {
            // The request that happened to end last is not to blame for a callback's panic.
            let _ = catch_unwind(AssertUnwindSafe(callback));
        }
    }
}

/// What a kind is registered as.
pub(super) fn key(group: &str, version: &str, kind: &str) -> String {
    [group, if group.is_empty() { "" } else { "/" }, version, ".", kind].concat()
}

pub(super) fn unregistered(request: &Request<'_>) -> String {
    format!("no validator is registered for {}", key(request.group, request.version, request.kind))
}

/// A mistyped key would never match, and with a fallback that allows, nobody would notice.
fn checked(key: &str) -> Result<String, InvalidKind> {
    let is_word = |text: &str| !text.is_empty() && text.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'-');
    let (group, rest) = key.split_once('/').map_or((None, key), |(group, rest)| (Some(group), rest));
    let is_valid = group.is_none_or(|group| group.split('.').all(is_word))
        && rest.split_once('.').is_some_and(|(version, kind)| is_word(version) && is_word(kind));
    if is_valid { Ok(key.to_owned()) } else { Err(InvalidKind(key.to_owned())) }
}
