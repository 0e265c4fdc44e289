//! The rules that Fission's CRDs state in CEL. They are Rust here, so that each can point at its field and say why.
//!
//! Follows `FunctionSpec` and `HTTPTriggerSpec` in Fission's `pkg/apis/core/v1`.

use super::parts::archives;
use super::scaffolds::{FUNCTION, HTTP, PACKAGE, ROUTED, TIMER, WATCH};
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::builtin::update::IMMUTABLE;
use crate::rules::crd::resource::{counterpart, ratchet};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, NOT_NEGATIVE, POSITIVE, has, subject};
use crate::rules::kit::syntax::Pattern;

const ROUTER_PATHS: [&str; 4] = ["/router-healthz", "/readyz", "/_version", "/auth/login"];
const ROUTER_PREFIX: &str = "/fission-function/";

rules! {
    /// A Function's `ExecutorType` is `poolmgr`, `newdeploy` or `container`, and its `StrategyType` is `execution`.
    /// Either may be empty. An `ExecutionStrategy` must have the `ExecutorType` key, and `container` needs a `podspec`.
    EXECUTOR = Error "fission/executor" in FUNCTION,
    bad: "InvokeStrategy:\n  ExecutionStrategy: {SpecializationTimeout: 120}",
    good: "InvokeStrategy:\n  ExecutionStrategy: {ExecutorType: poolmgr, SpecializationTimeout: 120}";

    /// The `newdeploy` and `container` executors need a `MaxScale` above 0 and not below `MinScale`. Their
    /// `TargetCPUPercent` is 0 to 100.
    SCALE = Error "fission/scale" in FUNCTION,
    bad: "InvokeStrategy:\n  ExecutionStrategy: {ExecutorType: newdeploy, MinScale: 3, MaxScale: 2}",
    good: "InvokeStrategy:\n  ExecutionStrategy: {ExecutorType: newdeploy, MinScale: 2, MaxScale: 3}";

    /// An archive's checksum has the type `sha256`, and its `literal` holds at most 256 KiB. An archive with a `url` has
    /// no `oci`.
    ARCHIVE = Error "fission/archive" in PACKAGE,
    bad: "source:\n  url: https://example.com/hello.zip\n  checksum: {type: md5, sum: 5d41402a}",
    good: "source:\n  url: https://example.com/hello.zip\n  checksum: {type: sha256, sum: 2cf24dba}";

    /// A trigger that refers to a Function by name needs a DNS label there.
    FUNCTION_REFERENCE = Error "fission/function-reference" in TIMER,
    bad: "cron: '@daily'\nfunctionref: {type: name, name: sayHello}",
    good: "cron: '@daily'\nfunctionref: {type: name, name: say-hello}";

    /// An HTTPTrigger needs a safe path in `relativeurl` or `prefix`. It starts with `/`, is more than `/`, has no `..`
    /// segment, and is not one of the router's own. The `relativeurl` key must be there even beside a `prefix`.
    HTTP_PATH = Error "fission/http-path" in HTTP,
    bad: "relativeurl: /hello/../admin",
    good: "relativeurl: /hello";

    /// An HTTPTrigger cannot allow credentials for the origin `*`, and its ingress or route needs an absolute path and
    /// a lower-case host. A `gateway` route needs a parent and takes no `tls`.
    HTTP_EXPOSURE = Error "fission/http-exposure" in ROUTED,
    bad: "corsConfig: {allowOrigins: ['*'], allowCredentials: true}",
    good: "corsConfig: {allowOrigins: ['https://example.com'], allowCredentials: true}";

    /// A KubernetesWatchTrigger watches a `pod`, `service`, `replicationcontroller` or `job`, in any case.
    WATCH_TYPE = Error "fission/watch-type" in WATCH,
    bad: "type: deployment",
    good: "type: pod";
}

const ABSOLUTE: Pattern =
    Pattern { accepts: |path| path.starts_with('/'), fault: "does not start with `/`", advice: "start it with `/`" };

