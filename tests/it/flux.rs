//! What Flux deploys. The rules' own examples cover the plain cases.

use serde_json::Value;

use crate::support::{Folder, config_map, deployment, have};

/// A Flux Kustomization whose `spec` goes on with `rest`, from line 7.
fn sync(name: &str, path: &str, rest: &str) -> String {
    let rest: String = rest.lines().map(|line| format!("  {line}\n")).collect();
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: {path}\n{rest}"
    )
}

fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write(".git/HEAD", "");
    folder
}

fn findings(folder: &Folder, arguments: &str) -> Vec<String> {
    folder.check(&format!("--unknown-kinds allow {arguments}")).findings()
}

fn objects(yaml: &str) -> Vec<Value> {
    let mut objects: Vec<Value> = ksp::Document::parse(yaml).unwrap().iter().map(|it| it.root().to_json()).collect();
    objects.sort_by_key(|object| format!("{} {}", object["kind"], object["metadata"]["name"]));
    objects
}

#[test]
fn the_build_is_the_one_that_flux_gives() {
    let settings = "targetNamespace: shop\nnamePrefix: a-\ninterval: 1m\nprune: true\ncommonMetadata: {labels: {team: x}, annotations: {note: z}}\n\
        images: [{name: nginx, newTag: \"2\"}]\ncomponents: [../../parts/extra]\n\
        postBuild: {substitute: {COUNT: \"3\", Q: '\"7\"', WORD: it}}\n\
        patches:\n- target: {kind: Deployment}\n  patch: |\n    - {op: add, path: /spec/replicas, value: \"${COUNT}\"}";
    let data = "data:\n  quoted: ${Q}\n  in-text: \"a: ${COUNT}\"\n  ${WORD}-key: $${WORD} $WORD\n  default: ${NONE:=d}${WORD^^}\n  \
                script: |\n    echo ${WORD}\n    echo $$\n";
    let opted_out = config_map("raw")
        + "  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}\ndata: {a: \"${COUNT}\"}\n";
    let folder = repository(&[
        ("clusters/shop.yaml", &sync("shop", "./apps/shop", settings)),
        ("apps/shop/web.yaml", &deployment("web", "web")),
        ("apps/shop/deep/er/settings.yml", &(config_map("settings") + data)),
        ("apps/shop/raw.yaml", &opted_out),
        (
            "apps/shop/left-out.json",
            "{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"json\"}}",
        ),
        ("apps/shop/made/kustomization.yaml", "configMapGenerator: [{name: made, literals: [a=b]}]\n"),
        (
            "parts/extra/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nresources: [extra.yaml]\n",
        ),
        ("parts/extra/extra.yaml", &config_map("extra")),
    ]);
    assert_eq!(findings(&folder, "apps"), ["clusters/shop.yaml:18 warning flux/variable-type"]);
    let ours = objects(&folder.run("ksplint build apps/shop").success().stdout);
    assert_eq!((ours.len(), &ours[4]["spec"]["replicas"]), (5, &3.into()));
    if have(&["flux"]) {
        let flux = "flux build kustomization shop --dry-run --path apps/shop --kustomization-file clusters/shop.yaml";
        assert_eq!(ours, objects(&folder.run(flux).success().stdout));
    }
}

#[test]
fn a_child_gets_its_parents_patches_and_variables() {
    let parent = "postBuild: {substitute: {ENV: prod}}\npatches:\n- target: {kind: Kustomization}\n  patch: |\n    \
                  - {op: add, path: /spec/targetNamespace, value: Shop}";
    let folder = repository(&[
        ("clusters/prod/apps.yaml", &sync("apps", "./syncs", parent)),
        ("syncs/shop.yaml", &sync("shop", "./apps/${ENV}", "")),
        ("apps/prod/settings.yaml", &config_map("settings")),
    ]);
    let expected = ["clusters/prod/apps.yaml:11 error metadata/namespace"];
    for paths in ["", "clusters/prod/apps.yaml", "apps/prod"] {
        assert_eq!(findings(&folder, paths), expected, "{paths}");
    }
}

