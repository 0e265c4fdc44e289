# Both webhooks fail closed, and neither can lock the cluster out. The API server never calls them for a delete, for
# the removal of a finalizer, or for anything that the control plane, cert-manager or the webhook itself needs.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: ksp
  annotations:
    cert-manager.io/inject-ca-from: ksp-system/ksp-webhook
webhooks:
- name: fission.ksp-system.svc
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig: &service
    service: {namespace: ksp-system, name: ksp-webhook, path: /validate}
  namespaceSelector: &not-the-system
    matchExpressions:
    - key: kubernetes.io/metadata.name
      operator: NotIn
      values: [kube-system, ksp-system, cert-manager]
  rules:
  - apiGroups: [fission.io]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [functions, environments, packages, kuberneteswatchtriggers, messagequeuetriggers]
  matchConditions:
  - &not-letting-go
    name: not-letting-go
    expression: >-
      oldObject == null ||
      oldObject.metadata.?finalizers.orValue([]).all(f, f in object.metadata.?finalizers.orValue([])) ||
      !has(oldObject.metadata.deletionTimestamp) && (object.?spec != oldObject.?spec || object.?data != oldObject.?data)
- name: secrets.ksp-system.svc
  admissionReviewVersions: [v1]
  sideEffects: None
  failurePolicy: Fail
  clientConfig: *service
  namespaceSelector: *not-the-system
  rules:
  - apiGroups: [""]
    apiVersions: [v1]
    operations: [CREATE, UPDATE]
    resources: [secrets]
  matchConditions:
  - *not-letting-go
  # So the webhook is never sent a Secret that has been decrypted, or that is none of its business.
  - name: marked-for-injection
    expression: "!(object.metadata.?annotations[?'ksp/inject'].orValue('') in ['', 'done'])"
