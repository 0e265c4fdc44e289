//! `ksp render`.

use std::process::ExitCode;

use serde_json::json;

use super::terminal::{fail_on, note, print};
use super::tree::{Opener, Tree};
use crate::cli::Outcome;
use crate::cli::options::{CheckOptions, ReportOptions};
use crate::document::Document;
use crate::finding::Severity;
use crate::rules::secret::is_sealed;
use crate::sources::Skip;
use crate::yaml;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ksp render | kubectl apply --server-side -f -
  ksp render overlays/prod | kubectl diff --server-side -f -
  helm template ./chart | ksp render - -o json

Findings go to standard error. On any failure, standard output stays empty.")]
pub(in crate::cli) struct Render {
    #[command(flatten)]
    options: CheckOptions,
    /// How to print the objects
    #[arg(short, long, value_enum, default_value = "yaml")]
    output: Output,
    /// Do not judge the decrypted objects
    #[arg(long)]
    no_check: bool,
    #[command(flatten)]
    report: ReportOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Output {
    /// A document for each object
    Yaml,
    /// One List, which kubectl refuses as a whole if it arrives cut short
    Json,
}

impl Render {
    pub fn run(self) -> Outcome {
        let options = self.options.resolve()?;
        let (threshold, mut opener) = (self.report.fail_on(&options.config), Opener::new(&options.config));
        let mut tree = Tree::load(options)?;
        // With objects missing, nobody is asked for a passphrase in vain.
        if tree.report.count(Severity::Error) == 0 {
            if tree.objects.is_empty() {
                return Err("found no Kubernetes object to render".into());
            }
            tree.refuse_sops()?;
            tree.refuse_repeats()?;
            decrypt(&mut tree, &mut opener);
            opener.finish()?;
            if self.no_check {
                tree.refuse_unmarked()?;
            } else {
                tree.session.judge(&tree.objects, &mut tree.report);
            }
        }
        tree.tell(self.report.format, self.options.use_color(&std::io::stderr()));
        fail_on(std::mem::take(&mut tree.report.failures))?;
        if let status @ 1.. = tree.report.status(threshold) {
            return Ok(ExitCode::from(status));
        }
        if let Some(files) = tree.report.skipped.get(&Skip::Template) {
            note(format!("warning: left out {files} templated files; pipe `helm template` into `ksp render -`"));
        }
        let mut objects: Vec<&Document> = tree.objects.iter().map(|object| &object.document).collect();
        objects.sort_by_key(|object| turn(object));
        print(self.output.write(&objects)?.as_bytes())?;
        Ok(ExitCode::SUCCESS)
    }
}

fn decrypt(tree: &mut Tree, opener: &mut Opener) {
    let sealed = tree.objects.iter_mut().filter(|object| object.document.is_secret() && is_sealed(&object.document));
    let sealed: Vec<_> = sealed.collect();
    let total = sealed.len();
    for (index, object) in sealed.into_iter().enumerate() {
        opener.progress.start("decrypting Secret", index, total);
        if let Some(opened) = opener.open(object, &object.document, "") {
            object.document = opened;
        }
    }
}

/// kubectl applies in the order given, and the other objects cannot be made before these.
fn turn(object: &Document) -> u8 {
    match (object.group(), object.kind()) {
        ("", "Namespace") => 0,
        ("apiextensions.k8s.io", "CustomResourceDefinition") => 1,
        _ => 2,
    }
}

impl Output {
    fn write(self, objects: &[&Document]) -> serde_json::Result<String> {
        let roots = objects.iter().map(|object| object.root());
        Ok(match self {
            Output::Yaml => roots.map(yaml::emit).collect::<Vec<_>>().join("---\n"),
            Output::Json => {
                let list = json!({"apiVersion": "v1", "kind": "List", "items": roots.collect::<Vec<_>>()});
                serde_json::to_string_pretty(&list)? + "\n"
            }
        })
    }
}
