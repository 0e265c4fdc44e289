//! Recipients: which keys are taken, which are refused, and `ksp gpg rekey`.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::{Teammate, assert_says, masked, secret};
use crate::support::have;

#[test]
fn the_stock_gpg_reads_every_value_for_every_kind_of_key() {
    let ann = Teammate::new();
    ann.make_key("curve", "future-default", "");
    ann.make_key("rsa", "rsa2048 encr", "");
    // The `pgp` crate cannot encrypt to this curve, so GnuPG does.
    ann.make_key("rare", "ed25519", "");
    ann.run(&format!("gpg --batch --passphrase= --quick-add-key {} brainpoolP256r1 encr", ann.fingerprints("rare")[0]))
        .success();
    ann.export("rare");
    let values = [&b""[..], b"line\r\n\n", &(0..=255).collect::<Vec<u8>>(), &[7; 9000]];
    let lines: Vec<String> =
        (0..).zip(values).map(|(key, value)| format!("k{key}: \"{}\"", BASE64_STANDARD.encode(value))).collect();
    let outsider = ann.colleague();
    for keys in ["curve.asc", "rsa.asc", "rare.asc", "curve.asc,rsa.asc,rare.asc"] {
        ann.write("a.yaml", secret("a", &[&lines.join("\n  ")]).replace("stringData", "data"));
        outsider.run(&format!("ksp gpg encrypt a.yaml --keys {keys}")).success();
        let stored = ksp::Document::parse(&ann.read("a.yaml")).unwrap()[0].root().to_json();
        for (message, value) in super::teammate::data_of(&stored).values().zip(values) {
            assert_eq!(ann.pipe("gpg --decrypt", message).success().bytes, value, "{keys}");
        }
        assert!(ann.rendered("a.yaml")[0].values().eq(values), "{keys}");
    }
    assert_eq!(outsider.run("gpg --list-keys").stdout, "", "nothing was imported");
    assert_eq!(outsider.temporary_files(), 0);
}

#[test]
fn an_unfit_key_is_refused_by_name() {
    let ann = Teammate::new();
    ann.make_key("expired", "future-default default 1d", "--faked-system-time 20200101T000000");
    ann.make_key("signer", "ed25519 sign", "");
    ann.make_key("revoked", "future-default", "");
    let certificate = ann.gnupg_home().join(format!("openpgp-revocs.d/{}.rev", ann.fingerprints("revoked")[0]));
    ann.pipe("gpg --import", std::fs::read_to_string(certificate).unwrap().replace(":-----", "-----")).success();
    ann.export("revoked");
    ann.make_key("twin", "future-default", "");
    ann.make_key("twin", "future-default", "");
    ann.make_key("unexpired", "future-default", "");
    ann.write("private.asc", super::fixture("THROWAWAY-TEST-KEY.private.asc"));
    ann.write("a.env", "A=b\n");
    for (keys, cause) in [
        (&["expired.asc", "expired@example.test"][..], "(expired@example.test) has expired"),
        (&["signer.asc", "signer@example.test"], "(signer@example.test) can only sign"),
        (&["revoked.asc", "revoked@example.test"], "(revoked@example.test) is revoked"),
        (&["twin@example.test", "expired"], "ambiguous"),
        (&["nobody@example.test"], "neither a file nor a key"),
        (&["keys/missing.asc"], "No such file"),
        (&["private.asc"], "holds a private key"),
        (&["a.env"], "not a whole OpenPGP public key"),
    ] {
        for key in keys {
            let refusal = ann.run(&format!("ksp gpg encrypt a.env --keys unexpired.asc --keys {key}")).exits(2);
            assert_says(&refusal.stderr, &[key, cause]);
        }
    }
    assert_says(&ann.run("ksp gpg encrypt a.env").exits(2).stderr, &["--keys", ".ksp.yaml"]);
    assert_eq!(ann.read("a.env"), "A=b\n");
}

#[test]
fn rekey_adds_and_removes_teammates_across_the_repository() {
    let ann = Teammate::with_key();
    let bob = ann.colleague();
    bob.make_key("bob", "future-default", "");
    let before = ann.write_encrypted("prod/a.yaml", secret("a", &["a: one # kept", "b: two"]));
    ann.write_encrypted("prod/a.env", "A=b\n");
    ann.write("prod/a.env", ann.read("prod/a.env") + "PLAIN=stays\n");
    ann.write("plain.yaml", secret("plain", &["a: b"]));
    bob.run("ksp render prod").exits(2);

    ann.write(".ksp.yaml", "secrets:\n- paths: [prod/**]\n  recipients: [key.asc, bob.asc]\n");
    let added = ann.run("ksp gpg rekey").success().stderr;
    assert_says(&added, &["3 values in 2 files", "bob@example.test"]);
    assert!(!added.contains("history"), "{added}");
    assert_eq!(bob.values("prod"), ["a=one", "b=two"]);
    assert_eq!(masked(&ann.read("prod/a.yaml")), masked(&before));
    assert_eq!(ann.read("plain.yaml"), secret("plain", &["a: b"]));

    let session_key = |who: &Teammate| {
        let message = BASE64_STANDARD.decode(&who.read("prod/a.env").lines().next().unwrap()[2..]).unwrap();
        let log = who.pipe("gpg --decrypt --show-session-key", message).success().stderr;
        log.lines().find(|line| line.contains("session key:")).unwrap().to_owned()
    };
    let old_key = session_key(&bob);
    assert_says(&ann.run("ksp gpg rekey prod --keys bob.asc").success().stderr, &["fixture@example.test", "history"]);
    assert_ne!(session_key(&bob), old_key);
    ann.run("ksp render prod").exits(2);
    assert_eq!(bob.run("ksp gpg decrypt prod/a.env").success().stdout, "A=b\nPLAIN=stays\n");
}

