//! `ksplint pull --cluster` against a real API server.

use super::world::{World, crd, errors, object};
use crate::support::Cluster;

const HELD: &str = r#"
{apiVersion: v1, kind: Namespace, metadata: {name: strict, labels: {pod-security.kubernetes.io/enforce: restricted}}}
---
{apiVersion: v1, kind: Secret, metadata: {name: limits, namespace: default}, stringData: {most: hunter2}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: limits, namespace: default}, data: {banned: evil}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: unrelated, namespace: default}, data: {a: hunter2}}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: crds},
 rules: [{apiGroups: [apiextensions.k8s.io], resources: ["*"], verbs: [list]}]}
---
{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, metadata: {name: crds},
 roleRef: {kind: ClusterRole, name: crds}, subjects: [{kind: User, name: guest}]}
"#;

/// A policy that refuses the ServiceAccount which its parameter names.
fn policy(name: &str, parameter_kind: &str) -> String {
    format!(
        "---\n{{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicy, metadata: {{name: {name}}}, \
         spec: {{paramKind: {{apiVersion: v1, kind: {parameter_kind}}}, matchConstraints: {{resourceRules: [{{apiGroups: [''], \
         apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}}]}}, \
         validations: [{{expression: 'object.metadata.name != params.data.banned'}}]}}}}\n---\n\
         {{apiVersion: admissionregistration.k8s.io/v1, kind: ValidatingAdmissionPolicyBinding, metadata: {{name: {name}}}, \
         spec: {{policyName: {name}, validationActions: [Deny], \
         paramRef: {{name: limits, namespace: default, parameterNotFoundAction: Deny}}}}}}\n"
    )
}

#[test]
fn a_cluster_gives_its_facts_and_never_a_secret() {
    let Some(cluster) = Cluster::start() else { return };
    let held =
        [&crd("example.com/v1", "Queue", "size"), "---", HELD, &policy("a", "ConfigMap"), &policy("b", "Secret")];
    cluster.kubectl(&["apply", "-f", "-"], held.concat()).success();
    let account =
        |name| format!("{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: {name}, namespace: default}}}}");
    let world = World::with(&[
        ("a.yaml", &object("example.com/v1", "Queue", "sise")),
        ("b.yaml", &account("evil")),
        (
            "c.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: strict}, spec: {containers: [{name: a, image: a}]}}",
        ),
        ("fine.yaml", &account("fine")),
    ]);
    let pull = |kubeconfig: &std::path::Path| {
        world.run(&format!("ksplint pull --cluster --name prod --kubeconfig {}", kubeconfig.display()))
    };
    let refused = || errors(&world.check()).into_iter().collect::<std::collections::BTreeSet<_>>();
    assert!(pull(&cluster.kubeconfig()).success().stdout.contains("binding b are Secrets"));
    assert!(refused().iter().eq(["a.yaml:5", "b.yaml:1", "c.yaml:1"]), "{}", world.check().stdout);
    let stored = world.stored();
    assert!(!stored.values().any(|text| text.contains("hunter2") || text.contains("aHVudGVyMg")));
    let facts: serde_json::Value = serde_json::from_str(&stored[".ksp/clusters/prod/facts"]).unwrap();
    assert!(facts["gates"].as_object().unwrap().len() > 50 && facts["served"]["example.com/v1"][0] == "Queue");
    pull(&cluster.kubeconfig()).success();
    assert_eq!(world.stored(), stored);

    let as_guest = std::fs::read_to_string(cluster.kubeconfig()).unwrap().replace("{token:", "{as: guest, token:");
    world.outside.write("guest", as_guest);
    world.tree.run("rm -r .ksp").success();
    let partial = pull(&world.outside.path("guest")).exits(2);
    assert!(partial.stderr.contains("ksplint: Namespace: kubectl says") && partial.stderr.contains("forbidden"));
    assert!(refused().iter().eq(["a.yaml:5"]));
}
