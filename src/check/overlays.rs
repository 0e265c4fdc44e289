//! Which kustomizations a run builds, and what becomes of the files that they use.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::previous::{Key, Previous};
use super::repository::Repository;
use super::{Input, Object, Options};
use crate::builders::kustomize::{self, Closure, Failure, Graph, Layers, Role, Trouble};
use crate::document::{Document, FieldPath, Span};
use crate::files::{Site, Source, from_here};
use crate::finding::{Finding, Scaffold, Severity, rules};
use crate::report::{Diagnostic, Report};

rules! {
    /// kustomize could not build a kustomization, so nothing of it can be applied. kustomize's own message is passed
    /// on unless it could quote a Secret.
    BUILD = Error "kustomize/build" in Scaffold::FILE,
    bad: "# file: kustomization.yaml\nresources: [setings.yaml]",
    good: "# file: kustomization.yaml\nconfigMapGenerator:\n- name: settings";

    /// A kustomization was not built, so its objects are not judged. Builds never reach the network and never run
    /// plugins or Helm. They need `kustomize` or `kubectl` on PATH. A Component or a patch that no kustomization uses
    /// is not judged either, since it is only a part of an object.
    NOT_BUILT = Unchecked "unchecked/kustomize" in Scaffold::FILE,
    bad: "# file: kustomization.yaml\nresources: [https://example.com/shop.yaml]",
    good: "# file: kustomization.yaml\nconfigMapGenerator:\n- name: settings";
}

/// A kustomization that no other includes.
pub(super) struct Overlay {
    pub closure: Closure,
    /// The texts of its files, shared with the run's inputs.
    sources: HashMap<PathBuf, Arc<Source>>,
    /// For a kustomization outside the paths, the files that it is built for. Objects that they don't touch are left out.
    built_for: Option<HashSet<PathBuf>>,
    is_owned: bool,
    pub objects: Vec<Object>,
    pub old_build: Option<HashMap<Key, Document>>,
    /// Why there are no objects, or no old ones.
    pub report: Report,
}

/// Finds the overlays that the inputs take part in, gives the inputs their roles, and adds the files that are missing.
pub(super) fn plan(inputs: &mut Vec<Input>, repository: &Repository, options: &Options) -> Vec<Overlay> {
    if !inputs.iter().any(|input| input.site.near_kustomization) {
        return Vec::new();
    }
    let mut graph = Graph::default();
    let mut folders = kustomization_folders(inputs.iter().map(|input| &input.source.origin));
    let mut wanted: HashSet<PathBuf> = inputs.iter().map(|input| input.source.origin.clone()).collect();
    for closure in graph.tops(&folders) {
        wanted.extend(closure.files().map(|(path, _)| path.to_owned()));
    }
    let listed: HashSet<&Path> = folders.iter().copied().collect();
    let users = if options.needs_objects { Vec::new() } else { users_above(inputs, &wanted, &mut graph) };
    if !users.is_empty() {
        folders.extend(users);
        folders.extend(kustomization_folders(repository.entries().iter().map(|entry| &entry.origin)));
        folders.sort_unstable();
        folders.dedup();
    }
    // A base of what is listed is wanted for the listed overlay's sake, not for every other overlay that shares it.
    let named: HashSet<&Path> = inputs.iter().map(|input| input.source.origin.as_path()).collect();
    let mut overlays: Vec<Overlay> = (graph.tops(&folders).into_iter())
        .filter(|closure| closure.files().any(|(path, _)| named.contains(path)))
        .map(|closure| {
            let built_for = (!listed.contains(closure.top().folder())).then(|| wanted.clone());
            Overlay::new(closure, built_for)
        })
        .collect();
    assign(inputs, &mut overlays, &wanted, options);
    mark_unused_parts(inputs, &mut graph);
    overlays
}

/// The folders above the inputs whose kustomization uses one of the `wanted` files. They are asked one by one, since
/// there may be no git repository to list.
fn users_above<'a>(inputs: &'a [Input], wanted: &HashSet<PathBuf>, graph: &mut Graph) -> Vec<&'a Path> {
    let near = inputs.iter().filter(|input| input.site.near_kustomization);
    let above: BTreeSet<&Path> = near.flat_map(|input| input.source.origin.ancestors().skip(1)).collect();
    let uses_one = |closure: Closure| closure.files().any(|(path, _)| wanted.contains(path));
    above.into_iter().filter(|folder| graph.closure(folder).is_some_and(uses_one)).collect()
}

fn kustomization_folders<'a>(files: impl Iterator<Item = &'a PathBuf>) -> Vec<&'a Path> {
    files.filter(|file| kustomize::is_kustomization(file)).filter_map(|file| file.parent()).collect()
}

