apiVersion: apps/v1
kind: Deployment
metadata:
  name: placeguard-tip-classifier
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: tip-classifier}
  template:
    metadata:
      labels: {app.kubernetes.io/component: tip-classifier}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9401"}
    spec:
      containers:
        - name: placeguard
          args: [worker, tip-classifier]
          ports:
            - {name: http, containerPort: 9401}
          resources:
            requests: {cpu: 500m, memory: 512Mi}
            limits: {memory: 2Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: placeguard-profile-updater
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/component: profile-updater}
  template:
    metadata:
      labels: {app.kubernetes.io/component: profile-updater}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9402"}
    spec:
      containers:
        - name: placeguard
          args: [worker, profile-updater]
          ports:
            - {name: http, containerPort: 9402}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: placeguard-risk-worker
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/component: risk-worker}
  template:
    metadata:
      labels: {app.kubernetes.io/component: risk-worker}
      annotations: {prometheus.io/scrape: "true", prometheus.io/port: "9403"}
    spec:
      containers:
        - name: placeguard
          args: [worker, risk-worker]
          ports:
            - {name: http, containerPort: 9403}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