#[test]
fn placeholders_belong_to_a_build() {
    let app = |name: &str| config_map(name) + "  namespace: shop\n";
    let from = |name: &str| format!("postBuild:\n  substituteFrom: [{{kind: ConfigMap, name: {name}}}]");
    let folder = repository(&[
        ("clusters/known.yaml", &sync("known", "./known", &from("variables"))),
        ("clusters/variables.yaml", &(config_map("variables") + "  namespace: flux-system\ndata: {GOOD: a, BAD: A}\n")),
        ("clusters/outside.yaml", &sync("outside", "./outside", &from("made-by-terraform"))),
        ("clusters/none.yaml", &sync("none", "./none", "")),
        ("known/good.yaml", &app("${GOOD}")),
        ("known/bad.yaml", &app("${BAD}")),
        ("outside/a.yaml", &app("${ANY}")),
        ("none/a.yaml", &app("${GOOD}")),
    ]);
    let expected = [
        "known/bad.yaml:4 error metadata/name",
        "none/a.yaml:4 error metadata/name",
        "outside/a.yaml:4 warning unchecked/placeholder",
    ];
    assert_eq!(findings(&folder, ""), expected);
}

#[test]
fn a_kustomization_in_another_repository_may_fill_in_variables() {
    let folder =
        repository(&[("app/kustomization.yaml", "resources: [a.yaml]"), ("app/a.yaml", &config_map("app-${ANY}"))]);
    assert_eq!(findings(&folder, ""), ["app/a.yaml:4 error metadata/name"]);
    folder.write(
        "sources/a.yaml",
        "apiVersion: source.toolkit.fluxcd.io/v1\nkind: HelmRepository\nmetadata: {name: a}\n",
    );
    assert_eq!(findings(&folder, ""), ["app/a.yaml:4 warning unchecked/placeholder"]);
}

#[test]
fn a_secrets_variable_is_never_filled_in() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: hidden, namespace: flux-system}\nstringData: {WORD: Canary_Value}\n";
    let folder = repository(&[
        (
            "clusters/shop.yaml",
            &sync("shop", "./app", "targetNamespace: a\npostBuild: {substituteFrom: [{kind: Secret, name: hidden}]}"),
        ),
        ("clusters/secret.yaml", secret),
        ("app/a.yaml", &(config_map("${WORD}") + "data: {a: \"x${WROD}\"}\n")),
    ]);
    for command in ["ksplint check", "ksplint build app", "ksplint build ."] {
        assert!(!folder.run(command).success().stdout.contains("Canary"), "{command}");
    }
    assert!(findings(&folder, "app").contains(&"app/a.yaml:5 warning flux/undefined-variable".into()));
}

#[test]
fn a_path_in_another_repository_is_no_finding() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\nmetadata: {name: theirs, namespace: flux-system}\n\
                  spec: {url: \"https://git.example.com/theirs\"}\n";
    let theirs =
        |name: &str, path: &str| sync(name, path, "").replace("name: flux-system}\n  path", "name: theirs}\n  path");
    let folder = repository(&[
        ("clusters/theirs.yaml", &format!("{source}---\n{}---\n{}", theirs("a", "./deploy"), theirs("b", "./"))),
        ("apps/settings.yaml", &config_map("settings")),
    ]);
    assert_eq!(findings(&folder, ""), [""; 0]);
}

#[test]
fn a_folder_of_the_same_name_does_not_make_a_second_source_this_repository() {
    let from = |source: &str, paths: &[&str]| {
        let of_source = |path: &&str| {
            sync(path, path, "").replace("name: flux-system}\n  path", &format!("name: {source}}}\n  path")) + "---\n"
        };
        paths.iter().map(of_source).collect::<String>()
            + &format!(
                "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
                 metadata: {{name: {source}, namespace: flux-system}}\nspec: {{url: 'https://git.example.com/{source}'}}\n"
            )
    };
    let settings = config_map("settings") + "  namespace: shop\n";
    let folder = repository(&[
        ("clusters/theirs.yaml", &from("theirs", &["config"])),
        ("config/images.yaml", "images: []\n"),
        ("a/a.yaml", &settings),
        ("b/b.yaml", &settings),
        ("c/c.yaml", &settings),
    ]);
    assert_eq!(findings(&folder, ""), ["config/images.yaml:1 error kustomize/build"]);
    folder.write("clusters/ours.yaml", from("ours", &["a", "b", "c"]));
    assert_eq!(findings(&folder, ""), [""; 0]);
}

