//! Running one kustomization: its resources and bases, generators, components and transformers, in that order.

use std::cell::Cell;
use std::ffi::OsStr;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashSet;

use super::accumulation::{Accumulation, Context, Log, Status};
use super::config::Config;
use super::fault::{Fault, Outcome, Stop, doubt, fail};
use super::kustomization::{self, Kustomization};
use super::loader::{ByPath, Loader};
use super::objects::resource::Resource;
use super::objects::{inline, marshal};
use super::paths;
use super::shape::{self, Reader, field};
use super::steps::generate::Generator;
use super::steps::{transform, vars};
use super::supplier::{ChartRequest, Supplier};
use crate::builders::build::Extent;
use crate::document::{Document, Node};
use crate::files::{FileKind, from_here};

/// How deep kustomizations may include each other.
const DEEPEST: usize = 100;
/// How many times one build may bring in a file or a folder.
pub(super) const MOST_INCLUSIONS: usize = 250_000;

/// A kustomization that has been run for those that include it.
pub(super) struct Base {
    resources: Vec<Arc<Resource>>,
    config: Option<Arc<Config>>,
    vars: Vec<Arc<Document>>,
    log: Arc<Log>,
    status: Status,
    /// Its own folder, and those of all that it includes.
    folders: Folders,
    /// The namespace that it was run under, which matters only to charts.
    namespace: String,
}

type Folders = HashSet<Arc<OsStr>>;
pub(super) type Bases = ByPath<Outcome<Arc<Base>>>;

/// One build on its way down through its bases and components.
pub(super) struct Run<'a> {
    pub loader: &'a Loader,
    pub supplier: Option<&'a dyn Supplier>,
    pub bases: &'a Bases,
    inclusions: Cell<usize>,
    /// Whether a failure is owed to the way by which this build came to a base, so that it says nothing about the base.
    is_astray: Cell<bool>,
}

/// A kustomization that is being run, and those that include it.
#[derive(Clone, Copy)]
struct Level<'a> {
    folder: &'a Path,
    /// Its own namespace or else the nearest one above, for charts; and whether it is its own.
    namespace: (&'a str, bool),
    above: Option<&'a Level<'a>>,
}

