# What every pod has: the settings, the secrets and the restricted Pod Security Standard.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: any
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: placeguard
          image: placeguard
          envFrom:
            - configMapRef: {name: placeguard}
            - secretRef: {name: placeguard}
          env:
            # Named here so that no pod starts without it.
            - name: PLACEGUARD_ERASURE_KEY
              valueFrom:
                secretKeyRef: {name: placeguard, key: PLACEGUARD_ERASURE_KEY}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
