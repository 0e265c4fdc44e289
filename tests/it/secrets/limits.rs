//! `ksp` on files that are no manifests, and with outputs that take nothing.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use super::{Teammate, assert_says, marked, secret};
use crate::support::{have, run};

/// Commands that take a folder, which stands for `PATH`.
const ON_FOLDERS: [&str; 5] =
    ["render PATH", "diff PATH --state old", "gpg encrypt PATH", "gpg decrypt PATH", "gpg rekey PATH"];
const ON_FILES: [&str; 3] = ["gpg set PATH a", "gpg get PATH a", "gpg edit PATH"];

fn on(commands: &[&str], path: &str) -> impl Iterator<Item = String> {
    commands.iter().map(move |command| format!("ksp {}", command.replace("PATH", path)))
}

/// Someone with an encrypted `app/a.yaml`, which differs from `old/a.yaml`.
fn with_a_secret() -> Teammate {
    let ann = Teammate::with_key();
    ann.write("old/a.yaml", secret("a", &["a: old"]));
    ann.write_encrypted("app/a.yaml", secret("a", &["a: new"]));
    ann
}

#[test]
fn what_is_no_readable_text_is_refused_by_name() {
    let ann = with_a_secret();
    symlink("loop.yaml", ann.folder.path("loop.yaml")).unwrap();
    ann.run("mkfifo pipe.yaml").success();
    ann.write("binary.yaml", b"\x7FELF\x02\x01\x01\0\0\xFF\xFE\x1b[2J");
    for (path, cause) in
        [("loop.yaml", "symbolic links"), ("pipe.yaml", "not a regular file"), ("gone.yaml", "No such file")]
    {
        // `set` and `edit` make a file that is not there.
        let on_files = if path == "gone.yaml" { &ON_FILES[1..2] } else { &ON_FILES };
        for line in on(&ON_FOLDERS, path).chain(on(on_files, path)) {
            assert_says(&ann.run(&line).exits(2).stderr, &[path, cause]);
        }
    }
    for line in on(&ON_FOLDERS, "binary.yaml").chain(on(&ON_FILES, "binary.yaml")) {
        let refusal = ann.run(&line).exits(2);
        assert_says(&refusal.stderr, &[if line.contains("gpg") { "binary.yaml:1" } else { "found no" }]);
    }
    assert_says(&ann.run("ksp gpg rekey app --keys pipe.yaml").exits(2).stderr, &["pipe.yaml", "not a regular file"]);
}

#[test]
fn a_walk_gets_past_links_pipes_and_odd_names() {
    let ann = with_a_secret();
    symlink(".", ann.folder.path("app/self")).unwrap();
    ann.run("mkfifo app/pipe.env").success();
    ann.write("app/image.png", b"\x89PNG\0\xFF");
    // Some file systems take only names in UTF-8.
    let odd = ann.folder.path(OsStr::from_bytes(if cfg!(target_os = "linux") {
        b"app/\xFF\x1b.yaml"
    } else {
        b"app/\x1b.yaml"
    }));
    fs::write(&odd, secret("odd", &["a: hunter2"])).unwrap();
    assert!(!ann.run("ksp gpg encrypt app").success().stderr.contains('\x1b'));
    for line in on(&ON_FOLDERS, "app") {
        let output = ann.run(&line).exits(line.contains("diff").into());
        assert!(!(output.stdout + &output.stderr).contains('\x1b'), "{line}");
    }
    assert!(!fs::read_to_string(&odd).unwrap().contains("hunter2"));
    assert_eq!(ann.rendered("app").len(), 2);
    ann.run("mkfifo app/pipe.yaml").success();
    ann.run("ksp rekey app").success();
    assert_says(&ann.run("ksp render app").exits(2).stderr, &["app/pipe.yaml is not a regular file"]);
    fs::remove_file(ann.folder.path("app/pipe.yaml")).unwrap();

    symlink("loop.yaml", ann.folder.path("app/loop.yaml")).unwrap();
    on(&ON_FOLDERS, "app").for_each(|line| assert_says(&ann.run(&line).exits(2).stderr, &["app/loop.yaml"]));
}

#[test]
fn an_unreadable_file_stops_the_run() {
    const NOBODY: u32 = 65534;
    let ann = with_a_secret();
    let mode = |name: &str, mode| fs::set_permissions(ann.folder.path(name), fs::Permissions::from_mode(mode)).unwrap();
    // Root reads every file. Another user may not be able to reach the binary where it was built.
    let is_root = ann.folder.path("").metadata().unwrap().uid() == 0;
    ann.run(&format!("cp {} ksp", env!("CARGO_BIN_EXE_ksp"))).success();
    ann.run("chmod -R a+rX .").success();
    let refusal = |line: &str| {
        let mut command = Command::new(ann.folder.path("ksp"));
        command.args(line.split(' ').skip(1)).current_dir(ann.folder.path("")).env("GNUPGHOME", ann.gnupg_home());
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        let output = run(&mut command, "").exits(2);
        assert_eq!(output.stdout, "");
        output.stderr
    };
    let before = ann.read("app/a.yaml");
    for (name, lines) in [
        ("app/b.yaml", on(&ON_FOLDERS, "app").chain(on(&ON_FILES, "app/b.yaml")).collect()),
        ("app/b.env", vec!["ksp gpg rekey app".to_owned()]),
    ] {
        ann.write(name, "");
        mode(name, 0o000);
        lines.iter().for_each(|line| assert_says(&refusal(line), &[name, "Permission denied"]));
        fs::remove_file(ann.folder.path(name)).unwrap();
    }
    fs::create_dir(ann.folder.path("app/closed")).unwrap();
    mode("app/closed", 0o000);
    on(&ON_FOLDERS, "app").for_each(|line| assert_says(&refusal(&line), &["app/closed", "Permission denied"]));
    mode("app/closed", 0o755);

    mode("app", 0o555);
    assert_says(&refusal("ksp gpg set app/a.yaml b --generate"), &["cannot write app/a.yaml", "no file was changed"]);
    mode("app", 0o755);
    assert_eq!(ann.read("app/a.yaml"), before);
}

