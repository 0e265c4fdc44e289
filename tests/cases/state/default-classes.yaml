apiVersion: v1
kind: Namespace
metadata: {name: classy}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: standard
  annotations: {storageclass.kubernetes.io/is-default-class: "true"}
provisioner: example.com/disk
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata:
  name: public
  annotations: {ingressclass.kubernetes.io/is-default-class: "true"}
spec: {controller: example.com/proxy}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: classes}
spec:
  matchConstraints:
    resourceRules:
    - apiGroups: ["", networking.k8s.io]
      apiVersions: [v1]
      operations: [CREATE, UPDATE]
      resources: [persistentvolumeclaims, ingresses]
  validations:
  - expression: object.spec.?storageClassName.or(object.spec.?ingressClassName).orValue('none') in ['standard', 'public']
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: classes}
spec: {policyName: classes, validationActions: [Deny]}
