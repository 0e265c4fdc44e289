//! The `helmCharts` of a kustomization, as `kustomize build --enable-helm` inflates them.

use std::path::{Path, PathBuf};

use super::chart::{files_of, first_document};
use super::release::{Purpose, Release};
use super::render::Helm;
use super::values::Values;
use crate::builders::build::{Build, Extent, Role};
use crate::builders::kustomize::{ChartRequest, Supplier};
use crate::builders::plan::Plan;
use crate::document::Node;
use crate::files::{CHART, Files, normalize};
use crate::pulled;

/// Where kustomize looks for an entry's chart before it pulls one.
fn local_chart(files: &Files, folder: &Path, entry: Node, globals: Node) -> Option<PathBuf> {
    let (name, version) = (entry.get("name").str(), entry.get("version").str());
    let mut home = folder.join(globals.get("chartHome").as_str().unwrap_or("charts"));
    if !version.is_empty() && !entry.get("repo").str().is_empty() {
        home.push(format!("{name}-{version}"));
    }
    files.real_path(&normalize(&home.join(name))).filter(|chart| files.kind(&chart.join(CHART)).is_some())
}

/// Whether one of the kustomizations among `parts` has `helmCharts`.
pub(crate) fn inflates_charts(parts: &[(PathBuf, Role)], files: &Files) -> bool {
    let mut kustomizations = parts.iter().filter(|(_, role)| *role == Role::Kustomization);
    kustomizations.any(|(path, _)| files.read(path).is_ok_and(|source| source.text.contains("helmCharts")))
}

/// Makes the local charts that a plan's kustomizations inflate a part of its files.
pub(crate) fn add_inflated_files(plan: &mut Plan, files: &Files) {
    let mut added = Vec::new();
    for (path, _) in plan.files.iter().filter(|(_, role)| *role == Role::Kustomization) {
        let Some(source) = files.read(path).ok().filter(|source| source.text.contains("helmCharts")) else { continue };
        let (document, folder) = (first_document(&source), path.parent().unwrap_or(path));
        let (entries, globals) = (document.root().get("helmCharts").items(), document.root().get("helmGlobals"));
        let charts = entries.filter_map(|entry| local_chart(files, folder, entry, globals));
        added.extend(charts.flat_map(|chart| files_of(files, &chart)));
    }
    plan.files.append(&mut added);
}

impl Supplier for Helm {
    fn chart(&self, &ChartRequest { folder, entry, globals, namespace }: &ChartRequest) -> Option<Build> {
        let text = |field| entry.get(field).str().to_owned();
        let place_of = |node: Node| node.stretch(false).and_then(|(file, span)| self.files.place(file, span));
        let (place, local) = (place_of(entry.get("name"))?, local_chart(&self.files, folder, entry, globals));
        let is_pulled = local.is_none();
        let chart = local.or_else(|| {
            let url = Some(text("repo")).filter(|url| !url.is_empty())?;
            self.target.sources.chart(&pulled::Chart::Repository { url, name: text("name"), version: text("version") })
        })?;
        let mut release = Release::new(chart, Purpose::Deployment, place.clone());
        (release.is_pulled, release.namespace) = (is_pulled, namespace.to_owned());
        release.name = Some(text("releaseName")).filter(|name| !name.is_empty()).unwrap_or(release.name);
        (release.skip_crds, release.skip_tests) = (!entry.get("includeCRDs").bool(), entry.get("skipTests").bool());
        release.flags.extend(entry.get("skipHooks").bool().then(|| "--no-hooks".into()));
        release.flags.extend(entry.get("kubeVersion").as_str().map(|it| format!("--kube-version={it}")));
        release.flags.extend(entry.get("apiVersions").items().map(|it| format!("--api-versions={}", it.str())));

        let merge_file = |values: &mut Values, name: Node| match name.str() {
            "" => {}
            url if url.contains("://") => values.is_incomplete = true,
            path => {
                values.merge_file(&normalize(&folder.join(path)), &place_of(name).unwrap_or(place.clone()), &self.files)
            }
        };
        let (values, inline) = (&mut release.values, entry.get("valuesInline"));
        match entry.get("valuesMerge").str() {
            "replace" if !inline.is_empty() => values.merge(inline),
            // The file wins, and without one the chart's own values do.
            "merge" => {
                values.merge(inline);
                merge_file(values, entry.get("valuesFile"));
                let own = self.files.read(&release.chart.join(super::chart::DEFAULTS)).ok();
                match own.filter(|_| !entry.get("valuesFile").is_set()) {
                    Some(own) => values.merge_source(&own),
                    None => values.is_incomplete |= !entry.get("valuesFile").is_set(),
                }
            }
            _ => {
                merge_file(values, entry.get("valuesFile"));
                values.merge(inline);
            }
        }
        entry.get("additionalValuesFiles").items().for_each(|name| merge_file(values, name));
        values.is_incomplete |= entry.get("nameTemplate").is_set();
        let mut build = self.render(&release);
        // The objects of a kustomization are all judged alike, so none may rest on a guess.
        if build.rendering.as_ref().is_some_and(|it| it.only_known_values.is_some()) {
            build.left_out += std::mem::take(&mut build.objects).len();
            build.extent = build.extent.max(Extent::Partial);
        }
        Some(build)
    }

    fn remote(&self, url: &str) -> Option<PathBuf> {
        self.target.sources.remote(url)
    }

    fn why_no_remote(&self, url: &str) -> String {
        self.target.sources.why_no_remote(url)
    }
}
