//! DeviceClasses, ResourceClaims and their templates, in `resource.k8s.io/v1`.
//!
//! Follows `ValidateResourceClaim` and `ValidateDeviceClass` in `pkg/apis/resource/validation`.

use super::scaffolds::RESOURCE_CLAIM;
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::common::metadata;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled, POSITIVE, each};
use crate::rules::kit::expression;
use crate::rules::kit::syntax::{CSI_DRIVER, Pattern, Syntax};

rules! {
    /// A request for devices has a name of its own, and either `exactly` or `firstAvailable`. It names a DeviceClass,
    /// and has a `count` only in the mode `ExactCount`. Constraints and configuration refer to the claim's own
    /// requests, and configuration names its driver and gives an object of parameters.
    DEVICES = Error "resources/devices" in RESOURCE_CLAIM,
    bad: "requests:\n- {name: gpu, exactly: {deviceClassName: gpu, allocationMode: All, count: 2}}",
    good: "requests:\n- {name: gpu, exactly: {deviceClassName: gpu, count: 2}}";
}

/// The limit on requests, selectors, constraints and configurations alike.
const MOST: usize = 32;
const MOST_OPTIONS: usize = 8;
const LONGEST_ATTRIBUTE: usize = 32;
const MOST_PARAMETER_BYTES: usize = 10 << 10;

const ATTRIBUTE: Pattern = Pattern {
    accepts: |text| match text.split_once('/') {
        // The server does not look at a name with a second slash.
        Some((_, name)) if name.contains('/') => true,
        Some((domain, name)) => {
            CSI_DRIVER.fault(domain).is_none()
                && name.len() <= LONGEST_ATTRIBUTE
                && name.starts_with(|c: char| !c.is_ascii_digit())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        }
        None => false,
    },
    fault: "is not a domain followed by an identifier",
    advice: "write a name such as `gpu.example.com/model`",
};

const LOWER_CASE_DOMAIN: Pattern = Pattern {
    accepts: |text| text.split_once('/').is_none_or(|(domain, _)| !domain.contains(char::is_uppercase)),
    fault: "has an upper-case letter in its domain",
    advice: "write the part before the `/` in lower case",
};

const EXTENDED_RESOURCE: Pattern = Pattern {
    accepts: |name| Format::Qualified.accepts(name) && super::resources::is_extended(name),
    fault: "is not the name of an extended resource",
    advice: "write a name in a domain of your own, such as `example.com/gpu`",
};

pub(super) fn class(cx: &mut Context, spec: Node) {
    selectors(cx, spec.get("selectors"));
    configurations(cx, spec.get("config"));
    cx.text_if_set(&DEVICES, spec.get("extendedResourceName"), EXTENDED_RESOURCE);
}

pub(super) fn template(cx: &mut Context, spec: Node) {
    metadata::labels(cx, spec.dig("metadata.labels"));
    metadata::annotations(cx, spec.dig("metadata.annotations"));
    claim(cx, spec.get("spec"));
}

pub(super) fn claim(cx: &mut Context, spec: Node) {
    let [requests, constraints, config] = ["requests", "constraints", "config"].map(|key| spec.get("devices").get(key));
    request_names(cx, requests, MOST);
    for request in requests.items() {
        let (exactly, options) = (request.get("exactly"), request.get("firstAvailable"));
        cx.one_filled(&DEVICES, [exactly, options], "add `exactly` or `firstAvailable`");
        request_names(cx, options, MOST_OPTIONS);
        request.find("exactly").into_iter().chain(options.items()).for_each(|each| demand(cx, each));
    }
    cx.at_most(&DEVICES, constraints, MOST);
    for constraint in constraints.items() {
        let matching = constraint.get("matchAttribute");
        cx.text(&DEVICES, matching.if_set().or(constraint.find("distinctAttribute")).unwrap_or(matching), ATTRIBUTE);
        if cx.since(37) && cx.request.kind == "ResourceClaim" {
            cx.text_if_set(&DEVICES, matching, LOWER_CASE_DOMAIN);
        }
    }
    configurations(cx, config);
    for names in each(constraints, "requests").chain(each(config, "requests")) {
        cx.unique_text(&DEVICES, "the request", names.items());
        for name in names.items().filter(|name| !is_requested(requests, name.str())) {
            cx.report(&DEVICES, name, format!("this claim has no request named {}", name.shown()))
                .help("write the name of a request, or `request/option` for an item of its `firstAvailable`");
        }
    }
}

fn is_requested(requests: Node, name: &str) -> bool {
    let (name, option) = name.split_once('/').map_or((name, None), |(name, option)| (name, Some(option)));
    requests.items().filter(|request| request.get("name").str() == name).any(|request| {
        option.is_none_or(|option| each(request.get("firstAvailable"), "name").any(|name| name.str() == option))
    })
}

fn request_names(cx: &mut Context, requests: Node, most: usize) {
    cx.at_most(&DEVICES, requests, most);
    each(requests, "name").for_each(|name| _ = cx.text(&DEVICES, name, Format::Label));
    cx.unique_text(&DEVICES, "the request name", each(requests, "name"));
}

/// Checks what is asked for under `exactly`, or by one of the `firstAvailable`.
fn demand(cx: &mut Context, demand: Node) {
    cx.text(&DEVICES, demand.get("deviceClassName"), Format::Subdomain);
    selectors(cx, demand.get("selectors"));
    demand.get("tolerations").items().for_each(|each| toleration(cx, each));
    let (mode, count) = (demand.get("allocationMode"), demand.get("count"));
    match mode.str() {
        "ExactCount" => _ = cx.number(&DEVICES, count, POSITIVE),
        "All" if count.is_filled() => _ = cx.conflict(&DEVICES, count, mode),
        _ => _ = cx.choice(&DEVICES, mode, &["ExactCount", "All"]),
    }
}

fn toleration(cx: &mut Context, toleration: Node) {
    let [key, operator, value, effect] = ["key", "operator", "value", "effect"].map(|key| toleration.get(key));
    cx.text_if_filled(&DEVICES, key, Format::Qualified);
    match operator.str() {
        "Exists" if value.is_filled() => _ = cx.conflict(&DEVICES, value, operator),
        "Equal" => _ = cx.text(&DEVICES, value, Format::LabelValue),
        _ => _ = cx.choice(&DEVICES, operator, &["Equal", "Exists"]),
    }
    if effect.is_filled() {
        let effects: &[&str] =
            if cx.since(35) { &["NoSchedule", "NoExecute", "None"] } else { &["NoSchedule", "NoExecute"] };
        cx.choice(&DEVICES, effect, effects);
    }
}

fn selectors(cx: &mut Context, selectors: Node) {
    cx.at_most(&DEVICES, selectors, MOST);
    for source in selectors.items().map(|selector| selector.dig("cel.expression")) {
        if cx.required(&DEVICES, source) {
            expression::check_syntax_only(cx, source);
        }
    }
}

fn configurations(cx: &mut Context, configurations: Node) {
    cx.at_most(&DEVICES, configurations, MOST);
    for opaque in each(configurations, "opaque") {
        if !cx.required(&DEVICES, opaque) {
            continue;
        }
        cx.text(&DEVICES, opaque.get("driver"), CSI_DRIVER);
        let parameters = opaque.get("parameters");
        if !parameters.is_map() {
            cx.report(&DEVICES, parameters, "`parameters` must be an object").help("write `{}` if there are none");
        } else if parameters.to_json().to_string().len() > MOST_PARAMETER_BYTES {
            cx.report(&DEVICES, parameters, "`parameters` take more than 10 KiB as JSON").help("shorten them");
        }
    }
}
