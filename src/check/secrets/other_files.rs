//! The checks of files that hold secrets and no Kubernetes object: kustomizations, `.env` and values files, and others.

use super::context::Context;
use super::policy::{Policy, read_found};
use super::public::is_public_pem;
use super::rules::{ENCRYPT_IT, Fault, NO_VALUE, PLAINTEXT, RECIPIENTS, unknown_recipients};
use super::values::{self, ALLOW_A_DUMMY, Value, added, subject};
use crate::document::{Document, Node, Span};
use crate::files::Source;
use crate::rules::secret::DAMAGED;
use crate::sealed::format::Format;
use crate::sealed::marker::names_an_injector;
use crate::sealed::message::Message;
use crate::sealed::search::{Ciphertext, ciphertexts};
use crate::sealed::{Flaw, Scheme, comments, conflict, dotenv, generator, sops};

pub(super) fn check(cx: &Context, source: &Source) -> Vec<Fault> {
    let text = source.text.as_str();
    if source.is_stdin() || sops::find(text.as_bytes()).is_some() {
        return Vec::new();
    }
    let policy = match cx.policies.of(&source.origin) {
        Ok(policy) => policy,
        Err(error) => return vec![unknown_recipients(Span::default(), &error.to_string())],
    };
    let mut faults = Vec::new();
    if !policy.recipients.is_empty() && crate::files::has_manifest_extension(source.origin.as_os_str()) {
        faults.extend(comments::commented_out_secrets(text, 0).into_iter().map(Fault::from));
    }
    if policy.hints.is_kustomization {
        faults.extend(of_kustomization(cx, source, &policy));
    } else if policy.holds_secrets() || policy.hints.input.is_some() {
        match Format::of(&source.origin, text, &policy.hints) {
            Format::Manifests => return faults,
            format => faults.extend(of_values(cx, source, format, &policy)),
        }
    }
    if !policy.recipients.is_empty() && (policy.hints.is_kustomization || !crate::yaml::mentions_secret_kind(text)) {
        let found = ciphertexts(text.as_bytes()).into_iter().filter_map(|(at, ciphertext)| match ciphertext {
            Ciphertext::Ours { readers: Ok(readers), .. } => {
                Some((Span::new(at, at), "this value".to_owned(), readers))
            }
            _ => None,
        });
        faults.extend(
            cx.other_readers(&policy, found, |span, message, help| Fault::at(&RECIPIENTS, span, message, help)),
        );
    }
    faults
}

/// A `.env`, JSON or values file, or one that is a value as a whole.
fn of_values(cx: &Context, source: &Source, format: Format, policy: &Policy) -> Vec<Fault> {
    let (text, mut faults) = (source.text.as_str(), Vec::new());
    if let Some(conflict::Conflict { offset, message }) = conflict::find(text) {
        return vec![Fault::at(&DAMAGED, Span::new(offset, offset), message, conflict::HELP)];
    }
    let mut found = values::of_text(text, format, &policy.hints);
    if !policy.holds_secrets() {
        // The kustomization gets the warning, and the error for a whole file, which cannot hold an ignore comment.
        found.retain(|value| format == Format::Env && value.is_readable() && cx.is_new(&source.origin, value));
        return found
            .iter()
            .map(|value| Fault::at(&PLAINTEXT, value.span, added(value), ALLOW_A_DUMMY).error_if(true))
            .collect();
    }
    if format == Format::Whole && source.damaged_at.is_some() {
        found[0].content = std::fs::read(&source.origin).unwrap_or_else(|_| text.into());
    }
    for value in &found {
        match Message::read(&value.content) {
            Err(Flaw::Plain) if value.is_readable() => faults.push(not_encrypted(value).error_if(true)),
            Ok(_) | Err(Flaw::Plain) => {}
            Err(flaw) => {
                let help = "restore the value from git's history, or give it anew with `ksp set`";
                faults.push(Fault::at(&DAMAGED, value.span, format!("{} {flaw}", subject(value)), help));
            }
        }
    }
    if let Some(line) = dotenv::overlong_line(text).filter(|_| policy.hints.input.is_some() && format == Format::Env) {
        let start = source.line_range(line).start;
        faults.push(Fault::at(&NO_VALUE, Span::new(start, start), dotenv::OVERLONG, dotenv::OVERLONG_HELP));
    }
    faults.extend(values::exposed_by(text, format, &policy.hints).into_iter().map(Fault::from));
    faults
}

fn of_kustomization(cx: &Context, source: &Source, policy: &Policy) -> Vec<Fault> {
    let documents =
        source.text.contains("ecret").then(|| Document::parse(&source.text).ok()).flatten().unwrap_or_default();
    let Some(root) = documents.first().map(Document::root) else { return Vec::new() };
    let mut faults = Vec::new();
    let is_of_other_injector = |node: &Node<'_>| {
        let marker = generator::marker(*node);
        names_an_injector(marker) && Scheme::from_marker(marker).is_none()
    };
    let foreign: Vec<Span> =
        generator::secret_generators(root).filter(is_of_other_injector).filter_map(Node::span).collect();
    let mut readable = values::of_kustomization(root);
    readable.retain(|value| value.is_readable() && !Span::any_holds(&foreign, value.span.start as usize));
    for value in &readable {
        if !policy.recipients.is_empty() {
            faults.push(not_encrypted(value).error_if(true));
        } else if cx.is_new(&source.origin, value) {
            faults.push(Fault::at(&PLAINTEXT, value.span, added(value), ALLOW_A_DUMMY).error_if(true));
        } else {
            faults.push(not_encrypted(value));
        }
    }
    let own = generator::secret_generators(root).filter(|node| !is_of_other_injector(node));
    faults.extend(own.flat_map(generator::inputs).filter_map(|input| of_unguarded_input(cx, source, &input)));
    let is_marked = |node| Scheme::from_marker(generator::marker(node)).is_some();
    if !policy.recipients.is_empty() || generator::secret_generators(root).any(is_marked) {
        faults.extend(values::exposed_by(&source.text, Format::Generators, &policy.hints).into_iter().map(Fault::from));
    }
    faults
}

/// A plain file that a `secretGenerator` reads, and that nothing says should be encrypted.
fn of_unguarded_input(cx: &Context, kustomization: &Source, input: &generator::Input<'_>) -> Option<Fault> {
    let policy = cx.policies.of(&kustomization.origin.parent()?.join(input.path)).ok()?;
    let file = read_found(&policy.real_path).filter(|_| !policy.holds_secrets())?;
    let format = if input.kind == generator::InputKind::Env { Format::Env } else { Format::Whole };
    let mut values = values::of_text(&file.text, format, &policy.hints);
    values.retain(|value| value.is_readable() && !is_public_pem(&value.content));
    let value = values.first().filter(|_| sops::find(file.text.as_bytes()).is_none())?;
    let (span, name) = (input.node.span()?, file.name.display());
    Some(if format == Format::Whole && cx.is_new(&file.origin, value) {
        Fault::at(&PLAINTEXT, span, format!("this commit adds {name} unencrypted"), ALLOW_A_DUMMY).error_if(true)
    } else {
        Fault::at(&PLAINTEXT, span, format!("{name} goes into a Secret, and is not encrypted"), ENCRYPT_IT)
            .standing_for(values.len())
    })
}

fn not_encrypted(value: &Value) -> Fault {
    Fault::at(&PLAINTEXT, value.span, format!("{} is not encrypted", subject(value)), ENCRYPT_IT)
}
