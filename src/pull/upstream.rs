//! `ksplint pull` from top to bottom: charts and bases, their CRDs, the projects' CRDs, the catalog, writing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::index::{Project, projects};
use super::journal::{Journal, Summary};
use super::pins::Pins;
use super::store::{self, Haul};
use super::{catalog, fetch, project};
use crate::check::{Options, Usage, Workspace};
use crate::cluster::GroupKind;
use crate::files::Files;
use crate::pulled::{CRDS_FOLDER, Cache, LOCK_FILE, Lock, SlimCrd, Source, Sources};
use crate::report::count;

/// A base may name a base, and a chart a dependency. No real tree goes deeper.
const MOST_ROUNDS: usize = 10;

/// The tree as it builds with all that could be fetched.
struct Built {
    workspace: Workspace,
    usage: Usage,
    /// The whole repository was asked for, so what it no longer needs can go.
    is_whole: bool,
    store: PathBuf,
    /// The lock as it was.
    locked: Lock,
    /// Each source that a build asks for, with its copy.
    asked: BTreeMap<Source, Option<PathBuf>>,
}

/// One run. A source that fails keeps what an earlier pull got of it.
struct Pull<'a> {
    journal: &'a Journal,
    haul: Haul,
    /// The ids of the sources that have failed.
    failed: BTreeSet<String>,
}

pub(crate) fn pull_upstream(options: &Options, journal: &Journal) -> Result<Summary, String> {
    let mut pull = Pull { journal, haul: Haul::default(), failed: BTreeSet::new() };
    let built = pull.fetch_sources(options)?;
    let (crds_folder, root) = (built.store.join(CRDS_FOLDER), built.store.parent().unwrap_or(&built.store));
    let sources = built.asked.keys().collect();
    let pins = Pins { tree: built.workspace.tree(), root, sources, objects: &built.usage.objects };
    built.usage.failures.iter().for_each(|failure| journal.fail(failure.clone()));

    pull.take_built_crds(&built, &pins);
    pull.haul.keep_stored(&crds_folder, |provenance| pull.failed.contains(&provenance.source))?;
    pull.ask_projects(&built, &projects(&options.config), &pins);
    pull.haul.keep_stored(&crds_folder, |provenance| pull.failed.contains(&provenance.source))?;
    pull.ask_catalog(&built);
    pull.keep_the_rest(&built, &crds_folder)?;

    let haul = pull.haul;
    let mut changes = haul.changes(&crds_folder)?;
    let lock_file = built.store.join(LOCK_FILE);
    if !haul.lock.is_empty() || !built.asked.is_empty() || lock_file.exists() {
        changes.written.insert(lock_file, store::json_file(&haul.lock)?);
    }
    let written = store::write(changes, &built.store)?;
    Ok(journal.summary(summary(&built, &haul, &written)))
}

