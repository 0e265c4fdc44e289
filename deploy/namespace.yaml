apiVersion: v1
kind: Namespace
metadata:
  name: ksp-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
