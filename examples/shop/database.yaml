# scripts/demo encrypts a copy of this file.
apiVersion: v1
kind: Secret
metadata:
  name: database
stringData:
  password: example-only  # change every quarter
