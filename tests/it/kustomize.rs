//! Kustomizations through the command line: where findings land, what is handed over, and what is never fetched.

use std::net::TcpListener;

use crate::support::{Folder, config_map, deployment, have, project, run};

/// A base that is incomplete without an image, and two overlays that give it one.
fn tree() -> Folder {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  template:\n    spec:\n      containers:\n      - name: web\n        image: nginx\n";
    let overlay = |name: &str| format!("namePrefix: {name}-\nresources: [../../base]\npatches:\n- path: image.yaml\n");
    Folder::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &base()),
        ("overlays/prod/kustomization.yaml", &overlay("prod")),
        ("overlays/prod/image.yaml", patch),
        ("overlays/test/kustomization.yaml", &overlay("test")),
        ("overlays/test/image.yaml", patch),
    ])
}

fn base() -> String {
    deployment("web", "web").replace("image: nginx:1.27", "# The overlays name the image.")
}

fn append(folder: &Folder, name: &str, text: &str) {
    folder.write(name, std::fs::read_to_string(folder.path(name)).unwrap() + text);
}

#[test]
fn the_field_case_has_its_one_error() {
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

#[test]
fn parts_are_never_blamed_for_what_they_leave_out() {
    let folder = tree();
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
    let folder = tree();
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
        let folder = tree();
        append(&folder, "overlays/prod/kustomization.yaml", setting);
        let findings = folder.check("").exits(1).findings();
        assert!(
            findings.len() == 1 && findings[0].starts_with(&format!("overlays/prod/kustomization.yaml:{line} ")),
            "{setting}: {findings:?}"
        );
    }
    let folder = tree();
    append(&folder, "overlays/test/image.yaml", "      - name: Sidecar\n        image: envoy\n");
    let findings = folder.check("overlays/test/image.yaml").exits(1).findings();
    assert!(findings.len() == 1 && findings[0].starts_with("overlays/test/image.yaml:11 "), "{findings:?}");
}

#[test]
fn only_a_rare_feature_needs_the_real_program() {
    let folder = tree();
    let without_programs =
        || run(folder.command("ksplint").env("PATH", "").args(["check", "--format=json"]), "").success();
    assert_eq!((without_programs().count("objects"), without_programs().findings().len()), (2, 0));
    append(&folder, "overlays/prod/kustomization.yaml", "buildMetadata: [originAnnotations]\n");
    assert_eq!(without_programs().findings(), ["overlays/prod/kustomization.yaml:5 warning unchecked/kustomize"]);
    if have(&["kustomize"]) {
        assert!(folder.run("ksplint build overlays/prod").success().stdout.contains("path: ../../base/web.yaml"));
        append(&folder, "overlays/prod/image.yaml", "        imagePullPolicy: Sometimes\n");
        let findings = folder.check("").exits(1).findings();
        assert!(findings.len() == 1 && findings[0].starts_with("overlays/prod/image.yaml:11 "), "{findings:?}");
    }
}

#[test]
fn a_build_that_flux_composes_is_handed_over_too() {
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a, namespace: flux-system}\n\
        spec:\n  path: ./app\n  targetNamespace: shop\n  interval: 1m\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n";
    let tagged = config_map("Bad") + "data: {a: !!binary YQ==}\n";
    let folder = Folder::with(&[("cluster/a.yaml", flux), ("app/a.yaml", &tagged)]);
    folder.commit();
    if have(&["kustomize"]) {
        let findings = folder.check("").exits(1).findings();
        assert!(findings.iter().any(|finding| finding.starts_with("app/a.yaml:4 error")), "{findings:?}");
    }
}

#[test]
fn what_would_need_the_network_or_a_plugin_is_unchecked() {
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
            [if text.contains("plugin") { "plugin.yaml:2" } else { "kustomization.yaml:1" }.to_owned()
                + " warning unchecked/kustomize"],
            "{text}"
        );
    }
}

#[test]
fn a_failed_build_is_a_finding_at_its_cause() {
    let folder = tree();
    folder.write("base/web.yaml", base() + "  oops: [\n");
    assert_eq!(folder.check("").exits(1).findings(), ["base/web.yaml:17 error kustomize/build"]);
    folder.write("base/web.yaml", config_map("web"));
    assert_eq!(folder.check("overlays/prod").exits(1).findings(), ["overlays/prod/image.yaml:4 error kustomize/build"]);
    assert_eq!(folder.check("base/web.yaml").exits(1).count("errors"), 2);

    let cycle =
        Folder::with(&[("a/kustomization.yaml", "resources: [../b]"), ("b/kustomization.yaml", "resources: [../a]")]);
    assert_eq!(cycle.check("").exits(1).findings(), ["b/kustomization.yaml:1 error kustomize/build"]);
}

