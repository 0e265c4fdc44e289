//! The rules on secrets as they lie in files.

use crate::document::{FieldPath, Node, Span};
use crate::finding::{Finding, Rule, Scaffold, Severity, rules};
use crate::rules::secret::{ENCRYPTED_EXAMPLE, SECRET, example};
use crate::sealed::comments::Exposed;

rules! {
    /// A secret stands in its file unencrypted. Base64 is no encryption.
    ///
    /// This is an error on the paths that `.ksp.yaml` gives recipients for, in a file that is marked
    /// `ksp/inject: done` (ksp has decrypted it), where an encrypted Secret has a plain copy of itself in kubectl's
    /// last-applied annotation, and in the pre-commit hook for a value that the commit adds. An empty value, or one
    /// that only says where the secret is, does not count: `${VAR}`, `{{ variable }}`, argocd-vault-plugin's
    /// `<path:...#key>`, 1Password's `op://...`, vals's `ref+...` or Bank-Vaults's `vault:...#key`. Nor, where
    /// nothing says that it should be encrypted, does a certificate, a public key, or the name, type or URL of one of
    /// Argo CD's repositories or clusters. Allow a dummy with `# ksplint: ignore secret/plaintext`.
    PLAINTEXT = Warning "secret/plaintext" at Secrets in SECRET,
    bad: "metadata:\n  name: db\nstringData:\n  password: example-only",
    good: ENCRYPTED_EXAMPLE;

    /// A comment among encrypted values holds a value, and comments are not encrypted.
    ///
    /// It is an entry that was commented out, or a part of an unquoted value: YAML reads everything from a ` #` on as a
    /// comment, so the cluster would get the value without it.
    COMMENT = Error "secret/comment" at Secrets in SECRET,
    bad: concat!(example!("  annotations: {ksp/inject: gpg}\n"), "\n  # password: example-only"),
    good: concat!(example!("  annotations: {ksp/inject: gpg}\n"), "\n  # Change it every quarter.");

    /// A key of an encrypted Secret would not get its value, so `ksp render` refuses the Secret.
    ///
    /// The value is null, which a cluster stores as empty. Or it stands in a `.env` file at or below a line of 64 KiB,
    /// where kubectl and kustomize stop reading without a word.
    NO_VALUE = Error "secret/no-value" at Secrets in SECRET,
    bad: "metadata:\n  name: db\n  annotations: {ksp/inject: gpg}\ndata:\n  password:",
    good: ENCRYPTED_EXAMPLE;

    /// A value is not encrypted to the recipients that `.ksp.yaml` gives for its file.
    ///
    /// It is an error if someone else can read it, with a key or with a passphrase, and a warning if a recipient
    /// cannot. `ksp rekey` mends both. Key files and age recipients are compared exactly. Ids in a keyring are only
    /// counted, since no keyring is read.
    RECIPIENTS = Warning "secret/recipients" at Secrets in Scaffold::FILE,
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

pub(super) const FIX_THE_CONFIG: &str = "fix `recipients` in .ksp.yaml";
pub(super) const ENCRYPT_IT: &str = "run `ksp encrypt` on the file; if it has been pushed, change the values too";

/// Whether a finding says that a secret can be read without a key.
#[cfg(feature = "ksp")]
pub(crate) fn is_plaintext(finding: &Finding) -> bool {
    [PLAINTEXT.id, COMMENT.id].contains(&finding.rule())
}

/// A finding, and where in its file it is.
pub(super) struct Fault {
    pub finding: Finding,
    pub span: Span,
}

impl Fault {
    pub fn at(rule: &'static Rule, span: Span, message: impl Into<String>, help: &str) -> Fault {
        let mut finding = Finding::new(rule, FieldPath::default(), message);
        finding.help(help);
        Fault { finding, span }
    }

    pub fn on_key(rule: &'static Rule, node: Node<'_>, message: impl Into<String>, help: &str) -> Fault {
        let mut finding = Finding::new(rule, node.path(), message);
        finding.on_key().help(help);
        Fault { finding, span: node.key_span().or(node.span()).unwrap_or_default() }
    }

    pub fn standing_for(mut self, values: usize) -> Fault {
        self.finding.count = values as u32;
        self
    }

    pub fn error_if(mut self, is_error: bool) -> Fault {
        self.finding.severity = if is_error { Severity::Error } else { Severity::Warning };
        self
    }
}

impl From<Exposed> for Fault {
    fn from(exposed: Exposed) -> Fault {
        Fault::at(&COMMENT, exposed.span, exposed.message, exposed.help)
    }
}

pub(super) fn unknown_recipients(span: Span, why: &str) -> Fault {
    Fault::at(&RECIPIENTS, span, format!("the recipients of this file are not known: {why}"), FIX_THE_CONFIG)
        .error_if(true)
}
