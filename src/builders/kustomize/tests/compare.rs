//! Comparing our builds with kustomize's. `scripts/compare-kustomize` runs the ignored tests here.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::generate;
use crate::builders::kustomize::Kustomize;
use crate::builders::{Build, Extent};
use crate::document::{Document, Node};
use crate::files::KUSTOMIZATIONS;
use crate::process;

/// What kustomize printed: its objects, or its complaint.
type Answer = Result<String, String>;

/// Runs kustomize, unless `cache` has its answer for the folder's path.
fn ask(folder: &Path, cache: Option<&Path>) -> Answer {
    let kept = cache.map(|cache| cache.join(folder.strip_prefix("/").unwrap()));
    let read = |name: &str| std::fs::read_to_string(kept.as_ref()?.join(name)).ok();
    if let Some(answer) = read("@built").map(Ok).or_else(|| read("@failed").map(Err)) {
        return answer;
    }
    let mut command = Command::new("kustomize");
    command.args(["build", "--load-restrictor=LoadRestrictionsNone"]).arg(folder).env("GIT_ALLOW_PROTOCOL", "none");
    // Collecting garbage is a good part of a short run.
    command.env("GOGC", "800").env("GOMAXPROCS", "1");
    let output = process::run(&mut command, b"").unwrap();
    let (name, bytes) = if output.status.success() { ("@built", output.stdout) } else { ("@failed", output.stderr) };
    let text = String::from_utf8_lossy(&bytes).into_owned();
    if let Some(kept) = kept {
        std::fs::create_dir_all(&kept).unwrap();
        std::fs::write(kept.join(name), &text).unwrap();
    }
    if output.status.success() { Ok(text) } else { Err(text) }
}

/// The first place where two values differ.
fn difference(ours: Node, theirs: Node) -> Option<String> {
    let entries = ours.entries().chain(theirs.entries()).map(|(key, _)| (ours.get(key), theirs.get(key)));
    let mut pairs = entries.chain(ours.items().zip(theirs.items()));
    let here = || {
        format!(
            "at {}: ours {:.300}, theirs {:.300}",
            ours.path(),
            ours.to_json().to_string(),
            theirs.to_json().to_string()
        )
    };
    (!ours.same(theirs)).then(|| pairs.find_map(|(ours, theirs)| difference(ours, theirs)).unwrap_or_else(here))
}

fn disagreement(ours: &Build, theirs: &Answer) -> Option<String> {
    let theirs = match (ours.extent, theirs) {
        (Extent::Failed, Err(_)) => return None,
        (Extent::Failed, Ok(_)) => {
            let remark = &ours.remarks[0];
            return Some(format!("only we fail, at {}: {}", remark.place, remark.finding.message));
        }
        (_, Err(said)) => {
            return Some(format!(
                "only kustomize fails: {}",
                &said[said.ceil_char_boundary(said.len().saturating_sub(400))..]
            ));
        }
        (_, Ok(text)) => Document::parse(text).unwrap(),
    };
    if ours.objects.len() != theirs.len() {
        return Some(format!("we have {} objects, and kustomize has {}", ours.objects.len(), theirs.len()));
    }
    ours.objects.iter().zip(&theirs).find_map(|(ours, theirs)| {
        Some(format!("{} {} {}", theirs.kind(), theirs.name(), difference(ours.document.root(), theirs.root())?))
    })
}

#[derive(Default)]
pub(super) struct Tally {
    pub built: usize,
    pub failed: usize,
    /// Those that name a download, a chart or a plugin. kustomize is not run on them.
    pub skipped: usize,
    /// Those that are handed over, by the reason.
    pub handed_over: BTreeMap<String, Vec<PathBuf>>,
    pub differences: Vec<String>,
}

impl Tally {
    /// Compares every kustomization below `root`.
    pub fn add_tree(&mut self, root: &Path, cache: Option<&Path>) {
        let kustomize = Kustomize::new(Arc::default());
        let entries = walkdir::WalkDir::new(root).sort_by_file_name().into_iter().flatten();
        for file in entries.filter(|entry| KUSTOMIZATIONS.iter().any(|name| entry.file_name() == *name)) {
            self.add(&kustomize, file.path().parent().unwrap(), cache);
        }
    }

