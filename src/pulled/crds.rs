//! Stored CRDs. Each is a YAML file `<group>_<Kind>.crd`, so a check finds one without listing the others.

use std::fs::ReadDir;
use std::io;
use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::cluster::{CRD, CrdStore, GroupKind, Layer};
use crate::document::Document;
use crate::files::Source;
use crate::yaml;

pub(crate) const CRDS_FOLDER: &str = "crds";
const EXTENSION: &str = ".crd";

/// How surely a pulled CRD is the cluster's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Basis {
    /// The repository pins this release.
    Pinned,
    /// Nothing pins a release, so it is the newest that fits the repository's objects.
    Guessed,
    /// The same, but an object of the repository had an unknown field that is no typo, or lacked a required one.
    Contested,
    /// It is made of a schema in datreeio/CRDs-catalog.
    Catalog,
}

/// Where a CRD came from, which its annotations say.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Provenance {
    pub basis: Basis,
    /// As the lock calls it.
    pub source: String,
    pub release: String,
    /// The version as the repository writes it, and the files that do, counted from the folder that holds `.ksp`.
    pub pinned_as: String,
    pub pinned_in: Vec<String>,
}

impl Basis {
    fn word(self) -> &'static str {
        match self {
            Basis::Pinned => "pinned",
            Basis::Guessed => "guessed",
            Basis::Contested => "contested",
            Basis::Catalog => "catalog",
        }
    }
}

impl Provenance {
    /// Returns nothing for a CRD that was not pulled from upstream.
    pub fn of(crd: &Document) -> Option<Provenance> {
        let annotation = |key| crd.root().dig("metadata.annotations").get(key).str();
        let mut bases = [Basis::Pinned, Basis::Guessed, Basis::Contested, Basis::Catalog].into_iter();
        Some(Provenance {
            basis: bases.find(|basis| basis.word() == annotation("ksp/basis"))?,
            source: annotation("ksp/source").into(),
            release: annotation("ksp/release").into(),
            pinned_as: annotation("ksp/pinned-as").into(),
            pinned_in: annotation("ksp/pinned-in").lines().map(Into::into).collect(),
        })
    }

    /// The source's address, and the release.
    pub fn shown(&self) -> String {
        let address = self.source.split_once(' ').map_or("", |(_, address)| address);
        format!("{} {}", address.trim_start_matches("https://"), self.release).trim_end().to_owned()
    }

    fn annotations(&self) -> Map<String, Value> {
        let all = [
            ("ksp/basis", self.basis.word()),
            ("ksp/source", &self.source),
            ("ksp/release", &self.release),
            ("ksp/pinned-as", &self.pinned_as),
            ("ksp/pinned-in", &self.pinned_in.join("\n")),
        ];
        all.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key.into(), text.into())).collect()
    }
}

/// The part of a CRD that bears on a verdict, with its keys sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct SlimCrd {
    pub kind: GroupKind,
    name: String,
    pub spec: Value,
}

impl SlimCrd {
    /// Returns nothing for what defines no kind in a cluster of today, or has names that cannot be a file's.
    pub fn of(crd: &Document) -> Option<SlimCrd> {
        let (kind, spec) = (GroupKind::defined_by(crd), crd.root().get("spec"));
        let versions = spec.get("versions");
        let is_whole = !versions.is_empty() && versions.items().all(|it| it.dig("schema.openAPIV3Schema").is_map());
        let is_crd = crd.kind() == CRD && crd.api_version() == "apiextensions.k8s.io/v1";
        if !(is_crd && is_whole && can_name_a_file(&kind)) {
            return None;
        }
        let mut slim = json!({
            "group": kind.group,
            "names": {"kind": kind.kind, "plural": spec.dig("names.plural").str()},
            "scope": spec.get("scope").str(),
            "versions": versions.to_json(),
        });
        if spec.dig("conversion.strategy").str() == "Webhook" {
            slim["conversion"] = json!({"strategy": "Webhook"});
        }
        for version in slim["versions"].as_array_mut()? {
            version.as_object_mut()?.remove("additionalPrinterColumns");
            drop_prose(&mut version["schema"]["openAPIV3Schema"]);
        }
        slim.sort_all_objects();
        Some(SlimCrd { kind, name: crd.name().into(), spec: slim })
    }

    pub fn document(&self, provenance: Option<&Provenance>) -> Document {
        let mut metadata = json!({"name": self.name});
        if let Some(provenance) = provenance {
            metadata["annotations"] = provenance.annotations().into();
        }
        let crd =
            json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": CRD, "metadata": metadata, "spec": self.spec});
        Document::from_json(&crd)
    }
}