#[test]
fn references_resolve_within_a_cluster() {
    let release = |rest: &str| {
        format!(
            "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {{name: web}}\nspec:\n  chartRef: {{kind: OCIRepository, name: charts}}\n  {rest}\n"
        )
    };
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: OCIRepository\nmetadata: {name: charts}\n";
    let folder = repository(&[
        ("clusters/a.yaml", &sync("apps", "./apps", "targetNamespace: shop\ndependsOn: [{name: infra}]")),
        ("clusters/b.yaml", &sync("infra", "./apps/none", "suspend: true")),
        ("apps/source.yaml", source),
        ("apps/values.yaml", &(config_map("values") + "data: {values.yaml: \"a: 1\"}\n")),
        ("apps/web.yaml", &release("valuesFrom: [{kind: ConfigMap, name: values}]")),
    ]);
    let errors = || findings(&folder, "").into_iter().filter(|it| !it.contains("unchecked/")).collect::<Vec<_>>();
    assert_eq!(errors(), [""; 0]);
    for fault in
        ["valuesFrom: [{kind: ConfigMap, name: valeus}]", "valuesFrom: [{kind: ConfigMap, name: values, valuesKey: b}]"]
    {
        folder.write("apps/web.yaml", release(fault));
        assert_eq!(errors(), ["apps/web.yaml:6 error flux/reference"], "{fault}");
    }
    folder.write("apps/web.yaml", release("").replace("name: charts", "name: chart"));
    folder.write("clusters/b.yaml", sync("infra", "./apps/none", "suspend: true\ndependsOn: [{name: apps}]"));
    let circle = ["clusters/a.yaml:8 error flux/dependency-cycle", "clusters/b.yaml:8 error flux/dependency-cycle"];
    assert_eq!(errors(), ["apps/web.yaml:5 error flux/reference", circle[0], circle[1]]);
}

#[test]
fn a_sync_that_applies_itself_and_waits_for_another_is_not_a_whole_cluster() {
    let folder = repository(&[
        ("flux-system/sync.yaml", &sync("flux-system", "./flux-system", "")),
        ("previews/sync.yaml", &sync("previews", "./previews", "dependsOn: [{name: flux-system}]")),
    ]);
    assert_eq!(findings(&folder, ""), [""; 0]);
}

#[test]
fn all_of_a_sops_document_but_its_values_is_judged() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: Login}\ndata:\n  a: ENC[AES256_GCM,data:Tr7o,iv:AA==,tag:AA==,type:str]\n\
                  sops: {version: 3.9.0}\n";
    let folder = repository(&[
        ("clusters/shop.yaml", &sync("shop", "./app", "targetNamespace: a\ndecryption: {provider: sops}")),
        ("app/secret.yaml", secret),
    ]);
    assert_eq!(
        findings(&folder, ""),
        ["app/secret.yaml:3 error metadata/name", "app/secret.yaml:6 warning unchecked/sops"]
    );
}

#[test]
fn an_update_is_server_side_and_force_makes_an_object_anew() {
    if !have(&["git"]) {
        return;
    }
    let folder = Folder::with(&[
        ("clusters/shop.yaml", &sync("shop", "./app", "targetNamespace: a")),
        ("app/web.yaml", &deployment("web", "web")),
    ]);
    folder.commit();
    folder.write("app/web.yaml", deployment("web", "web") + "  strategy: {type: Recreate}\n");
    assert!(findings(&folder, "--since HEAD")[0].starts_with("app/web.yaml:17 error"));

    folder.write("app/web.yaml", deployment("web", "other"));
    assert_eq!(findings(&folder, "--since HEAD app/web.yaml"), ["app/web.yaml:7 error update/immutable"]);
    folder.write("clusters/shop.yaml", sync("shop", "./app", "targetNamespace: a\nforce: true"));
    folder.check("--since HEAD").success();
}

#[test]
fn what_no_sync_reaches_is_not_blamed_for_what_a_patch_would_add() {
    let patch = "targetNamespace: a\npatches:\n- target: {kind: Deployment}\n  patch: |\n    \
                 - {op: add, path: /spec/template/spec/containers/0/image, value: web}";
    let web = deployment("web", "web").replace("image: nginx:1.27", "# The patch gives the image.");
    let folder = repository(&[
        ("clusters/shop.yaml", &sync("shop", "./app", patch)),
        ("app/web.yaml", &web),
        ("archive/web.yaml", &web),
    ]);
    assert_eq!(findings(&folder, ""), ["archive/web.yaml:2 warning unchecked/kustomize"]);
}

#[test]
fn a_kustomization_that_applies_itself_fills_in_its_own_variables() {
    let variables = "postBuild: {substitute: {ENV: prod, NAME: \"app-${ENV}\"}}";
    let folder = repository(&[
        ("cluster/sync.yaml", &sync("flux-system", "./cluster", variables)),
        ("cluster/settings.yaml", &(config_map("${NAME}") + "  namespace: shop\n")),
    ]);
    assert_eq!(findings(&folder, ""), [""; 0]);
    assert!(folder.run("ksplint build cluster").success().stdout.contains("name: app-prod"));
}
