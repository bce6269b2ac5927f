global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules/*.yml

# Compose's DNS gives an address for each copy of a scaled service.
scrape_configs:
  - job_name: tip-classifier
    dns_sd_configs:
      - {names: [tip-classifier], type: A, port: 9401, refresh_interval: 10s}
  - job_name: profile-updater
    dns_sd_configs:
      - {names: [profile-updater], type: A, port: 9402, refresh_interval: 10s}
  - job_name: risk-worker
    dns_sd_configs:
      - {names: [risk-worker], type: A, port: 9403, refresh_interval: 10s}
