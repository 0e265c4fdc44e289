//! `--fix`, `--unsafe-fixes` and `--diff`.

use crate::support::{Folder, config_map, deployment, project};

const INGRESS: &str = "\
apiVersion: extensions/v1beta1
kind: Ingress
metadata:
  name: web
spec:
  backend: {serviceName: other, servicePort: http}
  rules:
  - http:
      paths:
      - path: /
        backend:
          serviceName: web  # the shop
          servicePort: 80
";

fn text_of(folder: &Folder, name: &str) -> String {
    std::fs::read_to_string(folder.path(name)).unwrap()
}

/// The text after fixing, which a second run leaves alone.
#[track_caller]
fn fixed(text: &str, flags: &str) -> String {
    let folder = Folder::with(&[("a.yaml", text)]);
    folder.check(&format!("--fix {flags}"));
    assert_eq!(folder.check(&format!("--fix {flags}")).count("fixed"), 0);
    text_of(&folder, "a.yaml")
}

fn with_data(entries: &str) -> String {
    format!("{}data:\n{entries}", config_map("a"))
}

fn with_container(lines: &str) -> String {
    deployment("web", "web") + &lines.lines().map(|line| format!("        {line}\n")).collect::<String>()
}

#[test]
fn safe_fixes_change_only_the_bytes_concerned() {
    let role = "apiVersion: 'rbac.authorization.k8s.io/v1beta1'  # old\nkind: Role\nmetadata: {name: a}\n";
    let cases = [
        (with_data("  a:   0644  # mode\n  b: yes\n  c: 1.10\n"), with_data("  a:   \"0644\"  # mode\n  b: \"yes\"\n  c: \"1.10\"\n")),
        (with_container("imagepullpolicy: Always"), with_container("imagePullPolicy: Always")),
        (config_map("a").replace("apiVersion", "apiversion"), config_map("a")),
        (role.into(), role.replace("v1beta1", "v1")),
        (config_map("a  # ksplint: ignore metadata/name -- why"), config_map("a")),
        (format!("# ksplint: ignore pod/port-range\n{}", config_map("a")), config_map("a")),
        (
            config_map("A # ksplint: ignore metadata/label, metadata/name, pod/port-range"),
            config_map("A # ksplint: ignore metadata/name"),
        ),
        (
            deployment("web\n  generation: 2\n  managedFields:\n  - manager: kubectl\n  uid: 6f1c", "web") + "status:\n  replicas: 1\n",
            deployment("web", "web"),
        ),
        (
            r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a", "resourceVersion": "1", "uid": "b"}}"#.into(),
            r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#.into(),
        ),
    ];
    for (before, after) in cases {
        assert_eq!(fixed(&before, ""), after);
    }
}

#[test]
fn guesses_need_the_flag() {
    let budget = "apiVersion: policy/v1beta1\nkind: PodDisruptionBudget\nmetadata: {name: a}\nspec: {selector: {}}\n";
    let cases = [
        (with_container("imagePulPolicy: Always"), with_container("imagePullPolicy: Always")),
        (with_container("imagePullPolicy: Allways"), with_container("imagePullPolicy: Always")),
        (with_container("tty: \"true\""), with_container("tty: true")),
        (
            with_container("resources: {limits: {memory: 512MB}}"),
            with_container("resources: {limits: {memory: 512Mi}}"),
        ),
        (
            with_container("resources:\nlimits:  # most\n  cpu: 1\nrequests: {cpu: 1}"),
            with_container("resources:\n  limits:  # most\n    cpu: 1\n  requests: {cpu: 1}"),
        ),
        (with_container("hostNetwork: true"), deployment("web", "web") + "      hostNetwork: true\n"),
        (with_container("limits:\n  cpu: 1"), with_container("resources:\n  limits:\n    cpu: 1")),
        (budget.into(), budget.replace("v1beta1", "v1")),
    ];
    for (before, after) in cases {
        assert_eq!(fixed(&before, ""), before);
        assert_eq!(fixed(&before, "--unsafe-fixes"), after);
    }
}

