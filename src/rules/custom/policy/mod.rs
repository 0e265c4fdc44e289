//! ValidatingAdmissionPolicies: applying those of the cluster, and validating one that is itself applied.

mod encoding;
mod matching;
mod objects;
mod view;

use std::cell::OnceCell;

use matching::{NoParameters, Target};
pub(crate) use objects::check_match_conditions;
pub(super) use objects::{check_binding, check_policy};
use view::View;

use super::expression::{one_line, shown};
use crate::cel::{self, Evaluator, Meter, Scope, Stop};
use crate::document::{Document, Node, quoted};
use crate::finding::{Finding, Rule, Scaffold, rules};
use crate::rules::Context;
use crate::rules::builtin::expect::{each, has};

const GROUP: &str = "admissionregistration.k8s.io";

/// The state holds a policy for ConfigMaps with this validation, and a binding with this action.
macro_rules! governed {
    ($expression:literal, $action:literal) => {
        Scaffold {
            place: concat!("a ConfigMap, under a policy that is bound with `", $action, "` and wants `", $expression, "`"),
            template: concat!(
                "# file: state/policy.yaml\napiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicy\nmetadata: {name: settings}\n",
                "spec:\n  matchConstraints:\n    resourceRules:\n    - {apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps]}\n",
                "  validations:\n  - expression: \"", $expression, "\"\n---\n",
                "apiVersion: admissionregistration.k8s.io/v1\nkind: ValidatingAdmissionPolicyBinding\nmetadata: {name: settings}\n",
                "spec: {policyName: settings, validationActions: [", $action, "]}\n",
                "# file: settings.yaml\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: settings}\n$\n"
            ),
        }
    };
}

rules! {
    /// A ValidatingAdmissionPolicy that is bound with `Deny` refuses the object. One of its validations is false, or
    /// fails with an error while its `failurePolicy` is `Fail`. The policy sees the object with its defaults.
    DENIED = Error "policy/denied" in governed!("object.data.mode == 'safe'", "Deny"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A ValidatingAdmissionPolicy that is bound with `Warn` objects to the object.
    WARNED = Warning "policy/warned" in governed!("object.data.mode == 'safe'", "Warn"),
    bad: "data: {mode: fast}",
    good: "data: {mode: safe}";

    /// A policy's verdict depends on something that is not known offline. That may be `authorizer`, the user, a field
    /// that the cluster fills in, or a parameter or a Namespace that is not among the files or under `--state`.
    UNDECIDED = Unchecked "unchecked/policy" in governed!("!has(object.data) || request.userInfo.username == 'admin'", "Deny"),
    bad: "data: {mode: fast}",
    good: "immutable: true";
}

pub(super) fn catalog() -> Vec<&'static Rule> {
    [RULES, objects::RULES].concat()
}

/// Applies the cluster's ValidatingAdmissionPolicies to a defaulted object.
pub(crate) fn apply_policies(
    cx: &mut Context,
    resource: &str,
    namespaced: bool,
    object: &Document,
    old: Option<&Document>,
) {
    let (request, cluster) = (cx.request, cx.cluster);
    // No policy applies to policies, so that a bad one can always be mended, nor to what is never stored.
    let is_exempt = request.group == GROUP && request.kind.contains("AdmissionPolicy")
        || matches!(request.group, "authentication.k8s.io" | "authorization.k8s.io");
    let mut bindings =
        cluster.objects_of(GROUP, "ValidatingAdmissionPolicyBinding", request.origin, |_| true).peekable();
    if is_exempt || bindings.peek().is_none() {
        return;
    }
    let namespace = namespaced.then(|| request.namespace.unwrap_or("default"));
    let (target, meter, start) = (Target { resource, namespace, object, old }, Meter::default(), cx.findings.len());
    let own_version = OnceCell::new();
    for binding in bindings {
        let name = binding.root().dig("spec.policyName").str();
        let Some(policy) = cluster.object(GROUP, "ValidatingAdmissionPolicy", name, request.origin) else { continue };
        let constraints = policy.root().dig("spec.matchConstraints");
        let Some(matched) = target.matches(cx, constraints).filter(|_| !constraints.get("resourceRules").is_empty())
        else {
            continue;
        };
        let Some(bound) = target.matches(cx, binding.root().dig("spec.matchResources")) else { continue };
        let converted = OnceCell::new();
        let inputs = if matched.version == request.version { &own_version } else { &converted };
        let inputs = inputs.get_or_init(|| Inputs::new(cx, &target, matched.version));
        let doubt = namespace.filter(|_| !matched.is_certain || !bound.is_certain);
        Run { policy, binding, inputs, meter: &meter, doubt }.all(cx, &target);
    }
    if namespaced && request.namespace.is_none() {
        for finding in &mut cx.findings[start..] {
            let help = finding.help.take().unwrap_or_default();
            finding.help(help + "; the object names no namespace, so it was judged in `default`, which `-n` changes");
        }
    }
}

