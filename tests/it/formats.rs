//! The report formats, with snapshots in `snapshots/`.

use crate::support::{Folder, config_map, deployment, project};

fn tree() -> Folder {
    let web = deployment("web", "web").replace("labels: {app: web}", "labels: {app: wbe}").replace("8080", "99999")
        + "        imagePullpolicy: Always\n        nodeSelector: {disk: ssd}\n        env:\n        - {name: DEBUG, value: yes}\n";
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata:\n  name: login\ndata:\n  # was: hunter1\n  password: hunter2!\n";
    let rest = "apiVersion: batch/v1beta1\nkind: CronJob\n---\napiVersion: example.com/v1\nkind: Queue\n---\napiVersion: v1\nkind: Pod\nspec:\n\tbad: 1\n";
    Folder::with(&[
        ("shop/web.yaml", &web),
        ("shop/secret.yaml", secret),
        ("shop/rest.yaml", rest),
        ("good.yaml", &config_map("a")),
        ("values.yaml", "a: b"),
    ])
}

#[test]
fn snapshots() {
    let folder = tree();
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path(project("snapshots"));
    settings.set_prepend_module_to_snapshot(false);
    for format in ["pretty", "short", "json", "sarif", "github", "junit"] {
        let output = folder.run(&format!("ksplint check --format {format}")).exits(1);
        settings.bind(|| insta::assert_snapshot!(format, output.stdout.replace(env!("CARGO_PKG_VERSION"), "VERSION")));
    }
}

#[test]
fn colors_are_for_terminals_or_on_request() {
    let folder = tree();
    assert!(!folder.run("ksplint check").stdout.contains('\x1b'));
    assert!(folder.run("ksplint check --color always").stdout.contains("\x1b[1;31merror[pod/port-range]"));
}

const HOSTILE: &str = "a<b>&\"c,d:%0A\n::error::\u{1b}[2J\u{9b}\u{202e}](x)";

fn hostile() -> Folder {
    let key = "\"a<b>&\\\"c,d:%0A\\n::error::\\e[2J\\x9b\\u202e](x)\"";
    Folder::with(&[(
        &format!("{HOSTILE}.yaml"),
        &format!("{}{key}: 1\n---\n{}data: {{a: \u{1b}[2J}}\n", config_map("a"), config_map("b")),
    )])
}

#[test]
fn no_format_lets_a_control_character_through() {
    let folder = hostile();
    for format in ["pretty", "short", "json", "sarif", "github", "junit"] {
        let output = folder.run(&format!("ksplint check --format {format}")).exits(1);
        assert!(
            !output.stdout.contains(|c: char| c.is_control() && c != '\n' || c == '\u{202e}'),
            "{format}: {}",
            output.stdout
        );
    }
    assert_eq!(folder.check("").json()["findings"][0]["file"], format!("{HOSTILE}.yaml"));
}

#[test]
fn a_github_annotation_stays_one_command() {
    let output = hostile().run("ksplint check --format github");
    let lines: Vec<&str> = output.stdout.lines().collect();
    assert_eq!(lines.len(), 3);
    assert!(lines[0].starts_with("::error file=a<b>&\"c%2Cd%3A%250A%0A%3A%3Aerror%3A%3A\\u{1b}"), "{}", lines[0]);
}

#[test]
fn junit_is_well_formed() {
    let output = hostile().run("ksplint check --format junit");
    let xml = roxmltree::Document::parse(&output.stdout).unwrap();
    let case = xml.descendants().find(|node| node.has_tag_name("testcase")).unwrap();
    assert!(case.attribute("name").unwrap().starts_with("a<b>&\"c,d"));
    assert!(case.first_element_child().unwrap().text().unwrap().contains("schema/unknown-field"));
}

#[test]
fn sarif_has_uris_and_no_links() {
    let log = hostile().run("ksplint check --format sarif").json();
    let result = &log["runs"][0]["results"][0];
    assert!(
        result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
            .as_str()
            .unwrap()
            .starts_with("a%3Cb%3E%26%22c%2Cd%3A%250A%0A")
    );
    assert!(result["message"]["text"].as_str().unwrap().contains("\\](x)"));
}

