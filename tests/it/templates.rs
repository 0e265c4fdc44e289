//! No blame for what is not a manifest, and no silence on what is.

use crate::support::{Folder, config_map, deployment};

#[test]
fn other_tools_templates_are_skipped() {
    let with_data = |lines: &str| format!("{}data:\n{lines}\n", config_map("a"));
    let folder = Folder::with(&[
        ("roles/net/tasks/main.yml", "- k8s: {template: pools.yaml}\n"),
        ("roles/net/templates/pools.yaml", &config_map("\"{{ name }}\"")),
        ("e2e/chainsaw-test.yaml", ""),
        ("e2e/resources/a.yaml", &config_map("($name)")),
        ("policy/.kyverno-test/resource.yaml", &config_map("Refused")),
        ("app.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec:\n  project: {{ .Values.project }}\n"),
        ("kuttl/01-assert.yaml", "apiVersion: v1\nkind: Pod\nstatus: {phase: Running}\n"),
        ("jinja.yaml", &with_data("  {% for p in pools %}\n  {{ p }}: x\n  {% endfor %}")),
        ("filter.yaml", &with_data("  a: {{ size | int }}")),
        ("go.yaml", &with_data("{{- range .Pools }}\n  a: b\n{{- end }}")),
        ("variable.yaml", &with_data("{{ $size := \"1\" }}\n  a: b")),
        ("named.yaml", &config_map("app-{{ .Name }}")),
        ("named-app.yaml", "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata:\n  name: {{.Name}}\n"),
        ("backstage.yaml", &config_map("${{values.name}}").replace("v1", "argoproj.io/v1alpha1")),
        ("terraform/directive.yaml", &with_data("%{ for p in pools ~}\n  ${p}: x\n%{ endfor ~}")),
        ("terraform/files/settings.yaml", &config_map("${name}")),
        ("terraform/main.tf", "locals { a = templatefile(\"files/settings.yaml\", {}) }\n"),
    ]);
    let output = folder.check("").success();
    assert_eq!((output.count("files"), output.count("skipped_files"), output.findings().len()), (0, 16, 0));
}

#[test]
fn the_openshift_installers_configuration_is_no_manifest() {
    let text = "apiVersion: v1\nbaseDomain: example.com\nmetadata: {name: prod}\n";
    let folder = Folder::with(&[
        ("install-config.yaml", text),
        ("agent-config.yaml", "apiVersion: v1beta1\nkind: AgentConfig\nmetadata: {name: prod}\n"),
        ("images.yaml", "apiVersion: mirror.openshift.io/v2alpha1\nkind: ImageSetConfiguration\nmirror: {}\n"),
    ]);
    assert_eq!(folder.check("").success().count("skipped_files"), 3);
}

