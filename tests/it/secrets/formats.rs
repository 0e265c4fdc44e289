//! The stored format, the forms of the Go ksp, and flat files on their way into a Secret.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Teammate, assert_says, fixture, marked, masked, secret};
use crate::support::have;

const GENERATOR: &str = "generatorOptions:\n  annotations: {ksp/inject: gpg}\nsecretGenerator:\n- name: mail\n";
const LOGIN: [&str; 2] = ["password=example-only", "user=invoicer"];

/// The Secret that one gets by pasting the values of a flat file into `data`.
fn pasted(flat: &str) -> String {
    let pairs = regex::Regex::new(r#"(\w+)(?:=|": ?")([A-Za-z0-9+/=]+)"#).unwrap();
    let lines: Vec<String> = pairs.captures_iter(flat).map(|pair| format!("{}: {}", &pair[1], &pair[2])).collect();
    marked("pasted", "#", &format!("\n  {}", lines.join("\n  ")))
}

#[test]
fn version_1_stays_readable() {
    let ann = Teammate::with_key();
    for name in ["secret.yaml", "login.env", "login.json"] {
        ann.write(name, fixture(&format!("v1/{name}")));
    }
    assert_eq!(ann.values("secret.yaml"), ["binary=\0\u{fffd}\n", "empty=", "lines=one\ntwo\n", LOGIN[0]]);
    assert_eq!(ann.run("ksp gpg decrypt login.env").success().stdout, "user=invoicer\npassword=example-only\n");
    assert_eq!(ann.run("ksp gpg decrypt login.json").success().json()["password"], "example-only");
}

#[test]
fn what_is_written_is_version_1() {
    let ann = Teammate::with_key();
    let encrypted = ann.write_encrypted("a.env", "A=same\nB=same\n");
    let [a, b] = [0, 1].map(|line| BASE64_STANDARD.decode(&encrypted.lines().nth(line).unwrap()[2..]).unwrap());
    assert!(a[..96] == b[..96] && a[99..115] != b[99..115], "one recipient packet, and data of their own");
    let packets = ann.pipe("gpg --list-packets --verbose", a).success();
    let parts = [":pubkey enc packet: version 3", "mdc_method: 2", "mode b (62), created 0, name=\"\""];
    assert_says(&packets.stdout, &parts);
    assert_says(&packets.stderr, &["AES256"]);
    assert!(!packets.stdout.contains("compressed"));
}

#[test]
fn every_form_of_the_go_ksp_is_read() {
    let ann = Teammate::with_key();
    ann.write("a.yaml", fixture("go/two-layers.yaml"));
    assert_eq!(ann.values("a.yaml"), LOGIN);
    for name in ["binary.json", "armored.json", "armored.env"] {
        let stored = String::from_utf8(fixture(&format!("go/{name}"))).unwrap();
        ann.write("a.yaml", pasted(&stored));
        assert_eq!(ann.values("a.yaml"), LOGIN, "{name}");
        assert_eq!(ann.write_encrypted(name, &stored), stored);
        assert_says(&ann.run(&format!("ksp gpg decrypt {name}")).success().stdout, &["example-only", "invoicer"]);
    }
}

#[test]
fn the_commands_of_the_go_ksp_work_in_place() {
    let ann = Teammate::with_key();
    ann.write(".ksp.yaml", "{}");
    ann.write("credentials", "A=b\n");
    for (keys, encrypt, decrypt) in [
        (
            "unused",
            "ksp gpg encrypt --keys fixture@example.test --file credentials",
            "ksp gpg decrypt --file credentials",
        ),
        ("fixture@example.test,key.asc", "ksp g e --file credentials", "ksp g d --file credentials"),
    ] {
        ann.run_with("KSP_GPG_KEYS", keys, encrypt).success();
        assert_eq!(masked(&ann.read("credentials")), "A=X\n");
        assert_eq!(ann.run(decrypt).success().stdout, "");
        assert_eq!(ann.read("credentials"), "A=b\n");
    }
}

#[test]
fn armor_in_string_data_stays_where_it_is() {
    let ann = Teammate::with_key();
    let armor = String::from_utf8(BASE64_STANDARD.decode(ann.gpg_encrypt("--armor", "invoicer")).unwrap()).unwrap();
    let user = format!("user: |\n    {}", armor.trim_end().replace('\n', "\n    "));
    assert_says(&ann.write_encrypted("a.yaml", secret("a", &[&user, "password: example-only"])), &[&user]);
    assert_eq!(ann.values("a.yaml"), LOGIN);
}

#[test]
fn an_env_file_means_what_it_means_to_kubectl() {
    let ann = Teammate::with_key();
    let encrypted = ann.write_encrypted("app/mail.env", fixture("reported/mail.env"));
    assert_eq!(
        masked(&encrypted),
        "# mail relay\r\nUSER=X\r\n\r\nQUOTED=X\r\nHASH=X\r\nPADDED=X\r\nSHARE=X\r\nEMPTY=X\r\n"
    );
    let values =
        ["EMPTY=", "HASH=ab#cd", "PADDED=dG9rZW4=", "QUOTED=\"two words\"", "SHARE=C:\\new\\mail", "USER=relay"];
    ann.write("pasted.yaml", pasted(&encrypted));
    assert_eq!(ann.values("pasted.yaml"), values);
    assert_eq!(ann.run("ksp gpg decrypt app/mail.env").success().bytes, fixture("reported/mail.env"));
    if have(&["kubectl"]) {
        ann.write("app/kustomization.yaml", format!("{GENERATOR}  envs: [mail.env]\n"));
        assert_eq!(ann.values("app"), values);
    }
    ann.write("long.env", format!("A={}\n", "x".repeat(50_000)));
    assert_says(&ann.run("ksp gpg encrypt long.env").exits(2).stderr, &["long.env:1", "64 KiB"]);
}

#[test]
fn json_values_work_pasted_and_through_kustomize() {
    let ann = Teammate::with_key();
    let encrypted =
        ann.write_encrypted("login.json", "{\n  \"user\": \"invoicer\",\n  \"password\": \"example-\\u006fnly\"\n}\n");
    assert_eq!(masked(&encrypted), "{\n  \"user\": \"X\",\n  \"password\": \"X\"\n}\n");
    ann.write("pasted.yaml", pasted(&encrypted));
    assert_eq!(ann.values("pasted.yaml"), LOGIN);
    if have(&["kubectl"]) {
        let json: serde_json::Value = serde_json::from_str(&encrypted).unwrap();
        ann.write("app/password", BASE64_STANDARD.decode(json["password"].as_str().unwrap()).unwrap());
        let sources = format!("  literals: [user={}]\n  files: [password]\n", json["user"].as_str().unwrap());
        ann.write("app/kustomization.yaml", format!("{GENERATOR}{sources}"));
        assert_eq!(ann.values("app"), LOGIN);
    }
    for (json, cause) in
        [("{\"pin\": 4217}", "quotes"), ("{\"a\": {}}", "flat"), ("{\"a\": \"\", \"a\": \"\"}", "already set")]
    {
        ann.write("bad.json", json);
        assert_says(&ann.run("ksp gpg encrypt bad.json").exits(2).stderr, &["bad.json", cause]);
    }
}