#[test]
fn a_finding_on_a_huge_line_has_a_short_snippet() {
    let filler = "é".repeat(250_000);
    let json = format!(
        r#"{{"apiVersion":"v1","kind":"ConfigMap","metadata":{{"name":"a"}},"data":{{"a":"{filler}","b":1,"c":"{filler}"}}}}"#
    );
    let output = Folder::with(&[("a.json", &json)]).run("ksplint check").exits(1);
    assert!(
        output.stdout.len() < 1000 && output.stdout.contains("a.json:1:250082") && output.stdout.contains("\"b\":1"),
        "{}",
        output.stdout
    );
}

#[test]
fn ci_formats_count_paths_from_the_repositorys_root() {
    let folder = Folder::with(&[(".git/HEAD", ""), ("k8s/app/a.yaml", &config_map("Bad"))]);
    for (format, expected) in [
        ("github", "file=k8s/app/a.yaml"),
        ("sarif", "\"k8s/app/a.yaml\""),
        ("junit", "file=\"k8s/app/a.yaml\""),
        ("short", "app/a.yaml:4"),
    ] {
        let output = crate::support::run(
            folder.command("ksplint").current_dir(folder.path("k8s")).args(["check", "--format", format]),
            "",
        );
        assert!(
            output.stdout.contains(expected) && output.stdout.contains("k8s") == (format != "short"),
            "{}",
            output.stdout
        );
    }
}

#[test]
fn sarif_has_literal_braces_ends_and_fingerprints_that_survive_a_move() {
    let web =
        deployment("web", "web").replace("{name: http, containerPort: 8080}", "{name: \"{a}\", containerPort: 80}");
    let result = |text: &str| {
        Folder::with(&[(".git/HEAD", ""), ("a.yaml", text)]).run("ksplint check --format sarif").json()["runs"][0]["results"][0].take()
    };
    let (first, moved) = (
        result(&web),
        result(&format!("# moved\n{}", web.replace("ports:\n", "ports:\n        - {containerPort: 1}\n"))),
    );
    assert!(first["message"]["text"].as_str().unwrap().contains("`{{a}}`"));
    let region = &first["locations"][0]["physicalLocation"]["region"];
    assert_eq!([&region["startColumn"], &region["endLine"], &region["endColumn"]], [18, 16, 23]);
    assert_eq!(first["partialFingerprints"], moved["partialFingerprints"]);
    assert_ne!(
        first["partialFingerprints"],
        result(&web.replace("  name: web\nspec", "  name: api\nspec"))["partialFingerprints"]
    );
}

#[test]
fn findings_past_the_limit_are_counted_and_errors_come_first() {
    let keys: String = (0..20_005).map(|n| format!("  k{n}: 1\n")).collect();
    let folder = Folder::with(&[
        ("a.yaml", &(config_map("a") + "data: {a: b, a: c}\n")),
        ("b.yaml", &format!("{}data:\n{keys}", config_map("b"))),
    ]);
    let output = folder.run("ksplint check --format short").exits(1).stdout;
    assert_eq!((output.lines().count(), output.contains("a.yaml")), (20_001, false));
    assert!(
        output.contains("20005 errors, 1 warning, 0 unchecked;")
            && output.ends_with("; 6 more findings not shown, past the limit of 20000\n"),
        "{:?}",
        output.lines().last()
    );
}

#[test]
fn what_was_not_checked_is_one_table() {
    let object = |group: &str, kind: &str| {
        format!("apiVersion: {group}.example.com/v1\nkind: {kind}\nmetadata: {{name: {kind}}}\n")
    };
    let folder = Folder::with(&[
        ("a.yaml", &object("a", "One")),
        ("b.yaml", &object("a", "Two")),
        ("c.yaml", &object("b", "One")),
    ]);
    let rows = folder.check("").success().json()["unchecked"].take();
    assert_eq!(
        (&rows[0]["group"], &rows[0]["count"], &rows[1]["count"]),
        (&"a.example.com".into(), &2.into(), &1.into())
    );
    assert_eq!((&rows[0]["kinds"], &rows[0]["places"]), (&["One", "Two"].into(), &["a.yaml:2", "b.yaml:2"].into()));
    assert!(
        folder
            .run("ksplint check")
            .stdout
            .contains("  2  unchecked/unknown-kind  no schema for a.example.com (One, Two)")
    );
    folder.check("--fail-on warning").exits(1);
}
