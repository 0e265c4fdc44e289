//! Building kustomizations: in process where the outcome is sure, and else with the user's own program.

use std::path::Path;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::accumulate::{Bases, MOST_INCLUSIONS, Run, too_many_inclusions};
use super::accumulation::Accumulation;
use super::fault::{Fault, Outcome, Stop, fail};
use super::kustomization::{self, Kustomization, Named};
use super::loader::{ByPath, Loader};
use super::objects::resource::{Id, Resource};
use super::program::{Answer, Job, Reach};
use super::rules::{BUILD, NO_MATCH, NOT_BUILT};
use super::steps::finish::finish;
use super::supplier::Supplier;
use crate::builders::build::{Build, Built, Extent, Role};
use crate::document::{Document, Node, Origin};
use crate::files::{Files, Ignored, Place, Source, from_here};

/// Builds kustomizations, from any number of threads. Each file is parsed once, and each base is built once.
pub(crate) struct Kustomize {
    loader: Loader,
    supplier: Option<Arc<dyn Supplier>>,
    bases: Bases,
    ignored: Ignored,
    /// The bases of the builds that go on where an ignored path is absent.
    spared_bases: Bases,
    /// For a folder, how many times its build brings in a file or a folder.
    sizes: ByPath<usize>,
}

/// What the build in process has come to.
pub(super) struct Attempt {
    pub build: Build,
    /// Why only the real program can tell the outcome. The build is then a guess.
    pub doubt: Option<Fault>,
    /// The first absent path that the build has gone on without, since git ignores it.
    ignored: Option<Fault>,
    /// Where a remark goes that has no place of its own.
    top: Place,
}

impl Kustomize {
    pub fn new(files: Arc<Files>) -> Kustomize {
        let (bases, ignored, spared_bases, sizes) = Default::default();
        Kustomize { loader: Loader::new(files), supplier: None, bases, ignored, spared_bases, sizes }
    }

    pub fn with_supplier(self, supplier: Arc<dyn Supplier>) -> Kustomize {
        Kustomize { supplier: Some(supplier), ..self }
    }

    /// Drops all that was made of a resource or a patch whose text has changed. No build may be running.
    pub fn forget(&self, path: &Path) {
        self.loader.forget(path);
        self.bases.retain(|_| false);
        self.spared_bases.retain(|_| false);
    }

    /// The kustomization in `folder`, which here and below is absolute and has no link in it.
    pub fn kustomization(&self, folder: &Path) -> Option<Arc<Kustomization>> {
        self.loader.kustomization(folder).filter(|kustomization| !kustomization.is_object())
    }

    /// What `kustomize build --load-restrictor LoadRestrictionsNone` gives for `folder`.
    pub fn build(&self, folder: &Path) -> Build {
        self.settle(self.attempt(folder, None), folder, None)
    }

    /// The same for a build that no sync runs on what git has. Whoever runs it can first make the files that git
    /// ignores, so one that is absent counts as a part that is not at hand.
    pub fn build_in_work_tree(&self, folder: &Path) -> Build {
        let build = self.build(folder);
        if build.extent != Extent::Failed {
            return build;
        }
        let spared = self.attempt_in(self.run().sparing(&self.ignored, &self.spared_bases), folder, None);
        match spared.ignored {
            _ if spared.doubt.is_none() => spared.build,
            None => build,
            Some(absent) => Build {
                left_out: spared.build.left_out + spared.build.objects.len(),
                ..Build::without_objects(vec![absent.remark(&NOT_BUILT, &self.loader.files, &spared.top)])
            },
        }
    }

    /// The same as [`Self::build`], as if `settings` were the folder's kustomization. Its nodes may have any origins.
    pub fn build_as(&self, folder: &Path, settings: &Document) -> Build {
        self.settle(self.attempt(folder, Some(settings.root())), folder, Some(settings.root()))
    }

    /// What the user's own `kustomize build` gives for `folder`. Its objects have origins where ours agree with them.
    #[cfg_attr(not(feature = "ksp"), expect(dead_code, reason = "only `ksp` renders"))]
    pub fn render(&self, folder: &Path) -> Build {
        self.hand_over(self.attempt(folder, None), folder, None, Reach::Confined)
    }

    fn settle(&self, attempt: Attempt, folder: &Path, composed: Option<Node>) -> Build {
        if attempt.doubt.is_some() { self.hand_over(attempt, folder, composed, Reach::Free) } else { attempt.build }
    }

