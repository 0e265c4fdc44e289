# Each policy selects the objects that have its name in the label `policy`.
apiVersion: v1
kind: Namespace
metadata: {name: prod, labels: {env: prod}}
---
apiVersion: v1
kind: Namespace
metadata: {name: dev}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: max5, namespace: prod, labels: {limits: 'yes'}}
data: {max: '5'}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: max3, namespace: prod, labels: {limits: 'yes'}}
data: {max: '3'}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ratio}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: ratio}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.containers.all(c, quantity(c.resources.limits.memory).compareTo(quantity(c.resources.requests.memory)) == 0)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ratio}
spec:
  policyName: ratio
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pull}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: pull}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.containers.all(c, c.imagePullPolicy == 'Always')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pull}
spec:
  policyName: pull
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: tolerate}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: tolerate}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "!has(object.spec.tolerations) || object.spec.tolerations.all(t, t.key.startsWith('example.com/'))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: tolerate}
spec:
  policyName: tolerate
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: tolerated}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: tolerated}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.tolerations.exists(t, t.?tolerationSeconds.orValue(0) == 300)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: tolerated}
spec:
  policyName: tolerated
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: hostnet}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: hostnet}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.spec.template.spec.hostNetwork == false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: hostnet}
spec:
  policyName: hostnet
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: nonroot}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: nonroot}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  variables:
  - {name: pod, expression: object.spec.template.spec}
  - {name: all, expression: 'variables.pod.containers + variables.pod.?initContainers.orValue([])'}
  - {name: unused, expression: object.nope}
  validations:
  - expression: "variables.all.all(c, c.?securityContext.?runAsNonRoot.or(variables.pod.?securityContext.?runAsNonRoot).orValue(false))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: nonroot}
spec:
  policyName: nonroot
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: surge}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: surge}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.spec.strategy.rollingUpdate.maxUnavailable == 0"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: surge}
spec:
  policyName: surge
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: step}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: step}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "oldObject == null || object.spec.replicas <= 2 * oldObject.spec.replicas"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: step}
spec:
  policyName: step
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: frozen}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: frozen}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.spec.template == oldObject.spec.template"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: frozen}
spec:
  policyName: frozen
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: unguarded}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: unguarded}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.spec.replicas >= oldObject.spec.replicas"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: unguarded}
spec:
  policyName: unguarded
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: quota}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: quota}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: "object.spec.replicas <= int(params.data.max)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: quota}
spec:
  policyName: quota
  validationActions: [Deny]
  paramRef: {selector: {matchLabels: {limits: 'yes'}}, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: missing}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: missing}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: "params.data.max != ''"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: missing}
spec:
  policyName: missing
  validationActions: [Deny]
  paramRef: {name: nowhere, namespace: prod, parameterNotFoundAction: Deny}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: allowed}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: allowed}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: allowed}
spec:
  policyName: allowed
  validationActions: [Deny]
  paramRef: {name: nowhere, namespace: prod, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: noref}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: noref}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  paramKind: {apiVersion: v1, kind: ConfigMap}
  validations:
  - expression: "params != null"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: noref}
spec:
  policyName: noref
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: env}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: env}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - expression: "object.data.env == namespaceObject.metadata.labels.env"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: env}
spec:
  policyName: env
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: notin}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: notin}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: notin}
spec:
  policyName: notin
  validationActions: [Deny]
  matchResources: {namespaceSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: nodefault}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: nodefault}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - expression: "request.namespace != 'default'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: nodefault}
spec:
  policyName: nodefault
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: named}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: named}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps], resourceNames: [locked]}]
  validations:
  - expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: named}
spec:
  policyName: named
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ignore}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: ignore}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  failurePolicy: Ignore
  validations:
  - expression: "object.data.x == 'y'"
  - expression: "size(object.data) < 2"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ignore}
spec:
  policyName: ignore
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cond}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: cond}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: a, expression: "object.metadata.annotations['x'] == 'y'"}]
  validations:
  - expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cond}
spec:
  policyName: cond
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: user}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: user}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  matchConditions: [{name: a, expression: "!request.userInfo.username.startsWith('system:')"}]
  validations:
  - expression: "has(object.immutable)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: user}
