//! One known plaintext goes through every command, format and failure, and shows only where it is asked for.

mod commands;
mod proxy;
mod webhook;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::Teammate;
use crate::support::have;

const PLANTED: &str = "planted-plaintext";

/// Policies of the kind that a cluster's owner might write: they quote a value, or fail on one.
const NOSY_POLICY: &str = "
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: nosy}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE, UPDATE], resources: [secrets]}]
  variables: [{name: value, expression: object.data.password}]
  validations:
  - {expression: variables.value == '', messageExpression: \"'it is ' + variables.value\"}
  - expression: int(variables.value) > 0
  - expression: object.data[variables.value] == ''
  - expression: quantity(variables.value).isInteger()
  - expression: \"'a'.matches('(' + variables.value)\"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: nosy}
spec: {policyName: nosy, validationActions: [Deny]}
";

#[test]
fn a_planted_value_shows_only_where_it_is_asked_for() {
    if !have(&["gpg", "git"]) {
        return;
    }
    commands::run(&Teammate::with_key());
    commands::run(&Teammate::with_age_key());
    proxy::run();
    webhook::run();
}

fn base64(bytes: impl AsRef<[u8]>) -> String {
    BASE64_STANDARD.encode(bytes)
}

/// The value as Go prints bytes.
fn as_numbers(bytes: &[u8]) -> String {
    bytes.iter().map(u8::to_string).collect::<Vec<_>>().join(" ")
}

/// Whether a text has the value: as it is, as numbers, or anywhere within base64.
fn shows(text: &str) -> bool {
    // Base64 goes by groups of three bytes, of which the value may start at any.
    let encoded = (0..3).map(|skipped| base64(&PLANTED[skipped..][..12]));
    encoded.chain([PLANTED.to_owned(), as_numbers(PLANTED.as_bytes())]).any(|spelling| text.contains(&spelling))
}

#[track_caller]
fn assert_hidden(what: &str, text: &str) {
    assert!(!shows(text), "{what}:\n{text}");
}
