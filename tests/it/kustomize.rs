//! Builds with the real kustomize, and findings traced back to their files.

use crate::support::{Folder, config_map, deployment, have, project, run};

/// A base that is incomplete without an image, and two overlays that give it one.
fn tree() -> Option<Folder> {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n      - name: web\n        image: nginx\n";
    let overlay = |name: &str| format!("namePrefix: {name}-\nresources: [../../base]\npatches:\n- path: image.yaml\n");
    have(&["kubectl", "git"]).then(|| {
        Folder::with(&[
            ("base/kustomization.yaml", "resources: [web.yaml]\n"),
            ("base/web.yaml", &base()),
            ("overlays/prod/kustomization.yaml", &overlay("prod")),
            ("overlays/prod/image.yaml", patch),
            ("overlays/test/kustomization.yaml", &overlay("test")),
            ("overlays/test/image.yaml", patch),
        ])
    })
}

fn base() -> String {
    deployment("web", "web").replace("image: nginx:1.27", "# The overlays name the image.")
}

fn append(folder: &Folder, name: &str, text: &str) {
    folder.write(name, std::fs::read_to_string(folder.path(name)).unwrap() + text);
}

#[test]
fn the_field_case_has_its_one_error() {
    if have(&["kubectl"]) {
        let folder = Folder::with(&[]);
        let output = run(
            folder
                .command("ksplint")
                .current_dir(project("tests/fixtures/field/kustomize-patches"))
                .args(["check", "--format=json"]),
            "",
        );
        assert_eq!(output.findings(), ["bad/memory.yaml:11 error resources/request-above-limit"]);
        assert_eq!(output.json()["findings"][0]["related"][0]["file"], "base/deployment.yaml");
    }
}

#[test]
fn parts_are_never_blamed_for_what_they_leave_out() {
    let Some(folder) = tree() else { return };
    for (paths, objects) in
        [(".", 2), ("base", 2), ("base/web.yaml", 2), ("overlays/prod", 1), ("overlays/prod/image.yaml", 1)]
    {
        let output = folder.check(paths).success();
        assert_eq!((output.findings().len(), output.count("objects")), (0, objects), "{paths}");
    }
    folder.write("overlays/prod/old-patch.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\n");
    assert_eq!(folder.check("").success().findings(), ["overlays/prod/old-patch.yaml:2 warning unchecked/kustomize"]);
}

#[test]
fn a_shared_fault_is_reported_once_and_by_one_shard() {
    let Some(folder) = tree() else { return };
    folder.write("base/web.yaml", base().replace("8080", "99999"));
    let output = folder.check("").exits(1);
    assert_eq!(output.findings(), ["base/web.yaml:16 error pod/port-range"]);
    assert_eq!(output.json()["findings"][0]["overlays"], serde_json::json!(["overlays/prod", "overlays/test"]));
    assert_eq!(
        [folder.check("--shard 1/2").findings(), folder.check("--shard 2/2").findings()].concat(),
        output.findings()
    );
}

#[test]
fn a_finding_lands_on_what_set_the_field() {
    let settings = [
        ("- target: {kind: Deployment}\n  patch: |\n    - op: add\n      path: /spec/replicas\n      value: -1\n", 9),
        (
            "- patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata: {name: web}\n    spec:\n      minReadySeconds: -1\n",
            10,
        ),
        ("replicas:\n- name: web\n  count: -2\n", 7),
        ("namespace: Bad\n", 5),
    ];
    for (setting, line) in settings {
        let Some(folder) = tree() else { return };
        append(&folder, "overlays/prod/kustomization.yaml", setting);
        let findings = folder.check("").exits(1).findings();
        assert!(
            findings.len() == 1 && findings[0].starts_with(&format!("overlays/prod/kustomization.yaml:{line} ")),
            "{setting}: {findings:?}"
        );
    }
    let Some(folder) = tree() else { return };
    append(&folder, "overlays/test/image.yaml", "      - name: Sidecar\n        image: envoy\n");
    let findings = folder.check("overlays/test/image.yaml").exits(1).findings();
    assert!(findings.len() == 1 && findings[0].starts_with("overlays/test/image.yaml:11 "), "{findings:?}");
}

#[test]
fn what_would_need_the_network_a_plugin_or_a_missing_program_is_unchecked() {
    let Some(folder) = tree() else { return };
    let output = run(folder.command("ksplint").env("PATH", "").args(["check", "--format=json"]), "").success();
    assert_eq!((output.count("unchecked"), output.count("warnings")), (2, 2));

    let plugin = "apiVersion: example.com/v1\nkind: Maker\nmetadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: ./make}'\n";
    for text in [
        "resources: [\"https://127.0.0.1:1/a.yaml\"]",
        "resources: [\"git@localhost:a/b\"]",
        "helmCharts: [{name: a}]",
        "generators: [plugin.yaml]",
    ] {
        let folder = Folder::with(&[
            ("kustomization.yaml", text),
            ("plugin.yaml", if text.contains("plugin") { plugin } else { "" }),
        ]);
        assert_eq!(
            folder.check("").success().findings(),
            ["kustomization.yaml:1 warning unchecked/kustomize"],
            "{text}"
        );
    }
}

#[test]
fn a_failed_build_is_a_finding_at_its_cause() {
    let Some(folder) = tree() else { return };
    folder.write("base/web.yaml", base() + "  oops: [\n");
    assert_eq!(folder.check("").exits(1).findings(), ["base/web.yaml:17 error kustomize/build"]);
    folder.write("base/web.yaml", config_map("web"));
    assert!(folder.run("ksplint check overlays/prod").exits(1).stdout.contains("Deployment.v1.apps/web"));

    let cycle =
        Folder::with(&[("a/kustomization.yaml", "resources: [../b]"), ("b/kustomization.yaml", "resources: [../a]")]);
    assert_eq!(cycle.check("").exits(1).findings(), ["a/kustomization.yaml:1 error kustomize/build"]);
}

#[test]
fn since_builds_the_earlier_revision_too() {
    let Some(folder) = tree() else { return };
    folder.commit();
    folder.check("--since HEAD").success();
    append(&folder, "overlays/prod/kustomization.yaml", "labels:\n- includeSelectors: true\n  pairs: {tier: front}\n");
    folder.check("").success();
    let output = folder.check("--since HEAD").exits(1);
    assert_eq!((output.count("errors"), &output.json()["findings"][0]["overlays"][0]), (1, &"overlays/prod".into()));
}
