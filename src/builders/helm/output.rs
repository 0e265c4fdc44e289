//! The objects in what helm prints.

use std::collections::HashMap;
use std::sync::Arc;

use super::chart::File;
use super::context::Context;
use super::origins::{self, Template, ValueIndex};
use super::outline::Outline;
use super::rules::TEMPLATE;
use crate::builders::build::{Build, Built, Extent};
use crate::document::{Document, Node, Origin};
use crate::files::{Files, Place, Source, classify};
use crate::yaml;

/// The objects of the chart's own `crds/`.
pub(super) fn crds(cx: &Context) -> Vec<Built> {
    let Context { release, chart, .. } = cx;
    let files = chart.files.iter().filter(|(path, _)| path.starts_with("crds/") && !release.skip_crds);
    let files = files.filter(|(path, _)| crate::files::has_manifest_extension(path.as_ref()));
    files.flat_map(|(_, file)| objects_as_written(file, &release.place, cx.files)).collect()
}

fn objects_as_written(file: &File, fallback: &Place, files: &Files) -> Vec<Built> {
    let source = file.source(files);
    let built = |mut document: Document, span| {
        document.stamp(source.id);
        let place = if file.origin.is_some() { Place { source: source.clone(), span } } else { fallback.clone() };
        let files = vec![place.source.id];
        Built { document: Arc::new(document), place, is_generated: false, files, has_placeholders: false }
    };
    let parsed = yaml::readable(&source.text);
    parsed.flat_map(|it| classify::objects([it.document]).into_iter().map(move |own| built(own, it.span))).collect()
}

/// Reads what helm has printed, where a comment names the file that each document comes from.
pub(super) fn objects(output: &str, cx: &Context) -> Build {
    let Context { release, chart, values, .. } = *cx;
    let index = ValueIndex::new(values, [release.values.document.root(), release.parameters.document.root()], cx.files);
    let fallback = Origin { file: release.place.source.id, span: release.place.span, key_span: None };
    let output = format!("\n{output}");
    let parts: Vec<(&str, &str)> = output.split("\n---\n# Source: ").filter_map(|part| part.split_once('\n')).collect();
    let sources: HashMap<&str, Arc<Source>> =
        parts.iter().filter_map(|&(name, _)| Some((name, chart.file_called(name)?.source(cx.files)))).collect();
    let (mut build, mut templates) = (Build::default(), HashMap::new());
    for (name, text) in parts {
        let file = chart.file_called(name);
        if let Some(file) = file.filter(|_| name.contains("/crds/") && !name.contains("/templates/")) {
            build.objects.extend(objects_as_written(file, &release.place, cx.files));
            continue;
        }
        let template = templates.entry(name).or_insert_with(|| Template {
            outline: Outline::of(sources.get(name).map_or("", |source| &source.text)),
            file: sources.get(name).map(|source| source.id).filter(|_| file.is_some_and(|it| it.origin.is_some())),
            fallback,
        });
        for document in yaml::documents(&Arc::new(format!("{text}\n"))) {
            if let Some(fault) = not_an_object(document.root()) {
                let (message, place) = (format!("{name} gives a document {fault}"), cx.place_in(file, 1, 0));
                let help = "look for a `{{-` or a `-}}` that joins two lines, or an `if` around only a part of it";
                build.remarks.push(cx.remark(&TEMPLATE, message, help, place));
                build.extent = Extent::Partial;
                continue;
            }
            for mut document in classify::objects([document]) {
                let home = origins::trace(&mut document, template, &index);
                let place = cx.files.place(home.file, home.span).unwrap_or_else(|| release.place.clone());
                let files = Vec::from_iter(template.file.into_iter().chain([home.file, fallback.file]));
                let (document, has_placeholders) = (Arc::new(document), release.has_unknown_values());
                build.objects.push(Built { document, place, is_generated: false, files, has_placeholders });
            }
        }
    }
    build
}

/// `helm template` prints such a document, and an install fails on it.
fn not_an_object(root: Node) -> Option<String> {
    let missing = ["apiVersion", "kind"].into_iter().find(|field| root.get(field).str().is_empty())?;
    (!root.is_empty()).then(|| format!("without `{missing}`"))
}
