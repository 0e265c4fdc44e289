//! What a check makes of `.ksp/`, of JSON schemas and of Crossplane's XRDs.

use super::world::{crd, errors, object};
use crate::support::{Folder, have, project};

/// A tree with the frozen store of format 1, which has the clusters `prod` and `staging`.
fn with_store(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.run("git init -q").success();
    crate::support::run(folder.command("cp").arg("-R").arg(project("tests/fixtures/pulled/v1")).arg(".ksp"), "")
        .success();
    folder
}

const MAPPING: &str = "clusters: {prod: [prod, shared], staging: [staging, shared]}";

#[test]
fn each_path_is_judged_for_its_clusters() {
    // Only staging has the release of Queue with `length`.
    let queue = object("example.com/v1", "Queue", "length");
    let folder = with_store(&[
        (".ksp.yaml", MAPPING),
        ("base/kustomization.yaml", "resources: [queue.yaml]"),
        ("base/queue.yaml", &queue),
        ("prod/kustomization.yaml", "resources: [../base]"),
        ("staging/kustomization.yaml", "resources: [../base]"),
        ("shared/queue.yaml", &queue),
        ("unmapped/queue.yaml", &queue),
        ("unmapped/topic.yaml", &object("example.com/v1", "Topic", "sise")),
    ]);
    let report = folder.check("").exits(1);
    assert_eq!(errors(&report), ["base/queue.yaml:5", "shared/queue.yaml:5", "unmapped/topic.yaml:5"]);
    assert_eq!(report.stdout.matches("(in the cluster prod)").count(), 2);
    assert!(!report.stdout.contains("cluster staging"));
    assert_eq!(errors(&folder.check("base/queue.yaml")), ["base/queue.yaml:5"]);
}

#[test]
fn a_cluster_is_handed_down_through_syncs() {
    let sync = |name: &str| {
        format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
             spec: {{interval: 1h, prune: true, path: ./{name}, sourceRef: {{kind: GitRepository, name: flux-system}}}}\n"
        )
    };
    let folder = with_store(&[
        (".ksp.yaml", MAPPING),
        ("prod/apps.yaml", &sync("apps")),
        ("apps/queues.yaml", &sync("queues")),
        ("queues/queue.yaml", &object("example.com/v1", "Queue", "length")),
    ]);
    assert_eq!(errors(&folder.check("")), ["queues/queue.yaml:5"]);
}

#[test]
fn a_chart_is_rendered_for_each_cluster() {
    if !have(&["helm"]) {
        return;
    }
    // Each cluster takes only its own form of Queue. The one with `size` runs 1.31, and alone serves v1beta3.
    let template = object("example.com/v1", "Queue", "{{ .Values.field | default $own }}");
    let choice = "{{ $old := semverCompare \"<1.32\" .Capabilities.KubeVersion.Version }}\n\
                  {{ $api := .Capabilities.APIVersions.Has \"flowcontrol.apiserver.k8s.io/v1beta3\" }}\n\
                  {{ $own := and $old $api | ternary \"size\" \"length\" }}\n";
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: a, namespace: default}\nspec:\n  \
                   chart: {spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}}\n  values: {field: ''}\n";
    let application = |path: &str| {
        format!(
            "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: a, namespace: default}}\n\
             spec: {{source: {{repoURL: 'https://example.com/shop', path: {path}}}}}\n"
        )
    };
    let folder = with_store(&[
        (".ksp.yaml", MAPPING),
        ("chart/Chart.yaml", crate::helm::CHART),
        ("chart/templates/queue.yaml", &format!("{choice}{template}")),
        ("inflated/kustomization.yaml", "helmGlobals: {chartHome: ..}\nhelmCharts: [{name: chart}]\n"),
    ]);
    for sync in [application("chart"), application("inflated"), release.into()] {
        folder.write("shared/sync.yaml", sync);
        assert_eq!(errors(&folder.check("shared")), [""; 0]);
    }
    folder.write("shared/sync.yaml", release.replace("''", "length"));
    let report = folder.check("shared").exits(1);
    assert!(
        report.count("errors") == 1 && report.stdout.contains("default/a for the cluster prod)"),
        "{}",
        report.stdout
    );
    folder.write("shared/sync.yaml", release.replace("''", "sise"));
    let report = folder.check("shared").exits(1);
    assert!(report.count("errors") == 1 && report.stdout.contains("for the cluster staging"), "{}", report.stdout);
    folder.run("ksplint baseline").success();
    folder.check("").success();
}

