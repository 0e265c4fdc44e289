//! Which files are checked, and what odd ones get.

use crate::support::{Folder, config_map, run};

const NO_MANIFESTS: [(&str, &str); 12] = [
    ("azure.json", "{ // note\n\"resources\": [{\"apiVersion\": \"2019-04-01\", \"kind\": \"StorageV2\"}]}"),
    ("talos.yaml", "apiVersion: v1alpha1\nkind: HostnameConfig\nhostname: a\n"),
    (".github/workflows/ci.yml", "on: push\njobs: {}\n"),
    ("package.json", "{\"name\": \"shop\", \"kind\": \"app\"}"),
    ("kind.yaml", "kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n"),
    ("skaffold.yaml", "apiVersion: skaffold/v4beta6\nkind: Config\nmetadata: {name: shop}\n"),
    ("kubeconfig.yaml", "apiVersion: v1\nkind: Config\nclusters: []\n"),
    ("playbook.yaml", "- k8s:\n    definition:\n      apiVersion: v1\n      kind: {{ kind }}\n"),
    ("values-prod.yaml", "kind: DaemonSet\nimage: {tag: 1}\n"),
    ("chart/Chart.yaml", "apiVersion: v2\nname: shop\ntype: library\n"),
    ("chart/templates/web.yaml", "apiVersion: v1\nkind: Service\nmetadata:\n  name: {{ .Release.Name }}\n"),
    ("binary.yaml", "\0\u{1}\u{2}kind\u{3}"),
];

#[test]
fn what_is_no_manifest_is_skipped_and_counted() {
    let folder = Folder::with(&NO_MANIFESTS);
    let by_name = NO_MANIFESTS.map(|(name, _)| name).join(" ");
    for paths in [".", &by_name] {
        let output = folder.check(paths).success();
        assert_eq!((output.count("files"), output.count("skipped_files"), output.findings().len()), (0, 12, 0));
        assert!(output.stderr.contains("Nothing was checked"));
    }
    folder.write("chart/crds/settings.yaml", config_map("Bad"));
    assert_eq!(folder.check("").findings(), ["chart/crds/settings.yaml:4 error metadata/name"]);
}

#[test]
fn ignored_files_are_skipped_unless_named() {
    let bad = config_map("Bad");
    let folder = Folder::with(&[
        (".gitignore", "build/\n*.local.yaml\n"),
        ("build/a.yaml", &bad),
        ("build/b/c.yaml", &bad),
        ("app/a.local.yaml", &bad),
    ]);
    folder.write(".hidden/a.yaml", config_map("good"));
    folder.commit();
    let output = folder.check("").success();
    assert_eq!((output.count("files"), output.count("skipped_files")), (1, 3));
    assert_eq!(folder.check("app").success().count("skipped_files"), 1);
    folder.check("build/a.yaml").exits(1);
}

#[test]
fn a_missing_path_is_status_2_and_the_rest_is_checked() {
    let output = Folder::with(&[("a.yaml", &config_map("Bad"))]).check("nowhere a.yaml").exits(2);
    assert!(output.stderr.contains("cannot read nowhere"));
    assert_eq!(output.count("errors"), 1);
}

#[test]
fn state_that_cannot_be_read_stops_the_run() {
    let folder = Folder::with(&[("a.yaml", &config_map("a")), ("state/b.yaml", &(config_map("b") + "data: [\n"))]);
    assert!(folder.check("a.yaml --state state").exits(2).stderr.contains("state/b.yaml: line 5"));
    assert!(folder.check("a.yaml --state nowhere").exits(2).stderr.contains("nowhere"));
}

#[test]
fn the_output_does_not_depend_on_threads_or_shards() {
    let folder = Folder::with(&[]);
    for n in 0..40 {
        let queue = format!("apiVersion: example.com/v1\nkind: Queue{}\nmetadata: {{name: q{n}}}\n", n % 3);
        let settings = config_map(&format!("Bad{}", n % 9));
        folder.write(format!("team-{}/{n}.yaml", n % 4), format!("{settings}---\n{queue}---\n{settings}"));
    }
    folder.write("many.yaml", (0..300).map(|n| config_map(&format!("Many{n}")) + "---\n").collect::<String>());
    let whole = folder.check("--jobs 1");
    assert_eq!(folder.check("--jobs 7").stdout, whole.stdout);

    let shards = ["1/3", "2/3", "3/3"].map(|shard| folder.check(&format!("--shard {shard}")));
    let (mut together, mut expected) =
        (shards.iter().flat_map(|shard| shard.findings()).collect::<Vec<_>>(), whole.findings());
    // Each shard has its own row for the kinds that it could not judge.
    for findings in [&mut together, &mut expected] {
        findings.retain(|finding| !finding.contains(" unchecked/"));
        findings.sort();
    }
    assert_eq!(together, expected);
    assert!(expected.iter().any(|finding| finding.ends_with("refs/duplicate")));
    for name in ["files", "objects", "unchecked"] {
        assert_eq!(shards.iter().map(|shard| shard.count(name)).sum::<u64>(), whole.count(name));
    }
    folder.check("--shard 4/3").exits(2);
}