/// Overlays that share a file go to one shard with all their files, so that a shared fault is still reported once.
fn assign(inputs: &mut Vec<Input>, overlays: &mut [Overlay], wanted: &HashSet<PathBuf>, options: &Options) {
    let mut groups: Vec<usize> = (0..overlays.len()).collect();
    let mut first_user: HashMap<&Path, usize> = HashMap::new();
    for (index, overlay) in overlays.iter().enumerate().filter(|_| options.shard.is_some()) {
        for (path, _) in overlay.closure.files() {
            let (ours, theirs) = (groups[index], groups[*first_user.entry(path).or_insert(index)]);
            if ours != theirs {
                groups
                    .iter_mut()
                    .filter(|group| **group == ours.max(theirs))
                    .for_each(|group| *group = ours.min(theirs));
            }
        }
    }
    let mut positions: HashMap<PathBuf, usize> =
        inputs.iter().enumerate().map(|(at, input)| (input.source.origin.clone(), at)).collect();
    for (overlay, group) in overlays.iter_mut().zip(groups) {
        overlay.is_owned = options.owns(group);
        for (path, role) in overlay.closure.files() {
            if !positions.contains_key(path)
                && role != Role::Data
                && wanted.contains(path)
                && let Some(source) = Source::read_found(path)
            {
                positions.insert(path.to_owned(), inputs.len());
                inputs.push(Input::new(Arc::new(source), Site::default(), false));
            }
            if let Some(input) = positions.get(path).map(|&at| &mut inputs[at]) {
                input.role = Some(input.role.map_or(role, |known| known.min(role)));
                input.is_owned = overlay.is_owned;
                overlay.sources.insert(path.to_owned(), input.source.clone());
            }
        }
    }
}

/// Beside a kustomization, a file that nothing uses may be a patch or a resource that is switched off. It must not be blamed for
/// what it leaves out.
fn mark_unused_parts(inputs: &mut [Input], graph: &mut Graph) {
    for input in inputs.iter_mut().filter(|input| input.role.is_none() && input.site.near_kustomization) {
        let origin = &input.source.origin;
        let Some(closure) = origin.ancestors().skip(1).find_map(|folder| graph.closure(folder)) else { continue };
        let name = origin.strip_prefix(closure.top().folder()).unwrap_or(origin).to_string_lossy();
        let is_commented_out =
            closure.top().source.text.split_whitespace().any(|word| word.trim_start_matches("./") == name);
        let is_called_patch = name.to_lowercase().replace("dispatch", "").contains("patch");
        input.is_unused_part = is_commented_out || is_called_patch || input.source.text.contains("$patch:");
    }
}

pub(super) fn unused_part(object: &Object) -> Diagnostic {
    let message = "this looks like a part of a kustomization, and none uses it";
    object.diagnostic(Finding::whole(&NOT_BUILT, message, "name it in a kustomization, or delete it"))
}

impl Overlay {
    fn new(closure: Closure, built_for: Option<HashSet<PathBuf>>) -> Overlay {
        let (sources, objects, report) = Default::default();
        Overlay { closure, sources, built_for, is_owned: true, objects, old_build: None, report }
    }

    pub fn build(&mut self, previous: &Previous, options: &Options) {
        if !self.is_owned {
            return;
        }
        let open = |path: &Path| self.sources.get(path).cloned().or_else(|| Source::read_found(path).map(Arc::new));
        let (top, layers) = (self.closure.top(), Arc::new(Layers::of(&self.closure, open)));
        let source = open(&top.source.origin).unwrap_or_else(|| top.source.clone());
        let mut built = match kustomize::build(&self.closure, options.needs_objects) {
            Ok(built) => built,
            Err(failure) => {
                let mut diagnostic = self.explain(failure);
                if options.needs_objects {
                    diagnostic.finding.severity = Severity::Error;
                }
                self.report = Report::unjudged(layers.resources().max(1), diagnostic);
                return;
            }
        };
        // There is no telling which objects a generator's or a transformer's file has touched.
        if let Some(files) = &self.built_for
            && !self.closure.files().any(|(path, role)| role == Role::Data && files.contains(path))
        {
            built.retain(|object| layers.touching(object).any(|layer| files.contains(&layer.source.origin)));
        }
        let object =
            |document| Object { layers: Some(layers.clone()), ..Object::new(document, &source, Span::default()) };
        self.objects = built.into_iter().map(object).collect();
        self.old_build = previous.old_build(&self.closure).unwrap_or_else(|why| {
            let message = format!("its objects are judged as new, not as updates of the earlier revision: {why}");
            let finding = Finding::new(&NOT_BUILT, FieldPath::default(), message);
            self.report.diagnostics.push(Diagnostic::bare(finding, &source, Span::default()));
            Some(HashMap::new())
        });
    }

    fn explain(&self, Failure { trouble, source, span }: Failure) -> Diagnostic {
        let folder = from_here(self.closure.top().folder()).display().to_string();
        let pipe = "to judge it, build it yourself and pipe the result into `ksplint check -`";
        let (rule, message, help) = match trouble {
            Trouble::Remote => {
                (&NOT_BUILT, "a kustomization with a remote base or file is not built".into(), pipe.into())
            }
            Trouble::NeedsPlugins => {
                (&NOT_BUILT, "a kustomization that needs Helm or a plugin is not built".into(), pipe.into())
            }
            Trouble::NoProgram => (
                &NOT_BUILT,
                "kustomizations are not built, since kustomize is missing".into(),
                "put `kustomize` or `kubectl` on PATH".into(),
            ),
            Trouble::UnusedComponent => (
                &NOT_BUILT,
                "a Component that no kustomization uses is not built".into(),
                "name it under `components`".into(),
            ),
            Trouble::Failed(why) => (
                &BUILD,
                format!("kustomize cannot build this: {why}"),
                "run `kustomize build` on the overlay to see all that it says".to_owned(),
            ),
        };
        let finding = Finding::whole(rule, message, help);
        Diagnostic {
            overlays: vec![folder],
            ..Diagnostic::bare(finding, self.sources.get(&source.origin).unwrap_or(&source), span)
        }
    }
}