    pub fn add(&mut self, kustomize: &Kustomize, folder: &Path, cache: Option<&Path>) {
        let attempt = kustomize.attempt(folder, None);
        if kustomize.job(folder, None).is_err() {
            self.skipped += 1;
        } else if let Some(doubt) = attempt.doubt {
            self.handed_over.entry(doubt.message).or_default().push(folder.to_owned());
        } else if let Some(difference) = disagreement(&attempt.build, &ask(folder, cache)) {
            self.differences.push(format!("{}: {difference}", folder.display()));
        } else if attempt.build.extent == Extent::Failed {
            self.failed += 1;
        } else {
            self.built += 1;
        }
    }

    /// Writes the trees from `seed` on into `root`, and compares them until there have been `count` kustomizations.
    pub fn add_generated(&mut self, root: &Path, seed: u64, count: usize, cache: Option<&Path>) {
        for seed in seed.. {
            if self.built + self.failed + self.hand_overs() + self.differences.len() >= count {
                return;
            }
            // The name changes with the content, so that a cached answer is never one for another tree.
            let tree = generate::tree(seed);
            let digest = Sha256::digest(format!("{tree:?}"));
            let folder = root.join(format!("{seed}-{:02x}{:02x}{:02x}", digest[0], digest[1], digest[2]));
            for (name, text) in tree {
                std::fs::create_dir_all(folder.join(&name).parent().unwrap()).unwrap();
                std::fs::write(folder.join(name), text).unwrap();
            }
            // What includes a kustomization that fails can only fail too.
            let (kustomize, built) = (Kustomize::new(Arc::default()), self.built);
            for (name, needed) in [("base", 0), ("one", 1), ("other", 1), ("top", 3)] {
                if self.built - built >= needed {
                    self.add(&kustomize, &folder.join(name), cache);
                }
            }
        }
    }

    pub fn hand_overs(&self) -> usize {
        self.handed_over.values().map(Vec::len).sum()
    }

    /// Prints the counts, and fails if any build differs.
    pub fn conclude(&self) {
        for (reason, folders) in &self.handed_over {
            println!("{} handed over, such as {}: {reason}", folders.len(), folders[0].display());
        }
        let Tally { built, failed, skipped, differences, .. } = self;
        differences.iter().take(40).for_each(|difference| println!("{difference}"));
        let (handed_over, different) = (self.hand_overs(), differences.len());
        println!(
            "{built} built alike, {failed} failed alike, {handed_over} handed over, {skipped} skipped, {different} differ"
        );
        assert_eq!(different, 0);
    }
}

#[test]
#[ignore = "scripts/compare-kustomize runs it"]
fn a_folder_of_repositories() {
    let root = PathBuf::from(std::env::var_os("COMPARE_FOLDER").unwrap()).canonicalize().unwrap();
    let mut tally = Tally::default();
    tally.add_tree(&root, std::env::var_os("COMPARE_CACHE").as_deref().map(Path::new));
    tally.conclude();
}

#[test]
#[ignore = "scripts/compare-kustomize runs it"]
fn many_generated_kustomizations() {
    let number = |name: &str| std::env::var(name).unwrap().parse::<u64>().unwrap();
    let root = PathBuf::from(std::env::var_os("COMPARE_FOLDER").unwrap()).canonicalize().unwrap();
    let (mut tally, cache) = (Tally::default(), std::env::var_os("COMPARE_CACHE"));
    tally.add_generated(
        &root,
        number("COMPARE_SEED"),
        number("COMPARE_COUNT") as usize,
        cache.as_deref().map(Path::new),
    );
    tally.conclude();
}

#[test]
#[ignore = "scripts/compare-kustomize runs it"]
fn seeds_for_the_fuzzer() {
    let corpus = PathBuf::from(std::env::var_os("COMPARE_FOLDER").unwrap());
    for seed in 0..200 {
        std::fs::write(corpus.join(seed.to_string()), generate::joined(&generate::tree(seed))).unwrap();
    }
}

#[test]
fn a_few_generated_kustomizations_build_as_in_kustomize() {
    let version = process::run(Command::new("kustomize").arg("version"), b"");
    if !version.is_ok_and(|output| output.stdout.starts_with(b"v5.8.1")) {
        assert!(std::env::var_os("CI").is_none(), "kustomize 5.8.1 is not on PATH");
        // Written past the test harness's capture, which would hide it.
        return std::io::stderr().write_all(b"NOT RUN: the comparison needs kustomize 5.8.1 on PATH\n").unwrap();
    }
    let (mut tally, root) = (Tally::default(), tempfile::tempdir().unwrap());
    tally.add_generated(&root.path().canonicalize().unwrap(), 0, 150, None);
    tally.conclude();
    assert!(tally.built > 80 && tally.failed > 5);
}
