//! Environment variables, and the references to a pod's own fields that volumes use too.
//!
//! Follows `ValidateEnv` and `ValidateEnvFrom` in `pkg/apis/core/validation`.

use super::parts::{Pod, REFERENCE};
use crate::document::Node;
use crate::finding::{Scaffold, rules};
use crate::go::Quantity;
use crate::go::names::Format;
use crate::rules::builtin::gates::Gate;
use crate::rules::builtin::resources::HUGE_PAGES;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, either};
use crate::rules::kit::syntax::{AnyCase, NO_BACKSTEPS, Pattern, Syntax};

rules! {
    /// An environment variable needs a name of printable ASCII characters other than `=`. Before Kubernetes 1.32 it
    /// is letters, digits, `_`, `-` and `.`, and does not start with a digit.
    NAME = Error "pod/env-name" in Scaffold::CONTAINER,
    bad: "env:\n- name: MODE=fast",
    good: "env:\n- {name: MODE, value: fast}";

    /// A variable takes its value from one place: `value`, or one source under `valueFrom`. A reference to a
    /// ConfigMap or a Secret needs its name and a key. An item of `envFrom` names one ConfigMap or one Secret.
    SOURCE = Error "pod/env-source" in Scaffold::CONTAINER,
    bad: "env:\n- name: TOKEN\n  valueFrom:\n    secretKeyRef: {name: api}",
    good: "env:\n- name: TOKEN\n  valueFrom:\n    secretKeyRef: {name: api, key: token}";

    /// Only some of a pod's fields and resources can be passed into it. A variable can hold one label or annotation,
    /// and a file can hold all of them. Only a variable can hold fields of `spec` and `status`.
    DOWNWARD = Error "pod/downward-api" in Scaffold::CONTAINER,
    bad: "env:\n- name: APP\n  valueFrom:\n    fieldRef: {fieldPath: metadata.labels.app}",
    good: "env:\n- name: APP\n  valueFrom:\n    fieldRef: {fieldPath: \"metadata.labels['app']\"}";
}

const PRINTABLE_NAME: Pattern = Pattern {
    accepts: |name| !name.is_empty() && name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    fault: "has `=` or a character that is not printable ASCII",
    advice: "use printable ASCII characters other than `=`",
};

const PLAIN_NAME: Pattern = Pattern {
    accepts: |name| Format::ConfigKey.fits(name) && !name.starts_with(|c: char| c.is_ascii_digit()),
    fault: "Kubernetes does not allow before 1.32",
    advice: "use letters, digits, `_`, `-` and `.`, not starting with a digit",
};

/// The server checks this name as if a suffix were still to come.
const SOURCE_NAME: Pattern = Pattern {
    accepts: |name| Format::Subdomain.accepts(&metadata::as_prefix(name)),
    fault: "is not the name of an object",
    advice: "use up to 253 lower-case letters, digits, `-` and `.`, with a letter or digit at both ends",
};

const VARIABLE_FIELDS: &[&str] = &[
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];
const FILE_FIELDS: &[&str] =
    &["metadata.name", "metadata.namespace", "metadata.uid", "metadata.labels", "metadata.annotations"];
const BYTE_DIVISORS: &[&str] = &["1", "1k", "1M", "1G", "1T", "1P", "1E", "1Ki", "1Mi", "1Gi", "1Ti", "1Pi", "1Ei"];

pub(super) fn check(cx: &mut Context, pod: &Pod, container: Node) {
    let name_syntax = if Gate::RelaxedEnvNames.is_on(cx) { PRINTABLE_NAME } else { PLAIN_NAME };
    for variable in container.get("env").items() {
        cx.text(&NAME, variable.get("name"), name_syntax);
        if let Some(from) = variable.find("valueFrom") {
            if variable.get("value").is_filled() {
                cx.exclusive(&SOURCE, [variable.get("value"), from]);
            }
            value_from(cx, pod, from);
        }
    }
    for from in container.get("envFrom").items() {
        cx.text_if_filled(&NAME, from.get("prefix"), name_syntax);
        if let Some(source) = cx.one_of(&SOURCE, from, &["configMapRef", "secretRef"]) {
            cx.text(&REFERENCE, source.get("name"), SOURCE_NAME);
        }
    }
}

