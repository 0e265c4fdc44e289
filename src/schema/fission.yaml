# The fields of Fission's kinds, up to v1.27, in the dialect of a CRD's schema. A `$ref` names another entry of this
# file or a struct of the built-in tables. What Fission checks with CEL is in the Rust files beside this one.
# The formats `go-int32` and `go-quantity` mark what passes the schema and then fails in the webhook's decoder.

string: {type: string}
int: {type: integer}
count: {type: integer, minimum: 0}
int32: {type: integer, format: go-int32}
bool: {type: boolean}
label: {type: string, maxLength: 63, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?$'}
strings: {type: object, additionalProperties: {$ref: string}}
annotations: {type: object, nullable: true, additionalProperties: {$ref: string}}
set: {type: array, items: {$ref: string}, x-kubernetes-list-type: set}
quantity:
  format: go-quantity
  x-kubernetes-int-or-string: true
  pattern: '^[+-]?(\d+\.?\d*|\.\d+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?(\d+\.?\d*|\.\d+))?$'

EnvironmentRef:
  type: object
  required: [namespace]
  properties: {namespace: {$ref: string}, name: {$ref: label}}
ObjectRefs:
  type: array
  nullable: true
  x-kubernetes-list-type: map
  x-kubernetes-list-map-keys: [name]
  items:
    type: object
    required: [namespace, name]
    properties: {namespace: {$ref: string}, name: {$ref: label}}
FunctionRef:
  type: object
  required: [type, name]
  properties:
    type: {type: string, enum: [name, function-weights]}
    name: {$ref: string}
    functionweights: {type: object, nullable: true, additionalProperties: {$ref: int}}
Archive:
  type: object
  properties:
    type: {type: string, enum: ["", literal, url, oci]}
    literal: {type: string, format: byte}
    url: {$ref: string}
    checksum: {type: object, properties: {type: {$ref: string}, sum: {$ref: string}}}
    oci:
      type: object
      required: [image]
      properties:
        image: {type: string, minLength: 1}
        digest: {type: string, pattern: '^sha256:[0-9a-f]{64}$'}
        subPath: {$ref: string}
        imagePullSecrets: {type: array, items: {$ref: core.v1.LocalObjectReference}}
Conditions: {type: array, items: {$ref: meta.v1.Condition}}
Status:
  type: object
  properties: {conditions: {$ref: Conditions}, observedGeneration: {$ref: int}}

Function:
  type: object
  required: [environment, package, InvokeStrategy]
  properties:
    environment: {$ref: EnvironmentRef}
    package:
      type: object
      properties:
        functionName: {$ref: string}
        packageref:
          type: object
          properties: {name: {$ref: label}, namespace: {$ref: string}, resourceversion: {$ref: string}}
    secrets: {$ref: ObjectRefs}
    configmaps: {$ref: ObjectRefs}
    resources: {$ref: core.v1.ResourceRequirements}
    InvokeStrategy:
      type: object
      properties:
        StrategyType: {$ref: string}
        ExecutionStrategy:
          type: object
          properties:
            ExecutorType: {$ref: string}
            MinScale: {$ref: int}
            MaxScale: {$ref: int}
            TargetCPUPercent: {$ref: int}
            SpecializationTimeout: {$ref: int}
            hpaMetrics: {type: array, items: {$ref: autoscaling.v2.MetricSpec}}
            hpaBehavior: {$ref: autoscaling.v2.HorizontalPodAutoscalerBehavior}
    functionTimeout: {$ref: int}
    idletimeout: {$ref: int}
    concurrency: {$ref: int}
    requestsPerPod: {$ref: int}
    retainPods: {$ref: int}
    onceOnly: {$ref: bool}
    podspec: {$ref: core.v1.PodSpec}
    streaming:
      type: object
      properties:
        protocol: {type: string, default: auto, enum: [auto, sse, chunked, websocket]}
        idleTimeoutSeconds: {$ref: count}
        maxDurationSeconds: {$ref: count}
    tool:
      type: object
      properties:
        description: {$ref: string}
        toolName: {type: string, pattern: '^[a-zA-Z0-9_-]{1,64}$'}
        inputSchema: {x-kubernetes-preserve-unknown-fields: true}

Environment:
  type: object
  required: [version, runtime]
  properties:
    version: {type: integer, minimum: 1, maximum: 3}
    runtime:
      type: object
      required: [image]
      properties:
        image: {$ref: string}
        container: {$ref: core.v1.Container}
        podspec: {$ref: core.v1.PodSpec}
    builder:
      type: object
      properties:
        image: {$ref: string}
        command: {$ref: string}
        container: {$ref: core.v1.Container}
        podspec: {$ref: core.v1.PodSpec}
    allowedFunctionsPerContainer: {type: string, enum: [single, infinite]}
    poolsize: {$ref: count}
    terminationGracePeriod: {$ref: count}
    resources: {$ref: core.v1.ResourceRequirements}
    allowAccessToExternalNetwork: {$ref: bool}
    keeparchive: {$ref: bool}
    imagepullsecret: {$ref: string}

Package:
  type: object
  required: [environment]
  properties:
    environment: {$ref: EnvironmentRef}
    source: {$ref: Archive}
    deployment: {$ref: Archive}
    buildcmd: {$ref: string}
PackageStatus:
  type: object
  properties:
    conditions: {$ref: Conditions}
    buildstatus: {$ref: string}
    buildlog: {$ref: string}
    lastUpdateTimestamp: {type: string, format: date-time, nullable: true}

HTTPTrigger:
  type: object
  required: [functionref]
  properties:
    functionref: {$ref: FunctionRef}
    relativeurl: {$ref: string}
    prefix: {$ref: string}
    method: {type: string, enum: ["", GET, HEAD, POST, PUT, PATCH, DELETE, CONNECT, OPTIONS, TRACE]}
    methods:
      type: array
      x-kubernetes-list-type: set
      items: {type: string, enum: [GET, HEAD, POST, PUT, PATCH, DELETE, CONNECT, OPTIONS, TRACE]}
    host: {type: string, pattern: '^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*)?$'}
    keepPrefix: {$ref: bool}
    createingress: {$ref: bool}
    ingressconfig:
      type: object
      properties: {path: {$ref: string}, host: {$ref: string}, tls: {$ref: string}, annotations: {$ref: annotations}}
    corsConfig:
      type: object
      properties:
        allowOrigins: {$ref: set}
        allowMethods: {$ref: set}
        allowHeaders: {$ref: set}
        exposeHeaders: {$ref: set}
        allowCredentials: {$ref: bool}
        maxAge: {$ref: string}
    routeConfig:
      type: object
      required: [provider]
      properties:
        provider: {type: string, enum: [ingress, gateway]}
        hostnames: {$ref: set}
        path: {$ref: string}
        tls: {$ref: string}
        annotations: {$ref: annotations}
        gateway:
          type: object
          properties:
            parentRefs:
              type: array
              items:
                type: object
                required: [name]
                properties:
                  name: {$ref: string}
                  namespace: {$ref: string}
                  sectionName: {$ref: string}
                  port: {type: integer, minimum: 1, maximum: 65535}

KubernetesWatchTrigger:
  type: object
  required: [namespace, type, functionref]
  properties:
    namespace: {$ref: label}
    type: {$ref: string}
    functionref: {$ref: FunctionRef}
    labelselector: {$ref: strings}

MessageQueueTrigger:
  type: object
  required: [topic]
  properties:
    topic: {$ref: string}
    functionref: {$ref: FunctionRef}
    messageQueueType: {$ref: string}
    mqtkind: {$ref: string}
    respTopic: {$ref: string}
    errorTopic: {$ref: string}
    contentType: {$ref: string}
    secret: {$ref: string}
    maxRetries: {$ref: int}
    pollingInterval: {$ref: int32}
    cooldownPeriod: {$ref: int32}
    minReplicaCount: {$ref: int32}
    maxReplicaCount: {$ref: int32}
    metadata: {$ref: strings}
    podspec: {$ref: core.v1.PodSpec}

TimeTrigger:
  type: object
  required: [cron, functionref]
  properties:
    cron: {$ref: string}
    functionref: {$ref: FunctionRef}
    method: {type: string, default: POST}
    subpath: {type: string, default: /}

CanaryConfig:
  type: object
  required: [trigger, newfunction, oldfunction]
  properties:
    trigger: {$ref: string}
    newfunction: {$ref: string}
    oldfunction: {$ref: string}
    weightincrement: {$ref: int}
    failurethreshold: {$ref: int}
    duration: {$ref: string}
    failureType: {$ref: string}
CanaryConfigStatus:
  type: object
  properties: {conditions: {$ref: Conditions}, status: {$ref: string}}

FissionTenant:
  type: object
  required: [namespace]
  properties: {namespace: {$ref: label}, functionNamespace: {$ref: label}, builderNamespace: {$ref: label}}
