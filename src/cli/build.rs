//! `ksplint build`.

use std::process::ExitCode;

use super::options::CheckOptions;
use super::output::{Outcome, complain, print};
use super::progress::with_progress;
use crate::check::Workspace;
use crate::files::Files;
use crate::report::{masked, printable};
use crate::yaml;

#[derive(clap::Args)]
#[command(mut_arg("paths", |arg| arg.num_args(1).required(true).default_value(None).action(clap::ArgAction::Set)))]
#[command(mut_arg("since", |arg| arg.hide(true)), mut_arg("unknown_kinds", |arg| arg.hide(true)))]
#[command(mut_arg("allow_placeholders", |arg| arg.hide(true)), mut_arg("server_side", |arg| arg.hide(true)))]
#[command(after_help = "\
A folder that is built gives its own objects: as Flux or Argo CD deploys it, or else as kustomize or helm builds it.
Any other path gives its plain objects, and its share of each build that uses it.

Exit status: 0, or 2 and no objects if some are missing.")]
pub(super) struct Build {
    #[command(flatten)]
    options: CheckOptions,
    /// Print what kustomize alone gives for a kustomization, without what Flux or Argo CD adds
    #[arg(long)]
    kustomize_only: bool,
}

impl Build {
    pub fn run(&self) -> Outcome {
        let options = self.options.resolve()?;
        let judged = with_progress(options.progress.clone(), || {
            Workspace::open(options, Files::default())
                .map(|(it, selection)| it.judged_objects(&selection, self.kustomize_only))
        })?;
        if !judged.is_whole {
            let stderr = &mut std::io::stderr();
            judged.report.write_findings(self.options.use_color(stderr), stderr)?;
            judged.report.failures.iter().for_each(|failure| complain("ksplint", &printable(failure)));
            return Err("not all objects could be built, so none is printed".into());
        }
        let documents: Vec<String> = judged.objects.iter().map(|object| yaml::emit(masked(object).root())).collect();
        print(|out| out.write_all(documents.join("---\n").as_bytes()))?;
        Ok(ExitCode::SUCCESS)
    }
}
