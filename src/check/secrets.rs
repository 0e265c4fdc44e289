//! Checks of Secrets as they lie in files, which need `.ksp.yaml` but no private key.

use std::path::Path;
use std::sync::OnceLock;

use crate::config::{Config, SecretRule};
use crate::document::{Document, Node, decode_base64, quoted};
use crate::files::from_here;
use crate::finding::{Finding, Scaffold, Severity, rules};
use crate::report::count;
use crate::rules::secret::{
    DONE, ENCRYPTED_EXAMPLE, LAST_APPLIED, SECRET, example, is_ciphertext, is_sealed, marker, values,
};
use crate::sealed::Reader;
use crate::sealed::key_file::{KeyFile, PublicKey};
use crate::sealed::message::Message;
use crate::sealed::recipients::Source;

rules! {
    /// A Secret's values stand in the file unencrypted. Base64 is no encryption.
    ///
    /// This is an error on the paths that `.ksp.yaml` gives recipients for, in a file that is marked
    /// `ksp/inject: done` (ksp has decrypted it), and where an encrypted Secret has a plain copy of itself in
    /// kubectl's last-applied annotation. An empty value, or one that is only a `${VAR}`, does not count.
    PLAINTEXT = Warning "secret/plaintext" in SECRET,
    bad: "metadata:\n  name: db\nstringData:\n  password: example-only",
    good: ENCRYPTED_EXAMPLE;

    /// A value is not encrypted to the recipients that `.ksp.yaml` gives for its file.
    ///
    /// Someone who should read it cannot, or someone who should not still can. `ksp gpg rekey` brings the two
    /// together. Key files are compared exactly. Ids in a keyring are only counted, since no keyring is read.
    RECIPIENTS = Warning "secret/recipients" in Scaffold::FILE,
    bad: concat!(
        "# file: .ksp.yaml\nsecrets:\n- paths: [db.yaml]\n  recipients: [ann@example.com, bob@example.com]\n",
        "# file: db.yaml\napiVersion: v1\nkind: Secret\n",
        example!("  annotations: {ksp/inject: gpg}\n")
    ),
    good: concat!(
        "# file: .ksp.yaml\nsecrets:\n- paths: [db.yaml]\n  recipients: [ann@example.com]\n",
        "# file: db.yaml\napiVersion: v1\nkind: Secret\n",
        example!("  annotations: {ksp/inject: gpg}\n")
    );
}

impl Config {
    /// Where the keys of an entry of `secrets` come from.
    pub fn recipients(&self, rule: &SecretRule) -> Vec<Source> {
        let root = from_here(&self.root);
        let folder = if root == Path::new(".") { Path::new("") } else { &root };
        rule.recipients.iter().map(|name| Source::new(name, folder, Path::is_file)).collect()
    }
}

pub(super) struct SecretRules {
    config: Config,
    /// For each entry of `secrets`, read when a value first needs it.
    teams: Vec<OnceLock<Result<Team, String>>>,
}

impl SecretRules {
    pub fn new(config: &Config) -> SecretRules {
        SecretRules { config: config.clone(), teams: config.secrets.iter().map(|_| OnceLock::new()).collect() }
    }

    /// Checks a Secret, or a patch for one, as it stands in the file at the absolute path `origin`.
    pub fn check(&self, origin: &Path, secret: &Document) -> Vec<Finding> {
        // What comes through a pipe is in no repository. It may well be the output of `ksp render`.
        let is_file = origin.is_file();
        let rule = self.config.secret_rule(origin).filter(|rule| is_file && !rule.recipients.is_empty());
        let plain = match marker(secret).str() {
            DONE if !is_file => None,
            _ if is_sealed(secret) => plain_copy(secret),
            _ => plain_values(secret, rule.is_some()),
        };
        plain.into_iter().chain(rule.and_then(|rule| self.other_recipients(rule, secret))).collect()
    }

    fn other_recipients(&self, rule: &SecretRule, secret: &Document) -> Option<Finding> {
        let (_, team) = self.config.secrets.iter().zip(&self.teams).find(|(each, _)| std::ptr::eq(*each, rule))?;
        let team = || team.get_or_init(|| Team::read(&self.config.recipients(rule)));
        let mut differing = values(secret.root()).filter_map(|(key, value)| {
            let readers = Message::read(value.str().as_bytes()).ok()?.recipients;
            let difference = match team() {
                Ok(team) => team.difference(&readers)?,
                Err(why) => format!("has recipients that cannot be compared: {why}"),
            };
            Some((key, value, difference))
        });
        let (key, value, difference) = differing.next()?;
        let help = if team().is_ok() { "run `ksp gpg rekey`" } else { "fix `recipients` in .ksp.yaml" };
        let mut finding = Finding::new(&RECIPIENTS, value.path(), format!("the value of {} {difference}", quoted(key)));
        finding.on_key().help(help);
        if let more @ 1.. = differing.count() {
            finding.label(format!("and {} of this Secret", count(more, "other value")));
        }
        Some(finding)
    }
}

