//! Finding an object's earlier version, with `--since` and `--state`. A changed selector shows which one was found.

use crate::support::{Folder, deployment, have};

fn repository(files: &[(&str, &str)]) -> Option<Folder> {
    have(&["git"]).then(|| {
        let folder = Folder::with(&[]);
        files.iter().for_each(|(name, label)| folder.write(name, deployment("web", label)));
        folder.commit();
        folder
    })
}

#[test]
fn a_change_to_an_immutable_field_shows_both_values() {
    let Some(folder) = repository(&[("web.yaml", "before")]) else { return };
    folder.check("--since main").success();
    folder.write("web.yaml", deployment("web", "after"));
    folder.check("").success();
    let output = folder.run("ksplint check --since main --format short").exits(1);
    assert!(output.stdout.contains("before") && output.stdout.contains("after"), "{}", output.stdout);
}

#[test]
fn a_moved_object_is_followed() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    folder.run("rm web.yaml").success();
    folder.write("apps/all.yaml", deployment("web", "b"));
    folder.check("--since HEAD").exits(1);
    folder.check("--since HEAD apps/all.yaml").exits(1);
}

#[test]
fn environments_are_not_mixed_up() {
    let Some(folder) =
        repository(&[("envs/blue/web.yaml", "blue"), ("envs/green/web.yaml", "green"), ("staging/web.yaml", "s")])
    else {
        return;
    };
    folder.write("envs/red/web.yaml", deployment("web", "red"));
    folder.check("--since HEAD").success();

    folder.run("mv envs clusters").success();
    folder.run("rm -r staging").success();
    folder.write("prod/web.yaml", deployment("web", "prod"));
    folder.check("--since HEAD").success();
    folder.write("clusters/green/web.yaml", deployment("web", "blue"));
    let findings = folder.check("--since HEAD").exits(1).findings();
    assert!(findings.len() == 1 && findings[0].starts_with("clusters/green/web.yaml"), "{findings:?}");
}

#[test]
fn what_only_the_other_branch_changed_is_no_change() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    folder.run("git branch feature").success();
    folder.write("web.yaml", deployment("web", "b"));
    folder.commit();
    folder.run("git checkout -q feature").success();
    folder.check("--since main").success();
}

#[test]
fn a_revision_that_is_not_there_is_explained() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    assert!(folder.check("--since origin/main").exits(2).stderr.contains("fetch it first"));
    folder.write("note", "");
    folder.commit();
    folder.run(&format!("git clone -q --depth 1 file://{} clone", folder.path("").display())).success();
    assert!(folder.check("--since HEAD~1 clone").exits(2).stderr.contains("shallow clone"));
    assert!(Folder::with(&[]).check("--since main").exits(2).stderr.contains("needs a git repository"));
}

#[test]
fn state_matches_by_identity() {
    let in_namespace = |namespace: &str| {
        deployment("web", "old").replacen("  name: web\n", &format!("  name: web\n  namespace: {namespace}\n"), 1)
    };
    let folder = Folder::with(&[
        ("web.yaml", &deployment("web", "new")),
        ("shop.yaml", &in_namespace("shop")),
        ("default.yaml", &in_namespace("default")),
    ]);
    folder.check("web.yaml --state shop.yaml").success();
    folder.check("web.yaml --state shop.yaml -n shop").exits(1);
    folder.check("web.yaml --state default.yaml").exits(1);
}

#[test]
fn files_are_seen_as_a_checkout_gives_them() {
    let Some(folder) = repository(&[("odd\n\"name\" é.yaml", "a"), ("real/one.txt", "a"), ("real/two.txt", "b")])
    else {
        return;
    };
    folder.run("ln -s real/one.txt link.yaml").success();
    folder.run("git config filter.b.clean base64").success();
    crate::support::run(folder.command("git").args(["config", "filter.b.smudge", "base64 -d"]), "").success();
    folder.write(".gitattributes", "filtered.yaml filter=b\n");
    folder.write("filtered.yaml", deployment("web", "a"));
    folder.commit();
    folder.check("--since HEAD").success();

    folder.run("ln -sf real/two.txt link.yaml").success();
    ["odd\n\"name\" é.yaml", "filtered.yaml"].iter().for_each(|name| folder.write(name, deployment("web", "b")));
    assert_eq!(folder.check("--since HEAD").exits(1).count("errors"), 3);
}

#[test]
fn a_submodule_is_compared_too() {
    let (Some(folder), Some(library)) = (repository(&[("web.yaml", "a")]), repository(&[("lib.yaml", "a")])) else {
        return;
    };
    folder
        .run(&format!("git -c protocol.file.allow=always submodule -q add {} common", library.path("").display()))
        .success();
    folder.commit();
    folder.check("--since HEAD").success();
    ["web.yaml", "common/lib.yaml"].iter().for_each(|name| folder.write(name, deployment("web", "b")));
    assert_eq!(folder.check("--since HEAD").exits(1).count("errors"), 2);
    folder.check("--since HEAD common/lib.yaml").exits(1);
}

#[test]
fn a_shallow_clone_blames_the_branch_only_for_what_is_surely_its_own() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    let git = |arguments: &str| {
        folder.run(&format!("git -c user.name=test -c user.email=test@example.test {arguments}")).success()
    };
    git("checkout -qb topic");
    folder.write("note", "");
    folder.commit();
    git("checkout -q main");
    folder.write("web.yaml", deployment("web", "b"));
    folder.commit();
    git("checkout -qb ahead");
    folder.write("web.yaml", deployment("web", "c"));
    folder.commit();
    for branch in ["topic", "ahead"] {
        git(&format!("clone -q -b {branch} --depth 1 file://{} {branch}", folder.path("").display()));
        git(&format!("-C {branch} fetch -q --depth=1 origin main:refs/remotes/origin/main"));
    }
    let in_doubt = folder.check("--since origin/main topic").exits(2);
    assert!(in_doubt.findings().is_empty() && in_doubt.stderr.contains("which side"), "{}", in_doubt.stderr);
    // The hidden parent of this one is the revision itself.
    folder.check("--since origin/main ahead").exits(1);
}

#[test]
fn a_partial_clone_is_never_filled_in() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    folder.write("web.yaml", deployment("web", "b"));
    folder.commit();
    folder.run("git config uploadpack.allowFilter true").success();
    folder.run(&format!("git clone -q --filter=blob:none file://{} clone", folder.path("").display())).success();
    let missing = || folder.run("git -C clone rev-list --objects --missing=print HEAD").stdout.matches('?').count();
    assert!(folder.check("--since HEAD~1 clone").exits(2).stderr.contains("partial clone"));
    assert_eq!(missing(), 1);
}

#[test]
fn many_namesakes_are_followed_through_a_renamed_folder() {
    let Some(folder) = repository(&[("web.yaml", "a")]) else { return };
    (0..40).for_each(|n| folder.write(format!("tenants/t{n}/web.yaml"), deployment("web", &format!("t{n}"))));
    folder.commit();
    folder.run("git mv tenants customers").success();
    folder.write("customers/t7/web.yaml", deployment("web", "t8"));
    assert_eq!(folder.check("--since HEAD").exits(1).findings(), ["customers/t7/web.yaml:7 error update/immutable"]);
}
