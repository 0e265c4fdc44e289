//! How an object is applied: server-side, anew, or into one that exists.

use super::{check, column};
use crate::support::{Folder, replay};

const SERVER_SIDE: &str = "argocd.argoproj.io/sync-options: ServerSideApply=true";
const PARTIAL: &str = "kustomize.toolkit.fluxcd.io/ssa: merge";

fn job(annotations: &str, image: &str) -> String {
    format!(
        "apiVersion: batch/v1\nkind: Job\nmetadata: {{name: migrate, annotations: {{{annotations}}}}}\n\
         spec: {{template: {{spec: {{restartPolicy: Never, containers: [{{name: migrate, image: '{image}'}}]}}}}}}\n"
    )
}

fn deployment(metadata: &str, spec: &str, container: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web, {metadata}}}\nspec:\n  {spec}\n  \
         selector: {{matchLabels: {{app: web}}}}\n  template:\n    metadata: {{labels: {{app: web}}}}\n    \
         spec: {{containers: [{{name: web, image: nginx, {container}}}]}}\n"
    )
}

#[test]
fn server_side_applies_get_the_recorded_verdicts() {
    replay("server-side");
}

#[test]
fn an_object_that_is_made_anew_may_change_anything_and_must_still_be_valid() {
    check(&job("", "migrate:2"), Some(&job("", "migrate:1")), "").exits(1);
    for marked in [
        "helm.sh/hook: pre-upgrade",
        "argocd.argoproj.io/hook: PreSync",
        "argocd.argoproj.io/sync-options: 'Force=true,Replace=true'",
        "kustomize.toolkit.fluxcd.io/force: Enabled",
        "kustomize.toolkit.fluxcd.io/ssa: IfNotPresent",
    ] {
        let old = job(marked, "migrate:1");
        assert!(check(&job(marked, "migrate:2"), Some(&old), "").success().findings().is_empty(), "{marked}");
        assert_eq!(column(&check(&job(marked, ""), Some(&old), "").exits(1), "rule"), ["pod/image"], "{marked}");
    }
}

#[test]
fn a_hook_needs_no_name() {
    let hook = job("argocd.argoproj.io/hook: PreSync", "migrate:1").replacen("name: migrate", "generateName: a-", 1);
    assert!(check(&hook, None, "").success().findings().is_empty());
    check(&hook.replace("argocd.argoproj.io/hook: PreSync", SERVER_SIDE), None, "").exits(1);
}

#[test]
fn only_a_server_side_update_keeps_the_defaults_of_the_old_strategy() {
    let updated = |metadata: &str| {
        check(&deployment(metadata, "strategy: {type: Recreate}", ""), Some(&deployment(metadata, "", "")), "")
    };
    updated("").success();
    let output = updated(&format!("annotations: {{{SERVER_SIDE}}}")).exits(1);
    assert_eq!(column(&output, "field"), ["spec.strategy.rollingUpdate"]);
    assert!(column(&output, "help")[0].contains("server-side apply keeps"), "{}", output.stdout);
}

#[test]
fn a_repeated_key_is_one_error_server_side() {
    let twice = "env: [{name: MODE, value: a}, {name: MODE, value: b}]";
    assert_eq!(column(&check(&deployment("", "", twice), None, "").success(), "rule"), ["pod/repeated-entry"]);
    let output = check(&deployment(&format!("annotations: {{{SERVER_SIDE}}}"), "", twice), None, "").exits(1);
    assert_eq!(column(&output, "rule"), ["apply/list-key"]);
}

#[test]
fn only_a_client_side_apply_needs_room_for_a_copy() {
    let large =
        |metadata: &str| check(&deployment(metadata, "", &format!("args: [{}]", "a".repeat(300_000))), None, "");
    assert_eq!(column(&large(""), "rule"), ["object/size"]);
    assert!(large(&format!("annotations: {{{SERVER_SIDE}}}")).success().findings().is_empty());
}

#[test]
fn a_partial_object_is_judged_as_far_as_it_is_known() {
    let partial = |spec: &str| {
        format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: web, annotations: {{{PARTIAL}}}}}\nspec: {spec}\n"
        )
    };
    assert_eq!(column(&check(&partial("{replicas: 4}"), None, "").success(), "rule"), ["unchecked/partial-object"]);
    assert!(
        column(&check(&partial("{replica: 4}"), None, "").exits(1), "rule").contains(&"schema/unknown-field".into())
    );
    let stored = deployment("uid: 6f1c0b1e", "", "");
    assert!(check(&partial("{replicas: 4}"), Some(&stored), "").success().findings().is_empty());
    assert_eq!(column(&check(&partial("{replicas: -4}"), Some(&stored), "").exits(1), "field"), ["spec.replicas"]);
}

#[test]
fn a_build_may_only_mark_a_storage_class_that_came_with_the_cluster() {
    let class = "apiVersion: storage.k8s.io/v1\nkind: StorageClass\nmetadata:\n  name: gp3\n  \
                 annotations: {storageclass.kubernetes.io/is-default-class: 'false'}\n";
    let folder = Folder::with(&[("a.yaml", class), ("kustomization.yaml", "resources: [a.yaml]")]);
    assert_eq!(folder.check("").success().count("unchecked"), 1);
    folder.write("a.yaml", format!("{class}reclaimPolicy: Retain\n"));
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}
