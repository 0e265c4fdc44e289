//! A `fission spec` folder: the checks across its files that `fission spec validate` makes, and so `apply` too.

use std::collections::{BTreeSet, HashMap, HashSet};

pub(crate) use super::sent::as_sent;
use super::{archives, sent};
use crate::cluster::Cluster;
use crate::document::{Document, Node, quoted};
use crate::finding::{Finding, Scaffold, rules};
use crate::request::Request;
use crate::rules::Context;
use crate::rules::builtin::expect::{Expect, Filled, each};
use crate::schema::names::Format;

const FOLDER: Scaffold = Scaffold {
    place: "a `fission spec` folder with the Environment `node`, and the Function and Package `hello`",
    template: "# file: specs/fission-deployment-config.yaml\nkind: DeploymentConfig\nname: shop\nuid: 6f1c0b1e\n# file: specs/hello.yaml\nkind: Environment\nmetadata: {name: node}\nspec: {version: 3, runtime: {image: node}}\n---\nkind: Package\nmetadata: {name: hello}\nspec: {environment: {name: node}}\n---\nkind: Function\nmetadata: {name: hello}\nspec: {environment: {name: node}, package: {packageref: {name: hello}}, functionTimeout: 60}\n# file: specs/more.yaml\n$\n",
};

rules! {
    /// In a `fission spec` folder, a reference leads nowhere. A trigger's Function, a Function's Package and an
    /// `archive://` must be in the folder. Namespaces are compared as written, so an empty one is not `default`. It
    /// is a warning where they may turn out the same, and for a missing Environment, which may be in the cluster.
    REFERENCE = Error "fission/spec-reference" in FOLDER,
    bad: "kind: TimeTrigger\nmetadata: {name: daily}\nspec: {cron: '@daily', functionref: {type: name, name: helo}}",
    good: "kind: TimeTrigger\nmetadata: {name: daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}";

    /// In a `fission spec` folder, no Package uses an ArchiveUploadSpec. A Package that no Function uses is a warning.
    UNUSED = Error "fission/spec-unused" in FOLDER,
    bad: "kind: ArchiveUploadSpec\nname: sources\ninclude: ['*.js']",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}}";

    /// A `fission spec` folder has two objects of one kind, namespace and name, or two HTTPTriggers for one route.
    DUPLICATE = Error "fission/spec-duplicate" in FOLDER,
    bad: "kind: Environment\nmetadata: {name: node}\nspec: {version: 3, runtime: {image: node}}",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}}";

    /// The cluster would admit the object, but `fission spec validate` refuses it. It wants names without dots, both
    /// types in an `InvokeStrategy` that is not empty, and a runtime's `container` among those of its `podspec`.
    INVALID = Error "fission/spec-invalid" in FOLDER,
    bad: "kind: TimeTrigger\nmetadata: {name: hello.daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}",
    good: "kind: TimeTrigger\nmetadata: {name: hello-daily}\nspec: {cron: '@daily', functionref: {type: name, name: hello}}";

    /// `fission spec apply` passes over this: a field that it does not know, or a kind that it does not apply.
    /// CanaryConfig is such a kind.
    IGNORED = Warning "fission/spec-ignored" in FOLDER,
    bad: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}, pool: 5}",
    good: "kind: Environment\nmetadata: {name: python}\nspec: {version: 3, runtime: {image: python}, poolsize: 5}";

    /// `fission spec validate` warns about this setting, which is deprecated, too low, or without effect.
    SETTING = Warning "fission/spec-setting" in FOLDER,
    bad: "kind: Environment\nmetadata: {name: python}\nspec: {version: 2, runtime: {image: python}, poolsize: 5}",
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

