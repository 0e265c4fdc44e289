//! A `fission spec` folder: the checks across its files that `fission spec validate` makes, and so `apply` too.
//!
//! Follows `FissionResources.Validate` in Fission's `pkg/fission-cli/cmd/spec`.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::parts::{archives, executor};
use super::scaffolds::FOLDER;
pub(crate) use super::sent::as_sent;
use super::{cli, sent};
use crate::cluster::Cluster;
use crate::document::{Document, Node, quoted};
use crate::finding::{Finding, rules};
use crate::request::Request;
use crate::rules::kit::Context;

rules! {
    /// In a `fission spec` folder, a reference leads nowhere. A trigger's Function, a Function's Package and an
    /// `archive://` must be in the folder. Namespaces are compared as written, so an empty one is not `default`. It
    /// is a warning where they may turn out the same, and for a missing Environment, which may be in the cluster.
    REFERENCE = Error "fission/spec-reference" at AcrossFiles in FOLDER,
    bad: "kind: TimeTrigger\nmetadata: {name: daily}\nspec: {cron: '@daily', functionref: {type: name, name: helo}}",
    good: "kind: TimeTrigger\nmetadata: {name: daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}";

    /// In a `fission spec` folder, no Package uses an ArchiveUploadSpec. A Package that no Function uses is a warning.
    UNUSED = Error "fission/spec-unused" at AcrossFiles in FOLDER,
    bad: "kind: ArchiveUploadSpec\nname: sources\ninclude: ['*.js']",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}}";

    /// A `fission spec` folder has two objects of one kind, namespace and name, or two HTTPTriggers for one route.
    DUPLICATE = Error "fission/spec-duplicate" at AcrossFiles in FOLDER,
    bad: "kind: Environment\nmetadata: {name: node}\nspec: {version: 3, runtime: {image: node}}",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}}";

    /// `fission spec apply` passes over this: a field that it does not know, or a kind that it does not apply.
    /// CanaryConfig is such a kind.
    IGNORED = Warning "fission/spec-ignored" in FOLDER,
    bad: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}, pool: 5}",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}, poolsize: 5}";
}

/// Whether the document is for the CLI alone, and never reaches a cluster.
pub(crate) fn is_local(document: &Document) -> bool {
    matches!(document.kind(), "DeploymentConfig" | "ArchiveUploadSpec")
}

/// A kind, a namespace as written, and a name.
type Identity<'a> = (&'a str, &'a str, &'a str);

/// The findings about a whole folder, each with the index of its document.
pub(crate) fn check_folder(documents: &[&Document]) -> Vec<(usize, Finding)> {
    let decoded: Vec<_> = documents.iter().map(|document| sent::decoded(document)).collect();
    let objects = || {
        decoded.iter().zip(documents).map(|(decoded, original)| decoded.as_ref().map_or(*original, |it| &it.document))
    };
    let mut folder = Folder {
        defined: objects().map(identity).collect(),
        used: objects().flat_map(references).map(|(target, _)| target).collect(),
        seen: HashSet::new(),
        routes: HashMap::new(),
    };
    let (cluster, mut findings) = (Cluster::default(), Vec::new());
    for (index, object) in objects().enumerate() {
        let request = Request::create(object);
        let mut cx = Context::new(&request, &cluster);
        if decoded[index].is_some() || is_local(object) {
            folder.check(&mut cx, object);
        } else {
            cx.report(
                &IGNORED,
                object.root().get("kind"),
                format!("`fission spec apply` skips a {}", quoted(object.kind())),
            )
            .help("move it out of the spec folder, and apply it with kubectl");
        }
        for path in decoded[index].iter().flat_map(|decoded| &decoded.dropped) {
            let message = format!("`fission spec apply` does not know `{path}`, and drops it");
            cx.findings
                .push_mut(Finding::new(&IGNORED, path.clone(), message))
                .on_key()
                .help("correct its name, or remove it");
        }
        findings.extend(cx.findings.into_iter().map(|finding| (index, finding)));
    }
    findings
}

fn name_of(document: &Document) -> Node<'_> {
    document.root().dig(if is_local(document) { "name" } else { "metadata.name" })
}

fn identity(document: &Document) -> Identity<'_> {
    (document.kind(), document.namespace().unwrap_or_default(), name_of(document).str())
}

/// What an object refers to, and where it does.
fn references(object: &Document) -> Vec<(Identity<'_>, Node<'_>)> {
    let spec = object.root().get("spec");
    let function = spec.get("functionref");
    match object.kind() {
        "Function" if executor(spec).str() == "container" => Vec::new(),
        "Function" => [("Package", spec.dig("package.packageref")), ("Environment", spec.get("environment"))]
            .map(|(kind, to)| ((kind, to.get("namespace").str(), to.get("name").str()), to.get("name")))
            .into(),
        "Package" => (archives(spec).into_iter().map(|archive| archive.get("url")))
            .filter_map(|url| Some((("ArchiveUploadSpec", "", url.str().strip_prefix("archive://")?), url)))
            .collect(),
        _ if function.get("type").str() == "name" && object.kind().ends_with("Trigger") => {
            vec![(("Function", identity(object).1, function.get("name").str()), function.get("name"))]
        }
        _ => Vec::new(),
    }
}