#[test]
fn an_old_api_gets_its_fields_rewritten() {
    let expected = INGRESS
        .replace("extensions/v1beta1", "networking.k8s.io/v1")
        .replace(
            "backend: {serviceName: other, servicePort: http}",
            "defaultBackend: {service: {name: other, port: {name: http}}}",
        )
        .replace("serviceName: web", "service:\n            name: web")
        .replace("servicePort: 80", "  port:\n              number: 80\n        pathType: ImplementationSpecific");
    assert_eq!(fixed(INGRESS, ""), INGRESS);
    assert_eq!(fixed(INGRESS, "--unsafe-fixes"), expected);
    assert_eq!(fixed(&INGRESS.replace("extensions/v1beta1", "networking.k8s.io/v1"), "--unsafe-fixes"), expected);

    let old = deployment("web", "web")
        .replace("apps/v1", "apps/v1beta1")
        .replace("  selector:\n    matchLabels: {app: web}\n", "");
    assert!(fixed(&old, "--unsafe-fixes").ends_with("  selector:\n    matchLabels: {app: web}\n"));
    let scaler = "apiVersion: autoscaling/v2beta1\nkind: HorizontalPodAutoscaler\nmetadata: {name: a}\nspec:\n  maxReplicas: 2\n  \
                  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: a}\n  metrics:\n  - type: Resource\n    \
                  resource: {name: cpu, targetAverageUtilization: 60}\n";
    assert!(
        fixed(scaler, "--unsafe-fixes").contains("{name: cpu, target: {type: Utilization, averageUtilization: 60}}")
    );
}

#[test]
fn a_fix_that_gains_an_error_is_dropped_and_its_neighbours_are_kept() {
    let labels = |a: &str, b: &str| format!("{}  labels:\n    a: {a}\n    b: -1\n    c: {b}\n", config_map("a"));
    let folder = Folder::with(&[("a.yaml", &labels("1", "2"))]);
    assert!(
        folder.run("ksplint check").stdout.contains("3 errors, 0 warnings, 0 unchecked; 2 can be fixed with --fix")
    );
    assert_eq!(folder.check("--fix").exits(1).count("fixed"), 2);
    assert_eq!(text_of(&folder, "a.yaml"), labels("\"1\"", "\"2\""));
}

#[test]
fn some_places_are_never_edited() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\n";
    let untouchable = [
        with_data("  a: &port 80\n  b: *port\n"),
        format!("{}  labels: &shared\n    a: 1\n  annotations: *shared\n", config_map("a")),
        format!("# Source: chart/templates/a.yaml\n{}", with_data("  a: 1\n")),
        format!("{secret}data: {{pin: 1234}}\n"),
        format!("{}sops: {{version: 3.9.0, mac: \"ENC[AES256_GCM,data:Tr7o,type:str]\"}}\n", with_data("  a: 1\n")),
        // The comment may be for what the error hides.
        with_container("port: [{containerPort: 0}]  # ksplint: ignore pod/port-range"),
    ];
    for text in untouchable {
        assert_eq!(fixed(&text, ""), text);
    }
    assert!(
        Folder::with(&[])
            .pipe("ksplint check --fix -", with_data("  a: 1\n"))
            .exits(2)
            .stderr
            .contains("standard input")
    );
}

#[test]
fn a_base_is_fixed_only_for_the_sake_of_all_its_overlays() {
    let (bad, overlay) = (with_data("  a: 1\n"), "resources: [../base]\n");
    let folder = Folder::with(&[
        ("base/kustomization.yaml", "resources: [a.yaml]"),
        ("base/a.yaml", &bad),
        ("blue/kustomization.yaml", overlay),
        ("green/kustomization.yaml", &format!("{overlay}patches: [{{path: patch.yaml}}]")),
        ("green/patch.yaml", &with_data("  a: 2\n")),
    ]);
    assert_eq!(folder.check("--fix").exits(1).findings(), ["base/a.yaml:6 error schema/type"]);
    assert_eq!(
        [text_of(&folder, "base/a.yaml"), text_of(&folder, "green/patch.yaml")],
        [bad, with_data("  a: \"2\"\n")]
    );

    folder.write("green/patch.yaml", with_data("  b: two\n"));
    assert_eq!(folder.check("--fix blue").exits(1).count("fixed"), 0, "the base was not named");
    folder.check("--fix").success();
}

