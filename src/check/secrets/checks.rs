//! The checks themselves: of a Secret manifest, of any other file, and of an object as it is deployed.

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use super::committed::Committed;
use super::policy::{Policies, Policy, read_found, read_team};
use super::rules::{ENCRYPT_IT, Fault, NO_VALUE, PLAINTEXT, RECIPIENTS};
use super::values::{self, Value};
use crate::check::object::Object;
use crate::config::Config;
use crate::document::{Document, Node, Span, quoted};
use crate::files::Source;
use crate::finding::Finding;
use crate::report::{Diagnostic, count};
use crate::rules::secret::{DAMAGED, UNMARKED};
use crate::sealed::format::Format;
use crate::sealed::marker::{DONE, LAST_APPLIED, entries, is_sealed, marker, names_an_injector};
use crate::sealed::message::Message;
use crate::sealed::search::{Ciphertext, Found, ciphertexts, stray_ciphertext};
use crate::sealed::team::Team;
use crate::sealed::{Flaw, Reader, Scheme, comments, conflict, dotenv, generator, recipients, sops};
use crate::sync::lock;

/// The team of each list of recipients, or why it cannot be read.
type Teams = HashMap<Vec<recipients::Source>, Arc<Result<Team, String>>>;

#[derive(Default)]
pub(crate) struct SecretRules {
    policies: Policies,
    teams: Mutex<Teams>,
    /// The repository keeps secrets with ksp.
    has_recipients: bool,
    /// In the pre-commit hook, what was there before. It is read when the first plain value is met.
    committed: Option<OnceLock<Committed>>,
}

impl SecretRules {
    pub fn new(config: &Config, pre_commit: bool) -> SecretRules {
        let committed = pre_commit.then(OnceLock::new);
        SecretRules { has_recipients: !config.secrets.is_empty(), committed, ..SecretRules::default() }
    }

    /// Checks an object, or a patch for one, as it stands in its file.
    pub fn check(&self, object: &Object) -> Vec<Diagnostic> {
        let place = |Fault { finding, span }| {
            let mut diagnostic = object.diagnostic(finding);
            diagnostic.place.span = span;
            diagnostic
        };
        self.of_secret(&object.source, object.span.range(), &object.document).into_iter().map(place).collect()
    }

    /// Checks a kustomization, or a file that holds no object.
    pub fn check_file(&self, source: &Arc<Source>) -> Vec<Diagnostic> {
        self.of_file(source).into_iter().map(|fault| Diagnostic::bare(fault.finding, source, fault.span)).collect()
    }

    /// Checks a file of any kind, for a caller that has not parsed it.
    #[cfg(feature = "ksp")]
    pub fn check_any(&self, source: &Arc<Source>) -> Vec<Diagnostic> {
        let mut faults = self.of_file(source);
        for parsed in crate::yaml::readable(&source.text) {
            for object in crate::files::classify::objects([parsed.document]) {
                faults.extend(self.of_secret(source, parsed.span.range(), &object));
            }
        }
        faults.into_iter().map(|fault| Diagnostic::bare(fault.finding, source, fault.span)).collect()
    }

    /// Checks an object as a build or a plain file deploys it. What a Secret that names no injector holds is left to
    /// the rule that the webhook has too.
    pub fn check_built(&self, document: &Document) -> Vec<Finding> {
        let mut faults = Vec::new();
        if (!document.is_secret() || is_sealed(document))
            && let Some(Found { node, ciphertext: Ciphertext::Ours { is_armored, .. } }) =
                stray_ciphertext(document.root())
        {
            let help = "only a Secret's values are decrypted, so move it into one; \
                        if the cluster is meant to get it, add the annotation `ksp/allow-ciphertext: \"true\"`";
            let fault = Fault::on_key(&UNMARKED, node, "this holds ciphertext, which nothing will decrypt", help);
            faults.push(fault.error_if(!is_armored || self.has_recipients));
        }
        if document.is_secret() && Scheme::from_marker(marker(document).str()).is_some() {
            let help = "give it a value with `ksp set`, or remove the key";
            let nulls = entries(document.root()).filter(|(_, value)| !value.is_set());
            faults.extend(
                nulls.map(|(key, node)| Fault::on_key(&NO_VALUE, node, format!("{} has no value", quoted(key)), help)),
            );
        }
        faults.into_iter().map(|fault| fault.finding).collect()
    }

