# What the workers and the console have: probes, and a copy of the image's compiled kernels,
# because Numba refuses a cache that it cannot write to.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      terminationGracePeriodSeconds: 60
      initContainers:
        - name: kernels
          image: placeguard
          command: [cp, -R, /var/cache/numba/., /numba]
          resources:
            requests: {cpu: 50m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: numba, mountPath: /numba}
      containers:
        - name: placeguard
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 20
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          volumeMounts:
            - {name: numba, mountPath: /var/cache/numba}
      volumes:
        - {name: numba, emptyDir: {}}
