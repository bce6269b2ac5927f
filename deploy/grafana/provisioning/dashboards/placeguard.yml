apiVersion: 1

providers:
  - name: Placeguard
    folder: Placeguard
    type: file
    options:
      path: /etc/grafana/dashboards
