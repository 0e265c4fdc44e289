//! `.ksp.yaml`, and `# ksplint: ignore` comments.

use crate::support::{Folder, config_map, deployment, project, run};

#[test]
fn the_first_format_still_opens() {
    let folder = Folder::with(&[
        ("cluster/a.yaml", &config_map("a")),
        ("vendor/a.yaml", &config_map("Bad")),
        ("app/a.yaml", &config_map("Bad")),
    ]);
    folder.write(".ksp.yaml", std::fs::read(project("tests/fixtures/config/v1.ksp.yaml")).unwrap());
    let output = folder.check("").exits(1);
    assert_eq!(output.findings(), ["app/a.yaml:4 warning metadata/name"]);
    folder.check("--fail-on error vendor/a.yaml app").success();
}

#[test]
fn it_is_found_upward_and_flags_win() {
    let web = deployment("web", "web") + "      hostnameOverride: web\n";
    let folder = Folder::with(&[(".ksp.yaml", "kubernetes-version: 1.30\n"), ("a/b/web.yaml", &web)]);
    let below = |arguments: &[&str]| {
        run(folder.command("ksplint").current_dir(folder.path("a/b")).arg("check").args(arguments), "")
    };
    below(&[]).exits(1);
    below(&["--kubernetes-version=1.37"]).success();
    // The search ends at a repository's root.
    folder.write("a/.git/HEAD", "");
    below(&[]).success();
}

#[test]
fn mistakes_in_it_are_refused_by_name() {
    let mistakes = [
        ("exclud: []", "line 1: unknown key `exclud`; did you mean `exclude`?"),
        ("\nexclude: vendor", "line 2: exclude: write a list in `[ ]` here, not one value"),
        ("exclude: [*.yaml]", "in quotes"),
        ("- a", "write `key: value` lines here, not a list"),
        ("server-side: yes", "write `true` or `false` here"),
        ("overrides: [{paths: [a], rules: {metadata/nam: error}}]", "overrides: there is no rule `metadata/nam`"),
        ("rules: {metadata/nam: error}", "did you mean `metadata/name`?"),
        ("rules: {metadata/name: fatal}", "unknown value `fatal`; the values here are `error`"),
        ("exclude: ['a[']", "a["),
        ("kubernetes-version: '1.2'", "from 1.30 on"),
        ("{exclude: [a], secrets: [{paths: [a/v*.yaml], fields: [b], recipients: [c]}]}", "would stay plain"),
        ("secrets: [{paths: [a]}]", "`recipients` is missing"),
    ];
    for (text, expected) in mistakes {
        let output = Folder::with(&[(".ksp.yaml", text)]).check("").exits(2);
        assert!(output.stderr.contains(".ksp.yaml") && output.stderr.contains(expected), "{}", output.stderr);
    }
}

#[test]
fn the_json_schema_has_the_same_keys() {
    let schema: serde_json::Value =
        serde_json::from_slice(&std::fs::read(project("docs/ksp.schema.json")).unwrap()).unwrap();
    let refusal = Folder::with(&[(".ksp.yaml", "nothing: 1")]).check("").stderr;
    let known: Vec<&str> = refusal.split('`').skip(3).step_by(2).collect();
    assert_eq!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), known);
}

#[test]
fn a_comment_covers_a_line_a_block_or_a_document() {
    let bad = deployment("Web", "web").replace("8080", "0");
    let cases = [
        (bad.replace("name: Web", "name: Web # ksplint: ignore metadata/name"), vec!["a.yaml:16 error pod/port-range"]),
        (
            bad.replace("        ports:", "        # ksplint: ignore pod/port-range -- set later\n        ports:"),
            vec!["a.yaml:4 error metadata/name"],
        ),
        (
            format!("# ksplint: ignore metadata/name, pod/port-range\n{bad}---\n{}", config_map("Bad")),
            vec!["a.yaml:22 error metadata/name"],
        ),
        (config_map("a # ksplint: ignore metadata/name"), vec!["a.yaml:4 warning ignore/unused"]),
        (
            config_map("A # ksplint: ignore metadata/nmae"),
            vec!["a.yaml:4 error metadata/name", "a.yaml:4 warning ignore/unknown-rule"],
        ),
        (config_map("a") + "data:\n  a: |\n    # ksplint: ignore nothing\n  b: \"# ksplint: ignore\"\n", vec![]),
    ];
    for (text, expected) in cases {
        assert_eq!(Folder::with(&[("a.yaml", &text)]).check("").findings(), expected, "{text}");
    }
}
