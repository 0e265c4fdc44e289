apiVersion: v1
kind: PersistentVolume
metadata: {name: csi}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  csi: {driver: disk.example.com, volumeHandle: disk, controllerPublishSecretRef: &secret {name: disk, namespace: storage}, nodeStageSecretRef: *secret, nodeExpandSecretRef: *secret}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: iscsi}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  iscsi: {targetPortal: "192.0.2.1:3260", iqn: "iqn.2001-04.com.example:storage", initiatorName: naa.0123456789ABCDEF0123456789ABCDEF, lun: 0, secretRef: {name: chap}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: glusterfs}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  glusterfs: {endpoints: gluster, endpointsNamespace: storage, path: data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: rbd}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  rbd: {monitors: ["192.0.2.1:6789"], image: data, secretRef: {name: ceph}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cephfs}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  cephfs: {monitors: ["192.0.2.1:6789"]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: cinder}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  cinder: {volumeID: disk, secretRef: {name: cinder, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: flexvolume}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  flexVolume: {driver: example/lvm, options: {size: 1Gi}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: azurefile}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  azureFile: {secretName: azure, secretNamespace: storage, shareName: data}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: scaleio}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  scaleIO: {gateway: gateway, system: scaleio, volumeName: data, secretRef: {name: scaleio}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: storageos}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  storageos: {volumeName: data, secretRef: {name: storageos, namespace: storage}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: hostpath}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  hostPath: {path: /}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: restored}
spec:
  accessModes: [ReadWriteOncePod]
  storageClassName: fast
  volumeAttributesClassName: gold
  selector: {matchLabels: {disk: ssd}}
  resources: {requests: {storage: 2Gi}, limits: {storage: 4Gi}}
  dataSource: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
  dataSourceRef: {apiGroup: snapshot.storage.k8s.io, kind: VolumeSnapshot, name: nightly}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: annotated, annotations: {volume.beta.kubernetes.io/storage-class: fast}}
spec: {accessModes: [ReadWriteMany], volumeName: disk, resources: {requests: {storage: 1Gi}}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disk.example.com
parameters: {type: ssd}
allowedTopologies:
- matchLabelExpressions: [{key: zone, values: [a, b]}]
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disk.example.com
parameters: {iops: "3000"}
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: disk.example.com}
spec:
  volumeLifecycleModes: [Persistent, Ephemeral]
  tokenRequests: [{audience: disk, expirationSeconds: 3600}]
