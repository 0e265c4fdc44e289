//! A file that sops has encrypted, and decrypting it with the user's own sops.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::document::{Document, Node};
use crate::files::from_here;
use crate::sealed::fields::{dotted_path, scalars};
use crate::sealed::format::Format;
use crate::sealed::sops;
use crate::secrets::run::Failure;
use crate::secrets::scheme::Plaintext;
use crate::yaml;

pub(super) struct SopsFile {
    /// Absolute, and free of links.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub text: String,
    /// What sops calls the format.
    pub store: &'static str,
    /// The `sops` section, as dotted paths and their values.
    pub metadata: Vec<(String, String)>,
}

/// A sops file, decrypted.
pub(super) struct Opened {
    pub file: SopsFile,
    pub plain: Plaintext,
    pub format: Format,
    pub fields: Vec<String>,
}

/// The scalars below `node`, each with its dotted path from there.
pub(super) fn flattened(node: Node<'_>) -> Vec<(String, String)> {
    let prefix = dotted_path(node).len() + 1;
    let pair = |leaf: Node<'_>| {
        let value = leaf.as_str().or(leaf.as_written()).unwrap_or_default();
        (dotted_path(leaf).get(prefix..).unwrap_or_default().to_owned(), value.to_owned())
    };
    scalars(node).into_iter().map(pair).collect()
}

impl SopsFile {
    pub fn recognise(path: &Path, bytes: Vec<u8>) -> Option<SopsFile> {
        let text = yaml::decode(&bytes).text;
        sops::find(text.as_bytes())?;
        let setting = |line: &str| {
            let (key, value) = line.split_once('=')?;
            Some((key.trim().replace("__list_", ".").replace("__map_", "."), value.trim().to_owned()))
        };
        let (store, metadata) = if text.lines().any(|line| line.starts_with("sops_mac=")) {
            ("dotenv", text.lines().filter_map(|line| setting(line.strip_prefix("sops_")?)).collect())
        } else if text.lines().any(|line| line.trim_end() == "[sops]") {
            ("ini", text.lines().skip_while(|line| line.trim_end() != "[sops]").filter_map(setting).collect())
        } else {
            let documents = Document::parse(&text).ok()?;
            let root = documents.iter().map(Document::root).find(|root| sops::has_metadata(*root))?;
            let is_wrapper = root.len() == 2 && root.get("data").as_str().is_some();
            let store = match text.trim_start().starts_with('{') {
                true if is_wrapper && path.extension().is_none_or(|extension| extension != "json") => "binary",
                true => "json",
                false => "yaml",
            };
            (store, flattened(root.get("sops")))
        };
        Some(SopsFile { path: path.to_owned(), bytes, text, store, metadata })
    }

    pub fn name(&self) -> PathBuf {
        from_here(&self.path)
    }

    pub fn setting(&self, key: &str) -> Option<&str> {
        self.metadata.iter().find(|(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    /// The plaintext comes through a pipe. sops may ask for a passphrase or reach a key service, so it has no time limit.
    pub fn decrypt(&self) -> Result<Plaintext, Failure> {
        let mut command = Command::new("sops");
        command.args(["--decrypt", "--input-type", self.store, "--output-type", self.store]).arg(&self.path);
        let output = command.env("SOPS_DISABLE_VERSION_CHECK", "1").stdin(Stdio::inherit()).output().map_err(
            |error| match error.kind() {
                std::io::ErrorKind::NotFound => "importing needs `sops` on PATH".to_owned(),
                _ => format!("cannot run sops: {error}"),
            },
        )?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            let gist = said.lines().map(str::trim).find(|line| !line.is_empty()).unwrap_or("it gives no reason");
            let name = self.name();
            return Err(format!("sops cannot decrypt {}: {gist}", name.display()).into());
        }
        Ok(output.stdout.into())
    }

    /// The fields of `plain`, its documents as sops decrypts them, that it keeps encrypted.
    pub fn encrypted_fields<'a>(&self, plain: &'a [Document]) -> Vec<Node<'a>> {
        let (stored, mut found) = (Document::parse(&self.text).unwrap_or_default(), Vec::new());
        let stored: Vec<&Document> =
            stored.iter().filter(|each| each.root().len() > 1 || stored.len() == plain.len()).collect();
        for (index, document) in plain.iter().enumerate() {
            collect_differing(document.root(), stored.get(index).map(|each| each.root()), &mut found);
        }
        found
    }
}

fn collect_differing<'a>(plain: Node<'a>, stored: Option<Node<'_>>, found: &mut Vec<Node<'a>>) {
    if plain.is_map() {
        plain.entries().for_each(|(key, child)| collect_differing(child, stored.and_then(|map| map.find(key)), found));
    } else if plain.is_list() {
        // sops stores a comment in a list as an item.
        let mut items = stored.into_iter().flat_map(Node::items).filter(|item| !item.str().ends_with(",type:comment]"));
        plain.items().for_each(|child| collect_differing(child, items.next(), found));
    } else if plain.is_set() && !stored.is_some_and(|stored| stored.same(plain)) {
        found.push(plain);
    }
}
