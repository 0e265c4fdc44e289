//! From `.sops.yaml` to entries of `secrets` in `.ksp.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use regex::Regex;

use super::globs;
use super::holders::Holders;
use super::sops_file::{SopsFile, flattened};
use crate::config::{Config, FILE_NAME};
use crate::document::Document;
use crate::files::from_here;
use crate::sealed::age::short_name;
use crate::secrets::files::{read, unreadable};
use crate::secrets::gpg;
use crate::secrets::run::Failure;
use crate::yaml::edit::{inline, newline_of};

pub(super) const SOPS_CONFIG: &str = ".sops.yaml";

/// A creation rule.
pub(super) struct Rule {
    /// That of its `.sops.yaml`.
    folder: PathBuf,
    path_regex: Regex,
    pub holders: Holders,
}

/// The rules of each `.sops.yaml` that one of `files` falls under, the deepest file's first.
pub(super) fn rules_for(files: &[SopsFile], root: &Path) -> Result<Vec<Rule>, Failure> {
    let nearest = |file: &'_ SopsFile| {
        let mut above = file.path.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        above.find(|folder| folder.join(SOPS_CONFIG).is_file()).map(Path::to_owned)
    };
    let mut rules = Vec::new();
    for folder in files.iter().filter_map(nearest).collect::<BTreeSet<_>>().into_iter().rev() {
        let name = from_here(&folder.join(SOPS_CONFIG));
        let parsed = crate::yaml::read(read(&name).map_err(|error| unreadable(&name, error))?);
        for parsed in parsed.map_err(|error| unreadable(&name, error.message))?.documents {
            for rule in parsed.document.root().get("creation_rules").items() {
                let path_regex = Regex::new(rule.get("path_regex").str())
                    .map_err(|_| unreadable(&name, "a `path_regex` is not valid"))?;
                rules.push(Rule { folder: folder.clone(), path_regex, holders: Holders::read(&flattened(rule)) });
            }
        }
    }
    Ok(rules)
}

impl Rule {
    pub fn matches(&self, path: &Path) -> bool {
        path.strip_prefix(&self.folder).is_ok_and(|relative| self.path_regex.is_match(&relative.to_string_lossy()))
    }

    /// Its patterns for a `.ksp.yaml` in `root`, or why it has none.
    pub fn patterns(&self, root: &Path) -> Result<Vec<String>, String> {
        let patterns = globs::of_regex(self.path_regex.as_str()).ok_or_else(|| {
            format!("no pattern stands for the `path_regex` {}, so its files are listed one by one", self.path_regex)
        })?;
        let folder = globset::escape(&self.folder.strip_prefix(root).unwrap_or(Path::new("")).to_string_lossy());
        let below = |pattern: &String| match pattern.contains('/') || pattern == "**" {
            _ if folder.is_empty() => pattern.clone(),
            true => format!("{folder}/{}", pattern.trim_start_matches('/')),
            false => format!("{folder}/**/{pattern}"),
        };
        Ok(patterns.iter().map(below).collect())
    }
}

/// An entry of `secrets`.
#[derive(Clone)]
pub(super) struct Entry {
    pub paths: Vec<String>,
    pub recipients: Vec<String>,
    pub fields: Vec<String>,
}

/// Finds the recipients that stand for sops's keys.
pub(super) struct Counterparts {
    pub root: PathBuf,
    /// `--keys`, as `.ksp.yaml` would name them.
    pub given: Vec<String>,
    /// Where a path has keys of both schemes, its files get age's.
    pub prefers_age: bool,
    /// The OpenPGP keys to save, by their absolute paths: each one's fingerprint and armor.
    pub key_files: BTreeMap<PathBuf, (String, Vec<u8>)>,
    pub notes: BTreeSet<String>,
}