const INGRESS_HOST: Pattern = Pattern {
    accepts: |host| host == "*" || Format::Subdomain.fits(host.strip_prefix("*.").unwrap_or(host)),
    fault: "is not a host name",
    advice: "write a lower-case DNS name, without a scheme or a port",
};

pub(super) fn check(cx: &mut Context, spec: Node, old: Option<Node>) {
    // As with any CRD's rule, an update may keep a failure where the object that the rule is about is unchanged.
    let about = |cx: &mut Context, node: Node, rule: fn(&mut Context, Node)| {
        let start = cx.findings.len();
        if node.is_set() {
            rule(cx, node);
        }
        let stored = || counterpart(node, old?.parent()?);
        if cx.findings.len() > start && stored().is_some_and(|stored| stored.same(node)) {
            ratchet(cx, start);
        }
    };
    about(cx, spec.get("functionref"), function_reference);
    match cx.request.kind {
        "Function" => about(cx, spec, executor),
        "Environment" => unchanged(cx, spec, old, "version"),
        "FissionTenant" => unchanged(cx, spec, old, "namespace"),
        "Package" => archives(spec).into_iter().for_each(|each| about(cx, each, archive)),
        "KubernetesWatchTrigger" => about(cx, spec.get("type"), watch_type),
        "HTTPTrigger" => {
            about(cx, spec, paths);
            about(cx, spec.get("corsConfig"), credentials);
            about(cx, spec.get("ingressconfig"), ingress);
            about(cx, spec.get("routeConfig"), route);
        }
        _ => {}
    }
}

/// A list of known values grows with Fission, and a rule that is an accident may be mended. A server that sends an
/// object to the webhook has already judged both by its own CRDs.
fn is_offline(cx: &Context) -> bool {
    !cx.request.from_server
}

fn executor(cx: &mut Context, spec: Node) {
    let (kind, strategy) = (spec.dig("InvokeStrategy.StrategyType"), spec.dig("InvokeStrategy.ExecutionStrategy"));
    let executor = strategy.get("ExecutorType");
    for (field, choices) in [(kind, &["execution"][..]), (executor, &["poolmgr", "newdeploy", "container"])] {
        if field.is_filled() && is_offline(cx) {
            cx.choice(&EXECUTOR, field, choices);
        }
    }
    let start = cx.findings.len();
    match executor.as_str() {
        Some("newdeploy") => scale(cx, strategy),
        Some("container") => container(cx, spec, strategy),
        // The rules read the key without a guard, which goes unnoticed only if all of them hold anyway.
        None if strategy.is_set() && is_offline(cx) => {
            container(cx, spec, strategy);
            if cx.findings.drain(start..).count() > 0 {
                cx.missing(
                    &EXECUTOR,
                    executor,
                    "add `ExecutorType: poolmgr`: Fission's CRD fails without the key".into(),
                );
            }
        }
        _ => {}
    }
}

fn container(cx: &mut Context, spec: Node, strategy: Node) {
    if !spec.get("podspec").is_set() {
        cx.needs(&EXECUTOR, spec.get("podspec"), strategy.get("ExecutorType"));
    }
    scale(cx, strategy);
}

fn scale(cx: &mut Context, strategy: Node) {
    let (min, max) = (strategy.get("MinScale"), strategy.get("MaxScale"));
    cx.number_if_set(&SCALE, min, NOT_NEGATIVE);
    cx.number_if_set(&SCALE, strategy.get("TargetCPUPercent"), 0..=100);
    if cx.number(&SCALE, max, POSITIVE) && max.int() < min.int() {
        cx.report(&SCALE, max, format!("`MaxScale` is {}, which is below `MinScale`", max.int()))
            .related(min, "the minimum")
            .help("raise `MaxScale`, or lower `MinScale`");
    }
}

