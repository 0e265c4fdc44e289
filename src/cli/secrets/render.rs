//! `ksp render`.

use std::process::ExitCode;

use serde_json::json;

use super::terminal::Terminal;
use crate::cli::Outcome;
use crate::cli::options::{CheckOptions, ReportOptions};
use crate::document::Document;
use crate::secrets::tree::{Opener, Tree};
use crate::yaml;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ksp render | kubectl apply --server-side -f -
  ksp render overlays/prod -o json | kubectl apply --server-side -f -
  helm template ./chart | ksp render - | kubectl apply --server-side -f -

The output holds the values. To see what would change without them, use `ksp diff`.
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
    pub(super) fn run(self, terminal: &Terminal) -> Outcome {
        let options = self.options.resolve()?;
        let threshold = self.report.fail_on(&options.config);
        let mut opener = Opener::new(terminal);
        let mut tree = Tree::load(options)?;
        tree.render(&mut opener, !self.no_check)?;
        terminal.advise_rekey(&opener);
        terminal.tell(&tree.report, self.report.format, self.options.use_color(&std::io::stderr()));
        let status = tree.report.status(threshold);
        if status == 0 {
            self.options.namespace.iter().for_each(|namespace| tree.put_into(namespace));
            terminal.print(self.output.write(&tree.in_order_of_applying())?.as_bytes())?;
        }
        Ok(ExitCode::from(status))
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
