{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "queues.example.com"}, "spec": {"group": "example.com", "scope": "Namespaced", "names": {"kind": "Queue", "plural": "queues"}, "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": {"type": "object", "properties": {"size": {"type": "integer", "maximum": 8}, "mode": {"type": "string", "default": "durable"}}}}}}}]}}
---
{"apiVersion": "scheduling.k8s.io/v1", "kind": "PriorityClass", "metadata": {"name": "high"}, "value": 1000}
---
{"apiVersion": "node.k8s.io/v1", "kind": "RuntimeClass", "metadata": {"name": "sandbox"}, "handler": "sandbox", "overhead": {"podFixed": {"cpu": "250m"}}, "scheduling": {"nodeSelector": {"zone": "b"}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicy", "metadata": {"name": "team"}, "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["pods"]}]}, "validations": [{"expression": "object.metadata.?labels.team.hasValue() || object.metadata.?ownerReferences[0].kind.orValue('') == 'Job'"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1", "kind": "ValidatingAdmissionPolicyBinding", "metadata": {"name": "team"}, "spec": {"policyName": "team", "validationActions": ["Deny"], "matchResources": {"namespaceSelector": {"matchLabels": {"needs-team": "on"}}}}}
---
{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings", "namespace": "default"}, "data": {"tier": "gold"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'team': 'shop'}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-name-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'owner': object.metadata.name + '-' + request.namespace}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-name-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-from-name-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-from-name-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-name-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'owner': object.metadata.name + '-' + request.namespace}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-name-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-from-name-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-from-name-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-label-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'copy': object.metadata.labels.app}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-label-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-from-label-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-from-label-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-label-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'copy': object.metadata.labels.app}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-from-label-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-from-label-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-from-label-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-of-namespace-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'tenant': namespaceObject.metadata.labels.tenant}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-of-namespace-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-of-namespace-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-of-namespace-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-of-namespace-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'tenant': namespaceObject.metadata.labels.tenant}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-of-namespace-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-of-namespace-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-of-namespace-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-invalid-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'team': 'the shop'}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.metadata.annotations)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-invalid-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-invalid-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-invalid-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-invalid-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'team': 'the shop'}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.metadata.annotations)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-invalid-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-invalid-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-invalid-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-parameter-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'tier': params.data.tier}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-parameter-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-parameter-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-parameter-fail": "on"}}}, "paramRef": {"name": "settings", "namespace": "default", "parameterNotFoundAction": "Deny"}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-parameter-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'tier': params.data.tier}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-parameter-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-parameter-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-parameter-ignore": "on"}}}, "paramRef": {"name": "settings", "namespace": "default", "parameterNotFoundAction": "Deny"}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-by-patch-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels/team', value: 'shop'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-by-patch-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-by-patch-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-by-patch-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-by-patch-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels/team', value: 'shop'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-by-patch-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-by-patch-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-by-patch-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-escaped-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('example.com/a'), value: 'b'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.metadata.labels)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-escaped-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-escaped-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"label-escaped-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-escaped-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('example.com/a'), value: 'b'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.metadata.labels)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "label-escaped-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "label-escaped-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"label-escaped-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "annotation-by-patch-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/annotations/seen', value: 'yes'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "annotation-by-patch-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "annotation-by-patch-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"annotation-by-patch-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "annotation-by-patch-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/metadata/annotations/seen', value: 'yes'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "annotation-by-patch-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "annotation-by-patch-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"annotation-by-patch-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "remove-labels-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/metadata/labels'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "remove-labels-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "remove-labels-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"remove-labels-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "remove-labels-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/metadata/labels'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "remove-labels-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "remove-labels-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"remove-labels-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "copy-label-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/metadata/labels/app', path: '/metadata/labels/b'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "copy-label-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "copy-label-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"copy-label-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "copy-label-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'copy', from: '/metadata/labels/app', path: '/metadata/labels/b'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "copy-label-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "copy-label-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"copy-label-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "test-first-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/metadata/labels/app', value: 'web'}, JSONPatch{op: 'add', path: '/bad', value: 1}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "test-first-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "test-first-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"test-first-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "test-first-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'test', path: '/metadata/labels/app', value: 'web'}, JSONPatch{op: 'add', path: '/bad', value: 1}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "test-first-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "test-first-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"test-first-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "finalizer-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{finalizers: ['example.com/keep']}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "finalizer-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "finalizer-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"finalizer-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "finalizer-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{finalizers: ['example.com/keep']}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "finalizer-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "finalizer-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"finalizer-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "failing-condition-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "object.metadata.labels.app == 'web'"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "failing-condition-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "failing-condition-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"failing-condition-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "failing-condition-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods", "configmaps", "secrets", "services", "persistentvolumeclaims", "deployments", "queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{metadata: Object.metadata{labels: {'a': 'b'}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "object.metadata.labels.app == 'web'"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "failing-condition-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "failing-condition-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"failing-condition-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-name-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spek{hostname: 'a'}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-name-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "wrong-type-name-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"wrong-type-name-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-name-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spek{hostname: 'a'}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-name-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "wrong-type-name-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"wrong-type-name-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "unknown-field-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{hostName: 'a'}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "unknown-field-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "unknown-field-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"unknown-field-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "unknown-field-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{hostName: 'a'}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "unknown-field-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "unknown-field-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"unknown-field-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/hostname', value: 5}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "wrong-type-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"wrong-type-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/hostname', value: 5}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.initContainers)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "wrong-type-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "wrong-type-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"wrong-type-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'proxy', image: 'proxy:1'}]}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'proxy', image: 'proxy:1'}]}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-first-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-first-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-first-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-first-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-first-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/0', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-first-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-first-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-first-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-twice-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "IfNeeded", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-twice-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-twice-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-twice-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-twice-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "IfNeeded", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-twice-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-twice-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-twice-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-guarded-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "IfNeeded", "matchConditions": [{"name": "wanted", "expression": "!object.spec.containers.exists(c, c.name == 'proxy')"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-guarded-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-guarded-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-guarded-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-guarded-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/containers/-', value: Object.spec.containers{name: 'proxy', image: 'proxy:1'}}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "IfNeeded", "matchConditions": [{"name": "wanted", "expression": "!object.spec.containers.exists(c, c.name == 'proxy')"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "sidecar-guarded-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "sidecar-guarded-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"sidecar-guarded-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "init-sidecar-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: 'mesh', image: 'm', restartPolicy: 'Always'}]}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "init-sidecar-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "init-sidecar-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"init-sidecar-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "init-sidecar-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: 'mesh', image: 'm', restartPolicy: 'Always'}]}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "init-sidecar-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "init-sidecar-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"init-sidecar-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-list-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, args: ['-v']})}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-list-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "atomic-list-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"atomic-list-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-list-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, args: ['-v']})}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-list-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "atomic-list-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"atomic-list-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-map-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{nodeSelector: {'zone': 'a'}}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-map-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "atomic-map-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"atomic-map-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-map-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{nodeSelector: {'zone': 'a'}}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "size(object.spec.containers) > 1"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "atomic-map-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "atomic-map-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"atomic-map-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "limits-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, resources: Object.spec.containers.resources{limits: {'cpu': '1', 'memory': '512Mi'}}})}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "limits-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "limits-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"limits-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "limits-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, resources: Object.spec.containers.resources{limits: {'cpu': '1', 'memory': '512Mi'}}})}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "limits-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "limits-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"limits-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "requests-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, resources: Object.spec.containers.resources{requests: {'cpu': '100m'}}})}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "requests-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "requests-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"requests-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "requests-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, resources: Object.spec.containers.resources{requests: {'cpu': '100m'}}})}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "requests-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "requests-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"requests-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "environment-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, env: [Object.spec.containers.env{name: 'ZONE', value: 'a'}]})}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "environment-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "environment-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"environment-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "environment-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, env: [Object.spec.containers.env{name: 'ZONE', value: 'a'}]})}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "environment-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "environment-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"environment-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "registry-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'registry.example.com/' + c.?image.orValue('none')})}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "IfNeeded"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "registry-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "registry-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"registry-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "registry-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'registry.example.com/' + c.?image.orValue('none')})}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "IfNeeded"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "registry-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "registry-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"registry-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "variables-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{hostname: variables.first}}"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{subdomain: object.spec.hostname}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "variables": [{"name": "first", "expression": "object.spec.containers[0].name"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "variables-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "variables-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"variables-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "variables-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{hostname: variables.first}}"}}, {"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{subdomain: object.spec.hostname}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "variables": [{"name": "first", "expression": "object.spec.containers[0].name"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "variables-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "variables-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"variables-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "optional-field-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{?hostname: object.metadata.?labels.app}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "optional-field-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "optional-field-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"optional-field-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "optional-field-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{?hostname: object.metadata.?labels.app}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "optional-field-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "optional-field-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"optional-field-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "toleration-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/tolerations/-', value: Object.spec.tolerations{operator: 'Exists'}}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "toleration-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "toleration-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"toleration-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "toleration-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/tolerations/-', value: Object.spec.tolerations{operator: 'Exists'}}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "toleration-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "toleration-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"toleration-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "deadline-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{activeDeadlineSeconds: 600}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "deadline-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "deadline-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"deadline-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "deadline-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{activeDeadlineSeconds: 600}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "deadline-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "deadline-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"deadline-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "drop-resources-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/spec/containers/0/resources/limits'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "drop-resources-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "drop-resources-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"drop-resources-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "drop-resources-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'remove', path: '/spec/containers/0/resources/limits'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "drop-resources-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "drop-resources-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"drop-resources-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "replicas-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: object.spec.replicas * 2}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "replicas-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "replicas-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"replicas-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "replicas-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{replicas: object.spec.replicas * 2}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "replicas-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "replicas-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"replicas-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "selector-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/selector/matchLabels/team', value: 'shop'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "selector-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "selector-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"selector-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "selector-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["deployments"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/selector/matchLabels/team', value: 'shop'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "selector-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "selector-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"selector-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "cluster-ip-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["services"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{type: 'ClusterIP'}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "cluster-ip-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "cluster-ip-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"cluster-ip-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "cluster-ip-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["services"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{type: 'ClusterIP'}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "cluster-ip-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "cluster-ip-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"cluster-ip-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "storage-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["persistentvolumeclaims"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/resources/requests/storage', value: '4Gi'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "storage-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "storage-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"storage-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "storage-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["persistentvolumeclaims"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/resources/requests/storage', value: '4Gi'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "storage-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "storage-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"storage-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-size-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{size: object.spec.?size.orValue(0) + 4}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-size-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-size-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-size-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-size-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{size: object.spec.?size.orValue(0) + 4}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-size-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-size-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-size-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-unknown-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/colour', value: 'red'}]"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-unknown-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-unknown-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-unknown-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-unknown-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": "[JSONPatch{op: 'add', path: '/spec/colour', value: 'red'}]"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never"}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-unknown-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-unknown-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-unknown-ignore": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-mode-fail"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{mode: 5}}"}}], "failurePolicy": "Fail", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.mode)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-mode-fail"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-mode-fail", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-mode-fail": "on"}}}}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-mode-ignore"}, "kind": "MutatingAdmissionPolicy", "spec": {"matchConstraints": {"resourceRules": [{"apiGroups": ["*"], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["queues"]}]}, "mutations": [{"patchType": "ApplyConfiguration", "applyConfiguration": {"expression": "Object{spec: Object.spec{mode: 5}}"}}], "failurePolicy": "Ignore", "reinvocationPolicy": "Never", "matchConditions": [{"name": "wanted", "expression": "has(object.spec.mode)"}]}}
---
{"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": "queue-mode-ignore"}, "kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": "queue-mode-ignore", "matchResources": {"namespaceSelector": {"matchLabels": {"queue-mode-ignore": "on"}}}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-0", "labels": {"tenant": "tenant-0"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-0"}, "spec": {"hard": {"requests.memory": "1Gi", "requests.cpu": "1500m", "persistentvolumeclaims": 5, "services.loadbalancers": 2, "count/queues.example.com": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-0"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-1", "labels": {"tenant": "tenant-1"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-1"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"ephemeral-storage": "1Gi"}, "default": {"cpu": "4"}}, {"type": "PersistentVolumeClaim", "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-2", "labels": {"tenant": "tenant-2", "replicas-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-2"}, "spec": {"hard": {"pods": 0}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-3", "labels": {"tenant": "tenant-3"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-3"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi"}, "max": {"ephemeral-storage": "100Mi"}}, {"type": "Pod", "min": {"cpu": "100m"}, "maxLimitRequestRatio": {"cpu": "10"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "5Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-3"}, "spec": {"hard": {"persistentvolumeclaims": 5, "services": 0, "configmaps": 2, "requests.storage": "1Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-4", "labels": {"tenant": "tenant-4", "needs-team": "on", "label-from-label-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-4"}, "spec": {"limits": [{"type": "Pod", "max": {"cpu": "4"}, "maxLimitRequestRatio": {"cpu": "1"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-4"}, "spec": {"hard": {"pods": 1}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-5", "labels": {"tenant": "tenant-5", "needs-team": "on", "unknown-field-fail": "on", "drop-resources-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-5"}, "spec": {"hard": {"requests.cpu": "4", "secrets": 5, "count/queues.example.com": 0, "services": 5}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-5"}, "spec": {"hard": {"services.nodeports": 5, "secrets": 0, "count/jobs.batch": 2}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-6", "labels": {"tenant": "tenant-6", "queue-unknown-fail": "on", "limits-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-6"}, "spec": {"limits": [{"type": "Container", "default": {"memory": "512Mi", "cpu": "4"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-6"}, "spec": {"hard": {"fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1, "secrets": 0, "services.loadbalancers": 1, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-6"}, "spec": {"hard": {"secrets": 1, "count/replicasets.apps": 2, "persistentvolumeclaims": 5}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-7", "labels": {"tenant": "tenant-7", "requests-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-7"}, "spec": {"limits": [{"type": "Pod", "min": {"cpu": "50m"}, "max": {"cpu": "2"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-7"}, "spec": {"hard": {"pods": 2}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "DoesNotExist"}]}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-7"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-8", "labels": {"tenant": "tenant-8"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-8"}, "spec": {"limits": [{"type": "Container", "max": {"ephemeral-storage": "8Gi", "memory": "4Gi"}, "min": {"memory": "64Mi"}, "defaultRequest": {"memory": "500M"}, "default": {"memory": "2Gi"}}, {"type": "Pod", "min": {"cpu": "0"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "5Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-8"}, "spec": {"hard": {"pods": 1, "count/pods": 0, "persistentvolumeclaims": 1, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-8"}, "spec": {"hard": {"pods": 0}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-9", "labels": {"tenant": "tenant-9", "init-sidecar-fail": "on", "replicas-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-9"}, "spec": {"limits": [{"type": "Container", "min": {"cpu": "0.5"}, "default": {"cpu": "1"}, "defaultRequest": {"ephemeral-storage": "2Gi"}, "max": {"ephemeral-storage": "8Gi"}}, {"type": "Pod", "max": {"cpu": "4"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-10", "labels": {"tenant": "tenant-10"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-11", "labels": {"tenant": "tenant-11", "remove-labels-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-11"}, "spec": {"limits": [{"type": "Container", "default": {"cpu": "1500m", "ephemeral-storage": "8Gi"}, "max": {"cpu": "2", "ephemeral-storage": "8Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-11"}, "spec": {"hard": {"count/deployments.apps": 1, "count/queues.example.com": 5, "secrets": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-12", "labels": {"tenant": "tenant-12", "queue-size-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-12"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-13", "labels": {"tenant": "tenant-13", "needs-team": "on", "wrong-type-fail": "on", "init-sidecar-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-13"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-13"}, "spec": {"hard": {"services.nodeports": 2, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "count/replicasets.apps": 5, "fast.storageclass.storage.k8s.io/requests.storage": "50Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-14", "labels": {"tenant": "tenant-14", "label-escaped-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-14"}, "spec": {"limits": [{"type": "Container", "default": {"cpu": "0.5"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "10Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-15", "labels": {"tenant": "tenant-15", "registry-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-15"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"memory": "128Mi"}, "max": {"memory": "4Gi", "cpu": "4"}, "default": {"cpu": "4"}}, {"type": "Pod", "max": {"ephemeral-storage": "8Gi", "cpu": "4"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-15"}, "spec": {"hard": {"cpu": "1", "memory": "1Gi", "pods": 2}, "scopes": ["NotTerminating"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-16", "labels": {"tenant": "tenant-16", "label-of-namespace-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-16"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi"}, "defaultRequest": {"memory": "500M"}, "default": {"memory": "500M"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-17", "labels": {"tenant": "tenant-17"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-17"}, "spec": {"hard": {"count/replicasets.apps": 1, "persistentvolumeclaims": 1, "count/jobs.batch": 5}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-18", "labels": {"tenant": "tenant-18", "label-escaped-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-18"}, "spec": {"hard": {"memory": "1Gi", "cpu": "1500m", "count/queues.example.com": 2, "services": 2, "secrets": 5}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-18"}, "spec": {"hard": {"configmaps": 2, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "count/replicasets.apps": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-19", "labels": {"tenant": "tenant-19", "needs-team": "on"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-0", "labels": {"tenant": "workload-0", "queue-mode-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-0"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-0"}, "spec": {"hard": {"count/deployments.apps": 0, "services.nodeports": 5, "count/jobs.batch": 0}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-0"}, "spec": {"hard": {"configmaps": 0, "pods": 2, "secrets": 2, "fast.storageclass.storage.k8s.io/requests.storage": "50Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-1", "labels": {"tenant": "workload-1", "selector-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-1"}, "spec": {"limits": [{"type": "Container", "min": {"cpu": "0"}, "max": {"memory": "512Mi"}, "maxLimitRequestRatio": {"cpu": "2.5"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-1"}, "spec": {"hard": {"pods": 2}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "Exists"}]}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-1"}, "spec": {"hard": {"secrets": 2, "count/replicasets.apps": 1, "count/pods": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-2", "labels": {"tenant": "workload-2"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-2"}, "spec": {"limits": [{"type": "Container", "min": {"cpu": "0"}, "defaultRequest": {"cpu": "50m"}, "default": {"cpu": "50m", "memory": "2Gi"}, "max": {"memory": "2Gi"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-2"}, "spec": {"hard": {"services": 2, "count/deployments.apps": 0, "configmaps": 5, "fast.storageclass.storage.k8s.io/requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-3", "labels": {"tenant": "workload-3", "wrong-type-ignore": "on", "test-first-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-3"}, "spec": {"limits": [{"type": "Container", "min": {"memory": "0"}, "defaultRequest": {"memory": "0"}, "default": {"memory": "128Mi"}, "max": {"memory": "500M"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-4", "labels": {"tenant": "workload-4", "toleration-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-4"}, "spec": {"limits": [{"type": "Pod", "min": {"ephemeral-storage": "2Gi", "cpu": "50m"}, "maxLimitRequestRatio": {"cpu": "1"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "5Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-4"}, "spec": {"hard": {"pods": 0}, "scopes": ["NotTerminating"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-5", "labels": {"tenant": "workload-5"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-5"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi", "memory": "64Mi"}, "defaultRequest": {"ephemeral-storage": "1Gi"}, "max": {"ephemeral-storage": "2Gi"}}, {"type": "Pod", "min": {"memory": "0"}, "max": {"memory": "2Gi", "cpu": "4"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-6", "labels": {"tenant": "workload-6", "queue-size-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-6"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-6"}, "spec": {"hard": {"pods": 2}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-7", "labels": {"tenant": "workload-7", "sidecar-twice-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-7"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi", "memory": "500M"}, "max": {"ephemeral-storage": "2Gi", "memory": "2Gi"}}, {"type": "Pod", "max": {"ephemeral-storage": "8Gi", "cpu": "1"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-7"}, "spec": {"hard": {"pods": 1}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-8", "labels": {"tenant": "workload-8", "cluster-ip-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-8"}, "spec": {"limits": [{"type": "Container", "default": {"cpu": "2"}, "min": {"memory": "0"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-9", "labels": {"tenant": "workload-9", "limits-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-9"}, "spec": {"hard": {"count/pods": 1, "persistentvolumeclaims": 0, "secrets": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-10", "labels": {"tenant": "workload-10", "init-sidecar-fail": "on", "label-invalid-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-10"}, "spec": {"limits": [{"type": "Container", "min": {"memory": "0"}, "defaultRequest": {"ephemeral-storage": "2Gi"}, "max": {"ephemeral-storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-11", "labels": {"tenant": "workload-11", "needs-team": "on", "requests-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-11"}, "spec": {"hard": {"requests.memory": "2Gi", "pods": 0}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "NotIn", "values": ["high"]}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-12", "labels": {"tenant": "workload-12", "requests-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-12"}, "spec": {"limits": [{"type": "Pod", "max": {"cpu": "1500m"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-13", "labels": {"tenant": "workload-13", "needs-team": "on", "label-parameter-ignore": "on", "limits-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-14", "labels": {"tenant": "workload-14"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-15", "labels": {"tenant": "workload-15", "unknown-field-fail": "on", "atomic-list-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-15"}, "spec": {"limits": [{"type": "Pod", "maxLimitRequestRatio": {"cpu": "10"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-15"}, "spec": {"hard": {"services": 1, "services.loadbalancers": 5, "count/jobs.batch": 5, "requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-16", "labels": {"tenant": "workload-16", "test-first-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-16"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-17", "labels": {"tenant": "workload-17", "wrong-type-name-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-17"}, "spec": {"limits": [{"type": "Pod", "max": {"ephemeral-storage": "8Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-18", "labels": {"tenant": "workload-18", "sidecar-fail": "on", "requests-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-18"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "1Gi", "memory": "0"}, "default": {"ephemeral-storage": "2Gi", "memory": "1Gi"}, "defaultRequest": {"memory": "128Mi"}, "max": {"memory": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-18"}, "spec": {"hard": {"pods": 0}, "scopes": ["Terminating"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-19", "labels": {"tenant": "workload-19"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-19"}, "spec": {"limits": [{"type": "Container", "default": {"ephemeral-storage": "1Gi", "memory": "2Gi"}, "min": {"memory": "128Mi"}}, {"type": "Pod", "max": {"cpu": "1500m"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-19"}, "spec": {"hard": {"limits.memory": "1Gi", "limits.cpu": "2", "services.nodeports": 2, "secrets": 5, "count/jobs.batch": 2}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-19"}, "spec": {"hard": {"cpu": "2", "requests.memory": "512Mi", "pods": 2}, "scopes": ["CrossNamespacePodAffinity"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-20", "labels": {"tenant": "workload-20", "needs-team": "on", "label-parameter-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-20"}, "spec": {"limits": [{"type": "Pod", "max": {"memory": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-20"}, "spec": {"hard": {"limits.cpu": "4", "services.nodeports": 5, "persistentvolumeclaims": 0, "count/queues.example.com": 0}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-21", "labels": {"tenant": "workload-21", "sidecar-twice-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-21"}, "spec": {"limits": [{"type": "Pod", "max": {"memory": "2Gi"}, "min": {"ephemeral-storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-21"}, "spec": {"hard": {"count/pods": 0, "services.loadbalancers": 2, "persistentvolumeclaims": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-21"}, "spec": {"hard": {"pods": 0}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-22", "labels": {"tenant": "workload-22", "toleration-ignore": "on", "test-first-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-22"}, "spec": {"limits": [{"type": "Pod"}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-22"}, "spec": {"hard": {"requests.memory": "1Gi", "pods": 2}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "In", "values": ["high"]}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-23", "labels": {"tenant": "workload-23"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-23"}, "spec": {"hard": {"limits.cpu": "1500m", "persistentvolumeclaims": 5, "count/replicasets.apps": 1, "count/jobs.batch": 0, "requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-24", "labels": {"tenant": "workload-24", "environment-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-24"}, "spec": {"limits": [{"type": "Pod", "min": {"memory": "64Mi"}, "max": {"cpu": "0.5"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-24"}, "spec": {"hard": {"limits.cpu": "4", "limits.memory": "1Gi", "services": 5, "count/deployments.apps": 1, "secrets": 1, "requests.storage": "50Gi", "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-25", "labels": {"tenant": "workload-25", "annotation-by-patch-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-25"}, "spec": {"limits": [{"type": "Container", "default": {"ephemeral-storage": "8Gi", "cpu": "50m"}, "defaultRequest": {"cpu": "50m"}}, {"type": "Pod", "min": {"ephemeral-storage": "100Mi", "memory": "64Mi"}, "max": {"ephemeral-storage": "8Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-26", "labels": {"tenant": "workload-26", "label-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-26"}, "spec": {"limits": [{"type": "Pod", "min": {"ephemeral-storage": "100Mi"}, "max": {"ephemeral-storage": "8Gi"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-26"}, "spec": {"hard": {"count/pods": 1, "secrets": 2, "pods": 1, "requests.storage": "1Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-27", "labels": {"tenant": "workload-27"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-27"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-28", "labels": {"tenant": "workload-28", "cluster-ip-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-28"}, "spec": {"hard": {"limits.cpu": "2", "requests.memory": "1Gi", "pods": 0, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 0, "services.loadbalancers": 0, "fast.storageclass.storage.k8s.io/requests.storage": "10Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-29", "labels": {"tenant": "workload-29", "label-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-29"}, "spec": {"limits": [{"type": "Pod"}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-29"}, "spec": {"hard": {"requests.memory": "2Gi", "persistentvolumeclaims": 2, "services.loadbalancers": 0, "configmaps": 2}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-30", "labels": {"tenant": "workload-30", "label-escaped-fail": "on", "deadline-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-30"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi"}, "defaultRequest": {"ephemeral-storage": "1Gi"}, "max": {"ephemeral-storage": "8Gi", "memory": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-30"}, "spec": {"hard": {"limits.memory": "512Mi", "count/pods": 2, "services.loadbalancers": 1, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-31", "labels": {"tenant": "workload-31", "needs-team": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-31"}, "spec": {"hard": {"requests.memory": "1Gi", "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 2, "services": 5, "count/queues.example.com": 0, "requests.storage": "50Gi", "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-32", "labels": {"tenant": "workload-32", "needs-team": "on", "queue-unknown-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-32"}, "spec": {"hard": {"memory": "512Mi", "cpu": "4", "persistentvolumeclaims": 5, "services.loadbalancers": 1, "count/jobs.batch": 1, "requests.storage": "1Gi", "fast.storageclass.storage.k8s.io/requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-33", "labels": {"tenant": "workload-33", "label-escaped-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-33"}, "spec": {"hard": {"limits.memory": "512Mi", "limits.cpu": "1", "pods": 1}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "DoesNotExist"}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-34", "labels": {"tenant": "workload-34", "sidecar-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-34"}, "spec": {"hard": {"cpu": "2", "count/queues.example.com": 5, "persistentvolumeclaims": 1, "secrets": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-34"}, "spec": {"hard": {"pods": 0}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "Exists"}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-35", "labels": {"tenant": "workload-35", "init-sidecar-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-35"}, "spec": {"hard": {"pods": 0}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-35"}, "spec": {"hard": {"memory": "1Gi", "cpu": "1500m", "pods": 1}, "scopes": ["CrossNamespacePodAffinity"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-36", "labels": {"tenant": "workload-36"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-36"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-37", "labels": {"tenant": "workload-37", "wrong-type-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-37"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"ephemeral-storage": "1Gi", "memory": "128Mi"}, "default": {"ephemeral-storage": "2Gi"}, "max": {"memory": "4Gi"}, "maxLimitRequestRatio": {"cpu": "1"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-37"}, "spec": {"hard": {"requests.cpu": "2", "secrets": 0, "services": 5, "services.nodeports": 0}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-38", "labels": {"tenant": "workload-38", "wrong-type-name-ignore": "on", "registry-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-38"}, "spec": {"limits": [{"type": "Container", "min": {"memory": "512Mi", "ephemeral-storage": "100Mi"}, "defaultRequest": {"memory": "2Gi"}, "default": {"ephemeral-storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-38"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-38"}, "spec": {"hard": {"limits.cpu": "2", "memory": "512Mi", "count/jobs.batch": 0, "pods": 1, "services.loadbalancers": 1, "requests.storage": "5Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-39", "labels": {"tenant": "workload-39", "finalizer-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-39"}, "spec": {"hard": {"pods": 1}, "scopes": ["Terminating"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-40", "labels": {"tenant": "workload-40", "label-from-label-ignore": "on", "sidecar-guarded-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-40"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"cpu": "100m"}, "min": {"memory": "512Mi"}, "default": {"memory": "2Gi"}, "max": {"memory": "4Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-40"}, "spec": {"hard": {"requests.memory": "2Gi", "pods": 0, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1, "services.loadbalancers": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-41", "labels": {"tenant": "workload-41", "needs-team": "on", "variables-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-41"}, "spec": {"limits": [{"type": "Pod", "min": {"ephemeral-storage": "1Gi"}, "max": {"ephemeral-storage": "8Gi"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-42", "labels": {"tenant": "workload-42", "selector-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-42"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "10Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-42"}, "spec": {"hard": {"pods": 0}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-43", "labels": {"tenant": "workload-43", "sidecar-guarded-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-43"}, "spec": {"limits": [{"type": "Container", "defaultRequest": {"memory": "500M"}, "default": {"memory": "512Mi"}, "max": {"memory": "2Gi"}}, {"type": "Pod", "max": {"memory": "4Gi"}, "min": {"ephemeral-storage": "100Mi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-43"}, "spec": {"hard": {"persistentvolumeclaims": 1, "count/deployments.apps": 0, "count/pods": 0}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-43"}, "spec": {"hard": {"limits.memory": "2Gi", "secrets": 1, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1, "count/jobs.batch": 0, "requests.storage": "1Gi", "fast.storageclass.storage.k8s.io/requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-44", "labels": {"tenant": "workload-44", "cluster-ip-ignore": "on", "unknown-field-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-44"}, "spec": {"hard": {"memory": "512Mi", "limits.cpu": "1500m", "services.loadbalancers": 2, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1, "count/replicasets.apps": 2, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-44"}, "spec": {"hard": {"requests.memory": "512Mi", "count/jobs.batch": 0, "services": 2, "configmaps": 2, "requests.storage": "2Gi", "fast.storageclass.storage.k8s.io/requests.storage": "50Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-45", "labels": {"tenant": "workload-45"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-45"}, "spec": {"limits": [{"type": "Pod", "min": {"cpu": "0"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-46", "labels": {"tenant": "workload-46", "drop-resources-fail": "on", "label-from-label-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-46"}, "spec": {"hard": {"requests.cpu": "1", "count/jobs.batch": 2, "count/queues.example.com": 0, "persistentvolumeclaims": 2, "requests.storage": "5Gi", "fast.storageclass.storage.k8s.io/requests.storage": "10Gi"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-46"}, "spec": {"hard": {"pods": 2}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-47", "labels": {"tenant": "workload-47", "requests-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-47"}, "spec": {"hard": {"secrets": 1, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 2, "count/deployments.apps": 2, "fast.storageclass.storage.k8s.io/requests.storage": "10Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-48", "labels": {"tenant": "workload-48", "deadline-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-48"}, "spec": {"hard": {"requests.cpu": "4", "count/deployments.apps": 5, "secrets": 0, "count/queues.example.com": 0, "requests.storage": "2Gi", "fast.storageclass.storage.k8s.io/requests.storage": "50Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-49", "labels": {"tenant": "workload-49", "unknown-field-fail": "on", "queue-size-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-49"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi"}, "defaultRequest": {"memory": "128Mi"}}, {"type": "Pod", "min": {"ephemeral-storage": "100Mi"}, "max": {"memory": "512Mi"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-50", "labels": {"tenant": "workload-50", "needs-team": "on", "limits-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-50"}, "spec": {"limits": [{"type": "Container", "min": {"cpu": "50m"}}, {"type": "Pod", "max": {"memory": "500M"}}, {"type": "PersistentVolumeClaim", "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-50"}, "spec": {"hard": {"limits.memory": "1Gi", "count/deployments.apps": 0, "services.nodeports": 0, "secrets": 2, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-51", "labels": {"tenant": "workload-51", "needs-team": "on", "remove-labels-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-51"}, "spec": {"limits": [{"type": "Pod", "min": {"cpu": "0.5"}, "maxLimitRequestRatio": {"cpu": "10"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-51"}, "spec": {"hard": {"pods": 0}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-52", "labels": {"tenant": "workload-52", "unknown-field-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-52"}, "spec": {"limits": [{"type": "Pod", "min": {"ephemeral-storage": "100Mi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-52"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-53", "labels": {"tenant": "workload-53", "failing-condition-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-53"}, "spec": {"limits": [{"type": "Pod", "min": {"memory": "64Mi"}, "max": {"memory": "2Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-53"}, "spec": {"hard": {"secrets": 1, "services": 0, "count/queues.example.com": 5, "fast.storageclass.storage.k8s.io/requests.storage": "1Gi"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-53"}, "spec": {"hard": {"pods": 0}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-54", "labels": {"tenant": "workload-54", "needs-team": "on", "queue-unknown-fail": "on", "init-sidecar-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-54"}, "spec": {"hard": {"count/jobs.batch": 0, "services.loadbalancers": 1, "services": 5}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-55", "labels": {"tenant": "workload-55", "init-sidecar-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-55"}, "spec": {"limits": [{"type": "Container", "default": {"cpu": "0.5"}, "defaultRequest": {"memory": "512Mi"}, "maxLimitRequestRatio": {"cpu": "10"}}, {"type": "Pod"}, {"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-55"}, "spec": {"hard": {"pods": 1}, "scopeSelector": {"matchExpressions": [{"scopeName": "PriorityClass", "operator": "NotIn", "values": ["high"]}]}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-56", "labels": {"tenant": "workload-56", "limits-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-56"}, "spec": {"limits": [{"type": "Pod", "max": {"cpu": "250m"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-57", "labels": {"tenant": "workload-57", "variables-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-57"}, "spec": {"hard": {"services.nodeports": 5, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "count/jobs.batch": 0, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-58", "labels": {"tenant": "workload-58"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-58"}, "spec": {"hard": {"requests.cpu": "1500m", "count/deployments.apps": 2, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 1, "count/queues.example.com": 0, "fast.storageclass.storage.k8s.io/requests.storage": "5Gi"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-58"}, "spec": {"hard": {"pods": 1}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-59", "labels": {"tenant": "workload-59", "optional-field-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-59"}, "spec": {"hard": {"limits.memory": "2Gi", "persistentvolumeclaims": 0, "pods": 2, "count/replicasets.apps": 5, "requests.storage": "1Gi"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-59"}, "spec": {"hard": {"count/deployments.apps": 5, "count/queues.example.com": 2, "count/jobs.batch": 0}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-60", "labels": {"tenant": "workload-60"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-60"}, "spec": {"hard": {"requests.memory": "512Mi", "limits.cpu": "1500m", "services": 2, "services.loadbalancers": 5, "count/queues.example.com": 1, "requests.storage": "1Gi", "fast.storageclass.storage.k8s.io/requests.storage": "1Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-61", "labels": {"tenant": "workload-61", "needs-team": "on", "label-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-61"}, "spec": {"limits": [{"type": "Pod", "min": {"memory": "0"}, "max": {"memory": "4Gi"}}, {"type": "PersistentVolumeClaim", "max": {"storage": "10Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-61"}, "spec": {"hard": {"cpu": "4", "requests.memory": "512Mi", "count/deployments.apps": 2, "services": 0, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "requests.storage": "5Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-62", "labels": {"tenant": "workload-62", "failing-condition-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-62"}, "spec": {"limits": [{"type": "Pod", "min": {"memory": "0"}, "max": {"cpu": "4"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-62"}, "spec": {"hard": {"services.nodeports": 2, "count/queues.example.com": 5, "configmaps": 5, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-63", "labels": {"tenant": "workload-63"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-63"}, "spec": {"limits": [{"type": "Pod", "max": {"memory": "500M", "cpu": "1"}, "min": {"cpu": "50m"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-63"}, "spec": {"hard": {"limits.memory": "512Mi", "secrets": 5, "count/replicasets.apps": 5, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-64", "labels": {"tenant": "workload-64", "atomic-list-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-64"}, "spec": {"hard": {"requests.memory": "1Gi", "cpu": "4", "count/deployments.apps": 2, "services.loadbalancers": 0, "secrets": 0, "fast.storageclass.storage.k8s.io/requests.storage": "2Gi"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-64"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-65", "labels": {"tenant": "workload-65", "replicas-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-65"}, "spec": {"limits": [{"type": "Container", "min": {"ephemeral-storage": "100Mi"}, "default": {"ephemeral-storage": "2Gi"}}, {"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}, "max": {"storage": "5Gi"}}]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-66", "labels": {"tenant": "workload-66", "deadline-fail": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-66"}, "spec": {"limits": [{"type": "Pod", "max": {"ephemeral-storage": "8Gi", "cpu": "4"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-66"}, "spec": {"hard": {"pods": 2, "count/queues.example.com": 1, "configmaps": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-66"}, "spec": {"hard": {"pods": 2}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-67", "labels": {"tenant": "workload-67"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-67"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "2Gi"}, "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-67"}, "spec": {"hard": {"limits.memory": "512Mi", "secrets": 1, "services.loadbalancers": 1, "count/deployments.apps": 5}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-68", "labels": {"tenant": "workload-68", "remove-labels-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-68"}, "spec": {"limits": [{"type": "Container", "min": {"cpu": "1"}, "defaultRequest": {"cpu": "1500m"}, "max": {"ephemeral-storage": "8Gi"}}, {"type": "PersistentVolumeClaim", "max": {"storage": "5Gi"}, "maxLimitRequestRatio": {"cpu": "10"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-68"}, "spec": {"hard": {"memory": "512Mi", "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "count/queues.example.com": 5, "count/pods": 1, "requests.storage": "50Gi"}}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-69", "labels": {"tenant": "workload-69"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "workload-69"}, "spec": {"limits": [{"type": "Pod", "maxLimitRequestRatio": {"cpu": "2"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-69"}, "spec": {"hard": {"services": 0, "fast.storageclass.storage.k8s.io/persistentvolumeclaims": 5, "configmaps": 1}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "workload-69"}, "spec": {"hard": {"requests.cpu": "1", "limits.memory": "2Gi", "pods": 0}, "scopes": ["Terminating"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "workload-b275", "labels": {"tenant": "workload-b275", "sidecar-twice-fail": "on", "sidecar-guarded-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "workload-b275"}, "spec": {"hard": {"pods": 0}, "scopes": ["NotBestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-b156", "labels": {"tenant": "tenant-b156", "variables-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-b156"}, "spec": {"limits": [{"type": "PersistentVolumeClaim", "min": {"storage": "1Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-b156"}, "spec": {"hard": {"pods": 2}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "tenant-b215", "labels": {"tenant": "tenant-b215", "label-of-namespace-ignore": "on"}}}
---
{"apiVersion": "v1", "kind": "LimitRange", "metadata": {"name": "caps", "namespace": "tenant-b215"}, "spec": {"limits": [{"type": "Container", "min": {"memory": "0"}}, {"type": "PersistentVolumeClaim", "max": {"storage": "50Gi"}}]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-0", "namespace": "tenant-b215"}, "spec": {"hard": {"pods": 0}, "scopes": ["BestEffort"]}}
---
{"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "quota-1", "namespace": "tenant-b215"}, "spec": {"hard": {"count/jobs.batch": 1, "count/deployments.apps": 2, "count/replicasets.apps": 2, "limits.ephemeral-storage": "1Gi", "requests.example.com/gpu": 1}}}
