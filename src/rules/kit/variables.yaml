# The types of the variables `request` and `namespaceObject` in a policy's expressions. Fields that share a `$ref`
# have one type, and so can be compared. An int-or-string is `dyn`.
kind: {type: object, properties: {group: &string {type: string}, version: *string, kind: *string}}
resource: {type: object, properties: {group: *string, version: *string, resource: *string}}
request:
  type: object
  properties:
    kind: {$ref: kind}
    resource: {$ref: resource}
    subResource: *string
    requestKind: {$ref: kind}
    requestResource: {$ref: resource}
    requestSubResource: *string
    name: *string
    namespace: *string
    operation: *string
    userInfo:
      type: object
      properties:
        username: *string
        uid: *string
        groups: &strings {type: array, items: *string}
        extra: {type: object, additionalProperties: *strings}
    dryRun: {type: boolean}
    options: {x-kubernetes-int-or-string: true}
namespaceObject:
  type: object
  properties:
    metadata:
      type: object
      properties:
        name: *string
        generateName: *string
        namespace: *string
        labels: &map {type: object, additionalProperties: *string}
        annotations: *map
        UID: *string
        creationTimestamp: &time {type: string, format: date-time}
        deletionTimestamp: *time
        deletionGracePeriodSeconds: {type: integer}
        generation: {type: integer}
        resourceVersion: *string
        finalizers: *strings
    spec: {type: object, properties: {finalizers: *strings}}
    status:
      type: object
      properties:
        phase: *string
        conditions:
          type: array
          items:
            type: object
            properties: {status: *string, type: *string, lastTransitionTime: *time, message: *string, reason: *string}