impl Pull<'_> {
    /// Builds the tree and fetches what it asked for, until it asks for nothing new.
    fn fetch_sources(&mut self, options: &Options) -> Result<Built, String> {
        let mut tried = BTreeSet::new();
        for _ in 0..MOST_ROUNDS {
            let built = build(options, self.haul.lock.clone())?;
            let new: Vec<&Source> = built.asked.keys().filter(|&source| tried.insert(source.clone())).collect();
            if new.is_empty() {
                return Ok(built);
            }
            if options
                .paths
                .iter()
                .any(|path| path.as_os_str() == "-" || path.exists() && !path.is_dir() && !path.is_file())
            {
                return Err("the tree is read again with its charts and bases, and a pipe cannot be; use a file".into());
            }
            let cache = Cache::of_user().ok_or("there is no folder for the cache; set KSP_CACHE_DIR or HOME")?;
            let pins = self.journal.each(&new, ToString::to_string, |it| fetch::fetch(it, &cache, &built.locked));
            let lock_before = self.haul.lock.clone();
            for (source, pin) in new.into_iter().zip(pins) {
                if pin.is_none() {
                    self.failed.insert(source.id());
                }
                if let Some(pin) = pin.or_else(|| built.locked.pin(source).cloned()) {
                    self.haul.lock.insert(source, pin);
                }
            }
            if self.haul.lock == lock_before {
                return Ok(built);
            }
        }
        Err(format!("charts and bases name further ones more than {MOST_ROUNDS} levels deep"))
    }

    /// The CRDs that pulled charts and bases install. Those of the tree's own files are read where they lie.
    fn take_built_crds(&mut self, built: &Built, pins: &Pins) {
        for (source, copy) in &built.asked {
            let Some((copy, pin)) = copy.as_ref().zip(self.haul.lock.pin(source)) else { continue };
            let provenance = pins.provenance(source, pin);
            let its_own = built.usage.crds.iter().filter(|(from, _)| from.starts_with(copy));
            its_own.filter_map(|(_, crd)| SlimCrd::of(crd)).for_each(|crd| self.haul.add(crd, provenance.clone()));
        }
    }

    fn ask_projects(&mut self, built: &Built, projects: &[Project], pins: &Pins) {
        let mut by_owner: BTreeMap<usize, Vec<GroupKind>> = BTreeMap::new();
        for kind in lacking(built, &self.haul) {
            if let Some(owner) = projects.iter().position(|project| project.owns(&kind)) {
                by_owner.entry(owner).or_default().push(kind);
            }
        }
        let jobs: Vec<_> = by_owner.into_iter().map(|(owner, kinds)| (&projects[owner], kinds)).collect();
        let id = |(project, _): &(&Project, _)| project::source_of(project, "").id();
        let hauls = self.journal.each(&jobs, id, |(it, kinds)| project::pull_project(it, kinds, pins, &built.locked));
        for (job, haul) in jobs.iter().zip(hauls) {
            self.take(haul, id(job));
        }
    }

    fn ask_catalog(&mut self, built: &Built) {
        let (kinds, id) = (lacking(built, &self.haul), catalog::source().id());
        if !kinds.is_empty() {
            let haul = self.journal.each(&[kinds], |_| id.clone(), |kinds| catalog::pull_catalog(kinds)).remove(0);
            self.take(haul, id);
        }
    }

    /// What earlier pulls have stored goes only when the whole tree has been built and no longer needs it.
    fn keep_the_rest(&mut self, built: &Built, crds_folder: &Path) -> Result<(), String> {
        if built.is_whole && !self.journal.has_failures() {
            return Ok(());
        }
        let renewed: BTreeSet<String> = self.haul.crds.values().flatten().map(|(it, _)| it.source.clone()).collect();
        let mut earlier = Haul::default();
        earlier.keep_stored(crds_folder, |_| true)?;
        // Other paths may need another release of a kind that has been pulled now.
        earlier.crds.retain(|kind, _| !built.is_whole || !self.haul.has(kind));
        self.haul.append(earlier);
        self.haul
            .lock
            .fill_from(&built.locked, |id| !built.is_whole || self.failed.contains(id) || !renewed.contains(id));
        Ok(())
    }

    /// What an earlier step has found is nearer to the cluster's, and stays.
    fn take(&mut self, haul: Option<Haul>, id: String) {
        match haul {
            Some(mut haul) => {
                haul.crds.retain(|kind, _| !self.haul.has(kind));
                self.haul.append(haul);
            }
            None => drop(self.failed.insert(id)),
        }
    }
}

fn build(options: &Options, lock: Lock) -> Result<Built, String> {
    let sources = Sources::with_lock(lock);
    let with_sources = Options { sources: Some(sources.clone()), ..options.clone() };
    let (workspace, selection) = Workspace::open(with_sources, Files::default()).map_err(|error| error.to_string())?;
    let (store, usage) = (options.config.store_folder(&workspace.tree().root), workspace.usage(&selection));
    let is_whole = selection.folders().iter().any(|folder| store.parent().is_some_and(|root| root.starts_with(folder)));
    Ok(Built { locked: Lock::read(&store)?, asked: sources.asked(), workspace, usage, is_whole, store })
}

fn lacking(built: &Built, haul: &Haul) -> Vec<GroupKind> {
    built.usage.lacking.iter().filter(|kind| !haul.has(kind)).cloned().collect()
}

fn summary(built: &Built, haul: &Haul, written: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let lacking: Vec<String> = lacking(built, haul).iter().map(ToString::to_string).collect();
    if !lacking.is_empty() {
        lines.push(format!("No CRD was found for {}", lacking.join(", ")));
        lines.push(
            "  help: run `ksplint pull --cluster`, or name their repository under `crd-sources` in .ksp.yaml".into(),
        );
    }
    let copies = built.asked.values().flatten().count();
    let (crds, sources) = (count(haul.crds.len(), "CRD"), built.asked.len());
    lines.push(format!("{crds}, and {copies} of {sources} charts and bases; {written}"));
    lines
}