/// Whether a value tells its reader something.
fn is_readable(value: Node<'_>) -> bool {
    let is_variable = |text: &str| {
        text.strip_prefix("${")
            .and_then(|rest| rest.strip_suffix('}'))
            .is_some_and(|name| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    };
    let is_decoded_variable =
        |text| decode_base64(text).is_some_and(|bytes| is_variable(&String::from_utf8_lossy(&bytes)));
    value.as_str().is_none_or(|text| {
        !text.is_empty() && !is_variable(text) && !is_ciphertext(text.as_bytes()) && !is_decoded_variable(text)
    })
}

fn plain_values(secret: &Document, has_recipients: bool) -> Option<Finding> {
    let (_, value) = values(secret.root()).find(|(_, value)| is_readable(*value))?;
    let (message, severity) = match marker(secret).str() {
        DONE => ("this Secret has been decrypted, and its values can be read", Severity::Error),
        _ if has_recipients => {
            ("this Secret is not encrypted, though .ksp.yaml gives recipients for it", Severity::Error)
        }
        _ => ("this Secret is not encrypted", Severity::Warning),
    };
    let mut finding = Finding { severity, ..Finding::new(&PLAINTEXT, value.parent()?.path(), message) };
    finding.on_key().help("run `ksp gpg encrypt` on the file; if it has been pushed, change the values too");
    Some(finding)
}

fn plain_copy(secret: &Document) -> Option<Finding> {
    let annotation = secret.root().dig("metadata.annotations").find(LAST_APPLIED)?;
    let copy = Document::from_json(&serde_json::from_str(annotation.str()).ok()?);
    values(copy.root()).find(|(_, value)| is_readable(*value))?;
    let message = "this annotation holds the Secret's values unencrypted";
    let mut finding = Finding { severity: Severity::Error, ..Finding::new(&PLAINTEXT, annotation.path(), message) };
    finding.on_key().help("remove it, as `ksp gpg encrypt` does; if it has been pushed, change the values too");
    Some(finding)
}

/// The recipients of one entry of `secrets`.
#[derive(Default)]
struct Team {
    keys: Vec<PublicKey>,
    /// Recipients that only a keyring could tell the key ids of.
    in_keyring: usize,
}

impl Team {
    fn read(sources: &[Source]) -> Result<Team, String> {
        let mut team = Team::default();
        for source in sources {
            match source {
                Source::Keyring(_) => team.in_keyring += 1,
                Source::File(path) if !path.is_file() => return Err(format!("there is no file {source}")),
                Source::File(path) => {
                    let content = std::fs::read(path).map_err(|error| format!("cannot read {source}: {error}"))?;
                    team.keys.extend(KeyFile::read(&content).map_err(|error| format!("{source} {error}"))?.keys);
                }
            }
        }
        Ok(team)
    }

    /// How the keys that can open a value differ from this team. The text completes "this value ...".
    fn difference(&self, readers: &[Reader]) -> Option<String> {
        if readers.contains(&Reader::Unnamed) {
            return Some("hides its recipients, so they cannot be compared with those in .ksp.yaml".into());
        }
        let missing = self.keys.iter().filter(|key| !key.ids.iter().any(|id| readers.contains(&Reader::Gpg(*id))));
        let missing: Vec<String> = missing.map(|key| quoted(&key.user)).collect();
        let others = readers
            .iter()
            .filter(|id| !self.keys.iter().any(|key| key.ids.iter().any(|own| Reader::Gpg(*own) == **id)));
        let others: Vec<String> = others.map(ToString::to_string).collect();
        let mut faults =
            Vec::from_iter((!missing.is_empty()).then(|| format!("cannot be read by {}", missing.join(", "))));
        if others.len() != self.in_keyring {
            faults.push(match self.in_keyring {
                0 => format!("can be read by {}, whom .ksp.yaml does not list", others.join(", ")),
                listed => format!(
                    "has {} where .ksp.yaml lists {}",
                    count(readers.len(), "recipient"),
                    listed + self.keys.len()
                ),
            });
        }
        (!faults.is_empty()).then(|| faults.join(", and "))
    }
}
