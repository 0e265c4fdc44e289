#!/usr/bin/env python3
"""Random namespaces with limits, quotas and mutating policies, and random objects to put into them."""

import random

import policies
from server import Json

AMOUNTS = {
    "cpu": ["0", "50m", "100m", "250m", "0.5", "1", "1500m", "2", "4"],
    "memory": ["0", "64Mi", "128Mi", "500M", "512Mi", "1Gi", "2Gi", "4Gi"],
    "ephemeral-storage": ["100Mi", "1Gi", "2Gi", "8Gi"],
    "storage": ["1Gi", "2Gi", "5Gi", "10Gi", "50Gi"],
}
COUNTS = ["pods", "count/pods", "services", "services.nodeports", "services.loadbalancers", "configmaps", "secrets"]
COUNTS += ["persistentvolumeclaims", "count/deployments.apps", "count/replicasets.apps", "count/jobs.batch"]
COUNTS += ["count/queues.example.com", "fast.storageclass.storage.k8s.io/persistentvolumeclaims"]
WORKLOADS = ["Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"]
QUEUE = {"size": {"type": "integer", "maximum": 8}, "mode": {"type": "string", "default": "durable"}}


def make(api_version: str, kind: str, name: str, **fields: Json) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}} | fields


def shared() -> list[Json]:
    """What all tenants have in common."""
    schema = {"type": "object", "properties": {"spec": {"type": "object", "properties": QUEUE}}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"kind": "Queue", "plural": "queues"}
    crd = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    settings = make("v1", "ConfigMap", "settings", data={"tier": "gold"})
    settings["metadata"]["namespace"] = "default"
    sandbox = {"overhead": {"podFixed": {"cpu": "250m"}}, "scheduling": {"nodeSelector": {"zone": "b"}}}
    admission = "admissionregistration.k8s.io/v1"
    rule = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}
    wanted = "object.metadata.?labels.team.hasValue() || object.metadata.?ownerReferences[0].kind.orValue('') == 'Job'"
    policy = {"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": wanted}]}
    selector = {"namespaceSelector": {"matchLabels": {"needs-team": "on"}}}
    binding = {"policyName": "team", "validationActions": ["Deny"], "matchResources": selector}
    return [
        make("apiextensions.k8s.io/v1", "CustomResourceDefinition", "queues.example.com", spec=crd),
        make("scheduling.k8s.io/v1", "PriorityClass", "high", value=1000),
        make("node.k8s.io/v1", "RuntimeClass", "sandbox", handler="sandbox", **sandbox),
        make(admission, "ValidatingAdmissionPolicy", "team", spec=policy),
        make(admission, "ValidatingAdmissionPolicyBinding", "team", spec=binding),
        settings,
        *(each for name in policies.POLICIES for mode in ("Fail", "Ignore") for each in policies.objects(name, mode)),
    ]


