apiVersion: v1
kind: ConfigMap
metadata:
  name: frozen
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: 6f1c0b1e, controller: true}]
immutable: true
data: {mode: fast}
binaryData: {logo: AAEC}
---
apiVersion: v1
kind: Secret
metadata: {name: frozen}
immutable: true
type: kubernetes.io/ssh-auth
data: {known-hosts: ZXhhbXBsZQ==}
stringData: {ssh-privatekey: example}
---
apiVersion: v1
kind: Secret
metadata: {name: registry}
type: kubernetes.io/dockercfg
stringData: {.dockercfg: '{"registry.example.com": {}}'}
---
apiVersion: v1
kind: Namespace
metadata:
  name: labelled
  labels: {pod-security.kubernetes.io/audit: baseline, pod-security.kubernetes.io/audit-version: v1.30}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: Node
metadata: {name: node-1}
spec:
  podCIDR: 10.244.0.0/24
  podCIDRs: [10.244.0.0/24, "fd00:244::/64"]
  providerID: example://node-1
  taints: [{key: dedicated, value: web, effect: NoSchedule}]
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: scoped}
spec:
  hard: {pods: 10, requests.cpu: 4, count/jobs.batch: 5, requests.example.com/gpu: 1}
  scopes: [NotBestEffort, Terminating]
  scopeSelector:
    matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}, {scopeName: NotTerminating, operator: Exists}]
---
apiVersion: v1
kind: LimitRange
metadata: {name: bounds}
spec:
  limits:
  - type: Container
    min: {cpu: 100m}
    defaultRequest: {cpu: 200m, example.com/gpu: 1}
    default: {cpu: 1, example.com/gpu: 1}
    max: {cpu: 2, memory: 1Gi}
    maxLimitRequestRatio: {cpu: 10}
  - {type: Pod, max: {cpu: 4}}
  - {type: PersistentVolumeClaim, min: {storage: 1Gi}}
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: sandbox}
handler: runsc
overhead: {podFixed: {cpu: 250m}}
scheduling: {nodeSelector: {sandbox: "true"}, tolerations: [{key: sandbox, operator: Exists}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: monitoring}
aggregationRule: {clusterRoleSelectors: [{matchLabels: {monitoring: "true"}}]}
rules:
- {apiGroups: [""], resources: [pods], resourceNames: [web], verbs: [get]}
- {nonResourceURLs: [/metrics], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: monitoring}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: monitoring}
subjects: [{kind: ServiceAccount, name: agent, namespace: monitoring}, {kind: Group, name: operators}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: inject}
webhooks:
- name: inject.example.com
  admissionReviewVersions: [v1, v1beta1]
  sideEffects: NoneOnDryRun
  clientConfig: {service: {namespace: inject, name: inject, path: /pods/v1/}}
  namespaceSelector: {matchLabels: {inject: "true"}}
  matchConditions: [{name: not-system, expression: "!request.userInfo.username.startsWith('system:')"}]
  rules:
  - {operations: [CREATE, UPDATE], apiGroups: [""], apiVersions: [v1], resources: [pods, pods/*, "*/scale"]}
  - {operations: ["*"], apiGroups: ["*"], apiVersions: ["*"], resources: ["*", pods/exec]}
  - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: ["*/*"]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.metrics.example.com}
spec:
  group: metrics.example.com
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  insecureSkipTLSVerify: true
  service: {namespace: monitoring, name: metrics}
