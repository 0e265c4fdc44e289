# Both mistakes here pass a schema check. The API server refuses them.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: wbe
    spec:
      containers:
        - name: web
          image: nginx:1.27
          resources:
            requests: {memory: 1Gi}
            limits: {memory: 256Mi}
