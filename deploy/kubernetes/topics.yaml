apiVersion: batch/v1
kind: Job
metadata:
  name: placeguard-topics
spec:
  # A Job cannot be changed, so it must be gone before the next `kubectl apply`.
  ttlSecondsAfterFinished: 60
  template:
    spec:
      restartPolicy: OnFailure
      containers:
        - name: placeguard
          args: [topics]
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {memory: 512Mi}