    fn of_secret(&self, source: &Source, range: Range<usize>, secret: &Document) -> Vec<Fault> {
        if !secret.is_secret() || sops::has_metadata(secret.root()) {
            return Vec::new();
        }
        // What comes through a pipe is in no repository. It may well be the output of `ksp render`.
        let is_file = !source.is_stdin() && !crate::files::is_shell_pipe(&source.name);
        let policy = match is_file.then(|| self.policies.of_manifest(&source.origin)).transpose() {
            Ok(policy) => policy.unwrap_or_default(),
            Err(error) => return vec![unknown_recipients(Span::new(range.start, range.start), &error.to_string())],
        };
        let mut faults = Vec::from_iter(match marker(secret).str() {
            DONE if !is_file => None,
            _ if is_sealed(secret) => plain_copy(secret),
            _ => self.plain_values(&source.origin, secret, &policy),
        });
        if Scheme::from_marker(marker(secret).str()).is_some() || !policy.recipients.is_empty() {
            faults.extend(comments::exposed_by_secret(&source.text, range, secret.root()).into_iter().map(Fault::from));
        }
        let readers =
            values::of_secret(secret.root()).filter(|_| !policy.recipients.is_empty()).filter_map(|(node, value)| {
                let readers = Message::read(&value.content).ok()?.recipients;
                Some((node, format!("the value of {}", quoted(&value.key)), readers))
            });
        faults.extend(
            self.other_readers(&policy, readers, |node, message, help| Fault::on_key(&RECIPIENTS, node, message, help)),
        );
        faults
    }

    fn plain_values(&self, path: &Path, secret: &Document, policy: &Policy) -> Option<Fault> {
        let mut readable = values::of_secret(secret.root()).filter(|(_, value)| value.is_readable()).peekable();
        let section = readable.peek()?.0.parent()?;
        let message = if marker(secret).str() == DONE {
            "this Secret has been decrypted, and its values can be read"
        } else if !policy.recipients.is_empty() {
            "this Secret is not encrypted, though .ksp.yaml gives recipients for it"
        } else if let Some((node, value)) = readable.find(|(_, value)| self.is_new(path, value)) {
            return Some(Fault::on_key(&PLAINTEXT, node, added(&value), ALLOW_A_DUMMY).error_if(true));
        } else {
            return Some(Fault::on_key(&PLAINTEXT, section, "this Secret is not encrypted", ENCRYPT_IT));
        };
        Some(Fault::on_key(&PLAINTEXT, section, message, ENCRYPT_IT).error_if(true))
    }

    /// Whether this is the hook, and the commit adds the value.
    fn is_new(&self, path: &Path, value: &Value) -> bool {
        let Some(committed) = &self.committed else { return false };
        !committed.get_or_init(|| Committed::around(path, &self.policies)).has(path, value)
    }

    fn of_file(&self, source: &Source) -> Vec<Fault> {
        let text = source.text.as_str();
        if source.is_stdin() || sops::find(text.as_bytes()).is_some() {
            return Vec::new();
        }
        let policy = match self.policies.of(&source.origin) {
            Ok(policy) => policy,
            Err(error) => return vec![unknown_recipients(Span::default(), &error.to_string())],
        };
        let mut faults = Vec::new();
        if policy.hints.is_kustomization {
            faults = self.of_kustomization(source, &policy);
        } else if policy.holds_secrets() || policy.hints.input.is_some() {
            match Format::of(&source.origin, text, &policy.hints) {
                Format::Manifests => return faults,
                format => faults = self.of_values(source, format, &policy),
            }
        }
        if !policy.recipients.is_empty() && (policy.hints.is_kustomization || !crate::yaml::mentions_secret_kind(text))
        {
            let found = ciphertexts(text.as_bytes()).into_iter().filter_map(|(at, ciphertext)| match ciphertext {
                Ciphertext::Ours { readers: Ok(readers), .. } => {
                    Some((Span::new(at, at), "this value".to_owned(), readers))
                }
                _ => None,
            });
            faults.extend(
                self.other_readers(&policy, found, |span, message, help| Fault::at(&RECIPIENTS, span, message, help)),
            );
        }
        faults
    }

