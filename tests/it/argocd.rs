//! Argo CD Applications and ApplicationSets whose source is the repository.

use crate::helm::{CHART, errors, places, shop};
use crate::support::{Folder, config_map, deployment};

const REMOTE: (&str, &str) = (".git/config", "[remote \"origin\"]\n  url = git@git.example.com:team/shop.git\n");
const URL: &str = "repoURL: https://git.example.com/team/shop";

/// An Application whose `spec` goes on in line 6.
fn application(rest: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {{name: web}}\nspec:\n  destination: {{namespace: apps}}\n{rest}"
    )
}

/// An Application whose source goes on in line 9.
fn with_source(path: &str, options: &str) -> String {
    application(&format!("  source:\n    {URL}\n    path: {path}\n{options}"))
}

fn application_set(spec: &str, source: &str) -> String {
    format!(
        "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {{name: all}}\nspec:\n  template:\n    \
         metadata: {{name: web}}\n    spec:\n      source: {{{URL}, {source}}}\n{spec}"
    )
}

#[test]
fn helm_options_are_applied_in_their_order() {
    let options = "    helm:\n      valueFiles: [prod.yaml]\n      values: |\n        port: 81\n        replicas: -1\n      \
                   parameters:\n      - {name: image.pullPolicy, value: Sometimes}\n";
    let files = [
        REMOTE,
        ("app.yaml", &with_source("shop", options)),
        ("shop/prod.yaml", "port: 0\nresources:\n  limits: {cpu: -1}\n"),
    ];
    let Some(folder) = shop(&files) else { return };
    for path in [".", "app.yaml", "shop/prod.yaml"] {
        assert_eq!(places(&folder.check(path)), ["app.yaml:13", "app.yaml:15", "shop/prod.yaml:3"], "{path}");
    }
}

#[test]
fn a_values_file_has_to_exist_unless_it_may_be_missing() {
    let app = with_source("shop", "    helm:\n      valueFiles: [prod.yaml]\n");
    let Some(folder) = shop(&[REMOTE, ("app.yaml", &app)]) else { return };
    assert_eq!(errors(&folder.check(".")), ["app.yaml:10 helm/values"]);
    folder.write("app.yaml", format!("{app}      ignoreMissingValueFiles: true\n"));
    assert!(folder.run("ksplint build shop").success().stdout.contains("name: web"));
}

#[test]
fn values_may_come_from_another_source() {
    let sources = |chart: &str| {
        application(&format!(
            "  sources:\n  - {{{URL}, ref: own}}\n  - {{{chart}, helm: {{valueFiles: [$own/env/prod.yaml]}}}}\n"
        ))
    };
    let Some(folder) =
        shop(&[REMOTE, ("app.yaml", &sources(&format!("{URL}, path: shop"))), ("env/prod.yaml", "port: 0\n")])
    else {
        return;
    };
    assert_eq!(places(&folder.check("env/prod.yaml")), ["env/prod.yaml:1"]);
    folder.write("app.yaml", sources("repoURL: https://charts.invalid, chart: shop"));
    folder.check(".").success();
    folder.write("env/prod.yaml", "a: b: c\n");
    assert_eq!(errors(&folder.check(".")), ["env/prod.yaml:1 helm/values"]);
}

#[test]
fn a_folder_overrides_the_options_of_its_source() {
    let app = with_source("shop", "    helm: {parameters: [{name: port, value: \"0\"}]}\n");
    let overrides = "path: elsewhere\nhelm:\n  parameters:\n  - {name: replicas, value: \"-1\"}\n";
    let Some(folder) = shop(&[REMOTE, ("app.yaml", &app), ("shop/.argocd-source-web.yaml", overrides)]) else { return };
    assert_eq!(places(&folder.check("shop/.argocd-source-web.yaml")), ["shop/.argocd-source-web.yaml:4"]);

    let folder = Folder::with(&[
        REMOTE,
        ("app.yaml", &with_source("base", "")),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &config_map("web")),
        ("base/.argocd-source.yaml", "kustomize:\n  namePrefix: prod-\n"),
    ]);
    assert!(folder.run("ksplint build base").success().stdout.contains("name: prod-web"));
}

