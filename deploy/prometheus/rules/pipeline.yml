groups:
  - name: placeguard-pipeline
    rules:
      # Not `up == 0`: a stopped container leaves service discovery, and takes its `up` along.
      - alert: PlaceguardWorkerDown
        expr: |
          absent(placeguard_last_poll_timestamp_seconds{worker="tip-classifier"})
          or absent(placeguard_last_poll_timestamp_seconds{worker="profile-updater"})
          or absent(placeguard_last_poll_timestamp_seconds{worker="risk-worker"})
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No {{ $labels.worker }} answers.
          runbook: docs/runbook.md#placeguardworkerdown

      - alert: PlaceguardWorkerStuck
        expr: |
          time() - max by (worker, instance) (placeguard_last_poll_timestamp_seconds) > 120
          unless sum by (worker, instance) (rate(placeguard_retries_total[2m])) > 0
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: The {{ $labels.worker }} at {{ $labels.instance }} has stopped polling Kafka.
          runbook: docs/runbook.md#placeguardworkerstuck

      - alert: PlaceguardOutage
        expr: sum by (dependency) (rate(placeguard_retries_total[2m])) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Workers are waiting for {{ $labels.dependency }}.
          runbook: docs/runbook.md#placeguardoutage

      # Measured in time, so that one threshold suits a platform of any size.
      - alert: PlaceguardLag
        expr: |
          sum by (worker, topic) (placeguard_consumer_lag_events)
          > 300 * sum by (worker, topic) (rate(placeguard_events_total[5m]))
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.worker }} is {{ $value | humanize }} events behind on
            {{ $labels.topic }}, over five minutes of work.
          runbook: docs/runbook.md#placeguardlag

      - alert: PlaceguardPartitionPaused
        expr: max by (worker, topic) (max_over_time(placeguard_paused_partitions[5m])) > 0
        labels: {severity: critical}
        annotations:
          summary: Bad events have made the {{ $labels.worker }} pause part of {{ $labels.topic }}.
          runbook: docs/runbook.md#placeguardpartitionpaused

      # The next three counters can rise as a worker starts, before its first scrape, where
      # `increase` sees nothing. So a new series that is above zero counts too.
      - alert: PlaceguardDeadLetters
        expr: |
          count by (worker, reason) (
            increase(placeguard_dead_letters_total[30m]) > 0
            or placeguard_dead_letters_total > 0
              unless last_over_time(placeguard_dead_letters_total[1h] offset 30m)
          )
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.worker }} rejected events as {{ $labels.reason }}.
          runbook: docs/runbook.md#placeguarddeadletters

      - alert: PlaceguardEventsLost
        expr: |
          count by (worker, topic) (
            increase(placeguard_lost_events_total[1h]) > 0
            or placeguard_lost_events_total > 0
              unless last_over_time(placeguard_lost_events_total[1h] offset 1h)
          )
        labels: {severity: critical}
        annotations:
          summary: Kafka dropped events of {{ $labels.topic }} that the {{ $labels.worker }} needed.
          runbook: docs/runbook.md#placeguardeventslost

      - alert: PlaceguardRedisLostWrites
        expr: |
          count by (worker) (
            increase(placeguard_rewinds_total[1h]) > 0
            or placeguard_rewinds_total > 0
              unless last_over_time(placeguard_rewinds_total[1h] offset 1h)
          )
        labels: {severity: warning}
        annotations:
          summary: Redis came back older, and the {{ $labels.worker }} read events again.
          runbook: docs/runbook.md#placeguardredislostwrites
