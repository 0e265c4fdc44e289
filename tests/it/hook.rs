//! Which commits `--pre-commit` stops, beyond those with an error in their own files.

use crate::helm::shop;
use crate::support::{Folder, config_map};

const SYNC: &str = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
                    metadata: {name: shop, namespace: flux-system}\nspec:\n  path: ./prod\n  targetNamespace: shop\n  \
                    interval: 1m\n  prune: true\n  sourceRef: {kind: GitRepository, name: flux-system}\n";

/// An overlay that patches the ConfigMap `b`, which shares a file with `a`. All is committed.
fn repository(more: &[(&str, &str)]) -> Folder {
    let both = format!("{}---\n{}", config_map("a"), config_map("b"));
    let (other, patch) = (config_map("other"), config_map("b") + "data: {key: value}\n");
    let own = [
        ("base/kustomization.yaml", "resources:\n- both.yaml\n- other.yaml\n"),
        ("base/both.yaml", &both),
        ("base/other.yaml", &other),
        ("prod/kustomization.yaml", "resources:\n- ../base\npatches:\n- path: patch.yaml\n"),
        ("prod/patch.yaml", &patch),
        ("README.md", "old\n"),
    ];
    let folder = Folder::with(&[&own, more].concat());
    folder.commit();
    folder
}

/// Stages all, and gives the errors of the hook. Like pre-commit, it names no deleted file.
fn errors(folder: &Folder) -> Vec<String> {
    folder.write("README.md", "new\n");
    folder.run("git add -A").success();
    let files = folder.run("git diff --cached --name-only --diff-filter=d").stdout;
    let output = folder.check(&format!("--pre-commit {files}"));
    let errors: Vec<String> = output.findings().into_iter().filter(|it| it.contains(" error ")).collect();
    output.exits(i32::from(!errors.is_empty()));
    errors
}

#[test]
fn a_file_that_a_build_reads_cannot_be_deleted_or_moved_alone() {
    for (command, error) in [
        ("git rm base/other.yaml", "base/kustomization.yaml:3"),
        ("git mv base/other.yaml base/another.yaml", "base/kustomization.yaml:3"),
        ("git rm prod/patch.yaml", "prod/kustomization.yaml:4"),
        ("git rm -r base", "prod/kustomization.yaml:2"),
        ("git mv base common", "prod/kustomization.yaml:2"),
    ] {
        // The overlay `old` fails for its own sake, in every commit.
        for more in [
            &[][..],
            &[("clusters/shop.yaml", SYNC)],
            &[("old/kustomization.yaml", "resources: [absent.yaml, ../base]")],
        ] {
            let folder = repository(more);
            folder.run(command).success();
            assert_eq!(errors(&folder), [format!("{error} error kustomize/build")], "{command}");
        }
    }
}

#[test]
fn of_all_shards_one_reports_what_a_deletion_breaks() {
    let folder = repository(&[]);
    folder.run("git rm base/other.yaml").success();
    let of_shard = |number| folder.check(&format!("--pre-commit --shard {number}/3 README.md")).findings();
    assert_eq!([1, 2, 3].map(of_shard).concat(), ["base/kustomization.yaml:3 error kustomize/build"]);
}

#[test]
fn the_folder_of_a_sync_cannot_be_deleted_alone() {
    let source = "apiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
                  metadata: {name: flux-system, namespace: flux-system}\nspec: {url: 'https://git.example/shop', interval: 1m}\n";
    let application = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop, namespace: argocd}\n\
                       spec:\n  source: {repoURL: 'https://git.example/shop', path: prod}\n  destination: {namespace: shop}\n";
    for (sync, rule) in [(&*format!("{SYNC}---\n{source}"), "flux/path"), (application, "argocd/path")] {
        let folder = repository(&[("clusters/shop.yaml", sync)]);
        folder.run("git remote add origin https://git.example/shop").success();
        folder.run("git rm -r prod").success();
        assert_eq!(errors(&folder), [format!("clusters/shop.yaml:5 error {rule}")]);
    }
}

#[test]
fn a_deletion_is_caught_that_keeps_the_syncs_from_being_found() {
    let folder = repository(&[
        ("clusters/kustomization.yaml", "resources:\n- root.yaml\n- shop.yaml\n"),
        ("clusters/root.yaml", &SYNC.replace("name: shop", "name: flux-system").replace("prod", "clusters")),
        ("clusters/shop.yaml", SYNC),
    ]);
    folder.run("git rm clusters/shop.yaml").success();
    assert_eq!(errors(&folder), ["clusters/kustomization.yaml:3 error kustomize/build"]);
}

