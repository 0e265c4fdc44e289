apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: or-value-on-a-plain-list
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - pods
      resourceNames:
      - or-value-on-a-plain-list
  validations:
  - expression: object.spec.containers.all(c, c.ports.orValue([]).size() < 5)
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: or-value-on-a-plain-list
spec:
  policyName: or-value-on-a-plain-list
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: or-value-on-a-plain-string
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - or-value-on-a-plain-string
  validations:
  - expression: object.data.tier.orValue('free') == 'gold'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: or-value-on-a-plain-string
spec:
  policyName: or-value-on-a-plain-string
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: or-on-a-plain-string
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - or-on-a-plain-string
  validations:
  - expression: dyn(object.data.tier.or(optional.of('free'))) == 'gold'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: or-on-a-plain-string
spec:
  policyName: or-on-a-plain-string
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: control-or-value-on-an-absent-field
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - control-or-value-on-an-absent-field
  validations:
  - expression: object.data.zone.orValue('a') == 'a'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: control-or-value-on-an-absent-field
spec:
  policyName: control-or-value-on-an-absent-field
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: control-has-value-on-a-plain-string
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - control-has-value-on-a-plain-string
  validations:
  - expression: object.data.tier.hasValue()
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: control-has-value-on-a-plain-string
spec:
  policyName: control-has-value-on-a-plain-string
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: named-format-fault-text-label
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - named-format-fault-text-label
  validations:
  - expression: format.dns1123Label().validate(object.data.tier).value()[0].startsWith('a lowercase RFC 1123 label')
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: named-format-fault-text-label
spec:
  policyName: named-format-fault-text-label
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: named-format-fault-text-length
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - named-format-fault-text-length
  validations:
  - expression: format.labelValue().validate(object.data.tier).orValue([]).all(m, !m.contains('no more than 63'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: named-format-fault-text-length
spec:
  policyName: named-format-fault-text-length
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: format-quotes-infinity-in-a-list
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - format-quotes-infinity-in-a-list
  validations:
  - expression: '''%s''.format([[double(object.data.limit)]]) == ''["+Inf"]'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: format-quotes-infinity-in-a-list
spec:
  policyName: format-quotes-infinity-in-a-list
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: format-quotes-nan-in-a-map
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - format-quotes-nan-in-a-map
  validations:
  - expression: '''%s''.format([{''r'': double(object.data.ratio)}]) == ''{"r":"NaN"}'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: format-quotes-nan-in-a-map
spec:
  policyName: format-quotes-nan-in-a-map
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nested-optional-is-flattened-by-a-conditional
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - nested-optional-is-flattened-by-a-conditional
  validations:
  - expression: 'dyn((has(object.data) ? optional.of(object.data.?tier) : optional.none()).value()) == ''gold'''
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nested-optional-is-flattened-by-a-conditional
spec:
  policyName: nested-optional-is-flattened-by-a-conditional
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: nested-optional-is-flattened-by-a-loop-variable
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - nested-optional-is-flattened-by-a-loop-variable
  validations:
  - expression: '[optional.of(object.data.?tier)].all(o, o.value().hasValue())'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: nested-optional-is-flattened-by-a-loop-variable
spec:
  policyName: nested-optional-is-flattened-by-a-loop-variable
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: optional-quantity-is-lost-by-a-conditional
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - optional-quantity-is-lost-by-a-conditional
  validations:
  - expression: '(has(object.data) ? optional.of(quantity(''1Gi'')) : optional.none()).value().isInteger()'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: optional-quantity-is-lost-by-a-conditional
spec:
  policyName: optional-quantity-is-lost-by-a-conditional
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: optional-url-is-lost-by-a-loop-variable
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - optional-url-is-lost-by-a-loop-variable
  validations:
  - expression: '[optional.of(url(''https://a.example''))].all(o, o.value().getHost() == ''a.example'')'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: optional-url-is-lost-by-a-loop-variable
spec:
  policyName: optional-url-is-lost-by-a-loop-variable
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: optional-quantity-is-lost-by-opt-map
spec:
  matchConstraints:
    resourceRules:
    - apiGroups:
      - ''
      apiVersions:
      - v1
      operations:
      - CREATE
      resources:
      - configmaps
      resourceNames:
      - optional-quantity-is-lost-by-opt-map
  validations:
  - expression: object.data.?size.optMap(s, quantity(s)).orValue(quantity('0')).isLessThan(quantity('2Gi'))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: optional-quantity-is-lost-by-opt-map
spec:
  policyName: optional-quantity-is-lost-by-opt-map
  validationActions:
  - Deny
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-ip}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-ip]}]
  validations: [{expression: "[optional.of(ip('1.2.3.4'))].all(o, o.hasValue())"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-ip}
spec: {policyName: optional-ip, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-cidr}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-cidr]}]
  validations: [{expression: "[optional.of(cidr('1.2.3.0/24'))].all(o, o.hasValue())"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-cidr}
spec: {policyName: optional-cidr, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-semver}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-semver]}]
  validations: [{expression: "[optional.of(semver('1.2.3'))].all(o, o.hasValue())"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-semver}
spec: {policyName: optional-semver, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-format}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-format]}]
  validations: [{expression: "[format.named('uuid')].all(o, o.hasValue())"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-format}
spec: {policyName: optional-format, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-format-opt-map}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-format-opt-map]}]
  validations: [{expression: "format.named('uuid').optMap(f, f.validate('a').hasValue()).value()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-format-opt-map}
spec: {policyName: optional-format-opt-map, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-in-variable}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-in-variable]}]
  variables: [{name: size, expression: "optional.of(quantity('1'))"}]
  validations: [{expression: "variables.size.hasValue()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-in-variable}
spec: {policyName: optional-in-variable, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-empty}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-empty]}]
  validations: [{expression: "(true ? optional.of(object.data.?none) : optional.none()).hasValue()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-empty}
spec: {policyName: optional-empty, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-flat-map}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-flat-map]}]
  validations: [{expression: "object.data.?tier.optFlatMap(t, optional.of(quantity('1'))).hasValue()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-flat-map}
spec: {policyName: optional-flat-map, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-or}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-or]}]
  validations: [{expression: "optional.of(quantity('1')).or(optional.none()).hasValue()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-or}
spec: {policyName: optional-or, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-opt-map-input}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-opt-map-input]}]
  validations: [{expression: "optional.of(quantity('1')).optMap(q, q.isInteger()).value()"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-opt-map-input}
spec: {policyName: optional-opt-map-input, validationActions: [Deny]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: optional-timestamp}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [''], apiVersions: [v1], operations: [CREATE], resources: [configmaps], resourceNames: [optional-timestamp]}]
  validations: [{expression: "(true ? optional.of(timestamp('2024-01-01T00:00:00Z')) : optional.none()).value().getFullYear() == 2024"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: optional-timestamp}
spec: {policyName: optional-timestamp, validationActions: [Deny]}
