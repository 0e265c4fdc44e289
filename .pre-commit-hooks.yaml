- id: ksplint
  name: ksplint
  description: Gives the Kubernetes API server's verdict on the changed manifests, offline, and stops plain secrets.
  # It takes every file, since only .ksp.yaml and the kustomizations tell which of them hold secrets.
  entry: ksplint check --pre-commit
  language: python
  # One process sees all the files together, and uses every core by itself.
  require_serial: true
- id: ksplint-fix
  name: ksplint --fix
  description: The same, and first mends in place the findings that have exactly one right answer.
  entry: ksplint check --pre-commit --fix
  language: python
  require_serial: true