    /// A `.env`, JSON or values file, or one that is a value as a whole.
    fn of_values(&self, source: &Source, format: Format, policy: &Policy) -> Vec<Fault> {
        let (text, mut faults) = (source.text.as_str(), Vec::new());
        if let Some(conflict::Conflict { offset, message }) = conflict::find(text) {
            return vec![Fault::at(&DAMAGED, Span::new(offset, offset), message, conflict::HELP)];
        }
        let mut found = values::of_text(text, format, &policy.hints);
        if !policy.holds_secrets() {
            // The kustomization gets the warning, and the error for a whole file, which cannot hold an ignore comment.
            found.retain(|value| format == Format::Env && value.is_readable() && self.is_new(&source.origin, value));
            return found
                .iter()
                .map(|value| Fault::at(&PLAINTEXT, value.span, added(value), ALLOW_A_DUMMY).error_if(true))
                .collect();
        }
        if format == Format::Whole && source.damaged_at.is_some() {
            found[0].content = std::fs::read(&source.origin).unwrap_or_else(|_| text.into());
        }
        for value in &found {
            match Message::read(&value.content) {
                Err(Flaw::Plain) if value.is_readable() => faults.push(not_encrypted(value).error_if(true)),
                Ok(_) | Err(Flaw::Plain) => {}
                Err(flaw) => {
                    let help = "restore the value from git's history, or give it anew with `ksp set`";
                    faults.push(Fault::at(&DAMAGED, value.span, format!("{} {flaw}", subject(value)), help));
                }
            }
        }
        if let Some(line) =
            dotenv::overlong_line(text).filter(|_| policy.hints.input.is_some() && format == Format::Env)
        {
            let start = source.line_range(line).start;
            faults.push(Fault::at(&NO_VALUE, Span::new(start, start), dotenv::OVERLONG, dotenv::OVERLONG_HELP));
        }
        faults.extend(values::exposed_by(text, format, &policy.hints).into_iter().map(Fault::from));
        faults
    }

