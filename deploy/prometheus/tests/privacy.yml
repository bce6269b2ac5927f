rule_files: [../rules/privacy.yml]
evaluation_interval: 5m

tests:
  - name: risk that stays over the threshold fires, and a blip does not
    interval: 5m
    input_series:
      - series: placeguard_strongest_attack_ratio{region="nyc", split="random", leaked="10"}
        values: 0.4 0.62x12
      - series: placeguard_strongest_attack_ratio{region="rio", split="random", leaked="10"}
        values: 0.4x9 0.6 0.6 0.4 0.4
    alert_rule_test:
      - {alertname: PlaceguardRiskHigh, eval_time: 30m, exp_alerts: []}
      - alertname: PlaceguardRiskHigh
        eval_time: 55m
        exp_alerts:
          - exp_labels: {severity: warning, region: nyc, split: random}
            exp_annotations:
              summary: Ten leaked check-ins identify 62% of the users in nyc (random split).
              runbook: docs/runbook.md#placeguardriskhigh

  - name: a rise beyond the intervals fires, and one within them does not
    interval: 5m
    input_series:
      - series: placeguard_identifiability_low_ratio{region="nyc", split="later", attack="fused", leaked="10"}
        values: 0.28x36 0.38x36
      - series: placeguard_identifiability_high_ratio{region="nyc", split="later", attack="fused", leaked="10"}
        values: 0.32x36 0.42x36
      - series: placeguard_identifiability_high_ratio{region="rio", split="later", attack="social", leaked="10"}
        values: 0.05x73
      - series: placeguard_identifiability_low_ratio{region="rio", split="later", attack="fused", leaked="10"}
        values: 0.20x36 0.30x36
      - series: placeguard_identifiability_high_ratio{region="rio", split="later", attack="fused", leaked="10"}
        values: 0.40x36 0.50x36
    alert_rule_test:
      - {alertname: PlaceguardRiskRising, eval_time: 3h, exp_alerts: []}
      - alertname: PlaceguardRiskRising
        eval_time: 5h
        exp_alerts:
          - exp_labels: {severity: warning, region: nyc, split: later}
            exp_annotations:
              summary: Users in nyc have become easier to identify within a week (later split).
              runbook: docs/runbook.md#placeguardriskrising

  - name: old figures are stale only where check-ins have changed
    interval: 5m
    input_series:
      - series: placeguard_population_users{region="unattacked"}
        values: 100x96
      - series: placeguard_population_users{region="quiet"}
        values: 100x96
      - series: placeguard_population_users{region="attacked"}
        values: 100x96
      - series: placeguard_population_checkins{region="unattacked"}
        values: 5000+10x96
      - series: placeguard_identifiability_computed_timestamp_seconds{region="unattacked"}
        values: 0x96
      - series: placeguard_population_checkins{region="quiet"}
        values: 5000x96
      - series: placeguard_identifiability_computed_timestamp_seconds{region="quiet"}
        values: 0x96
      - series: placeguard_population_checkins{region="attacked"}
        values: 5000+10x96
      - series: placeguard_identifiability_computed_timestamp_seconds{region="attacked"}
        values: 0+300x96
    alert_rule_test:
      - {alertname: PlaceguardRiskStale, eval_time: 6h, exp_alerts: []}
      - alertname: PlaceguardRiskStale
        eval_time: 7h30m
        exp_alerts:
          - exp_labels: {severity: warning, region: unattacked}
            exp_annotations:
              summary: No attack has covered the recent check-ins of unattacked.
              runbook: docs/runbook.md#placeguardriskstale

  - name: a region that was never attacked is stale, unless it has nobody to attack
    interval: 5m
    input_series:
      - series: placeguard_population_users{region="nyc"}
        values: 100x24
      - series: placeguard_population_users{region="empty"}
        values: 0x24
    alert_rule_test:
      - {alertname: PlaceguardRiskStale, eval_time: 30m, exp_alerts: []}
      - alertname: PlaceguardRiskStale
        eval_time: 90m
        exp_alerts:
          - exp_labels: {severity: warning, region: nyc}
            exp_annotations:
              summary: No attack has covered the recent check-ins of nyc.
              runbook: docs/runbook.md#placeguardriskstale

  - name: a running risk worker that stops reporting fires
    interval: 5m
    input_series:
      - series: placeguard_last_poll_timestamp_seconds{worker="risk-worker"}
        values: 0+300x48
      - series: placeguard_population_users{region="nyc"}
        values: 100x24 stale
    alert_rule_test:
      - {alertname: PlaceguardRiskUnreported, eval_time: 2h, exp_alerts: []}
      - alertname: PlaceguardRiskUnreported
        eval_time: 3h30m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The risk worker runs but reports no region.
              runbook: docs/runbook.md#placeguardriskunreported

  - name: sweeps that stop fire after a day
    interval: 5m
    input_series:
      - series: placeguard_retention_swept_timestamp_seconds
        values: 1000+300x24 8200x300
    alert_rule_test:
      - {alertname: PlaceguardRetentionStalled, eval_time: 25h, exp_alerts: []}
      - alertname: PlaceguardRetentionStalled
        eval_time: 27h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No retention sweep has finished for a day.
              runbook: docs/runbook.md#placeguardretentionstalled

  - name: retention that is off never fires
    interval: 5m
    input_series:
      - series: placeguard_retention_swept_timestamp_seconds
        values: 0x300
    alert_rule_test:
      - {alertname: PlaceguardRetentionStalled, eval_time: 25h, exp_alerts: []}