fn unchanged(cx: &mut Context, spec: Node, old: Option<Node>, key: &str) {
    let field = spec.get(key);
    if let Some(stored) = old.and_then(|old| old.find(key)).filter(|stored| field.is_set() && !stored.same(field)) {
        cx.report(&IMMUTABLE, field, format!("`{key}` cannot be changed from {} to {}", stored.shown(), field.shown()))
            .help("keep it, or delete the object and create it again");
    }
}

fn archive(cx: &mut Context, archive: Node) {
    let (algorithm, sum) = (archive.dig("checksum.type"), archive.dig("checksum.sum"));
    if (algorithm.is_filled() || sum.is_filled()) && is_offline(cx) {
        cx.choice(&ARCHIVE, algorithm, &["sha256"]);
    }
    cx.exclusive(&ARCHIVE, [archive.get("url"), archive.get("oci")].into_iter().filter(Node::is_filled));
}

fn function_reference(cx: &mut Context, reference: Node) {
    if reference.get("type").str() == "name" && reference.get("name").is_set() {
        cx.text(&FUNCTION_REFERENCE, reference.get("name"), Format::Label);
    }
}

fn watch_type(cx: &mut Context, watched: Node) {
    const TYPES: [&str; 4] = ["pod", "service", "replicationcontroller", "job"];
    if is_offline(cx) && !TYPES.iter().any(|known| known.eq_ignore_ascii_case(watched.str())) {
        cx.choice(&WATCH_TYPE, watched, &TYPES);
    }
}

fn paths(cx: &mut Context, spec: Node) {
    let (url, prefix) = (spec.get("relativeurl"), spec.get("prefix"));
    if !url.is_filled() && !prefix.is_filled() {
        cx.report(&HTTP_PATH, url, "this HTTPTrigger has no path")
            .related(prefix, "nor this")
            .help("set `relativeurl` or `prefix`");
    } else if !url.is_set() && is_offline(cx) {
        cx.missing(
            &HTTP_PATH,
            url,
            "add `relativeurl: \"\"`: Fission's CRD fails without the key, even beside `prefix`".into(),
        );
    }
    for path in [url, prefix].into_iter().filter(Node::is_filled) {
        let (fault, help) = match path.str() {
            "/" => ("would catch every request", "give the function a path of its own"),
            text if !text.starts_with('/') => (ABSOLUTE.fault, ABSOLUTE.advice),
            text if text.split('/').any(|segment| segment == "..") => {
                ("has a `..` segment", "write the path that it leads to")
            }
            text if ROUTER_PATHS.contains(&text) || text.starts_with(ROUTER_PREFIX) => {
                ("belongs to Fission's router", "choose another path")
            }
            _ => continue,
        };
        cx.report(&HTTP_PATH, path, format!("{} is {}, which {fault}", subject(path), path.shown())).help(help);
    }
}

fn credentials(cx: &mut Context, cors: Node) {
    let (credentials, origins) = (cors.get("allowCredentials"), cors.get("allowOrigins"));
    if credentials.bool() && has(origins, "*") {
        cx.report(&HTTP_EXPOSURE, credentials, "credentials cannot be allowed for the origin `*`")
            .related(origins, "this allows every origin")
            .help("list the origins, or remove `allowCredentials`");
    }
}

fn ingress(cx: &mut Context, ingress: Node) {
    cx.text_if_filled(&HTTP_EXPOSURE, ingress.get("path"), ABSOLUTE);
    cx.text_if_filled(&HTTP_EXPOSURE, ingress.get("host"), INGRESS_HOST);
}

fn route(cx: &mut Context, route: Node) {
    cx.text_if_filled(&HTTP_EXPOSURE, route.get("path"), ABSOLUTE);
    let (provider, parents, tls) = (route.get("provider"), route.dig("gateway.parentRefs"), route.get("tls"));
    if provider.str() == "gateway" {
        if parents.is_empty() {
            cx.needs(&HTTP_EXPOSURE, parents, provider);
        }
        if tls.is_filled() {
            cx.conflict(&HTTP_EXPOSURE, tls, provider);
        }
    }
}
