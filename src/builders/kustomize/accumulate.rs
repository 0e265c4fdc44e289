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
use super::shape::{self, field};
use super::steps::configure::{check_schemas, configure};
use super::steps::plugins::{Around, Duty, run_generator_fields, run_plugins};
use super::steps::{transform, vars};
use super::supplier::Supplier;
use crate::document::{Document, Node};
use crate::files::{FileKind, Ignored, from_here};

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
    ignored: Option<&'a Ignored>,
    inclusions: Cell<usize>,
    /// Whether a failure is owed to the way by which this build came to a base, so that it says nothing about the base.
    is_astray: Cell<bool>,
}

/// A kustomization that is being run, and those that include it.
#[derive(Clone, Copy)]
struct Level<'a> {
    folder: &'a Path,
    around: Around<'a>,
    above: Option<&'a Level<'a>>,
}

impl<'a> Run<'a> {
    pub fn new(loader: &'a Loader, supplier: Option<&'a dyn Supplier>, bases: &'a Bases) -> Run<'a> {
        Run { loader, supplier, bases, ignored: None, inclusions: Cell::new(0), is_astray: Cell::new(false) }
    }

    /// Goes on where one of the `ignored` paths is absent. Its bases may differ, so they are kept apart.
    pub fn sparing(self, ignored: &'a Ignored, bases: &'a Bases) -> Run<'a> {
        Run { ignored: Some(ignored), bases, ..self }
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
        self.plugins(&Level { folder, around: Around::default(), above: None }, list, so_far, &mut Folders::default())
    }

    fn context<'c>(&'c self, folder: &'c Path) -> Context<'c> {
        Context { loader: self.loader, supplier: self.supplier, ignored: self.ignored, folder }
    }

    fn kustomization(
        &self,
        folder: &Path,
        settings: Node,
        above: Option<&Level>,
        so_far: &mut Accumulation,
        folders: &mut Folders,
    ) -> Outcome {
        let around = match field(settings, "namespace").str() {
            "" => Around { namespace: above.map_or("", |above| above.around.namespace), is_own: false },
            namespace => Around { namespace, is_own: true },
        };
        let (level, cx) = (&Level { folder, around, above }, self.context(folder));
        let outcome = check_schemas(cx, so_far, settings);
        so_far.tolerate(outcome)?;
        for entry in field(settings, "resources").items().chain(field(settings, "bases").items()) {
            self.resource(level, entry, so_far, folders)?;
        }
        let outcome = configure(cx, so_far, settings);
        so_far.tolerate(outcome)?;
        run_generator_fields(cx, so_far, settings, level.around)?;
        self.run_plugins(level, field(settings, "generators"), Duty::Generate, so_far, folders)?;
        for entry in field(settings, "components").items() {
            self.component(level, entry, so_far, folders)?;
        }
        transform::run_fields(cx, so_far, settings)?;
        self.run_plugins(level, field(settings, "transformers"), Duty::Transform, so_far, folders)?;
        self.run_plugins(level, field(settings, "validators"), Duty::Validate, so_far, folders)?;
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
        let is_local_file = || files.kind(&paths::resolve(level.folder, text)) == Some(FileKind::File);
        let is_remote = paths::is_url(text) || paths::is_remote(text) && !is_local_file();
        let cx = self.context(level.folder);
        let path = if is_remote { cx.copy_of(text, entry, so_far) } else { cx.local(text, entry, so_far) };
        let Some(path) = path else { return Ok(()) };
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
        let inherits_namespace = base.status.inherits_namespace && !level.around.is_own;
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
        let (folder, namespace) = (kustomization.folder(), level.around.namespace);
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
            false => self.context(level.folder).local(entry.str(), entry, so_far),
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

    fn run_plugins(
        &self,
        level: &Level,
        list: Node,
        duty: Duty,
        so_far: &mut Accumulation,
        folders: &mut Folders,
    ) -> Outcome {
        if list.is_empty() {
            return Ok(());
        }
        let plugins = self.plugins(level, list, so_far, folders)?;
        run_plugins(self.context(level.folder), so_far, &plugins, duty)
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
