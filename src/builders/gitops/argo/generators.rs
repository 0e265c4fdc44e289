//! The parameters that an ApplicationSet's generators give, as far as the repository alone decides them.

use std::path::{Path, PathBuf};

use globset::GlobBuilder;
use serde_json::{Map, Value as Json, json};

use crate::builders::gitops::own_source::Ownership;
use crate::builders::gitops::site::Site;
use crate::document::Node;
use crate::yaml;

/// One ApplicationSet may give this many Applications.
const MOST_APPLICATIONS: usize = 10_000;

/// One Application's parameters.
pub(super) type Parameters = Map<String, Json>;

pub(super) struct Generators<'a> {
    pub site: &'a Site,
    pub root: &'a Path,
    /// Parameters are nested for a Go template, and otherwise have flat names with dots.
    pub is_go: bool,
    /// The files that parameters have been read from.
    pub files: Vec<PathBuf>,
}

impl Generators<'_> {
    /// Nothing if the generator asks anything but this repository.
    pub fn run(&mut self, generator: Node) -> Option<Vec<Parameters>> {
        let (name, options) = generator.entries().find(|(name, _)| *name != "selector")?;
        if !options.get("template").is_empty() || generator.get("selector").is_set() {
            return None;
        }
        let all: Vec<Parameters> = match name {
            "list" if !options.get("elementsYaml").is_set() => {
                options.get("elements").items().map(|it| self.parameters(it.to_json())).collect()
            }
            "git" => self.git(options)?,
            "matrix" => {
                let [outer, inner] = options.get("generators").items().collect::<Vec<_>>()[..] else { return None };
                // The inner one may use the outer one's parameters.
                let (outer, inner) =
                    (self.run(outer)?, self.run(Some(inner).filter(|it| !it.to_json().to_string().contains("{{"))?)?);
                let pairs = outer
                    .iter()
                    .flat_map(|a| inner.iter().map(move |b| b.clone().into_iter().chain(a.clone()).collect()));
                pairs.take(MOST_APPLICATIONS + 1).collect()
            }
            _ => return None,
        };
        (all.len() <= MOST_APPLICATIONS).then_some(all)
    }

    fn git(&mut self, options: Node) -> Option<Vec<Parameters>> {
        let (url, has_files) = (options.get("repoURL").str(), options.get("files").is_set());
        let patterns = options.get(if has_files { "files" } else { "directories" }).items();
        let mut paths = self.site.repository.paths_below(self.root, has_files);
        let glob = |it: Node| {
            Some((
                GlobBuilder::new(it.get("path").str().trim_start_matches("./"))
                    .literal_separator(!has_files)
                    .build()
                    .ok()?
                    .compile_matcher(),
                it.get("exclude").bool(),
            ))
        };
        let globs: Vec<_> = patterns.clone().map(glob).collect::<Option<_>>()?;
        paths.retain(|path| {
            let mut matching = globs.iter().filter(|(glob, _)| glob.is_match(path)).peekable();
            matching.peek().is_some() && matching.all(|(_, is_excluded)| !is_excluded)
        });
        let first = paths
            .first()
            .and_then(|path| path.to_str())
            .filter(|_| patterns.clone().all(|it| !it.get("path").str().starts_with('*')));
        if self.site.own_sources.judge(url, first.unwrap_or_default(), first.is_some()) == Ownership::Foreign {
            return None;
        }
        let mut all = Vec::new();
        for path in paths {
            let contents = if has_files { self.contents(&path)? } else { vec![json!({})] };
            for mut content in contents {
                let (folder, file) =
                    if has_files { (path.parent()?, path.file_name()) } else { (path.as_path(), None) };
                content.as_object_mut()?.extend(self.path_parameters(folder, file.and_then(|it| it.to_str()), options));
                all.push(self.parameters(content));
            }
        }
        Some(all)
    }

    /// A file holds one map of parameters, or a list of them.
    fn contents(&mut self, path: &Path) -> Option<Vec<Json>> {
        let source = self.site.repository.files().read(&self.root.join(path)).ok()?;
        self.files.push(source.origin.clone());
        Some(match yaml::documents(&source.text).next().map_or(json!({}), |document| document.root().to_json()) {
            Json::Array(items) => items,
            one => vec![one],
        })
    }

    fn path_parameters(&self, folder: &Path, file: Option<&str>, options: Node) -> Parameters {
        let path = folder.to_string_lossy();
        let segments: Vec<&str> = path.split('/').collect();
        let mut about = Parameters::new();
        for (key, name) in [("basename", segments.last().copied()), ("filename", file)] {
            about.extend(
                name.into_iter().flat_map(|name| {
                    [(key.into(), name.into()), (format!("{key}Normalized"), normalized(name).into())]
                }),
            );
        }
        let mut parameters = Parameters::new();
        if self.is_go {
            about.extend([("path".into(), json!(path)), ("segments".into(), json!(segments))]);
        } else {
            parameters
                .extend(segments.iter().enumerate().map(|(index, segment)| (format!("path[{index}]"), json!(segment))));
            parameters
                .extend(std::mem::take(&mut about).into_iter().map(|(key, value)| (format!("path.{key}"), value)));
        }
        parameters.insert("path".into(), if self.is_go { about.into() } else { json!(path) });
        if let Some(prefix) = options.get("pathParamPrefix").as_str() {
            parameters = Parameters::from_iter([(prefix.to_owned(), parameters.into())]);
        }
        parameters.extend(options.find("values").map(|values| ("values".to_owned(), values.to_json())));
        parameters
    }

    fn parameters(&self, json: Json) -> Parameters {
        fn flatten(prefix: &str, json: Json, flat: &mut Parameters) {
            let below = |key: &str| if prefix.is_empty() { key.to_owned() } else { format!("{prefix}.{key}") };
            match json {
                Json::Object(entries) => {
                    entries.into_iter().for_each(|(key, value)| flatten(&below(&key), value, flat))
                }
                Json::Array(items) => {
                    items.into_iter().zip(0..).for_each(|(item, index)| flatten(&below(&index.to_string()), item, flat))
                }
                scalar => drop(flat.insert(prefix.into(), scalar)),
            }
        }
        let mut parameters = Parameters::new();
        match json {
            Json::Object(nested) if self.is_go => parameters = nested,
            other => flatten("", other, &mut parameters),
        }
        parameters
    }
}

/// A name with only what a DNS name may have.
pub(super) fn normalized(name: &str) -> String {
    name.to_lowercase()
        .replace(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-', "-")
        .trim_matches(['-', '.'])
        .to_owned()
}
