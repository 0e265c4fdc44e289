//! What the cluster holds for a run: the CRDs, Namespaces and policies of the repository, of `--state` and of `.ksp/`.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::clusters::{PulledClusters, with_named_stores};
use super::json_schemas::JsonSchemas;
use super::options::{Error, Options};
use super::state::{self, StateObject};
use super::{crd_head, xrd};
use crate::builders::{Plan, Role};
use crate::cluster::{Cluster, GroupKind, Layer, ObjectKey, bears_on_verdicts, parameter_kind};
use crate::document::{Document, Span};
use crate::files::{self, Input, Source, Tree, classify};
use crate::rules::common::api;
use crate::schema::fission;
use crate::yaml;

pub(super) struct State {
    /// The repository's objects and those of `--state`, on top of what is common to the pulled clusters.
    pub cluster: Cluster,
    pub pulled: PulledClusters,
    pub schemas: JsonSchemas,
    /// The kinds that policies take their parameters from.
    pub parameters: BTreeSet<GroupKind>,
}

/// A document of the repository that bears on verdicts.
enum Found {
    Object(Arc<Document>),
    UnparsedCrd(GroupKind, Span),
}

/// `given` is what `--state` names. The repository's objects will replace their namesakes there, however near those lie.
pub(super) fn gather(
    tree: &Tree,
    roles: &[Option<Role>],
    mut given: Vec<StateObject>,
    options: &Options,
) -> Result<State, Error> {
    let pulled = PulledClusters::read(tree, options)?;
    let schemas = JsonSchemas::new(state::json_schemas(&options.state));
    let kinds = crate::schema::builtin::kinds().iter().filter(|kind| bears_on_verdicts(kind.group, kind.kind));
    let mut kinds: Vec<&str> = kinds.map(|kind| kind.kind).collect();
    kinds.dedup();
    kinds.push(xrd::XRD);
    let mut found = find(tree, roles, &kinds, |object| is_state(object) || xrd::is_xrd(object));
    let parsed =
        found.iter().filter_map(|(_, found)| if let Found::Object(object) = found { Some(object) } else { None });
    let parameters = parameter_kinds(parsed.chain(given.iter().chain(&pulled.objects).map(|(_, object)| object)));
    let kinds: Vec<&str> = parameters.iter().map(|kind| kind.kind.as_str()).collect();
    found.append(&mut find(tree, roles, &kinds, |object| !is_state(object) && is_parameter(object, &parameters)));
    found.sort_by_key(|(source, _)| source.origin.as_os_str());
    tree.files.keep(found.iter().map(|&(source, _)| source));

    let (mut own, mut own_keys) = (Layer::of_repository(), HashSet::new());
    for (source, found) in found {
        match found {
            Found::Object(object) => {
                own_keys.insert(ObjectKey::of(&object));
                with_definitions(object).for_each(|object| own.add(source.origin.clone(), object));
            }
            Found::UnparsedCrd(kind, span) => {
                let text = source.text.clone();
                let parse = move || {
                    let crd = yaml::parse_span(&text, span).ok()??.document;
                    (classify::classify(crd.root()) == classify::Class::Object).then(|| Arc::new(crd))
                };
                own.add_unparsed_crd(kind, source.origin.clone(), parse);
            }
        }
    }
    given = given.into_iter().flat_map(with_definitions_at).collect();
    given.retain(|(_, object)| is_state(object) || is_parameter(object, &parameters));
    // Other namesakes stay below the repository's, for the manifests of an environment to which those do not apply.
    given.retain(|(_, object)| !lacks_namespace(object) || !own_keys.contains(&ObjectKey::of(object)));
    given
        .iter_mut()
        .for_each(|(_, object)| put_into_namespace(object, options.namespace.as_deref().unwrap_or("default")));
    let stored = with_named_stores(pulled.common.clone(), &options.state, &tree.files)?;
    Ok(State { cluster: stored.with(given).with_layer(own), pulled, schemas, parameters })
}

/// The object, and the CRDs that Crossplane makes of it if it is an XRD.
fn with_definitions(object: Arc<Document>) -> impl Iterator<Item = Arc<Document>> {
    let definitions = if xrd::is_xrd(&object) { xrd::definitions(&object) } else { Vec::new() };
    definitions.into_iter().map(Arc::new).chain([object])
}

fn with_definitions_at((origin, object): StateObject) -> impl Iterator<Item = StateObject> {
    with_definitions(object).map(move |it| (origin.clone(), it))
}

/// Whether objects of this one's kind go unjudged.
pub(super) fn lacks_schema(cluster: &Cluster, object: &Document) -> bool {
    let (group, kind) = (object.group(), object.kind());
    api::may_be_custom(group, kind)
        && fission::kind(group, kind).is_none()
        && cluster.definition(group, kind, None).is_none()
}