spec:
  policyName: user
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: warn}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: warn}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - expression: "false"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: warn}
spec:
  policyName: warn
  validationActions: [Warn, Audit]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ports}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: ports}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [services]}]
  validations:
  - expression: "object.spec.ports.all(p, p.targetPort == p.port && p.protocol == 'TCP')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ports}
spec:
  policyName: ports
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: lb}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: lb}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [services]}]
  validations:
  - expression: "object.spec.type != 'LoadBalancer' || object.spec.loadBalancerSourceRanges.all(r, cidr('10.0.0.0/8').containsCIDR(r))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: lb}
spec:
  policyName: lb
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: headless}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: headless}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [services]}]
  validations:
  - expression: "object.spec.clusterIP == 'None'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: headless}
spec:
  policyName: headless
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: rbac}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: rbac}}
    resourceRules: [{apiGroups: ['rbac.authorization.k8s.io'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [clusterrolebindings], scope: Cluster}]
  validations:
  - expression: "object.subjects.all(s, s.apiGroup == 'rbac.authorization.k8s.io')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: rbac}
spec:
  policyName: rbac
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: tls}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: tls}}
    resourceRules: [{apiGroups: ['networking.k8s.io'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [ingresses]}]
  validations:
  - expression: "sets.contains(object.spec.?tls.orValue([]).map(t, t.hosts[0]), object.spec.rules.map(r, r.host))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: tls}
spec:
  policyName: tls
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: cron}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: cron}}
    resourceRules: [{apiGroups: ['batch'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [cronjobs]}]
  validations:
  - expression: "object.spec.concurrencyPolicy == 'Forbid' && !object.spec.suspend"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: cron}
spec:
  policyName: cron
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ha}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: ha}}
    resourceRules: [{apiGroups: ['store.example.com'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [databases]}]
  validations:
  - expression: "object.spec.instances > 1 && !has(object.status)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ha}
spec:
  policyName: ha
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: ns}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: ns}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [namespaces]}]
  validations:
  - expression: "object.metadata.labels['kubernetes.io/metadata.name'].matches('^team-')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: ns}
spec:
  policyName: ns
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: pvc}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: pvc}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [persistentvolumeclaims]}]
  validations:
  - expression: "quantity(object.spec.resources.requests.storage).isLessThan(quantity('10Gi')) && object.spec.volumeMode == 'Filesystem'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: pvc}
spec:
  policyName: pvc
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: sa}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: sa}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.serviceAccountName != 'default'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: sa}
spec:
  policyName: sa
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: gen}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: gen}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.metadata.generation == 1"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: gen}
spec:
  policyName: gen
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: prio}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: prio}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.priority > 0"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: prio}
spec:
  policyName: prio
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: probe}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: probe}}
    resourceRules: [{apiGroups: ['apps'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [deployments]}]
  validations:
  - expression: "object.spec.template.spec.containers.all(c, c.readinessProbe.timeoutSeconds < c.readinessProbe.periodSeconds)"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: probe}
spec:
  policyName: probe
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: hpa}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: hpa}}
    resourceRules: [{apiGroups: ['autoscaling'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [horizontalpodautoscalers]}]
  validations:
  - expression: "object.spec.minReplicas >= 2"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: hpa}
spec:
  policyName: hpa
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: netpol}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: netpol}}
    resourceRules: [{apiGroups: ['networking.k8s.io'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [networkpolicies]}]
  validations:
  - expression: "'Egress' in object.spec.policyTypes"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: netpol}
spec:
  policyName: netpol
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: job}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: job}}
    resourceRules: [{apiGroups: ['batch'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [jobs]}]
  validations:
  - expression: "object.spec.backoffLimit <= 3 && object.spec.ttlSecondsAfterFinished >= 0"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: job}
spec:
  policyName: job
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: expiry}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: expiry}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [configmaps]}]
  validations:
  - expression: "timestamp(object.metadata.annotations['example.com/expires']) < timestamp('2030-01-01T00:00:00Z')"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: expiry}
spec:
  policyName: expiry
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: volumes}
spec:
  matchConstraints:
    objectSelector: {matchLabels: {policy: volumes}}
    resourceRules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: [pods]}]
  validations:
  - expression: "object.spec.volumes.all(v, has(v.emptyDir) || has(v.configMap))"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: volumes}
spec:
  policyName: volumes
  validationActions: [Deny]