/// What every policy that wants one API version reads.
struct Inputs {
    object: View,
    old: Option<View>,
    request: View,
    namespace: OnceCell<Option<View>>,
}

impl Inputs {
    fn new(cx: &Context, target: &Target, version: &str) -> Inputs {
        let view = |object| View::of_object(cx, target, object, version);
        let request = View::of_request(cx, target, version);
        Inputs { object: view(target.object), old: target.old.map(view), request, namespace: OnceCell::new() }
    }
}

/// One policy under one binding.
struct Run<'a> {
    policy: &'a Document,
    binding: &'a Document,
    inputs: &'a Inputs,
    meter: &'a Meter,
    /// The namespace, if it is not known whether the binding selects it.
    doubt: Option<&'a str>,
}

impl Run<'_> {
    fn spec(&self, key: &'static str) -> Node<'_> {
        self.policy.root().get("spec").get(key)
    }

    fn expressions(&self, list: &'static str, key: &'static str) -> impl Iterator<Item = &str> {
        each(self.spec(list), key).map(Node::str)
    }

    /// The rule for a failed validation, which there is none of under `Audit` alone.
    fn action(&self) -> Option<&'static Rule> {
        let actions = self.binding.root().dig("spec.validationActions");
        [("Deny", &DENIED), ("Warn", &WARNED)]
            .into_iter()
            .find(|(action, _)| has(actions, action))
            .map(|(_, rule)| rule)
    }

    fn fails_closed(&self) -> bool {
        self.spec("failurePolicy").str() != "Ignore"
    }

    fn all(&self, cx: &mut Context, target: &Target) {
        // The context's lifetime is longer than that of the policy's nodes, and the search needs them to agree.
        let inner = Context::new(cx.request, cx.cluster);
        match matching::parameters(&inner, target, self.spec("paramKind"), self.binding.root().dig("spec.paramRef")) {
            Ok(all) => {
                for parameters in all {
                    self.once(cx, target, parameters.map(|manifest| View::of_manifest(&inner, manifest)).as_ref());
                }
            }
            Err(NoParameters::Misconfigured(reason)) if self.fails_closed() => {
                self.object(
                    cx,
                    &DENIED,
                    None,
                    format!("cannot run, because {reason}"),
                    "mend the binding, or add its parameters".into(),
                );
            }
            Err(NoParameters::Unknown(reason)) if self.action().is_some() => {
                self.undecided(cx, None, &reason)
                    .help("put the parameters among the files, or name them with `--state`");
            }
            Err(_) => {}
        }
    }

    fn once(&self, cx: &mut Context, target: &Target, parameters: Option<&View>) {
        let inputs = self.inputs;
        let compile = |list, key| self.expressions(list, key).map(cel::compiled).collect::<Vec<_>>();
        let (conditions, validations) =
            (compile("matchConditions", "expression"), compile("validations", "expression"));
        let (definitions, annotations) =
            (compile("variables", "expression"), compile("auditAnnotations", "valueExpression"));
        let variables: Vec<_> = self.expressions("variables", "name").zip(definitions.iter().map(|it| &**it)).collect();
        let namespace = inputs.namespace.get_or_init(|| target.namespace.map(|name| View::of_namespace(cx, name)));
        let globals = |namespace| {
            [
                ("object", View::value(Some(&inputs.object))),
                ("oldObject", View::value(inputs.old.as_ref())),
                ("params", View::value(parameters)),
                ("request", View::value(Some(&inputs.request))),
                ("namespaceObject", View::value(namespace)),
                ("authorizer", Err(Stop::Unknown("it asks `authorizer`, which only the cluster has"))),
            ]
        };
        // The server does not give the Namespace to the conditions.
        let (early, globals) = (globals(None), globals(namespace.as_ref()));
        let scope = Scope { globals: &globals, variables: &variables, watched: Some(&inputs.object.document) };

        // A false condition wins over one that fails, and either might be hiding behind one that is unknown.
        let (mut evaluator, mut failed, mut unknown) =
            (Evaluator::new(Scope { globals: &early, ..scope }, self.meter), None, None);
        for (condition, source) in conditions.iter().zip(self.expressions("matchConditions", "expression")) {
            match evaluator.test(condition) {
                Ok(true) => {}
                Ok(false) => return,
                Err(stop) if stop.is_certain() => failed = failed.or(Some((source, stop, evaluator.last_read))),
                Err(stop) => unknown = Some(stop),
            }
        }
        let start = cx.findings.len();
        if let Some((source, stop, at)) = failed {
            self.stopped(cx, self.action(), at, source, &stop);
        } else {
            let is_sensitive = target.object.is_sensitive() || parameters.is_some_and(|it| it.document.is_sensitive());
            let mut evaluator = Evaluator::new(scope, self.meter);
            for (validation, program) in
                self.spec("validations").items().zip(&validations).filter(|_| self.action().is_some())
            {
                let (outcome, at) = (evaluator.test(program), evaluator.last_read);
                match outcome {
                    Ok(true) => {}
                    // A computed message could hold any of a Secret's values.
                    Ok(false) => self.unmet(cx, validation, at, (!is_sensitive).then_some(scope)),
                    Err(stop) => self.stopped(cx, self.action(), at, validation.get("expression").str(), &stop),
                }
            }
            // An audit annotation that fails refuses the object, whatever the binding's actions are.
            for (program, source) in annotations.iter().zip(self.expressions("auditAnnotations", "valueExpression")) {
                if let Some(stop) = evaluator.run(program).err().filter(Stop::is_certain) {
                    self.stopped(cx, Some(&DENIED), evaluator.last_read, source, &stop);
                }
            }
        }
        if let Some(stop) = unknown.filter(|_| cx.findings.len() > start) {
            let path = cx.findings.drain(start..).next().map(|finding| finding.path).unwrap_or_default();
            self.undecided(cx, None, stop.reason()).path = path;
        }
    }

    fn unmet(&self, cx: &mut Context, validation: Node, at: Option<Node>, scope: Option<Scope>) {
        let template = validation.get("messageExpression").as_str().map(cel::compiled);
        let computed = template
            .as_ref()
            .zip(scope)
            .and_then(|(template, scope)| Evaluator::new(scope, self.meter).message(template));
        let expression = shown(validation.get("expression").str());
        let (message, help) = match computed.unwrap_or_else(|| one_line(validation.get("message").str())) {
            message if message.is_empty() => {
                (format!("wants {expression}"), format!("see the binding {}", quoted(self.binding.name())))
            }
            message => (
                format!("says: {message}"),
                format!("under the binding {}, it wants {expression}", quoted(self.binding.name())),
            ),
        };
        if let Some(rule) = self.action() {
            self.object(cx, rule, at, message, help);
        }
    }

    fn stopped(&self, cx: &mut Context, rule: Option<&'static Rule>, at: Option<Node>, source: &str, stop: &Stop) {
        match rule {
            Some(_) if !stop.is_certain() => _ = self.undecided(cx, at, stop.reason()),
            Some(rule) if self.fails_closed() => {
                let help = format!(
                    "an error counts against the object under `failurePolicy: Fail`; the expression is {}",
                    shown(source)
                );
                self.object(cx, rule, at, format!("fails, because {}", stop.reason()), help);
            }
            _ => {}
        }
    }

    /// Reports an objection, unless it is in doubt whether the policy applies.
    fn object(&self, cx: &mut Context, rule: &'static Rule, at: Option<Node>, message: String, help: String) {
        let Some(namespace) = self.doubt else {
            self.report(cx, rule, at, &message).help(help);
            return;
        };
        self.report(
            cx,
            &UNDECIDED,
            at,
            &format!("applies only if it selects the namespace {}, and then it {message}", quoted(namespace)),
        )
        .help("put the Namespace among the files, or name it with `--state`, so that its labels are known");
    }

    fn undecided<'c>(&self, cx: &'c mut Context, at: Option<Node>, reason: &str) -> &'c mut Finding {
        self.report(cx, &UNDECIDED, at, &format!("is not judged, because {reason}"))
            .help("ask the cluster, with `kubectl apply --dry-run=server`")
    }

    fn report<'c>(&self, cx: &'c mut Context, rule: &'static Rule, at: Option<Node>, message: &str) -> &'c mut Finding {
        let at = at.unwrap_or(self.inputs.object.document.root().get("kind"));
        cx.report(rule, at, format!("the policy {} {message}", quoted(self.policy.name())))
    }
}
