//! A chart in memory, with its dependencies in place as `helm dependency build` would put them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::archive;
use super::ignore::{self, Ignore};
use crate::builders::build::Role;
use crate::document::{Document, New, Node};
use crate::files::{CHART, FileKind, Files, Source, has_manifest_extension, normalize};
use crate::pulled::{self, Sources};
use crate::yaml;

pub(super) const DEFAULTS: &str = "values.yaml";
/// Where a chart of `apiVersion: v1` lists its dependencies.
const REQUIREMENTS: &str = "requirements.yaml";
/// How deep subcharts may nest, and how many a chart may have in all. Dependencies could form a circle.
const MAX_DEPTH: usize = 10;
const MAX_SUBCHARTS: usize = 500;

pub(super) struct File {
    pub bytes: Vec<u8>,
    /// Where it lies, if that is in the repository and in no archive.
    pub origin: Option<PathBuf>,
}

type Contents = BTreeMap<String, File>;

pub(super) struct Chart {
    /// By their paths from the chart's folder. Those of subcharts are not among them.
    pub files: Contents,
    pub subcharts: Vec<Chart>,
    pub metadata: Document,
    /// The list of dependencies, with origins if it is written in the repository.
    pub dependencies: Document,
    is_stand_in: bool,
}

impl Chart {
    pub fn name(&self) -> &str {
        self.metadata.root().get("name").str()
    }

    /// This chart and all below it.
    pub fn family(&self) -> Vec<&Chart> {
        std::iter::once(self).chain(self.subcharts.iter().flat_map(Chart::family)).collect()
    }

    fn subchart(&self, name: &str) -> Option<&Chart> {
        self.subcharts.iter().find(|chart| chart.name() == name)
    }

    /// The subcharts by what values and rendered paths call them: an alias, or else their name.
    pub fn members(&self) -> Vec<(&str, &Chart)> {
        let aliased = self.dependencies.root().items().filter_map(|dependency| {
            Some((dependency.get("alias").as_str()?, self.subchart(dependency.get("name").str())?))
        });
        aliased.chain(self.subcharts.iter().map(|chart| (chart.name(), chart))).collect()
    }

    /// The first dependency that is not at hand, and that `values` do not switch off.
    pub fn missing_dependency(&self, values: Node) -> Option<Node<'_>> {
        let is_off = |dependency: &Node| {
            let paths = dependency.get("condition").str().split(',');
            let mut switches = paths.filter_map(|path| path.trim().split('.').try_fold(values, Node::find)?.as_bool());
            switches.next() == Some(false)
        };
        self.dependencies.root().items().filter(|it| !is_off(it)).find_map(|dependency| {
            let name = dependency.get("name");
            let own_values = values.get(dependency.get("alias").as_str().unwrap_or(name.str()));
            let subchart = self.subchart(name.str())?;
            if subchart.is_stand_in { Some(name) } else { subchart.missing_dependency(own_values) }
        })
    }

    /// An empty chart in place of a dependency that is not at hand, without which helm would render nothing.
    fn stand_in(dependency: Node) -> Chart {
        let metadata = serde_json::json!({"apiVersion": "v2", "name": dependency.get("name"), "version": "0.0.0"});
        let file = File { bytes: metadata.to_string().into_bytes(), origin: None };
        Chart {
            files: Contents::from([(CHART.into(), file)]),
            subcharts: Vec::new(),
            metadata: Document::from_json(&metadata),
            dependencies: Document::new(New::LIST),
            is_stand_in: true,
        }
    }

    /// The file that helm calls `shop/charts/db/templates/a.yaml`.
    pub fn file_called(&self, name: &str) -> Option<&File> {
        let (_, path) = name.split_once('/')?;
        let Some(below) = path.strip_prefix("charts/") else { return self.files.get(path) };
        let (member, _) = below.split_once('/')?;
        self.members().into_iter().find(|(name, _)| *name == member)?.1.file_called(below)
    }

    /// The text of every template, those of subcharts included.
    pub fn templates(&self) -> impl Iterator<Item = &str> {
        let files = self.family().into_iter().flat_map(|chart| &chart.files);
        files.filter(|(path, _)| path.starts_with("templates/")).filter_map(|(_, it)| str::from_utf8(&it.bytes).ok())
    }
}

