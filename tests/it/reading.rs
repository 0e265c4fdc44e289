//! Reading what kubectl reads, and the field cases.

use crate::support::{Folder, config_map, deployment, project, replay};

#[test]
fn recorded_verdicts_on_reading() {
    replay("yaml");
}

fn field_case(name: &str) -> Vec<String> {
    let folder = Folder::with(&[]);
    let mut command = folder.command("ksplint");
    command.current_dir(project("tests/fixtures/field").join(name)).args([
        "check",
        "--format=json",
        "--kubernetes-version=1.34",
    ]);
    crate::support::run(&mut command, "").findings()
}

#[test]
fn field_cases() {
    assert_eq!(field_case("service-without-selector"), [""; 0]);
    for (case, place) in [
        ("list-kind", "bad.yaml:14"),
        ("cronjob-misplaced-restart-policy", "cronjob.yaml:10"),
        ("crd-required-with-default", "bad.yaml:5"),
    ] {
        let findings = field_case(case);
        let errors: Vec<_> = findings.iter().filter(|finding| finding.contains(" error ")).collect();
        assert!(errors.len() == 1 && errors[0].starts_with(place), "{case}: {findings:?}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean = format!("# Grüße\n{}---\n{}", deployment("web", "web").replace("8080", "80808"), config_map("Bad"));
    let utf16 =
        |bytes: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let variants = [
        format!("\u{FEFF}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.trim_end().into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
    ];
    let folder = Folder::with(&[("wéb [1].yaml", &clean)]);
    let expected = folder.check("").exits(1);
    assert_eq!(expected.findings(), ["wéb [1].yaml:17 error pod/port-range", "wéb [1].yaml:22 error metadata/name"]);
    for variant in variants {
        folder.write("wéb [1].yaml", variant);
        assert_eq!(folder.check("").json(), expected.json());
    }
}

#[test]
fn other_encodings_are_named() {
    let folder = Folder::with(&[]);
    folder.write("latin.yaml", [config_map("a").as_bytes(), b"data: {word: Gr\xFC\xDFe}\n"].concat());
    folder
        .write("secret.yaml", b"apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {word: Gr\xFC\xDFe}\n");
    folder.write("wide.yaml", config_map("b").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    let findings = folder.check("").exits(1).findings();
    for expected in
        ["latin.yaml:5 warning yaml/encoding", "secret.yaml:4 error yaml/encoding", "wide.yaml:1 error yaml/syntax"]
    {
        assert!(findings.contains(&expected.to_owned()), "{findings:?}");
    }
}

#[test]
fn a_broken_document_does_not_hide_the_others() {
    let text =
        format!("{}---\napiVersion: v1\nkind: [\n---\nstray: true\n---\n{}", config_map("First"), config_map("Last"));
    let expected = [
        "a.yaml:4 error metadata/name",
        "a.yaml:7 error yaml/syntax",
        "a.yaml:9 error yaml/not-an-object",
        "a.yaml:14 error metadata/name",
    ];
    assert_eq!(Folder::with(&[("a.yaml", &text)]).check("").findings(), expected);
}

#[test]
fn limits_refuse_one_file_and_the_others_are_checked() {
    let levels = (1..12).map(|n| format!("l{n}: &l{n} [{}]\n", format!("*l{}, ", n - 1).repeat(9)));
    let bomb = format!("{}l0: &l0 x\n{}", config_map("a"), levels.collect::<String>());
    let deep = format!("{}data: {}", config_map("b"), "[".repeat(100_000));
    let folder = Folder::with(&[("bomb.yaml", &bomb), ("deep.yaml", &deep), ("plain.yaml", &config_map("Bad"))]);
    std::fs::File::create(folder.path("huge.yaml")).unwrap().set_len(200 << 20).unwrap();
    let expected = [
        "bomb.yaml:9 error yaml/limit",
        "deep.yaml:5 error yaml/limit",
        "huge.yaml:1 error yaml/limit",
        "plain.yaml:4 error metadata/name",
    ];
    assert_eq!(folder.check("").exits(1).findings(), expected);
}

#[test]
fn the_version_decides_which_fields_and_kinds_exist() {
    let pod = deployment("web", "web") + "      hostnameOverride: web\n";
    let claim = "apiVersion: resource.k8s.io/v1\nkind: DeviceClass\nmetadata: {name: gpu}\nspec: {}\n";
    let folder = Folder::with(&[("a.yaml", &pod), ("b.yaml", claim)]);
    assert_eq!(
        folder.check("--kubernetes-version 1.33").findings(),
        ["a.yaml:17 error schema/unknown-field", "b.yaml:1 error api/unknown-kind"]
    );
    folder.check("--kubernetes-version v1.34.3").success();
    assert!(folder.check("--kubernetes-version 1.29").exits(2).stderr.contains("from 1.30 on"));
}

#[test]
fn an_unknown_kind_is_said_once_and_counted_each_time() {
    let queue = |name: &str| format!("apiVersion: example.com/v1\nkind: Queue\nmetadata: {{name: {name}}}\n");
    let folder = Folder::with(&[("a.yaml", &queue("a")), ("b.yaml", &queue("b"))]);
    let output = folder.check("").success();
    assert_eq!(
        (output.findings(), output.count("unchecked")),
        (vec!["a.yaml:2 warning unchecked/unknown-kind".to_owned()], 2)
    );
    let output = folder.check("--unknown-kinds allow --fail-on warning").success();
    assert_eq!((output.findings().len(), output.count("unchecked")), (0, 2));
    assert_eq!(folder.check("--unknown-kinds deny").exits(1).count("errors"), 2);
}

#[test]
fn a_crd_is_looked_for_in_the_rest_of_the_repository() {
    let read = |name: &str| {
        std::fs::read_to_string(project("tests/fixtures/field/crd-required-with-default").join(name)).unwrap()
    };
    let folder = Folder::with(&[("platform/crd.yaml", &read("crd.yaml")), ("apps/queue.yaml", &read("bad.yaml"))]);
    assert_eq!(folder.check("apps/queue.yaml").success().count("unchecked"), 1);
    folder.commit();
    assert_eq!(folder.check("apps/queue.yaml").exits(1).count("objects"), 1);
}

#[test]
fn placeholders_are_unchecked_only_where_something_fills_them_in() {
    let text = deployment("${APP}", "web").replace("8080", "\"${PORT}\"").replace("image:", "imge:");
    let folder = Folder::with(&[("apps/web.yaml", &text)]);
    let output = folder.check("").exits(1);
    assert!(output.json()["findings"][0]["help"].as_str().unwrap().contains("--allow-placeholders"));
    let allowed = ["apps/web.yaml:4 warning unchecked/placeholder", "apps/web.yaml:14 error schema/unknown-field"];
    assert_eq!(folder.check("--allow-placeholders").findings(), allowed);

    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec:\n  postBuild: {substitute: {APP: web}}\n";
    folder.write("clusters/kustomization.yaml", flux);
    folder.commit();
    assert_eq!(folder.check("apps/web.yaml").findings(), allowed);
    assert_eq!(folder.check("--unknown-kinds allow").findings(), allowed);
}

#[test]
fn helm_output_goes_by_its_template() {
    let rendered = format!(
        "---\n# Source: shop/templates/a.yaml\n{}---\n# Source: shop/templates/b.yaml\n{}",
        config_map("a"),
        config_map("B")
    );
    let folder = Folder::with(&[("out.yaml", &rendered)]);
    assert_eq!(
        folder.pipe("ksplint check --format json -", &rendered).findings(),
        ["shop/templates/b.yaml:4 error metadata/name"]
    );
    assert!(folder.run("ksplint check --format short").stdout.contains("(rendered from shop/templates/b.yaml)"));
    assert!(folder.pipe("ksplint check -", "").exits(2).stderr.contains("standard input is empty"));
}

#[test]
fn a_large_object_needs_server_side_apply_and_a_huge_one_is_refused() {
    let with_script = |bytes: usize| format!("{}        args: [{}]\n", deployment("web", "web"), "x".repeat(bytes));
    let folder = Folder::with(&[("a/large.yaml", &with_script(300 << 10)), ("b/huge.yaml", &with_script(3 << 20))]);
    assert_eq!(folder.check("").findings(), ["a/large.yaml:2 warning object/size", "b/huge.yaml:2 error object/size"]);
}
