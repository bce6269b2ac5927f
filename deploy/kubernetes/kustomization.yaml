# Needs your Kafka, your Redis and two Secrets: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization

namespace: placeguard

images:
  - name: placeguard
    newName: registry.example.com/placeguard
    newTag: 0.1.0

# A changed setting gives the ConfigMap a new name, and so restarts the pods.
configMapGenerator:
  - name: placeguard
    literals:
      - PLACEGUARD_KAFKA=kafka:9092
      - PLACEGUARD_REGIONS=
      - PLACEGUARD_WORKER__ENGINE=native
      - PLACEGUARD_WORKER__HOST=0.0.0.0
      - PLACEGUARD_CONSOLE__HOST=0.0.0.0

resources:
  - topics.yaml
  - workers.yaml
  - console.yaml

labels:
  - pairs: {app.kubernetes.io/name: placeguard}
    includeSelectors: true

patches:
  - path: patches/pod.yaml
    target: {kind: Deployment|Job}
  - path: patches/server.yaml
    target: {kind: Deployment}
