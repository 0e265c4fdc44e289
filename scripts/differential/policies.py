#!/usr/bin/env python3
"""Mutating policies for every feature of the two kinds of patch, and for the ways in which each can fail."""

from server import Json

PODS, ALL = ["pods"], ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]


def applying(fields: str) -> Json:
    return {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": f"Object{{{fields}}}"}}


def in_spec(fields: str) -> Json:
    return applying(f"spec: Object.spec{{{fields}}}")


def in_each_container(fields: str) -> Json:
    return in_spec(f"containers: object.spec.containers.map(c, Object.spec.containers{{name: c.name, {fields}}})")


def labelling(labels: str) -> Json:
    return applying(f"metadata: Object.metadata{{labels: {labels}}}")


def patching(*operations: str) -> Json:
    patches = ", ".join(f"JSONPatch{{{operation}}}" for operation in operations)
    return {"patchType": "JSONPatch", "jsonPatch": {"expression": f"[{patches}]"}}


def adding(path: str, value: str) -> Json:
    return patching(f"op: 'add', path: '{path}', value: {value}")


def when(condition: str) -> Json:
    return {"matchConditions": [{"name": "wanted", "expression": condition}]}


SIDECAR = "Object.spec.containers{name: 'proxy', image: 'proxy:1'}"
RESOURCES = "resources: Object.spec.containers.resources"
AGAIN = {"reinvocationPolicy": "IfNeeded"}
PARAMETER = {"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}

# Each has the resources that it applies to, its mutations, and the rest of its spec.
POLICIES: dict[str, tuple[list[str], list[Json], Json]] = {
    "label": (ALL, [labelling("{'team': 'shop'}")], {}),
    "label-from-name": (ALL, [labelling("{'owner': object.metadata.name + '-' + request.namespace}")], {}),
    "label-from-label": (ALL, [labelling("{'copy': object.metadata.labels.app}")], {}),
    "label-of-namespace": (ALL, [labelling("{'tenant': namespaceObject.metadata.labels.tenant}")], {}),
    "label-invalid": (ALL, [labelling("{'team': 'the shop'}")], when("has(object.metadata.annotations)")),
    "label-parameter": (ALL, [labelling("{'tier': params.data.tier}")], PARAMETER),
    "label-by-patch": (ALL, [adding("/metadata/labels/team", "'shop'")], {}),
    "label-escaped": (
        ALL,
        [patching("op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('example.com/a'), value: 'b'")],
        when("has(object.metadata.labels)"),
    ),
    "annotation-by-patch": (ALL, [adding("/metadata/annotations/seen", "'yes'")], {}),
    "remove-labels": (ALL, [patching("op: 'remove', path: '/metadata/labels'")], {}),
    "copy-label": (ALL, [patching("op: 'copy', from: '/metadata/labels/app', path: '/metadata/labels/b'")], {}),
    "test-first": (
        ALL,
        [patching("op: 'test', path: '/metadata/labels/app', value: 'web'", "op: 'add', path: '/bad', value: 1")],
        {},
    ),
    "finalizer": (ALL, [applying("metadata: Object.metadata{finalizers: ['example.com/keep']}")], {}),
    "failing-condition": (ALL, [labelling("{'a': 'b'}")], when("object.metadata.labels.app == 'web'")),
    "wrong-type-name": (PODS, [applying("spec: Object.spek{hostname: 'a'}")], when("has(object.spec.initContainers)")),
    "unknown-field": (PODS, [in_spec("hostName: 'a'")], when("has(object.spec.initContainers)")),
    "wrong-type": (PODS, [adding("/spec/hostname", "5")], when("has(object.spec.initContainers)")),
    "sidecar": (PODS, [in_spec(f"containers: [{SIDECAR}]")], {}),
    "sidecar-first": (PODS, [adding("/spec/containers/0", SIDECAR)], {}),
    "sidecar-twice": (PODS, [adding("/spec/containers/-", SIDECAR)], AGAIN | when("size(object.spec.containers) > 1")),
    "sidecar-guarded": (
        PODS,
        [adding("/spec/containers/-", SIDECAR)],
        AGAIN | when("!object.spec.containers.exists(c, c.name == 'proxy')"),
    ),
    "init-sidecar": (
        PODS,
        [in_spec("initContainers: [Object.spec.initContainers{name: 'mesh', image: 'm', restartPolicy: 'Always'}]")],
        {},
    ),
    "atomic-list": (PODS, [in_each_container("args: ['-v']")], when("size(object.spec.containers) > 1")),
    "atomic-map": (PODS, [in_spec("nodeSelector: {'zone': 'a'}")], when("size(object.spec.containers) > 1")),
    "limits": (PODS, [in_each_container(f"{RESOURCES}{{limits: {{'cpu': '1', 'memory': '512Mi'}}}}")], {}),
    "requests": (PODS, [in_each_container(f"{RESOURCES}{{requests: {{'cpu': '100m'}}}}")], {}),
    "environment": (PODS, [in_each_container("env: [Object.spec.containers.env{name: 'ZONE', value: 'a'}]")], {}),
    "registry": (PODS, [in_each_container("image: 'registry.example.com/' + c.?image.orValue('none')")], AGAIN),
    "variables": (
        PODS,
        [in_spec("hostname: variables.first"), in_spec("subdomain: object.spec.hostname")],
        {"variables": [{"name": "first", "expression": "object.spec.containers[0].name"}]},
    ),
    "optional-field": (PODS, [in_spec("?hostname: object.metadata.?labels.app")], {}),
    "toleration": (PODS, [adding("/spec/tolerations/-", "Object.spec.tolerations{operator: 'Exists'}")], {}),
    "deadline": (PODS, [in_spec("activeDeadlineSeconds: 600")], {}),
    "drop-resources": (PODS, [patching("op: 'remove', path: '/spec/containers/0/resources/limits'")], {}),
    "replicas": (["deployments"], [in_spec("replicas: object.spec.replicas * 2")], {}),
    "selector": (["deployments"], [adding("/spec/selector/matchLabels/team", "'shop'")], {}),
    "cluster-ip": (["services"], [in_spec("type: 'ClusterIP'")], {}),
    "storage": (["persistentvolumeclaims"], [adding("/spec/resources/requests/storage", "'4Gi'")], {}),
    "queue-size": (["queues"], [in_spec("size: object.spec.?size.orValue(0) + 4")], {}),
    "queue-unknown": (["queues"], [adding("/spec/colour", "'red'")], {}),
    "queue-mode": (["queues"], [in_spec("mode: 5")], when("has(object.spec.mode)")),
}


def objects(name: str, failure_policy: str) -> list[Json]:
    """The policy, and a binding for the namespaces that have the policy's name as a label."""
    resources, mutations, rest = POLICIES[name]
    name = f"{name}-{failure_policy.lower()}"
    rule = {"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": resources}
    spec = {"matchConstraints": {"resourceRules": [rule]}, "mutations": mutations, "failurePolicy": failure_policy}
    binding: Json = {"policyName": name, "matchResources": {"namespaceSelector": {"matchLabels": {name: "on"}}}}
    if "paramKind" in rest:
        binding["paramRef"] = {"name": "settings", "namespace": "default", "parameterNotFoundAction": "Deny"}
    head = {"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": name}}
    return [
        head | {"kind": "MutatingAdmissionPolicy", "spec": spec | {"reinvocationPolicy": "Never"} | rest},
        head | {"kind": "MutatingAdmissionPolicyBinding", "spec": binding},
    ]
