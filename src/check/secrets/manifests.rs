//! The checks of a Secret manifest, or a patch for one, as it stands in its file.

use std::ops::Range;
use std::path::Path;

use super::context::Context;
use super::policy::Policy;
use super::public::is_public;
use super::rules::{ENCRYPT_IT, Fault, PLAINTEXT, RECIPIENTS, unknown_recipients};
use super::values::{self, ALLOW_A_DUMMY, Value, added};
use crate::document::{Document, Span, quoted};
use crate::files::{FolderTraits, Source};
use crate::sealed::marker::{DONE, LAST_APPLIED, is_sealed, marker};
use crate::sealed::message::Message;
use crate::sealed::{Scheme, comments, sops};

pub(super) fn check(
    cx: &Context,
    source: &Source,
    folder: &FolderTraits,
    range: Range<usize>,
    secret: &Document,
) -> Vec<Fault> {
    if !secret.is_secret() || sops::has_metadata(secret.root()) {
        return Vec::new();
    }
    // What comes through a pipe is in no repository. It may well be the output of `ksp render`.
    let is_file = !source.is_stdin() && !crate::files::is_shell_pipe(&source.name);
    let policy =
        match is_file.then(|| cx.policies.of_walked(&source.origin, folder.same_settings_as.as_deref())).transpose() {
            Ok(policy) => policy.unwrap_or_default(),
            Err(error) => return vec![unknown_recipients(Span::new(range.start, range.start), &error.to_string())],
        };
    let mut faults = Vec::from_iter(match marker(secret).str() {
        DONE if !is_file => None,
        _ if is_sealed(secret) => plain_copy(secret),
        _ => plain_values(cx, &source.origin, secret, &policy),
    });
    if Scheme::from_marker(marker(secret).str()).is_some() || !policy.recipients.is_empty() {
        faults.extend(comments::exposed_by_secret(&source.text, range, secret.root()).into_iter().map(Fault::from));
    }
    let readers =
        values::of_secret(secret.root()).filter(|_| !policy.recipients.is_empty()).filter_map(|(node, value)| {
            let readers = Message::read(&value.content).ok()?.recipients;
            Some((node, format!("the value of {}", quoted(&value.key)), readers))
        });
    faults.extend(
        cx.other_readers(&policy, readers, |node, message, help| Fault::on_key(&RECIPIENTS, node, message, help)),
    );
    faults
}

fn plain_values(cx: &Context, path: &Path, secret: &Document, policy: &Policy) -> Option<Fault> {
    let is_meant_to_be_encrypted = marker(secret).str() == DONE || !policy.recipients.is_empty();
    let counts = |value: &Value| value.is_readable() && (is_meant_to_be_encrypted || !is_public(secret, value));
    let readable: Vec<_> = values::of_secret(secret.root()).filter(|(_, value)| counts(value)).collect();
    let section = readable.first()?.0.parent()?;
    let on_all = |message| Fault::on_key(&PLAINTEXT, section, message, ENCRYPT_IT).standing_for(readable.len());
    Some(if marker(secret).str() == DONE {
        on_all("this Secret has been decrypted, and its values can be read").error_if(true)
    } else if !policy.recipients.is_empty() {
        on_all("this Secret is not encrypted, though .ksp.yaml gives recipients for it").error_if(true)
    } else if let Some((node, value)) = readable.iter().find(|(_, value)| cx.is_new(path, value)) {
        Fault::on_key(&PLAINTEXT, *node, added(value), ALLOW_A_DUMMY).error_if(true)
    } else {
        on_all("this Secret is not encrypted")
    })
}

fn plain_copy(secret: &Document) -> Option<Fault> {
    let annotation = secret.root().dig("metadata.annotations").find(LAST_APPLIED)?;
    let copy = Document::from_json(&serde_json::from_str(annotation.str()).ok()?);
    let readable = values::of_secret(copy.root()).filter(|(_, value)| value.is_readable()).count();
    let help = "remove it, as `ksp encrypt` does; if it has been pushed, change the values too";
    let fault = Fault::on_key(&PLAINTEXT, annotation, "this annotation holds the Secret's values unencrypted", help);
    (readable > 0).then(|| fault.standing_for(readable).error_if(true))
}
