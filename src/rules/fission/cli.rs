//! What `fission spec validate` asks of one object, beyond what the cluster does.
//!
//! Follows `Validate` in Fission's `pkg/apis/core/v1`.

use super::parts::{archives, executor};
use super::scaffolds::FOLDER;
use crate::document::{Document, Node};
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, each};

/// In seconds.
const LEAST_SPECIALIZATION_TIMEOUT: i64 = 120;
/// Below this version, an Environment's pool always has the default size.
const FIRST_VERSION_WITH_POOL_SIZE: i64 = 3;
const DEFAULT_POOL_SIZE: i64 = 3;

rules! {
    /// The cluster would admit the object, but `fission spec validate` refuses it. It wants names without dots, both
    /// types in an `InvokeStrategy` that is not empty, and a runtime's `container` among those of its `podspec`.
    INVALID = Error "fission/spec-invalid" in FOLDER,
    bad: "kind: TimeTrigger\nmetadata: {name: hello.daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}",
    good: "kind: TimeTrigger\nmetadata: {name: hello-daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}";

    /// `fission spec validate` warns about this setting, which is deprecated, too low, or without effect.
    SETTING = Warning "fission/spec-setting" in FOLDER,
    bad: "kind: Environment\nmetadata: {name: python}\nspec: {version: 2, runtime: {image: python}, poolsize: 5}",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}, poolsize: 5}";
}

pub(super) fn check(cx: &mut Context, object: &Document) {
    let (name, spec) = (object.root().dig("metadata.name"), object.root().get("spec"));
    // A name that is not even a subdomain is the cluster's to refuse.
    if object.kind() != "Environment" && Format::Subdomain.accepts(name.str()) {
        cx.text(&INVALID, name, Format::Label);
    }
    match object.kind() {
        "Function" => function(cx, spec),
        "Environment" => environment(cx, spec),
        "Package" => archives(spec).into_iter().for_each(|archive| image_archive(cx, archive)),
        "HTTPTrigger" => http_trigger(cx, spec),
        _ => {}
    }
}

fn http_trigger(cx: &mut Context, spec: Node) {
    for (deprecated, instead) in [(spec.get("host"), "ingressconfig.host"), (spec.get("method"), "methods")] {
        if deprecated.is_filled() {
            cx.report(&SETTING, deprecated, format!("`{}` is deprecated", deprecated.key()))
                .help(format!("use `{instead}`"));
        }
    }
}

fn function(cx: &mut Context, spec: Node) {
    let (invoke, executor) = (spec.get("InvokeStrategy"), executor(spec));
    let strategy = invoke.get("ExecutionStrategy");
    if invoke.get("StrategyType").is_filled() || strategy.children().any(|field| field.is_filled()) {
        cx.required(&INVALID, invoke.get("StrategyType"));
        cx.required(&INVALID, executor);
    }
    let (timeout, specialization) = (spec.get("functionTimeout"), strategy.get("SpecializationTimeout"));
    if timeout.int() <= 0 {
        cx.report(&SETTING, timeout, "this Function has no `functionTimeout` above 0").help("set it, in seconds");
    }
    if executor.str() == "newdeploy" && specialization.int() < LEAST_SPECIALIZATION_TIMEOUT {
        cx.report(&SETTING, specialization, "`SpecializationTimeout` is below 120 seconds")
            .help("set it to 120 or more");
    }
    let (idle, longest) = (spec.dig("streaming.idleTimeoutSeconds"), spec.dig("streaming.maxDurationSeconds"));
    if longest.int() > 0 {
        cx.number(&INVALID, longest, idle.int()..=i64::MAX);
    }
    if let Some(tool) = spec.get("tool").if_set() {
        cx.required(&INVALID, tool.get("description"));
        if let Some(schema) = tool.get("inputSchema").if_set() {
            cx.required(&INVALID, schema.get("type"));
        }
    }
}

fn image_archive(cx: &mut Context, archive: Node) {
    let (kind, oci) = (archive.get("type"), archive.get("oci"));
    if !oci.is_set() {
        if kind.str() == "oci" {
            cx.needs(&INVALID, oci, kind);
        }
        return;
    }
    cx.exclusive(&INVALID, [archive.get("literal"), oci].into_iter().filter(Node::is_filled));
    if archive.key() == "source" {
        cx.forbid(&INVALID, oci, "in a `source` archive");
    }
    if oci.get("image").str().contains('@') && oci.get("digest").is_set() {
        cx.conflict(&INVALID, oci.get("digest"), oci.get("image"));
    }
}

fn environment(cx: &mut Context, spec: Node) {
    let (size, version) = (spec.get("poolsize"), spec.get("version"));
    if size.is_filled() && size.int() != DEFAULT_POOL_SIZE && version.int() < FIRST_VERSION_WITH_POOL_SIZE {
        cx.report(&SETTING, size, "`poolsize` has no effect below `version: 3`")
            .related(version, "the version")
            .help("set `version: 3`");
    }
    for part in [spec.get("runtime"), spec.get("builder")] {
        let (name, pod) = (part.dig("container.name"), part.get("podspec"));
        if !part.get("container").is_set() || !pod.is_set() {
            continue;
        }
        if part.key() == "runtime"
            && name.is_filled()
            && !each(pod.get("containers"), "name").any(|other| other.same(name))
        {
            cx.report(&INVALID, name, format!("`podspec` has no container called {}", name.shown()))
                .help("give one of its containers this name, or remove `container`");
        } else {
            cx.report(&SETTING, part.get("container"), "both `container` and `podspec` are set")
                .on_key()
                .help("keep `podspec` alone");
        }
    }
}
