apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-tolerations}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-tolerations}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.tolerations.exists(t, t.key == 'node.kubernetes.io/not-ready' && t.tolerationSeconds == 300)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-tolerations}
spec: {policyName: pod-tolerations, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-priority}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-priority}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.priority == 0 && object.spec.preemptionPolicy == 'PreemptLowerPriority' && object.spec.enableServiceLinks"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-priority}
spec: {policyName: pod-priority, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-status}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-status}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.status.phase == 'Pending' && object.status.qosClass == 'BestEffort'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-status}
spec: {policyName: pod-status, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-account-alias}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-account-alias}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.serviceAccountName == 'a'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-account-alias}
spec: {policyName: pod-account-alias, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-false-omitted}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-false-omitted}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "has(object.spec.hostNetwork)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-false-omitted}
spec: {policyName: pod-false-omitted, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-host-port}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-host-port}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.containers[0].ports[0].hostPort == 8"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-host-port}
spec: {policyName: pod-host-port, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-probe}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-probe}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.containers.all(c, c.livenessProbe.httpGet.path == '/' && c.livenessProbe.timeoutSeconds == 1)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-probe}
spec: {policyName: pod-probe, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-volume}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-volume}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "has(object.spec.volumes[0].emptyDir) && object.spec.volumes[1].secret.defaultMode == 420"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-volume}
spec: {policyName: pod-volume, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pod-memory}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: pod-memory}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.containers[0].resources.requests.memory == '1536Mi'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pod-memory}
spec: {policyName: pod-memory, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: generation}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: generation}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.metadata.generation == 1 && has(object.metadata.uid) && has(object.metadata.creationTimestamp)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: generation}
spec: {policyName: generation, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: generation-grows}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: generation-grows}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]},
  validations: [{expression: "object.metadata.generation > oldObject.metadata.generation"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: generation-grows}
spec: {policyName: generation-grows, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: same-uid}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: same-uid}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [UPDATE]}]},
  validations: [{expression: "object.metadata.uid == oldObject.metadata.uid"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: same-uid}
spec: {policyName: same-uid, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: strategy}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: strategy}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.strategy.rollingUpdate.maxSurge == '25%' && object.spec.template.spec.securityContext == {}"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: strategy}
spec: {policyName: strategy, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: job-labels}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: job-labels}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.template.metadata.labels['job-name'] == object.metadata.name && has(object.spec.selector)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: job-labels}
spec: {policyName: job-labels, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: service-address}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: service-address}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.clusterIP != 'None' && object.spec.ipFamilies == ['IPv4']"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: service-address}
spec: {policyName: service-address, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: service-balancer}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: service-balancer}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.allocateLoadBalancerNodePorts && object.spec.externalTrafficPolicy == 'Cluster'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: service-balancer}
spec: {policyName: service-balancer, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: claim-finalizer}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: claim-finalizer}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "'kubernetes.io/pvc-protection' in object.metadata.finalizers"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: claim-finalizer}
spec: {policyName: claim-finalizer, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: policy-types}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: policy-types}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.policyTypes == ['Ingress', 'Egress'] && has(object.spec.podSelector)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: policy-types}
spec: {policyName: policy-types, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: hpa-metrics}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: hpa-metrics}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.metrics[0].resource.target.averageUtilization == 80"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: hpa-metrics}
spec: {policyName: hpa-metrics, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: limit-defaults}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: limit-defaults}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.limits[0].defaultRequest.cpu == '1'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: limit-defaults}
spec: {policyName: limit-defaults, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: subject-group}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: subject-group}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.subjects[0].apiGroup == object.roleRef.apiGroup"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: subject-group}
spec: {policyName: subject-group, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-finalizer}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: namespace-finalizer}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.finalizers == ['kubernetes'] && request.namespace == object.metadata.name"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-finalizer}
spec: {policyName: namespace-finalizer, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: secret-base64}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: secret-base64}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.data.a == 'Yg=='"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: secret-base64}
spec: {policyName: secret-base64, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: request-kind}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: request-kind}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "request.kind.group == '' && request.requestResource.resource == 'configmaps' && object.metadata.namespace == 'default'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: request-kind}
spec: {policyName: request-kind, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sub-resource}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: sub-resource}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "request.subResource == ''"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sub-resource}
spec: {policyName: sub-resource, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: namespace-object}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: namespace-object}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "namespaceObject.status.phase == 'Active' && namespaceObject.metadata.name == 'default'"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: namespace-object}
spec: {policyName: namespace-object, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: two-variables}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: two-variables}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.data.all(k, v, k != v)"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: two-variables}
spec: {policyName: two-variables, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cron-defaults}
spec: {
  matchConstraints: {objectSelector: {matchLabels: {check: cron-defaults}}, resourceRules: [{apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE]}]},
  validations: [{expression: "object.spec.jobTemplate.spec.backoffLimit == 6"}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cron-defaults}
spec: {policyName: cron-defaults, validationActions: [Deny]}