/// A LimitRange or a quota that is given as state and names no namespace is in the default one.
fn put_into_namespace(object: &mut Arc<Document>, namespace: &str) {
    let metadata = object.root().get("metadata").id();
    if let Some(metadata) = metadata.filter(|_| lacks_namespace(object)) {
        Arc::make_mut(object).set_default(metadata, "namespace", namespace);
    }
}

fn lacks_namespace(object: &Document) -> bool {
    ["LimitRange", "ResourceQuota"].contains(&object.kind()) && object.namespace().is_none()
}

impl State {
    /// The cluster as a build leaves it.
    pub fn after_build<'a>(&self, plan: &'a Plan, built: impl Iterator<Item = &'a Arc<Document>> + Clone) -> Cluster {
        let own_parameters = parameter_kinds(built.clone());
        let is_wanted = |object: &&Arc<Document>| {
            is_state(object) || is_parameter(object, &self.parameters) || is_parameter(object, &own_parameters)
        };
        // A Namespace that the tool makes without labels only stands in where the repository has none.
        let made = plan.applying.made_namespace.iter().filter(|made| {
            !made.root().dig("metadata.labels").is_empty() || self.cluster.namespace(made.name(), None).is_none()
        });
        self.cluster.with(built.filter(is_wanted).chain(made).map(|object| (plan.root.clone(), object.clone())))
    }
}

/// The cluster that the objects under `paths` describe, for a server. That reads its state whenever it changes, so any
/// broken document is refused: it may be a policy that is half written.
#[cfg(feature = "ksp")]
pub(super) fn load_cluster(version: crate::Version, paths: &[std::path::PathBuf]) -> Result<Cluster, Error> {
    let files = files::Files::default();
    let mut objects: Vec<_> =
        state::read_all(paths, &files, |_| true)?.into_iter().flat_map(with_definitions_at).collect();
    let parameters = parameter_kinds(objects.iter().map(|(_, object)| object));
    objects.retain(|(_, object)| is_state(object) || is_parameter(object, &parameters));
    Ok(with_named_stores(Cluster::new(version, []), paths, &files)?.with(objects))
}

fn is_state(object: &Document) -> bool {
    bears_on_verdicts(object.group(), object.kind())
}

/// Such an object counts only if it may be deployed, and not from a file that its kustomization leaves out.
fn refuses_others(object: &Document) -> bool {
    is_state(object)
        && (["LimitRange", "ResourceQuota"].contains(&object.kind()) || object.kind().ends_with("PolicyBinding"))
}

fn is_parameter(object: &Document, parameters: &BTreeSet<GroupKind>) -> bool {
    parameters.iter().any(|kind| kind.kind == object.kind() && kind.group == object.group())
}

fn parameter_kinds<'a>(objects: impl Iterator<Item = &'a Arc<Document>>) -> BTreeSet<GroupKind> {
    objects.filter_map(|object| parameter_kind(object)).collect()
}

/// The wanted objects of the files that are no patches. Only documents that mention one of `kinds` are parsed, and
/// what does not parse is left to its own check.
fn find<'a>(
    tree: &'a Tree,
    roles: &[Option<Role>],
    kinds: &[&str],
    is_wanted: impl Fn(&Document) -> bool + Sync,
) -> Vec<(&'a Arc<Source>, Found)> {
    let mentions = |text: &str| files::kinds_in(text).any(|kind| kinds.contains(&kind));
    let filters: Vec<_> = kinds.iter().map(|kind| files::KindFilter::only(kind)).collect();
    let whole =
        tree.inputs.iter().zip(roles).filter(|(_, role)| matches!(role, None | Some(Role::Manifest | Role::Resource)));
    let candidates: Vec<_> =
        whole.filter(|(input, _)| filters.iter().any(|&kind| input.kinds.contains(kind))).collect();
    let in_piece = |source: &Source, is_left_out: bool, piece: yaml::Piece| {
        let text = &source.text[piece.span.range()];
        if let Some(kind) = kinds.contains(&crate::cluster::CRD).then(|| crd_head::defined_kind(text)).flatten() {
            return vec![Found::UnparsedCrd(kind, piece.span)];
        }
        let parsed = mentions(text).then(|| piece.parse(&source.text).ok()?).flatten();
        let objects = classify::objects(parsed.map(|parsed| parsed.document)).into_iter();
        let objects = objects.filter(|object| !(is_left_out && refuses_others(object)));
        let objects = objects.filter(|object| is_wanted(object) && (!classify::is_sops(object) || object.is_secret()));
        objects.map(|object| Found::Object(Arc::new(object))).collect()
    };
    let in_file = |(input, role): (&'a Input, &Option<Role>)| {
        let source = &input.source;
        let is_left_out = role.is_none() && input.lies_beside_kustomization();
        let pieces = if files::is_template(input, &tree.files) { Vec::new() } else { yaml::split(&source.text) };
        pieces
            .into_par_iter()
            .flat_map_iter(move |piece| in_piece(source, is_left_out, piece))
            .map(move |found| (source, found))
    };
    candidates.into_par_iter().flat_map(in_file).collect()
}
