//! What Fission's controllers find after the cluster has admitted a trigger. They set a Condition and leave it dead.

use super::scaffolds::{ROUTED, TIMER};
use crate::document::{Node, quoted};
use crate::finding::{Finding, Rule, rules};
use crate::go;
use crate::go::cron::{self, Seconds};
use crate::go::names::Format;
use crate::go::regexp::{self, Dialect};
use crate::go::url::Url;
use crate::rules::common::metadata::ANNOTATIONS_LIMIT;
use crate::rules::kit::Context;

rules! {
    /// A TimeTrigger's `cron` does not parse, so the trigger never fires. The cluster admits it, and Fission only sets
    /// the Conditions `Scheduled` and `Ready` to False. With six fields the second comes first, and Sunday is 0, not 7.
    CRON = Warning "fission/cron" in TIMER,
    bad: "functionref: {type: name, name: hello}\ncron: 0 9 * * 7",
    good: "functionref: {type: name, name: hello}\ncron: 0 9 * * sun";

    /// An HTTPTrigger's CORS origin or `maxAge` does not parse, so the trigger gets no route at all. The cluster admits
    /// it, and Fission only sets the Conditions `RouteAdmitted` and `Ready` to False.
    CORS = Warning "fission/cors" in ROUTED,
    bad: "corsConfig: {allowOrigins: ['https://example.com/']}",
    good: "corsConfig: {allowOrigins: ['https://example.com']}";

    /// An HTTPTrigger's `ingressconfig` is invalid, so the trigger gets no route at all, even without `createingress`.
    /// The cluster admits it, and Fission only sets the Conditions `RouteAdmitted` and `Ready` to False. The path is a
    /// POSIX regular expression, and a bug makes every wildcard host invalid.
    INGRESS = Warning "fission/ingress" in ROUTED,
    bad: "ingressconfig: {path: '/orders/\\d+'}",
    good: "ingressconfig: {path: '/orders/[0-9]+'}";
}

/// How Fission marks a trigger that it cannot use.
struct Condition {
    rule: &'static Rule,
    name: &'static str,
    reason: &'static str,
    outcome: &'static str,
}

const NO_ROUTE: &str = "it will get no route";
static BAD_CRON: Condition =
    Condition { rule: &CRON, name: "Scheduled", reason: "InvalidCron", outcome: "it will never fire" };
static BAD_CORS: Condition =
    Condition { rule: &CORS, name: "RouteAdmitted", reason: "InvalidCorsConfig", outcome: NO_ROUTE };
static BAD_INGRESS: Condition =
    Condition { rule: &INGRESS, name: "RouteAdmitted", reason: "InvalidIngressConfig", outcome: NO_ROUTE };

pub(super) fn check(cx: &mut Context, spec: Node) {
    match cx.request.kind {
        "TimeTrigger" => schedule(cx, spec.get("cron")),
        "HTTPTrigger" => {
            cors(cx, spec.get("corsConfig"));
            ingress(cx, spec.get("ingressconfig"));
        }
        _ => {}
    }
}

fn dead<'a>(cx: &'a mut Context, condition: &Condition, node: Node, fault: String) -> &'a mut Finding {
    let Condition { rule, name, reason, outcome } = condition;
    let message = format!("{fault}, so this trigger will be dead, with the Condition `{name}` False ({reason})");
    cx.report(rule, node, message).help(format!("the cluster admits the trigger, but {outcome} until this is mended"))
}

fn schedule(cx: &mut Context, schedule: Node) {
    if let Some(Err(fault)) = schedule.as_str().map(|text| cron::check(text, Seconds::Optional)) {
        dead(cx, &BAD_CRON, schedule, fault.message)
            .help(format!("{}; the cluster admits the trigger, but {}", fault.help, BAD_CRON.outcome));
    }
}

fn cors(cx: &mut Context, cors: Node) {
    for origin in cors.get("allowOrigins").items().filter(|origin| origin.str() != "*") {
        let fault = match Url::parse(origin.str()).filter(|url| !url.scheme.is_empty() && !url.host.is_empty()) {
            None => "is not a URL with a scheme and a host",
            Some(url) if url.path == "/" => "ends in `/`",
            Some(url)
                if url.user.is_some() || [&url.path, &url.query, &url.fragment].iter().any(|part| !part.is_empty()) =>
            {
                "has more than a scheme, a host and a port"
            }
            Some(_) => continue,
        };
        dead(cx, &BAD_CORS, origin, format!("the origin {} {fault}", origin.shown()));
    }
    let age = cors.get("maxAge");
    if !age.str().is_empty() && go::duration(age.str()).is_none_or(|age| age < 0) {
        dead(cx, &BAD_CORS, age, format!("`maxAge` is {}, not a duration such as `10m`", age.shown()));
    }
}

fn ingress(cx: &mut Context, ingress: Node) {
    let (path, host, annotations) = (ingress.get("path"), ingress.get("host"), ingress.get("annotations"));
    if let Some(fault) = regexp::fault(path.str(), Dialect::Posix) {
        dead(
            cx,
            &BAD_INGRESS,
            path,
            format!("the path {}, read as a POSIX regular expression, has {fault}", path.shown()),
        );
    }
    if host.str().starts_with("*.") {
        dead(cx, &BAD_INGRESS, host, "a bug in Fission makes every wildcard host invalid".into());
    } else if host.str().len() > 253 {
        dead(cx, &BAD_INGRESS, host, "the host is longer than 253 characters".into());
    }
    for (key, value) in annotations.entries() {
        if let Some(fault) = Format::Qualified.fault(&key.to_lowercase()) {
            dead(cx, &BAD_INGRESS, value, format!("the annotation key {} {fault}", quoted(key)));
        }
    }
    if annotations.entries().map(|(key, value)| key.len() + value.str().len()).sum::<usize>() > ANNOTATIONS_LIMIT {
        dead(cx, &BAD_INGRESS, annotations, "the annotations hold more than 256 KiB".into());
    }
}