#[cfg(target_os = "linux")]
#[test]
fn odd_files_get_the_right_status() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let folder = Folder::with(&[("outside/a.yaml", &config_map("a")), ("tree/b/b.yaml", &config_map("b"))]);
    symlink("..", folder.path("tree/b/loop")).unwrap();
    symlink("../outside", folder.path("tree/linked")).unwrap();
    symlink("../tree", folder.path("outside/back")).unwrap();
    folder.run("mkfifo tree/pipe.yaml").success();
    folder.write(std::ffi::OsStr::from_bytes(b"tree/caf\xE9.yaml"), config_map("c"));
    let output = folder.check("tree").success();
    assert_eq!((output.count("objects"), output.count("skipped_files")), (3, 1));

    assert!(folder.check("tree/pipe.yaml").exits(2).stderr.contains("not a regular file"));
    symlink("self.yaml", folder.path("tree/self.yaml")).unwrap();
    let output = folder.check("tree").exits(2);
    assert!(output.stderr.contains("tree/self.yaml") && output.count("objects") == 3);
}

#[cfg(target_os = "linux")]
#[test]
fn what_may_not_be_read_is_status_2_and_the_rest_is_checked() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    const NOBODY: u32 = 65534;

    let good = config_map("a");
    let folder = Folder::with(&[("open.yaml", &good), ("closed.yaml", &good), ("shut/a.yaml", &good)]);
    // The copy is within reach of another user, as the build folder may not be.
    folder.run(&format!("cp {} ksplint", env!("CARGO_BIN_EXE_ksplint"))).success();
    for (name, mode) in [("", 0o755), ("ksplint", 0o755), ("open.yaml", 0o644), ("closed.yaml", 0), ("shut", 0)] {
        std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
    }
    let mut command = folder.command("./ksplint");
    if folder.path("").metadata().unwrap().uid() == 0 {
        command.uid(NOBODY).gid(NOBODY);
    }
    let output = run(command.args(["check", "--format=json"]), "");
    std::fs::set_permissions(folder.path("shut"), PermissionsExt::from_mode(0o755)).unwrap();
    let output = output.exits(2);
    for name in ["closed.yaml", "shut"] {
        assert!(output.stderr.contains(&format!("cannot read {name}: Permission denied")), "{}", output.stderr);
    }
    assert_eq!(output.count("objects"), 1);
}

#[cfg(unix)]
#[test]
fn a_configuration_that_is_a_pipe_is_not_waited_for() {
    let folder = Folder::with(&[("a.yaml", &config_map("a"))]);
    folder.run("mkfifo .ksp.yaml").success();
    assert!(folder.check("").exits(2).stderr.contains("not a regular file"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_closed_pipe_is_quiet_and_a_full_disk_is_not() {
    let folder =
        Folder::with(&[("a.yaml", &(0..2000).map(|n| config_map(&format!("Bad{n}")) + "---\n").collect::<String>())]);
    let shell = |script: &str| {
        run(folder.command("bash").args(["-o", "pipefail", "-c", script, env!("CARGO_BIN_EXE_ksplint")]), "")
    };
    assert_eq!(shell("\"$0\" check | head -1").exits(1).stderr, "");
    assert!(shell("\"$0\" check >/dev/full").exits(2).stderr.contains("No space left"));
    assert!(shell("\"$0\" check --format short <(cat a.yaml)").exits(1).stdout.contains("2000 errors"));
}

#[test]
fn git_ignores_no_file_that_it_tracks() {
    let folder = Folder::with(&[("out/kept.yaml", &config_map("Kept")), ("a-secret.yaml", &config_map("Also"))]);
    folder.commit();
    folder.write(".gitignore", "out/\n*secret*\n");
    folder.write("out/new.yaml", config_map("New"));
    assert_eq!(
        folder.check("").findings(),
        ["a-secret.yaml:4 error metadata/name", "out/kept.yaml:4 error metadata/name"]
    );
}