impl File {
    /// Its text. One that the repository does not have gets an id that leads nowhere.
    pub fn source(&self, files: &Files) -> Arc<Source> {
        let own = self.origin.as_ref().and_then(|origin| files.read(origin).ok());
        own.unwrap_or_else(|| Arc::new(Source::new(PathBuf::new(), PathBuf::new(), &self.bytes)))
    }
}

pub(super) struct Loader<'a> {
    files: &'a Files,
    sources: &'a Sources,
    bytes_left: u64,
    subcharts_left: usize,
}

impl<'a> Loader<'a> {
    pub fn new(files: &'a Files, sources: &'a Sources) -> Loader<'a> {
        Loader { files, sources, bytes_left: archive::MOST_BYTES, subcharts_left: MAX_SUBCHARTS }
    }

    /// The chart in a folder or an archive. `is_own` says that it lies in the repository.
    pub fn load(&mut self, path: &Path, is_own: bool, depth: usize) -> Result<Chart, String> {
        let read = |path: &Path| self.files.bytes(path).map_err(|error| format!("{}: {error}", path.display()));
        if self.files.kind(path) == Some(FileKind::File) {
            let contents = self.unpack(&read(path)?)?;
            return self.assemble(contents, None, depth);
        }
        let mut contents = Contents::new();
        for origin in listed(self.files, path) {
            let name = origin.strip_prefix(path).unwrap_or(&origin).to_string_lossy().into_owned();
            let bytes = read(&origin)?;
            self.bytes_left = (self.bytes_left.checked_sub(bytes.len() as u64))
                .ok_or_else(|| format!("it has more than {} MiB of files", archive::MOST_BYTES >> 20))?;
            contents.insert(name, File { bytes, origin: is_own.then_some(origin) });
        }
        self.assemble(contents, Some((path, is_own)), depth)
    }

    fn unpack(&mut self, bytes: &[u8]) -> Result<Contents, String> {
        let files = archive::unpack(bytes, &mut self.bytes_left).map_err(|error| format!("an archive: {error}"))?;
        Ok(files.into_iter().map(|(path, bytes)| (path, File { bytes, origin: None })).collect())
    }

    /// `folder` is where the chart lies unpacked, and whether that is in the repository.
    fn assemble(&mut self, contents: Contents, folder: Option<(&Path, bool)>, depth: usize) -> Result<Chart, String> {
        if depth > MAX_DEPTH || self.subcharts_left == 0 {
            return Err(format!("its subcharts nest more than {MAX_DEPTH} deep, or are more than {MAX_SUBCHARTS}"));
        }
        self.subcharts_left -= 1;
        let (mut own, mut vendored) = (Contents::new(), BTreeMap::<String, Contents>::new());
        for (path, file) in contents.into_iter().filter(|(path, _)| path != ignore::FILE_NAME) {
            match path.strip_prefix("charts/").map(|below| below.split_once('/')) {
                None => drop(own.insert(path, file)),
                Some(_) if path["charts/".len()..].starts_with(['_', '.']) => {}
                Some(Some((name, below))) => drop(vendored.entry(name.into()).or_default().insert(below.into(), file)),
                Some(None) if path.ends_with(".tgz") => drop(vendored.insert(path, self.unpack(&file.bytes)?)),
                Some(None) => {}
            }
        }
        let read = |name: &str| own.get(name).map(|file| first_document(&file.source(self.files)));
        let metadata = read(CHART).unwrap_or_else(|| Document::new(New::MAP));
        let dependencies = Document::new(read(REQUIREMENTS).as_ref().unwrap_or(&metadata).root().get("dependencies"));
        let mut subcharts = Vec::new();
        for (name, contents) in vendored.into_iter().filter(|(_, contents)| contents.contains_key(CHART)) {
            let below = folder.filter(|_| !name.ends_with(".tgz")).map(|(it, own)| (it.join("charts").join(name), own));
            subcharts.push(self.assemble(contents, below.as_ref().map(|(it, own)| (&**it, *own)), depth + 1)?);
        }
        let mut chart = Chart { files: own, subcharts, metadata, dependencies, is_stand_in: false };
        if let Some((folder, is_own)) = folder {
            self.add_dependencies(&mut chart, folder, is_own, depth)?;
        }
        Ok(chart)
    }

    fn add_dependencies(&mut self, chart: &mut Chart, folder: &Path, is_own: bool, depth: usize) -> Result<(), String> {
        for dependency in chart.dependencies.root().items() {
            let (name, url) = (dependency.get("name").str(), dependency.get("repository").str());
            let is_there = |subcharts: &[Chart]| subcharts.iter().any(|it| it.name() == name);
            if let Some(local) = local_dependency(self.files, folder, dependency) {
                // An archive under charts/ is a copy that may be out of date.
                let fresh = self.load(&local, is_own, depth + 1)?;
                chart.subcharts.retain(|it| it.name() != fresh.name());
                chart.subcharts.push(fresh);
            } else if !is_there(&chart.subcharts) && url.contains("://") && !url.starts_with("file:") {
                let version = dependency.get("version");
                let version = version.as_str().or(version.as_written()).unwrap_or_default().to_owned();
                let wanted = pulled::Chart::Repository { url: url.into(), name: name.into(), version };
                if let Some(path) = self.sources.chart(&wanted) {
                    chart.subcharts.push(self.load(&path, false, depth + 1)?);
                }
            }
            if !is_there(&chart.subcharts) && !name.is_empty() {
                chart.subcharts.push(Chart::stand_in(dependency));
            }
        }
        Ok(())
    }
}

