//! Making sure that encrypting changes nothing that a kustomization deploys.
//!
//! Encrypting moves values to `data` and makes them opaque, which patches, replacements and generators can tell. So
//! each kustomization that uses a changed file is built with and without the change, and the two results are compared.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use serde_json::Value as Json;

use super::files::{Change, every_file_below};
use super::names::title;
use super::removals::Removals;
use super::run::{Failure, fail_on};
use super::scheme::Plaintext;
use crate::builders::kustomize::Kustomize;
use crate::builders::{self, Build, Extent};
use crate::document::{Document, decode_base64, quoted};
use crate::files::real_path;
use crate::files::{Files, KUSTOMIZATIONS, Source, from_here, repository_root};
use crate::sealed::format::Format;
use crate::sealed::generator::without_hash;
use crate::sealed::marker::{INJECT, LAST_APPLIED, SECTIONS, SERVER_FIELDS, entries, is_sealed};
use crate::sealed::message::Message;

/// What the user means to change, besides how values are stored.
#[derive(Default)]
pub(super) struct Expectation {
    /// The keys that get new values.
    pub changed_keys: Vec<String>,
    pub adds_a_secret: bool,
    /// Files to compare with in place of the disk's, by their real paths. What they build is taken to render.
    pub baseline: Contents,
}

type Contents = HashMap<PathBuf, Vec<u8>>;

/// A kustomization, by its folder, with the files that it uses.
pub(super) struct Overlay {
    pub folder: PathBuf,
    files: Vec<PathBuf>,
}

impl Overlay {
    pub fn uses(&self, real: &Path) -> bool {
        self.files.iter().any(|file| file == real || file.file_name() == real.file_name() && real_path(file) == real)
    }
}

/// The kustomizations in the repositories around `paths` that use one of these files, which are given by real paths.
pub(super) fn using(paths: &[&Path]) -> Vec<Overlay> {
    let here = std::env::current_dir().unwrap_or_default();
    let root_of = |path: &&Path| {
        repository_root(path).or(path.starts_with(&here).then_some(&here)).or(path.parent()).map(Path::to_owned)
    };
    let roots: BTreeSet<PathBuf> = paths.iter().filter_map(root_of).collect();
    let is_kustomization = |path: &PathBuf| KUSTOMIZATIONS.iter().any(|name| path.ends_with(name));
    let found = roots.iter().flat_map(|root| every_file_below(root)).filter(is_kustomization);
    let kustomize = Arc::new(Kustomize::new(Arc::default()));
    let tops = found.filter_map(|path| kustomize.kustomization(path.parent()?)).filter(|top| !top.is_component());
    let overlays = tops.map(|top| {
        let plan = builders::overlay(&kustomize, &top, |kustomize, top| kustomize.build(top.folder()));
        Overlay { folder: top.folder().to_owned(), files: plan.paths().map(Path::to_owned).collect() }
    });
    let wanted: BTreeSet<&Path> = paths.iter().copied().collect();
    overlays.filter(|overlay| overlay.files.iter().any(|file| wanted.contains(real_path(file).as_path()))).collect()
}

