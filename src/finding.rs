//! What a check says: rules, the findings that they make, and the verdict that those add up to.

use std::path::Path;
use std::sync::Arc;

use crate::document::{Document, FieldPath, Node};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The cluster admits the object, or it could not be judged.
    Warning,
    /// The cluster would refuse the object, or a secret would leak or not render.
    Error,
}

impl Severity {
    /// `error` or `warning`.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Warning => "warning",
            Severity::Error => "error",
        }
    }
}

/// What a rule's findings are unless the configuration says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Error,
    Warning,
    /// A warning that something could not be judged. The object counts as unchecked.
    Unchecked,
    /// Dropped unless the configuration turns the rule on.
    Off,
}

/// The step of a run at which a rule applies, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Stage {
    /// Turning a file into objects.
    Read,
    /// Building objects from files, as kustomize does.
    Build,
    /// Whether a Secret is stored safely and renders, which is settled before a cluster sees it.
    Secrets,
    /// Finding the API that serves the object.
    Discover,
    /// Reading the object into the shape of its kind.
    Decode,
    /// What the manner of applying makes of the object and the stored one.
    Merge,
    /// Mutating admission.
    Mutate,
    /// The object by itself. A rule that names no stage has this one.
    Validate,
    /// A custom resource against its CRD.
    Schema,
    /// The object against the stored one.
    Update,
    /// Validating admission: policies, Pod Security, limits and quotas.
    Admit,
    /// Objects against each other.
    AcrossFiles,
    /// Comments, levels and the baseline.
    Suppress,
}

/// One thing that can be wrong. Declare it with [`rules!`] beside the code that reports it.
#[derive(Debug)]
pub(crate) struct Rule {
    /// `family/name`. Users write it into files, so it never changes.
    pub id: &'static str,
    pub level: Level,
    pub stage: Stage,
    /// Markdown. The first sentence is the summary in lists.
    pub explanation: &'static str,
    /// What the examples are a part of.
    pub scaffold: &'static Scaffold,
    /// Gives this rule's finding. A line `# file: PATH` starts a further file, and files under `state/` are state.
    pub bad: &'static str,
    /// Gives no error, and no finding of this rule.
    pub good: &'static str,
}

impl Rule {
    /// Whether the same file may get this finding in one run and not in another, with other files or flags.
    pub fn depends_on_the_run(&self) -> bool {
        use Stage::{AcrossFiles, Admit, Discover, Merge, Mutate, Schema, Update};
        self.level == Level::Unchecked
            || matches!(self.stage, Discover | Merge | Mutate | Schema | Update | Admit | AcrossFiles)
    }

    /// The explanation without the space that a doc comment puts before each line.
    pub fn text(&self) -> String {
        self.explanation.lines().map(|line| line.strip_prefix(' ').unwrap_or(line)).collect::<Vec<_>>().join("\n")
    }

    /// The explanation's first sentence, on one line.
    pub fn summary(&self) -> String {
        let text = self.text().replace('\n', " ");
        text.find(". ").map_or(text.as_str(), |end| &text[..=end]).to_owned()
    }
}

/// The manifest around a rule's examples, so that those can be just the lines that matter.
#[derive(Debug)]
pub(crate) struct Scaffold {
    /// Completes "In ...", as in "a container". Empty when examples are whole files.
    pub place: &'static str,
    /// A manifest in which a line of blanks and `$` stands for the example, indented that far.
    #[cfg_attr(not(test), expect(dead_code, reason = "only the test that runs the examples fills it in"))]
    pub template: &'static str,
}

impl Scaffold {
    pub const FILE: Scaffold = Scaffold { place: "", template: "$\n" };
    pub const CONFIG_MAP_METADATA: Scaffold =
        Scaffold { place: "`metadata`", template: "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  $\n" };
    pub const CONTAINER: Scaffold = Scaffold {
        place: "a container",
        template: "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: web\n    image: nginx:1.27\n    $\n",
    };
    pub const POD_SPEC: Scaffold = Scaffold {
        place: "a pod's `spec`",
        template: "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n  - name: web\n    image: nginx:1.27\n  $\n",
    };
}

/// Declares a file's rules, and `RULES` as the list of them. The doc comment is the explanation that users read.
/// The id may be followed by a [`Stage`], as in `"api/removed" at Discover in ...`.
macro_rules! rules {
    (@stage) => { $crate::finding::Stage::Validate };
    (@stage $stage:ident) => { $crate::finding::Stage::$stage };
    ($(
        $(#[doc = $line:literal])+
        $name:ident = $level:ident $id:literal $(at $stage:ident)? in $scaffold:expr, bad: $bad:expr, good: $good:expr;
    )+) => {
        $(
            pub(crate) static $name: $crate::finding::Rule = $crate::finding::Rule {
                id: $id,
                level: $crate::finding::Level::$level,
                stage: $crate::finding::rules!(@stage $($stage)?),
                explanation: concat!($($line, "\n"),+),
                scaffold: &$scaffold,
                bad: $bad,
                good: $good,
            };
        )+
        pub(crate) static RULES: &[&$crate::finding::Rule] = &[$(&$name),+];
    };
}
pub(crate) use rules;

/// One thing that is wrong with an object. It holds a route, which the reporter turns into a line.
#[derive(Clone, Debug)]
pub struct Finding {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) path: FieldPath,
    /// Point at the key, not the value.
    pub(crate) on_key: bool,
    pub(crate) message: String,
    /// A few words under the place that is pointed at.
    pub(crate) label: Option<String>,
    pub(crate) help: Option<String>,
    /// Other fields of the object that take part, each with its label.
    pub(crate) related: Vec<(FieldPath, String)>,
    /// Fields of other objects that take part.
    pub(crate) elsewhere: Vec<Elsewhere>,
    /// The values that the field may have, where the rule knows them all.
    pub(crate) choices: Box<[String]>,
    pub(crate) fix: Option<Box<Fix>>,
    /// How many like faults it stands for, such as the plain values of one Secret. A baseline counts each.
    pub(crate) count: u32,
}

