//! The objects that a policy's expressions read, with gaps where only the cluster knows a value.

use serde_json::json;

use super::encoding::encode;
use super::matching::{Attributes, NAME_LABEL};
use crate::cel::{Gaps, Shape, Stop, Value};
use crate::document::{Document, New, Node, NodeId, split_api_version};
use crate::request::Request;
use crate::rules::builtin::defaults::{self, Edit};
use crate::rules::builtin::network::service;
use crate::rules::builtin::pod::{APP_ARMOR, containers};
use crate::rules::builtin::update;
use crate::rules::common::{decode, placeholder};
use crate::rules::crd::resource::{self, generate_name, has_conversion_webhook};
use crate::rules::kit::Context;
use crate::schema::builtin::{self, Type};
use crate::schema::fission;

const ASSIGNED: &str = "it reads a field that the cluster fills in";
pub(super) const READS_SECRET: &str = "it reads a value of a Secret";
const CONVERTED: &str = "it reads a field of another API version, which only the cluster can convert to";
const UNKNOWN_NAMESPACE: &str = "it reads the Namespace, which is not among the files or in the state";

pub(super) struct View {
    pub document: Document,
    gaps: Gaps,
}

impl View {
    fn new(document: Document) -> View {
        View { document, gaps: Gaps::new() }
    }

