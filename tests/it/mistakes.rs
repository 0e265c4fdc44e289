//! Everyday mistakes in a repository that uses Flux, Argo CD and Helm together. Both are model-written.

use rayon::prelude::*;

use crate::support::{Folder, have, project, run};

fn fixture(name: &str) -> String {
    std::fs::read_to_string(project("tests/fixtures/gitops").join(name)).unwrap()
}

#[test]
fn each_mistake_is_caught() {
    if !have(&["helm", "flux"]) {
        return;
    }
    let shared = Folder::with(&[]);
    let install =
        shared.run("flux install --export --components source-controller,kustomize-controller,helm-controller");
    shared.write("flux.yaml", install.success().stdout);
    let repository = fixture("repository.txt");
    // A row of the table is a file, a text in it, and what takes that text's place.
    let findings = |mistake: &str| {
        let folder = Folder::with(&[(".git/HEAD", "")]);
        let row: Vec<String> = mistake.split('\t').map(|cell| cell.replace("\\n", "\n")).collect();
        for (name, text) in repository.split("# file: ").filter_map(|file| file.split_once('\n')) {
            assert!(name != row[0] || text.contains(&row[1]), "{mistake}");
            folder.write(name, if name == row[0] { text.replacen(&row[1], &row[2], 1) } else { text.into() });
        }
        let mut check = folder.command("ksplint");
        check.args(["check", "--format=json", "--state"]).arg(shared.path("flux.yaml"));
        let mut findings = run(check.env("XDG_CACHE_HOME", shared.path("cache")), "").findings();
        findings.retain(|finding| !finding.contains(" unchecked/"));
        findings
    };
    assert_eq!(findings(""), [""; 0]);
    let mistakes = fixture("mistakes.tsv");
    let missed: Vec<&str> = mistakes.par_lines().filter(|mistake| findings(mistake).is_empty()).collect();
    assert_eq!(missed, [""; 0]);
}