fn executor(spec: Node<'_>) -> Node<'_> {
    spec.dig("InvokeStrategy.ExecutionStrategy.ExecutorType")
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
        if !is_local(object) && kind != "Environment" && Format::Subdomain.accepts(name.str()) {
            cx.text(&INVALID, name, Format::Label);
        }
        match kind {
            "Function" => function(cx, spec),
            "Environment" => environment(cx, spec),
            "Package" => archives(spec).into_iter().for_each(|archive| image_archive(cx, archive)),
            "HTTPTrigger" if !is_repeat => self.route(cx, own, spec),
            _ => {}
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
        for (deprecated, instead) in [(host, "ingressconfig.host"), (method, "methods")] {
            if deprecated.is_filled() {
                cx.report(&SETTING, deprecated, format!("`{}` is deprecated", deprecated.key()))
                    .help(format!("use `{instead}`"));
            }
        }
        let methods = spec.get("methods").items().chain(method.if_set()).map(Node::str).collect();
        let first = *self.routes.entry(([namespace, host.str(), url.str(), prefix.str()], methods)).or_insert(name);
        if first != name {
            let message = format!("the HTTPTrigger {} has the same host, methods and path", quoted(first));
            cx.report(&DUPLICATE, if url.is_set() { url } else { prefix }, message)
                .help("change or remove one of them");
        }
    }
}

fn function(cx: &mut Context, spec: Node) {
    let (invoke, executor) = (spec.get("InvokeStrategy"), executor(spec));
    let strategy = invoke.get("ExecutionStrategy");
    if invoke.get("StrategyType").is_filled() || strategy.children().any(|field| field.is_filled()) {
        cx.required(&INVALID, invoke.get("StrategyType"));
        cx.required(&INVALID, executor);
    }
    let (timeout, specialization) = (spec.get("functionTimeout"), strategy.get("SpecializationTimeout"));
    if timeout.int() <= 0 {
        cx.report(&SETTING, timeout, "this Function has no `functionTimeout` above 0").help("set it, in seconds");
    }
    if executor.str() == "newdeploy" && specialization.int() < 120 {
        cx.report(&SETTING, specialization, "`SpecializationTimeout` is below 120 seconds")
            .help("set it to 120 or more");
    }
    let (idle, longest) = (spec.dig("streaming.idleTimeoutSeconds"), spec.dig("streaming.maxDurationSeconds"));
    if longest.int() > 0 {
        cx.number(&INVALID, longest, idle.int()..=i64::MAX);
    }
    if let Some(tool) = spec.get("tool").if_set() {
        cx.required(&INVALID, tool.get("description"));
        tool.get("inputSchema").if_set().map(|schema| cx.required(&INVALID, schema.get("type")));
    }
}

fn image_archive(cx: &mut Context, archive: Node) {
    let (kind, oci) = (archive.get("type"), archive.get("oci"));
    if !oci.is_set() {
        if kind.str() == "oci" {
            cx.needs(&INVALID, oci, kind);
        }
        return;
    }
    cx.exclusive(&INVALID, [archive.get("literal"), oci].into_iter().filter(Node::is_filled));
    if archive.key() == "source" {
        cx.forbid(&INVALID, oci, "in a `source` archive");
    }
    if oci.get("image").str().contains('@') && oci.get("digest").is_set() {
        cx.conflict(&INVALID, oci.get("digest"), oci.get("image"));
    }
}

fn environment(cx: &mut Context, spec: Node) {
    let (size, version) = (spec.get("poolsize"), spec.get("version"));
    if size.is_filled() && size.int() != 3 && version.int() < 3 {
        cx.report(&SETTING, size, "`poolsize` has no effect below `version: 3`")
            .related(version, "the version")
            .help("set `version: 3`");
    }
    for part in [spec.get("runtime"), spec.get("builder")] {
        let (name, pod) = (part.dig("container.name"), part.get("podspec"));
        if !part.get("container").is_set() || !pod.is_set() {
            continue;
        }
        if part.key() == "runtime"
            && name.is_filled()
            && !each(pod.get("containers"), "name").any(|other| other.same(name))
        {
            cx.report(&INVALID, name, format!("`podspec` has no container called {}", name.shown()))
                .help("give one of its containers this name, or remove `container`");
        } else {
            cx.report(&SETTING, part.get("container"), "both `container` and `podspec` are set")
                .on_key()
                .help("keep `podspec` alone");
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
        for rule in RULES {
            assert_eq!((broken(rule.bad), broken(rule.good)), (vec![rule.id], vec![]));
        }
    }
}
