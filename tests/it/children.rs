//! The programs that a check runs. A script stands in for git.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Folder, config_map, run};

fn check_with_git(script: &str) -> (Folder, Command) {
    let folder = Folder::with(&[(".git/HEAD", ""), ("a.yaml", &config_map("a"))]);
    // Written by another process, since a file that any thread has open for writing cannot be run.
    run(folder.command("sh").args(["-c", "mkdir bin; cat >bin/git"]), format!("#!/bin/sh\n{script}\n")).success();
    std::fs::set_permissions(folder.path("bin/git"), PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command("ksplint");
    command.args(["check", "--since", "HEAD"]).env("PATH", format!("{}:/usr/bin:/bin", folder.path("bin").display()));
    (folder, command)
}

#[test]
fn a_child_that_is_killed_or_takes_too_long_is_status_2() {
    let (_folder, mut command) = check_with_git("kill -KILL $$");
    assert!(run(&mut command, "").exits(2).stderr.contains("git was killed by SIGKILL"));
    let (_folder, mut command) = check_with_git("exec sleep 60");
    assert!(run(command.env("KSP_CHILD_TIMEOUT", "1"), "").exits(2).stderr.contains("git was stopped after 1 s"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_child_ends_with_us() {
    let (folder, mut command) = check_with_git("echo $$ >pid.new; mv pid.new pid; exec sleep 60");
    let mut check = command.stdin(Stdio::null()).spawn().unwrap();
    let eventually = |holds: &dyn Fn() -> bool| {
        (0..3000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(10));
            holds()
        })
    };
    assert!(eventually(&|| folder.path("pid").exists()));
    check.kill().and_then(|()| check.wait()).unwrap();
    let status = format!("/proc/{}/status", std::fs::read_to_string(folder.path("pid")).unwrap().trim());
    assert!(eventually(&|| std::fs::read_to_string(&status).map_or(true, |text| text.contains("zombie"))));
}
