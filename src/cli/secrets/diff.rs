//! `ksp diff`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::Value as Json;

use super::terminal::Terminal;
use crate::check::Options;
use crate::cli::Outcome;
use crate::cli::options::CheckOptions;
use crate::client::Live;
use crate::document::{decode_base64, encode_base64};
use crate::report::{self, count, printable};
use crate::sealed::message::is_ciphertext;
use crate::secrets::diff::{Baseline, Difference};
use crate::secrets::names::{full_name_of, title};
use crate::secrets::patch::{Change, Part};
use crate::secrets::tree::{Opener, Tree};
use crate::secrets::{Failure, Observer};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ksp diff prod/                         # against the current context's cluster
  ksp diff --since origin/main           # offline, against a git revision
  ksp diff db.yaml --format merge-patch --show-values \\
    | kubectl patch secret db --type merge --patch-file /dev/stdin

Exit status: 0 without differences, 1 with some, 2 if they could not be found.")]
#[command(mut_arg("state", |arg| arg.help("Compare with the Secrets in these files, and not with the cluster (repeatable)")))]
#[command(mut_arg("since", |arg| arg.help("Compare with this git revision, and not with the cluster")))]
#[command(mut_arg("kubernetes_version", |arg| arg.hide(true)), mut_arg("unknown_kinds", |arg| arg.hide(true)))]
#[command(mut_arg("allow_placeholders", |arg| arg.hide(true)))]
pub(in crate::cli) struct Diff {
    #[command(flatten)]
    options: CheckOptions,
    /// How to print the differences
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Print the values themselves
    #[arg(long)]
    show_values: bool,
    /// Compare only this Secret
    #[arg(long, value_name = "[NAMESPACE/]NAME")]
    secret: Option<String>,
    /// The kubeconfig file [default: as for kubectl]
    #[arg(long, value_name = "FILE", conflicts_with_all = ["state", "since"])]
    kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context [default: its current one]
    #[arg(long, value_name = "NAME", conflicts_with_all = ["state", "since"])]
    context: Option<String>,
    /// Who applies server-side, and so whose keys an apply removes
    #[arg(long, value_name = "NAME", default_value = "kubectl")]
    field_manager: String,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    /// A line for each key
    Text,
    /// One Secret's change, for `kubectl patch --type json`
    JsonPatch,
    /// One Secret's change, for `kubectl patch --type merge`
    MergePatch,
}

impl Diff {
    pub(super) fn run(self, terminal: &Terminal) -> Outcome {
        if self.format != Format::Text && !self.show_values {
            return Err("a patch holds the values, so it needs --show-values".into());
        }
        // The `state` of .ksp.yaml is for checks. It must not quietly stand in for the cluster.
        let options = Options { state: self.options.state.clone(), ..self.options.resolve()? };
        let (namespace, mut opener) = (options.namespace.clone(), Opener::new(terminal));
        let mut tree = Tree::load(options)?;
        terminal.tell(&tree.report, report::Format::Pretty, self.options.use_color(&std::io::stderr()));
        let secrets = tree.keep_secrets(self.secret.as_deref())?;
        let baseline = if !self.options.state.is_empty() {
            Baseline::State
        } else if self.options.since.is_some() {
            Baseline::Revision
        } else {
            Baseline::Live(&Live::connect(self.kubeconfig.clone(), self.context.as_deref(), namespace)?)
        };
        let differences = tree.diff(baseline, &self.field_manager, &mut opener)?;
        terminal.advise_rekey(&opener);
        terminal.print(self.write(&differences, terminal)?.as_bytes())?;
        terminal.note(&format!("{} of {} would change", differences.len(), count(secrets, "Secret")));
        Ok(ExitCode::from(u8::from(!differences.is_empty())))
    }

    fn write(&self, differences: &[Difference], terminal: &Terminal) -> Result<String, Failure> {
        let patch = match (self.format, differences) {
            (Format::Text, _) => return Ok(differences.iter().map(|each| text(each, self.show_values)).collect()),
            (Format::JsonPatch, []) => Json::Array(Vec::new()),
            (Format::MergePatch, []) => Json::Object(Default::default()),
            (_, [new]) if new.is_new || new.predecessor.is_some() => {
                return Err(format!("{} does not exist yet, so no patch applies; apply it", title(new.secret)).into());
            }
            (Format::JsonPatch, [one]) => one.patch.json_patch(),
            (Format::MergePatch, [one]) => one.patch.merge_patch(),
            (_, several) => {
                let names = several.iter().map(|each| full_name_of(each.secret)).collect::<Vec<_>>().join(", ");
                return Err(format!("a patch is for one Secret, so pick one with --secret: {names}").into());
            }
        };
        differences.iter().for_each(|one| terminal.note(&format!("the patch is for {}", title(one.secret))));
        Ok(format!("{patch}\n"))
    }
}

fn text(
    Difference { secret, file, is_new, predecessor, has_plain_copy, patch }: &Difference,
    show_values: bool,
) -> String {
    let remark = match predecessor {
        Some(name) => format!(" takes the place of {name}"),
        None if *is_new => " is new".into(),
        None => String::new(),
    };
    let mut lines = vec![format!("Secret {} ({}){remark}", full_name_of(secret), file.display())];
    // A new Secret's type is no change.
    let changes = patch.changes.iter().filter(|change| !is_new || change.part != Part::Top);
    lines.extend(changes.map(|change| line(change, show_values)));
    lines.extend(patch.foreign.iter().map(|key| format!("    {key} stays: apply did not put it there")));
    lines.extend(has_plain_copy.then(|| "    the last-applied annotation holds a plaintext copy".to_owned()));
    lines.iter().flat_map(|line| [printable(line), "\n".into()]).collect()
}

fn line(change: &Change, show_values: bool) -> String {
    let sign = match (&change.old, &change.new) {
        (None, _) => '+',
        (_, None) => '-',
        _ => '~',
    };
    let kind = match change.part {
        Part::Top => "field ",
        Part::Labels => "label ",
        Part::Annotations => "annotation ",
        Part::Data => "",
    };
    let mut line = format!("  {sign} {kind}{}", change.key);
    let [old, new] = [&change.old, &change.new].map(|value| value.as_ref().map(|value| content(change.part, value)));
    if show_values || change.part == Part::Top {
        let shown: Vec<String> = old.iter().chain(&new).map(|content| shown(content)).collect();
        write!(line, ": {}", shown.join(" -> ")).ok();
    }
    if change.part == Part::Data
        && old.is_some_and(|old| is_ciphertext(&old))
        && !new.is_some_and(|new| is_ciphertext(&new))
    {
        line.push_str(" (the cluster holds ciphertext here: it was applied without `ksp render`)");
    }
    line
}

fn content(part: Part, value: &Json) -> Vec<u8> {
    match value.as_str() {
        Some(text) if part == Part::Data => decode_base64(text).unwrap_or_default(),
        Some(text) => text.into(),
        None => value.to_string().into(),
    }
}

fn shown(content: &[u8]) -> String {
    str::from_utf8(content).map_or_else(|_| format!("base64 {}", encode_base64(content)), |text| format!("{text:?}"))
}