#[test]
fn output_that_does_not_arrive_is_a_failure() {
    let ann = with_a_secret();
    for line in [
        "ksp render app",
        "ksp render app -o json",
        "ksp diff app --state old",
        "ksp gpg decrypt app",
        "ksp gpg get app/a.yaml a",
        "ksp gpg encrypt -",
        "ksp gpg rekey - --filename a.yaml",
    ] {
        let complaint = |stdout: Stdio| {
            let stdin = fs::File::open(ann.folder.path("app/a.yaml")).unwrap();
            let output = ann.command(line).stdin(stdin).stdout(stdout).output().unwrap();
            assert_eq!(output.status.code(), Some(2), "{line}");
            String::from_utf8(output.stderr).unwrap()
        };
        // A socket whose peer has shut down, since another test's child could hold a pipe open for a moment.
        let (closed, peer) = std::os::unix::net::UnixStream::pair().unwrap();
        peer.shutdown(std::net::Shutdown::Both).unwrap();
        assert_eq!(complaint(std::os::fd::OwnedFd::from(closed).into()), "", "{line}");
        if let Ok(full) = fs::OpenOptions::new().write(true).open("/dev/full") {
            assert_says(&complaint(full.into()), &["standard output", "No space left"]);
        }
    }
}

#[test]
fn no_control_character_reaches_a_terminal() {
    if !have(&["python3"]) {
        return;
    }
    let ann = with_a_secret();
    const ESCAPED: &str = r"x\e]0;title\a\x9b2J\r\u202e";
    let value = "x\x1b]0;title\x07\u{9b}2J\ry";
    let name = format!("\"{ESCAPED}\"");
    ann.write("plain/\x1b[2J.yaml", secret(&name, &[&format!("{name}: {name}"), "b: 1"]));
    ann.write("cut/a.yaml", marked(&name, &name, &ann.gpg_encrypt("", "x")[..140]));
    ann.write("left/\x1b[2J.txt", ann.gpg_encrypt("", "x"));
    let annotated = marked("a", "a", &ann.gpg_encrypt("", value)).replace("gpg\n", &format!("gpg\n    note: {name}\n"));
    ann.write("app/a.yaml", annotated);
    ann.write_encrypted("a.env", format!("# \x1b[2J\na={value}\n"));

    let mut lines: Vec<_> = ["plain", "cut", "app"].into_iter().flat_map(|path| on(&ON_FOLDERS, path)).collect();
    lines.extend(
        [
            "ksp render app -o json",
            "ksp diff app --state old --show-values",
            "ksp diff app --state old --show-values --format merge-patch",
            "ksp gpg rekey app left",
            "ksp gpg decrypt a.env",
            "ksp gpg get a.env a",
        ]
        .map(String::from),
    );
    for line in lines {
        let mut command = ann.command("python3 -c");
        command.args(["import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_ksp")]);
        let screen = run(command.args(line.split(' ').skip(1)).env("NO_COLOR", "1"), "").success().stdout;
        // A slow run draws its progress.
        let screen = screen.replace("\r\n", "").replace("\r\x1b[K", "");
        assert!(
            !screen.is_empty() && !screen.contains(|c: char| c.is_control() || c == '\u{202e}'),
            "{line}: {screen:?}"
        );
    }
    assert_eq!(ann.run("ksp gpg get a.env a").success().stdout, value);
}

#[test]
fn every_command_refuses_what_decompresses_too_far() {
    let ann = with_a_secret();
    let [fitting, excessive] =
        [4 << 20, (4 << 20) + 1].map(|size| ann.gpg_encrypt("--compress-algo zlib", vec![0; size]));
    for index in 0..12 {
        ann.write(format!("one/{index}.yaml"), marked(&format!("s{index}"), "a", &excessive));
    }
    let keys: String = (0..12).map(|index| format!("  k{index}: {fitting}\n")).collect();
    ann.write("many.yaml", marked("a", "a", &fitting) + &keys);
    let reading = |line: &String| !line.contains("encrypt") && !line.contains("set");
    for line in on(&ON_FOLDERS, "one").chain(on(&ON_FILES, "one/0.yaml")).filter(reading) {
        assert_eq!(ann.run(&line).exits(2).stderr.matches("limit of 4 MiB").count(), 1, "{line}");
    }
    for line in on(&ON_FOLDERS, "many.yaml").filter(reading) {
        assert_says(&ann.run(&line).exits(2).stderr, &["many.yaml", "past the limit"]);
    }
    assert_says(&ann.pipe("ksp gpg set app/a.yaml a", vec![0; (4 << 20) + 1]).exits(2).stderr, &["larger than 4 MiB"]);
}
