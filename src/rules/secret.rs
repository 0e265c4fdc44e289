//! Checks of encrypted Secrets that need no key.

use super::kit::Context;
use crate::document::{Document, Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::sealed::marker::{DONE, SECTIONS, marker, values};
use crate::sealed::message::Message;
use crate::sealed::search::{Ciphertext, Found, stray_ciphertext};
use crate::sealed::{Flaw, Scheme};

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
    /// A Secret that is marked `ksp/inject: gpg` or `age` has a value that is not encrypted.
    ///
    /// Whoever can read the repository can read the value, and `ksp render` refuses the Secret. `ksp encrypt`
    /// encrypts it and leaves the other values as they are. If it has been pushed, change it too.
    NOT_ENCRYPTED = Error "secret/not-encrypted" at Secrets in SECRET,
        bad: "metadata:\n  name: db\n  annotations: {ksp/inject: gpg}\nstringData:\n  password: example-only",
        good: ENCRYPTED_EXAMPLE;

    /// An encrypted value is not one whole OpenPGP message or age file, so nobody can decrypt it.
    ///
    /// It was cut short in copying, or mangled in a merge. Without a key only the message's framing can be checked:
    /// a changed character inside it is found when it is decrypted.
    DAMAGED = Error "secret/damaged" at Secrets in SECRET,
        bad: "metadata:\n  name: db\n  annotations: {ksp/inject: gpg}\ndata:\n  password: wV4DAQIDBAUGBwgSAQdAAAAA",
        good: ENCRYPTED_EXAMPLE;

    /// An object holds ciphertext that nothing will decrypt, so pods would get it as their password.
    ///
    /// Only the whole values of a Secret with the annotation `ksp/inject` are decrypted: not a part of a longer value,
    /// and nothing in another kind of object. In a Secret that is marked `done` this is a warning, since a decrypted
    /// value may itself be an encrypted message. An object that is meant to carry ciphertext says so with the
    /// annotation `ksp/allow-ciphertext: "true"`.
    UNMARKED = Error "secret/unmarked" at Secrets in SECRET, bad: example!(""), good: ENCRYPTED_EXAMPLE;

    /// The annotation `ksp/inject` names an injector that ksp does not have.
    ///
    /// The values are not judged, and `ksp render` refuses the Secret. A program that is built on the ksp library
    /// may bring injectors of its own.
    UNKNOWN_INJECTOR = Unchecked "secret/unknown-injector" at Secrets in SECRET,
        bad: example!("  annotations: {ksp/inject: pgp}\n"),
        good: ENCRYPTED_EXAMPLE;
}

/// Checks a decoded Secret, whose `stringData` is not yet merged into `data`.
pub(crate) fn check(cx: &mut Context, secret: &Document) {
    let marker = marker(secret);
    match marker.str() {
        known if Scheme::from_marker(known).is_some() => check_sealed(cx, secret),
        "" | DONE => check_open(cx, secret),
        other => {
            cx.report(&UNKNOWN_INJECTOR, marker, format!("ksp has no injector {}", quoted(other)))
                .help("write `ksp/inject: gpg` or `ksp/inject: age`");
        }
    }
}

fn check_sealed(cx: &mut Context, secret: &Document) {
    // Decoding has turned a null into an empty string that stands nowhere in the file.
    let was_null = |value: Node| value.str().is_empty() && value.span().is_none();
    for (key, value) in values(secret.root()).filter(|(_, value)| !was_null(*value)) {
        let Err(flaw) = Message::read(value.str().as_bytes()) else { continue };
        let (rule, help) = match flaw {
            Flaw::Plain => (&NOT_ENCRYPTED, "run `ksp encrypt` on the file that holds it"),
            _ => (&DAMAGED, "restore the value from git's history, or give it anew with `ksp set`"),
        };
        cx.report(rule, value, format!("the value of {} {flaw}", quoted(key))).help(help);
    }
}

fn check_open(cx: &mut Context, secret: &Document) {
    // What sops has encrypted may well be decrypted on its way, as Flux does.
    let Some(Found { node, ciphertext: Ciphertext::Ours { is_armored, .. } }) = stray_ciphertext(secret.root()) else {
        return;
    };
    let key = quoted(node.key());
    let is_value = node.parent().is_some_and(|section| SECTIONS.contains(&section.key()));
    let whole = Message::read(node.str().as_bytes());
    let is_whole = is_value && !matches!(whole, Err(Flaw::Plain));
    let finding = if is_whole {
        cx.report(
            &UNMARKED,
            node,
            format!("the value of {key} is encrypted, but the Secret is not marked to be decrypted"),
        )
        .help("give the Secret the annotation `ksp/inject: gpg`, or `age` for age")
    } else {
        cx.report(&UNMARKED, node, format!("{key} has ciphertext inside it, which nothing will decrypt"))
            .help("only a Secret's whole values are decrypted, so encrypt the whole value")
    };
    if marker(secret).str() == DONE || is_armored && !is_whole {
        finding.warning();
    }
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    RULES.to_vec()
}