/// A change of the finding's field that would mend it. It is only a proposal until the result has been judged.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub edit: Edit,
    /// There is exactly one right answer, and this is it.
    pub is_safe: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Edit {
    /// Makes a string of a number or a boolean, with its text as written.
    Quote,
    /// Makes a number or a boolean of a string.
    Unquote,
    /// Gives the field this string.
    Set(String),
    /// Gives the field this name.
    Rename(String),
    /// Puts the field into the map at this path.
    Move(FieldPath),
    /// Removes the field, and the others that a server writes.
    RemoveServerFields,
    /// Takes this rule out of the `# ksplint: ignore` comment that the finding is about.
    RemoveIgnore(&'static str),
}

/// A field of an object that the cluster holds, such as the CRD or the policy behind a finding.
#[derive(Clone, Debug)]
pub(crate) struct Elsewhere {
    /// The path that the object was given to the cluster with. It is empty if there was none.
    pub origin: Arc<Path>,
    pub document: Arc<Document>,
    pub path: FieldPath,
    /// It names the object, so that it makes sense without the place.
    pub label: String,
}

impl Finding {
    #[cold]
    pub(crate) fn new(rule: &'static Rule, path: FieldPath, message: impl Into<String>) -> Finding {
        let severity = if rule.level == Level::Error { Severity::Error } else { Severity::Warning };
        let (message, related, elsewhere) = (message.into(), Vec::new(), Vec::new());
        let (label, help, choices, fix) = Default::default();
        Finding {
            rule,
            severity,
            path,
            on_key: false,
            message,
            label,
            help,
            related,
            elsewhere,
            choices,
            fix,
            count: 1,
        }
    }

    /// A finding on a file or an object as a whole.
    pub(crate) fn whole(rule: &'static Rule, message: impl Into<String>, help: impl Into<String>) -> Finding {
        Finding { help: Some(help.into()), ..Finding::new(rule, FieldPath::default(), message) }
    }

    /// The id of the rule, such as `pod/port-range`.
    pub fn rule(&self) -> &'static str {
        self.rule.id
    }

    /// Whether the finding refuses the object.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Whether the finding says that something could not be judged.
    pub fn is_unchecked(&self) -> bool {
        self.rule.level == Level::Unchecked
    }

    /// The field that the finding is about.
    pub fn field(&self) -> &FieldPath {
        &self.path
    }

    /// What is wrong. It never holds a Secret's value.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to do about it.
    pub fn advice(&self) -> Option<&str> {
        self.help.as_deref()
    }

    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Every field that takes part.
    pub(crate) fn places(&self) -> impl Iterator<Item = &FieldPath> {
        std::iter::once(&self.path).chain(self.related.iter().map(|(path, _)| path))
    }

    pub(crate) fn help(&mut self, help: impl Into<String>) -> &mut Finding {
        self.help = Some(help.into());
        self
    }

    pub(crate) fn label(&mut self, label: impl Into<String>) -> &mut Finding {
        self.label = Some(label.into());
        self
    }

    pub(crate) fn related(&mut self, node: Node<'_>, label: impl Into<String>) -> &mut Finding {
        self.related.push((node.path(), label.into()));
        self
    }

    pub(crate) fn elsewhere(&mut self, field: Elsewhere) -> &mut Finding {
        self.elsewhere.push(field);
        self
    }

    /// Lists the allowed values, from which `--fix` guesses and an editor completes.
    pub(crate) fn choices(&mut self, values: &[impl AsRef<str>]) -> &mut Finding {
        self.choices = values.iter().map(|value| value.as_ref().to_owned()).collect();
        self
    }

    pub(crate) fn safe_fix(&mut self, edit: Edit) -> &mut Finding {
        self.fix = Some(Box::new(Fix { edit, is_safe: true }));
        self
    }

    pub(crate) fn unsafe_fix(&mut self, edit: Edit) -> &mut Finding {
        self.fix = Some(Box::new(Fix { edit, is_safe: false }));
        self
    }

    pub(crate) fn on_key(&mut self) -> &mut Finding {
        self.on_key = true;
        self
    }

    /// Raises a rule's warning to an error, where the cluster surely refuses this occurrence.
    pub(crate) fn error(&mut self) -> &mut Finding {
        self.severity = Severity::Error;
        self
    }

    /// Lowers a rule's error to a warning, where the cluster admits this occurrence.
    pub(crate) fn warning(&mut self) -> &mut Finding {
        self.severity = Severity::Warning;
        self
    }
}

/// The answer to one request.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    pub(crate) findings: Vec<Finding>,
}

impl Verdict {
    /// Everything that was found, errors and warnings.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// Whether the cluster would refuse the object.
    pub fn is_denied(&self) -> bool {
        self.findings.iter().any(Finding::is_error)
    }

    /// Whether the object, or a part of it, could not be judged.
    pub fn is_unchecked(&self) -> bool {
        self.findings.iter().any(Finding::is_unchecked)
    }
}
