//! Running the generators of a kustomization, and its plugins as far as they are built in.

use std::sync::Arc;

use super::generate::Generator;
use super::transform;
use crate::builders::build::Extent;
use crate::builders::kustomize::accumulation::{Accumulation, Context};
use crate::builders::kustomize::fault::{Fault, Outcome, doubt};
use crate::builders::kustomize::objects::resource::Resource;
use crate::builders::kustomize::shape::{self, Reader, field};
use crate::builders::kustomize::supplier::ChartRequest;
use crate::document::{Document, Node};

/// The namespace for a chart that names none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Around<'a> {
    pub namespace: &'a str,
    /// Whether it is that of the chart's own kustomization, and not of one that includes it.
    pub is_own: bool,
}

/// Runs the generators that the fields of the kustomization `settings` stand for.
pub(crate) fn run_generator_fields(cx: Context, so_far: &mut Accumulation, settings: Node, around: Around) -> Outcome {
    let shared_options = Some(field(settings, "generatorOptions"));
    for (name, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
        for entry in field(settings, name).items() {
            let outcome = Generator { kind, entry, shared_options }.run(cx, so_far);
            so_far.tolerate(outcome)?;
        }
    }
    for entry in field(settings, "helmCharts").items() {
        chart(cx, so_far, entry, field(settings, "helmGlobals"), around)?;
    }
    field(settings, "helmChartInflationGenerator").items().for_each(|entry| so_far.miss(missing_chart(entry)));
    Ok(())
}

/// The list that names a plugin.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Duty {
    Generate,
    Transform,
    Validate,
}

pub(crate) fn run_plugins(cx: Context, so_far: &mut Accumulation, plugins: &[Arc<Document>], duty: Duty) -> Outcome {
    plugins.iter().try_for_each(|plugin| {
        let outcome = run_plugin(cx, so_far, plugin.root(), duty);
        so_far.tolerate(outcome)
    })
}

fn run_plugin(cx: Context, so_far: &mut Accumulation, entry: Node, duty: Duty) -> Outcome {
    if entry.get("apiVersion").str() != "builtin" {
        so_far.miss(missing_plugin(entry));
        if duty == Duty::Transform {
            so_far.leave_out_all();
        }
        return Ok(());
    }
    let kind = match (duty, entry.get("kind").str()) {
        (Duty::Transform, _) => return transform::run_plugin(cx, so_far, entry),
        (Duty::Validate, _) => return doubt(entry, "a built-in transformer is used as a validator"),
        (_, "ConfigMapGenerator") => "ConfigMap",
        (_, "SecretGenerator") => "Secret",
        // It has the fields of `helmGlobals` among its own, and takes no namespace from around it.
        (_, "HelmChartInflationGenerator") => {
            return chart(cx, so_far, entry, entry, Around { namespace: "", is_own: true });
        }
        _ => return doubt(entry, "this is a rare generator, or none that kustomize has"),
    };
    shape::BUILT_IN_GENERATOR.check(entry, Reader::Lenient)?;
    Generator { kind, entry, shared_options: None }.run(cx, so_far)
}

/// Adds the objects of one entry of `helmCharts`.
fn chart(cx: Context, so_far: &mut Accumulation, entry: Node, globals: Node, around: Around) -> Outcome {
    let own = field(entry, "namespace").str();
    so_far.status.inherits_namespace |= cx.supplier.is_some() && own.is_empty() && !around.is_own;
    let namespace = if own.is_empty() { around.namespace } else { own };
    let request = ChartRequest { folder: cx.folder, entry, globals, namespace };
    let Some(build) = cx.supplier.and_then(|supplier| supplier.chart(&request)) else {
        so_far.miss(missing_chart(entry));
        return Ok(());
    };
    if let Some(remark) = build.remarks.first().filter(|_| build.extent == Extent::Failed) {
        let fault = Fault::new((remark.place.source.id, remark.place.span), &remark.finding.message);
        return Err(Fault { help: remark.finding.help.clone(), ..fault }.related(entry, "this chart").fails());
    }
    so_far.status.is_partial |= build.extent != Extent::Whole;
    so_far.status.left_out += build.left_out;
    so_far.log.remarks.extend(build.remarks);
    so_far.log.failures.extend(build.failures);
    for built in build.objects {
        let mut resource = Resource::new(built.document);
        (resource.home, resource.files) = (Some((built.place.source.id, built.place.span)), built.files);
        (resource.memory.is_from_chart, resource.memory.is_annotated) = (true, true);
        resource.credit(entry);
        so_far.set.push(Arc::new(resource), entry)?;
    }
    Ok(())
}

fn missing_chart(entry: Node) -> Fault {
    let fault = Fault::new(entry, "this chart is not at hand, so its objects are not judged");
    fault.help("run `ksplint pull`, or check the output of `kustomize build --enable-helm`")
}

fn missing_plugin(settings: Node) -> Fault {
    let fault = Fault::new(
        settings,
        "this is a plugin, which a check never runs, so what it makes or may change is not judged",
    );
    fault.help("check the output of `kustomize build` with the plugin enabled")
}
