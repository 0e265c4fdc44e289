//! `fission spec` folders, which `fission spec apply` sends and kubectl does not.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use super::object::Object;
use crate::document::Document;
use crate::files::classify::{Class, classify};
use crate::files::{Input, Source, Tree};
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
    input.folder.fission_specs.as_ref().and_then(|_| spec::as_sent(document, namespace))
}

/// The findings across the files of each folder that holds one of the `reported` inputs, as far as they lie in those.
pub(super) fn check_folders(tree: &Tree, reported: &[(usize, &Input)]) -> Vec<Diagnostic> {
    let own = reported.iter().map(|(_, input)| input).filter(|input| input.folder.fission_specs.is_some());
    let mut folders: BTreeMap<&Path, Vec<&Input>> =
        own.clone().filter_map(|input| Some((input.folder.fission_specs.as_deref()?, Vec::new()))).collect();
    let own: HashSet<&Path> = own.map(|input| input.origin()).collect();
    for input in tree.inputs.iter().filter(|_| !own.is_empty()) {
        let members = input.folder.fission_specs.as_deref().and_then(|folder| folders.get_mut(folder));
        members.into_iter().for_each(|members| members.push(input));
    }
    let mut diagnostics = Vec::new();
    for mut members in folders.into_values() {
        members.sort_by_key(|input| input.origin());
        let objects: Vec<Object> = members.into_iter().flat_map(|input| objects_in(&input.source)).collect();
        for (index, finding) in spec::check_folder(&objects.iter().map(|object| &*object.document).collect::<Vec<_>>())
        {
            diagnostics.extend(own.contains(objects[index].origin()).then(|| objects[index].diagnostic(finding)));
        }
    }
    diagnostics
}

fn objects_in(source: &Arc<Source>) -> Vec<Object> {
    let objects = yaml::readable(&source.text).filter(|parsed| !parsed.document.kind().is_empty());
    objects.map(|parsed| Object::new(parsed.document, source, parsed.span)).collect()
}
