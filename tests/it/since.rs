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
