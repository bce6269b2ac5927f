groups:
  - name: placeguard-privacy
    rules:
      - alert: PlaceguardRiskHigh
        expr: max by (region, split) (placeguard_strongest_attack_ratio{leaked="10"}) > 0.5
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            Ten leaked check-ins identify {{ $value | humanizePercentage }} of the users in
            {{ $labels.region }} ({{ $labels.split }} split).
          runbook: docs/runbook.md#placeguardriskhigh

      # The intervals must lie apart, so that a small region's noise raises nothing.
      - alert: PlaceguardRiskRising
        expr: |
          max by (region, split) (placeguard_identifiability_low_ratio{leaked="10"})
          - min_over_time(
              max by (region, split) (placeguard_identifiability_high_ratio{leaked="10"})[7d:1h]
            )
          > 0.03
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            Users in {{ $labels.region }} have become easier to identify within a week
            ({{ $labels.split }} split).
          runbook: docs/runbook.md#placeguardriskrising

      # A region that does not change is not attacked again, and its old figure is still right.
      - alert: PlaceguardRiskStale
        expr: |
          (
            max by (region) (changes(placeguard_population_checkins[6h])) > 0
            and max by (region) (placeguard_population_users) > 1
            unless time() - max by (region) (placeguard_identifiability_computed_timestamp_seconds)
              < 6 * 3600
          )
          or (
            max by (region) (placeguard_population_users) > 1
            unless max by (region) (placeguard_identifiability_computed_timestamp_seconds)
          )
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: No attack has covered the recent check-ins of {{ $labels.region }}.
          runbook: docs/runbook.md#placeguardriskstale

      - alert: PlaceguardRiskUnreported
        expr: |
          count(placeguard_last_poll_timestamp_seconds{worker="risk-worker"})
          unless count(placeguard_population_users)
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: The risk worker runs but reports no region.
          runbook: docs/runbook.md#placeguardriskunreported

      - alert: PlaceguardRetentionStalled
        expr: |
          max(placeguard_retention_swept_timestamp_seconds) > 0
          and max(placeguard_retention_swept_timestamp_seconds)
            == max(placeguard_retention_swept_timestamp_seconds offset 1d)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: No retention sweep has finished for a day.
          runbook: docs/runbook.md#placeguardretentionstalled