impl<'a> Run<'a> {
    pub fn new(loader: &'a Loader, supplier: Option<&'a dyn Supplier>, bases: &'a Bases) -> Run<'a> {
        Run { loader, supplier, bases, inclusions: Cell::new(0), is_astray: Cell::new(false) }
    }

    /// Runs the kustomization `settings` in `folder` as the top of a build.
    pub fn top(&self, folder: &Path, settings: Node, so_far: &mut Accumulation) -> Outcome {
        if let Some(wanted) = field(settings, "buildMetadata").item(0) {
            so_far.tolerate(doubt(wanted, "`buildMetadata` has kustomize add notes of its own"))?;
        }
        self.kustomization(folder, settings, None, so_far, &mut Folders::default())
    }

    /// The settings of the plugins that `list` names in the kustomization in `folder`.
    pub fn plugins_of(&self, folder: &Path, list: Node, so_far: &mut Accumulation) -> Outcome<Vec<Arc<Document>>> {
        self.plugins(&Level { folder, namespace: ("", true), above: None }, list, so_far, &mut Folders::default())
    }

    fn context<'c>(&'c self, folder: &'c Path) -> Context<'c> {
        Context { loader: self.loader, supplier: self.supplier, folder }
    }

    fn kustomization(
        &self,
        folder: &Path,
        settings: Node,
        above: Option<&Level>,
        so_far: &mut Accumulation,
        folders: &mut Folders,
    ) -> Outcome {
        let namespace = match field(settings, "namespace").str() {
            "" => (above.map_or("", |above| above.namespace.0), false),
            own => (own, true),
        };
        let (level, cx) = (&Level { folder, namespace, above }, self.context(folder));
        if let Some(schemas) =
            ["crds", "openapi"].map(|name| field(settings, name)).into_iter().find(|node| !node.is_empty())
        {
            so_far.tolerate(doubt(schemas, format!("`{}` changes what kustomize knows about kinds", schemas.key())))?;
        }
        for entry in field(settings, "resources").items().chain(field(settings, "bases").items()) {
            self.resource(level, entry, so_far, folders)?;
        }
        let outcome = configure(cx, so_far, settings);
        so_far.tolerate(outcome)?;
        self.generate(level, settings, so_far, folders)?;
        for entry in field(settings, "components").items() {
            self.component(level, entry, so_far, folders)?;
        }
        transform::run_fields(cx, so_far, settings)?;
        self.transform(level, settings, so_far, folders)?;
        field(settings, "vars").items().try_for_each(|entry| vars::declare(so_far, entry))?;
        folders.insert(folder.as_os_str().into());
        Ok(())
    }

    fn count(&self, entry: Node) -> Outcome {
        self.inclusions.set(self.inclusions.get() + 1);
        if self.inclusions.get() <= MOST_INCLUSIONS {
            return Ok(());
        }
        self.is_astray.set(true);
        Err(too_many_inclusions(entry))
    }

    /// One entry of `resources`: a file of objects, or a base.
    fn resource(&self, level: &Level, entry: Node, so_far: &mut Accumulation, folders: &mut Folders) -> Outcome {
        self.count(entry)?;
        let (text, files) = (entry.str(), &self.loader.files);
        let mut path = paths::resolve(level.folder, text);
        let is_remote = paths::is_url(text) || paths::is_remote(text) && files.kind(&path) != Some(FileKind::File);
        if is_remote {
            let Some(copy) = self.context(level.folder).copy_of(text, entry, so_far) else { return Ok(()) };
            path = copy;
        }
        if files.kind(&path) != Some(FileKind::Folder) {
            let objects = self.loader.objects(&path, entry)?;
            so_far.note_doubt(objects.doubt.as_ref());
            return objects.resources.iter().try_for_each(|resource| so_far.set.push(resource.clone(), entry));
        }
        let kustomization = self.enter(level, &path, entry, is_remote)?;
        if kustomization.is_component() {
            return fail(entry, "this is a Component, and no base", "move the entry to `components`");
        }
        let base = self.base(level, &kustomization).map_err(|stop| stop.related(entry, "included here"))?;
        check_not_around(level.folder, &base.folders, entry)?;
        folders.extend(base.folders.iter().cloned());
        so_far.log.bases.push(base.log.clone());
        let inherits_namespace = base.status.inherits_namespace && !level.namespace.1;
        so_far.status.add(&Status { inherits_namespace, ..base.status.clone() });
        base.resources.iter().try_for_each(|resource| so_far.set.push(resource.clone(), entry))?;
        if let Some(config) = &base.config {
            so_far.config = Some(Config::merged(so_far.config.as_ref(), config, entry)?);
        }
        base.vars.iter().try_for_each(|var| vars::add(so_far, var.clone()))
    }

    /// The kustomization in the folder at `path`, if the one at `level` may include it.
    fn enter(&self, level: &Level, path: &Path, entry: Node, is_remote: bool) -> Outcome<Arc<Kustomization>> {
        let shown = || from_here(path).display().to_string();
        if entry.str().is_empty() || entry.str().starts_with('/') && !is_remote {
            return fail(
                entry,
                "the path of a folder cannot be empty or absolute",
                "write it from the kustomization's folder",
            );
        }
        let Some(folder) = self.loader.files.real_path(path) else {
            return fail(entry, format!("{} does not exist", shown()), "paths count from the kustomization's folder");
        };
        let levels = std::iter::successors(Some(level), |level| level.above);
        if levels.clone().any(|level| level.folder == folder) {
            self.is_astray.set(true);
            return fail(
                entry,
                format!("{} includes itself by way of this entry", shown()),
                "take one entry out of the cycle",
            );
        }
        if levels.count() >= DEEPEST {
            self.is_astray.set(true);
            return fail(entry, format!("bases nest deeper here than the limit of {DEEPEST} levels"), "flatten them");
        }
        self.loader.kustomization(&folder).ok_or_else(|| {
            Fault::new(entry, format!("{} has no kustomization", shown()))
                .help("add one, or list the folder's files")
                .fails()
        })
    }

    /// Runs a base, once for all that include it.
    fn base(&self, level: &Level, kustomization: &Kustomization) -> Outcome<Arc<Base>> {
        let (folder, namespace) = (kustomization.folder(), level.namespace.0);
        let known = self.bases.get(folder);
        match &known {
            Some(Ok(base)) if base.status.inherits_namespace && base.namespace != namespace => {}
            Some(known) => return known.clone(),
            None => {}
        }
        let (mut own, mut folders) = (Accumulation::default(), Folders::default());
        let settings = kustomization.settings(&self.loader.files);
        let outcome =
            settings.and_then(|settings| self.kustomization(folder, settings, Some(level), &mut own, &mut folders));
        let outcome = match outcome {
            Err(stop) => Err(Stop { is_sure: stop.is_sure && own.status.doubt.is_none(), ..stop }),
            Ok(()) => {
                let Accumulation { set, config, vars, log, status } = own;
                let (resources, log, namespace) = (set.into_resources(), Arc::new(log), namespace.to_owned());
                Ok(Arc::new(Base { resources, config, vars, log, status, folders, namespace }))
            }
        };
        if known.is_none() && !self.is_astray.get() {
            drop(self.bases.keep(folder, outcome.clone()));
        }
        outcome
    }

    /// A component works on all that its kustomization has gathered, so it is run anew each time.
    fn component(&self, level: &Level, entry: Node, so_far: &mut Accumulation, folders: &mut Folders) -> Outcome {
        self.count(entry)?;
        let is_remote = paths::is_remote(entry.str());
        let path = match is_remote {
            true => self.context(level.folder).copy_of(entry.str(), entry, so_far),
            false => Some(paths::resolve(level.folder, entry.str())),
        };
        let Some(path) = path else {
            so_far.leave_out_all();
            return Ok(());
        };
        let kustomization = self.enter(level, &path, entry, is_remote)?;
        let included = |stop: Stop| stop.related(entry, "included here");
        let settings = kustomization.settings(&self.loader.files).map_err(included)?;
        if !kustomization::is_component(settings) {
            return fail(
                entry,
                "this is a Kustomization, and no Component",
                "move the entry to `resources`, or change its `kind`",
            );
        }
        let mut own = Folders::default();
        self.kustomization(kustomization.folder(), settings, Some(level), so_far, &mut own).map_err(included)?;
        check_not_around(level.folder, &own, entry)?;
        folders.extend(own);
        so_far.config = Some(Config::merged(None, &so_far.config(), entry)?);
        so_far.set.check_renamed(entry)
    }

    /// The settings that a list of `generators`, `transformers` or `validators` holds or names.
    fn plugins(
        &self,
        level: &Level,
        list: Node,
        so_far: &mut Accumulation,
        folders: &mut Folders,
    ) -> Outcome<Vec<Arc<Document>>> {
        let mut own = Accumulation::default();
        let (inline, named): (Vec<Node>, Vec<Node>) =
            list.items().partition(|entry| entry.str().is_empty() || paths::is_inline(entry.str()));
        for entry in inline {
            let contents = inline::text_in(entry, entry.str(), &self.loader.files).objects()?;
            own.note_doubt(contents.doubt.as_ref());
            contents.into_resources().into_iter().try_for_each(|resource| own.set.push(resource, entry))?;
        }
        named.into_iter().try_for_each(|entry| self.resource(level, entry, &mut own, folders))?;
        so_far.status.add(&own.status);
        if own.status.is_partial && !shape::is_same_key(list.key(), "generators") {
            so_far.leave_out_all();
        }
        so_far.log.bases.push(Arc::new(own.log));
        let written_out = |resource: Arc<Resource>| {
            let mut document = resource.document.clone();
            marshal::write_out(&mut document);
            resource.check_writable().map(|()| document)
        };
        own.set.into_resources().into_iter().map(written_out).collect()
    }

    fn generate(&self, level: &Level, settings: Node, so_far: &mut Accumulation, folders: &mut Folders) -> Outcome {
        let cx = self.context(level.folder);
        let shared_options = Some(field(settings, "generatorOptions"));
        for (name, kind) in [("configMapGenerator", "ConfigMap"), ("secretGenerator", "Secret")] {
            for entry in field(settings, name).items() {
                let outcome = Generator { kind, entry, shared_options }.run(cx, so_far);
                so_far.tolerate(outcome)?;
            }
        }
        for entry in field(settings, "helmCharts").items() {
            self.chart(level, entry, field(settings, "helmGlobals"), so_far)?;
        }
        field(settings, "helmChartInflationGenerator").items().for_each(|entry| so_far.miss(missing_chart(entry)));
        let list = field(settings, "generators");
        for plugin in if list.is_empty() { Vec::new() } else { self.plugins(level, list, so_far, folders)? } {
            let entry = plugin.root();
            let generate = |kind, so_far: &mut Accumulation| {
                shape::BUILT_IN_GENERATOR.check(entry, Reader::Lenient)?;
                Generator { kind, entry, shared_options: None }.run(cx, so_far)
            };
            let outcome = match (plugin.api_version(), plugin.kind()) {
                ("builtin", "ConfigMapGenerator") => generate("ConfigMap", so_far),
                ("builtin", "SecretGenerator") => generate("Secret", so_far),
                ("builtin", "HelmChartInflationGenerator") => {
                    so_far.miss(missing_chart(entry));
                    continue;
                }
                ("builtin", _) => doubt(entry, "this is a rare generator, or none that kustomize has"),
                _ => {
                    so_far.miss(missing_plugin(entry));
                    continue;
                }
            };
            so_far.tolerate(outcome)?;
        }
        Ok(())
    }

    fn chart(&self, level: &Level, entry: Node, globals: Node, so_far: &mut Accumulation) -> Outcome {
        let own = field(entry, "namespace").str();
        so_far.status.inherits_namespace |= self.supplier.is_some() && own.is_empty() && !level.namespace.1;
        let namespace = if own.is_empty() { level.namespace.0 } else { own };
        let request = ChartRequest { folder: level.folder, entry, globals, namespace };
        let Some(build) = self.supplier.and_then(|supplier| supplier.chart(&request)) else {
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

    fn transform(&self, level: &Level, settings: Node, so_far: &mut Accumulation, folders: &mut Folders) -> Outcome {
        let cx = self.context(level.folder);
        for (name, changes_objects) in [("transformers", true), ("validators", false)] {
            let list = field(settings, name);
            for plugin in if list.is_empty() { Vec::new() } else { self.plugins(level, list, so_far, folders)? } {
                let outcome = match plugin.api_version() {
                    "builtin" if changes_objects => transform::run_plugin(cx, so_far, plugin.root()),
                    "builtin" => doubt(plugin.root(), "a built-in transformer is used as a validator"),
                    _ => {
                        so_far.miss(missing_plugin(plugin.root()));
                        if changes_objects {
                            so_far.leave_out_all();
                        }
                        Ok(())
                    }
                };
                so_far.tolerate(outcome)?;
            }
        }
        Ok(())
    }
}

/// Adds kustomize's own field specs, and those of `configurations`.
fn configure(cx: Context, so_far: &mut Accumulation, settings: Node) -> Outcome {
    let (list, mut own) = (field(settings, "configurations"), None);
    for entry in list.items() {
        let Some(path) = cx.file(entry.str(), entry, so_far) else { continue };
        let Some(document) = cx.loader.settings(&path, entry)? else { continue };
        let config =
            shape::CONFIGURATION.check(document.root(), Reader::Converting).and_then(|()| Config::of(document.root()));
        let config = Arc::new(config.map_err(|stop| stop.related(entry, "named here"))?);
        own = Some(Config::merged(own.as_ref(), &config, entry)?);
    }
    let standard = Config::standard();
    let own = own.map_or(Ok(standard.clone()), |own| Config::merged(Some(&standard), &own, list))?;
    so_far.config = Some(Config::merged(so_far.config.as_ref(), &own, list)?);
    Ok(())
}

/// kustomize takes it for a cycle if a kustomization includes, at any depth, a folder that it lies in.
fn check_not_around(folder: &Path, included: &Folders, entry: Node) -> Outcome {
    match folder.ancestors().find(|around| included.contains(around.as_os_str())) {
        Some(around) => {
            let message = format!("this brings in {}, a folder around this kustomization", from_here(around).display());
            fail(entry, message, "kustomize takes that for a cycle: move the base into a folder of its own")
        }
        None => Ok(()),
    }
}

pub(super) fn too_many_inclusions(entry: Node) -> Stop {
    let message = format!("this build brings in files and folders more than the limit of {MOST_INCLUSIONS} times");
    Fault::new(entry, message).help("look for bases that each include the next one several times").fails()
}

fn missing_chart(entry: Node) -> Fault {
    let fault = Fault::new(entry, "this chart is not at hand, so its objects are not judged");
    fault.help("check the output of `kustomize build --enable-helm`")
}

fn missing_plugin(settings: Node) -> Fault {
    let fault = Fault::new(
        settings,
        "this is a plugin, which a check never runs, so what it makes or may change is not judged",
    );
    fault.help("check the output of `kustomize build` with the plugin enabled")
}