struct Folder<'a> {
    defined: HashSet<Identity<'a>>,
    used: HashSet<Identity<'a>>,
    seen: HashSet<Identity<'a>>,
    /// The first trigger for each namespace, host, URL, prefix and set of methods.
    routes: HashMap<([&'a str; 4], BTreeSet<&'a str>), &'a str>,
}

impl<'a> Folder<'a> {
    fn check(&mut self, cx: &mut Context, object: &'a Document) {
        let (name, spec, own @ (kind, namespace, _)) = (name_of(object), object.root().get("spec"), identity(object));
        let is_repeat = !is_local(object) && !self.seen.insert(own);
        if is_repeat {
            cx.report(&DUPLICATE, name, format!("this folder has the {kind} {} twice", name.shown()))
                .help("rename or remove one");
        }
        match kind {
            _ if self.used.contains(&own) => {}
            "ArchiveUploadSpec" => {
                cx.report(&UNUSED, name, format!("no Package uses the archive {}", name.shown()))
                    .help("remove it, or name it in a Package's `url` after `archive://`");
            }
            "Package" => {
                cx.report(&UNUSED, name, format!("no Function in this folder uses the Package {}", name.shown()))
                    .warning()
                    .help("remove it, or name it in a Function's `packageref`");
            }
            _ => {}
        }
        references(object).into_iter().for_each(|(target, at)| self.reference(cx, namespace, target, at));
        if !is_local(object) {
            cli::check(cx, object);
        }
        if kind == "HTTPTrigger" && !is_repeat {
            self.route(cx, own, spec);
        }
    }

    fn reference(&self, cx: &mut Context, own_namespace: &str, target @ (kind, namespace, name): Identity, at: Node) {
        let shown = |namespace: &str| if namespace.is_empty() { "no namespace".into() } else { quoted(namespace) };
        if kind == "Package" && namespace != own_namespace {
            let message =
                format!("this Function has {} and its Package reference {}", shown(own_namespace), shown(namespace));
            cx.report(&REFERENCE, at.parent().unwrap_or(at), message)
                .help("write the same namespace in both, or none in both");
        } else if !self.defined.contains(&target) {
            let elsewhere = self.defined.iter().filter(|other| (other.0, other.2) == (kind, name)).min();
            let help = match elsewhere {
                Some(other) => format!("the one here has {}, and this asks for {}", shown(other.1), shown(namespace)),
                None => "add it, or correct the name".into(),
            };
            let finding = cx.report(&REFERENCE, at, format!("this folder has no {kind} {}", quoted(name))).help(help);
            // An object without a namespace gets the current one, which may be the very one that is asked for.
            if kind == "Environment" || elsewhere.is_some_and(|other| other.1.is_empty() || namespace.is_empty()) {
                finding.warning();
            }
        }
    }

    fn route(&mut self, cx: &mut Context, (_, namespace, name): Identity<'a>, spec: Node<'a>) {
        let [host, url, prefix, method] = ["host", "relativeurl", "prefix", "method"].map(|key| spec.get(key));
        let methods = spec.get("methods").items().chain(method.if_set()).map(Node::str).collect();
        let first = *self.routes.entry(([namespace, host.str(), url.str(), prefix.str()], methods)).or_insert(name);
        if first != name {
            let message = format!("the HTTPTrigger {} has the same host, methods and path", quoted(first));
            cx.report(&DUPLICATE, if url.is_set() { url } else { prefix }, message)
                .help("change or remove one of them");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The rules that a folder with this further text breaks, across its files and in what is sent.
    fn broken(more: &str) -> Vec<&'static str> {
        let text = FOLDER.template.replace('$', more).replace("# file: ", "---\n# ");
        let documents = Document::parse(&text).unwrap();
        let across = check_folder(&documents.iter().collect::<Vec<_>>()).into_iter().map(|(_, finding)| finding);
        let sent = documents.iter().filter_map(|document| as_sent(document, None));
        let admitted = sent.flat_map(|sent| crate::admit(&Request::create(&sent), &Cluster::default()).findings);
        across.chain(admitted).map(|finding| finding.rule()).collect()
    }

    #[test]
    fn keys_match_in_any_case_and_references_get_the_current_namespace() {
        let function = "kind: Function\nmetadata: {name: other}\nspec:\n  Environment: {name: node}\n  functiontimeout: 60\n  \
                        package: {packageref: {name: hello}}\n  resources: {limits: {cpu: 0.5}}\n  secrets: [{name: key, namespace: ''}]";
        assert_eq!(broken(function), [""; 0]);
        assert_eq!(broken(&function.replace("{name: hello}", "{name: hello, namespace: default}")), [REFERENCE.id]);
    }

    #[test]
    fn a_trigger_is_sent_with_the_keys_that_go_always_writes() {
        let trigger =
            "kind: HTTPTrigger\nmetadata: {name: a}\nspec: {prefix: /a, functionref: {type: name, name: hello}}";
        assert_eq!(broken(trigger), [""; 0]);
        assert_eq!(broken(&trigger.replace("/a", "/readyz")), ["fission/http-path"]);
        assert_eq!(broken(&format!("{trigger}\n---\n{}", trigger.replace("name: a", "name: b"))), [DUPLICATE.id]);
    }

    #[test]
    fn each_example_breaks_just_its_rule() {
        for rule in RULES.iter().chain(cli::RULES) {
            assert_eq!((broken(rule.bad), broken(rule.good)), (vec![rule.id], vec![]));
        }
    }
}
