//! `ksplint baseline`, and rule levels for paths.

use crate::support::{Folder, config_map, deployment, project, run};

const PATH: &str = ".ksp/baseline.jsonl";

fn bad_web() -> String {
    deployment("web", "web").replace("8080", "70000")
}

fn repository(files: &[(&str, &str)]) -> Folder {
    let folder = Folder::with(files);
    folder.write(".git/HEAD", "");
    folder
}

fn recorded(files: &[(&str, &str)]) -> Folder {
    let folder = repository(files);
    folder.run("ksplint baseline").success();
    folder
}

fn stored(folder: &Folder) -> String {
    std::fs::read_to_string(folder.path(PATH)).unwrap()
}

fn rename(folder: &Folder, from: &str, to: &str) {
    std::fs::rename(folder.path(from), folder.path(to)).unwrap();
}

#[test]
fn the_first_format_is_written_and_still_opens() {
    let folder = recorded(&[
        ("staging/web.yaml", &bad_web()),
        ("prod/web.yaml", &deployment("web", "web")),
        ("app/kustomization.yaml", "resources: [a.yaml]"),
        ("app/a.yaml", &config_map("Built")),
    ]);
    let frozen = std::fs::read_to_string(project("tests/fixtures/baseline/v1.jsonl")).unwrap();
    assert_eq!(stored(&folder), frozen);
    folder.write(PATH, format!("\u{FEFF}{}", frozen.replace('\n', "\r\n")));
    assert_eq!(folder.check("").success().count("baselined"), 2);
    run(folder.command("ksplint").current_dir(folder.path("app")).args(["check", "a.yaml"]), "").success();
    assert_eq!(folder.check("--no-baseline").exits(1).count("errors"), 2);
}

#[test]
fn an_entry_survives_moved_lines_reordered_lists_and_a_rename() {
    let folder = recorded(&[("web.yaml", &bad_web())]);
    let reordered = bad_web().replace("      containers:\n", "      containers:\n      - {name: log, image: log}\n");
    folder.write("web.yaml", format!("{}---\n{reordered}", config_map("first")));
    assert!(folder.run("ksplint check").success().stdout.contains("1 known finding in the baseline"));
    rename(&folder, "web.yaml", "shop.yaml");
    for paths in ["", "shop.yaml"] {
        assert_eq!(folder.check(paths).success().json()["gone_from_baseline"], serde_json::json!([]));
    }
    folder.run("ksplint baseline --prune").success();
    assert!(stored(&folder).contains("shop.yaml") && !stored(&folder).contains("web.yaml"));
}

#[test]
fn an_entry_never_hides_the_fault_in_another_object() {
    let folder = recorded(&[("a/web.yaml", &bad_web()), ("b/web.yaml", &deployment("web", "web"))]);
    folder.write("copy.yaml", bad_web());
    assert_eq!(folder.check("").findings(), ["copy.yaml:16 error pod/port-range"]);
    std::fs::remove_file(folder.path("copy.yaml")).unwrap();

    // The namesake was there all along, so it is not the deleted file under a new name.
    folder.write("a/web.yaml", bad_web().replace("name: web\nspec", "name: other\nspec"));
    folder.write("b/web.yaml", bad_web());
    assert_eq!(
        folder.check("").findings(),
        ["a/web.yaml:16 error pod/port-range", "b/web.yaml:16 error pod/port-range"]
    );
    folder.check("b/web.yaml").exits(1);
}

#[test]
fn a_fault_of_a_base_is_known_for_each_overlay() {
    let overlay = "resources: [../base]";
    let folder = recorded(&[
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", &bad_web()),
        ("blue/kustomization.yaml", overlay),
        ("green/kustomization.yaml", overlay),
    ]);
    rename(&folder, "green", "teal");
    assert_eq!(folder.check("").success().count("baselined"), 1);
    folder.run("ksplint baseline").success();
    folder.write("red/kustomization.yaml", overlay);
    assert_eq!(folder.check("").exits(1).json()["findings"][0]["overlays"], serde_json::json!(["red"]));
}

