//! The CRDs and objects around the examples of the rules.

use crate::finding::Scaffold;

/// A CRD in the state, and an object of it.
macro_rules! queue {
    ($($last:literal),+) => { concat!(
        "# file: state/crd.yaml\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: queues.example.com\n",
        "spec:\n  group: example.com\n  scope: Namespaced\n  names: {kind: Queue, plural: queues}\n  versions:\n",
        $($last),+
    ) };
}

pub(super) const QUEUE: Scaffold = Scaffold {
    place: "an object whose CRD serves `v1` and a deprecated `v1beta1`",
    template: queue!(
        "  - {name: v1beta1, served: true, deprecated: true, schema: {openAPIV3Schema: {type: object}}}\n",
        "  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}\n",
        "# file: queue.yaml\n$\nkind: Queue\nmetadata:\n  name: orders\n"
    ),
};

pub(super) const QUEUE_SPEC: Scaffold = Scaffold {
    place: "the `spec` of a custom resource",
    template: queue!(
        "  - name: v1\n    served: true\n    storage: true\n    subresources:\n",
        "      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}\n",
        "    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n          spec:\n",
        "            type: object\n            required: [size]\n            not: {required: [mode, topic]}\n",
        "            x-kubernetes-validations:\n            - rule: '!has(self.replicas) || self.replicas <= self.size'\n",
        "            properties:\n              size: {type: integer, minimum: 1}\n              replicas: {type: integer}\n",
        "              mode: {type: string, enum: [durable, volatile]}\n",
        "              topic: {type: string, maxLength: 8, pattern: '^[a-z]+$'}\n",
        "              expires: {type: string, format: date}\n",
        "              zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}\n",
        "              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}\n",
        "# file: queue.yaml\napiVersion: example.com/v1\nkind: Queue\nmetadata:\n  name: orders\nspec:\n  $\n"
    ),
};
