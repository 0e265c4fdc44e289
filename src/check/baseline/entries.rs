//! What a baseline holds. Nothing in it is a line number, a message or a value.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::builders::BuildName;
use crate::files::{Source, from_here, real_path, relative_to};
use crate::finding::Severity;
use crate::report::Diagnostic;

/// A subject without faults is a namesake of one that has some. It is listed so that it is never taken for that one
/// after a rename.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Baseline {
    pub subjects: BTreeMap<Subject, BTreeMap<Fault, Allowance>>,
}

/// The object that findings are about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Subject {
    pub home: Home,
    /// Such as `Deployment.apps shop/web`. Empty for a file or a build as a whole.
    pub object: String,
}

/// The file that an object lies in, or the build that makes it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Home {
    /// Of the file or the build's folder, counted from the folder that holds `.ksp/`.
    pub path: String,
    /// Empty for a file.
    pub build: String,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Fault {
    pub rule: String,
    pub field: String,
}

/// How many findings of a fault are known, and how grave they were.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Allowance {
    pub severity: Severity,
    pub count: usize,
}

impl Home {
    const STDIN: &str = "-";

    pub fn of_file(source: &Source, root: &Path) -> Home {
        let path = if source.is_stdin() { Home::STDIN.into() } else { relative(&source.origin, root) };
        Home { path, build: String::new() }
    }

    pub fn of_build(name: &BuildName, root: &Path) -> Home {
        // A name may have a path from the current folder in it, and a check may start anywhere.
        const IN_OVERLAY: &str = " in overlay ";
        let build = match name.name.split_once(IN_OVERLAY) {
            Some((release, overlay)) => {
                format!("{} {release}{IN_OVERLAY}{}", name.noun, relative(&real_path(Path::new(overlay)), root))
            }
            None if from_here(&name.folder) == Path::new(&name.name) => name.noun.to_owned(),
            None => name.without_cluster(),
        };
        Home { path: relative(&name.folder, root), build }
    }

    pub fn is_build(&self) -> bool {
        !self.build.is_empty()
    }

    pub fn is_stdin(&self) -> bool {
        self.path == Home::STDIN
    }

    /// Both parts as one path, whose words tell how alike two homes are.
    pub fn as_path(&self) -> PathBuf {
        Path::new(&self.path).join(&self.build)
    }
}

fn relative(path: &Path, root: &Path) -> String {
    relative_to(path, root).to_string_lossy().into_owned()
}

impl Subject {
    /// `diagnostic` is of at most one build.
    pub fn of(diagnostic: &Diagnostic, root: &Path) -> Subject {
        let home = match diagnostic.builds.first() {
            Some(build) => Home::of_build(build, root),
            None => Home::of_file(&diagnostic.place.source, root),
        };
        Subject { home, object: diagnostic.object.as_ref().map(|object| object.lasting_name()).unwrap_or_default() }
    }
}

impl fmt::Display for Subject {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.object.as_str() {
            "" => formatter.write_str(&self.home.path),
            object => write!(formatter, "{object} in {}", self.home.path),
        }
    }
}

impl Fault {
    pub fn of(diagnostic: &Diagnostic) -> Fault {
        // What has no kind may be the rest of a Secret's value, and even its keys secret.
        let has_kind = diagnostic.object.as_ref().is_none_or(|object| !object.kind().is_empty());
        let field = if has_kind { diagnostic.lasting_path() } else { String::new() };
        Fault { rule: diagnostic.finding.rule().into(), field: field.trim_start_matches('.').into() }
    }
}

impl Allowance {
    /// The least that allows for both.
    pub fn widened(self, other: Allowance) -> Allowance {
        Allowance { severity: self.severity.max(other.severity), count: self.count.max(other.count) }
    }

    pub fn narrowed(self, other: Allowance) -> Allowance {
        Allowance { severity: self.severity.min(other.severity), count: self.count.min(other.count) }
    }
}

impl Baseline {
    pub fn of(diagnostics: &[Diagnostic], root: &Path) -> Baseline {
        let mut baseline = Baseline::default();
        for diagnostic in diagnostics.iter().filter(|each| !each.is_notice()) {
            let (faults, severity) =
                (baseline.subjects.entry(Subject::of(diagnostic, root)).or_default(), diagnostic.finding.severity);
            let allowance = faults.entry(Fault::of(diagnostic)).or_insert(Allowance { severity, count: 0 });
            *allowance = Allowance {
                severity: allowance.severity.max(severity),
                count: allowance.count + diagnostic.finding.count as usize,
            };
        }
        baseline
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Subject, &Fault, Allowance)> {
        self.subjects.iter().flat_map(|(subject, faults)| faults.iter().map(move |(fault, it)| (subject, fault, *it)))
    }

    pub fn get(&self, subject: &Subject, fault: &Fault) -> Option<Allowance> {
        self.subjects.get(subject)?.get(fault).copied()
    }

    pub fn add(&mut self, subject: Subject, fault: Fault, allowance: Allowance) {
        let known = self.subjects.entry(subject).or_default().entry(fault).or_insert(allowance);
        *known = known.widened(allowance);
    }

    /// The same, with each subject of `moves` in its new home.
    pub fn moved(&self, moves: &BTreeMap<Subject, Home>) -> Baseline {
        let in_new_home = |subject: &Subject| Subject {
            home: moves.get(subject).unwrap_or(&subject.home).clone(),
            object: subject.object.clone(),
        };
        Baseline {
            subjects: self.subjects.iter().map(|(subject, faults)| (in_new_home(subject), faults.clone())).collect(),
        }
    }
}