/// Fails if a kustomization would deploy something else once `changes` are saved. `written` has the plaintexts of the
/// values that they encrypt.
pub(super) fn compare(
    changes: &[Change],
    expectation: &Expectation,
    written: &HashMap<String, Plaintext>,
) -> Result<(), Failure> {
    let saved = || changes.iter().filter(|change| change.is_needed() && !change.target.is_stdin());
    let suspects: Vec<&Path> =
        saved().filter(|change| may_matter(change)).map(|change| &*change.target.policy.real_path).collect();
    if suspects.is_empty() {
        return Ok(());
    }
    let after: Contents =
        saved().map(|change| (change.target.policy.real_path.clone(), change.result.file.bytes.clone())).collect();
    let plaintexts =
        written.iter().filter_map(|(stored, plaintext)| Some((decode_base64(stored)?, plaintext))).collect();
    let comparison = Comparison { expectation, plaintexts };
    let overlays = using(&suspects);
    let files = [&expectation.baseline, &after].map(|contents| with_contents(&overlays, contents));
    let [old, new] = files.clone().map(Kustomize::new);
    let refusal = |overlay: &Overlay| {
        let (before, after) = (old.build(&overlay.folder), new.build(&overlay.folder));
        let removals =
            files.each_ref().map(|files| Removals::of(overlay.files.iter().filter_map(|path| files.read(path).ok())));
        let why = match (before.extent, after.extent) {
            _ if let Some(failure) = before.failures.iter().chain(&after.failures).next() => {
                format!("that is not known: {failure}")
            }
            (Extent::Failed, _) => return None,
            (old, new) if new > old => {
                "it would no longer build, as when a JSON patch names a key under `/stringData`, which becomes `/data`"
                    .into()
            }
            _ => comparison
                .difference(comparison.by_title(&before, &removals[0]), comparison.by_title(&after, &removals[1]))?,
        };
        Some(format!("encrypting would change what {} deploys: {why}", from_here(&overlay.folder).display()))
    };
    fail_on(overlays.par_iter().filter_map(refusal).collect::<Vec<_>>())
}

/// One ciphertext in the place of another is all the same to a build.
fn may_matter(change: &Change) -> bool {
    let (before, after) = (&change.target.file, &change.result.file);
    let is_restructured = |(old, new): (&super::stored::Secret, &super::stored::Secret)| {
        old.marker != new.marker || old.removes_from_string_data || old.entries.iter().any(|entry| !entry.in_data)
    };
    let is_yaml = matches!(before.format, Format::Manifests | Format::Generators);
    before.has_plain_values()
        || before.scheme().is_none()
        || is_yaml && before.secrets.iter().zip(&after.secrets).any(is_restructured)
}

/// The disk with `contents` in place of those files, by whichever path the overlays name them.
fn with_contents(overlays: &[Overlay], contents: &Contents) -> Arc<Files> {
    let names: BTreeSet<&PathBuf> = overlays.iter().flat_map(|overlay| &overlay.files).chain(contents.keys()).collect();
    let buffer =
        |path: &PathBuf| Some(Arc::new(Source::new(from_here(path), path.clone(), contents.get(&real_path(path))?)));
    Arc::new(Files::with_buffers(names.into_iter().filter_map(buffer)))
}

struct Comparison<'a> {
    expectation: &'a Expectation,
    /// By the binary message.
    plaintexts: HashMap<Vec<u8>, &'a Plaintext>,
}

/// An object as `render` would print it.
#[derive(Default)]
struct Deployed {
    /// All but a Secret's values and the fields that encrypting drops.
    rest: Json,
    /// What was encrypted before this run stands for itself.
    values: BTreeMap<String, Vec<u8>>,
    /// A key whose value `render` refuses, being plain in a marked Secret or encrypted in another.
    refused_key: Option<String>,
    /// `render` refuses these keys too, so that encrypting their patch may remove them at last.
    missed_removals: Vec<String>,
}

