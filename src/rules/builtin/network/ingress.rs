//! Ingresses and their classes.
//!
//! Follows `ValidateIngressCreate` and `ValidateIngressClass` in `pkg/apis/networking/validation`.

use super::service;
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::go::names::{Format, LONGEST_SUBDOMAIN};
use crate::rules::builtin::address;
use crate::rules::builtin::object_meta::deprecated_annotation;
use crate::rules::builtin::scaffolds::{INGRESS, INGRESS_CLASS};
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, PORTS};
use crate::rules::kit::syntax::{ABSOLUTE_PATH, DOMAIN_AND_PATH, PORT_NAME, Pattern};

rules! {
    /// An Ingress needs rules or a default backend. A backend is either a resource, or a Service with one port, by
    /// its number or by its name.
    BACKEND = Error "ingress/backend" in INGRESS,
    bad: "defaultBackend:\n  service: {name: web}",
    good: "defaultBackend:\n  service: {name: web, port: {number: 80}}";

    /// A host is a DNS name in lower case, without a port, and not an IP address. It may start with `*.`.
    HOST = Error "ingress/host" in INGRESS,
    bad: "rules:\n- host: shop.example.com:443",
    good: "rules:\n- host: shop.example.com";

    /// A path needs a `pathType`, and starts with `/`. An exact path or a prefix has no empty, `.` or `..` step, and
    /// no encoded slash.
    PATH = Error "ingress/path" in INGRESS,
    bad: "rules:\n- http:\n    paths:\n    - path: /\n      backend: {service: {name: web, port: {number: 80}}}",
    good: "rules:\n- http:\n    paths:\n    - path: /\n      pathType: Prefix\n      \
           backend: {service: {name: web, port: {number: 80}}}";

    /// An IngressClass names its controller by a domain and a path, and its parameters have a namespace only if that
    /// is their scope. A new Ingress that names its class twice has to name the same one.
    CLASS = Error "ingress/class" in INGRESS_CLASS,
    bad: "controller: nginx",
    good: "controller: k8s.io/ingress-nginx";
}

const LONGEST_CONTROLLER: usize = 250;

const HOST_NAME: Pattern = Pattern {
    accepts: |host| host.len() <= LONGEST_SUBDOMAIN && Format::Subdomain.fits(host.strip_prefix("*.").unwrap_or(host)),
    fault: "is not a DNS name",
    advice: "write a name such as `shop.example.com` or `*.example.com`, in lower case and without a port or a path",
};

const CLEAN_PATH: Pattern = Pattern {
    accepts: |path| {
        !path.contains("//")
            && !path.contains("%2f")
            && !path.contains("%2F")
            && !path.split('/').any(|step| matches!(step, "." | ".."))
    },
    fault: "has `//`, a `.` or `..` step, or an encoded slash",
    advice: "write the path as it is after it is normalised",
};

pub(crate) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    match spec.find("defaultBackend") {
        Some(default) => backend(cx, default),
        None if spec.get("rules").is_empty() => {
            cx.report(&BACKEND, spec, "this Ingress has neither `rules` nor a `defaultBackend`")
                .on_key()
                .help("add one of them");
        }
        None => {}
    }
    for rule in spec.get("rules").items() {
        let host = rule.get("host");
        cx.text_if_filled(&HOST, host, HOST_NAME);
        if address::parse(host.str()).is_some_and(|ip| ip.is_ipv4()) {
            cx.report(&HOST, host, "a rule's host cannot be an IP address").help("write a DNS name, or remove `host`");
        }
        if let Some(http) = rule.find("http") {
            cx.required(&PATH, http.get("paths"));
            http.get("paths").items().for_each(|entry| path(cx, entry));
        }
    }
    for tls in spec.get("tls").items() {
        for host in tls.get("hosts").items() {
            cx.text(&HOST, host, HOST_NAME);
        }
        cx.text_if_filled(&HOST, tls.get("secretName"), Format::Subdomain);
    }
    let (class, annotation) =
        (spec.get("ingressClassName"), object.dig("metadata.annotations").get("kubernetes.io/ingress.class"));
    cx.text_if_set(&CLASS, class, Format::Subdomain);
    if !class.is_set() {
        deprecated_annotation(cx, annotation, "is deprecated", "spec.ingressClassName");
    } else if annotation.is_set() && !annotation.same(class) && !cx.is_update() {
        cx.report(&CLASS, annotation, "this annotation names another class than `ingressClassName` does")
            .related(class, "the field's class")
            .help("remove the annotation");
    }
}

fn path(cx: &mut Context, entry: Node) {
    let (path, kind) = (entry.get("path"), entry.get("pathType"));
    cx.choice(&PATH, kind, &["Prefix", "Exact", "ImplementationSpecific"]);
    if !matches!(kind.str(), "Prefix" | "Exact") {
        cx.text_if_filled(&PATH, path, ABSOLUTE_PATH);
    } else if cx.text(&PATH, path, ABSOLUTE_PATH) {
        cx.text(&PATH, path, CLEAN_PATH);
    }
    if cx.required(&BACKEND, entry.get("backend")) {
        backend(cx, entry.get("backend"));
    }
}

fn backend(cx: &mut Context, backend: Node) {
    let Some(target) = cx.one_of(&BACKEND, backend, &["service", "resource"]) else { return };
    if target.key() == "resource" {
        return reference(cx, &BACKEND, target);
    }
    cx.text(&BACKEND, target.get("name"), service::name_format(cx));
    let (number, name) = (target.dig("port.number"), target.dig("port.name"));
    match cx.one_filled(&BACKEND, [number, name], "write `port: {number: 80}` or `port: {name: http}`") {
        Some(port) if port.key() == "name" => _ = cx.text(&BACKEND, port, PORT_NAME),
        Some(port) => _ = cx.number(&BACKEND, port, PORTS),
        None => {}
    }
}

fn reference(cx: &mut Context, rule: &'static Rule, reference: Node) {
    cx.text_if_set(rule, reference.get("apiGroup"), Format::Subdomain);
    cx.text(rule, reference.get("kind"), Format::PathSegment);
    cx.text(rule, reference.get("name"), Format::PathSegment);
}

pub(crate) fn class(cx: &mut Context, spec: Node) {
    let controller = spec.get("controller");
    cx.text(&CLASS, controller, DOMAIN_AND_PATH);
    cx.at_most_bytes(&CLASS, controller, LONGEST_CONTROLLER);
    let Some(parameters) = spec.find("parameters") else { return };
    reference(cx, &CLASS, parameters);
    let (scope, namespace) = (parameters.get("scope"), parameters.get("namespace"));
    match scope.str() {
        "Namespace" if namespace.is_set() => _ = cx.text(&CLASS, namespace, Format::Label),
        "Namespace" => _ = cx.needs(&CLASS, namespace, scope),
        "Cluster" if namespace.is_set() => _ = cx.conflict(&CLASS, namespace, scope).help("write `scope: Namespace`"),
        _ => _ = cx.choice(&CLASS, scope, &["Cluster", "Namespace"]),
    }
}
