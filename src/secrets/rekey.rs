//! Encrypting every value anew, and then making sure that nobody else can read anything on those paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::files::{Change, Reach, Target, every_file_below, is_stdin, read};
use super::run::{Failure, fail_on};
use super::session::Session;
use super::stored::{Entry, Problem, Secret, Stored};
use super::workflow::{Cipher, Rewritten};
use super::{generators, leftovers};
use crate::check::secrets::{Policy, SecretRules, is_plaintext, read_found};
use crate::config::Config;
use crate::document::{decode_base64, encode_base64};
use crate::files::{ReadError, from_here, walk_every_file};
use crate::finding::Severity;
use crate::sealed::Reader;
use crate::sealed::marker::ALLOW_CIPHERTEXT;
use crate::sealed::message::Message;
use crate::sealed::search::{Ciphertext, ciphertexts};
use crate::yaml;

/// No message is shorter.
static BASE64: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[A-Za-z0-9+/]{100,}={0,2}").expect("the pattern is valid"));

impl Session<'_> {
    /// Rewrites the files whose format is known, and in any other text each value that stands in one piece.
    pub fn rekey(&mut self, paths: &[PathBuf]) -> Result<Vec<Change>, Failure> {
        let targets = self.search(Reach::Encrypted).all(paths)?;
        self.keys.unlock(&targets);
        let mut changes = self.change_all(targets, "rekeying file", |job| job.rekey())?;
        generators::follow_scheme(&mut changes, &self.policies)?;
        let taken: BTreeSet<PathBuf> = changes.iter().map(|change| change.target.policy.real_path.clone()).collect();
        for path in files_of(paths).difference(&taken) {
            changes.extend(self.as_text(path)?);
        }
        for change in &mut changes {
            self.rekey_in_text(change)?;
        }
        fail_on(
            changes.iter().filter_map(|change| Some(change.target.blame(&leftovers::overlong(&change.result.file)?))),
        )?;
        Ok(changes)
    }

    /// A file that holds ciphertext and is in no format of ours, such as a template, as a change that changes nothing.
    fn as_text(&self, path: &Path) -> Result<Option<Change>, Failure> {
        let Some(bytes) = read(path).ok().filter(|bytes| !found_in(bytes).is_empty()) else { return Ok(None) };
        let policy = self.policies.of(path)?;
        let is_uncovered = policy.is_configured && self.keys.named_for(&policy).is_empty();
        let (Ok(file), Ok(same)) = (Stored::unparsed(&bytes, &policy.hints), Stored::unparsed(&bytes, &policy.hints))
        else {
            return Ok(None);
        };
        let is_taken = !is_uncovered && !is_left_out(&policy)?;
        Ok(is_taken.then(|| Change {
            target: Target::new(&from_here(path), file, policy),
            result: Rewritten { file: same, values: 0 },
        }))
    }

    /// A value that cannot be opened or has no recipients stays, for [`audit`](Self::audit) to judge.
    fn rekey_in_text(&mut self, Change { target, result }: &mut Change) -> Result<(), Failure> {
        let old = &result.file.text;
        let is_foreign =
            old.contains(ALLOW_CIPHERTEXT) || result.file.secrets.iter().any(|each| each.managed_by.is_some());
        let is_older = |word: &regex::Match| {
            !self.keys.written().contains_key(word.as_str()) && Message::read(word.as_str().as_bytes()).is_ok()
        };
        let words: Vec<regex::Match> = BASE64.find_iter(old).filter(|word| !is_foreign && is_older(word)).collect();
        self.keys.keyring.unlock_all(words.iter().map(regex::Match::as_str), self.observer);
        let (mut text, mut copied, mut cipher) = (String::new(), 0, self.keys.cipher(target));
        for word in words {
            let secret = Secret::of_one_value(Entry::new("", 0, word.as_str()));
            let plaintext = match cipher.decrypt(word.as_str()) {
                Err(error) if error.ends_the_run() => {
                    return Err(target.blame(&Problem::new(None, format!("a value {error}"))).into());
                }
                other => other.ok(),
            };
            let Some(plaintext) = plaintext else { continue };
            let new = cipher
                .encrypt(&secret, &plaintext)
                .map_err(|error| target.blame(&Problem::new(None, format!("a value {error}"))))?;
            let inner = decode_base64(word.as_str()).and_then(|bytes| String::from_utf8(bytes).ok());
            let has_two_layers = inner.is_some_and(|inner| decode_base64(inner.trim()).is_some());
            text.extend([
                &old[copied..word.start()],
                &if has_two_layers { encode_base64(new.as_bytes()) } else { new },
            ]);
            (copied, result.values) = (word.end(), result.values + 1);
        }
        if copied > 0 {
            text.push_str(&old[copied..]);
            result.file.bytes = result.file.encoding.encode(&text);
            result.file.text = text;
        }
        Ok(())
    }

    /// A line for each file at or below `paths` that someone other than its recipients may be able to read.
    pub fn audit(&mut self, paths: &[PathBuf]) -> Result<Vec<String>, Failure> {
        let mut problems = Vec::new();
        for path in files_of(paths) {
            let why = match read(&path) {
                Ok(bytes) => self.other_readers(&path, &bytes)?,
                Err(ReadError::TooLarge) => None,
                Err(error) => Some(format!("cannot be searched for ciphertext: {error}")),
            };
            problems.extend(why.map(|why| format!("{} {why}", from_here(&path).display())));
        }
        let rules = SecretRules::default();
        for path in paths.iter().filter(|path| !is_stdin(path)) {
            let listing = walk_every_file(std::slice::from_ref(path), &Config::find(&path.canonicalize()?)?);
            for source in listing.entries.iter().filter_map(|entry| read_found(&entry.origin)) {
                if self.policies.of_manifest(&source.origin)?.recipients.is_empty() {
                    continue;
                }
                let is_allowed =
                    |rule: &str| source.text.lines().any(|line| line.contains("ksplint:") && line.contains(rule));
                let found =
                    rules.check_any(&source).into_iter().filter(|each| each.finding.severity == Severity::Error);
                let mut plain = found.filter(|each| is_plaintext(&each.finding) && !is_allowed(each.finding.rule()));
                problems.extend(plain.next().map(|each| format!("{}: {}", each.place, each.finding.message)));
            }
        }
        Ok(problems)
    }

    fn other_readers(&mut self, path: &Path, bytes: &[u8]) -> Result<Option<String>, Failure> {
        let found = found_in(bytes);
        if found.is_empty() {
            return Ok(None);
        }
        let (policy, text) = (self.policies.of(path)?, yaml::decode(bytes).text);
        if is_left_out(&policy)? || text.contains(ALLOW_CIPHERTEXT) {
            return Ok(None);
        }
        if found.contains(&Ciphertext::Sops) {
            let is_covered = !policy.recipients.is_empty() && text.contains("lastmodified") && !is_excluded(path)?;
            return Ok(
                is_covered.then(|| "is encrypted with sops, to readers of its own; `ksp import` converts it".into())
            );
        }
        let Some(team) =
            self.keys.team(&policy).map_err(|error| format!("{}: a value {error}", from_here(path).display()))?
        else {
            let advice = "holds ciphertext, and no entry of `secrets` in .ksp.yaml covers it; add its path there, or under `exclude`";
            return Ok(policy.is_configured.then(|| advice.into()));
        };
        let leak = |ciphertext: &Ciphertext| match ciphertext {
            Ciphertext::Ours { readers: Ok(readers), .. } => {
                let others: Vec<String> =
                    readers.iter().filter(|each| team.name_of(each).is_none()).map(Reader::to_string).collect();
                (!others.is_empty()).then(|| format!("can still be read by {}", others.join(", ")))
            }
            Ciphertext::Ours { readers: Err(flaw), .. } => Some(flaw.to_string()),
            Ciphertext::Sops => None,
        };
        let advice = "ksp rewrites only base64 in one piece that you can decrypt, so encrypt it anew by hand";
        Ok(found.iter().find_map(leak).map(|why| format!("holds a value that {why}; {advice}")))
    }
}

fn files_of(paths: &[PathBuf]) -> BTreeSet<PathBuf> {
    paths.iter().filter(|path| !is_stdin(path)).flat_map(|path| every_file_below(path)).collect()
}

fn found_in(bytes: &[u8]) -> Vec<Ciphertext> {
    let decoded = yaml::decode(bytes);
    let found = ciphertexts(if decoded.damaged_at.is_some() { bytes } else { decoded.text.as_bytes() });
    found.into_iter().map(|(_, ciphertext)| ciphertext).collect()
}

fn is_excluded(path: &Path) -> Result<bool, Failure> {
    Ok(Config::find(path.parent().unwrap_or(path))?.excludes(path))
}

/// `exclude` takes a file out of a rekey only if `secrets` does not cover it: a chart must be excluded for `render`.
fn is_left_out(policy: &Policy) -> Result<bool, Failure> {
    Ok(policy.recipients.is_empty() && is_excluded(&policy.real_path)?)
}