    pub fn value(view: Option<&View>) -> Result<Value<'_>, Stop> {
        view.map_or(Ok(Value::Null), |view| Value::of(view.document.root(), Shape::Dynamic(&view.gaps)))
    }

    /// The object of the request or the old one, which are decoded and defaulted, in the given version.
    pub fn of_object(cx: &Context, attributes: &Attributes, object: &Document, version: &str) -> View {
        let mut view = View::new(object.clone());
        if !cx.request.from_server {
            generate_name(&mut view.document);
            let metadata = view.map("metadata");
            match attributes.namespace {
                Some(namespace) => _ = view.document.set(metadata, "namespace", namespace),
                None => view.document.remove(metadata, "namespace"),
            }
            view.as_stored(cx);
            // A Job without labels shares those of its template, which by now has the generated ones.
            let is_bare = cx.request.object.is_some_and(|it| it.root().dig("metadata.labels").is_empty());
            let labels = view.document.root().dig("spec.template.metadata.labels").id();
            if let Some(labels) = labels.filter(|_| is_bare && (cx.request.group, cx.request.kind) == ("batch", "Job"))
            {
                view.document.set(metadata, "labels", New::CopyOwn(labels));
            }
        }
        view.hide_unreadable(cx);
        if version != cx.request.version {
            view.convert(cx, version);
        }
        view
    }

    /// An object that is [`encoded`], as mutating admission sees it. A name is not generated yet.
    pub fn of_mutable(cx: &Context, encoded: &Document) -> View {
        let mut view = View::new(encoded.clone());
        view.open_assigned();
        view.hide_unreadable(cx);
        view
    }

    /// A parameter or a Namespace, from its manifest.
    pub fn of_manifest(cx: &Context, manifest: &Document) -> View {
        let request = Request { origin: cx.request.origin, ..Request::create(manifest) };
        let (mut view, mut inner) = (View::new(manifest.clone()), Context::new(&request, cx.cluster));
        match builtin::kind(request.group, request.version, request.kind) {
            Some(kind) => {
                decode::object(&mut inner, &mut view.document, kind.shape);
                let edit = &mut Edit::quiet(&mut inner, &mut view.document);
                defaults::apply(edit, kind.kind);
                defaults::generate(edit, kind.kind);
            }
            None => {
                let crd = cx.cluster.definition(request.group, request.kind, request.origin);
                let schema = crd.and_then(|crd| Some(crd.served(request.version)?.1));
                if let Some(schema) = schema.or_else(|| Some(fission::kind(request.group, request.kind)?.schema())) {
                    resource::decode(&mut inner, schema, &mut view.document);
                }
            }
        }
        view.as_stored(cx);
        view.hide_unreadable(cx);
        view
    }

    pub fn of_namespace(cx: &Context, name: &str) -> View {
        if let Some(manifest) = cx.cluster.namespace(name, cx.request.origin) {
            return View::of_manifest(cx, &manifest.document);
        }
        let mut view =
            View::new(Document::from_json(&json!({"metadata": {"name": name, "labels": {NAME_LABEL: name}}})));
        view.open("", "spec status", UNKNOWN_NAMESPACE);
        view.open("metadata", "annotations finalizers creationTimestamp resourceVersion", UNKNOWN_NAMESPACE);
        let labels = view.map("metadata.labels");
        view.gaps.insert(labels, UNKNOWN_NAMESPACE);
        view
    }

    pub fn of_request(cx: &Context, attributes: &Attributes, version: &str) -> View {
        let request = cx.request;
        let kind = |version| json!({"group": request.group, "version": version, "kind": request.kind});
        let resource = |version| json!({"group": request.group, "version": version, "resource": attributes.resource});
        let name = request.name;
        let mut view = View::new(Document::from_json(&json!({
            "kind": kind(version), "requestKind": kind(request.version),
            "resource": resource(version), "requestResource": resource(request.version),
            "subResource": request.subresource, "requestSubResource": request.subresource,
            "namespace": attributes.namespace.unwrap_or(if attributes.is_namespace() { name } else { "" }),
            "name": name, "operation": request.operation.name(),
        })));
        let root = view.document.root_id();
        view.document.retain(root, |field| field.as_str() != Some(""));
        if let Some(user) = request.user {
            let user = json!({"username": user.username, "uid": user.uid, "groups": user.groups, "extra": user.extra});
            let user = view.document.set(root, "userInfo", Document::from_json(&user).root());
            view.document.retain(user, |field| !field.is_empty() || !field.str().is_empty());
        }
        view.open("", "userInfo", "it depends on who applies the object");
        view.open("", "name dryRun options", "it depends on how the object is applied");
        view
    }

    /// The map at a dotted path, which is made if need be.
    fn map(&mut self, path: &str) -> NodeId {
        let (root, keys) = (self.document.root_id(), path.split('.').filter(|key| !key.is_empty()));
        keys.fold(root, |map, key| self.document.set_default(map, key, New::MAP))
    }

    /// Makes a gap of each of the `keys` that the map at `path` lacks.
    fn open(&mut self, path: &str, keys: &str, reason: &'static str) {
        let map = self.map(path);
        self.open_in(map, keys, reason);
    }

    fn open_in(&mut self, map: NodeId, keys: &str, reason: &'static str) {
        for key in keys.split(' ') {
            if !self.document.node(map).get(key).is_set() {
                self.gaps.insert(self.document.set(map, key, ""), reason);
            }
        }
    }

    /// Turns a defaulted manifest into what the server holds just before it stores it.
    fn as_stored(&mut self, cx: &Context) {
        encode_builtin(cx, &mut self.document);
        self.open_assigned();
    }

    /// Makes a gap of each field that the cluster fills in.
    fn open_assigned(&mut self) {
        let (kind, is_stored) = (builtin_kind(&self.document), update::is_stored(&self.document));
        if kind.is_some_and(|kind| kind.has_status) && !is_stored {
            self.document.remove(self.document.root_id(), "status");
            self.open("", "status", ASSIGNED);
        }
        self.open("metadata", "uid creationTimestamp resourceVersion generation managedFields", ASSIGNED);
        let spec = self.document.root().get("spec");
        match kind.filter(|_| !is_stored).map_or("", |kind| kind.kind) {
            "Pod" => self.open_assigned_of_pod(),
            "DaemonSet" => self.open("metadata.annotations", "deprecated.daemonset.template.generation", ASSIGNED),
            "Node" => self.open("spec", "taints", ASSIGNED),
            "Namespace" => self.open("spec", "finalizers", ASSIGNED),
            "PersistentVolumeClaim" | "PersistentVolume" | "VolumeAttributesClass" => {
                self.open("metadata", "finalizers", ASSIGNED)
            }
            "Service" if spec.get("type").str() != "ExternalName" => {
                let has_node_ports = matches!(spec.get("type").str(), "NodePort" | "LoadBalancer");
                let has_health_check = service::has_health_check(spec);
                let ports: Vec<NodeId> =
                    spec.get("ports").items().filter_map(Node::id).filter(|_| has_node_ports).collect();
                ports.into_iter().for_each(|port| self.open_in(port, "nodePort", ASSIGNED));
                self.open("spec", "clusterIP clusterIPs ipFamilies ipFamilyPolicy", ASSIGNED);
                if has_health_check {
                    self.open("spec", "healthCheckNodePort", ASSIGNED);
                }
            }
            _ => {}
        }
    }

    fn open_assigned_of_pod(&mut self) {
        let (annotations, spec) = (self.document.root().dig("metadata.annotations"), self.document.root().get("spec"));
        let has_own_account = !matches!(spec.get("serviceAccountName").str(), "" | "default");
        // The server turns the old annotation for AppArmor into the field.
        let is_annotated =
            |container: &Node| annotations.find(&format!("{APP_ARMOR}{}", container.get("name").str())).is_some();
        for container in containers(spec).filter(is_annotated).filter_map(Node::id).collect::<Vec<_>>() {
            let context = self.document.set_default(container, "securityContext", New::MAP);
            self.open_in(context, "appArmorProfile", ASSIGNED);
        }
        if has_own_account {
            self.open(
                "spec",
                "imagePullSecrets",
                "it reads the pull secrets, which the Pod gets from its ServiceAccount",
            );
        }
        self.open("spec", "serviceAccountName serviceAccount priority preemptionPolicy", ASSIGNED);
    }

    /// Makes a gap of each value that will be another by the time that the cluster sees it.
    fn hide_unreadable(&mut self, cx: &Context) {
        if self.document.is_secret()
            && self.document.root().dig("metadata.annotations").get("ksp/inject").str() == "gpg"
        {
            let values = self.document.root().get("data").children().filter_map(Node::id);
            self.gaps.extend(values.map(|value| (value, "it reads a value that is encrypted")));
        }
        let mut waiting = Vec::from_iter(cx.request.allow_placeholders.then(|| self.document.root()));
        while let Some(node) = waiting.pop() {
            waiting.extend(node.children());
            if let Some(id) = node.id().filter(|_| placeholder::is_in(node.str())) {
                self.gaps.insert(id, "it reads a placeholder");
            }
        }
    }

    /// Makes a gap of each value of a Secret. A mutation could copy it to where a message would show it.
    pub fn hide_secrets(&mut self) {
        let mut waiting = Vec::from_iter(self.document.is_sensitive().then(|| self.document.root()));
        while let Some(node) = waiting.pop() {
            waiting.extend(node.children());
            if let Some(id) = node.id().filter(|_| node.is_scalar() && node.is_hidden()) {
                self.gaps.entry(id).or_insert(READS_SECRET);
            }
        }
    }

    /// Makes a gap of what only the cluster can convert.
    fn convert(&mut self, cx: &Context, version: &str) {
        let request = cx.request;
        let root = self.document.root_id();
        self.document.set(root, "apiVersion", format!("{}/{version}", request.group).as_str());
        let definition = cx.cluster.definition(request.group, request.kind, request.origin);
        if definition.is_some_and(|crd| !has_conversion_webhook(crd)) {
            return;
        }
        if request.kind == "HorizontalPodAutoscaler" {
            let spec = self.map("spec");
            self.document.retain(spec, |field| matches!(field.key(), "minReplicas" | "maxReplicas" | "scaleTargetRef"));
            return self.open("spec", "metrics behavior targetCPUUtilizationPercentage", CONVERTED);
        }
        let fields =
            self.document.root().entries().filter(|(key, _)| !matches!(*key, "apiVersion" | "kind" | "metadata"));
        self.gaps.extend(fields.filter_map(|(_, field)| Some((field.id()?, CONVERTED))));
    }
}