#[test]
fn the_helpers_of_a_chart_cannot_be_deleted_alone() {
    let release = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: web, namespace: apps}\n\
                   spec:\n  chart:\n    spec: {chart: ./shop, sourceRef: {kind: GitRepository, name: flux-system}}\n";
    let user = config_map("{{ include \"name\" . }}");
    let chart = [("shop/templates/_name.tpl", "{{ define \"name\" }}a{{ end }}"), ("shop/templates/user.yaml", &user)];
    let deployed = [("apps/release.yaml", release), ("apps/kustomization.yaml", "resources: [release.yaml]\n")];
    for more in [&[][..], &deployed] {
        let Some(folder) = shop(&[&chart, more].concat()) else { return };
        std::fs::remove_dir_all(folder.path(".git")).unwrap();
        folder.commit();
        folder.run("git rm shop/templates/_name.tpl").success();
        assert_eq!(errors(&folder), ["shop/templates/user.yaml:4 error helm/template"]);
    }
}

#[test]
fn an_object_that_is_patched_cannot_be_removed_alone() {
    let folder = repository(&[]);
    folder.write("base/both.yaml", config_map("a").replace("ConfigMap", "ServiceAccount"));
    assert_eq!(errors(&folder), ["prod/patch.yaml:4 error kustomize/build"]);
    // Outside the hook, nothing says that the named file has changed.
    assert_eq!(folder.check("base/both.yaml").success().count("unchecked"), 1);
}

#[test]
fn a_commit_is_not_blamed_for_what_was_wrong_before() {
    let folder = repository(&[("prod/kustomization.yaml", "resources: [absent.yaml, ../base]\n")]);
    folder.write("base/both.yaml", config_map("c"));
    folder.run("git rm base/other.yaml").success();
    assert_eq!(errors(&folder), [""; 0]);

    let folder = repository(&[
        ("clusters/shop.yaml", &SYNC.replace("prod", "loose")),
        ("loose/a.yaml", &config_map("a")),
        ("loose/b.yaml", &config_map("Invalid")),
    ]);
    folder.run("git rm loose/a.yaml").success();
    assert_eq!(errors(&folder), [""; 0]);
}

#[test]
fn a_commit_is_not_blamed_for_an_edit_that_it_leaves_out() {
    let folder = repository(&[]);
    folder.write("prod/kustomization.yaml", "resources: [absent.yaml, ../base]\n");
    assert_eq!(folder.check("--pre-commit base/other.yaml").success().count("unchecked"), 1);
}

#[test]
fn a_file_can_be_deleted_with_its_entry() {
    let folder = repository(&[]);
    folder.run("git rm base/other.yaml").success();
    folder.write("base/kustomization.yaml", "resources: [both.yaml]\n");
    assert_eq!(errors(&folder), [""; 0]);
}

#[test]
fn a_secret_with_nothing_secret_in_it_can_be_committed() {
    let pem = |label: &str| format!("-----BEGIN {label}-----\\nAAAA\\n-----END {label}-----\\n");
    let (argo_cd, other) = ("argocd.argoproj.io/secret-type: repository", "app: shop");
    for (label, values, is_stopped) in [
        (argo_cd, "name: shop, type: helm, enableOCI: 'true', url: git.example/shop".to_owned(), false),
        (argo_cd, "url: 'ssh://git@git.example/shop'".into(), false),
        (other, format!("ca.crt: \"{0}{0}\", cosign.pub: \"{1}\"", pem("CERTIFICATE"), pem("PUBLIC KEY")), false),
        (other, "token: 'op://shop/db/token'".into(), false),
        (argo_cd, "url: 'https://git.example/shop', password: hunter2".into(), true),
        (argo_cd, "url: 'https://hunter2@git.example/shop'".into(), true),
        (other, "url: 'https://git.example/hunter2'".into(), true),
        (other, format!("ca.crt: \"{}{}\"", pem("CERTIFICATE"), pem("PRIVATE KEY")), true),
    ] {
        let metadata = format!("metadata: {{name: shop, labels: {{{label}}}}}");
        let folder = repository(&[]);
        folder.write("secret.yaml", format!("apiVersion: v1\nkind: Secret\n{metadata}\nstringData: {{{values}}}\n"));
        assert_eq!(
            errors(&folder),
            Vec::from_iter(is_stopped.then_some("secret.yaml:4 error secret/plaintext")),
            "{values}"
        );
    }
    for (label, errors_wanted) in [("CERTIFICATE", 0), ("PRIVATE KEY", 1)] {
        let folder = repository(&[]);
        folder.write("tls/kustomization.yaml", "secretGenerator: [{name: tls, files: [ca.pem]}]\n");
        folder.write("tls/ca.pem", pem(label).replace("\\n", "\n"));
        assert_eq!(errors(&folder).len(), errors_wanted, "{label}");
    }
}
