//! What one object lacks that another wants of it.

use super::facts::{Facts, Provider, Want};
use crate::check::object::Object;
use crate::files::Place;
use crate::finding::{Finding, Scaffold, rules};
use crate::report::Diagnostic;

rules! {
    /// One file, or one folder that Argo CD applies, defines the same object twice, so only the last one counts. Files
    /// that merely share a folder may well be alternatives.
    DUPLICATE = Warning "refs/duplicate" at AcrossFiles in Scaffold::FILE,
    bad: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}",
    good: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}}\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: flags}}";

    /// A pod asks for a key that its ConfigMap or Secret in the tree lacks, so it will not start. Of several with that
    /// name, the nearest in the tree counts. Encrypted Secrets count too, since their keys are in the clear.
    MISSING_KEY = Warning "refs/missing-key" at AcrossFiles in SETTINGS_AND_CONTAINER,
    bad: "env:\n- name: MODE\n  valueFrom:\n    configMapKeyRef: {name: settings, key: MODE}",
    good: "env:\n- name: MODE\n  valueFrom:\n    configMapKeyRef: {name: settings, key: mode}";

    /// A Service's `targetPort` is a name, and none of the pods that it selects in the tree has a port of that name.
    /// The Service will have no endpoints for it.
    TARGET_PORT = Warning "refs/target-port" at AcrossFiles in POD_AND_SERVICE,
    bad: "- {port: 80, targetPort: web}",
    good: "- {port: 80, targetPort: http}";

    /// An Ingress or an HTTPRoute sends traffic to a port that its Service in the tree does not have. It has to name
    /// the Service's `port`, not the `targetPort`.
    BACKEND_PORT = Warning "refs/backend-port" at AcrossFiles in SERVICE_AND_INGRESS,
    bad: "service: {name: web, port: {number: 8080}}",
    good: "service: {name: web, port: {number: 80}}";
}

const SETTINGS_AND_CONTAINER: Scaffold = Scaffold {
    place: "a container, where the ConfigMap `settings` has only the key `mode`",
    template: "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {mode: fast}}\n---\n\
               apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec:\n  containers:\n  - name: web\n    image: nginx\n    $\n",
};
const POD_AND_SERVICE: Scaffold = Scaffold {
    place: "a Service's `ports`, where its pods have a port named `http`",
    template: "apiVersion: v1\nkind: Pod\nmetadata: {name: web, labels: {app: web}}\n\
               spec: {containers: [{name: web, image: nginx, ports: [{name: http, containerPort: 80}]}]}\n---\n\
               apiVersion: v1\nkind: Service\nmetadata: {name: web}\nspec:\n  selector: {app: web}\n  ports:\n  $\n",
};
const SERVICE_AND_INGRESS: Scaffold = Scaffold {
    place: "an Ingress's backend, where the Service `web` forwards port 80 to 8080",
    template: "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80, targetPort: 8080}]}}\n---\n\
               apiVersion: networking.k8s.io/v1\nkind: Ingress\nmetadata: {name: web}\nspec:\n  defaultBackend:\n    $\n",
};

/// Something that `subject` wants and `other` lacks or, without a want, that the two are the same object.
pub(super) struct Fault<'a> {
    pub subject: &'a Facts,
    pub other: &'a Facts,
    pub want: Option<&'a Want>,
}

impl Fault<'_> {
    /// `object` is the subject's, and `other` is where the other object stands.
    pub fn diagnostic(&self, object: &Object, other: Place) -> Diagnostic {
        let document = &object.document;
        let node = self.want.map_or(document.root().dig("metadata.name"), |want| document.node(want.node));
        let value = node.shown();
        let (rule, message, label, help) = match self.want.map(|want| &want.of) {
            None => (
                &DUPLICATE,
                format!("the {} {value} is also defined at {other}", document.kind()),
                "the first definition",
                "keep one, or rename it",
            ),
            Some(Provider::Keys(_)) => (
                &MISSING_KEY,
                format!("the key {value} is not in the object at {other}"),
                "lacks the key",
                "add the key, correct its name, or set `optional: true`",
            ),
            Some(Provider::Pods(_)) => (
                &TARGET_PORT,
                format!("no pod that this Service selects has a port named {value}"),
                "its pods",
                "name the container's port, or use its number",
            ),
            Some(Provider::Service(_)) => (
                &BACKEND_PORT,
                format!("the Service at {other} has no port {value}"),
                "the Service",
                "use one of the Service's `port` numbers or names",
            ),
        };
        let mut finding = Finding::new(rule, node.path(), message);
        finding.help(help);
        Diagnostic { related: vec![(other, label.into())], ..object.diagnostic(finding) }
    }
}
