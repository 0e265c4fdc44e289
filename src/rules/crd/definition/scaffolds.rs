//! The CRDs around the examples of the rules.

use crate::finding::Scaffold;

macro_rules! crd {
    ($place:literal, $($rest:literal),+) => {
        Scaffold {
            place: $place,
            template: concat!(
                "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: queues.example.com\n",
                "spec:\n  scope: Namespaced\n", $($rest),+
            ),
        }
    };
}

pub(super) const SPEC: Scaffold = crd!(
    "the `spec` of the CRD `queues.example.com`",
    "  versions:\n  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n  $\n"
);
pub(super) const VERSION: Scaffold = crd!(
    "a CRD's only version",
    "  group: example.com\n  names: {kind: Queue, plural: queues}\n",
    "  versions:\n  - schema: {openAPIV3Schema: {type: object}}\n    served: true\n    $\n"
);
pub(super) const PROPERTY: Scaffold = crd!(
    "the schema of a CRD's field",
    "  group: example.com\n  names: {kind: Queue, plural: queues}\n  versions:\n  - name: v1\n    served: true\n    storage: true\n",
    "    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          spec:\n            $\n"
);