#[test]
fn a_chainsaw_test_at_the_root_hides_no_manifest() {
    let folder = Folder::with(&[("chainsaw-test.yaml", ""), ("apps/a.yaml", &config_map("Not_Fine"))]);
    folder.run("git init -q").success();
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn a_kustomization_that_another_tool_writes_out_is_unchecked() {
    let folder = Folder::with(&[
        ("roles/app/tasks/main.yml", "- debug: {}\n"),
        ("roles/app/templates/prod/kustomization.yaml", "resources: [../base]\n"),
        ("jinja/kustomization.yaml", "resources:\n{% if private %}\n- a.yaml\n{% endif %}\n"),
        ("portal/template.yaml", "apiVersion: scaffolder.backstage.io/v1beta3\nkind: Template\n"),
        ("portal/skeleton/dev/kustomization.yaml", "resources: [../base]\n"),
    ]);
    assert_eq!(folder.check("").success().count("unchecked"), 3);
    folder.write("templates/prod/kustomization.yaml", "resources: [../base]\n");
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn a_value_that_another_tool_fills_in_is_unchecked_and_the_rest_is_judged() {
    let annotated = "  annotations: {avp.kubernetes.io/path: secret/shop}\n";
    for (name, text) in [
        ("a.yaml", config_map("<path:secret/data/shop#name>")),
        ("a.yaml", config_map("<name>") + annotated),
        ("a.yaml", config_map("PROJECT_ID # kpt-set: ${project-id}")),
        ("a.yaml", config_map("op://shop/cluster/name")),
        ("a.yaml", config_map("ref+vault://kv/shop#/name")),
        ("a.template.yaml", config_map("${NAME}")),
        ("tenant-template/a.yaml", config_map("${NAME}")),
        ("a.envsubst.yaml", config_map("app-$NAME")),
    ] {
        let folder = Folder::with(&[(name, &text)]);
        assert_eq!(folder.check("").success().findings(), [format!("{name}:4 warning unchecked/placeholder")]);
        // Nothing fills it in between `render` and the cluster.
        #[cfg(feature = "ksp")]
        assert_eq!(folder.run("ksp render").exits(1).stdout, "", "{text}");
        folder.write(name, text + "  labels: {a: not fine}\n");
        assert_eq!(folder.check("").exits(1).count("errors"), 1, "{name}");
    }
    for text in
        [config_map("<name>"), config_map("${NAME}"), config_map("$NAME"), config_map("a") + "dta: a # kpt-set: ${a}\n"]
    {
        assert_eq!(Folder::with(&[("a.yaml", &text)]).check("").exits(1).count("errors"), 1, "{text}");
    }
    // What comes through a pipe has been filled in, and kpt keeps its comments.
    Folder::with(&[]).pipe("ksplint check -", config_map("PROJECT_ID # kpt-set: ${project-id}")).exits(1);
}

#[test]
fn a_quoted_value_with_template_code_is_unchecked_and_the_rest_is_judged() {
    let labelled = |value: &str| format!("{}  labels:\n    a: '{value}'\n", config_map("a"));
    for (name, value) in [
        ("a.yaml", "{{ .Cluster.Alias }}"),
        ("a.yaml", "v{{$version}}"),
        ("a.yaml", "{{ stage | lower }}"),
        ("a.yaml", "{{{STAGE}}}"),
        ("a.tpl.yaml", "{{ stage }}"),
    ] {
        let folder = Folder::with(&[(name, &labelled(value))]);
        assert_eq!(folder.check("").success().findings(), [format!("{name}:6 warning unchecked/placeholder")]);
        #[cfg(feature = "ksp")]
        assert_eq!(folder.run("ksp render").exits(1).stdout, "", "{value}");
        folder.pipe("ksplint check -", labelled(value)).exits(1);
        folder.write(name, labelled(value) + "    b: not fine\n");
        assert_eq!(folder.check("").exits(1).findings()[1], format!("{name}:7 error metadata/label"));
    }
    for value in ["{{ stage }}", "{{{1", "{{ .Stage", "{{ $value }}", "{{ $labels.pod }}"] {
        assert_eq!(Folder::with(&[("a.yaml", &labelled(value))]).check("").exits(1).count("errors"), 1, "{value}");
    }
    // Argo CD applies the file as it is.
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop, namespace: argocd}\n\
                       spec:\n  source: {repoURL: 'https://git.example/shop', path: shop}\n  destination: {namespace: shop}\n";
    let folder = Folder::with(&[("application.yaml", application), ("shop/a.yaml", &labelled("{{ .Stage }}"))]);
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn a_token_for_sed_or_envsubst_is_unchecked_where_placeholders_are_allowed() {
    for name in ["app-$STAGE", "app-__STAGE__", "app-<STAGE>", "app-%STAGE%", "app-{{stage}}"] {
        let folder = Folder::with(&[("a.yaml", &config_map(name))]);
        folder.check("").exits(1);
        let output = folder.check("--allow-placeholders").success();
        assert_eq!(output.findings(), ["a.yaml:4 warning unchecked/placeholder"], "{name}");
    }
    for name in ["app-$5", "APP_STAGE", "app-50%"] {
        Folder::with(&[("a.yaml", &config_map(name))]).check("--allow-placeholders").exits(1);
    }
}

#[test]
fn a_patch_that_no_build_uses_is_told_by_its_name_wherever_it_lies() {
    let patch = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
    let folder = Folder::with(&[("extras/web-patches.yaml", patch)]);
    folder.check("").exits(1);
    folder.write("app/kustomization.yaml", "resources: []\n");
    assert_eq!(folder.check("").success().count("unchecked"), 1);
    folder.write("flux-patches/web.yaml", patch);
    assert_eq!(folder.check("").success().count("unchecked"), 2);
    folder.write("extras/patch-server.yaml", config_map("Not_Fine"));
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn only_the_inputs_of_a_kyverno_test_are_excused() {
    let test = "apiVersion: cli.kyverno.io/v1alpha1\nkind: Test\nresources: [./pods.yaml]\n\
                results: [{patchedResources: patched.yaml}]\n";
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n";
    let folder = Folder::with(&[("kyverno-test.yaml", test), ("pods.yaml", pod), ("patched.yaml", pod)]);
    assert_eq!(folder.check("").success().count("unchecked"), 2);
    folder.write("other.yaml", pod);
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn only_the_inputs_of_a_gator_suite_are_excused() {
    let suite = "apiVersion: test.gatekeeper.sh/v1alpha1\nkind: Suite\nmetadata: {name: a}\ntests:\n\
                 - cases: [{object: samples/a/pod.yaml, inventory: [known.yaml]}]\n";
    let pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\n";
    let folder = Folder::with(&[("suite.yaml", suite), ("samples/a/pod.yaml", pod), ("known.yaml", pod)]);
    assert_eq!(folder.check("samples known.yaml").success().count("unchecked"), 2);
    folder.write("samples/a/other.yaml", pod);
    assert_eq!(folder.check("").exits(1).count("errors"), 1);
}

#[test]
fn what_go_has_vendored_is_skipped_unless_a_build_uses_it() {
    let file = "vendor/example.com/library/a.yaml";
    let folder = Folder::with(&[(file, &config_map("Not_Fine"))]);
    folder.commit();
    folder.check("").exits(1);
    folder.write("vendor/modules.txt", "# example.com/library v1.0.0\n");
    assert_eq!(folder.check("").success().count("skipped_files"), 1);
    folder.check(&format!("--pre-commit {file}")).success();
    folder.check(file).exits(1);
    folder.check("vendor").exits(1);
    folder.write("config/kustomization.yaml", format!("resources: [../{file}]\n"));
    for paths in ["", "config", &format!("--pre-commit {file}")] {
        assert_eq!(folder.check(paths).exits(1).findings(), [format!("{file}:4 error metadata/name")], "{paths}");
    }
}

#[test]
fn braces_alone_do_not_make_a_template() {
    let rule = "apiVersion: monitoring.coreos.com/v1\nkind: PrometheusRule\nmetadata: {name: a}\nspec:\n  summary: {{ $labels.pod }} is down\n";
    for text in [
        config_map("a") + "data:\n  mode: {{ mode }}\n",
        config_map("a") + "data:\n  page: |\n    {% if a %}{{ .B }}{% endif %}\n other: x\n",
        config_map("Bad") + "data:\n  name: \"{{ .Name }}\"\n",
        rule.into(),
    ] {
        assert_eq!(Folder::with(&[("a.yaml", &text)]).check("").exits(1).count("errors"), 1, "{text}");
    }
}

#[test]
fn json_after_a_comment_is_an_error() {
    let json = r#"{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}}"#;
    for text in
        [format!("// generated\n{json}\n"), format!("/* a\n b */\n{json}"), format!("// x\n{}", json.replace(' ', ""))]
    {
        assert_eq!(Folder::with(&[("a.json", &text)]).check("").exits(1).count("errors"), 1, "{text}");
    }
}

#[test]
fn a_partial_object_that_no_overlay_uses_is_unchecked() {
    let partial = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 2}\n";
    let folder = Folder::with(&[
        ("app/kustomization.yaml", "resources: [web.yaml]\npatches:\n# - path: ../off/large.yaml\n"),
        ("app/web.yaml", &deployment("web", "web")),
        ("app/pull-secret.yaml", partial),
        ("off/large.yaml", partial),
    ]);
    assert_eq!(folder.check("").success().count("unchecked"), 2);
    folder.write("alone/web.yaml", partial);
    folder.check("").exits(1);
}
