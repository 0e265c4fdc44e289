//! No plaintext stays in git.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use super::{MARKED_GENERATOR, findings, refusal_to_render};
use crate::secrets::{Teammate, assert_says, secret};
use crate::support::{have, project};

#[test]
fn a_comment_that_holds_a_value_is_refused_by_name() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "secrets:\n- {paths: ['**', '*.env'], recipients: [key.asc], fields: [password]}\n");
    for (name, text) in [
        ("a.yaml", secret("a", &["user: app", "password: #hunter2"])),
        ("a.yaml", secret("a", &["password: Tr0ub4dor #hunter2"])),
        ("a.yaml", secret("a", &["# password: hunter2", "user: app"])),
        (
            "a.yaml",
            "kind: List\napiVersion: v1\nitems:\n- ".to_owned()
                + secret("a", &["password: a #hunter2"]).replace('\n', "\n  ").trim(),
        ),
        ("a.yaml", secret("a", &["a: b"]) + "---\n# kind: Secret\n# data:\n#   password: hunter2\n"),
        ("a.env", "USER=app\n#password=hunter2\n".into()),
        ("values.yaml", "db:\n  password: Tr0ub4dor #hunter2\n".into()),
        ("kustomization.yaml", "secretGenerator:\n- name: a\n  literals:\n  - a=b\n  # - password=hunter2\n".into()),
    ] {
        ann.write(name, &text);
        let refusal = ann.run(&format!("ksp encrypt {name}")).exits(2).stderr;
        assert_says(&refusal, &[name, "`password`"]);
        let report = ann.run(&format!("ksplint check {name}")).exits(1).stdout;
        assert!(report.contains("secret/comment") && !(report + &refusal).contains("hunter2"), "{text}");
        assert_eq!(ann.read(name), text);
        std::fs::remove_file(ann.folder.path(name)).unwrap();
    }
    let before = ann.write_encrypted("a.yaml", secret("a", &["password: old-password", "pin: '1' #2"]));
    ann.run_with("EDITOR", "sed -i.old s/old-password/#Xy9/", "ksp edit a.yaml").exits(2);
    assert_eq!(ann.read("a.yaml"), before);
    ann.run_with("EDITOR", "sed -i.old s/old-password/new/", "ksp edit a.yaml").success();
    ann.write("a.yaml", secret("a", &["password:"]));
    assert_says(&refusal_to_render(&ann, "a.yaml"), &["`password`", "null"]);
}

#[test]
fn a_file_that_the_configuration_names_is_checked_with_or_without_a_generator() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "secrets:\n- {paths: ['*.env', '*.pem'], recipients: [key.asc]}\n");
    let mixed = ann.write_encrypted("alone/mail.env", "USER=u\n") + "PASS=hunter2\n";
    ann.write("alone/mail.env", &mixed);
    ann.write("alone/tls.pem", "hunter2");
    ann.write("app/mail.env", &mixed);
    ann.write("app/settings.env", "PORT=8080\n");
    ann.write(
        "app/kustomization.yaml",
        format!("{MARKED_GENERATOR}configMapGenerator:\n- {{name: a, envs: [settings.env]}}\n"),
    );
    let mut found = findings(&ann, ".");
    found.retain(|finding| !finding.ends_with("secret/not-encrypted"));
    assert_eq!(
        found,
        ["alone/mail.env:2", "alone/tls.pem:1", "app/mail.env:2"]
            .map(|place| format!("{place} error secret/plaintext"))
    );
    assert_eq!(findings(&ann, "alone/mail.env"), ["alone/mail.env:2 error secret/plaintext"]);
    assert!(!ann.run("ksplint check").stdout.contains("hunter2"));
}

