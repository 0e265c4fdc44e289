//! The commands that work on files. What they are, and their formats, is asked of the binaries.

use std::cell::RefCell;
use std::collections::BTreeSet;

use serde_json::json;

use super::{NOSY_POLICY, PLANTED, assert_hidden, base64, shows};
use crate::lsp::client::Client;
use crate::secrets::{Teammate, marked, secret};
use crate::support::Output;

const FILES: [&str; 5] = ["good/a.yaml", "flat/a.env", "flat/a.json", "flat/values.yaml", "flat/kustomization.yaml"];

/// Runs commands, and remembers which.
struct Trial<'a> {
    ann: &'a Teammate,
    lines: RefCell<Vec<String>>,
}

pub fn run(ann: &Teammate) {
    let trial = Trial { ann, lines: RefCell::default() };
    ann.write("policy/nosy.yaml", NOSY_POLICY);
    ann.write("old/a.yaml", secret("a", &[&format!("password: {PLANTED}-old"), &format!("gone: {PLANTED}")]));
    ann.write("good/a.yaml", secret("a", &[&format!("password: {PLANTED}")]));
    ann.write("flat/a.env", format!("password={PLANTED}\n"));
    ann.write("flat/a.json", format!(r#"{{"password": "{PLANTED}"}}"#));
    ann.write("flat/values.yaml", format!("password: {PLANTED}\nport: 1\n"));
    ann.write("flat/whole.pem", PLANTED);
    ann.write(
        "flat/kustomization.yaml",
        format!("secretGenerator:\n- name: a\n  literals: [password={PLANTED}]\n  files: [whole.pem]\n"),
    );
    ann.write(
        ".ksp.yaml",
        ann.read(".ksp.yaml").replace(
            "secrets:\n",
            &format!(
                "secrets:\n- paths: [values.yaml]\n  fields: [password]\n  {}\n",
                ann.read(".ksp.yaml").lines().last().unwrap().trim()
            ),
        ),
    );
    ann.write(".ksp.yaml", format!("exclude: [policy]\n{}", ann.read(".ksp.yaml")));
    ann.folder.commit();
    trial.exits(0, "ksp encrypt good flat/a.env flat/a.json flat/values.yaml flat/kustomization.yaml");

    trial.faulty_manifests();
    trial.faulty_flat_files();
    trial.without_the_key();
    trial.sound_files();
    trial.plain_files();
    trial.changes();
    trial.where_it_is_asked_for();
    trial.assert_every_command_was_run();
}

impl Trial<'_> {
    #[track_caller]
    fn status(&self, line: &str, output: Output) -> i32 {
        assert_hidden(line, &(output.stdout + &output.stderr));
        assert!(!output.stderr.contains("Usage:"), "{line}: {}", output.stderr);
        self.lines.borrow_mut().push(line.to_owned());
        output.status
    }

    #[track_caller]
    fn run(&self, line: &str) -> i32 {
        self.status(line, self.ann.pipe(line, PLANTED))
    }

    #[track_caller]
    fn exits(&self, status: i32, line: &str) {
        assert_eq!(self.run(line), status, "{line}");
    }

    /// The command with each value that its last option takes.
    fn each(&self, line: &str) -> Vec<String> {
        let refusal = self.ann.run(&format!("{line} ?")).exits(2).stderr;
        let values =
            refusal.split("[possible values: ").nth(1).and_then(|rest| rest.split(']').next()).expect(&refusal);
        values.split(", ").map(|value| format!("{line} {value}")).collect()
    }

    fn faulty_manifests(&self) {
        let (sealed, ciphertext) = (self.ann.read("good/a.yaml"), self.ann.read("flat/whole.pem").trim().to_owned());
        let copy = format!(
            r#"kubectl.kubernetes.io/last-applied-configuration: '{{"data": {{"a": "{}"}}}}'"#,
            base64(PLANTED)
        );
        let faulty = [
            ("invalid", marked("A", "password", &ciphertext)),
            ("typed", marked("a", ".dockerconfigjson", &ciphertext) + "type: kubernetes.io/dockerconfigjson\n"),
            ("cut", marked("a", "password", &ciphertext[..ciphertext.len() / 8 * 4])),
            ("unencrypted", marked("a", "password", PLANTED)),
            ("encoded", marked("a", "password", &base64(PLANTED))),
            ("copied", marked("A", "password", &ciphertext).replace("gpg\n", &format!("gpg\n    {copy}\n"))),
            ("broken", format!("{sealed}stringData:\n  other: {PLANTED}: x\n")),
            ("misspelled", format!("{sealed}stringdata:\n  password: {PLANTED}\n")),
            ("unindented", format!("{sealed}stringData:\n  key: |\n    x\nline: {PLANTED}\n")),
        ];
        let (checks, renders) = (self.each("ksplint check --format"), self.each("ksp render --format"));
        for (name, text) in &faulty {
            let file = format!("{name}/a.yaml");
            self.ann.write(&file, text);
            checks.iter().for_each(|check| _ = self.run(&format!("{check} {name}")));
            renders.iter().for_each(|render| assert_ne!(self.run(&format!("{render} {name}")), 0, "{render} {name}"));
            for line in [
                format!("ksp diff {name} --state old"),
                format!("ksp diff good --state {name}"),
                format!("ksp serve webhook --bind 127.0.0.1 --port 0 --cert-dir nowhere --state {name}"),
                format!("ksp serve proxy --port 0 --state {name} -- true"),
                format!("ksp gpg get {file} absent"),
                format!("ksp gpg set {file} other"),
                format!("ksp gpg encrypt {name}"),
                format!("ksp gpg rekey {name}"),
            ] {
                self.run(&line);
                self.ann.write(&file, text);
            }
        }
        renders.iter().for_each(|render| self.exits(1, &format!("{render} good --state policy")));
        checks.iter().for_each(|check| self.exits(1, &format!("{check} old --state policy")));
    }

    fn faulty_flat_files(&self) {
        for (file, text) in [
            ("bare.env", format!("A=b\n{PLANTED}\n")),
            ("padded.env", format!("A=b\n{}\n{}\n", base64(PLANTED), base64(PLANTED))),
            ("exported.env", format!("export A={PLANTED}\n")),
            ("cut.json", format!(r#"{{"a": "{PLANTED}"#)),
            ("nested.json", format!(r#"{{"a": ["{PLANTED}"]}}"#)),
        ] {
            self.ann.write(file, text);
            for command in ["encrypt", "decrypt", "rekey", "edit"] {
                self.exits(2, &format!("ksp gpg {command} {file}"));
            }
        }
    }

    fn without_the_key(&self) {
        let stranger = self.ann.colleague();
        for line in [
            "ksp render good",
            "ksp diff good --state old --show-values",
            "ksp gpg decrypt good",
            "ksp gpg get good/a.yaml password",
            "ksp gpg edit good/a.yaml",
            "ksp gpg rekey good",
        ] {
            assert_eq!(self.status(line, stranger.run(line)), 2, "{line}");
        }
    }

    fn sound_files(&self) {
        self.exits(0, "ksplint check good --state old");
        self.exits(0, "ksplint build old");
        self.exits(0, "ksplint explain secret/plaintext");
        self.exits(0, "ksplint completions bash");
        self.exits(0, "ksp completions bash");
        self.exits(0, "ksp diff good --since HEAD");
        self.exits(0, "ksp gpg rekey good flat");
        for diff in self.each("ksp diff good --state old --format") {
            self.exits(if diff.ends_with("text") { 1 } else { 2 }, &diff);
        }
    }

    /// The commands that store or send what they find, on a Secret that is plain and faulty.
    fn plain_files(&self) {
        let text = secret("Plain", &[&format!("password: {PLANTED}")]);
        self.ann.write("plain/a.yaml", &text);
        self.exits(0, "ksplint pull plain");
        self.run("ksplint check --fix --unsafe-fixes --diff plain");

        let uri = format!("file://{}", self.ann.folder.path("plain/a.yaml").canonicalize().unwrap().display());
        let document = json!({"textDocument": {"uri": uri, "languageId": "yaml", "version": 1, "text": text}});
        let mut client = Client::start(&self.ann.folder, json!({}));
        client.notify("textDocument/didOpen", document);
        let published = client.wait_for(|message| message["params"]["diagnostics"][0].is_object());
        assert_hidden("ksplint lsp", &published.to_string());
        self.lines.borrow_mut().push("ksplint lsp ".into());

        self.exits(0, "ksplint baseline plain");
        assert_hidden("the baseline", &self.ann.read(".ksp/baseline.jsonl"));
        std::fs::remove_dir_all(self.ann.folder.path(".ksp")).unwrap();
    }

    fn changes(&self) {
        self.exits(0, "ksp gpg set good/a.yaml other");
        self.exits(0, "ksp set flat/kustomization.yaml whole.pem");
        self.exits(0, "ksp set flat/values.yaml nested.password");
        self.exits(0, "ksp unset flat/values.yaml nested.password");
        self.exits(2, &format!("ksp unset good/a.yaml password={PLANTED}"));
        self.exits(2, "ksp import good");
        self.exits(2, "ksp gpg set good/a.yaml bad/key");
        for command in ["set", "get"] {
            self.exits(2, &format!("ksp gpg {command} good/a.yaml password={PLANTED}"));
        }
        self.exits(2, &format!("ksp gpg set good/a.yaml password {PLANTED}"));
        self.exits(2, &format!("ksp gpg set good/a.yaml password --{PLANTED}"));
        let line = "ksp gpg edit good/a.yaml";
        for (editor, status) in [
            ("false", 2),
            ("sed -i.old 's/password: p/password: [p/'", 2),
            ("sed -i.old 's/^  password:/  # password:/'", 2),
            ("sed -i.old 's/^  password:/password:/'", 2),
            ("sed -i.old 's/other:/moved:/'", 0),
        ] {
            assert_eq!(self.status(line, self.ann.run_with("VISUAL", editor, line)), status, "{editor}");
        }
        for file in FILES {
            assert_hidden(file, &self.ann.read(file));
        }
        assert_hidden("whole.pem", &self.ann.read("flat/whole.pem"));
        assert_eq!(self.ann.temporary_files(), 0);
    }

    fn where_it_is_asked_for(&self) {
        let mut lines = self.each("ksp render good --output");
        lines.extend(self.each("ksp diff good --state old --show-values --format"));
        for file in FILES {
            lines.extend([format!("ksp gpg decrypt {file}"), format!("ksp gpg get {file} password")]);
        }
        for line in lines {
            let output = self.ann.run(&line);
            assert!(shows(&output.stdout), "{line}: {}", output.stderr);
            assert_hidden(&line, &output.stderr);
        }
        self.exits(0, "ksp gpg decrypt -i good");
        assert!(shows(&self.ann.read("good/a.yaml")));
    }

    fn assert_every_command_was_run(&self) {
        // `ksp gpg VERB` is `ksp VERB`.
        let is_of = |line: &str, command: &str| {
            line.replace(" gpg ", " ").starts_with(&format!("{command} ").replace(" gpg ", " "))
        };
        let (mut pending, mut missed) = (vec!["ksp".to_owned(), "ksplint".to_owned()], BTreeSet::new());
        while let Some(command) = pending.pop() {
            let help = self.ann.run(&format!("{command} -h")).success().stdout;
            let listed =
                help.split("Commands:\n").nth(1).unwrap_or_default().lines().take_while(|line| !line.is_empty());
            // A description that is wrapped goes on further to the right.
            let names =
                listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
            pending.extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
            if !self.lines.borrow().iter().any(|line| is_of(line, &command)) {
                missed.insert(command);
            }
        }
        assert!(missed.is_empty(), "the planted value has not gone through {missed:?}");
    }
}
