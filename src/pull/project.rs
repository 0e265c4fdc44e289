//! Taking CRDs from the project that owns their group: from the release that the tree pins, or else one that fits it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use globset::GlobSet;

use super::fetch::check_against_lock;
use super::git::Remote;
use super::index::{Marks, Project};
use super::pins::Pins;
use super::releases::{api_age, is_within, releases};
use super::store::Haul;
use crate::check::is_contestable;
use crate::cluster::{Cluster, GroupKind};
use crate::document::Document;
use crate::files::classify;
use crate::finding::{Finding, Stage};
use crate::pulled::{Basis, Lock, Pin, Provenance, SlimCrd, Source, SourceKind};
use crate::request::Request;
use crate::yaml;

/// How many minor releases back to look for one that takes an object which the newest refuses.
const STEPS_BACK: [usize; 3] = [1, 3, 6];

/// The project's CRDs at one reference.
struct Release {
    source: Source,
    pin: Pin,
    crds: BTreeMap<GroupKind, SlimCrd>,
}

struct Reader<'a> {
    project: &'a Project,
    remote: Remote,
    paths: GlobSet,
    locked: &'a Lock,
    known: BTreeMap<String, Rc<Release>>,
}

pub(super) fn source_of(project: &Project, reference: &str) -> Source {
    Source::new(SourceKind::Crds, &project.source.repository, reference)
}

/// The CRDs of `kinds`, and the project's others of the same groups.
pub(super) fn pull_project(project: &Project, kinds: &[GroupKind], pins: &Pins, locked: &Lock) -> Result<Haul, String> {
    let (remote, paths) = (Remote::open(&project.source.repository)?, globs(&project.source.paths, kinds)?);
    let names = match project.marks {
        Marks::Tags => remote.tags.clone(),
        Marks::Branches => remote.branches.clone(),
        Marks::Nothing => BTreeSet::new(),
    };
    let mut all = releases(names.iter().map(String::as_str), &project.source.tag_prefix);
    let mut reader = Reader { project, remote, paths, locked, known: BTreeMap::new() };
    let mut haul = Haul::default();
    let is_in_used_group = |kind: &GroupKind| kinds.iter().any(|used| used.group == kind.group);

    if let Some(reference) = &project.source.reference {
        let release = reader.read(reference)?;
        if release.crds.is_empty() {
            return Err("its paths hold no CRD of its groups".into());
        }
        release.add_to(&mut haul, &release.provenance(Basis::Pinned), is_in_used_group);
        return Ok(haul);
    }
    for (written, word) in pins.of_project(project) {
        let range = written.strip_prefix(&project.source.tag_prefix).unwrap_or(&written);
        let Some((version, name)) = all.iter().find(|(version, _)| is_within(version, range)) else { continue };
        let release = reader.read(name)?;
        let basis = if range.trim_start_matches('v') == version.to_string() { Basis::Pinned } else { Basis::Guessed };
        let pinned_in = pins.files_with(&written, &word);
        release.add_to(
            &mut haul,
            &Provenance { pinned_in, pinned_as: written, ..release.provenance(basis) },
            is_in_used_group,
        );
    }

    let unpinned: Vec<&GroupKind> = kinds.iter().filter(|kind| !haul.has(kind)).collect();
    if unpinned.is_empty() {
        return Ok(haul);
    }
    all.dedup_by_key(|(version, _)| (version.major, version.minor));
    let minors: Vec<&str> = all.iter().map(|&(_, name)| name).collect();
    let newest = reader.read(minors.first().unwrap_or(&"HEAD"))?;
    let has_pinned = !haul.crds.is_empty();
    let is_wanted = |kind: &GroupKind| if has_pinned { unpinned.contains(&kind) } else { is_in_used_group(kind) };
    newest.add_to(&mut haul, &newest.provenance(Basis::Guessed), is_wanted);
    for object in pins.objects.iter().filter(|object| unpinned.contains(&&GroupKind::of(object))) {
        reader.find_fitting(object, &minors, &mut haul);
        let stored = haul.crds.get_mut(&GroupKind::of(object)).map(Vec::as_mut_slice).unwrap_or_default();
        if stored.iter().all(|(_, crd)| refusals(crd, object).iter().any(is_contestable)) {
            stored.iter_mut().for_each(|(provenance, _)| provenance.basis = Basis::Contested);
        }
    }
    Ok(haul)
}