impl Counterparts {
    pub fn of(&mut self, holders: &Holders) -> Result<Vec<String>, String> {
        if !self.given.is_empty() {
            return Ok(self.given.clone());
        }
        if holders.groups > 1 {
            return Err("it takes keys of several `key_groups` to read it, and with ksp any one recipient can; choose them with --keys".into());
        }
        let uses_age = !holders.age.is_empty() && (self.prefers_age || holders.pgp.is_empty());
        if !uses_age && holders.pgp.is_empty() {
            return Err(format!(
                "ksp has no counterpart for any of its keys ({}); name recipients with --keys",
                holders.services.join(", ")
            ));
        }
        let recipients = match uses_age {
            true => holders.age.clone(),
            false => holders.pgp.iter().map(|fingerprint| self.key_file(fingerprint)).collect::<Result<_, _>>()?,
        };
        let (others, scheme) = if uses_age { (&holders.pgp, "age") } else { (&holders.age, "GPG") };
        let lost =
            others.iter().map(|key| (short_name(key), format!("a path has one scheme, and this one's is {scheme}")));
        let services = holders.services.iter().map(|key| (key.clone(), "ksp uses no key service".into()));
        self.notes.extend(
            lost.chain(services)
                .map(|(key, why)| format!("{key} has no counterpart, and can no longer decrypt: {why}")),
        );
        Ok(recipients)
    }

    /// With a key file in the repository, nobody has to import the key, and checks can compare it.
    fn key_file(&mut self, fingerprint: &str) -> Result<String, String> {
        let bare = fingerprint.trim_end_matches('!');
        let armor = gpg::export(bare).filter(|_| bare.bytes().all(|byte| byte.is_ascii_alphanumeric()));
        let name = format!("keys/{bare}.asc");
        if !self.root.join(&name).exists() {
            let armor = armor.ok_or_else(|| {
                format!("the PGP key {fingerprint} is not in your keyring; import it, or name recipients with --keys")
            })?;
            self.key_files.insert(self.root.join(&name), (bare.to_owned(), armor));
        }
        Ok(name)
    }
}

/// `text`, a `.ksp.yaml` in `root`, with entries added before and after those that it has.
pub(super) fn with_entries(
    text: &str,
    root: &Path,
    first: &[Entry],
    last: &[Entry],
) -> Result<(String, Config), Failure> {
    let newline = newline_of(text);
    let mut text = text.to_owned();
    if !text.is_empty() && !text.ends_with('\n') {
        text.push_str(newline);
    }
    let lines = |entries: &[Entry], indent: &str| {
        entries.iter().map(|entry| entry.lines(indent)).collect::<String>().replace('\n', newline)
    };
    let documents = Document::parse(&text)?;
    let line_start = |at: u32| text[..at as usize].rfind('\n').map_or(0, |end| end + 1);
    let new = match documents.first().and_then(|document| document.root().find("secrets")) {
        None => format!("{text}secrets:{newline}{}{}", lines(first, "  "), lines(last, "  ")),
        Some(list) => {
            let start = list.item(0).and_then(|item| item.span()).map_or(0, |span| line_start(span.start));
            let indent = &text[start..text.len() - text[start..].trim_start_matches(' ').len()];
            let keys = list.parent().into_iter().flat_map(|root| root.children()).filter_map(|field| field.key_span());
            let end = keys.map(|key| line_start(key.start)).find(|&key| key > start).unwrap_or(text.len());
            [&text[..start], &lines(first, indent), &text[start..end], &lines(last, indent), &text[end..]].concat()
        }
    };
    let advice =
        format!("cannot add entries to {FILE_NAME}; write its `secrets` as a list with one `- ` for each entry");
    let mut config: Config = serde_yaml::from_str::<Option<Config>>(&new).map_err(|_| advice)?.unwrap_or_default();
    root.clone_into(&mut config.root);
    Ok((new, config))
}

impl Entry {
    fn lines(&self, indent: &str) -> String {
        let list = |items: &[String]| items.iter().map(|item| inline(item, false)).collect::<Vec<_>>().join(", ");
        let mut lines = vec![format!("- paths: [{}]", list(&self.paths))];
        lines.extend((!self.fields.is_empty()).then(|| format!("  fields: [{}]", list(&self.fields))));
        lines.push(format!("  recipients:{}", if self.recipients.is_empty() { " []" } else { "" }));
        lines.extend(self.recipients.iter().map(|recipient| format!("    - {}", inline(recipient, false))));
        lines.iter().flat_map(|line| [indent, line, "\n"]).collect()
    }
}
