//! `fission spec` folders, which `fission spec apply` sends and kubectl does not.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use super::{Input, Object};
use crate::config::Config;
use crate::document::Document;
use crate::files::classify::{Class, classify};
use crate::files::{self, Source};
use crate::report::Diagnostic;
use crate::rules::fission::spec;
use crate::yaml;

/// The class of a document in a spec folder, where the `kind` alone counts.
pub(super) fn classify_spec(document: &Document) -> Class {
    if spec::is_local(document) {
        Class::Local
    } else if spec::as_sent(document, None).is_some() {
        Class::Object
    } else {
        classify(document.root())
    }
}

/// What the cluster gets in place of a document of `input`, if that is something else.
pub(super) fn as_sent(document: &Document, input: &Input, namespace: Option<&str>) -> Option<Document> {
    input.site.fission_specs.as_ref().and_then(|_| spec::as_sent(document, namespace))
}

/// The findings across the files of each folder. All of a folder is read, and only the run's own files are reported on.
pub(super) fn check_folders(inputs: &[Input]) -> Vec<Diagnostic> {
    let in_specs = inputs.iter().filter(|input| input.is_owned && input.site.fission_specs.is_some());
    let folders: BTreeSet<&Path> = in_specs.clone().filter_map(|input| input.site.fission_specs.as_deref()).collect();
    let own: HashMap<&Path, &Arc<Source>> =
        in_specs.map(|input| (input.source.origin.as_path(), &input.source)).collect();
    let mut diagnostics = Vec::new();
    for folder in folders {
        let entries = files::walk(&[folder.to_owned()], &Config::default()).entries;
        let entries = entries.iter().filter(|entry| entry.site.fission_specs.as_deref() == Some(folder));
        let open = |origin: &Path| {
            own.get(origin).map(|&source| source.clone()).or_else(|| Source::read_found(origin).map(Arc::new))
        };
        let objects: Vec<Object> = entries.filter_map(|entry| open(&entry.origin)).flat_map(objects_in).collect();
        for (index, finding) in spec::check_folder(&objects.iter().map(|object| &object.document).collect::<Vec<_>>()) {
            diagnostics.extend(own.contains_key(objects[index].origin()).then(|| objects[index].diagnostic(finding)));
        }
    }
    diagnostics
}

fn objects_in(source: Arc<Source>) -> Vec<Object> {
    let objects = yaml::readable(&source.text).filter(|parsed| !parsed.document.kind().is_empty());
    objects.map(|parsed| Object::new(parsed.document, &source, parsed.span)).collect()
}
