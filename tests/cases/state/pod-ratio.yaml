apiVersion: v1
kind: LimitRange
metadata: {name: ratio, namespace: default}
spec:
  limits: [{type: Pod, maxLimitRequestRatio: {cpu: 2}}]