#[test]
fn the_applications_of_a_chart_are_followed() {
    let template = with_source("{{ .Values.path }}", "    helm: {valuesObject: {{ toJson .Values.shop }}}\n");
    let Some(folder) = shop(&[
        REMOTE,
        ("apps/Chart.yaml", CHART),
        ("apps/values.yaml", "path: shop\nshop:\n  port: 0\n"),
        ("apps/templates/app.yaml", &template),
    ]) else {
        return;
    };
    assert_eq!(folder.check("shop/templates/deployment.yaml").count("errors"), 1);
    folder.write("root.yaml", with_source("apps", "    helm: {valuesObject: {path: shpo}}\n").replace("web", "root"));
    assert_eq!(errors(&folder.check(".")), ["root.yaml:9 argocd/path"]);
    // With a blank in its defaults, the chart is installed with values that we cannot see.
    std::fs::remove_file(folder.path("root.yaml")).unwrap();
    folder.write("apps/values.yaml", "site: \"\"\n");
    folder.write("apps/templates/app.yaml", with_source("shop/env-{{ .Values.site }}", ""));
    folder.check(".").success();
}

#[test]
fn a_directory_gives_the_files_that_its_options_select() {
    let folder = Folder::with(&[
        REMOTE,
        ("app.yaml", &with_source("plain", "    directory: {recurse: true, exclude: '{old/*,c.yaml}'}\n")),
        ("plain/new/a.yaml", &config_map("a")),
        ("plain/old/b.yaml", &config_map("b")),
        ("plain/c.yaml", &config_map("c")),
    ]);
    assert_eq!(folder.run("ksplint build plain").success().stdout.matches("kind:").count(), 1);
}

#[test]
fn kustomize_options_are_laid_over_the_kustomization() {
    let folder = Folder::with(&[
        REMOTE,
        ("app.yaml", &with_source("base", "    kustomize:\n      replicas:\n      - {name: web, count: -1}\n")),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", &deployment("web", "web")),
    ]);
    assert_eq!(places(&folder.check(".")), ["app.yaml:11"]);
}

#[test]
fn what_a_plugin_reads_is_unchecked() {
    let app = with_source("base", "    plugin: {name: generate}\n");
    let folder =
        Folder::with(&[REMOTE, ("app.yaml", &app), ("base/kustomization.yaml", "resources: [generated.yaml]\n")]);
    assert!(folder.run("ksplint check .").success().stdout.contains("unchecked/argocd"));
}

#[test]
fn a_set_gives_an_application_for_each_folder_and_element() {
    let by_folder = format!("  generators:\n  - git: {{{URL}, directories: [{{path: 'apps/*'}}]}}\n");
    let folder = Folder::with(&[
        REMOTE,
        ("set.yaml", &application_set(&by_folder, "path: '{{path}}', kustomize: {namePrefix: '{{path.basename}}-'}")),
        ("apps/north/kustomization.yaml", "resources: [web.yaml]\n"),
        ("apps/north/web.yaml", &config_map("web")),
    ]);
    assert!(folder.run("ksplint build apps/north").success().stdout.contains("name: north-web"));
    let by_element = "  goTemplate: true\n  generators:\n  - list: {elements: [{site: north}, {site: nroth}]}\n";
    folder.write("set.yaml", application_set(by_element, "path: 'apps/{{ .site }}'"));
    assert_eq!(errors(&folder.check(".")), ["set.yaml:8 argocd/path"]);
    folder.write("set.yaml", application_set("  generators:\n  - clusters: {}\n", "path: 'apps/{{name}}'"));
    assert!(folder.run("ksplint check .").success().stdout.contains("unchecked/argocd"));
}
