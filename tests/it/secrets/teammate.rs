//! Someone with a keyring of their own and a folder to work in.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Command;
use std::rc::Rc;

use base64::prelude::{BASE64_STANDARD, Engine};

use crate::support::{Folder, Output, run};

/// The keyring's agent is stopped when this is dropped.
pub struct Teammate {
    pub folder: Rc<Folder>,
    /// Holds the GnuPG home and the commands' temporary folder.
    private: Folder,
}

impl Teammate {
    /// Someone with an empty keyring.
    pub fn new() -> Teammate {
        Teammate::in_folder(Rc::new(Folder::with(&[])))
    }

    /// Someone with the fixtures' key, whose public part is in `key.asc` and is the recipient of every path.
    pub fn with_key() -> Teammate {
        let teammate = Teammate::new();
        teammate.pipe("gpg --batch --import", super::fixture("THROWAWAY-TEST-KEY.private.asc")).success();
        teammate.write("key.asc", super::fixture("THROWAWAY-TEST-KEY.public.asc"));
        teammate.write(".ksp.yaml", "secrets:\n- paths: ['**']\n  recipients: [key.asc]\n");
        teammate
    }

    /// Someone with the fixtures' age identity where sops keeps it. Its recipient, in `age.txt`, is that of every path.
    pub fn with_age_key() -> Teammate {
        let teammate = Teammate::new();
        teammate.keep_age_identity(super::fixture("THROWAWAY-TEST-KEY.age-identity.txt"));
        teammate.write("age.txt", super::fixture("THROWAWAY-TEST-KEY.age-recipient.txt"));
        teammate.write(".ksp.yaml", "secrets:\n- paths: ['**']\n  recipients: [age.txt]\n");
        teammate
    }

    pub fn keep_age_identity(&self, content: impl AsRef<[u8]>) {
        let folder = if cfg!(target_os = "macos") { "Library/Application Support" } else { ".config" };
        self.private.write(format!("{folder}/sops/age/keys.txt"), content);
    }

    /// Someone with an empty keyring who works in the same folder.
    pub fn colleague(&self) -> Teammate {
        Teammate::in_folder(self.folder.clone())
    }

    fn in_folder(folder: Rc<Folder>) -> Teammate {
        // The agent would otherwise spend most of a second on each use of a passphrase.
        let agent = "s2k-count 65536\npinentry-program /bin/false\n";
        let files =
            [("gnupg/gpg-agent.conf", agent), ("gnupg/gpg.conf", "no-permission-warning\ntrust-model always\n")];
        let private = Folder::with(&files);
        std::fs::create_dir(private.path("tmp")).unwrap();
        Teammate { folder, private }
    }

    pub fn gnupg_home(&self) -> PathBuf {
        self.private.path("gnupg")
    }

    /// How many files commands have left in their temporary folder.
    pub fn temporary_files(&self) -> usize {
        std::fs::read_dir(self.private.path("tmp")).unwrap().count()
    }

    /// Makes a key for `NAME@example.test`, and exports it to `NAME.asc`. `options` go to `gpg`.
    pub fn make_key(&self, name: &str, algorithm: &str, options: &str) {
        let user = format!("{name}@example.test");
        self.run(&format!("gpg --batch --yes --passphrase= {options} --quick-gen-key {user} {algorithm}")).success();
        self.export(name);
    }

    pub fn export(&self, name: &str) {
        self.write(format!("{name}.asc"), self.run(&format!("gpg --armor --export <{name}@example.test>")).bytes);
    }

    /// The fingerprints of a key and then its subkeys.
    pub fn fingerprints(&self, name: &str) -> Vec<String> {
        let listing = self.run(&format!("gpg --with-colons --list-keys <{name}@example.test>")).success().stdout;
        listing.lines().filter_map(|line| line.strip_prefix("fpr")).map(|line| line.replace(':', "")).collect()
    }

    /// A command line, split at spaces, with this keyring.
    pub fn command(&self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let mut command = self.folder.command(words.next().unwrap());
        command.args(words).env("GNUPGHOME", self.gnupg_home()).env("TMPDIR", self.private.path("tmp"));
        command.env("XDG_RUNTIME_DIR", self.private.path("tmp")).env("HOME", self.private.path(""));
        for variable in ["XDG_CONFIG_HOME", "KSP_AGE_KEY_FILE", "SOPS_AGE_KEY", "SOPS_AGE_KEY_FILE"] {
            command.env_remove(variable);
        }
        command.env_remove("KSP_GPG_KEYS").env_remove("KSP_GPG_PASSPHRASE_FILE").env_remove("VISUAL");
        command
    }

    pub fn run(&self, line: &str) -> Output {
        self.pipe(line, "")
    }

    pub fn run_with(&self, variable: &str, value: impl AsRef<OsStr>, line: &str) -> Output {
        run(self.command(line).env(variable, value), "")
    }

    pub fn pipe(&self, line: &str, stdin: impl AsRef<[u8]>) -> Output {
        run(&mut self.command(line), stdin)
    }

    pub fn write(&self, name: impl AsRef<std::path::Path>, content: impl AsRef<[u8]>) {
        self.folder.write(name, content);
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.folder.path(name)).unwrap()
    }

    /// Writes a file and encrypts it. Returns what it has become.
    pub fn write_encrypted(&self, name: &str, content: impl AsRef<[u8]>) -> String {
        self.write(name, content);
        self.run(&format!("ksp gpg encrypt {name}")).success();
        self.read(name)
    }

    /// A value that the stock `gpg` has encrypted to the fixtures' key, in base64.
    pub fn gpg_encrypt(&self, options: &str, plaintext: impl AsRef<[u8]>) -> String {
        let line = format!("gpg --batch --encrypt --recipient fixture@example.test {options}");
        BASE64_STANDARD.encode(self.pipe(&line, plaintext).success().bytes)
    }

    /// The values of each Secret that `ksp render` prints for a path.
    pub fn rendered(&self, path: &str) -> Vec<BTreeMap<String, Vec<u8>>> {
        let objects = ksp::Document::parse(&self.run(&format!("ksp render {path}")).success().stdout).unwrap();
        objects
            .iter()
            .filter(|object| object.kind() == "Secret")
            .map(|secret| data_of(&secret.root().to_json()))
            .collect()
    }

    /// The values of the one Secret at a path, as `key=value`.
    pub fn values(&self, path: &str) -> Vec<String> {
        let [secret] = &self.rendered(path)[..] else { panic!("{path} does not hold one Secret") };
        as_lines(secret)
    }
}

impl Drop for Teammate {
    fn drop(&mut self) {
        self.run("gpgconf --kill gpg-agent");
    }
}

pub fn data_of(secret: &serde_json::Value) -> BTreeMap<String, Vec<u8>> {
    let decode = |value: &serde_json::Value| BASE64_STANDARD.decode(value.as_str().unwrap()).unwrap();
    secret["data"].as_object().into_iter().flatten().map(|(key, value)| (key.clone(), decode(value))).collect()
}

pub fn as_lines(values: &BTreeMap<String, Vec<u8>>) -> Vec<String> {
    values.iter().map(|(key, value)| format!("{key}={}", String::from_utf8_lossy(value))).collect()
}
