//! Webhook configurations and APIServices, which have the API server call other servers.

use super::expect::{Expect, Filled, Lookup, PORTS, each, subject};
use super::scaffolds::WEBHOOK;
use super::selector;
use super::syntax::Pattern;
use crate::document::{Node, quoted};
use crate::finding::{Rule, Scaffold, rules};
use crate::rules::{Context, custom};
use crate::schema::go::url::Url;
use crate::schema::names::Format;

rules! {
    /// A webhook needs a name with at least three parts, `sideEffects` of `None` or `NoneOnDryRun`, and a version of
    /// AdmissionReview that the server speaks. It has up to 30 seconds to answer.
    SETTING = Error "webhook/setting" in WEBHOOK,
    bad: "clientConfig: {url: \"https://example.com\"}",
    good: "clientConfig: {url: \"https://example.com\"}\nsideEffects: None";

    /// A webhook is reached either by an `https` URL without a user, a query or a fragment, or by a Service's
    /// namespace and name.
    CLIENT = Error "webhook/client" in WEBHOOK,
    bad: "sideEffects: None\nclientConfig: {url: \"http://example.com\"}",
    good: "sideEffects: None\nclientConfig: {url: \"https://example.com\"}";

    /// A webhook's rule lists operations, API groups, versions and resources. A `*` stands alone among what it covers.
    RULE = Error "webhook/rule" in WEBHOOK,
    bad: "sideEffects: None\nclientConfig: {url: \"https://example.com\"}\n\
          rules:\n- {operations: [PATCH], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}",
    good: "sideEffects: None\nclientConfig: {url: \"https://example.com\"}\n\
           rules:\n- {operations: [UPDATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}";

    /// An APIService is named `VERSION.GROUP`, and has both priorities. It either trusts a CA or skips verifying its
    /// Service.
    API_SERVICE = Error "apiservice/spec" in Scaffold::FILE,
    bad: "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: metrics}\n\
          spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100}",
    good: "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1beta1.metrics.k8s.io}\n\
           spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100}";
}

const NAME: Pattern = Pattern {
    accepts: |name| Format::Subdomain.accepts(name) && name.matches('.').count() >= 2,
    fault: "is not a domain of three or more parts",
    advice: "write a name such as `check.example.com`",
};

const PATH: Pattern = Pattern {
    accepts: |path| {
        path.strip_prefix('/')
            .is_some_and(|steps| steps.split_terminator('/').all(|step| Format::Subdomain.accepts(step)))
    },
    fault: "is not a plain path",
    advice: "start with `/`, and use lower-case letters, digits, `-` and `.` in each step",
};

const URL: Pattern = Pattern {
    accepts: is_plain_https,
    fault: "is not a plain `https` URL",
    advice: "write `https://HOST/PATH`, without a user, a query or a fragment",
};

fn is_plain_https(text: &str) -> bool {
    Url::parse(text).is_some_and(|url| {
        url.scheme == "https"
            && !url.host.is_empty()
            && url.user.is_none()
            && url.query.is_empty()
            && url.fragment.is_empty()
    })
}

pub(super) fn configuration(cx: &mut Context, webhooks: Node) {
    for webhook in webhooks.items() {
        cx.text(&SETTING, webhook.get("name"), NAME);
        cx.choice(&SETTING, webhook.get("sideEffects"), &["None", "NoneOnDryRun"]);
        cx.choice(&SETTING, webhook.get("failurePolicy"), &["Fail", "Ignore"]);
        cx.choice(&SETTING, webhook.get("matchPolicy"), &["Equivalent", "Exact"]);
        cx.choice_if_set(&SETTING, webhook.get("reinvocationPolicy"), &["Never", "IfNeeded"]);
        cx.number(&SETTING, webhook.get("timeoutSeconds"), 1..=30);
        selector::check(cx, webhook.get("namespaceSelector"));
        selector::check(cx, webhook.get("objectSelector"));
        review_versions(cx, webhook.get("admissionReviewVersions"));
        client_config(cx, webhook.get("clientConfig"));
        webhook.get("rules").items().for_each(|each| rule(cx, each));
        custom::check_match_conditions(cx, webhook.get("matchConditions"));
    }
    cx.unique_text(&SETTING, "the webhook name", each(webhooks, "name"));
}

/// Checks how a webhook is reached.
pub(in crate::rules) fn client_config(cx: &mut Context, config: Node) {
    match cx.one_of(&CLIENT, config, &["service", "url"]) {
        Some(url) if url.key() == "url" => _ = cx.text(&CLIENT, url, URL),
        Some(target) => service(cx, &CLIENT, target),
        None => {}
    }
}