    fn run(&self) -> Run<'_> {
        Run::new(&self.loader, self.supplier.as_deref(), &self.bases)
    }

    pub(super) fn attempt(&self, folder: &Path, composed: Option<Node>) -> Attempt {
        self.attempt_in(self.run(), folder, composed)
    }

    fn attempt_in(&self, run: Run, folder: &Path, composed: Option<Node>) -> Attempt {
        let (files, kustomization) = (&self.loader.files, self.loader.kustomization(folder));
        let own =
            composed.and_then(|settings| settings.stretch(false)).and_then(|(file, span)| files.place(file, span));
        let top = own.or_else(|| Some(Place::top_of(&kustomization.as_ref()?.source)));
        let top =
            top.unwrap_or_else(|| Place::top_of(&Arc::new(Source::new(from_here(folder), folder.into(), Vec::new()))));
        let mut so_far = Accumulation::default();
        let mut run_top = |settings: Node| {
            run.top(folder, settings, &mut so_far)?;
            finish(&mut so_far, settings)
        };
        let outcome = match (composed, &kustomization) {
            (Some(settings), _) => kustomization::check(settings).and_then(|()| {
                self.check_size(&kustomization::references(files, folder, settings), settings)?;
                run_top(settings)
            }),
            (None, Some(kustomization)) => kustomization.settings(files).and_then(|settings| {
                self.check_size(&kustomization.references, settings)?;
                run_top(settings)
            }),
            (None, None) => fail(None::<Origin>, "this folder has no kustomization", "add one"),
        };
        let doubt = match &outcome {
            Err(Stop { fault, is_sure: false }) => Some(Fault::clone(fault)),
            _ => so_far.status.doubt.clone(),
        };
        Attempt { build: self.collect(outcome, &so_far, &top), doubt, ignored: so_far.status.ignored, top }
    }

    /// Refuses a build that grows without bound before any of it is built.
    fn check_size(&self, references: &[Named], settings: Node) -> Outcome {
        if self.size_of(references, &mut Vec::new()) > MOST_INCLUSIONS {
            Err(too_many_inclusions(settings))
        } else {
            Ok(())
        }
    }

    fn size_of(&self, references: &[Named], way: &mut Vec<Arc<Kustomization>>) -> usize {
        let mut size = references.len();
        for folder in references.iter().filter(|named| named.role == Role::Folder).map(|named| &named.path) {
            let inner = self.sizes.get(folder).unwrap_or_else(|| {
                // A cycle, and nesting without end, are the build's to report.
                let is_new =
                    |next: &Arc<Kustomization>| way.len() < 200 && !way.iter().any(|known| Arc::ptr_eq(known, next));
                let Some(kustomization) = self.loader.kustomization(folder).filter(is_new) else { return 0 };
                way.push(kustomization.clone());
                let inner = self.size_of(&kustomization.references, way);
                way.pop();
                self.sizes.keep(folder, inner)
            });
            size = size.saturating_add(inner);
        }
        size
    }

    fn collect(&self, outcome: Outcome<Vec<Arc<Resource>>>, so_far: &Accumulation, top: &Place) -> Build {
        let (files, logs) = (&*self.loader.files, so_far.log.all());
        let mut build = Build { left_out: so_far.status.left_out, ..Build::default() };
        for log in &logs {
            build.matched.extend(log.matched.iter().filter_map(|&(file, span)| files.place(file, span)));
            build.failures.extend(log.failures.iter().cloned());
        }
        let resources = match outcome {
            Ok(resources) => resources,
            Err(stop) => {
                return Build { extent: Extent::Failed, remarks: vec![stop.fault.remark(&BUILD, files, top)], ..build };
            }
        };
        let mut seen = HashSet::default();
        for log in logs {
            let missing = log.missing.iter().map(|fault| (&NOT_BUILT, fault));
            let faults = missing.chain(log.warnings.iter().map(|(rule, fault)| (*rule, fault)));
            let faults = faults.filter(|(_, fault)| seen.insert((fault.at, &fault.message)));
            build
                .remarks
                .extend(faults.map(|(rule, fault)| fault.remark(rule, files, top)).chain(log.remarks.iter().cloned()));
            build.idle.extend(log.idle.iter().map(|fault| fault.remark(&NO_MATCH, files, top)));
        }
        let built = |resource: Arc<Resource>| {
            let place = resource.home.and_then(|(file, span)| files.place(file, span)).unwrap_or_else(|| top.clone());
            let mut files = resource.files.clone();
            files.sort_unstable();
            files.dedup();
            Built {
                document: resource.document.clone(),
                place,
                is_generated: resource.is_generated,
                files,
                has_placeholders: false,
            }
        };
        let extent = if so_far.status.is_partial { Extent::Partial } else { Extent::Whole };
        Build { objects: resources.into_iter().map(built).collect(), extent, ..build }
    }

    /// The build as a job for the real program, if that may be run on it.
    pub(super) fn job<'a>(&self, folder: &'a Path, composed: Option<Node<'a>>) -> Outcome<Job<'a>> {
        let job = Job::of(&self.run(), folder, composed)?;
        job.check_movable().map(|()| job)
    }

    fn hand_over(&self, attempt: Attempt, folder: &Path, composed: Option<Node>, reach: Reach) -> Build {
        let (Attempt { build: guess, doubt, top, .. }, files) = (attempt, &*self.loader.files);
        let has_failed = guess.extent == Extent::Failed;
        let left_out = guess.left_out + guess.objects.len();
        let stopped = |extent, rule, fault: Fault| Build {
            extent,
            left_out,
            remarks: vec![fault.remark(rule, files, &top)],
            matched: guess.matched.clone(),
            ..Build::default()
        };
        let not_built = |obstacle: Fault| match &doubt {
            None if has_failed => guess.clone(),
            None => stopped(
                Extent::Partial,
                &NOT_BUILT,
                Fault { message: format!("this kustomization is not built: {}", obstacle.message), ..obstacle },
            ),
            Some(doubt) => {
                let fault =
                    Fault::new(doubt.at, format!("only kustomize itself can build this, since {}", doubt.message));
                let fault = Fault { related: doubt.related.clone(), ..fault }
                    .related(obstacle.at, "this keeps it from being run");
                stopped(Extent::Partial, &NOT_BUILT, fault.help(format!("it was not run: {}", obstacle.message)))
            }
        };
        match self.job(folder, composed).map(|job| job.run(files, reach)) {
            Err(stop) => not_built(*stop.fault),
            Ok(Answer::NoProgram) => {
                not_built(Fault::new(None::<Origin>, "neither `kustomize` nor `kubectl` is on PATH"))
            }
            Ok(Answer::Broken(failure)) => {
                Build { failures: vec![failure.clone()], ..not_built(Fault::new(None::<Origin>, failure)) }
            }
            Ok(Answer::Failed(_)) if has_failed && doubt.is_none() => guess,
            Ok(Answer::Failed(said)) => {
                let fault = Fault::new(None::<Origin>, format!("kustomize cannot build this: {said}"));
                let failure = guess.remarks.first().filter(|_| has_failed);
                let cause = failure
                    .map(|remark| Fault::new((remark.place.source.id, remark.place.span), &remark.finding.message));
                let is_guess = cause.is_none();
                let fault = match cause.or(doubt.clone()) {
                    Some(cause) => Fault { at: cause.at, related: cause.related, ..fault }.help(format!(
                        "{} {}",
                        if is_guess { "it was asked since" } else { "the likely cause:" },
                        cause.message
                    )),
                    None => fault.help("run `kustomize build` to see more"),
                };
                stopped(Extent::Failed, &BUILD, fault)
            }
            Ok(Answer::Objects(documents)) => {
                let objects = with_origins(documents, &guess.objects, &top);
                let remarks = if has_failed || doubt.is_some() { Vec::new() } else { guess.remarks };
                // What seemed to match nothing may have matched there.
                let matched = guess.matched.into_iter().chain(guess.idle.into_iter().map(|idle| idle.place)).collect();
                Build { objects, remarks, matched, ..Build::default() }
            }
        }
    }
}

