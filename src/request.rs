//! What is asked of the admission pipeline.

use std::path::Path;

use crate::document::{Document, split_api_version};

/// What a request does to its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// There is an object and no old object.
    Create,
    /// There are both.
    Update,
    /// There is only an old object.
    Delete,
    /// The object holds the options of an exec, attach, port-forward or proxy call.
    Connect,
}

impl Operation {
    /// The name in an AdmissionReview, such as `CREATE`.
    pub fn name(self) -> &'static str {
        match self {
            Operation::Create => "CREATE",
            Operation::Update => "UPDATE",
            Operation::Delete => "DELETE",
            Operation::Connect => "CONNECT",
        }
    }
}

/// How a manifest is applied.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Manner {
    /// As by plain `kubectl apply`.
    #[default]
    ClientSide,
    /// As by `kubectl apply --server-side`, Flux and Helm 4.
    ServerSide,
    /// Server-side, into an object that something else has made. The manifest need not be whole.
    Partial,
    /// As by `kubectl create` or `kubectl replace`, and as hooks are. Nothing is merged, and no copy of it is kept.
    Whole,
}

impl Manner {
    pub(crate) fn is_server_side(self) -> bool {
        matches!(self, Manner::ServerSide | Manner::Partial)
    }
}

/// Who makes a request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct User {
    /// The name that the user authenticated as.
    pub username: String,
    /// The user's id, if the authenticator gives one.
    pub uid: String,
    /// The groups that the user is in.
    pub groups: Vec<String>,
    /// Further facts from the authenticator.
    pub extra: std::collections::BTreeMap<String, Vec<String>>,
}

/// The server takes LimitRanges and mutating policies in no fixed order. This has the number of one order for each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Order {
    pub limit_ranges: usize,
    pub policies: usize,
}

impl Order {
    pub const BY_NAME: Order = Order { limit_ranges: 0, policies: 0 };
}

/// One write to the cluster.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Request<'a> {
    /// What the request does.
    pub operation: Operation,
    /// The API group, which is `""` for the core group.
    pub group: &'a str,
    /// The version within the group, such as `v1`.
    pub version: &'a str,
    /// The kind, such as `Deployment`.
    pub kind: &'a str,
    /// The subresource that is written, such as `status`, or `""`.
    pub subresource: &'a str,
    /// The namespace, if it is known.
    pub namespace: Option<&'a str>,
    /// The object's name, or `""`.
    pub name: &'a str,
    /// The id that the API server gave the request, or `""` offline.
    pub uid: &'a str,
    /// The object as it shall be. A delete has none.
    pub object: Option<&'a Document>,
    /// The object as it is stored. A create has none.
    pub old_object: Option<&'a Document>,
    /// Who asks, if that is known.
    pub user: Option<&'a User>,
    /// The absolute path of the manifest. Of several definitions of a CRD, Namespace or policy, the nearest applies.
    pub(crate) origin: Option<&'a Path>,
    /// The API server has decoded, defaulted and validated the objects, as it has before it calls a webhook.
    pub(crate) from_server: bool,
    /// Values with a `${VAR}` are filled in later, so they cannot be judged.
    pub(crate) allow_placeholders: bool,
    /// The object is an item of a `List`, which kubectl validates on its own.
    pub(crate) in_list: bool,
    pub(crate) manner: Manner,
    /// An object that cannot be updated is deleted and created anew, as under Flux's `force`.
    pub(crate) force: bool,
    pub(crate) order: Order,
}

impl<'a> Request<'a> {
    /// A create of nothing, from which other requests are made.
    pub(crate) const BLANK: Request<'static> = Request {
        operation: Operation::Create,
        group: "",
        version: "",
        kind: "",
        subresource: "",
        namespace: None,
        name: "",
        uid: "",
        object: None,
        old_object: None,
        user: None,
        origin: None,
        from_server: false,
        allow_placeholders: false,
        in_list: false,
        manner: Manner::ClientSide,
        force: false,
        order: Order::BY_NAME,
    };

    /// The request that creates `object`.
    pub fn create(object: &'a Document) -> Request<'a> {
        let (group, version) = split_api_version(object.api_version());
        let (kind, namespace, name) = (object.kind(), object.namespace(), object.name());
        Request { group, version, kind, namespace, name, object: Some(object), ..Request::BLANK }
    }

    /// The request that applies `object` where `old_object` was applied before.
    pub fn update(object: &'a Document, old_object: &'a Document) -> Request<'a> {
        Request { operation: Operation::Update, old_object: Some(old_object), ..Request::create(object) }
    }

    /// The same request, sent as by `kubectl apply --server-side`.
    pub fn server_side(self) -> Request<'a> {
        Request { manner: Manner::ServerSide, ..self }
    }

    /// The same request, where there is no old object.
    pub(crate) fn as_create(&self) -> Request<'a> {
        Request { operation: Operation::Create, old_object: None, ..*self }
    }
}
