//! Charts by themselves, with the real helm.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Output, have, run};

pub const CHART: &str = "apiVersion: v2\nname: shop\nversion: 1.0.0\n";
pub const VALUES: &str = "\
replicas: 1
port: 8080
image:
  repository: nginx
  pullPolicy: Always
resources: {}
";
pub const DEPLOYMENT: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Values.app | default \"shop\" }}}
  template:
    metadata:
      labels: {app: {{ .Values.app | default \"shop\" }}}
    spec:
      containers:
      - name: web
        image: {{ .Values.image.repository }}
        imagePullPolicy: {{ .Values.image.pullPolicy }}
        ports:
        - containerPort: {{ .Values.port }}
        {{- with .Values.resources }}
        resources:
          {{- toYaml . | nindent 10 }}
        {{- end }}
";
const TEMPLATE: &str = "shop/templates/deployment.yaml";

/// A repository with the chart `shop` and `files`, unless there is no helm to render it.
pub fn shop(files: &[(&str, &str)]) -> Option<Folder> {
    let chart = [(".git/HEAD", ""), ("shop/Chart.yaml", CHART), ("shop/values.yaml", VALUES), (TEMPLATE, DEPLOYMENT)];
    have(&["helm"]).then(|| Folder::with(&[&chart, files].concat()))
}

/// The errors of a report, each as `file:line rule`.
pub fn errors(output: &Output) -> Vec<String> {
    output.findings().iter().filter(|it| it.contains(" error ")).map(|it| it.replace(" error ", " ")).collect()
}

pub fn places(output: &Output) -> Vec<String> {
    errors(output).iter().map(|it| it.split(' ').next().unwrap().to_owned()).collect()
}

fn config_map(data: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  {data}\n")
}

#[test]
fn a_chart_is_judged_whole_or_from_any_of_its_files() {
    let Some(folder) = shop(&[]) else { return };
    let output = folder.run("ksplint check .").success();
    assert!(output.stdout.contains("1 object in 3 files") && !output.stdout.contains("skipped"), "{}", output.stdout);
    folder.write("shop/values.yaml", VALUES.replace("8080", "80800"));
    for path in [".", "shop", "shop/Chart.yaml", "shop/values.yaml", TEMPLATE] {
        assert_eq!(places(&folder.check(path).exits(1)), ["shop/values.yaml:2"], "{path}");
    }
}

#[test]
fn a_default_that_asks_to_be_replaced_is_left_to_the_installer() {
    let Some(folder) = shop(&[("shop/values.yaml", &VALUES.replace("Always", "<< REPLACE >>"))]) else { return };
    assert!(folder.check(".").success().stdout.contains("leave a value blank"));
}

#[test]
fn a_finding_lands_on_the_value_or_else_on_the_template() {
    let test = "image:\n  pullPolicy: Sometimes\nresources:\n  limits:\n    memory: 1Gb\n";
    let Some(folder) = shop(&[("shop/ci/big-values.yaml", test), ("shop/ci/notes.yaml", "port: 0")]) else { return };
    assert_eq!(places(&folder.check(".")), ["shop/ci/big-values.yaml:2", "shop/ci/big-values.yaml:5"]);
    folder.write("shop/ci/big-values.yaml", "");
    folder.write(TEMPLATE, DEPLOYMENT.replace("replicas: {{", "replica: {{"));
    // With Helm 3 this is a warning.
    assert!(folder.check(".").findings()[0].starts_with(&format!("{TEMPLATE}:6 ")));
    folder.write(TEMPLATE, DEPLOYMENT.replace("name: web", "name: Web"));
    assert_eq!(places(&folder.check(".")), [format!("{TEMPLATE}:14")]);
}

#[test]
fn what_helm_refuses_is_an_error_at_its_line() {
    let schema = r#"{"properties": {"image": {"properties": {"repository": {"pattern": "^x"}}}}}"#;
    for (file, text, expected) in [
        ("shop/templates/a.yaml", &*config_map("a: {{ .Values.x.y }}"), "shop/templates/a.yaml:6 helm/template"),
        ("shop/templates/a.yaml", &config_map("a: {{ nope }}"), "shop/templates/a.yaml:6 helm/template"),
        ("shop/templates/a.yaml", &config_map("a: b: c"), "shop/templates/a.yaml:6 helm/template"),
        ("shop/templates/a.yaml", "metadata: {name: a}\n", "shop/templates/a.yaml:1 helm/template"),
        ("shop/values.yaml", "a: 1\nb: c: d\n", "shop/values.yaml:2 helm/values"),
        ("shop/values.schema.json", schema, "shop/values.yaml:4 helm/values"),
        ("shop/values.schema.json", "{\n,", "shop/values.schema.json:2 helm/chart"),
        ("shop/Chart.yaml", &CHART.replace("1.0.0", "one"), "shop/Chart.yaml:3 helm/chart"),
    ] {
        let Some(folder) = shop(&[(file, text)]) else { return };
        assert_eq!(errors(&folder.check(".").exits(1)), [expected]);
    }
}

#[test]
fn a_chart_that_only_lacks_something_is_unchecked() {
    let dependency =
        format!("{CHART}dependencies:\n- {{name: db, version: 1.0.0, repository: \"https://charts.invalid\"}}\n");
    for (file, text, advice) in [
        ("shop/templates/a.yaml", &*config_map("a: {{ required \"set a\" .Values.a }}"), "ci/NAME-values.yaml"),
        ("shop/values.schema.json", r#"{"required": ["host"]}"#, "ci/NAME-values.yaml"),
        ("shop/Chart.yaml", &dependency, "ksplint pull"),
    ] {
        let Some(folder) = shop(&[(file, text)]) else { return };
        let output = folder.run("ksplint check .").success();
        assert!(output.stdout.contains("unchecked/helm") && output.stdout.contains(advice), "{}", output.stdout);
        assert_eq!(folder.run("ksplint build shop").exits(2).stdout, "");
    }
    let Some(folder) = shop(&[]) else { return };
    let output = run(folder.command("ksplint").args(["check", "."]).env("PATH", ""), "").success();
    assert!(output.stdout.contains("helm is not on PATH"), "{}", output.stdout);
}

#[test]
fn what_defaults_leave_to_the_installer_is_no_error() {
    let Some(folder) = shop(&[("shop/values.yaml", &VALUES.replace("nginx", "\"\""))]) else { return };
    assert_eq!(folder.check(".").success().count("unchecked"), 1);
    folder.write("shop/values.yaml", VALUES);
    for misspelled in [".Values.image.repo", ".Values.imgae.repository"] {
        folder.write(TEMPLATE, DEPLOYMENT.replace(".Values.image.repository", misspelled));
        assert_eq!(places(&folder.check(".")), [format!("{TEMPLATE}:15")]);
        for (file, text) in [
            ("shop/values-prod.yaml", ""),
            ("helmfile.yaml", "releases:\n- chart: ./shop\n"),
            ("deploy/parts/shop.yaml.gotmpl", "releases:\n{{- if .Values.shop }}\n- chart: ../shop\n{{- end }}\n"),
        ] {
            folder.write(file, text);
            assert_eq!(folder.check(".").success().count("unchecked"), 1);
            std::fs::remove_file(folder.path(file)).unwrap();
        }
    }
}

#[test]
fn a_blank_default_inside_a_longer_value_is_no_error() {
    let template = DEPLOYMENT.replace("{{ .Release.Name }}", "shop-{{ .Values.stage }}");
    let Some(folder) = shop(&[(TEMPLATE, &template)]) else { return };
    assert_eq!(errors(&folder.check(".")), [format!("{TEMPLATE}:4 metadata/name")]);
    for blank in ["null", "\"\""] {
        folder.write("shop/values.yaml", format!("{VALUES}stage: {blank}\n"));
        assert_eq!(folder.check(".").success().count("unchecked"), 1);
    }
    folder.write("shop/ci/live-values.yaml", "stage: Live\n");
    assert_eq!(folder.check(".").exits(1).count("errors"), 1);
}

#[test]
fn what_a_walk_skips_is_skipped_in_a_charts_folder_too() {
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: shop}\n";
    let Some(folder) = shop(&[
        ("shop/test/chainsaw-test.yaml", ""),
        ("shop/test/ready.yaml", partial),
        (".gitignore", "/shop/scratch.yaml\n"),
        ("shop/scratch.yaml", partial),
    ]) else {
        return;
    };
    assert_eq!(errors(&folder.check(".")), [""; 0]);
    folder.write("shop/example.yaml", partial);
    folder.check(".").exits(1);
}

#[test]
fn local_and_switched_off_dependencies_need_no_fetching() {
    let dependencies = "dependencies:\n- {name: common, version: 1.0.0, repository: \"file://../common\", alias: extra}\n\
                        - {name: db, version: 1.0.0, repository: \"https://charts.invalid\", condition: db.enabled}\n";
    let Some(folder) = shop(&[
        ("shop/Chart.yaml", &format!("{CHART}{dependencies}")),
        ("shop/values.yaml", &format!("{VALUES}db: {{enabled: false}}\nextra:\n  size: 3\n")),
        ("common/Chart.yaml", &CHART.replace("shop", "common")),
        ("common/values.yaml", "size: small\n"),
        ("common/templates/a.yaml", &config_map("size: {{ .Values.size }}")),
    ]) else {
        return;
    };
    let output = folder.check("common/templates/a.yaml");
    assert_eq!((places(&output), output.count("unchecked")), (vec!["shop/values.yaml:9".to_owned()], 0));
}

#[test]
fn libraries_and_subcharts_are_not_rendered_alone() {
    let Some(folder) = shop(&[
        ("library/Chart.yaml", &format!("{CHART}type: library\n")),
        ("shop/charts/db/Chart.yaml", &CHART.replace("shop", "db")),
        ("shop/charts/db/templates/a.yaml", &config_map("a: {{ .Values.global.site.name }}")),
        ("shop/values.yaml", &format!("{VALUES}global: {{site: {{name: north}}}}\n")),
    ]) else {
        return;
    };
    assert_eq!(folder.check(".").success().count("objects"), 2);
}

#[test]
fn a_chart_sees_the_apis_that_the_cluster_serves() {
    let asks = "a: \"{{ .Capabilities.KubeVersion.Minor }} {{ .Capabilities.APIVersions.Has \"policy/v1beta1\" }} \
                {{ .Capabilities.APIVersions.Has \"apps/v1/Deployment\" }} {{ .Capabilities.APIVersions.Has \"example.com/v1\" }}\"";
    let crd = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: queues.example.com}\nspec:\n  \
               group: example.com\n  scope: Namespaced\n  names: {kind: Queue, plural: queues}\n  \
               versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]\n";
    let Some(folder) = shop(&[("shop/templates/a.yaml", &config_map(asks)), ("crd.yaml", crd)]) else { return };
    let output = folder.run("ksplint build --kubernetes-version 1.31 shop").success();
    assert!(output.stdout.contains("31 false true true"), "{}", output.stdout);
}

#[test]
fn build_equals_helm_template() {
    let hook = config_map("a: b").replace("settings", "hook\n  annotations: {helm.sh/hook: pre-install}");
    let Some(folder) = shop(&[("shop/templates/hook.yaml", &hook), ("shop/ci/a-values.yaml", "replicas: 2")]) else {
        return;
    };
    let objects = |line: &str| {
        let documents = ksp::Document::parse(&folder.run(line).success().stdout).unwrap();
        documents.iter().map(|it| it.root().to_json()).collect::<Vec<_>>()
    };
    assert_eq!(objects("ksplint build shop"), objects("helm template shop"));
    assert_eq!(objects("ksplint build shop/ci/a-values.yaml"), objects("helm template shop -f shop/ci/a-values.yaml"));
}

#[test]
fn a_hook_may_share_its_name_with_another_object() {
    let hook = config_map("a: b").replace("settings", "settings\n  annotations: {helm.sh/hook: pre-install}");
    let Some(folder) = shop(&[("shop/templates/a.yaml", &format!("{hook}---\n{}", config_map("a: b")))]) else {
        return;
    };
    assert_eq!(errors(&folder.check(".")), [""; 0]);
}

#[test]
fn a_schema_fetches_nothing() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/schema.json", server.local_addr().unwrap());
    let schema = format!(
        r#"{{"$schema": "{url}", "properties": {{"image": {{"$ref": "{url}"}}, "port": {{"type": "string"}}}}}}"#
    );
    let Some(folder) = shop(&[("shop/values.schema.json", &schema), ("db/Chart.yaml", &CHART.replace("shop", "db"))])
    else {
        return;
    };
    folder.write("db/values.schema.json", &schema);
    folder.run("helm package db -d shop/charts").success();
    assert_eq!(errors(&folder.check("shop")), ["shop/values.yaml:2 helm/values"]);
    server.set_nonblocking(true).unwrap();
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_second_run_starts_no_helm_and_no_secret_is_cached_or_shown() {
    const PASSWORD: &str = "correct-horse";
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData: {password: {{ .Values.password }}}\n";
    let Some(folder) = shop(&[
        ("shop/values.yaml", &format!("{VALUES}# Any apiVersion will do.\npassword: {PASSWORD}\n")),
        ("shop/templates/secret.yaml", secret),
        (
            "shop/templates/a.yaml",
            &config_map("url: {{ .Values.password }}{{ if .Values.strict }}{{ fail .Values.password }}{{ end }}"),
        ),
        ("shop/ci/strict-values.yaml", "strict: true"),
        ("other.yaml", &config_map("a: b")),
        ("bin/helm", "#!/bin/sh\necho >> started\nPATH=${PATH#*:} exec helm \"$@\"\n"),
    ]) else {
        return;
    };
    std::fs::set_permissions(folder.path("bin/helm"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
    let starts_after = |file: &str| {
        let mut command = folder.command("ksplint");
        let output =
            run(command.args(["check", file]).env("PATH", &path).env("KSP_CACHE_DIR", folder.path("cache")), "");
        assert!(!output.success().stdout.contains(PASSWORD));
        std::fs::read(folder.path("started")).map_or(0, |lines| lines.len())
    };
    assert_eq!(starts_after("other.yaml"), 0);
    let first = starts_after("shop");
    assert!(first > 0 && starts_after("shop") == first);
    for entry in folder.path("cache/renders").read_dir().unwrap().map(Result::unwrap) {
        assert!(!String::from_utf8_lossy(&std::fs::read(entry.path()).unwrap()).contains(PASSWORD));
        std::fs::write(entry.path(), "damaged").unwrap();
    }
    assert_eq!(starts_after("shop"), 2 * first);
}

#[test]
fn an_upgrade_is_judged_against_the_earlier_render() {
    let Some(folder) = shop(&[]) else { return };
    std::fs::remove_dir_all(folder.path(".git")).unwrap();
    folder.commit();
    folder.write("shop/values.yaml", format!("{VALUES}app: till\n"));
    folder.check(".").success();
    assert_eq!(folder.check("--since HEAD shop/values.yaml").exits(1).count("errors"), 1);
}

#[test]
fn a_kustomization_inflates_a_local_chart() {
    let kustomization =
        "helmGlobals: {chartHome: ..}\nhelmCharts:\n- name: shop\n  releaseName: web\n  valuesInline:\n    port: 0\n";
    let Some(folder) = shop(&[("prod/kustomization.yaml", kustomization)]) else { return };
    assert_eq!(places(&folder.check(".")), ["prod/kustomization.yaml:6"]);
    folder.write(TEMPLATE, DEPLOYMENT.replace("name: web", "name: Web"));
    assert_eq!(places(&folder.check(TEMPLATE)), [format!("{TEMPLATE}:14")]);
}
