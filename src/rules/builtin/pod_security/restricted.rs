//! What the `restricted` standard asks on top of `baseline`.
//!
//! Follows `DefaultChecks` in `pod-security-admission/policy`.

use super::review::Review;
use crate::document::Node;
use crate::rules::builtin::pod::containers;
use crate::rules::kit::expect::has;

/// The sources that a volume may have.
const VOLUMES: &[&str] = &[
    "configMap",
    "csi",
    "downwardAPI",
    "emptyDir",
    "ephemeral",
    "image",
    "persistentVolumeClaim",
    "projected",
    "secret",
];

pub(super) fn check(review: &mut Review) {
    let sources = review.spec.get("volumes").items().flat_map(Node::children).filter(|field| field.is_map());
    for source in sources.filter(|source| !VOLUMES.contains(&source.key())) {
        review.forbid(source, "reach this storage through a `persistentVolumeClaim`");
    }
    review.contexts().for_each(|each| context(review, each));
    containers(review.spec).for_each(|each| container(review, each));
}

fn context(review: &mut Review, context: Node) {
    if let Some(mount) = context.find("procMount").filter(|mount| mount.str() != "Default") {
        review.forbid(mount, "remove it");
    }
    if review.has_own_users() {
        return;
    }
    if context.get("runAsNonRoot").as_bool() == Some(false) {
        review.forbid(context.get("runAsNonRoot"), "write `true`");
    }
    if review.version >= 23 && context.get("runAsUser").as_int() == Some(0) {
        review.forbid(context.get("runAsUser"), "run as a user other than root");
    }
}

fn container(review: &mut Review, container: Node) {
    let (context, of_pod) = (container.get("securityContext"), review.spec.get("securityContext"));
    let is_given = |key: &str| context.find(key).or(of_pod.find(key)).is_some();
    let demand = |review: &mut Review, field: Node, setting: &str| {
        let fault = format!("the container {} without `{setting}`", container.get("name").shown());
        review.violation(field, fault, &format!("write `{setting}` in the container's `securityContext`"));
    };
    if !review.has_own_users() && !is_given("runAsNonRoot") {
        demand(review, context.get("runAsNonRoot"), "runAsNonRoot: true");
    }
    // The rest is for Linux.
    if review.version >= 25 && review.spec.dig("os.name").str() == "windows" {
        return;
    }
    let escalation = context.get("allowPrivilegeEscalation");
    if review.version >= 8 && escalation.as_bool() != Some(false) {
        demand(review, escalation, "allowPrivilegeEscalation: false");
    }
    if review.version >= 19 && !is_given("seccompProfile") {
        demand(review, context.get("seccompProfile"), "seccompProfile: {type: RuntimeDefault}");
    }
    if review.version >= 22 {
        let dropped = context.dig("capabilities.drop");
        if !has(dropped, "ALL") {
            demand(review, dropped, "capabilities: {drop: [ALL]}");
        }
        for added in context.dig("capabilities.add").items().filter(|added| added.str() != "NET_BIND_SERVICE") {
            review.forbid(added, "add no capability but `NET_BIND_SERVICE`");
        }
    }
}
