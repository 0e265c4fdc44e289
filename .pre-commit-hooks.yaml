- id: ksplint
  name: ksplint
  description: Gives the Kubernetes API server's verdict on the changed manifests, offline.
  entry: ksplint check
  language: python
  files: (?i)(\.(ya?ml|json)|(^|/)Kustomization)$
  # One process sees all the files together, and uses every core by itself.
  require_serial: true