fn can_name_a_file(kind: &GroupKind) -> bool {
    let is_plain = |name: &str| {
        (1..200).contains(&name.len())
            && !name.starts_with('.')
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-".contains(&byte))
    };
    is_plain(&kind.group) && is_plain(&kind.kind) && !kind.kind.contains('.')
}

/// Descriptions are five sixths of a CRD. A field that is itself called `description` stays.
fn drop_prose(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    keywords.retain(|keyword, _| !["description", "title", "example", "externalDocs"].contains(&keyword.as_str()));
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("properties", Value::Object(fields)) => fields.values_mut().for_each(drop_prose),
            ("allOf" | "anyOf" | "oneOf", Value::Array(schemas)) => schemas.iter_mut().for_each(drop_prose),
            ("items" | "additionalProperties" | "not", schema) => drop_prose(schema),
            _ => {}
        }
    }
}

/// The file in `folder` for a kind's CRD. Where the tree needs several releases, they are numbered from 1.
pub(crate) fn crd_path(folder: &Path, kind: &GroupKind, number: usize) -> PathBuf {
    let number = if number > 1 { format!(".{number}") } else { String::new() };
    folder.join(format!("{}_{}{number}{EXTENSION}", kind.group, kind.kind))
}

/// The CRD files in `folder`, sorted by name. There are none if the folder does not exist.
pub(crate) fn list_crds(folder: &Path) -> Result<Vec<(GroupKind, PathBuf)>, String> {
    let mut paths = children(folder)?;
    paths.sort_unstable_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    let with_kind = |path: PathBuf| {
        let name = path.to_str()?.strip_suffix(EXTENSION)?.rsplit('/').next()?;
        let (group, numbered_kind) = name.split_once('_')?;
        Some((GroupKind::new(group, numbered_kind.split('.').next()?), path))
    };
    Ok(paths.into_iter().filter_map(with_kind).collect())
}

pub(super) fn children(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let children = open(folder)?.into_iter().flatten();
    children.map(|child| child.map(|child| child.path()).map_err(|error| unreadable(folder, &error))).collect()
}

/// Returns nothing if there is no such folder.
fn open(folder: &Path) -> Result<Option<ReadDir>, String> {
    match folder.read_dir() {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => Ok(None),
        outcome => outcome.map(Some).map_err(|error| unreadable(folder, &error)),
    }
}

fn unreadable(folder: &Path, error: &io::Error) -> String {
    format!("cannot read {}: {error}", folder.display())
}

/// Returns nothing for a damaged file, whose kind then has no schema until it is pulled again.
pub(crate) fn read_crd(path: &Path) -> Option<Document> {
    let source = path.is_file().then(|| Source::read(path, path).ok())??;
    yaml::documents(&source.text).next()
}

/// The CRDs in `folders`. Each is read when an object first needs it.
pub(crate) fn crd_layer(folders: impl Iterator<Item = PathBuf>) -> Result<Layer, String> {
    let mut present = Vec::new();
    for folder in folders {
        if open(&folder)?.is_some() {
            present.push(folder);
        }
    }
    Ok(if present.is_empty() { Layer::default() } else { Layer::of_store(CrdFolders(present)) })
}

struct CrdFolders(Vec<PathBuf>);

impl CrdStore for CrdFolders {
    fn kinds(&self) -> Vec<GroupKind> {
        self.0.iter().flat_map(|folder| list_crds(folder).unwrap_or_default()).map(|(kind, _)| kind).collect()
    }

    fn read(&self, kind: &GroupKind) -> Vec<(PathBuf, Document)> {
        let in_folder = |folder| (1..).map(move |number| crd_path(folder, kind, number)).take_while(|it| it.exists());
        let paths = self.0.iter().filter(|_| can_name_a_file(kind)).map(PathBuf::as_path).flat_map(in_folder);
        let crds = paths.filter_map(|path| read_crd(&path).map(|crd| (path, crd)));
        // Some file systems find a name in any case.
        crds.filter(|(_, crd)| GroupKind::defined_by(crd) == *kind).collect()
    }
}

/// Whether `text` has `version` on its own, and not as the start or the end of another number.
pub(crate) fn mentions_version(text: &str, version: &str) -> bool {
    text.match_indices(version).any(|(start, _)| {
        !text[..start].ends_with(|c: char| c.is_ascii_digit() || c == '.')
            && !text[start + version.len()..].trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit())
    })
}
