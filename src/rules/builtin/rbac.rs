//! Roles and their bindings.
//!
//! Follows `ValidateRole` and `ValidateRoleBinding` in `pkg/apis/rbac/validation`.

use super::scaffolds::{CLUSTER_BINDING, ROLE};
use super::selector;
use crate::document::Node;
use crate::finding::rules;
use crate::go::names::Format;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{Expect, Filled};

pub(super) const GROUP: &str = "rbac.authorization.k8s.io";

rules! {
    /// A rule needs verbs, and either API groups with resources, or URLs. The core group is `""`. Only a ClusterRole
    /// can grant URLs, and one that aggregates others needs a selector for them.
    RULE = Error "rbac/rule" in ROLE,
    bad: "rules:\n- {resources: [pods], verbs: [get]}",
    good: "rules:\n- {apiGroups: [\"\"], resources: [pods], verbs: [get]}";

    /// A binding refers to a ClusterRole by its name. A RoleBinding can refer to a Role too.
    ROLE_REF = Error "rbac/role-ref" in CLUSTER_BINDING,
    bad: "roleRef: {kind: Role, name: view}",
    good: "roleRef: {kind: ClusterRole, name: view}";

    /// A subject is a `User`, a `Group` or a `ServiceAccount`, with a name. A service account has no API group, and
    /// in a ClusterRoleBinding it needs its namespace.
    SUBJECT = Error "rbac/subject" in CLUSTER_BINDING,
    bad: "roleRef: {kind: ClusterRole, name: view}\nsubjects:\n- {kind: ServiceAccount, name: web}",
    good: "roleRef: {kind: ClusterRole, name: view}\nsubjects:\n- {kind: ServiceAccount, name: web, namespace: shop}";
}

pub(super) fn role(cx: &mut Context, object: Node, namespaced: bool) {
    for rule in object.get("rules").items() {
        cx.required(&RULE, rule.get("verbs"));
        let [groups, resources, names, urls] =
            ["apiGroups", "resources", "resourceNames", "nonResourceURLs"].map(|key| rule.get(key));
        if !urls.is_filled() {
            if !groups.is_filled() {
                let help = "list the groups of the resources: the core group is `apiGroups: [\"\"]`";
                cx.missing(&RULE, groups, help.into());
            }
            cx.required(&RULE, resources);
        } else if namespaced {
            cx.forbid(&RULE, urls, "in a Role").help("move this rule to a ClusterRole");
        } else if let Some(other) = [resources, groups, names].into_iter().find(Node::is_filled) {
            cx.conflict(&RULE, urls, other).help("split this into two rules");
        }
    }
    if let Some(aggregation) = object.find("aggregationRule") {
        let selectors = aggregation.get("clusterRoleSelectors");
        cx.required(&RULE, selectors);
        for each in selectors.items() {
            selector::check(cx, each);
        }
    }
}

pub(super) fn binding(cx: &mut Context, object: Node, namespaced: bool) {
    let role = object.get("roleRef");
    cx.choice(&ROLE_REF, role.get("apiGroup"), &[GROUP]);
    cx.choice(&ROLE_REF, role.get("kind"), if namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] });
    cx.text(&ROLE_REF, role.get("name"), Format::PathSegment);
    for subject in object.get("subjects").items() {
        let (kind, name, group) = (subject.get("kind"), subject.get("name"), subject.get("apiGroup"));
        if kind.str() == "ServiceAccount" {
            cx.text(&SUBJECT, name, Format::Subdomain);
            if group.is_filled() {
                cx.conflict(&SUBJECT, group, kind).help("remove `apiGroup`");
            }
            if !namespaced {
                cx.required(&SUBJECT, subject.get("namespace"));
            }
        } else if cx.choice(&SUBJECT, kind, &["ServiceAccount", "User", "Group"]) {
            cx.required(&SUBJECT, name);
            cx.choice(&SUBJECT, group, &[GROUP]);
        }
    }
}