impl Comparison<'_> {
    fn difference(&self, before: BTreeMap<String, Deployed>, mut after: BTreeMap<String, Deployed>) -> Option<String> {
        for (title, old) in &before {
            let Some(new) = after.remove(title) else { return Some(format!("{title} would be gone")) };
            let keys = old
                .values
                .keys()
                .chain(new.values.keys())
                .filter(|key| !self.expectation.changed_keys.contains(key) && !old.missed_removals.contains(key));
            if let Some(key) = keys.into_iter().find(|key| old.values.get(*key) != new.values.get(*key)) {
                let what = match (old.values.contains_key(key), new.values.contains_key(key)) {
                    (false, _) => "would get back the key",
                    (_, false) => "would lose the key",
                    _ => "would get another value for",
                };
                let advice = "a patch and its base must have the key in the same section, so encrypt them in one run";
                return Some(format!("{title} {what} {}; {advice}", quoted(key)));
            }
            if let Some(key) = new.missed_removals.iter().find(|key| !old.missed_removals.contains(key)) {
                return Some(format!(
                    "{title} would not render, since a patch removes {} from `stringData`, where it is not",
                    quoted(key)
                ));
            }
            if old.rest != new.rest {
                return Some(format!(
                    "{title} would get ciphertext, from a file or a value that it shares with a Secret"
                ));
            }
            if let Some(key) =
                new.refused_key.filter(|_| old.refused_key.is_none() || !self.expectation.baseline.is_empty())
            {
                let advice = "encrypt all the files that make it in one run, and move a patch with values into a file";
                return Some(format!(
                    "{title} would be only partly encrypted, and not render, at {}; {advice}",
                    quoted(&key)
                ));
            }
        }
        after
            .into_keys()
            .next()
            .filter(|_| !self.expectation.adds_a_secret)
            .map(|title| format!("{title} would be new"))
    }

    /// A generated name ends in a hash of the stored values, which is taken out wherever the name stands.
    fn by_title(&self, build: &Build, removals: &Removals) -> BTreeMap<String, Deployed> {
        let names = build.objects.iter().filter(|built| built.is_generated).map(|built| built.document.name());
        let hashed: Vec<(&str, &str)> = names.filter_map(|name| Some((name, without_hash(name)?))).collect();
        let unhashed = |object: &Document| {
            let text =
                hashed.iter().fold(object.root().to_json().to_string(), |text, (name, stem)| text.replace(name, stem));
            serde_json::from_str(&text).map_or_else(|_| object.clone(), |json| Document::from_json(&json))
        };
        let mut all = BTreeMap::new();
        for built in &build.objects {
            let (object, missed_removals) = (unhashed(&built.document), removals.missed(&built.document, &built.place));
            let is_namesake = all.contains_key(&title(&object));
            let title =
                if is_namesake { format!("{} of {}", title(&object), object.api_version()) } else { title(&object) };
            all.insert(title, Deployed { missed_removals, ..self.deployed(&object) });
        }
        all
    }

    fn deployed(&self, object: &Document) -> Deployed {
        let mut deployed = Deployed { rest: object.root().to_json(), ..Deployed::default() };
        if !object.is_secret() {
            return deployed;
        }
        for (key, node) in entries(object.root()) {
            let message = Message::read(node.str().as_bytes()).ok();
            if message.is_some() != is_sealed(object) && node.is_set() {
                deployed.refused_key = Some(key.to_owned());
            }
            let in_data = node.parent().is_some_and(|section| section.key() == "data");
            let content = match message.as_ref().and_then(|message| self.plaintexts.get(&message.bytes)) {
                Some(plaintext) => plaintext.to_vec(),
                None => in_data.then(|| decode_base64(node.str())).flatten().unwrap_or_else(|| node.str().into()),
            };
            // The same message may stand in either section, and in any wrapping.
            let content = Message::read(&content).map_or(content, |message| message.bytes);
            deployed.values.insert(key.to_owned(), content);
        }
        remove_all(&mut deployed.rest, &SECTIONS);
        let metadata = &mut deployed.rest["metadata"];
        remove_all(metadata, &SERVER_FIELDS);
        remove_all(&mut metadata["annotations"], &[INJECT, LAST_APPLIED]);
        if metadata["annotations"].as_object().is_none_or(|annotations| annotations.is_empty()) {
            remove_all(metadata, &["annotations"]);
        }
        deployed
    }
}

fn remove_all(map: &mut Json, keys: &[&str]) {
    if let Some(map) = map.as_object_mut() {
        map.retain(|key, _| !keys.contains(&key.as_str()));
    }
}
