# One field for each schema of keywords.jsonl. The old objects of its updates were stored under a laxer schema.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: keywords.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Keyword, plural: keywords}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          v0: {type: number, multipleOf: 0.5}
          v1: {type: number, minimum: 0.5, maximum: 2.5}
          v2: {type: number, multipleOf: 2.5}
          v3: {type: integer}
          v4:
            type: integer
            enum: [1]
          v5: {type: string, format: date}
          v6: {type: string, format: date-time}
          v7: {type: string, format: duration}
          v8: {type: string, format: email}
          v9: {type: string, format: hostname}
          v10: {type: string, format: ipv4}
          v11: {type: string, format: ipv6}
          v12: {type: string, format: cidr}
          v13: {type: string, format: mac}
          v14: {type: string, format: uuid4}
          v15: {type: string, format: isbn}
          v16: {type: string, format: credit-card}
          v17: {type: string, format: ssn}
          v18: {type: string, format: hexcolor}
          v19: {type: string, format: rgbcolor}
          v20: {type: string, format: bsonobjectid}
          v21: {type: string, format: byte}
          v22:
            type: string
            format: byte
            maxLength: 9
            x-kubernetes-validations:
            - {rule: self.size() > 0}
          v23: {type: object, additionalProperties: true}
          v24: {type: object, additionalProperties: false}
          v25:
            type: array
            x-kubernetes-preserve-unknown-fields: true
            items: {type: object}
          v26:
            type: array
            items: {type: string, default: a}
          v27:
            type: array
            items: {x-kubernetes-preserve-unknown-fields: true}
          v28:
            type: array
            items: {x-kubernetes-int-or-string: true}
          v29:
            type: array
            x-kubernetes-list-type: set
            items:
              type: object
              x-kubernetes-map-type: atomic
              additionalProperties: {type: integer}
          v30: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
          v31:
            type: array
            maxItems: 2000
            items: {type: integer}
            x-kubernetes-validations:
            - {rule: 'self.all(a, self.size() > 0 && [1, 2, 3].all(b, b != a - 9))'}
          v32:
            type: array
            maxItems: 1000
            items: {type: integer}
            x-kubernetes-validations:
            - {rule: 'self.all(a, self.all(b, a == b))'}
          r0: {type: string, maxLength: 2}
          r1:
            type: object
            required: [a]
            properties:
              a: {type: string}
              b: {type: string}
          r2:
            type: array
            items:
              type: string
              enum: [a]
          r3:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [k]
            items:
              type: object
              required: [k]
              properties:
                k: {type: string}
                v: {type: integer, minimum: 1}
          r4:
            type: array
            x-kubernetes-list-type: set
            items: {type: string}
          r5:
            type: integer
            x-kubernetes-validations:
            - {rule: self > 0}
          r6:
            type: integer
            x-kubernetes-validations:
            - {rule: self > oldSelf}
          r7:
            type: integer
            x-kubernetes-validations:
            - {rule: 1 / self > 0}
          r8:
            type: array
            maxItems: 9
            items:
              type: integer
              x-kubernetes-validations:
              - {rule: self > 0}
          r9: {type: integer}
          r10:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            required: [a]
          n0:
            type: object
            required: [a]
            properties:
              a: {type: string, nullable: true}
              b: {type: string, nullable: true, enum: [x]}
          n1:
            type: array
            items:
              type: object
              required: [a]
              properties:
                a: {type: string, nullable: true}
          n2: {type: string, pattern: '^[\p{L}\p{Z}\p{N}_.:/=+\-@]{1,256}$'}
