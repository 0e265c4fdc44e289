//! ConfigMaps and Secrets. No message here holds a value.
//!
//! Follows `ValidateConfigMap` and `ValidateSecret` in `pkg/apis/core/validation`.

use std::borrow::Cow;

use serde::de::IgnoredAny;

use super::scaffolds::{CONFIG_MAP, SECRET};
use crate::document::{Node, decode_base64, quoted};
use crate::finding::{Rule, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};
use crate::sealed::marker;

const LARGEST: usize = 1024 * 1024;

rules! {
    /// A ConfigMap's keys can be file names: letters, digits, `-`, `_` and `.`. A key is in `data` or in
    /// `binaryData`, not in both. The values hold at most 1 MiB together.
    DATA = Error "configmap/data" in CONFIG_MAP,
    bad: "data:\n  conf/app.yaml: \"\"",
    good: "data:\n  app.yaml: \"\"";

    /// A Secret's keys can be file names: letters, digits, `-`, `_` and `.`. The values hold at most 1 MiB together.
    KEY = Error "secret/key" in SECRET,
    bad: "data:\n  api token: \"\"",
    good: "data:\n  api-token: \"\"";

    /// A Secret of a built-in type needs the keys of that type. Those for a registry hold JSON, and a token for a
    /// service account names the account in an annotation.
    TYPE = Error "secret/type" in SECRET,
    bad: "type: kubernetes.io/tls\ndata:\n  tls.crt: \"\"",
    good: "type: kubernetes.io/tls\ndata:\n  tls.crt: \"\"\n  tls.key: \"\"";

    /// The certificate or the key of a TLS Secret is not PEM. The cluster admits it, and nothing can serve it. Often
    /// the value was encoded in base64 twice, or not decoded for `stringData`.
    NOT_PEM = Warning "secret/not-pem" in SECRET,
    bad: "type: kubernetes.io/tls\ndata:\n  tls.crt: Y2VydA==\n  tls.key: \"\"",
    good: "type: kubernetes.io/tls\ndata:\n  tls.crt: \"\"\n  tls.key: \"\"";
}

/// Four characters of base64 hold three bytes.
fn decoded_size(value: Node) -> usize {
    value.str().bytes().filter(|byte| !b"\r\n=".contains(byte)).count() * 3 / 4
}

/// The values in base64 that count. A Secret's `stringData` overrides its `data`.
fn binary_values<'a>(text: Node<'a>, binary: Node<'a>) -> impl Iterator<Item = Node<'a>> {
    binary.children().filter(move |value| text.find(value.key()).is_none())
}

fn keys<'a>(cx: &mut Context, rule: &'static Rule, text: Node<'a>, binary: Node<'a>) {
    for value in text.children().chain(binary_values(text, binary)) {
        cx.key(rule, value, Format::ConfigKey);
    }
}

fn size<'a>(cx: &mut Context, rule: &'static Rule, text: Node<'a>, binary: Node<'a>) {
    let text_size: usize = text.children().map(|value| value.str().len()).sum();
    // Base64 is longer than what it holds, so it is seldom worth counting exactly.
    if text_size + binary.children().map(|value| value.str().len()).sum::<usize>() <= LARGEST {
        return;
    }
    let size = text_size + binary_values(text, binary).map(decoded_size).sum::<usize>();
    if size > LARGEST {
        let (place, kind) = (if text.is_empty() { binary } else { text }, cx.request.kind);
        cx.report(rule, place, format!("the values hold {size} bytes, where {LARGEST} are allowed"))
            .on_key()
            .help(format!("split the {kind}, or put the content into a volume"));
    }
}

pub(super) fn config_map(cx: &mut Context, object: Node) {
    let (text, binary) = (object.get("data"), object.get("binaryData"));
    keys(cx, &DATA, text, binary);
    size(cx, &DATA, text, binary);
    for (key, value) in binary.entries() {
        if let Some(other) = text.find(key) {
            cx.report(&DATA, other, format!("the key {} is in both `data` and `binaryData`", quoted(key)))
                .on_key()
                .related(value, "also here")
                .help("remove one of them");
        }
    }
}

pub(super) fn secret(cx: &mut Context, object: Node) {
    let (text, binary, kind) = (object.get("stringData"), object.get("data"), object.get("type"));
    let is_readable = !marker::is_sealed(object.document());
    keys(cx, &KEY, text, binary);
    if is_readable {
        size(cx, &KEY, text, binary);
    }
    let entry = |key: &'static str| text.find(key).unwrap_or(binary.get(key));
    let bytes = |key: &'static str| match text.find(key) {
        Some(value) => Cow::Borrowed(value.str().as_bytes()),
        None => Cow::Owned(decode_base64(binary.get(key).str()).unwrap_or_default()),
    };
    let needed: &[&str] = match kind.str().strip_prefix("kubernetes.io/") {
        Some("tls") => &["tls.crt", "tls.key"],
        Some("dockercfg") => &[".dockercfg"],
        Some("dockerconfigjson") => &[".dockerconfigjson"],
        Some("ssh-auth") => &["ssh-privatekey"],
        Some("basic-auth") if !entry("username").exists() => &["password"],
        Some("service-account-token") => return account_token(cx, object, kind),
        _ => &[],
    };
    for &key in needed {
        let value = entry(key);
        if !value.exists() {
            let finding = cx.report(&TYPE, value, format!("a Secret of type {} needs the key `{key}`", kind.shown()));
            finding.related(kind, "the type").help(format!("add `{key}`, or write `type: Opaque`"));
            if !binary.exists() {
                finding.path = binary.path().join(key);
                finding.related(text.get(key), "not here either");
            }
        } else if is_readable {
            content(cx, value, &bytes(key));
        }
    }
}

fn content(cx: &mut Context, value: Node, bytes: &[u8]) {
    let key = value.key();
    let is_json_object = || {
        let text = String::from_utf8_lossy(bytes);
        // Go reads `null` as an empty object.
        serde_json::from_str::<IgnoredAny>(&text).is_ok() && text.trim_start().starts_with(['{', 'n'])
    };
    match key {
        "ssh-privatekey" if bytes.is_empty() => _ = cx.missing(&TYPE, value, "give it the private key".into()),
        ".dockercfg" | ".dockerconfigjson" if !is_json_object() => {
            cx.report(&TYPE, value, format!("the value of `{key}` is not a JSON object"))
                .help("give it the content of Docker's configuration file");
        }
        "tls.crt" | "tls.key" if !bytes.is_empty() && memchr::memmem::find(bytes, b"-----BEGIN ").is_none() => {
            cx.report(&NOT_PEM, value, format!("the value of `{key}` is not PEM"))
                .help("give it the text of a PEM file: in base64 once under `data`, and as it is under `stringData`");
        }
        _ => {}
    }
}

fn account_token(cx: &mut Context, object: Node, kind: Node) {
    const ACCOUNT: &str = "kubernetes.io/service-account.name";
    let account = object.dig("metadata.annotations").get(ACCOUNT);
    if !account.is_filled() {
        let finding = cx.report(&TYPE, account, "this token does not say which service account it is for");
        if account.key() == "annotations" {
            finding.path = account.path().join(ACCOUNT);
        }
        finding.related(kind, "the type").help(format!("add the annotation `{ACCOUNT}`"));
    }
}
