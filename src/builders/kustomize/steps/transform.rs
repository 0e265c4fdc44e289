//! A kustomization's transformers, in kustomize's order: those that its fields stand for, and the built-in plugins.

use std::sync::Arc;

use super::metadata::{self, Affix, Namespace, Subjects};
use super::{images, patches, replacements};
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::config::{Config, Purpose};
use crate::builders::kustomize::fault::{Outcome, doubt, fail};
use crate::builders::kustomize::objects::field_spec::{FieldSpec, Types, merge_specs};
use crate::builders::kustomize::shape::{self, Reader, field};
use crate::document::{Node, quoted};

/// Runs the transformers that the fields of the kustomization `settings` stand for.
pub(crate) fn run_fields(cx: Context, so_far: &mut Accumulation, settings: Node) -> Outcome {
    let config = so_far.config();
    let mut run = |step: &dyn Fn(&mut Accumulation) -> Outcome| {
        let outcome = step(so_far);
        so_far.tolerate(outcome)
    };
    let list = field(settings, "patchesStrategicMerge");
    if !list.is_empty() {
        run(&|so_far| patches::strategic_patches(cx, so_far, list, &list.items().collect::<Vec<_>>()))?;
    }
    for entry in field(settings, "patches").items() {
        run(&|so_far| patches::patch(cx, so_far, entry))?;
    }
    let (value, specs) = (field(settings, "namespace"), config.specs(Purpose::Namespace));
    run(&|so_far| {
        Namespace { value, specs, subjects: Subjects::NamedDefault, unset_only: false }.apply(&mut so_far.set)
    })?;
    for (affix, name, purpose) in
        [(Affix::Prefix, "namePrefix", Purpose::Prefix), (Affix::Suffix, "nameSuffix", Purpose::Suffix)]
    {
        let value = field(settings, name);
        if !value.str().is_empty() {
            run(&|so_far| metadata::add_affix(&mut so_far.set, affix, value, config.specs(purpose)))?;
        }
    }
    for entry in field(settings, "labels").items() {
        run(&|so_far| metadata::add_pairs(&mut so_far.set, field(entry, "pairs"), &label_specs(entry, &config)?))?;
    }
    for (name, purpose) in [("commonLabels", Purpose::CommonLabels), ("commonAnnotations", Purpose::Annotations)] {
        run(&|so_far| metadata::add_pairs(&mut so_far.set, field(settings, name), config.specs(purpose)))?;
    }
    for entry in field(settings, "patchesJson6902").items() {
        run(&|so_far| patches::json_patch(cx, so_far, entry, "patch"))?;
    }
    for entry in field(settings, "replicas").items() {
        run(&|so_far| images::set_replicas(so_far, entry, config.specs(Purpose::Replicas)))?;
    }
    let entries: Vec<Node> = field(settings, "images").items().chain(field(settings, "imageTags").items()).collect();
    run(&|so_far| images::set_images(so_far, &entries, config.specs(Purpose::Images)))?;
    run(&|so_far| replacements::replace_all(cx, so_far, field(settings, "replacements")))
}

/// Where the labels of one entry of `labels` go.
fn label_specs(entry: Node, config: &Config) -> Outcome<Vec<Arc<FieldSpec>>> {
    let mut specs = FieldSpec::all_of(field(entry, "fields"))?;
    merge_specs(&mut specs, config.specs(Purpose::Labels), entry)?;
    if field(entry, "includeSelectors").bool() {
        merge_specs(&mut specs, config.specs(Purpose::CommonLabels), entry)?;
        return Ok(specs);
    }
    if field(entry, "includeTemplates").bool() {
        merge_specs(&mut specs, config.specs(Purpose::TemplateLabels), entry)?;
    }
    merge_specs(&mut specs, &[FieldSpec::new(Types::default(), "metadata/labels", true)], entry)?;
    Ok(specs)
}

/// Runs the built-in transformer with these `settings`.
pub(crate) fn run_plugin(cx: Context, so_far: &mut Accumulation, settings: Node) -> Outcome {
    let (kind, listed) = (settings.get("kind"), field(settings, "fieldSpecs"));
    // The shape is that of all transformers together, and each passes over the fields of the others.
    let is_for_affixes = ["Prefix", "Suffix"].iter().any(|affix| settings.get("kind").str().starts_with(affix));
    let reader = if is_for_affixes { Reader::CaseSensitive } else { Reader::Lenient };
    shape::TRANSFORMER.check(settings, reader).or_else(|stop| doubt(stop.fault.at, stop.fault.message))?;
    let specs = &FieldSpec::all_of(listed)?;
    let mut affix = |affix, name| match listed.is_set() {
        true => metadata::add_affix(&mut so_far.set, affix, field(settings, name), specs),
        false => fail(kind, "this transformer has no `fieldSpecs`", "add `fieldSpecs: [{path: metadata/name}]`"),
    };
    match kind.str() {
        "PrefixTransformer" => affix(Affix::Prefix, "prefix"),
        "SuffixTransformer" => affix(Affix::Suffix, "suffix"),
        "PrefixSuffixTransformer" => affix(Affix::Prefix, "prefix").and_then(|()| affix(Affix::Suffix, "suffix")),
        "PatchTransformer" => patches::patch(cx, so_far, settings),
        "PatchJson6902Transformer" => patches::json_patch(cx, so_far, settings, "jsonOp"),
        "PatchStrategicMergeTransformer" => {
            let text = field(settings, "patches");
            let entries: Vec<Node> = field(settings, "paths").items().chain(text.if_set()).collect();
            patches::strategic_patches(cx, so_far, kind, &entries)
        }
        "NamespaceTransformer" => {
            let mode = field(settings, "setRoleBindingSubjects");
            let subjects = match mode.str() {
                "" | "defaultOnly" => Subjects::NamedDefault,
                "allServiceAccounts" => Subjects::ServiceAccounts,
                "none" => Subjects::None,
                _ => {
                    return fail(
                        mode,
                        "kustomize knows no such choice",
                        "write `defaultOnly`, `allServiceAccounts` or `none`",
                    );
                }
            };
            let (value, unset_only) =
                (field(settings.get("metadata"), "namespace"), field(settings, "unsetOnly").bool());
            Namespace { value, specs, subjects, unset_only }.apply(&mut so_far.set)
        }
        "LabelTransformer" => metadata::add_pairs(&mut so_far.set, field(settings, "labels"), specs),
        "AnnotationsTransformer" => metadata::add_pairs(&mut so_far.set, field(settings, "annotations"), specs),
        "ImageTagTransformer" => images::set_images(so_far, &[field(settings, "imageTag")], specs),
        "ReplicaCountTransformer" => images::set_replicas(so_far, field(settings, "replica"), specs),
        "ReplacementTransformer" => replacements::replace_all(cx, so_far, field(settings, "replacements")),
        other => doubt(kind, format!("{} is a rare transformer, or none that kustomize has", quoted(other))),
    }
}
