//! What holds for the build of any files at all. A seeded test and the fuzzer both ask for it.

use std::path::Path;
use std::sync::Arc;

use super::engine::Kustomize;
use crate::builders::build::{Build, Extent};
use crate::document::{Node, Span};
use crate::files::{Files, KUSTOMIZATIONS, Source};

/// A folder that is on no disk.
const ROOT: &str = "/nonexistent/tree";

/// Files in memory, from a text in which each line `# file: PATH` starts one.
pub(crate) fn files_of(text: &str) -> (Arc<Files>, Vec<Arc<Source>>) {
    let file = |part: &str| {
        let (name, content) = part.split_once('\n')?;
        Some(Arc::new(Source::new(name.into(), super::paths::resolve(Path::new(ROOT), name), content)))
    };
    let (files, sources) = (Files::default(), text.split("# file: ").filter_map(file).collect::<Vec<_>>());
    files.keep(&sources);
    (Arc::new(files), sources)
}

/// Builds each kustomization of `text`, without the real program. Every place must be one of its file, a build must say
/// why it is not whole, and a base that is shared must give what it gives when it is built anew.
pub(crate) fn assert_on(text: &str) {
    let (files, sources) = files_of(text);
    let shared = Kustomize::new(files.clone());
    let kustomizations = sources.iter().filter(|source| source.origin.ends_with(KUSTOMIZATIONS[0]));
    for folder in kustomizations.filter_map(|source| source.origin.parent()).take(8) {
        let [build, alone] = [&shared, &Kustomize::new(files.clone())].map(|each| each.attempt(folder, None).build);
        assert_eq!((build.extent, build.objects.len()), (alone.extent, alone.objects.len()));
        assert!(
            build
                .objects
                .iter()
                .zip(&alone.objects)
                .all(|(one, other)| one.document.root().same(other.document.root()))
        );
        assert_places(&build, &files);
    }
}

fn assert_places(build: &Build, files: &Files) {
    assert!(build.extent == Extent::Whole || !build.remarks.is_empty());
    for remark in build.remarks.iter().chain(&build.idle) {
        let related = remark.related.iter().map(|(place, _)| place);
        related.chain([&remark.place]).for_each(|place| assert_within(&place.source, place.span));
    }
    build.objects.iter().for_each(|built| assert_origins(built.document.root(), files));
}

fn assert_origins(node: Node, files: &Files) {
    if let Some(origin) = node.origin() {
        let source = files.source(origin.file).expect("an origin is in a file that was read");
        origin.key_span.into_iter().chain([origin.span]).for_each(|span| assert_within(&source, span));
    }
    node.children().for_each(|child| assert_origins(child, files));
}

fn assert_within(source: &Source, span: Span) {
    assert!(source.text.get(span.range()).is_some(), "{span:?} is no stretch of {source:?}");
}
