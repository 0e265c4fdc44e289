# Valid manifests for scripts/differential to mutate. Between them they use every struct that has rules.
apiVersion: v1
kind: Pod
metadata:
  name: containers
  labels: {app: web}
  annotations: {controller.kubernetes.io/pod-deletion-cost: "10"}
  finalizers: [example.com/cleanup]
spec:
  serviceAccountName: web
  activeDeadlineSeconds: 600
  terminationGracePeriodSeconds: 20
  imagePullSecrets: [{name: registry}]
  readinessGates: [{conditionType: example.com/ready}]
  resourceClaims: [{name: gpu, resourceClaimName: gpu}, {name: nic, resourceClaimTemplateName: nic}]
  initContainers:
  - {name: setup, image: "busybox:1.36", ports: [{containerPort: 80, hostPort: 8080}], resources: {limits: {cpu: 1}}}
  - name: proxy
    image: envoy
    restartPolicy: Always
    resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]
    startupProbe: {grpc: {port: 9901}, terminationGracePeriodSeconds: 5}
    lifecycle: {preStop: {sleep: {seconds: 10}}}
  containers:
  - name: web
    image: nginx:1.27
    ports: [{name: http, containerPort: 80, hostPort: 8080}, {name: dns, containerPort: 53, hostPort: 8080, protocol: UDP}]
    env:
    - {name: MODE, value: fast}
    - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
    - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
    - {name: NOTE, valueFrom: {fieldRef: {fieldPath: "metadata.annotations['Example.com/note']"}}}
    - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
    - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1Mi}}}
    - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: level}}}
    - {name: TOKEN, valueFrom: {secretKeyRef: {name: api, key: token}}}
    envFrom: [{configMapRef: {name: settings}, prefix: APP_}, {secretRef: {name: api}}]
    resources:
      requests: {cpu: 100m, memory: 64Mi, example.com/gpu: 1, hugepages-2Mi: 4Mi}
      limits: {cpu: 1, memory: 1Gi, example.com/gpu: 1, hugepages-2Mi: 4Mi, ephemeral-storage: 1Gi}
      claims: [{name: gpu, request: main}, {name: nic}]
    resizePolicy: [{resourceName: memory, restartPolicy: RestartContainer}, {resourceName: cpu, restartPolicy: NotRequired}]
    livenessProbe: {httpGet: {port: http, httpHeaders: [{name: X-Probe, value: live}]}}
    readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}
    startupProbe: {exec: {command: ["true"]}}
    lifecycle: {postStart: {exec: {command: ["true"]}}, preStop: {httpGet: {port: 80, path: /stop}}}
---
apiVersion: v1
kind: Pod
metadata: {name: whole-pod-resources}
spec:
  restartPolicy: Never
  resources: {requests: {cpu: 1, memory: 1Gi}, limits: {cpu: 2, memory: 2Gi, hugepages-2Mi: 8Mi}}
  initContainers:
  - {name: proxy, image: envoy, restartPolicy: Always, resources: {requests: {cpu: 500m}}}
  - {name: setup, image: busybox, resources: {requests: {cpu: 500m, memory: 1Gi}}}
  containers:
  - {name: web, image: nginx, resources: {requests: {cpu: 500m}, limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: volumes}
spec:
  serviceAccountName: web
  containers:
  - name: web
    image: nginx
    securityContext: {privileged: true}
    volumeMounts:
    - {name: cache, mountPath: /cache, subPath: web}
    - {name: host, mountPath: /host, mountPropagation: Bidirectional}
    - {name: keys, mountPath: /keys, readOnly: true, recursiveReadOnly: Enabled, subPathExpr: $(APP)}
    volumeDevices: [{name: disk, devicePath: /dev/disk}, {name: scratch, devicePath: /dev/scratch}]
  volumes:
  - {name: cache, emptyDir: {sizeLimit: 1Gi}}
  - {name: host, hostPath: {path: /var/log, type: Directory}}
  - {name: keys, secret: {secretName: keys, items: [{key: key, path: tls/key, mode: 256}]}}
  - {name: conf, configMap: {name: conf, defaultMode: 420}}
  - {name: disk, persistentVolumeClaim: {claimName: disk}}
  - name: scratch
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {app: web}}
        spec: {accessModes: [ReadWriteOnce], volumeMode: Block, resources: {requests: {storage: 1Gi}}}
  - name: facts
    downwardAPI:
      items:
      - {path: labels, fieldRef: {fieldPath: metadata.labels}}
      - {path: cpu, resourceFieldRef: {containerName: web, resource: limits.cpu}}
  - name: all
    projected:
      sources:
      - secret: {name: keys, items: [{key: a, path: a}]}
      - configMap: {name: conf, items: [{key: b, path: b}]}
      - downwardAPI: {items: [{path: name, fieldRef: {fieldPath: metadata.name}}]}
      - serviceAccountToken: {path: token, expirationSeconds: 3600}
      - clusterTrustBundle: {signerName: example.com/signer, labelSelector: {}, path: roots}
      - podCertificate: {signerName: example.com/signer, keyType: ED25519, credentialBundlePath: bundle}
  - {name: store, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: store}}}
  - {name: model, image: {reference: "models/small:1"}}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: network-volumes}