/// Ann, who has added Bob to the recipients, and Bob.
fn with_a_newcomer() -> (Teammate, Teammate) {
    let ann = Teammate::with_key();
    let bob = ann.colleague();
    bob.make_key("bob", "future-default", "");
    ann.write(".ksp.yaml", "secrets:\n- paths: ['**']\n  recipients: [key.asc, bob.asc]\n");
    (ann, bob)
}

#[test]
fn rekey_rewrites_the_literals_of_a_generator() {
    if !have(&["kubectl"]) {
        return;
    }
    let (ann, bob) = with_a_newcomer();
    let [a, b, c] = ["one", "two", "three"].map(|value| ann.gpg_encrypt("", value));
    let before = format!(
        "generatorOptions: {{annotations: {{ksp/inject: gpg}}}}\nsecretGenerator:\n\
         - name: first\n  literals:\n  - a={a} # kept\n  - 'b=\"{b}\"'\n- {{name: second, literals: [\"a={c}\"]}}\n"
    );
    ann.write("app/kustomization.yaml", &before);
    assert_says(&ann.run("ksp gpg rekey").success().stderr, &["3 values in 1 file"]);
    assert_eq!(masked(&ann.read("app/kustomization.yaml")), before.replace(&a, "X").replace(&b, "X").replace(&c, "X"));
    let rendered: Vec<_> = bob.rendered("app").iter().map(super::teammate::as_lines).collect();
    assert_eq!(rendered, [vec!["a=one", "b=two"], vec!["a=three"]]);

    ann.write("app/kustomization.yaml", before.replace("'b=", "'a="));
    assert_says(&ann.run("ksp gpg rekey").exits(2).stderr, &["`a`", "twice"]);
}

#[test]
fn rekey_reaches_ciphertext_in_any_text() {
    let (ann, bob) = with_a_newcomer();
    let (old, config) = (ann.gpg_encrypt("", "x"), ann.read(".ksp.yaml"));
    let sealed = ann.write_encrypted("a.yaml", secret("a", &["a: b"]));
    ann.write(".ksp.yaml", format!("{config}exclude: [chart]\n"));
    let files = [
        ("values.yaml", "password: X\n".to_owned()),
        ("broken.env", "A=X\nexport B=c\n".into()),
        ("chart/templates/a.yaml", "{{ if .Values.a }}\nurl: postgres://app:X@db\n".into()),
        ("beside.yaml", format!("{sealed}---\napiVersion: a.example/v1\nkind: Release\nspec: {{password: X }}\n")),
    ];
    files.iter().for_each(|(name, text)| {
        ann.write(
            name,
            text.replace("X@", &format!("{old}@"))
                .replace("X\n", &format!("{old}\n"))
                .replace("X }", &format!("{old} }}")),
        )
    });
    ann.run("ksp rekey").success();
    let stored = regex::Regex::new("w[A-Za-z0-9+/]{150,}=*").unwrap();
    for (name, _) in files {
        let text = ann.read(name);
        let new = stored.find_iter(&text).last().unwrap().as_str();
        assert_eq!(bob.pipe("gpg --decrypt", BASE64_STANDARD.decode(new).unwrap()).success().stdout, "x", "{name}");
    }
}

#[test]
fn a_locked_key_is_used_once_for_a_whole_run() {
    let ann = Teammate::new();
    ann.make_key("ann", "future-default", "--pinentry-mode loopback --passphrase=open-sesame");
    ann.run("gpgconf --reload gpg-agent").success();
    (0..5).for_each(|index| ann.write(format!("{index}.yaml"), secret(&format!("s{index}"), &["a: b", "c: d"])));
    ann.run("ksp gpg encrypt --keys ann.asc").success();
    assert_says(&ann.run("ksp render").exits(2).stderr, &["KSP_GPG_PASSPHRASE_FILE", "ann@example.test"]);
    ann.write("passphrase", "wrong\n");
    let render = || ann.run_with("KSP_GPG_PASSPHRASE_FILE", "passphrase", "ksp render");
    assert_says(&render().exits(2).stderr, &["the passphrase is wrong"]);

    ann.write("passphrase", "open-sesame\n");
    let (options, log) = (ann.gnupg_home().join("gpg-agent.conf"), ann.gnupg_home().join("log"));
    std::fs::write(options, format!("s2k-count 65536\ndebug ipc\nlog-file {}\n", log.display())).unwrap();
    ann.run("gpgconf --reload gpg-agent").success();
    assert_eq!(render().success().stdout.matches("kind: Secret").count(), 5);
    assert_eq!(String::from_utf8_lossy(&std::fs::read(log).unwrap()).matches("<- PKDECRYPT").count(), 1);
}
