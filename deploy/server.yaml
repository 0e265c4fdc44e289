apiVersion: apps/v1
kind: Deployment
metadata:
  name: ksp-webhook
  namespace: ksp-system
spec:
  replicas: 2
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: ksp-webhook}
  template:
    metadata:
      labels: {app.kubernetes.io/name: ksp-webhook}
    spec:
      # The webhook never calls the API server.
      automountServiceAccountToken: false
      # The pause before SIGTERM, and then up to 30 s for the calls in flight.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: ksp-webhook}
      containers:
      - name: webhook
        image: ksp
        args: [serve, webhook, --cert-dir, /etc/ksp/tls]
        ports:
        - {name: https, containerPort: 9443}
        readinessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          periodSeconds: 5
        livenessProbe:
          httpGet: {path: /healthz, port: https, scheme: HTTPS}
          timeoutSeconds: 5
        lifecycle:
          # Calls keep coming until every node has heard that the pod is going.
          preStop:
            sleep: {seconds: 5}
        resources:
          requests: {cpu: 50m, memory: 64Mi}
          limits: {memory: 512Mi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        # Not a subPath, which would never see a renewed certificate.
        - {name: tls, mountPath: /etc/ksp/tls, readOnly: true}
      volumes:
      - name: tls
        secret: {secretName: ksp-webhook-tls}
---
apiVersion: v1
kind: Service
metadata:
  name: ksp-webhook
  namespace: ksp-system
spec:
  selector: {app.kubernetes.io/name: ksp-webhook}
  ports:
  - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ksp-webhook
  namespace: ksp-system
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: ksp-webhook}
