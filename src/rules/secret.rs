//! Checks of encrypted Secrets that need no key.

use super::Context;
use crate::document::{Document, Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::sealed::message::{Flaw, Message};

/// The annotation that names a Secret's injector.
pub(crate) const INJECT: &str = "ksp/inject";
/// What [`INJECT`] says of a Secret whose values are OpenPGP messages.
pub(crate) const GPG: &str = "gpg";
/// What [`INJECT`] says once the values are the real ones.
pub(crate) const DONE: &str = "done";
/// The annotation in which `kubectl apply` keeps a copy of the whole manifest.
pub(crate) const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// The maps that hold a Secret's values. The later one wins a clash.
pub(crate) const SECTIONS: [&str; 2] = ["data", "stringData"];

pub(crate) const SECRET: Scaffold = Scaffold { place: "a Secret", template: "apiVersion: v1\nkind: Secret\n$\n" };

/// A Secret for the rules' examples. Its value has the shape of a message, and no key opens it.
macro_rules! example {
    ($annotations:literal) => {
        concat!(
            "metadata:\n  name: db\n",
            $annotations,
            "data:\n  password: wV4DAQIDBAUGBwgSAQdAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAwAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA",
            "0jEBAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
        )
    };
}
pub(crate) use example;
pub(crate) const ENCRYPTED_EXAMPLE: &str = example!("  annotations: {ksp/inject: gpg}\n");

rules! {
    /// A Secret that is marked `ksp/inject: gpg` has a value that is not encrypted.
    ///
    /// Whoever can read the repository can read the value, and `ksp render` refuses the Secret. `ksp gpg encrypt`
    /// encrypts it and leaves the other values as they are. If it has been pushed, change it too.
    NOT_ENCRYPTED = Error "secret/not-encrypted" in SECRET,
        bad: "metadata:\n  name: db\n  annotations: {ksp/inject: gpg}\nstringData:\n  password: example-only",
        good: ENCRYPTED_EXAMPLE;

    /// An encrypted value is not one whole OpenPGP message, so nobody can decrypt it.
    ///
    /// It was cut short in copying, or mangled in a merge. Without a key only the message's framing can be checked:
    /// a changed character inside it is found when it is decrypted.
    DAMAGED = Error "secret/damaged" in SECRET,
        bad: "metadata:\n  name: db\n  annotations: {ksp/inject: gpg}\ndata:\n  password: wV4DAQIDBAUGBwgSAQdAAAAA",
        good: ENCRYPTED_EXAMPLE;

    /// A Secret holds ciphertext and lacks the annotation `ksp/inject: gpg`.
    ///
    /// Nothing would decrypt it, and pods would get the ciphertext as their password. In a Secret that is marked
    /// `done` this is a warning, since a decrypted value may itself be an OpenPGP message.
    UNMARKED = Error "secret/unmarked" in SECRET, bad: example!(""), good: ENCRYPTED_EXAMPLE;

    /// The annotation `ksp/inject` names an injector that ksp does not have.
    ///
    /// The values are not judged, and `ksp render` refuses the Secret. A program that is built on the ksp library
    /// may bring injectors of its own.
    UNKNOWN_INJECTOR = Unchecked "secret/unknown-injector" in SECRET,
        bad: example!("  annotations: {ksp/inject: pgp}\n"),
        good: ENCRYPTED_EXAMPLE;
}

/// The Secret's [`INJECT`] annotation.
pub(crate) fn marker(secret: &Document) -> Node<'_> {
    secret.root().dig("metadata.annotations").get(INJECT)
}

/// Whether a Secret's values are still to be injected, which makes them opaque to every other rule.
pub(crate) fn is_sealed(secret: &Document) -> bool {
    names_an_injector(marker(secret).str())
}

/// Whether this text of [`INJECT`] asks for anything to be done.
pub(crate) fn names_an_injector(marker: &str) -> bool {
    !matches!(marker, "" | DONE)
}

/// The keys and values of both sections. A null is no value: it hides nothing, and in a patch it removes the key.
pub(crate) fn values(secret: Node<'_>) -> impl Iterator<Item = (&str, Node<'_>)> {
    SECTIONS.into_iter().flat_map(move |section| secret.get(section).entries()).filter(|(_, value)| value.is_set())
}

/// Checks a decoded Secret, whose `stringData` is not yet merged into `data`.
pub(crate) fn check(cx: &mut Context, secret: &Document) {
    let marker = marker(secret);
    match marker.str() {
        GPG => check_sealed(cx, secret),
        "" | DONE => check_open(cx, secret),
        other => {
            cx.report(&UNKNOWN_INJECTOR, marker, format!("ksp has no injector {}", quoted(other)))
                .help("write `ksp/inject: gpg` if the values are encrypted with GPG");
        }
    }
}

fn check_sealed(cx: &mut Context, secret: &Document) {
    // Decoding has turned a null into an empty string that stands nowhere in the file.
    let was_null = |value: Node| value.str().is_empty() && value.span().is_none();
    for (key, value) in values(secret.root()).filter(|(_, value)| !was_null(*value)) {
        let Err(flaw) = Message::read(value.str().as_bytes()) else { continue };
        let (rule, help) = match flaw {
            Flaw::Plain => (&NOT_ENCRYPTED, "run `ksp gpg encrypt` on the file that holds it"),
            _ => (&DAMAGED, "restore the value from git's history, or give it anew with `ksp gpg set`"),
        };
        cx.report(rule, value, format!("the value of {} {flaw}", quoted(key))).help(help);
    }
}

fn check_open(cx: &mut Context, secret: &Document) {
    let Some((key, value)) = values(secret.root()).find(|(_, value)| is_ciphertext(value.str().as_bytes())) else {
        return;
    };
    let message = format!("the value of {} is encrypted, but the Secret is not marked to be decrypted", quoted(key));
    let finding = cx.report(&UNMARKED, value, message).help("give the Secret the annotation `ksp/inject: gpg`");
    if marker(secret).str() == DONE {
        finding.warning();
    }
}

/// Whether a stored value is an encrypted message, whole or not.
pub(crate) fn is_ciphertext(stored: &[u8]) -> bool {
    !matches!(Message::read(stored), Err(Flaw::Plain))
}

/// The encrypted values that stand anywhere in a text, whatever its format. Of armor, it finds only the first block.
#[cfg(feature = "ksp")]
pub(crate) fn ciphertexts(text: &str) -> impl Iterator<Item = &str> {
    use std::sync::LazyLock;

    /// A whole message is longer, but tools wrap base64 at 64 digits or more.
    static BASE64: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new("[A-Za-z0-9+/]{64,}={0,2}").expect("the pattern is valid"));
    let armor = text.find("-----BEGIN PGP MESSAGE").map(|start| &text[start..]);
    BASE64.find_iter(text).map(|word| word.as_str()).chain(armor).filter(|word| is_ciphertext(word.as_bytes()))
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    RULES.to_vec()
}