class Dice(random.Random):
    def maybe(self, share: float, fields: Json) -> Json:
        return fields if self.random() < share else {}

    def tenant(self, name: str) -> list[Json]:
        """A Namespace, and what limits it."""
        namespace = make("v1", "Namespace", name)
        labels = {"tenant": name} | self.maybe(0.1, {"needs-team": "on"})
        for policy in self.sample(list(policies.POLICIES), self.choice([0, 1, 1, 1, 2])):
            labels[f"{policy}-{self.choice(['fail', 'fail', 'ignore'])}"] = "on"
        namespace["metadata"]["labels"] = labels
        kinds = [kind for kind in ("Container", "Pod", "PersistentVolumeClaim") if self.random() < 0.4]
        held = [make("v1", "LimitRange", "caps", spec={"limits": list(map(self.limit, kinds))})] if kinds else []
        held += [make("v1", "ResourceQuota", f"quota-{n}", spec=self.quota()) for n in range(self.choice([0, 1, 1, 2]))]
        for each in held:
            each["metadata"]["namespace"] = name
        return [namespace, *held]

    def rising(self, resource: str, count: int) -> list[str]:
        return sorted(self.choices(AMOUNTS[resource], k=count), key=AMOUNTS[resource].index)

    def limit(self, kind: str) -> Json:
        item: Json = {"type": kind}
        for resource in ["storage"] if kind == "PersistentVolumeClaim" else self.sample(list(AMOUNTS)[:3], 2):
            for key, amount in zip(["min", "defaultRequest", "default", "max"], self.rising(resource, 4)):
                if self.random() < 0.4 and (kind == "Container" or key in ("min", "max")):
                    item.setdefault(key, {})[resource] = amount
        return item | self.maybe(0.15, {"maxLimitRequestRatio": {"cpu": self.choice(["1", "2", "2.5", "10"])}})

    def quota(self) -> Json:
        compute = {
            f"{self.choice(['', 'requests.', 'limits.'])}{resource}": self.choice(AMOUNTS[resource][-4:])
            for resource in self.sample(["cpu", "memory"], self.choice([0, 0, 1, 2]))
        }
        pods = {"pods": self.choice([0, 1, 2])}
        operator = self.choice(["In", "NotIn", "Exists", "DoesNotExist"])
        by_class = {"scopeName": "PriorityClass", "operator": operator}
        by_class |= self.maybe("In" in operator, {"values": ["high"]})
        others = {name: self.choice([0, 1, 2, 5]) for name in self.sample(COUNTS, 3)}
        for name in ("requests.storage", "fast.storageclass.storage.k8s.io/requests.storage"):
            others |= self.maybe(0.3, {name: self.choice(AMOUNTS["storage"])})
        others |= self.maybe(0.2, {"limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1})
        scope = self.choice(["Terminating", "NotTerminating", "NotBestEffort", "CrossNamespacePodAffinity"])
        scoped = [
            {"hard": compute | pods, "scopes": [scope]},
            {"hard": pods, "scopes": ["BestEffort"]},
            {"hard": compute | pods, "scopeSelector": {"matchExpressions": [by_class]}},
        ]
        return self.choice(scoped) if self.random() < 0.4 else {"hard": compute | others}

    def resources(self, names: list[str]) -> Json:
        resources: Json = {}
        for name in names:
            for key, amount in zip(["requests", "limits"], self.rising(name, 2)):
                if self.random() < 0.55:
                    resources.setdefault(key, {})[name] = amount
        return resources

    def container(self, name: str) -> Json:
        resources = self.resources(["cpu", "memory", "ephemeral-storage"][: self.choice([0, 2, 2, 2, 3])])
        if self.random() < 0.05:
            resources.setdefault("limits", {})["example.com/gpu"] = self.choice([1, 2])
        return {"name": name, "image": "app:1", "resources": resources}

    def claim(self) -> Json:
        size = {"requests": {"storage": self.choice(AMOUNTS["storage"])}}
        return {"accessModes": ["ReadWriteOnce"], "resources": size} | self.maybe(0.5, {"storageClassName": "fast"})

    def pod(self) -> Json:
        init = self.container("init") | self.maybe(0.5, {"restartPolicy": "Always"})
        term = {"topologyKey": "zone", "namespaces": ["default"]}
        return (
            {"containers": [self.container(f"c{n}") for n in range(self.choice([1, 1, 2]))]}
            | self.maybe(0.25, {"initContainers": [init]})
            | self.maybe(0.25, {"priorityClassName": "high"})
            | self.maybe(0.05, {"priority": 1000})
            | self.maybe(0.1, {"runtimeClassName": "sandbox", "nodeSelector": {"zone": self.choice("abb")}})
            | self.maybe(0.08, {"resources": self.resources(["cpu", "memory"])})
            | self.maybe(0.1, {"affinity": {"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}})
        )

    def labels(self) -> Json:
        return {"app": self.choice(["web", "db"])} | self.maybe(0.4, {"team": "till"})

    def workload(self, kind: str) -> Json:
        labels, name = self.labels(), "w" * self.choice([3] * 8 + [50, 52, 56, 63, 245])
        template = {"metadata": {"labels": labels}, "spec": self.pod()}
        if kind == "DaemonSet":
            # Its pods go only to the nodes that they select.
            template["spec"].pop("nodeSelector", None)
        if kind in ("Job", "CronJob"):
            template["spec"]["restartPolicy"] = "Never"
            job = {"template": template} | self.maybe(0.3, {"completionMode": "Indexed", "completions": 1})
            cron = {"schedule": "* * * * *", "concurrencyPolicy": "Forbid", "jobTemplate": {"spec": job}}
            return make("batch/v1", kind, name, spec=job if kind == "Job" else cron)
        spec = {"selector": {"matchLabels": labels}, "template": template}
        spec |= self.maybe(kind != "DaemonSet", {"replicas": self.choice([1, 1, 2, 3])})
        if kind == "StatefulSet":
            claims = [{"metadata": {"name": "data"}, "spec": self.claim()}]
            spec |= {"podManagementPolicy": "Parallel"} | self.maybe(0.6, {"volumeClaimTemplates": claims})
        return make("apps/v1", kind, name, spec=spec)

    def object(self) -> Json:
        ports = [{"name": f"p{port}", "port": port} for port in range(80, self.randint(81, 83))]
        service = {"type": self.choice(["ClusterIP", "NodePort", "LoadBalancer"]), "ports": ports}
        others = [
            make("v1", "PersistentVolumeClaim", "data", spec=self.claim()),
            make("v1", "Service", "web", spec=service | self.maybe(0.3, {"externalTrafficPolicy": "Local"})),
            make("v1", "ConfigMap", "web", data={"mode": "fast"}),
            make("v1", "Secret", "web", stringData={"token": "abc"}),
            make("example.com/v1", "Queue", "orders", spec=self.maybe(0.8, {"size": self.randint(1, 9)})),
            self.workload("Deployment"),
        ]
        pod = make("v1", "Pod", "web", spec=self.pod() | self.maybe(0.2, {"activeDeadlineSeconds": 60}))
        made = pod if self.random() < 0.6 else self.choice(others)
        made["metadata"] |= self.maybe(0.8, {"labels": self.labels()}) | self.maybe(0.3, {"annotations": {"a": "b"}})
        return made
