//! `ksp diff`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::Value as Json;

use super::live::Live;
use super::terminal::{count, note, print, printable};
use super::tree::{Opener, Tree, title};
use super::{Failure, full_name, is_named};
use crate::check::{Object, Options};
use crate::cli::Outcome;
use crate::cli::options::CheckOptions;
use crate::document::{Document, decode_base64, quoted};
use crate::finding::Severity;
use crate::rules::secret::{LAST_APPLIED, is_ciphertext};
use crate::secrets::patch::{Change, Owner, Part, Patch};
use crate::sources::classify;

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

/// A Secret that an apply would change.
struct Difference<'a> {
    object: &'a Object,
    is_new: bool,
    patch: Patch,
}

impl Diff {
    pub fn run(self) -> Outcome {
        if self.format != Format::Text && !self.show_values {
            return Err("a patch holds the values, so it needs --show-values".into());
        }
        // The `state` of .ksp.yaml is for checks. It must not quietly stand in for the cluster.
        let options = Options { state: self.options.state.clone(), ..self.options.resolve()? };
        let is_offline = !options.state.is_empty() || options.since.is_some();
        let (namespace, mut opener) = (options.namespace.clone(), Opener::new(&options.config));
        let tree = self.secrets(options)?;
        let live = if is_offline {
            None
        } else {
            tree.refuse_repeats()?;
            Some(Live::connect(self.kubeconfig.clone(), self.context.as_deref(), namespace)?)
        };
        let mut differences = Vec::new();
        for (index, object) in tree.objects.iter().enumerate() {
            opener.progress.start("comparing Secret", index, tree.objects.len());
            let stored = match &live {
                Some(live) => live.secret(&object.document)?,
                None => tree.session.previous(object).cloned(),
            };
            differences.extend(self.compare(object, stored, &mut opener)?);
        }
        opener.finish()?;
        print(self.write(&differences)?.as_bytes())?;
        note(format!("{} of {} would change", differences.len(), count(tree.objects.len(), "Secret")));
        Ok(ExitCode::from(u8::from(!differences.is_empty())))
    }

    /// The tree with only the Secrets that are to be compared.
    fn secrets(&self, options: Options) -> Result<Tree, Failure> {
        let mut tree = Tree::load(options)?;
        tree.tell(crate::report::Format::Pretty, self.options.use_color(&std::io::stderr()));
        if tree.report.count(Severity::Error) > 0 {
            return Err("not every object could be read, so nothing was compared".into());
        }
        let is_meant = |secret: &Document| {
            self.secret
                .as_ref()
                .is_none_or(|name| is_named(name, secret.namespace().unwrap_or_default(), secret.name()))
        };
        tree.objects.retain(|object| object.document.is_secret() && is_meant(&object.document));
        if tree.objects.is_empty() {
            let name = self.secret.as_ref().map(|name| format!(" {}", quoted(name))).unwrap_or_default();
            return Err(format!("found no Secret{name} to compare").into());
        }
        tree.refuse_sops()?;
        tree.refuse_unmarked()?;
        Ok(tree)
    }