#[test]
fn one_more_of_a_kind_or_a_graver_one_is_new() {
    let one = config_map("a") + "  finalizers: [a b]\n";
    let folder = recorded(&[("a.yaml", &one), (".ksp.yaml", "rules: {metadata/finalizer: warning}")]);
    folder.check("--fail-on warning").success();
    folder.write("a.yaml", one.replace("a b", "c d, a b"));
    assert_eq!(folder.check("").count("warnings"), 1);
    folder.write("a.yaml", one);
    folder.write(".ksp.yaml", "");
    folder.check("").exits(1);
}

#[test]
fn only_a_whole_run_reports_what_is_gone_and_pruning_adds_nothing() {
    let folder = recorded(&[("a.yaml", &config_map("A")), ("b.yaml", &config_map("B")), ("c.yaml", &config_map("C"))]);
    folder.write("a.yaml", config_map("a"));
    let gone = |arguments| folder.check(arguments).success().json()["gone_from_baseline"].take();
    assert_eq!(gone(""), serde_json::json!(["metadata/name on ConfigMap A in a.yaml"]));
    assert_eq!([gone("a.yaml"), gone("--shard 1/2")], [serde_json::json!([]), serde_json::json!([])]);

    folder.write("d.yaml", config_map("D"));
    let before = stored(&folder);
    assert!(folder.run("ksplint baseline --prune").success().stdout.contains("0 added, 1 removed"));
    assert!(stored(&folder).lines().all(|line| before.contains(line)));
    assert_eq!(folder.check("").findings(), ["d.yaml:4 error metadata/name"]);
    assert!(folder.run("ksplint baseline d.yaml").success().stdout.contains("3 findings: 1 added, 0 removed"));
}

#[test]
fn it_lists_more_than_a_report_does() {
    let labels: String = (0..20_100).map(|number| format!("    k{number}: a b\n")).collect();
    let folder = recorded(&[("a.yaml", &format!("{}  labels:\n{labels}", config_map("a")))]);
    assert!(folder.check("").success().count("baselined") >= 20_100);
}

#[test]
fn it_holds_no_secret_value() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\ndata: {pin: hunter2!, token:hunter2, b: [hunter2]}\n";
    let folder = recorded(&[("a.yaml", &format!("{secret}---\nhunter2: x\n"))]);
    assert!(stored(&folder).contains("data.pin") && !stored(&folder).contains("hunter2"), "{}", stored(&folder));
}

#[test]
fn a_broken_baseline_or_an_unfinished_run_changes_nothing() {
    let folder = recorded(&[("a.yaml", &config_map("A"))]);
    let before = stored(&folder);
    folder.run("ksplint baseline . missing.yaml").exits(2);
    assert_eq!(stored(&folder), before);
    for (text, expected) in [("<<<<<<< HEAD", "line 3 is a merge conflict"), ("{\"ksplint-baseline\":2}", "newer")] {
        folder.write(PATH, format!("{before}{text}\n"));
        assert!(folder.check("").exits(2).stderr.contains(expected));
    }
}

#[test]
fn levels_can_be_set_for_files_and_for_builds() {
    let config = "rules: {metadata/name: warning}\noverrides:\n- {paths: [old/, prod], rules: {metadata/name: error}}\n\
                  - {paths: [old/vendor], rules: {metadata/name: off}}\n";
    let bad = config_map("Bad");
    let folder = repository(&[
        (".ksp.yaml", config),
        ("a.yaml", &bad),
        ("old/a.yaml", &bad),
        ("old/vendor/a.yaml", &bad),
        ("base/a.yaml", &bad),
        ("prod/kustomization.yaml", "resources: [../base/a.yaml]"),
    ]);
    let expected =
        ["a.yaml:4 warning metadata/name", "base/a.yaml:4 error metadata/name", "old/a.yaml:4 error metadata/name"];
    assert_eq!(folder.check("").findings(), expected);
}

#[test]
fn one_more_plain_value_is_new() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData:\n  user: ann\n";
    let generator = "secretGenerator: [{name: b, envs: [b.env]}]";
    let folder = recorded(&[("a.yaml", secret), ("app/kustomization.yaml", generator), ("app/b.env", "USER=ann\n")]);
    assert_eq!(folder.check("").success().count("warnings"), 0);
    folder.write("a.yaml", format!("{secret}  pin: hunter2\n"));
    folder.write("app/b.env", "USER=ann\nPIN=hunter2\n");
    assert_eq!(folder.check("").success().count("warnings"), 2);
    folder.run("ksplint baseline").success();
    assert_eq!(folder.check("").success().count("warnings"), 0);
}