fn value_from(cx: &mut Context, pod: &Pod, from: Node) {
    let sources = ["secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"];
    let [without_files @ .., _] = &sources;
    let known: &[&str] = if cx.since(35) { &sources } else { without_files };
    let Some(source) = cx.one_of(&SOURCE, from, known) else { return };
    match source.key() {
        "fieldRef" | "resourceFieldRef" => own_field(cx, source, false),
        "fileKeyRef" => {
            cx.text(&SOURCE, source.get("key"), PRINTABLE_NAME);
            cx.text(&SOURCE, source.get("path"), NO_BACKSTEPS);
            let name = source.get("volumeName");
            let volume = pod.volumes.get(&name.str()).and_then(Node::parent);
            if !volume.is_some_and(|volume| volume.get("emptyDir").is_set()) {
                cx.report(&SOURCE, name, format!("the pod has no `emptyDir` volume named {}", name.shown()))
                    .help("name an `emptyDir` volume of this pod");
            }
        }
        _ => {
            cx.text(&REFERENCE, source.get("name"), Format::Subdomain);
            cx.text(&SOURCE, source.get("key"), Format::ConfigKey);
        }
    }
}

/// Checks a `fieldRef` or a `resourceFieldRef`.
pub(super) fn own_field(cx: &mut Context, reference: Node, in_file: bool) {
    if reference.key() == "resourceFieldRef" {
        return own_resource(cx, reference, in_file);
    }
    cx.choice(&DOWNWARD, reference.get("apiVersion"), &["v1"]);
    let path = reference.get("fieldPath");
    let fault = match path.str().strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => Format::Qualified.fault(key),
        Some(("metadata.annotations", key)) => AnyCase(Format::Qualified).fault(key),
        // An old name of `spec.nodeName`.
        _ if !in_file && path.str() == "spec.host" => None,
        _ => {
            let fields = if in_file { FILE_FIELDS } else { VARIABLE_FIELDS };
            if !cx.choice(&DOWNWARD, path, fields)
                && let Some(finding) = cx.findings.last_mut()
            {
                let singles = ["metadata.labels['KEY']", "metadata.annotations['KEY']"];
                finding.help(format!("write {}", either(&[fields, &singles].concat())));
            }
            None
        }
    };
    if let Some(fault) = fault {
        cx.report(&DOWNWARD, path, format!("the key in {} {fault}", path.shown())).help(Format::Qualified.advice());
    }
}

fn own_resource(cx: &mut Context, reference: Node, in_file: bool) {
    if in_file {
        cx.required(&DOWNWARD, reference.get("containerName"));
    }
    let resource = reference.get("resource");
    let divisors: &[&str] = match resource.str().split_once('.') {
        Some(("limits" | "requests", "cpu")) => &["1m", "1"],
        Some(("limits" | "requests", "memory" | "ephemeral-storage")) => BYTE_DIVISORS,
        Some(("limits" | "requests", name)) if name.starts_with(HUGE_PAGES) => BYTE_DIVISORS,
        _ => {
            cx.report(&DOWNWARD, resource, format!("`resource` cannot be {}", resource.shown()))
                .help("write `limits.` or `requests.`, then `cpu`, `memory`, `ephemeral-storage` or `hugepages-SIZE`");
            return;
        }
    };
    check_divisor(cx, resource, reference.get("divisor"), divisors);
}

/// The server compares its own spelling of the amount, which stays binary, decimal or an exponent as written.
fn check_divisor(cx: &mut Context, resource: Node, divisor: Node, divisors: &[&str]) {
    let Some(amount) = Quantity::of(divisor).filter(|amount| *amount != Quantity::ZERO) else { return };
    let (is_binary, is_exponent) = (divisor.str().ends_with('i'), divisor.str().contains('e'));
    let is_same = |known: &&str| {
        Quantity::parse(known) == Some(amount) && (*known == "1" || !is_exponent && known.ends_with('i') == is_binary)
    };
    if !divisors.iter().any(is_same) {
        cx.report(&DOWNWARD, divisor, format!("{} cannot be divided by {}", resource.shown(), divisor.shown()))
            .help(format!("write {}", either(divisors)));
    }
}