#[test]
fn the_only_cluster_gives_the_release_unless_one_is_named() {
    let level = "apiVersion: flowcontrol.apiserver.k8s.io/v1beta3\nkind: PriorityLevelConfiguration\nmetadata: {name: a}\n\
                 spec: {type: Limited, limited: {limitResponse: {type: Reject}}}\n";
    let folder = with_store(&[("a.yaml", level)]);
    folder.run("rm -r .ksp/clusters/staging").success();
    assert_eq!(folder.check("").findings(), ["a.yaml:1 warning api/deprecated"]);
    assert_eq!(folder.check("--kubernetes-version 1.37").findings(), ["a.yaml:1 error api/removed"]);
}

#[test]
fn a_store_that_cannot_be_used_stops_a_check() {
    for (file, text, cause) in [
        (".ksp/pull.lock", "<<<<<<< HEAD", "pull.lock is damaged"),
        (".ksp/clusters/prod/facts", r#"{"format": 2}"#, "upgrade ksp"),
        (".ksp/clusters/prod/objects", "{", "prod/objects"),
        (".ksp.yaml", "clusters: {pord: [a]}", "\"pord\", which has not been pulled"),
    ] {
        let folder = with_store(&[(".ksp.yaml", MAPPING)]);
        folder.write(file, text);
        assert!(folder.check("").exits(2).stderr.contains(cause), "{cause}");
    }
}

#[test]
fn another_repositorys_store_or_one_of_its_clusters_is_state() {
    let other = with_store(&[]);
    let folder = Folder::with(&[
        ("queue.yaml", &object("example.com/v1", "Queue", "length")),
        ("topic.yaml", &object("example.com/v1", "Topic", "sise")),
    ]);
    for (state, refused) in [(".ksp", "topic.yaml:5"), (".ksp/clusters/prod", "queue.yaml:5")] {
        assert_eq!(errors(&folder.check(&format!("--state {}", other.path(state).display()))), [refused]);
    }
}

#[test]
fn json_schemas_are_state() {
    let schema = r#"{"description": "A queue", "type": "object", "properties": {"apiVersion": {"type": "string"},
        "kind": {"type": "string"}, "spec": {"type": "object", "additionalProperties": false, "properties": {
        "size": {"type": ["integer", "null"]}, "port": {"oneOf": [{"type": "string"}, {"type": "integer"}]},
        "free": {"type": "object"}}}}}"#;
    let queue = |field| object("example.com/v1", "Queue", field);
    let folder = Folder::with(&[
        ("schemas/example.com/queue_v1.json", schema),
        ("schemas/example.com/topic_v1.json", r#"{"type": "#),
        ("apps/a.yaml", &(queue("size") + "  port: http\n  free: {any: [thing]}\n")),
        ("apps/b.yaml", &queue("sise")),
        ("apps/c.yaml", &queue("free")),
    ]);
    let report = folder.check("--state schemas apps");
    assert_eq!((errors(&report), report.count("unchecked")), (vec!["apps/b.yaml:5".into(), "apps/c.yaml:5".into()], 0));
    folder.write("apps/d.yaml", object("example.com/v1", "Topic", "size"));
    assert!(folder.check("--state schemas apps").exits(2).stderr.contains("topic_v1.json"));
}

#[test]
fn an_xrd_defines_its_kind_and_its_claim() {
    let xrd = crd("example.com/v1", "XQueue", "size")
        .replace("apiextensions.k8s.io", "apiextensions.crossplane.io")
        .replace("CustomResourceDefinition", "CompositeResourceDefinition")
        .replace("scope: Namespaced", "claimNames: {kind: Queue, plural: queues}");
    let folder = Folder::with(&[
        ("xrd.yaml", &xrd),
        ("a.yaml", &(object("example.com/v1", "Queue", "size") + "  compositionRef: {name: a}\n")),
        ("b.yaml", &object("example.com/v1", "Queue", "sise")),
        ("c.yaml", &object("example.com/v1", "XQueue", "sise")),
    ]);
    assert_eq!(errors(&folder.check("")), ["b.yaml:5", "c.yaml:5"]);
}

#[test]
fn an_alert_may_name_the_kinds_that_the_flux_operator_adds() {
    let api = "notification.toolkit.fluxcd.io/v1beta3";
    let alert = |kind: &str| object(api, "Alert", "kind").replace("kind: 1", &format!("kind: {kind}"));
    let definition = crd(api, "Alert", "kind").replace("{type: integer}", "{type: string, enum: [Bucket]}");
    let folder =
        Folder::with(&[("crd.yaml", &definition), ("a.yaml", &alert("FluxInstance")), ("b.yaml", &alert("Pail"))]);
    assert_eq!(errors(&folder.check("")), ["b.yaml:5"]);
}