impl Reader<'_> {
    fn read(&mut self, reference: &str) -> Result<Rc<Release>, String> {
        if let Some(known) = self.known.get(reference) {
            return Ok(known.clone());
        }
        let (source, commit) = (source_of(self.project, reference), self.remote.fetch(reference, true)?);
        let pin = Pin { version: commit.tag.clone(), digest: commit.id.clone() };
        check_against_lock(&source, &pin, self.locked)?;
        let is_wanted = |path: &str| crate::files::has_manifest_extension(path.as_ref()) && self.paths.is_match(path);
        let mut crds: BTreeMap<GroupKind, SlimCrd> = BTreeMap::new();
        for file in self.remote.files(&commit, is_wanted)?.into_iter().filter(|file| !file.is_link) {
            let text = Arc::new(without_template_lines(&yaml::decode(&file.bytes).text));
            let objects = classify::objects(yaml::documents(&text));
            for crd in objects.iter().filter_map(SlimCrd::of).filter(|crd| self.project.owns(&crd.kind)) {
                // OpenShift has one for each set of features, and the largest has the fields of them all.
                if crds.get(&crd.kind).is_none_or(|other| other.spec.to_string().len() < crd.spec.to_string().len()) {
                    crds.insert(crd.kind.clone(), crd);
                }
            }
        }
        Ok(self.known.entry(reference.into()).or_insert(Rc::new(Release { source, pin, crds })).clone())
    }

    /// The position of the newest release that has `kind`. A project may have dropped it long ago, and its earliest
    /// releases lack it too, so the steps back double until one has it.
    fn last_with(&mut self, kind: &GroupKind, minors: &[&str]) -> Option<usize> {
        let mut lacks = |name: &&str| !self.read(name).is_ok_and(|release| release.crds.contains_key(kind));
        let steps = std::iter::successors(Some(0), |step| Some(1.max(step * 2)));
        let found = steps.take_while(|&step| step < minors.len()).find(|&step| !lacks(&minors[step]))?;
        Some(found / 2 + minors[found / 2..found].partition_point(lacks))
    }

    /// An object that is in the tree has most likely been deployed. So if the newest release refuses it and another
    /// takes it, the cluster may well have that one. A release that cannot be read is just not a candidate.
    fn find_fitting(&mut self, object: &Document, minors: &[&str], haul: &mut Haul) {
        let (kind, version) = (GroupKind::of(object), object.api_version().rsplit('/').next().unwrap_or_default());
        let refusals_so_far = |haul: &Haul| haul.of(&kind).map(|crd| refusals(crd, object)).min_by_key(Vec::len);
        if refusals_so_far(haul).is_some_and(|refusals| refusals.is_empty()) {
            return;
        }
        let last = self.last_with(&kind, minors).unwrap_or(0);
        let minors = &minors[last..];
        let mut has_dropped_version = |name: &&str| {
            let is_later = |other: &str| api_age(other) > api_age(version);
            self.read(name).is_ok_and(|release| release.crds.get(&kind).is_some_and(|crd| served(crd).all(is_later)))
        };
        let start = match minors.first().is_some_and(&mut has_dropped_version) {
            true => minors.partition_point(has_dropped_version),
            false => 0,
        };
        let first = if start + last == 0 { Some(&"HEAD") } else { minors.get(start) };
        for name in first.into_iter().chain(STEPS_BACK.iter().filter_map(|steps| minors.get(start + steps))) {
            let Ok(release) = self.read(name) else { continue };
            let Some(crd) = release.crds.get(&kind).filter(|crd| served(crd).any(|it| it == version)) else { continue };
            let is_first_to_serve = !haul.of(&kind).flat_map(served).any(|it| it == version);
            let is_taken = refusals(crd, object).is_empty();
            // A release that leaves a part of the schema open would excuse any typo there.
            let knows_fields = || refusals_so_far(haul).iter().flatten().all(|refusal| has_field_of(crd, refusal));
            if is_first_to_serve || is_taken && knows_fields() {
                release.add_to(haul, &release.provenance(Basis::Guessed), |other| *other == kind);
                if is_taken {
                    return;
                }
            }
        }
    }
}

impl Release {
    fn provenance(&self, basis: Basis) -> Provenance {
        let release = if self.pin.version.is_empty() { &self.source.version } else { &self.pin.version }.clone();
        Provenance { basis, source: self.source.id(), release, pinned_as: String::new(), pinned_in: Vec::new() }
    }

    fn add_to(&self, haul: &mut Haul, provenance: &Provenance, is_wanted: impl Fn(&GroupKind) -> bool) {
        for crd in self.crds.values().filter(|crd| is_wanted(&crd.kind)) {
            haul.add(crd.clone(), provenance.clone());
            haul.lock.insert(&self.source, self.pin.clone());
        }
    }
}

fn served(crd: &SlimCrd) -> impl Iterator<Item = &str> {
    let versions = crd.spec["versions"].as_array().into_iter().flatten();
    versions.filter(|version| version["served"] == true).filter_map(|version| version["name"].as_str())
}

fn refusals(crd: &SlimCrd, object: &Document) -> Vec<Finding> {
    let cluster = Cluster::new(crate::Version::NEWEST, [crd.document(None)]);
    let request = Request { allow_placeholders: true, ..Request::create(object) };
    let mut findings = crate::admission::admit(&request, &cluster).findings;
    findings.retain(|it| it.is_error() && matches!(it.rule.stage, Stage::Discover | Stage::Decode | Stage::Schema));
    findings
}

fn has_field_of(crd: &SlimCrd, refusal: &Finding) -> bool {
    let field = refusal.path.segments().iter().rev().find_map(|segment| segment.key());
    field.is_none_or(|field| crd.spec.to_string().contains(&format!("{field:?}:")))
}

/// A path names a file or a folder.
fn globs(paths: &[String], kinds: &[GroupKind]) -> Result<GlobSet, String> {
    let for_groups =
        paths.iter().flat_map(|path| kinds.iter().map(|it| path.replace("{group}", &globset::escape(&it.group))));
    let paths: BTreeSet<String> = for_groups.collect();
    let mut set = GlobSet::builder();
    for path in paths.iter().map(|path| path.trim_start_matches("./").trim_matches('/')) {
        let patterns =
            if ["", "."].contains(&path) { vec!["**".into()] } else { vec![path.into(), format!("{path}/**")] };
        for pattern in patterns {
            let glob = globset::GlobBuilder::new(&pattern).literal_separator(true).build();
            set.add(glob.map_err(|error| error.to_string())?);
        }
    }
    set.build().map_err(|error| error.to_string())
}

/// Some projects keep their CRDs as a chart's templates, in which only the metadata and a condition are templated.
fn without_template_lines(text: &str) -> String {
    let is_template = |line: &str| line.contains("{{") && line.len() - line.trim_start().len() <= 4;
    text.split_inclusive('\n').filter(|line| !is_template(line)).collect()
}
