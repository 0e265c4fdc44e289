//! Turning a Secret as it is stored in git into the Secret that the cluster shall get.

use std::collections::BTreeMap;
use std::error::Error;
use std::fmt;
use std::sync::Arc;

use crate::document::{Document, New, encode_base64, quoted};
use crate::sealed::marker::{DONE, INJECT, is_sealed, marker};

/// A source of a Secret's real values.
///
/// ```
/// use ksp::Document;
/// use ksp::secrets::{InjectError, Injector, Injectors};
/// use serde_json::json;
///
/// /// Takes each value of `stringData` as the name of an entry in a vault.
/// struct Vault;
///
/// impl Injector for Vault {
///     fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
///         let mut injected = secret.root().to_json();
///         for (key, entry) in secret.root().get("stringData").entries() {
///             injected["stringData"][key] = match entry.str() {
///                 "db/password" => json!("example-only"),
///                 _ => return Err(InjectError::new("is not in the vault").at_key(key)),
///             };
///         }
///         Ok(Document::from_json(&injected))
///     }
/// }
///
/// let stored = Document::from_json(&json!({
///     "apiVersion": "v1", "kind": "Secret",
///     "metadata": {"name": "db", "annotations": {"ksp/inject": "vault"}},
///     "stringData": {"password": "db/password"},
/// }));
/// let injected = Injectors::standard().with("vault", Vault).inject(&stored)?.expect("it names an injector");
/// assert_eq!(injected.root().dig("data.password").str(), "ZXhhbXBsZS1vbmx5");
/// # Ok::<(), InjectError>(())
/// ```
pub trait Injector: Send + Sync {
    /// Returns `secret` with its real values, in `data` or `stringData`. It may block, and it gives all or nothing.
    fn inject(&self, secret: &Document) -> Result<Document, InjectError>;
}

impl<T: Injector + ?Sized> Injector for Arc<T> {
    fn inject(&self, secret: &Document) -> Result<Document, InjectError> {
        T::inject(self, secret)
    }
}

/// Why a Secret's values could not be produced. It is shown to users, so it must not hold a value.
#[derive(Debug)]
pub struct InjectError {
    key: Option<String>,
    cause: Box<dyn Error + Send + Sync>,
}

impl InjectError {
    /// An error about the Secret as a whole.
    pub fn new(cause: impl Into<Box<dyn Error + Send + Sync>>) -> InjectError {
        InjectError { key: None, cause: cause.into() }
    }

    /// Makes this an error about one value. The cause's text then completes "the value of KEY ...".
    pub fn at_key(self, key: &str) -> InjectError {
        InjectError { key: Some(key.to_owned()), ..self }
    }

    /// The key whose value failed, if it was one value.
    pub fn key(&self) -> Option<&str> {
        self.key.as_deref()
    }

    /// What went wrong. Its text is a part of this error's.
    pub fn cause(&self) -> &(dyn Error + Send + Sync + 'static) {
        &*self.cause
    }

    pub(crate) fn cause_mut(&mut self) -> &mut (dyn Error + Send + Sync + 'static) {
        &mut *self.cause
    }
}

impl fmt::Display for InjectError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.key {
            Some(key) => write!(formatter, "the value of {} {}", quoted(key), self.cause),
            None => self.cause.fmt(formatter),
        }
    }
}

impl Error for InjectError {
    fn source(&self) -> Option<&(dyn Error + 'static)> {
        self.cause.source()
    }
}

/// Injectors by the name that `ksp/inject` gives. The default has none. Clones share them.
#[derive(Clone, Default)]
pub struct Injectors(BTreeMap<String, Arc<dyn Injector>>);

impl Injectors {
    /// Adds an injector, in place of any that had the name. The name `done` is never looked up.
    pub fn with(mut self, name: &str, injector: impl Injector + 'static) -> Injectors {
        self.0.insert(name.to_owned(), Arc::new(injector));
        self
    }

    /// Runs the injector that a Secret names. The result has all its values in `data`, and is marked `done`.
    ///
    /// Returns nothing for an object that needs no injector: another kind, a plain Secret, or one that is `done`.
    pub fn inject(&self, object: &Document) -> Result<Option<Document>, InjectError> {
        if !object.is_secret() || !is_sealed(object) {
            return Ok(None);
        }
        let name = marker(object).str();
        let injector = self.0.get(name).ok_or_else(|| {
            let known = self.0.keys().map(|name| quoted(name)).collect::<Vec<_>>().join(", ");
            InjectError::new(format!("`{INJECT}` names the unknown injector {} (known: {known})", quoted(name)))
        })?;
        let mut secret = injector.inject(object)?;
        move_string_data(&mut secret)?;
        let metadata = secret.set_default(secret.root_id(), "metadata", New::MAP);
        let annotations = secret.set_default(metadata, "annotations", New::MAP);
        secret.set(annotations, INJECT, DONE);
        Ok(Some(secret))
    }
}

impl fmt::Debug for Injectors {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_set().entries(self.0.keys()).finish()
    }
}

/// `kubectl apply` never removes a key that it sent as `stringData`, so everything is sent as `data`.
pub(super) fn move_string_data(secret: &mut Document) -> Result<(), InjectError> {
    let sections = ["data", "stringData"].map(|name| secret.root().get(name));
    if let Some(section) = sections.iter().find(|section| section.is_set() && !section.is_map()) {
        return Err(InjectError::new(format!("`{}` must be a map, not {}", section.key(), section.type_name())));
    }
    let mut moved = Vec::new();
    for (key, value) in sections[1].entries() {
        if value.is_set() && value.as_str().is_none() {
            return Err(InjectError::new(format!("must be a string, not {}", value.type_name())).at_key(key));
        }
        moved.push((key.to_owned(), encode_base64(value.str().as_bytes())));
    }
    let root = secret.root_id();
    for (key, value) in moved {
        let data = secret.set_default(root, "data", New::MAP);
        secret.set(data, &key, value.as_str());
    }
    secret.remove(root, "stringData");
    Ok(())
}