    fn compare<'a>(
        &self,
        object: &'a Object,
        stored: Option<Document>,
        opener: &mut Opener,
    ) -> Result<Option<Difference<'a>>, Failure> {
        let (stored, owner) = match stored {
            // The cluster's values are taken as they are. If they are ciphertext, that is what pods get.
            Some(stored) if is_from_a_server(&stored) && !self.is_against_git() => {
                (Some(stored), Owner::Manager(&self.field_manager))
            }
            // No key is needed for a Secret that nobody has touched.
            Some(stored) if stored.root().same(object.document.root()) => return Ok(None),
            Some(stored) if classify::is_sops(&stored) => {
                return Err(
                    format!("the earlier {} is encrypted with sops, which ksp cannot read", title(&stored)).into()
                );
            }
            Some(stored) => (opener.open(object, &stored, " as it was before").or(Some(stored)), Owner::Everything),
            None => (None, Owner::Everything),
        };
        let opened = opener.open(object, &object.document, "");
        let wanted = opened.as_ref().unwrap_or(&object.document);
        refuse_malformed(object, wanted)?;
        let patch = Patch::between(stored.as_ref(), wanted, owner);
        if !patch.foreign.is_empty() && !stored.iter().any(names_owners) {
            let advice = "so none is shown as removed; dump it with `kubectl get --show-managed-fields`";
            note(format!("warning: the stored {} does not say whose its keys are, {advice}", title(wanted)));
        }
        let is_new = stored.is_none();
        Ok((is_new || !patch.changes.is_empty()).then_some(Difference { object, is_new, patch }))
    }

    fn is_against_git(&self) -> bool {
        self.options.since.is_some() && self.options.state.is_empty()
    }

    fn write(&self, differences: &[Difference]) -> Result<String, Failure> {
        let patch = match (self.format, differences) {
            (Format::Text, _) => return Ok(differences.iter().map(|each| each.text(self.show_values)).collect()),
            (Format::JsonPatch, []) => Json::Array(Vec::new()),
            (Format::MergePatch, []) => Json::Object(Default::default()),
            (_, [new]) if new.is_new => {
                return Err(format!(
                    "{} does not exist yet, so no patch applies; apply it",
                    title(&new.object.document)
                )
                .into());
            }
            (Format::JsonPatch, [one]) => one.patch.json_patch(),
            (Format::MergePatch, [one]) => one.patch.merge_patch(),
            (_, several) => {
                let names = several.iter().map(Difference::name).collect::<Vec<_>>().join(", ");
                return Err(format!("a patch is for one Secret, so pick one with --secret: {names}").into());
            }
        };
        differences.iter().for_each(|one| note(format!("the patch is for {}", title(&one.object.document))));
        Ok(format!("{patch}\n"))
    }
}

/// Whether this is an object as a cluster holds it, and not a manifest.
fn is_from_a_server(secret: &Document) -> bool {
    let metadata = secret.root().get("metadata");
    ["uid", "resourceVersion", "creationTimestamp"].iter().any(|field| metadata.get(field).is_set())
        || names_owners(secret)
}

fn names_owners(secret: &Document) -> bool {
    let metadata = secret.root().get("metadata");
    metadata.get("managedFields").is_set() || metadata.get("annotations").get(LAST_APPLIED).is_set()
}

/// The server would refuse such a value, and a patch must not guess at it.
fn refuse_malformed(object: &Object, secret: &Document) -> Result<(), Failure> {
    let is_malformed = |value: crate::Node| match value.as_str() {
        Some(text) => value.parent().is_some_and(|section| section.key() == "data") && decode_base64(text).is_none(),
        None => true,
    };
    let Some((key, _)) = crate::rules::secret::values(secret.root()).find(|(_, value)| is_malformed(*value)) else {
        return Ok(());
    };
    let place = super::tree::place(object, Some(key));
    Err(format!("{place}: {}: the value of {} is not valid; `ksplint check` says why", title(secret), quoted(key))
        .into())
}

impl Difference<'_> {
    fn name(&self) -> String {
        full_name(self.object.document.namespace().unwrap_or_default(), self.object.document.name())
    }

    fn text(&self, show_values: bool) -> String {
        let is_new = if self.is_new { " is new" } else { "" };
        let mut lines = vec![format!("Secret {} ({}){is_new}", self.name(), self.object.source.name.display())];
        // A new Secret's type is no change.
        let changes = self.patch.changes.iter().filter(|change| !self.is_new || change.part != Part::Top);
        lines.extend(changes.map(|change| line(change, show_values)));
        lines.extend(self.patch.foreign.iter().map(|key| format!("    {key} stays: apply did not put it there")));
        lines.iter().flat_map(|line| [printable(line), "\n".into()]).collect()
    }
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
    str::from_utf8(content)
        .map_or_else(|_| format!("base64 {}", crate::document::encode_base64(content)), |text| format!("{text:?}"))
}