template:
  spec:
    containers: [{name: web, image: nginx}]
    volumes:
    - {name: nfs, nfs: {server: files.example.com, path: /export}}
    - {name: git, gitRepo: {repository: "https://example.com/web.git", directory: web}}
    - {name: gce, gcePersistentDisk: {pdName: disk, partition: 1}}
    - {name: aws, awsElasticBlockStore: {volumeID: vol-1, partition: 1}}
    - name: iscsi
      iscsi:
        targetPortal: 192.0.2.1:3260
        iqn: iqn.2001-04.com.example:storage
        initiatorName: eui.0123456789ABCDEF
        lun: 0
        chapAuthSession: true
        secretRef: {name: chap}
    - {name: fc, fc: {targetWWNs: [500a0982991b8dc5], lun: 2}}
    - {name: gluster, glusterfs: {endpoints: gluster, path: data}}
    - {name: flocker, flocker: {datasetName: data}}
    - {name: rbd, rbd: {monitors: ["192.0.2.1:6789"], image: data}}
    - {name: ceph, cephfs: {monitors: ["192.0.2.1:6789"]}}
    - {name: cinder, cinder: {volumeID: disk, secretRef: {name: cinder}}}
    - {name: quobyte, quobyte: {registry: "registry:7861", volume: data}}
    - {name: flex, flexVolume: {driver: example/lvm, options: {size: 1Gi}}}
    - {name: share, azureFile: {secretName: azure, shareName: data}}
    - {name: azure, azureDisk: {diskName: data, diskURI: "https://example.com/data.vhd"}}
    - {name: vsphere, vsphereVolume: {volumePath: data.vmdk}}
    - {name: photon, photonPersistentDisk: {pdID: disk}}
    - {name: portworx, portworxVolume: {volumeID: disk}}
    - {name: scaleio, scaleIO: {gateway: gateway, system: scaleio, volumeName: data, secretRef: {name: scaleio}}}
    - {name: storageos, storageos: {volumeName: data, secretRef: {name: storageos}}}
---
apiVersion: v1
kind: Pod
metadata: {name: placement, labels: {app: web, tenant: shop, revision: "7"}}
spec:
  containers: [{name: web, image: nginx}]
  schedulingGates: [{name: example.com/quota}]
  nodeSelector: {disk: ssd}
  tolerations:
  - {key: dedicated, value: web, effect: NoSchedule}
  - {key: lost, operator: Exists, effect: NoExecute, tolerationSeconds: 30}
  topologySpreadConstraints:
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 2, labelSelector: {matchLabels: {app: web}}}
  - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: ScheduleAnyway, labelSelector: {matchLabels: {app: web}}}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
        - matchExpressions: [{key: zone, operator: In, values: [a, b]}, {key: cores, operator: Gt, values: ["4"]}]
          matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: neighbours, labels: {app: web, tenant: shop, revision: "7"}}
spec:
  containers: [{name: web, image: nginx}]
  hostname: web
  subdomain: shop
  dnsPolicy: None
  dnsConfig: {nameservers: [192.0.2.53], searches: [example.com, example.org.], options: [{name: ndots, value: "2"}]}
  hostAliases: [{ip: 192.0.2.7, hostnames: [db.example.com]}]
  topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: zone
    whenUnsatisfiable: DoNotSchedule
    labelSelector: {matchLabels: {app: web}}
    matchLabelKeys: [revision]
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
      - topologyKey: zone
        namespaces: [shop]
        namespaceSelector: {matchLabels: {team: shop}}
        labelSelector: {matchExpressions: [{key: app, operator: In, values: [db]}]}
        matchLabelKeys: [revision]
        mismatchLabelKeys: [tenant]
    podAntiAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
      - {weight: 50, podAffinityTerm: {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: web}}}}
---
apiVersion: v1
kind: Pod
metadata:
  name: linux
  annotations:
    seccomp.security.alpha.kubernetes.io/pod: runtime/default
    container.seccomp.security.alpha.kubernetes.io/web: localhost/web.json
    container.apparmor.security.beta.kubernetes.io/web: localhost/web
    scheduler.alpha.kubernetes.io/tolerations: '[{"key": "dedicated", "operator": "Exists"}]'
spec:
  os: {name: linux}
  hostUsers: false
  securityContext:
    runAsUser: 1000
    fsGroup: 2000
    supplementalGroups: [3000]
    seccompProfile: {type: RuntimeDefault}
    appArmorProfile: {type: RuntimeDefault}
    seLinuxOptions: {level: s0}
    sysctls: [{name: net.core.somaxconn, value: "1024"}, {name: kernel.shm_rmid_forced, value: "1"}, {name: fs/mqueue/msg_max, value: "9"}]
  containers:
  - name: web
    image: nginx
    securityContext:
      allowPrivilegeEscalation: false
      procMount: Unmasked
      capabilities: {add: [NET_ADMIN], drop: [ALL]}
      seccompProfile: {type: Localhost, localhostProfile: web.json}
      appArmorProfile: {type: Localhost, localhostProfile: web}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}}
  containers:
  - name: web
    image: iis
    ports: [{containerPort: 80}]
    securityContext: {windowsOptions: {gmsaCredentialSpecName: web, gmsaCredentialSpec: "{}", runAsUserName: 'example.com\web'}}
---
apiVersion: v1
kind: Pod
metadata: {name: mirror, annotations: {kubernetes.io/config.mirror: static}}
spec:
  nodeName: node-1
  priorityClassName: system-node-critical
  hostIPC: true
  hostPID: true
  containers: [{name: web, image: nginx}]
---
apiVersion: v1
kind: Pod
metadata: {name: confined, namespace: restricted}
spec:
  securityContext:
    runAsNonRoot: true
    seccompProfile: {type: RuntimeDefault}
    seLinuxOptions: {type: container_t}
    sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]
  volumes: [{name: cache, emptyDir: {}}]
  containers:
  - name: web
    image: nginx
    ports: [{containerPort: 80}]
    readinessProbe: {tcpSocket: {port: 80}}
    lifecycle: {preStop: {httpGet: {port: 80}}}
    securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}}
