apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: ada}
spec:
  signerName: example.com/people
  usages: [client auth, digital signature]
  expirationSeconds: 3600
  request: |
    LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlISk1IQUNBUUF3RGpFTU1Bb0dBMVVFQXd3RFlXUmhNRmt3
    RXdZSEtvWkl6ajBDQVFZSUtvWkl6ajBEQVFjRApRZ0FFWWpRZzlPa1BucDdMS1dTWkhqck5jcFdVbUcxZDQ0Wlh3ZzE2YUxS
    dVY5blVFd3JKUDViUm5QL1lyVWdRCkJuUWxJUVA3UlJvYkFCcnpHOWhyTzcyRVNLQUFNQW9HQ0NxR1NNNDlCQU1DQTBrQU1F
    WUNJUURNWWpwYzJlancKYkJDcCtBd3JhNkI2T2NEdmxnazFuVjBPSW8wT2tjWVNJQUloQUlDSTZZMk1ZK3k5RmpIazgyaFhO
    dnpwbG1nNApBVW9iMnlUaUUvTVlxWElxCi0tLS0tRU5EIENFUlRJRklDQVRFIFJFUVVFU1QtLS0tLQo=
---
apiVersion: storage.k8s.io/v1
kind: CSINode
metadata: {name: node-1}
spec:
  drivers: [{name: disk.example.com, nodeID: i-0a1b2c, topologyKeys: [example.com/zone], allocatable: {count: 24}}]
---
apiVersion: storage.k8s.io/v1
kind: CSIStorageCapacity
metadata: {name: zone-a}
storageClassName: fast
capacity: 1Ti
maximumVolumeSize: 100Gi
nodeTopology: {matchLabels: {zone: a}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: named}
spec: {attacher: disk.example.com, nodeName: node-1, source: {persistentVolumeName: disk}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: inline}
spec:
  attacher: disk.example.com
  nodeName: node-1
  source:
    inlineVolumeSpec: {accessModes: [ReadWriteOnce], csi: {driver: disk.example.com, volumeHandle: disk}}
---
apiVersion: networking.k8s.io/v1
kind: IPAddress
metadata: {name: 192.0.2.20}
spec: {parentRef: {group: example.com, resource: gateways, namespace: edge, name: web}}
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: db-1}
revision: 1
data: {spec: {replicas: 1}}
---
apiVersion: v1
kind: Event
metadata: {name: counted, namespace: default}
involvedObject: {kind: Pod, name: web, namespace: default}
count: 2
lastTimestamp: 2024-01-02T03:04:05Z
---
apiVersion: v1
kind: Event
metadata: {name: timed, namespace: shop}
involvedObject: {kind: Pod, name: web, namespace: shop}
eventTime: 2024-01-02T03:04:05.000000Z
reportingComponent: example.com/deployer
reportingInstance: deployer-1
action: Deploy
reason: Released
---
apiVersion: events.k8s.io/v1
kind: Event
metadata: {name: series, namespace: shop}
regarding: {kind: Pod, name: web, namespace: shop}
eventTime: 2024-01-02T03:04:05.000000Z
series: {count: 2, lastObservedTime: 2024-01-02T03:04:06.000000Z}
reportingController: example.com/deployer
reportingInstance: deployer-1
type: Normal
action: Deploy
reason: Released
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu}
spec:
  devices:
    requests:
    - name: main
      exactly: {deviceClassName: gpu, tolerations: [{key: example.com/worn, value: "yes", effect: NoSchedule}]}
    - name: spare
      firstAvailable: [{name: large, deviceClassName: gpu, count: 2, tolerations: [{operator: Exists}]}]
    constraints: [{requests: [main, spare/large], matchAttribute: example.com/numa}]
    config: [{requests: [main], opaque: {driver: gpu.example.com, parameters: {sharing: none}}}]
