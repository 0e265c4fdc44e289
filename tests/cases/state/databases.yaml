# An operator's CRD with the features that real ones combine.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: databases.store.example.com}
spec:
  group: store.example.com
  scope: Namespaced
  names: {kind: Database, plural: databases}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.instances, statusReplicasPath: .status.instances}
    schema:
      openAPIV3Schema:
        type: object
        required: [spec]
        x-kubernetes-validations:
        - {rule: 'size(self.metadata.name) <= 20', message: the name is too long, fieldPath: .metadata}
        - {rule: '!has(self.spec.cloneOf) || self.spec.cloneOf != self.metadata.name', message: it cannot clone itself, fieldPath: .spec.cloneOf}
        properties:
          metadata:
            type: object
            properties:
              name: {type: string, pattern: '^[a-z]'}
          status:
            type: object
            properties:
              instances: {type: integer}
              phase: {type: string, enum: [Ready, Failed]}
          spec:
            type: object
            x-kubernetes-validations:
            - {rule: 'self.sync < self.instances', message: too many synchronous replicas, fieldPath: .sync, reason: FieldValueForbidden}
            - {rule: 'has(self.cloneOf) == has(oldSelf.cloneOf)', message: cloneOf cannot be added or removed}
            - {rule: '[has(self.s3), has(self.gcs), has(self.azure)].filter(x, x).size() <= 1', message: one store at most}
            - {rule: '!has(self.primary) || has(self.users) && self.users.exists(u, u.name == self.primary)', messageExpression: '"no user is called %s".format([self.primary])'}
            properties:
              instances: {type: integer, format: int32, minimum: 1, default: 1}
              sync: {type: integer, default: 0}
              cloneOf: {type: string, maxLength: 63}
              primary: {type: string, maxLength: 63}
              s3: {type: object, properties: {bucket: {type: string}}}
              gcs: {type: object, properties: {bucket: {type: string}}}
              azure: {type: object, properties: {bucket: {type: string}}}
              version:
                type: string
                maxLength: 32
                x-kubernetes-validations:
                - {rule: 'isSemver(self, true)', message: not a version}
                - {rule: '!semver(self, true).isLessThan(semver(oldSelf, true))', message: no downgrade}
                - {rule: 'semver(self, true).major() - semver(oldSelf, true).major() <= 1', message: one major version at a time}
              size:
                x-kubernetes-int-or-string: true
                anyOf: [{type: integer}, {type: string}]
                pattern: '^(\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))(([KMGTPE]i)|[numkMGTPE]|([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+))))?$'
                x-kubernetes-validations:
                - {rule: 'quantity(string(self)).compareTo(quantity(string(oldSelf))) >= 0', message: it cannot shrink}
              surge:
                x-kubernetes-int-or-string: true
                x-kubernetes-validations:
                - {rule: "type(self) == int ? self >= 0 : self.matches('^(100|[0-9]{1,2})%$')"}
              tier:
                type: string
                enum: [legacy, standard, premium]
                x-kubernetes-validations:
                - {rule: "self != 'legacy' || oldSelf.orValue('') == 'legacy'", optionalOldSelf: true, message: legacy is closed}
              users:
                type: array
                maxItems: 16
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, host]
                x-kubernetes-validations:
                - {rule: 'self.all(i, a, self.all(j, b, i == j || !has(a.uid) || a.?uid != b.?uid))', message: uids must differ}
                items:
                  type: object
                  required: [name]
                  properties:
                    name: {type: string, maxLength: 32}
                    host: {type: string, maxLength: 32, default: '%'}
                    uid: {type: integer, x-kubernetes-validations: [{rule: self == oldSelf}]}
                    grants: {type: array, maxItems: 8, x-kubernetes-list-type: set, items: {type: string, enum: [read, write, admin]}}
              extensions:
                type: array
                maxItems: 16
                x-kubernetes-list-type: set
                items: {type: string, maxLength: 32}
                x-kubernetes-validations:
                - {rule: 'sets.contains(self, oldSelf)', message: extensions cannot be removed}
              parameters:
                type: object
                maxProperties: 16
                additionalProperties: {type: string, maxLength: 64}
                x-kubernetes-validations:
                - {rule: "!('port' in self)", message: the port is fixed, fieldPath: "['port']"}
                - {rule: "self[?'max_connections'].optMap(n, int(n) <= 1000).orValue(true)"}
                - {rule: "oldSelf.all(k, v, !k.startsWith('init_') || k in self && self[k] == v)"}
              window:
                type: object
                required: [start]
                x-kubernetes-validations:
                - {rule: '!has(self.end) || self.end - self.start >= self.length'}
                - {rule: "self.start.getDayOfWeek(self.zone) in [0, 6]", message: weekends only}
                properties:
                  start: {type: string, format: date-time}
                  end: {type: string, format: date-time}
                  length: {type: string, format: duration, default: 1h}
                  zone: {type: string, maxLength: 32, default: UTC}
              retention:
                type: string
                maxLength: 16
                x-kubernetes-validations: [{rule: "duration(self) >= duration('24h')"}]
              network:
                type: object
                x-kubernetes-validations:
                - {rule: '!has(self.address) || self.allow.exists(c, cidr(c).containsIP(self.address))'}
                - {rule: 'self.allow.all(c, isCIDR(c) && cidr(c) == cidr(c).masked())'}
                - {rule: "!has(self.hook) || isURL(self.hook) && url(self.hook).getScheme() == 'https' && url(self.hook).getPort() in ['', '443']"}
                - {rule: '!has(self.x__dash__alias) || !format.dns1123Subdomain().validate(self.x__dash__alias).hasValue()'}
                - {rule: "!has(self.namespace) || !self.namespace.startsWith('kube-')"}
                properties:
                  allow: {type: array, maxItems: 8, default: [10.0.0.0/8], items: {type: string, maxLength: 43}}
                  address: {type: string, maxLength: 39}
                  hook: {type: string, maxLength: 200}
                  x-alias: {type: string, maxLength: 253}
                  namespace: {type: string, maxLength: 63}
              weights:
                type: array
                maxItems: 8
                items: {type: number, minimum: 0, exclusiveMinimum: true}
                x-kubernetes-validations: [{rule: 'self.sum() == 1.0'}, {rule: self.isSorted()}]
              auth:
                type: object
                oneOf: [{required: [password]}, {required: [secret]}]
                properties:
                  password: {type: string, format: password, minLength: 8}
                  secret: {type: object, x-kubernetes-map-type: atomic, properties: {name: {type: string, default: ''}}}
                  ca: {type: string, format: byte, maxLength: 64, x-kubernetes-validations: [{rule: size(self) >= 4}]}
              sidecar: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: "self.kind in ['Pod', 'Job']"}]}
              values: {x-kubernetes-preserve-unknown-fields: true}
              note: {type: string, nullable: true, maxLength: 5}
              limits: {type: object, additionalProperties: {type: object, properties: {cpu: {type: integer, default: 1, maximum: 8}}}}
  - name: v1alpha1
    served: true
    storage: false
    deprecated: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec: {type: object, properties: {replicas: {type: integer}, instances: {type: integer}, version: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}, tier: {type: string}}}