fn review_versions(cx: &mut Context, versions: Node) {
    if !versions.items().any(|version| matches!(version.str(), "v1" | "v1beta1")) {
        cx.report(&SETTING, versions, "this webhook takes no version of AdmissionReview that the server sends")
            .help("write `admissionReviewVersions: [v1]`");
    }
    for version in versions.items() {
        cx.text(&SETTING, version, Format::LetterLabel);
    }
    cx.unique_text(&SETTING, "the version", versions.items());
}

fn service(cx: &mut Context, rule: &'static Rule, service: Node) {
    cx.required(rule, service.get("namespace"));
    cx.required(rule, service.get("name"));
    cx.number_if_set(rule, service.get("port"), PORTS);
    cx.text_if_filled(rule, service.get("path"), PATH);
}

/// Checks which requests a webhook or an admission policy is for.
pub(in crate::rules) fn rule(cx: &mut Context, rule: Node) {
    let [operations, groups, versions, resources] =
        ["operations", "apiGroups", "apiVersions", "resources"].map(|key| rule.get(key));
    for list in [operations, groups, versions] {
        if cx.required(&RULE, list)
            && let Some(all) = list.items().find(|item| item.str() == "*" && list.len() > 1)
        {
            cx.report(&RULE, all, format!("a `*` must be the only item of {}", subject(list)))
                .help("remove the other items");
        }
    }
    for operation in operations.items() {
        cx.choice(&RULE, operation, &["CREATE", "UPDATE", "DELETE", "CONNECT", "*"]);
    }
    for item in [resources].into_iter().chain(resources.items()).chain(versions.items()) {
        cx.required(&RULE, item);
    }
    cx.choice_if_set(&RULE, rule.get("scope"), &["Cluster", "Namespaced", "*"]);
    overlaps(cx, resources);
}

/// The server looks back from a subresource for a wildcard, and compares `*` with the last plain resource only.
fn overlaps(cx: &mut Context, resources: Node) {
    let find = |name: &str| resources.items().find(|resource| resource.str() == name);
    let last_plain = resources.items().rfind(|resource| !resource.str().is_empty() && !resource.str().contains('/'));
    let mut covered = last_plain.filter(|last| last.str() != "*").zip(find("*"));
    covered =
        covered.or(find("*/*").and_then(|all| Some((resources.items().find(|other| other.id() != all.id())?, all))));
    let mut earlier = Lookup::default();
    for resource in resources.items() {
        let Some((parent, child)) = resource.str().split_once('/') else { continue };
        covered =
            covered.or(earlier.get(&(parent, "*")).or(earlier.get(&("*", child))).map(|wildcard| (resource, wildcard)));
        earlier.insert((parent, child), resource);
    }
    if let Some((resource, wildcard)) = covered {
        cx.report(&RULE, resource, format!("{} is already covered by {}", resource.shown(), wildcard.shown()))
            .related(wildcard, "the wildcard")
            .help("remove one of them");
    }
}

pub(super) fn api_service(cx: &mut Context, object: Node) {
    let (name, spec) = (object.dig("metadata.name"), object.get("spec"));
    let (group, version) = (spec.get("group"), spec.get("version"));
    let is_core = version.str() == "v1" && !group.is_filled();
    let is_valid = cx.text(&API_SERVICE, version, Format::LetterLabel)
        & (is_core || cx.text(&API_SERVICE, group, Format::Subdomain));
    if is_valid && name.str().split_once('.') != Some((version.str(), group.str())) {
        let wanted = quoted(&format!("{}.{}", version.str(), group.str()));
        cx.report(&API_SERVICE, name, "an APIService is named after its version and its group")
            .related(version, "the version")
            .related(group, "the group")
            .help(format!("write {wanted}"));
    }
    cx.number(&API_SERVICE, spec.get("groupPriorityMinimum"), 1..=20_000);
    cx.number(&API_SERVICE, spec.get("versionPriority"), 1..=1000);
    let trust = [spec.get("caBundle"), spec.get("insecureSkipTLSVerify")].into_iter().filter(Node::is_filled);
    match (spec.find("service"), cx.exclusive(&API_SERVICE, trust)) {
        (Some(target), _) => service(cx, &API_SERVICE, target),
        (None, Some(trust)) => _ = cx.conflict(&API_SERVICE, trust, spec.get("service")),
        (None, None) => {}
    }
}