#[test]
fn since_builds_the_earlier_revision_too() {
    let folder = tree();
    folder.commit();
    folder.check("--since HEAD").success();
    append(&folder, "overlays/prod/kustomization.yaml", "labels:\n- includeSelectors: true\n  pairs: {tier: front}\n");
    folder.check("").success();
    let output = folder.check("--since HEAD").exits(1);
    assert_eq!((output.count("errors"), &output.json()["findings"][0]["overlays"][0]), (1, &"overlays/prod".into()));
}

#[test]
fn a_check_makes_no_request_however_a_url_is_named() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let url = format!("http://{}/p.yaml", listener.local_addr().unwrap());
    let remote = format!("{{apiVersion: builtin, kind: PatchTransformer, metadata: {{name: p}}, path: '{url}'}}");
    // With `buildMetadata`, the build would be handed over if it could be.
    for more in ["", "buildMetadata: [originAnnotations]\n"] {
        let folder = Folder::with(&[
            ("folder/web.yaml", &deployment("web", "a")),
            ("folder/kustomization.yaml", &format!("resources: [web.yaml]\ntransformers: [t]\n{more}")),
            ("folder/t/kustomization.yaml", "resources: [t.yaml]\n"),
            ("folder/t/t.yaml", &format!("# a patch\n{remote}\n")),
            ("list/web.yaml", &deployment("web", "a")),
            ("list/kustomization.yaml", &format!("resources: [web.yaml]\ntransformers: [t.yaml]\n{more}")),
            ("list/t.yaml", &format!("apiVersion: v1\nkind: List\nitems:\n- {remote}\n")),
        ]);
        let output = run(folder.command("ksplint").env("KSP_CHILD_TIMEOUT", "5").args(["check", "--format=json"]), "");
        assert_eq!(output.success().count("unchecked"), 2);
        assert!(listener.accept().is_err());
    }
}

#[test]
fn a_remote_base_does_not_hide_a_fault_in_the_overlays_own_files() {
    let folder = Folder::with(&[
        ("web.yaml", &deployment("web", "a").replace("image:", "imag:")),
        ("kustomization.yaml", "resources: [web.yaml, 'https://git.invalid/base?ref=v1']\n"),
    ]);
    let findings = folder.check("").exits(1).findings();
    assert!(findings.iter().any(|finding| finding.starts_with("web.yaml:14 error")), "{findings:?}");
}

#[test]
fn a_patch_is_not_blamed_for_an_object_whose_name_only_starts_like_its_targets() {
    let service = |name: &str, port: u32| {
        format!("apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{ports: [{{port: {port}}}]}}\n")
    };
    let folder = Folder::with(&[
        ("api/s.yaml", &service("api", 80)),
        ("api/patch.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: api, labels: {a: b}}\n"),
        ("api/kustomization.yaml", "resources: [s.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("api-gateway/s.yaml", &service("api-gateway", 99999)),
        ("api-gateway/kustomization.yaml", "resources: [s.yaml]\n"),
        ("kustomization.yaml", "resources: [api, api-gateway]\n"),
    ]);
    folder.commit();
    folder.check("api/patch.yaml").success();
    folder.check("api-gateway/s.yaml").exits(1);
}

#[test]
fn a_reference_that_misses_a_generated_names_hash_is_warned_of() {
    let web = deployment("web", "a").replace("name: web\nspec", "name: web\n  namespace: shop\nspec");
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &(web + "        envFrom:\n        - configMapRef: {name: settings}\n")),
        ("prod/kustomization.yaml", "resources: [../base]\nconfigMapGenerator:\n- name: settings\n"),
    ]);
    assert_eq!(folder.check("").success().findings(), ["base/web.yaml:19 warning kustomize/unhashed-reference"]);
}

#[test]
fn a_generated_secret_is_not_mistaken_for_one_with_a_like_name() {
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [db.yaml]\n"),
        ("base/db.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"),
        (
            "prod/kustomization.yaml",
            "resources: [../base]\nsecretGenerator:\n- name: db-token\n  literals: [to/ken=hunter2]\n",
        ),
    ]);
    let findings = folder.check("").exits(1).findings();
    assert!(findings.iter().all(|finding| finding.starts_with("prod/kustomization.yaml:")), "{findings:?}");
    assert!(findings.iter().any(|finding| finding.starts_with("prod/kustomization.yaml:4 error")), "{findings:?}");
    assert!(!folder.run("ksplint check").stdout.contains("hunter2"));
}

