//! Which requests a policy or a binding applies to, and with which parameters.

use crate::document::{Document, Node, quoted, split_api_version};
use crate::rules::Context;
use crate::rules::builtin::expect::{each, has};
use crate::rules::builtin::selector;
use crate::schema::builtin;

/// The label that the server gives every Namespace.
pub(super) const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// What a request is about.
pub(super) struct Target<'a> {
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

impl Target<'_> {
    pub fn is_namespace(&self) -> bool {
        self.resource == "namespaces" && self.object.group().is_empty()
    }

    /// Applies a policy's `matchConstraints` or a binding's `matchResources`.
    pub fn matches<'a>(&self, cx: &Context<'a>, constraints: Node<'a>) -> Option<Match<'a>> {
        let by_rules = |rules: Node<'a>| {
            let exact = [cx.request.version]
                .into_iter()
                .find(|version| rules.items().any(|rule| self.meets(cx, rule, version)));
            exact.or_else(|| (constraints.get("matchPolicy").str() != "Exact").then(|| self.equivalent(cx, rules))?)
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
            Some(kind) => kind.releases.contains(cx.cluster.version()) && !version.contains(['a', 'b']),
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
            return Some(selects(selector, namespace, Some(name)));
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
fn selects(selector: Node, object: &Document, name: Option<&str>) -> bool {
    let label = |key: &str| {
        name.filter(|_| key == NAME_LABEL).or_else(|| Some(object.root().dig("metadata.labels").find(key)?.str()))
    };
    selector.is_empty()
        || selector::unmet(selector.get("matchLabels"), selector.get("matchExpressions"), label).is_none()
}

/// Why a policy cannot be run with a binding.
pub(super) enum NoParameters {
    /// The server fails in the same way, and applies the policy's `failurePolicy`.
    Misconfigured(String),
    /// The cluster may hold them. The text completes "because ...".
    Unknown(String),
}

/// The objects that the policy is run with, one run for each. `None` stands for a run without parameters.
pub(super) fn parameters<'a>(
    cx: &Context<'a>,
    target: &Target<'a>,
    kind: Node<'a>,
    reference: Node<'a>,
) -> Result<Vec<Option<&'a Document>>, NoParameters> {
    if !kind.is_set() || !reference.is_set() {
        return Ok(vec![None]);
    }
    let ((group, version), kind) = (split_api_version(kind.get("apiVersion").str()), kind.get("kind").str());
    let (cluster, origin, name) = (cx.cluster, cx.request.origin, reference.get("name").str());
    let is_namespaced = builtin::kind(group, version, kind).map(|kind| kind.namespaced);
    let is_namespaced = is_namespaced.or_else(|| Some(cluster.definition(group, kind, origin)?.is_namespaced()));
    let written = reference.get("namespace").as_str().filter(|namespace| !namespace.is_empty());
    let namespace = match (is_namespaced, written.or(target.namespace)) {
        (Some(false), _) if written.is_some() => {
            return Err(NoParameters::Misconfigured(format!("its `paramRef` has a namespace, and a {kind} has none")));
        }
        (Some(true), None) => {
            return Err(NoParameters::Misconfigured(
                "its `paramRef` has no namespace, and this object has none to lend".into(),
            ));
        }
        (Some(false), _) => None,
        (_, namespace) => namespace,
    };
    // A manifest without a namespace is taken to go where the object goes, unless its kind may have none at all.
    let own = target.namespace.unwrap_or("default");
    let is_there = move |object: &Document| match (object.namespace(), namespace) {
        (_, None) => true,
        (None, Some(wanted)) => is_namespaced.is_none() || wanted == own,
        (there, wanted) => there == wanted,
    };
    let is_meant = move |object: &Document| {
        if name.is_empty() { selects(reference.get("selector"), object, None) } else { object.name() == name }
    };
    let found: Vec<_> =
        cluster.objects_of(group, kind, origin, is_there).filter(|object| is_meant(object)).map(Some).collect();
    if !found.is_empty() {
        return Ok(found);
    }
    let wanted =
        if name.is_empty() { format!("no {kind} that it selects") } else { format!("no {kind} {}", quoted(name)) };
    let wanted =
        namespace.map_or(wanted.clone(), |namespace| format!("{wanted} in the namespace {}", quoted(namespace)));
    // The files show that a parameter is missing only if they hold its Namespace, and others like it.
    let has_others =
        cluster.objects_of(group, kind, origin, move |object| is_there(object) || is_meant(object)).next().is_some();
    if !has_others || namespace.is_some_and(|namespace| cluster.namespace(namespace, origin).is_none()) {
        return Err(NoParameters::Unknown(format!("the files and the state have {wanted}")));
    }
    match reference.get("parameterNotFoundAction").str() {
        "Deny" => Err(NoParameters::Misconfigured(format!("there is {wanted}"))),
        _ => Ok(found),
    }
}
