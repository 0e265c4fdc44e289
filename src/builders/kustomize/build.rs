//! Running the user's kustomize, never with plugins and never where it would reach the network.

use std::io::ErrorKind;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use super::{Closure, Role};
use crate::document::{Document, Span};
use crate::files::{Source, classify, from_here};
use crate::yaml;

/// What kustomize says when it would need a flag that runs other programs.
const NEEDS_PLUGINS: [&str; 5] =
    ["--enable-helm", "plugins disabled", "unable to find plugin", "unable to load exec plugin", "--enable-exec"];
/// Complaints that go on with names of objects and nothing of their content.
const NAMES_ONLY: [&str; 6] = [
    "may not add resource with an already registered id",
    "no matches for Id",
    "no resource matches strategic merge patch",
    "failed to find unique target for patch",
    "cycle detected",
    "unable to find one of",
];

/// Why there is no build, and the place to show for it.
pub(crate) struct Failure {
    pub trouble: Trouble,
    pub source: Arc<Source>,
    pub span: Span,
}

pub(crate) enum Trouble {
    Remote,
    NoProgram,
    NeedsPlugins,
    /// A Component is only ever a part of a build.
    UnusedComponent,
    /// What went wrong, free of secrets.
    Failed(String),
}

/// Builds a kustomization. Unless `is_confined`, files may lie outside their kustomization's folder, as Flux allows.
pub(crate) fn build(closure: &Closure, is_confined: bool) -> Result<Vec<Document>, Failure> {
    let top = closure.top();
    let at_top = |trouble| Failure { trouble, source: top.source.clone(), span: Span::default() };
    if let Some((kustomization, span)) = closure.kustomizations().iter().find_map(|each| Some((each, each.remote?))) {
        return Err(Failure { trouble: Trouble::Remote, source: kustomization.source.clone(), span });
    }
    if top.is_component() {
        return Err(at_top(Trouble::UnusedComponent));
    }
    let run = |program: &str, verb: &str| {
        let mut command = Command::new(program);
        command.arg(verb).arg(top.folder()).args((!is_confined).then_some("--load-restrictor=LoadRestrictionsNone"));
        // Should a remote base have slipped past us, git refuses to fetch it.
        command.env("GIT_ALLOW_PROTOCOL", "none").stdin(Stdio::null()).output()
    };
    let output = run("kustomize", "build")
        .or_else(|error| if error.kind() == ErrorKind::NotFound { run("kubectl", "kustomize") } else { Err(error) });
    match output {
        Err(error) if error.kind() == ErrorKind::NotFound => Err(at_top(Trouble::NoProgram)),
        Err(error) => Err(at_top(Trouble::Failed(format!("kustomize could not be run: {error}")))),
        Ok(Output { status, stdout, .. }) if status.success() => match yaml::read(stdout) {
            Ok(file) => Ok(classify::objects(file.documents.into_iter().map(|parsed| parsed.document))),
            Err(error) => Err(at_top(Trouble::Failed(format!("kubectl could not read the result: {}", error.message)))),
        },
        Ok(Output { stderr, .. }) => {
            let said = String::from_utf8_lossy(&stderr);
            let said: Vec<&str> = said.lines().filter(|line| !line.starts_with("# Warning")).collect();
            let said = said.join(" ");
            if NEEDS_PLUGINS.iter().any(|phrase| said.contains(phrase)) {
                return Err(at_top(Trouble::NeedsPlugins));
            }
            Err(find_cause(closure).unwrap_or_else(|| at_top(Trouble::Failed(retell(&said, closure)))))
        }
    }
}

/// The two commonest causes, which we can point at where kustomize cannot: a missing file, and broken YAML.
fn find_cause(closure: &Closure) -> Option<Failure> {
    for kustomization in closure.kustomizations() {
        if let Some(missing) = kustomization.references.iter().find(|reference| !reference.path.exists()) {
            // In a generator, what was meant as a literal may stand where a path should.
            let what = if missing.role == Role::Data {
                "a file that it names here".into()
            } else {
                from_here(&missing.path).display().to_string()
            };
            let trouble = Trouble::Failed(format!("{what} does not exist"));
            return Some(Failure { trouble, source: kustomization.source.clone(), span: missing.span });
        }
    }
    closure.files().filter(|(_, role)| *role != Role::Data).find_map(|(path, _)| {
        let source = Source::read_found(path)?;
        let error = yaml::split(&source.text).into_iter().find_map(|piece| piece.parse(&source.text).err())?;
        Some(Failure {
            trouble: Trouble::Failed(error.message.into()),
            source: Arc::new(source),
            span: Span::new(error.offset, error.offset),
        })
    })
}

/// kustomize quotes what it cannot read. Where that could be a secret, only its harmless complaints are passed on.
fn retell(said: &str, closure: &Closure) -> String {
    const LONGEST: usize = 400;
    let is_secret = |text: &str| {
        ["secretGenerator", "stringData"].iter().any(|word| text.contains(word)) || yaml::mentions_secret_kind(text)
    };
    let has_secrets =
        closure.files().filter_map(|(path, _)| Source::read_found(path)).any(|source| is_secret(&source.text));
    let gist = match NAMES_ONLY.iter().filter_map(|phrase| said.find(phrase)).min() {
        Some(start) => &said[start..],
        None if has_secrets => return "kustomize's own message is left out, since it may quote a Secret".into(),
        None => said.trim_start_matches("Error: ").trim_start_matches("error: "),
    };
    // The root cause comes last, after a clause for each level of inclusion.
    let here = std::env::current_dir().unwrap_or_default().join("");
    let gist = gist.replace(&*here.to_string_lossy(), "");
    let start = gist.ceil_char_boundary(gist.len().saturating_sub(LONGEST));
    format!("{}{}", if start > 0 { "…" } else { "" }, gist[start..].trim())
}
