# The API server trusts a long-lived authority, so renewing the serving certificate never has to wait for caBundle.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: ksp-self-signed
  namespace: ksp-system
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: ksp-authority
  namespace: ksp-system
spec:
  isCA: true
  commonName: ksp-authority
  secretName: ksp-authority
  duration: 87600h
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Never}
  issuerRef: {name: ksp-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: ksp-authority
  namespace: ksp-system
spec:
  ca: {secretName: ksp-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: ksp-webhook
  namespace: ksp-system
spec:
  dnsNames: [ksp-webhook.ksp-system.svc]
  secretName: ksp-webhook-tls
  privateKey: {algorithm: ECDSA, size: 256, rotationPolicy: Always}
  issuerRef: {name: ksp-authority}