/// What does not parse is left to helm, and reads as an empty map here.
pub(super) fn first_document(source: &Source) -> Document {
    let mut document = yaml::documents(&source.text).next().unwrap_or_else(|| Document::new(New::MAP));
    document.stamp(source.id);
    document
}

/// The folder of a dependency whose repository is `file://`.
fn local_dependency(files: &Files, chart: &Path, dependency: Node) -> Option<PathBuf> {
    let path = dependency.get("repository").str().strip_prefix("file://")?;
    files.real_path(&normalize(&chart.join(path))).filter(|folder| files.kind(&folder.join(CHART)).is_some())
}

/// The files that helm would load from a folder.
fn listed(files: &Files, folder: &Path) -> Vec<PathBuf> {
    let patterns = files.read(&folder.join(ignore::FILE_NAME)).ok();
    let ignore = Ignore::parse(patterns.as_ref().map_or("", |source| &source.text));
    let mut paths = files.files_below(folder);
    paths.retain(|path| !ignore.leaves_out(path.strip_prefix(folder).unwrap_or(path)));
    paths
}

/// The folders of the local charts that the chart in `folder` depends on, near or far, after its own.
fn with_local_dependencies(files: &Files, folder: &Path) -> Vec<PathBuf> {
    let (mut folders, mut next) = (vec![folder.to_owned()], 0);
    while let Some(current) = folders.get(next).cloned() {
        let lists = [CHART, REQUIREMENTS].into_iter().filter_map(|name| files.read(&current.join(name)).ok());
        for list in lists.filter(|source| source.text.contains("file://")).map(|source| first_document(&source)) {
            for local in list.root().get("dependencies").items().filter_map(|it| local_dependency(files, &current, it))
            {
                folders.extend((!folders.contains(&local)).then_some(local));
            }
        }
        next += 1;
    }
    folders
}

/// Every file of the repository that bears on a render of the chart in `folder`.
pub(crate) fn files_of(files: &Files, folder: &Path) -> Vec<(PathBuf, Role)> {
    let mut all = Vec::new();
    for folder in with_local_dependencies(files, folder) {
        let with_role = |path: PathBuf| role_of(path.strip_prefix(&folder).ok()?).map(|role| (path.clone(), role));
        all.extend(files.files_below(&folder).into_iter().filter_map(with_role));
    }
    all
}

/// `path` counts from a chart's folder. Values for tests belong to their own renders only.
fn role_of(path: &Path) -> Option<Role> {
    if let Ok(below) = path.strip_prefix("charts") {
        let inside: PathBuf = below.iter().skip(1).collect();
        // A subchart may be switched off, and then no render has its CRDs.
        return role_of(&inside).map(|role| if role == Role::Manifest { Role::Setting } else { role });
    }
    let is_manifest = has_manifest_extension(path.as_os_str());
    let is_values = path.to_str().is_some_and(|name| name.starts_with("values") && !name.contains('/'));
    Some(match () {
        _ if path.starts_with("ci") || is_values && path != DEFAULTS && path != "values.schema.json" => return None,
        _ if path.starts_with("crds") && is_manifest => Role::Manifest,
        _ if [CHART, DEFAULTS, REQUIREMENTS, "values.schema.json"].iter().any(|name| path == *name) => Role::Data,
        _ if path.starts_with("templates") || !is_manifest => Role::Template,
        // An example, say, which a template could read and which is judged as it lies.
        _ => Role::Setting,
    })
}
