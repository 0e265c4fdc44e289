apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- namespace.yaml
- certificate.yaml
- server.yaml
- webhook.yaml
images:
# Set newName to where you push the image.
- name: ksp
  newTag: 0.1.0
