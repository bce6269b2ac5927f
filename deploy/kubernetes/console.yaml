apiVersion: apps/v1
kind: Deployment
metadata:
  name: placeguard-console
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: console}
  template:
    metadata:
      labels: {app.kubernetes.io/component: console}
    spec:
      containers:
        - name: placeguard
          args: [console]
          env:
            - name: PLACEGUARD_CONSOLE__TOKENS
              valueFrom:
                secretKeyRef: {name: placeguard-console, key: PLACEGUARD_CONSOLE__TOKENS}
          ports:
            - {name: http, containerPort: 8400}
          resources:
            requests: {cpu: 250m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: placeguard-console
spec:
  selector: {app.kubernetes.io/component: console}
  ports:
    - {name: http, port: 80, targetPort: http}
