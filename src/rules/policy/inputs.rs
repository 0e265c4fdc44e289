//! The variables that a policy's expressions are given.

use std::cell::OnceCell;

use super::matching::Target;
use super::view::View;
use crate::cel::{Stop, Value};
use crate::rules::kit::Context;

pub(super) type Globals<'a> = [(&'static str, Result<Value<'a>, Stop>); 6];

/// What every policy that wants one API version reads.
pub(super) struct Inputs {
    pub object: View,
    old: Option<View>,
    request: View,
    namespace: OnceCell<Option<View>>,
}

impl Inputs {
    pub fn new(cx: &Context, target: &Target, version: &str) -> Inputs {
        let view = |object| View::of_object(cx, target, object, version);
        let request = View::of_request(cx, target, version);
        Inputs { object: view(target.object), old: target.old.map(view), request, namespace: OnceCell::new() }
    }

    /// What the `matchConditions` see. The server does not give them the Namespace.
    pub fn for_conditions<'a>(&'a self, parameters: Option<&'a View>) -> Globals<'a> {
        self.globals(parameters, None)
    }

    /// What all other expressions see.
    pub fn for_validations<'a>(&'a self, cx: &Context, target: &Target, parameters: Option<&'a View>) -> Globals<'a> {
        let namespace = self.namespace.get_or_init(|| target.namespace.map(|name| View::of_namespace(cx, name)));
        self.globals(parameters, namespace.as_ref())
    }

    fn globals<'a>(&'a self, parameters: Option<&'a View>, namespace: Option<&'a View>) -> Globals<'a> {
        [
            ("object", View::value(Some(&self.object))),
            ("oldObject", View::value(self.old.as_ref())),
            ("params", View::value(parameters)),
            ("request", View::value(Some(&self.request))),
            ("namespaceObject", View::value(namespace)),
            ("authorizer", Err(Stop::Unknown("it asks `authorizer`, which only the cluster has"))),
        ]
    }
}