/// The keys that most clusters add to such an object: a service account's token and pull secrets, or a default class.
pub(super) fn perhaps_added(cx: &Context, object: &Document) -> &'static [&'static str] {
    match builtin_kind(object).filter(|_| !cx.request.from_server).map_or("", |kind| kind.kind) {
        "Pod" if object.root().dig("spec.automountServiceAccountToken").as_bool() == Some(false) => {
            &["imagePullSecrets"]
        }
        "Pod" => &["volumes", "volumeMounts", "imagePullSecrets"],
        "PersistentVolumeClaim" => &["storageClassName"],
        "Ingress" => &["ingressClassName"],
        _ => &[],
    }
}

/// A defaulted object as the server writes it out for a mutating policy to patch.
pub(super) fn encoded(cx: &Context, attributes: &Attributes) -> Document {
    let mut object = attributes.object.clone();
    let metadata = object.set_default(object.root_id(), "metadata", New::MAP);
    if let Some(namespace) = attributes.namespace {
        object.set(metadata, "namespace", namespace);
    }
    if let Some(kind) = builtin_kind(&object) {
        defaults::before_policies(&mut Edit::quiet(&mut cx.scratch(), &mut object), kind.kind);
    }
    encode_builtin(cx, &mut object);
    object
}

pub(super) fn builtin_kind(object: &Document) -> Option<&'static builtin::Kind> {
    let (group, version) = split_api_version(object.api_version());
    builtin::kind(group, version, object.kind())
}

fn encode_builtin(cx: &Context, object: &mut Document) {
    if let Some(kind) = builtin_kind(object) {
        encode(object, object.root_id(), Type::Struct(kind.shape), cx.cluster.version());
    }
}