/// The real program's objects, each with the origins of ours that has its id.
fn with_origins(documents: Vec<Document>, ours: &[Built], top: &Place) -> Vec<Built> {
    let key = |document: &Document, is_generated: bool| {
        let Id { api_version, kind, name, namespace, .. } = Id::of(document);
        let name = name.rsplit_once('-').filter(|_| is_generated).map_or(&*name, |(unhashed, _)| unhashed).to_owned();
        (api_version, kind, namespace, name, is_generated)
    };
    let generated = ours.iter().filter(|built| built.is_generated).map(|built| (key(&built.document, true), built));
    let twins: HashMap<_, _> = ours.iter().map(|built| (key(&built.document, false), built)).chain(generated).collect();
    let built = |mut document: Document| {
        let Some(twin) = twins.get(&key(&document, false)).or_else(|| twins.get(&key(&document, true))) else {
            // Nothing tells whether a value of a Secret went into it.
            document.taint();
            return Built {
                document: Arc::new(document),
                place: top.clone(),
                is_generated: false,
                files: vec![top.source.id],
                has_placeholders: false,
            };
        };
        document.adopt_origins(document.root_id(), twin.document.root());
        if twin.document.is_tainted() {
            document.taint();
        }
        Built { document: Arc::new(document), ..Built::clone(twin) }
    };
    documents.into_iter().map(built).collect()
}