#[test]
fn the_hook_stops_only_the_plain_values_that_a_commit_adds() {
    let hooks = std::fs::read_to_string(project(".pre-commit-hooks.yaml")).unwrap();
    let hooks = ksp::Document::parse(&hooks).unwrap();
    let hook = hooks[0].root().item(0).unwrap();
    assert!(!hook.get("files").exists(), "only .ksp.yaml knows which files hold secrets");
    let ann = Teammate::new();
    let status = |files: &str| ann.run(&format!("{} {files}", hook.get("entry").str())).status;
    ann.run("git init -q").success();
    ann.write("old.yaml", secret("old", &["a: b"]));
    assert_eq!(status("old.yaml"), 1, "a first commit adds all that it has");
    ann.write("app/kustomization.yaml", "secretGenerator:\n- {name: a, envs: [a.env], literals: [A=b]}\n");
    ann.write("app/a.env", "B=c\n");
    ann.write("README.md", "apiVersion: v1\nkind: Pod\n");
    ann.folder.commit();
    assert_eq!(status("old.yaml app/kustomization.yaml app/a.env README.md"), 0);

    ann.run("git mv old.yaml moved.yaml").success();
    ann.write("moved.yaml", secret("old", &["a: b"]) + "type: Opaque\n");
    ann.write("dummy.yaml", secret("dummy", &["a: example # ksplint: ignore secret/plaintext"]));
    assert_eq!(status("moved.yaml dummy.yaml"), 0);
    for (name, text) in [
        ("new.yaml", secret("new", &["a: real"])),
        ("moved.yaml", secret("old", &["a: b", "c: real"])),
        ("app/a.env", "B=real\n".into()),
        ("app/kustomization.yaml", "secretGenerator:\n- {name: a, literals: [A=real]}\n".into()),
    ] {
        ann.write(name, text);
        assert_eq!(status(name), 1, "{name}");
        ann.run(&format!("ksplint check {name}")).success();
    }
}

#[test]
fn decrypting_in_place_gives_plaintext_no_other_name_and_no_other_reader() {
    let ann = Teammate::with_key();
    (0..40).for_each(|index| ann.write(format!("s/{index}.yaml"), secret(&format!("s{index}"), &["a: canary"])));
    ann.run("ksp encrypt s").success();
    let mut child = ann.command("ksp decrypt -i s").stderr(Stdio::null()).spawn().unwrap();
    while child.try_wait().unwrap().is_none() {
        let entries = std::fs::read_dir(ann.folder.path("s")).unwrap().flatten().map(|entry| entry.path());
        for temporary in entries.filter(|path| path.extension().is_none_or(|extension| extension != "yaml")) {
            assert!(!std::fs::read_to_string(temporary).unwrap_or_default().contains("canary"));
        }
    }
    assert!(ann.read("s/39.yaml").contains("canary"));
    assert_eq!(ann.folder.path("s/39.yaml").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    assert_eq!(std::fs::read_dir(ann.folder.path("s")).unwrap().count(), 40);

    std::fs::hard_link(ann.folder.path("s/0.yaml"), ann.folder.path("copy.txt")).unwrap();
    assert_says(&ann.run("ksp encrypt s").exits(2).stderr, &["s/0.yaml", "hard link"]);
}

#[test]
fn an_editor_leaves_no_plaintext_behind() {
    let ann = Teammate::with_key();
    ann.write_encrypted("a.yaml", secret("a", &["a: canary"]));
    ann.write("editor", "echo \"$1\" >place; kill -9 $PPID");
    let mut command = ann.command("ksp edit a.yaml");
    crate::support::run(command.env("EDITOR", "sh editor").env("TMPDIR", ann.folder.path("")), "");
    let place = std::path::PathBuf::from(ann.read("place").trim());
    assert!(!place.starts_with(ann.folder.path("")), "{place:?} is in the work tree");
    let is_gone = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        !place.exists()
    };
    assert!((0..200).any(is_gone), "the copy outlives kill -9");

    if have(&["vim"]) {
        ann.write(
            "vimrc",
            "set nocompatible viminfo='20,<50,nkept/history undofile undodir=kept backup backupdir=kept\n",
        );
        ann.write("kept/empty", "");
        ann.run_with("EDITOR", "vim -u vimrc -e -s -c '%s/canary/new/' -c wq", "ksp edit a.yaml").success();
        assert_eq!(ann.values("a.yaml"), ["a=new"]);
        assert_eq!(std::fs::read_dir(ann.folder.path("kept")).unwrap().count(), 1);
    }
}
