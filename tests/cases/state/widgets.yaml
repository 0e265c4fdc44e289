apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.review.example.com}
spec:
  group: review.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    subresources: {status: {}}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          status: {type: object, properties: {phase: {type: string, enum: [Ready]}}}
          spec:
            type: object
            properties:
              host: {type: string, format: hostname}
              mail: {type: string, format: email}
              span: {type: string, format: duration}
              moment: {type: string, format: date-time}
              day: {type: string, format: date}
              blob: {type: string, format: byte}
              address: {type: string, format: ipv4}
              link: {type: string, format: uri}
              id: {type: string, format: uuid}
              small: {type: integer, format: int32}
              step: {type: number, multipleOf: 0.1}
              half: {type: integer, minimum: 0.5}
              runes: {type: string, maxLength: 2}
              word: {type: string, pattern: '^\w+$'}
              posix: {type: string, pattern: '^[[:alpha:]]\Q.\E\pL{,2}$'}
              choice: {type: string, nullable: true, enum: [a]}
              port: {x-kubernetes-int-or-string: true, minimum: 1, pattern: "%$"}
              numbers: {type: array, x-kubernetes-list-type: set, items: {type: number}}
              filled: {type: array, items: {type: string, default: a}}
              counts: {type: object, minProperties: 1, additionalProperties: {type: integer}}
              keyed: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [a, b], items: {type: object, required: [a], properties: {a: {type: string}, b: {type: integer, default: 1}}}}
              either: {type: object, properties: {a: {type: string}, b: {type: string}}, oneOf: [{required: [a]}, {required: [b]}]}
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {a: {type: object}}}
              escaped: {type: object, properties: {a-b: {type: integer}, namespace: {type: integer}}, x-kubernetes-validations: [{rule: "self.a__dash__b < self.__namespace__"}]}
              amount: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "quantity(self).asInteger() > 0"}]}
              release: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "semver(self, true).isLessThan(semver('1.2.0'))"}]}
              network: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "cidr('10.0.0.0/8').containsCIDR(self)"}]}
              site: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "url(self).getPort() == '' && url(self).getQuery().size() < 2"}]}
              wait: {type: string, maxLength: 64, format: duration, x-kubernetes-validations: [{rule: "self <= duration('48h')"}]}
              once: {type: string, maxLength: 64, x-kubernetes-validations: [{rule: "self == oldSelf"}]}
              grows: {type: integer, x-kubernetes-validations: [{rule: "self >= oldSelf.orValue(5)", optionalOldSelf: true}]}
              members: {type: array, maxItems: 9, x-kubernetes-list-type: set, items: {type: integer}, x-kubernetes-validations: [{rule: "self == oldSelf"}]}
              ratio: {type: number, x-kubernetes-validations: [{rule: "self / 2.0 == 0.5"}]}
