//! Which requests a policy or a binding applies to.
//!
//! Follows `Matcher.Matches` in `apiserver/pkg/admission/plugin/policy/matching`.

use crate::cluster::POLICY_GROUP;
use crate::document::{Document, Node};
use crate::request::Request;
use crate::rules::builtin::selector;
use crate::rules::kit::Context;
use crate::rules::kit::expect::{each, has};
use crate::schema::builtin;

/// The label that the server gives every Namespace.
pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// The resource that a kind is served as.
#[derive(Clone, Copy)]
pub(crate) struct Resource<'a> {
    /// The plural, such as `deployments`.
    pub name: &'a str,
    pub namespaced: bool,
}

/// What a request is about.
pub(super) struct Attributes<'a> {
    pub resource: &'a str,
    /// There is none for a cluster-scoped object.
    pub namespace: Option<&'a str>,
    pub object: &'a Document,
    pub old: Option<&'a Document>,
}

pub(super) struct Match<'a> {
    /// The API version in which the policy sees the object.
    pub version: &'a str,
    /// False if it depends on the labels of a Namespace that is not known.
    pub is_certain: bool,
}

impl<'o> Attributes<'o> {
    /// Gives nothing for an object that no policy applies to: a policy, so that a bad one can always be mended, or a
    /// review, which is never stored.
    pub fn of(
        request: &Request<'o>,
        resource: Resource<'o>,
        object: &'o Document,
        old: Option<&'o Document>,
    ) -> Option<Self> {
        let is_exempt = request.group == POLICY_GROUP && request.kind.contains("AdmissionPolicy")
            || matches!(request.group, "authentication.k8s.io" | "authorization.k8s.io");
        let namespace = resource.namespaced.then(|| request.namespace.unwrap_or("default"));
        (!is_exempt).then_some(Attributes { resource: resource.name, namespace, object, old })
    }

    pub fn is_namespace(&self) -> bool {
        self.resource == "namespaces" && self.object.group().is_empty()
    }

    /// Whether both a policy and its binding apply.
    pub fn is_bound<'a>(&self, cx: &Context<'a>, policy: &'a Document, binding: &'a Document) -> Option<Match<'a>> {
        let constraints = policy.root().dig("spec.matchConstraints");
        let matched = self.matches(cx, constraints).filter(|_| !constraints.get("resourceRules").is_empty())?;
        let bound = self.matches(cx, binding.root().dig("spec.matchResources"))?;
        Some(Match { is_certain: matched.is_certain && bound.is_certain, ..matched })
    }

    /// Applies a policy's `matchConstraints` or a binding's `matchResources`.
    pub fn matches<'a>(&self, cx: &Context<'a>, constraints: Node<'a>) -> Option<Match<'a>> {
        let by_rules = |rules: Node<'a>| {
            if rules.items().any(|rule| self.meets(cx, rule, cx.request.version)) {
                return Some(cx.request.version);
            }
            if constraints.get("matchPolicy").str() == "Exact" { None } else { self.equivalent(cx, rules) }
        };
        let rules = constraints.get("resourceRules");
        let version = if rules.is_empty() { cx.request.version } else { by_rules(rules)? };
        let is_selected = |object: &Document| selects(constraints.get("objectSelector"), object, None);
        if by_rules(constraints.get("excludeResourceRules")).is_some()
            || !(is_selected(self.object) || self.old.is_some_and(is_selected))
        {
            return None;
        }
        match self.namespace_is_selected(cx, constraints.get("namespaceSelector")) {
            Some(false) => None,
            known => Some(Match { version, is_certain: known.is_some() }),
        }
    }

    /// Another version of the same resource that the cluster serves and a rule names.
    fn equivalent<'a>(&self, cx: &Context, rules: Node<'a>) -> Option<&'a str> {
        let request = cx.request;
        let is_served = |version: &str| match builtin::kind(request.group, version, request.kind) {
            Some(kind) => {
                kind.releases.contains(cx.cluster.version()) && !version.contains("alpha") && !version.contains("beta")
            }
            None => (cx.cluster.definition(request.group, request.kind, request.origin))
                .is_some_and(|crd| crd.served_versions().any(|served| served == version)),
        };
        rules.items().find_map(|rule| {
            rule.get("apiVersions")
                .items()
                .map(Node::str)
                .find(|version| self.meets(cx, rule, version) && is_served(version))
        })
    }

    fn meets(&self, cx: &Context, rule: Node, version: &str) -> bool {
        let request = cx.request;
        let lists = |key, wanted| rule.get(key).items().any(|item| item.str() == wanted || item.str() == "*");
        let is_resource = |item: Node| {
            let (resource, subresource) = item.str().split_once('/').unwrap_or((item.str(), ""));
            [self.resource, "*"].contains(&resource) && [request.subresource, "*"].contains(&subresource)
        };
        let names = rule.get("resourceNames");
        rule.get("resources").items().any(is_resource)
            && lists("apiGroups", request.group)
            && lists("apiVersions", version)
            && lists("operations", request.operation.name())
            && rule.get("scope").str() != if self.namespace.is_some() { "Cluster" } else { "Namespaced" }
            && (names.is_empty() || has(names, request.name))
    }

    fn namespace_is_selected(&self, cx: &Context, selector: Node) -> Option<bool> {
        if self.is_namespace() {
            return Some(selects(selector, self.object, Some(self.object.name())));
        }
        let Some(name) = self.namespace.filter(|_| !selector.is_empty()) else { return Some(true) };
        if let Some(namespace) = cx.cluster.namespace(name, cx.request.origin) {
            return Some(selects(selector, &namespace.document, Some(name)));
        }
        let (pairs, expressions) = (selector.get("matchLabels"), selector.get("matchExpressions"));
        let mut keys = pairs.entries().map(|(key, _)| key).chain(each(expressions, "key").map(Node::str));
        match selector::unmet(pairs, expressions, |key| (key == NAME_LABEL).then_some(name)) {
            Some(unmet) => (unmet.key == NAME_LABEL).then_some(false),
            None => keys.all(|key| key == NAME_LABEL).then_some(true),
        }
    }
}

/// Whether a label selector selects an object, which has [`NAME_LABEL`] if it is a Namespace with this `name`.
pub(super) fn selects(selector: Node, object: &Document, name: Option<&str>) -> bool {
    let label = |key: &str| {
        name.filter(|_| key == NAME_LABEL).or_else(|| Some(object.root().dig("metadata.labels").find(key)?.str()))
    };
    selector.is_empty()
        || selector::unmet(selector.get("matchLabels"), selector.get("matchExpressions"), label).is_none()
}
