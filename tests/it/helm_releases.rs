//! Charts with the values of a Flux HelmRelease.

use crate::helm::{DEPLOYMENT, VALUES, errors, places, shop};
use crate::support::{Folder, have};

/// Its `spec` goes on in line 9.
const RELEASE: &str = "\
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: web, namespace: apps}
spec:
  chart:
    spec:
      sourceRef: {kind: GitRepository, name: flux-system}
      chart: ./shop
";

fn with_release(rest: &str, files: &[(&str, &str)]) -> Option<Folder> {
    let release = format!("{RELEASE}{rest}");
    let own = [("apps/release.yaml", &*release), ("apps/kustomization.yaml", "resources: [release.yaml]\n")];
    shop(&[&own, files].concat())
}

#[test]
fn a_release_is_judged_from_any_of_its_files() {
    let Some(folder) = with_release("  values:\n    port: 0\n", &[]) else { return };
    for path in [".", "apps", "apps/release.yaml", "shop/values.yaml", "shop/templates/deployment.yaml"] {
        assert_eq!(places(&folder.check(path)), ["apps/release.yaml:10"], "{path}");
    }
    std::fs::remove_file(folder.path("apps/kustomization.yaml")).unwrap();
    assert_eq!(places(&folder.check("apps/release.yaml")), ["apps/release.yaml:10"]);
}

#[test]
fn the_defaults_of_a_deployed_chart_are_not_judged_alone() {
    let defaults = VALUES.replace("8080", "0");
    let Some(folder) =
        with_release("  targetNamespace: shop\n  values: {port: 80}\n", &[("shop/values.yaml", &defaults)])
    else {
        return;
    };
    folder.check(".").success();
    let built = folder.run("ksplint build shop").success().stdout;
    assert!(built.contains("name: shop-web") && built.contains("containerPort: 80"), "{built}");
}

#[test]
fn values_come_from_files_and_config_maps() {
    let generator = "resources: [release.yaml]\ngeneratorOptions: {disableNameSuffixHash: true}\n\
                     configMapGenerator:\n- {name: more, files: [values.yaml=more.yaml]}\n";
    let Some(folder) = with_release(
        "      valuesFiles: [shop/values.yaml, shop/values-prod.yaml]\n  valuesFrom: [{kind: ConfigMap, name: more}]\n",
        &[
            ("apps/kustomization.yaml", generator),
            ("apps/more.yaml", "\nport: 0\n"),
            ("shop/values-prod.yaml", "replicas: -1\n"),
        ],
    ) else {
        return;
    };
    assert_eq!(places(&folder.check(".")), ["apps/more.yaml:2", "shop/values-prod.yaml:1"]);
}

#[test]
fn values_in_a_secret_may_fill_any_gap() {
    let template = DEPLOYMENT.replace(".Values.image.repository", ".Values.private");
    let rest = "  valuesFrom: [{kind: Secret, name: more}]\n  values: {replicas: -1}\n";
    let Some(folder) = with_release(rest, &[("shop/templates/deployment.yaml", &template)]) else { return };
    assert_eq!(places(&folder.check(".")), ["apps/release.yaml:10"]);
    folder.write(
        "shop/templates/deployment.yaml",
        template.replace(".Values.private", "required \"set it\" .Values.private"),
    );
    assert!(folder.run("ksplint check .").success().stdout.contains("unchecked/helm"));
    folder.write("apps/release.yaml", RELEASE);
    assert_eq!(errors(&folder.check(".")), ["shop/templates/deployment.yaml:15 helm/template"]);
}

#[test]
fn post_renderers_mend_and_break() {
    let patch = |port| {
        format!(
            "  values: {{port: 0}}\n  postRenderers:\n  - kustomize:\n      patches:\n      - target: {{kind: Deployment}}\n        patch: |\n          \
             - {{op: replace, path: /spec/template/spec/containers/0/ports/0/containerPort, value: {port}}}\n"
        )
    };
    let Some(folder) = with_release(&patch(80), &[]) else { return };
    folder.check(".").success();
    folder.write("apps/release.yaml", format!("{RELEASE}{}", patch(80800)));
    assert_eq!(places(&folder.check(".")), ["apps/release.yaml:15"]);
}