#[test]
fn a_fix_never_makes_a_patch_lose_its_target() {
    let role = "apiVersion: rbac.authorization.k8s.io/v1beta1\nkind: Role\nmetadata: {name: a}\n";
    let patch =
        "patches:\n- target: {version: v1beta1}\n  patch: '[{\"op\": \"add\", \"path\": \"/rules\", \"value\": []}]'\n";
    let folder = Folder::with(&[("kustomization.yaml", &format!("resources: [a.yaml]\n{patch}")), ("a.yaml", role)]);
    assert_eq!(folder.check("--fix").exits(1).count("fixed"), 0);

    // The harm shows in the kustomization, and few trials have to tell which fix of each build did it.
    let folder = Folder::with(&[("plain.yaml", &with_data("  a: 1\n"))]);
    for number in 0..50 {
        folder.write(format!("{number}/kustomization.yaml"), format!("resources: [a.yaml, b.yaml]\n{patch}"));
        folder.write(format!("{number}/a.yaml"), role);
        folder.write(format!("{number}/b.yaml"), with_data("  a: 1\n"));
    }
    assert_eq!(folder.check("").exits(1).count("fixable"), 51);
    let output = folder.check("--fix").exits(1);
    assert_eq!((output.count("fixed"), output.count("errors")), (51, 50));
}

#[test]
fn a_file_keeps_its_encoding_and_its_line_ends() {
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
    };
    let folder = Folder::with(&[]);
    folder.write("a.yaml", utf16(INGRESS));
    folder.check("--fix --unsafe-fixes").success();
    assert_eq!(std::fs::read(folder.path("a.yaml")).unwrap(), utf16(&fixed(INGRESS, "--unsafe-fixes")));
}

#[test]
fn a_diff_changes_nothing_and_shows_no_secret() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  word: hunter2 # hunter3\n  pin: 90210\n";
    let text = format!("{secret}---\n{}", with_data("  a: 1\n"));
    let folder = Folder::with(&[("a.yaml", &text)]);
    let output = folder.run("ksplint check --diff").exits(1);
    assert!(output.stdout.starts_with("--- a/a.yaml\n+++ b/a.yaml\n@@ "), "{}", output.stdout);
    assert!(
        output.stdout.contains("-  pin: ***\n+  pin: ***\n ---\n") && output.stdout.ends_with("-  a: 1\n+  a: \"1\"\n"),
        "{}",
        output.stdout
    );
    let all = [output.stdout, output.stderr, folder.run("ksplint check --format sarif").stdout].concat();
    assert!(!all.contains("hunter") && !all.contains("90210"), "{all}");
    assert_eq!(text_of(&folder, "a.yaml"), text);

    let item = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: 1}}";
    folder.write("a.yaml", format!("apiVersion: v1\nkind: List\nitems:\n{item}\n"));
    assert!(folder.run("ksplint check --diff").stdout.contains(&format!("\n-{item}\n")));
}

#[test]
fn sarif_carries_the_fixes() {
    let log = Folder::with(&[("a.yaml", &with_container("Tty: true"))]).run("ksplint check --format sarif").json();
    let replacement = &log["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0];
    let region = serde_json::json!({"startLine": 17, "startColumn": 9, "endLine": 17, "endColumn": 12});
    assert_eq!(*replacement, serde_json::json!({"deletedRegion": region, "insertedContent": {"text": "tty"}}));
}

/// `scripts/score-fixes` does the same for every case, and asks the real server.
#[test]
fn fixes_of_recorded_cases_settle_and_add_no_error() {
    let folder = Folder::with(&[]);
    let cases = ["builtin", "yaml"]
        .map(|suite| std::fs::read_to_string(project(&format!("tests/cases/{suite}.jsonl"))).unwrap());
    for (number, line) in cases.iter().flat_map(|suite| suite.lines()).enumerate() {
        let case: serde_json::Value = serde_json::from_str(line).unwrap();
        folder.write(format!("{number}.yaml"), case["manifest"].as_str().unwrap());
    }
    let (before, after) = (folder.check(""), folder.check("--fix --unsafe-fixes"));
    assert!(
        after.count("fixed") > 30 && after.count("errors") + 30 < before.count("errors"),
        "{}",
        after.json()["summary"]
    );
    let faults = |output: &crate::support::Output| -> std::collections::BTreeSet<_> {
        let errors = output.findings().into_iter().filter(|finding| finding.contains(" error "));
        errors.map(|it| (it.split(':').next().map(str::to_owned), it.rsplit(' ').next().map(str::to_owned))).collect()
    };
    assert!(faults(&after).is_subset(&faults(&before)));
    assert_eq!(folder.check("--fix --unsafe-fixes").count("fixed"), 0);
}
