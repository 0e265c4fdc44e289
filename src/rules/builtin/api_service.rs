//! APIServices, which hand a part of the API to another server.
//!
//! Follows `ValidateAPIService` in `kube-aggregator/pkg/apis/apiregistration/validation`.

use std::ops::RangeInclusive;

use super::webhook;
use crate::document::{Node, quoted};
use crate::finding::{Scaffold, rules};
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

rules! {
    /// An APIService is named `VERSION.GROUP`, and has both priorities. It either trusts a CA or skips verifying its
    /// Service.
    API_SERVICE = Error "apiservice/spec" in Scaffold::FILE,
    bad: "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: metrics}\n\
          spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100}",
    good: "apiVersion: apiregistration.k8s.io/v1\nkind: APIService\nmetadata: {name: v1beta1.metrics.k8s.io}\n\
           spec: {group: metrics.k8s.io, version: v1beta1, groupPriorityMinimum: 100, versionPriority: 100}";
}

const GROUP_PRIORITIES: RangeInclusive<i64> = 1..=20_000;
const VERSION_PRIORITIES: RangeInclusive<i64> = 1..=1000;

pub(super) fn check(cx: &mut Context, object: Node) {
    let spec = object.get("spec");
    let (group, version) = (spec.get("group"), spec.get("version"));
    let is_core = version.str() == "v1" && !group.is_filled();
    let has_version = cx.text(&API_SERVICE, version, Format::LetterLabel);
    let has_group = is_core || cx.text(&API_SERVICE, group, Format::Subdomain);
    if has_version && has_group {
        names(cx, object.get("metadata"), version, group);
    }
    cx.number(&API_SERVICE, spec.get("groupPriorityMinimum"), GROUP_PRIORITIES);
    cx.number(&API_SERVICE, spec.get("versionPriority"), VERSION_PRIORITIES);
    let trust = [spec.get("caBundle"), spec.get("insecureSkipTLSVerify")].into_iter().filter(Node::is_filled);
    match (spec.find("service"), cx.exclusive(&API_SERVICE, trust)) {
        (Some(target), _) => webhook::service(cx, &API_SERVICE, target),
        (None, Some(trust)) => _ = cx.conflict(&API_SERVICE, trust, spec.get("service")),
        (None, None) => {}
    }
}

/// The server holds a `generateName` to the same rule as the name.
fn names(cx: &mut Context, metadata: Node, version: Node, group: Node) {
    let prefix = metadata.find("generateName").filter(Node::is_filled);
    for name in [metadata.get("name")].into_iter().chain(prefix) {
        if name.str().split_once('.') != Some((version.str(), group.str())) {
            let wanted = quoted(&format!("{}.{}", version.str(), group.str()));
            cx.report(&API_SERVICE, name, "an APIService is named after its version and its group")
                .related(version, "the version")
                .related(group, "the group")
                .help(format!("write {wanted}"));
        }
    }
}