#[test]
fn a_chart_that_is_missing_here_is_an_error_and_one_elsewhere_is_not() {
    let Some(folder) = with_release("", &[("apps/release.yaml", &RELEASE.replace("./shop", "./shop/web"))]) else {
        return;
    };
    assert_eq!(errors(&folder.check(".")), ["apps/release.yaml:8 helm/chart"]);
    folder.write("apps/release.yaml", RELEASE.replace("./shop", "./charts/web").replace("flux-system", "upstream"));
    folder.check(".").success();
}

#[test]
fn a_release_is_upgraded_from_its_earlier_values() {
    let Some(folder) = with_release("", &[]) else { return };
    std::fs::remove_dir_all(folder.path(".git")).unwrap();
    folder.commit();
    folder.write("apps/release.yaml", format!("{RELEASE}  values: {{app: till}}\n"));
    assert_eq!(folder.check("--since HEAD apps/release.yaml").exits(1).count("errors"), 1);
}

/// A release of the chart `stack`, whose only template is `template`.
fn with_stack(template: &str, values: &str) -> Option<Folder> {
    let release = format!("{}  values: {values}\n", RELEASE.replace("shop", "stack").replace("web", "stack"));
    let chart = crate::helm::CHART.replace("shop", "stack");
    shop(&[("apps/release.yaml", &release), ("stack/Chart.yaml", &chart), ("stack/templates/a.yaml", template)])
}

#[test]
fn a_release_that_a_chart_gives_is_followed() {
    let template = format!("{RELEASE}  values:\n    port: {{{{ .Values.port }}}}\n");
    let Some(folder) = with_stack(&template, "{port: 0}") else { return };
    for path in [".", "apps/release.yaml", "stack/templates/a.yaml"] {
        assert_eq!(places(&folder.check(path)), ["apps/release.yaml:9"], "{path}");
    }
    assert!(folder.run("ksplint build stack").success().stdout.contains("containerPort: 0"));
}

#[test]
fn releases_that_give_releases_come_to_an_end() {
    let own = RELEASE.replace("shop", "stack");
    let Some(folder) = with_stack(&own.replace("web", "stack"), "{}") else { return };
    assert!(!folder.check("apps").success().stdout.contains("unchecked/rendered-sync"));
    folder.write("stack/templates/a.yaml", own.replace("web", "{{ .Release.Name }}s"));
    assert!(folder.check("apps").success().stdout.contains("unchecked/rendered-sync"));
}

#[test]
fn a_sync_that_a_chart_gives_and_no_build_follows_is_unchecked() {
    let sync =
        |api_version: &str, kind: &str| format!("apiVersion: {api_version}\nkind: {kind}\nmetadata: {{name: a}}\n");
    for template in [
        sync("kustomize.toolkit.fluxcd.io/v1", "Kustomization"),
        sync("argoproj.io/v1alpha1", "Application"),
        RELEASE.replace("GitRepository", "HelmRepository"),
    ] {
        let Some(folder) = with_stack(&template, "{}") else { return };
        let report = folder.check("apps").success();
        assert!(report.stdout.contains("unchecked/rendered-sync"), "{template}");
        // The release, the sync, and what that deploys.
        assert_eq!(report.count("unchecked"), 3, "{template}");
    }
}

#[test]
fn an_application_from_a_charts_incomplete_defaults_is_unchecked() {
    if !have(&["helm"]) {
        return;
    }
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: a}\n";
    let folder = Folder::with(&[
        ("apps/Chart.yaml", crate::helm::CHART),
        ("apps/values.yaml", "{}\n"),
        ("apps/templates/a.yaml", application),
    ]);
    assert!(!folder.check("").success().stdout.contains("unchecked/rendered-sync"));
    folder.write("apps/values-prod.yaml", "{}\n");
    assert!(folder.check("").success().stdout.contains("unchecked/rendered-sync"));
}