#[test]
fn an_entry_is_idle_only_if_it_matches_in_no_build() {
    let folder = tree();
    folder.write("part/kustomization.yaml", "kind: Component\nimages:\n- {name: envoy, newTag: v2}\n");
    for overlay in ["prod", "test"] {
        append(&folder, &format!("overlays/{overlay}/kustomization.yaml"), "components: [../../part]\n");
    }
    assert_eq!(folder.check("").success().findings(), ["part/kustomization.yaml:3 warning kustomize/no-match"]);
    append(
        &folder,
        "base/web.yaml",
        "---\napiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec: {containers: [{name: a, image: envoy}]}\n",
    );
    assert!(folder.check("").success().findings().is_empty());
}

#[test]
fn a_limit_range_that_its_kustomization_leaves_out_limits_nothing() {
    let limits = "apiVersion: v1\nkind: LimitRange\nmetadata: {name: a, namespace: shop}\n\
                  spec: {limits: [{type: PersistentVolumeClaim, min: {storage: 5Gi}}]}\n";
    let claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: a, namespace: shop}\n\
                 spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}\n";
    let folder = Folder::with(&[
        ("prod/kustomization.yaml", "resources: []\n"),
        ("prod/limits.yaml", limits),
        ("shop/claim.yaml", claim),
    ]);
    assert_eq!(folder.check("").success().findings(), ["prod/limits.yaml:3 warning kustomize/unused-file"]);
    folder.write("prod/kustomization.yaml", "resources: [limits.yaml]\n");
    assert_eq!(folder.check("").exits(1).findings(), ["shop/claim.yaml:4 error quota/out-of-range"]);
}

#[test]
fn an_absent_file_that_git_ignores_leaves_the_rest_of_its_overlay_to_be_judged() {
    let with = |entry: &str| {
        let folder = Folder::with(&[
            (".gitignore", "*.env\ngenerated/\n"),
            ("base/.gitignore", "/release.yaml\n!public.env\n"),
            ("base/kustomization.yaml", entry),
            ("prod/kustomization.yaml", "namespace: shop\nresources: [../base, a.yaml]\n"),
            ("prod/a.yaml", &config_map("a")),
        ]);
        folder.commit();
        folder
    };
    for entry in [
        "secretGenerator:\n- {name: login, envs: [login.env]}\n",
        "configMapGenerator:\n- {name: b, files: [key=../generated/deep/b.txt]}\n",
        "resources:\n- release.yaml\n",
        "resources:\n- ../generated\n",
        "patches:\n- path: release.yaml\n",
    ] {
        let folder = with(entry);
        for paths in ["", "prod/a.yaml", "base/kustomization.yaml"] {
            assert_eq!(
                folder.check(paths).success().findings(),
                ["base/kustomization.yaml:2 warning unchecked/kustomize"]
            );
        }
        #[cfg(feature = "ksp")]
        assert_eq!(folder.run("ksp render prod").exits(1).stdout, "", "{entry}");
        folder.write("prod/a.yaml", config_map("Not_Fine"));
        assert_eq!(folder.check("").exits(1).findings()[1], "prod/a.yaml:4 error metadata/name");

        // Flux gets only what git has.
        let sync = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
                    metadata: {name: shop, namespace: flux-system}\n\
                    spec: {interval: 1h, path: ./prod, prune: true, sourceRef: {kind: GitRepository, name: flux-system}}\n";
        folder.write("sync.yaml", sync);
        assert!(
            folder.check("").exits(1).findings().contains(&"base/kustomization.yaml:2 error kustomize/build".into())
        );
    }

    let fails = ["base/kustomization.yaml:2 error kustomize/build"];
    assert_eq!(with("configMapGenerator:\n- {name: b, envs: [public.env]}\n").check("").exits(1).findings(), fails);
    assert_eq!(with("resources: [release.yaml,\n  relaese.yaml]\n").check("").exits(1).findings(), fails);
    let folder = with("resources:\n- release.yaml\n");
    folder.write("base/release.yaml", config_map("b"));
    folder.run("git add --force base/release.yaml").success();
    std::fs::remove_file(folder.path("base/release.yaml")).unwrap();
    assert_eq!(folder.check("").exits(1).findings(), fails);
}

#[test]
fn a_resource_without_an_api_version_is_called_that() {
    let misspelled = config_map("a").replace("apiVersion", "piVersion");
    let folder = Folder::with(&[("kustomization.yaml", "resources: [a.yaml]\n"), ("a.yaml", &misspelled)]);
    let output = folder.check("").exits(1);
    assert_eq!(output.findings(), ["a.yaml:1 error yaml/not-an-object"]);
    assert_eq!(output.json()["findings"][0]["help"], "did you mean `apiVersion`?");
}