    fn of_kustomization(&self, source: &Source, policy: &Policy) -> Vec<Fault> {
        let documents =
            source.text.contains("ecret").then(|| Document::parse(&source.text).ok()).flatten().unwrap_or_default();
        let Some(root) = documents.first().map(Document::root) else { return Vec::new() };
        let mut faults = Vec::new();
        let is_of_other_injector = |node: &Node<'_>| {
            let marker = generator::marker(*node);
            names_an_injector(marker) && Scheme::from_marker(marker).is_none()
        };
        let foreign: Vec<Span> =
            generator::secret_generators(root).filter(is_of_other_injector).filter_map(Node::span).collect();
        let mut readable = values::of_kustomization(root);
        readable.retain(|value| value.is_readable() && !Span::any_holds(&foreign, value.span.start as usize));
        for value in &readable {
            if !policy.recipients.is_empty() {
                faults.push(not_encrypted(value).error_if(true));
            } else if self.is_new(&source.origin, value) {
                faults.push(Fault::at(&PLAINTEXT, value.span, added(value), ALLOW_A_DUMMY).error_if(true));
            } else {
                faults.push(not_encrypted(value));
            }
        }
        let own = generator::secret_generators(root).filter(|node| !is_of_other_injector(node));
        faults.extend(own.flat_map(generator::inputs).filter_map(|input| self.of_unguarded_input(source, &input)));
        let is_marked = |node| Scheme::from_marker(generator::marker(node)).is_some();
        if !policy.recipients.is_empty() || generator::secret_generators(root).any(is_marked) {
            faults.extend(
                values::exposed_by(&source.text, Format::Generators, &policy.hints).into_iter().map(Fault::from),
            );
        }
        faults
    }

    /// A plain file that a `secretGenerator` reads, and that nothing says should be encrypted.
    fn of_unguarded_input(&self, kustomization: &Source, input: &generator::Input<'_>) -> Option<Fault> {
        let policy = self.policies.of(&kustomization.origin.parent()?.join(input.path)).ok()?;
        let file = read_found(&policy.real_path).filter(|_| !policy.holds_secrets())?;
        let format = if input.kind == generator::InputKind::Env { Format::Env } else { Format::Whole };
        let values = values::of_text(&file.text, format, &policy.hints);
        let value =
            values.iter().find(|value| value.is_readable()).filter(|_| sops::find(file.text.as_bytes()).is_none())?;
        let (span, name) = (input.node.span()?, file.name.display());
        Some(if format == Format::Whole && self.is_new(&file.origin, value) {
            Fault::at(&PLAINTEXT, span, format!("this commit adds {name} unencrypted"), ALLOW_A_DUMMY).error_if(true)
        } else {
            Fault::at(&PLAINTEXT, span, format!("{name} goes into a Secret, and is not encrypted"), ENCRYPT_IT)
        })
    }

    /// One fault for the values whose readers are not the path's recipients. A leak comes first.
    fn other_readers<P>(
        &self,
        policy: &Policy,
        values: impl Iterator<Item = (P, String, Vec<Reader>)>,
        fault: impl Fn(P, String, &str) -> Fault,
    ) -> Option<Fault> {
        let mut values = values.peekable();
        values.peek()?;
        let team = lock(&self.teams)
            .entry(policy.recipients.clone())
            .or_insert_with_key(|key| Arc::new(read_team(key)))
            .clone();
        let team = match &*team {
            Ok(team) => team,
            Err(why) => {
                let (place, subject, _) = values.next()?;
                return Some(fault(
                    place,
                    format!("{subject} has recipients that cannot be compared: {why}"),
                    FIX_THE_CONFIG,
                ));
            }
        };
        let mut differing: Vec<_> =
            values.filter_map(|(place, subject, readers)| Some((place, subject, team.difference(&readers)?))).collect();
        let first = differing.iter().position(|(_, _, difference)| difference.is_leak).unwrap_or(0);
        let (place, subject, difference) = (!differing.is_empty()).then(|| differing.swap_remove(first))?;
        let mut fault =
            fault(place, format!("{subject} {}", difference.predicate), "run `ksp rekey`").error_if(difference.is_leak);
        if !differing.is_empty() {
            fault.finding.label(format!("and {}", count(differing.len(), "other value")));
        }
        Some(fault)
    }
}

const FIX_THE_CONFIG: &str = "fix `recipients` in .ksp.yaml";
const ALLOW_A_DUMMY: &str = "run `ksp encrypt` on the file, or allow a dummy with `# ksplint: ignore secret/plaintext`";

fn subject(value: &Value) -> String {
    match (value.key.as_str(), value.span.end) {
        ("", 0) => "this file".into(),
        ("", _) => "this line".into(),
        (key, _) => format!("the value of {}", quoted(key)),
    }
}

fn not_encrypted(value: &Value) -> Fault {
    Fault::at(&PLAINTEXT, value.span, format!("{} is not encrypted", subject(value)), ENCRYPT_IT)
}

fn added(value: &Value) -> String {
    format!("this commit adds {} unencrypted", subject(value))
}

fn unknown_recipients(span: Span, why: &str) -> Fault {
    Fault::at(&RECIPIENTS, span, format!("the recipients of this file are not known: {why}"), FIX_THE_CONFIG)
        .error_if(true)
}

fn plain_copy(secret: &Document) -> Option<Fault> {
    let annotation = secret.root().dig("metadata.annotations").find(LAST_APPLIED)?;
    let copy = Document::from_json(&serde_json::from_str(annotation.str()).ok()?);
    values::of_secret(copy.root()).find(|(_, value)| value.is_readable())?;
    let help = "remove it, as `ksp encrypt` does; if it has been pushed, change the values too";
    Some(
        Fault::on_key(&PLAINTEXT, annotation, "this annotation holds the Secret's values unencrypted", help)
            .error_if(true),
    )
}
