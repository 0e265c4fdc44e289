//! Webhook configurations, and the parts of them that CRDs, policies and APIServices have too.
//!
//! Follows `validateValidatingWebhook` and `validateMutatingWebhook` in `pkg/apis/admissionregistration/validation`.

use std::ops::RangeInclusive;

use super::scaffolds::WEBHOOK;
use super::selector;
use crate::document::Node;
use crate::finding::{Rule, rules};
use crate::go::names::Format;
use crate::go::url::Url;
use crate::rules::kit::Context;
use crate::rules::kit::conditions;
use crate::rules::kit::expect::{Expect, Filled, PORTS, each};
use crate::rules::kit::lookup::Lookup;
use crate::rules::kit::syntax::Pattern;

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
}

const TIMEOUT_SECONDS: RangeInclusive<i64> = 1..=30;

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
        cx.number(&SETTING, webhook.get("timeoutSeconds"), TIMEOUT_SECONDS);
        selector::check(cx, webhook.get("namespaceSelector"));
        selector::check(cx, webhook.get("objectSelector"));
        review_versions(cx, webhook.get("admissionReviewVersions"));
        client_config(cx, webhook.get("clientConfig"));
        webhook.get("rules").items().for_each(|each| rule(cx, each));
        conditions::check_of_webhook(cx, webhook.get("matchConditions"));
    }
    cx.unique_text(&SETTING, "the webhook name", each(webhooks, "name"));
}

/// Checks how a webhook is reached.
pub(crate) fn client_config(cx: &mut Context, config: Node) {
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

/// Checks the Service that the API server is to call.
pub(super) fn service(cx: &mut Context, rule: &'static Rule, service: Node) {
    cx.required(rule, service.get("namespace"));
    cx.required(rule, service.get("name"));
    cx.number_if_set(rule, service.get("port"), PORTS);
    cx.text_if_filled(rule, service.get("path"), PATH);
}

/// Checks which requests a webhook or an admission policy is for.
pub(crate) fn rule(cx: &mut Context, rule: Node) {
    let [operations, groups, versions, resources] =
        ["operations", "apiGroups", "apiVersions", "resources"].map(|key| rule.get(key));
    for list in [operations, groups, versions] {
        cx.names_or_wildcard(&RULE, list);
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

fn overlaps(cx: &mut Context, resources: Node) {
    let covered = under_everything(resources).or(under_plain_wildcard(resources)).or(under_earlier_wildcard(resources));
    if let Some((resource, wildcard)) = covered {
        cx.report(&RULE, resource, format!("{} is already covered by {}", resource.shown(), wildcard.shown()))
            .related(wildcard, "the wildcard")
            .help("remove one of them");
    }
}

/// A resource, and the wildcard that covers it.
type Covered<'a> = Option<(Node<'a>, Node<'a>)>;

fn under_everything(resources: Node<'_>) -> Covered<'_> {
    let wildcard = resources.items().find(|resource| resource.str() == "*/*")?;
    Some((resources.items().find(|other| other.id() != wildcard.id())?, wildcard))
}

/// The server compares `*` only with the last resource that is no subresource.
fn under_plain_wildcard(resources: Node<'_>) -> Covered<'_> {
    let last = resources.items().rfind(|resource| resource.is_filled() && !resource.str().contains('/'))?;
    let wildcard = resources.items().find(|resource| resource.str() == "*")?;
    (last.str() != "*").then_some((last, wildcard))
}

/// From a subresource, the server only looks back for `pods/*` or `*/scale`.
fn under_earlier_wildcard(resources: Node<'_>) -> Covered<'_> {
    let mut earlier = Lookup::default();
    resources.items().find_map(|resource| {
        let (parent, child) = resource.str().split_once('/')?;
        let wildcard = earlier.get(&(parent, "*")).or(earlier.get(&("*", child)));
        earlier.insert((parent, child), resource);
        Some((resource, wildcard?))
    })
}
