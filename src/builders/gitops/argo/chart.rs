//! A source that is a Helm chart, with its `helm` options.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::builders::build::{Build, Built, Role};
use crate::builders::gitops::own_source::Ownership;
use crate::builders::gitops::request::Recipe;
use crate::builders::gitops::site::Site;
use crate::builders::helm::{self, Helm, Purpose, Release};
use crate::document::Node;
use crate::files::{CHART, FileKind, Place, normalize};
use crate::pulled;

/// Another branch or a tag may well have what the checkout lacks.
pub(super) fn is_this_revision(source: Node) -> bool {
    matches!(source.get("targetRevision").str(), "" | "HEAD" | "main" | "master")
}

/// One source of an Application.
pub(super) struct ChartSource<'a> {
    pub application: &'a Built,
    pub source: Node<'a>,
    pub site: &'a Site,
}

impl ChartSource<'_> {
    pub fn local(&self, folder: PathBuf) -> Recipe {
        let (repository, mut files) = (&self.site.repository, Vec::new());
        let release = self.release(Some(&folder), &mut files);
        files.extend(helm::files_of(repository.files(), &folder));
        Recipe {
            root: Some(folder.join(CHART)),
            folder: Some(folder),
            files,
            work: repository.helm.work(move |helm| helm.render(&release), None),
        }
    }

    /// A chart of another repository. Until `pull` is in use, only the values that this one gives it are read.
    pub fn remote(&self) -> Option<Recipe> {
        let text = |field| self.source.get(field).str().to_owned();
        let (url, version) = (text("repoURL"), text("targetRevision"));
        let chart = match text("chart") {
            _ if [&url, &version].iter().any(|it| it.contains("${") || it.contains("{{")) => return None,
            _ if url.starts_with("oci://") && !text("path").is_empty() => pulled::Chart::Oci { url, version },
            name if !name.is_empty() => {
                let url = if url.contains("://") { url } else { format!("oci://{url}") };
                pulled::Chart::Repository { url, name, version }
            }
            _ if self.source.get("helm").is_set() && !text("path").is_empty() => {
                let reference = if version == "HEAD" { String::new() } else { version };
                pulled::Chart::Git { url, reference, path: text("path") }
            }
            _ => return None,
        };
        let mut files = Vec::new();
        let release = self.release(None, &mut files);
        let render = move |helm: &Arc<Helm>| match &release.values.fault {
            Some(fault) => Build::without_objects(vec![fault.clone()]),
            None if helm.target.sources.is_in_use() => helm.render_pulled(&chart, &release),
            None => Build::default(),
        };
        Some(Recipe { folder: None, root: None, files, work: self.site.repository.helm.work(render, None) })
    }

    fn place_of(&self, node: Node) -> Place {
        self.site.repository.place_of(node, false).unwrap_or_else(|| self.application.place.clone())
    }

    /// `folder` is the chart's, if that is in this repository. What is read is added to `files`.
    fn release(&self, folder: Option<&Path>, files: &mut Vec<(PathBuf, Role)>) -> Release {
        let (options, document) = (self.source.get("helm"), &self.application.document);
        let given = |field| options.get(field).as_str().filter(|text| !text.is_empty());
        let place = self.place_of(self.source.find("chart").unwrap_or(self.source.get("path")));
        let mut release = Release::new(folder.map(Path::to_owned).unwrap_or_default(), Purpose::Deployment, place);
        release.namespace =
            given("namespace").unwrap_or(document.root().dig("spec.destination.namespace").str()).into();
        match given("releaseName").unwrap_or(document.name()) {
            name if name.is_empty() || name.contains('$') => release.has_placeholders = true,
            name => release.name = name.into(),
        }
        // Argo CD never makes a chart's test hooks.
        (release.skip_crds, release.skip_tests) = (options.get("skipCrds").bool(), true);
        release.skip_schema = options.get("skipSchemaValidation").bool();
        release.flags.extend(given("kubeVersion").map(|version| format!("--kube-version={version}")));
        release.flags.extend(options.get("apiVersions").items().map(|it| format!("--api-versions={}", it.str())));

        let repository = &self.site.repository;
        for name in options.get("valueFiles").items() {
            let may_be_missing = options.get("ignoreMissingValueFiles").bool();
            match self.resolve(name.str(), folder) {
                None if folder.is_none() && !name.str().contains(['$', ':', '*']) => {
                    release.value_files.push(name.str().into())
                }
                None => release.values.is_incomplete = true,
                Some((path, is_sure)) => {
                    let is_there = repository.files().kind(&path) == Some(FileKind::File);
                    release.values.is_incomplete |= !is_there && !is_sure;
                    if is_there || is_sure && !may_be_missing {
                        release.values.merge_file(&path, &self.place_of(name), repository.files());
                    }
                    files.push((path, Role::Data));
                }
            }
        }
        match options.get("valuesObject").if_set() {
            Some(values) => release.values.merge(values),
            None => release.values.merge_string(options.get("values"), &release.place, repository.files()),
        }
        options.get("parameters").items().for_each(|parameter| self.add_parameter(parameter, &mut release));
        for parameter in options.get("fileParameters").items() {
            let path = self.resolve(parameter.get("path").str(), folder).map(|(path, _)| path);
            match path.as_ref().and_then(|path| repository.files().read(path).ok()) {
                Some(file) => {
                    release.values.set(parameter.get("name").str(), &**file.text, parameter.get("path").origin())
                }
                None => release.values.is_incomplete = true,
            }
            files.extend(path.map(|path| (path, Role::Template)));
        }
        release.has_placeholders |= self.application.has_placeholders && release.values.has_placeholders();
        release
    }

    /// The file of this repository that an option names, and whether the source is sure to be as the checkout has it.
    fn resolve(&self, name: &str, folder: Option<&Path>) -> Option<(PathBuf, bool)> {
        let (repository, spec) = (&self.site.repository, self.application.document.root().get("spec"));
        let root = repository.root_of(self.application);
        let referred = name.strip_prefix('$').and_then(|rest| rest.split_once('/')).and_then(|(reference, path)| {
            Some((spec.get("sources").items().find(|it| it.get("ref").str() == reference)?, path))
        });
        let (source, name) = referred.unwrap_or((self.source, name));
        let name = self.with_variables(name).filter(|name| !name.contains([':', '*', '?', '[']))?;
        let start = if referred.is_some() || name.starts_with('/') && folder.is_some() { root } else { folder? };
        let path = Some(normalize(&start.join(name.trim_start_matches('/')))).filter(|path| path.starts_with(root))?;
        let ownership =
            self.site.own_sources.judge(source.get("repoURL").str(), &name, repository.files().kind(&path).is_some());
        let is_sure = is_this_revision(source)
            && (referred.is_none() || ownership == Ownership::Certain || repository.starts_here(root, &name))
            && !repository.is_in_absent_submodule(root, &path.strip_prefix(root).ok()?.to_string_lossy());
        (referred.is_none() || ownership != Ownership::Foreign).then_some((path, is_sure))
    }

    /// `text` with Argo CD's build variables filled in, unless it has one that only a sync can tell.
    fn with_variables(&self, text: &str) -> Option<String> {
        let spec = self.application.document.root().get("spec");
        let known = [
            ("ARGOCD_APP_NAMESPACE", spec.dig("destination.namespace").str()),
            ("ARGOCD_APP_NAME", self.application.document.name()),
            ("ARGOCD_APP_PROJECT_NAME", spec.get("project").str()),
            ("ARGOCD_APP_SOURCE_PATH", self.source.get("path").str()),
            ("ARGOCD_APP_SOURCE_REPO_URL", self.source.get("repoURL").str()),
            ("ARGOCD_APP_SOURCE_TARGET_REVISION", self.source.get("targetRevision").str()),
        ];
        let fill = |text: String, (name, value): &(&str, &str)| {
            text.replace(&format!("${{{name}}}"), value).replace(&format!("${name}"), value)
        };
        Some(known.iter().fold(text.to_owned(), fill)).filter(|text| !text.contains('$'))
    }

    fn add_parameter(&self, parameter: Node, release: &mut Release) {
        let (name, written) = (parameter.get("name").str(), parameter.get("value"));
        let value = self.with_variables(written.str()).unwrap_or_else(|| {
            release.has_placeholders = true;
            "${value}".into()
        });
        let is_string = parameter.get("forceString").bool();
        // Argo CD protects each comma, but for those of a list in braces.
        let is_list = value.starts_with('{') && value.ends_with('}');
        let escaped = if is_list { value.clone() } else { value.replace("\\,", ",").replace(',', "\\,") };
        release.flags.push(format!("--set{}={name}={escaped}", if is_string { "-string" } else { "" }));
        release.parameters.set(name, if is_string { (*value).into() } else { helm::typed(&value) }, written.origin());
    }
}
