rule_files: [../rules/pipeline.yml]
evaluation_interval: 1m

tests:
  - name: a worker is down only when no copy answers
    interval: 1m
    input_series:
      - series: placeguard_last_poll_timestamp_seconds{worker="tip-classifier", instance="a"}
        values: 0+60x5 stale
      - series: placeguard_last_poll_timestamp_seconds{worker="tip-classifier", instance="b"}
        values: 0+60x20
      - series: placeguard_last_poll_timestamp_seconds{worker="profile-updater", instance="c"}
        values: 0+60x20
      - series: placeguard_last_poll_timestamp_seconds{worker="risk-worker", instance="d"}
        values: 0+60x5 stale
    alert_rule_test:
      - {alertname: PlaceguardWorkerDown, eval_time: 8m, exp_alerts: []}
      - alertname: PlaceguardWorkerDown
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, worker: risk-worker}
            exp_annotations:
              summary: No risk-worker answers.
              runbook: docs/runbook.md#placeguardworkerdown

  - name: a loop that stops is stuck, and one that waits for Redis is in an outage
    interval: 1m
    input_series:
      - series: placeguard_last_poll_timestamp_seconds{worker="tip-classifier", instance="a"}
        values: 0+60x5 300x15
      - series: placeguard_last_poll_timestamp_seconds{worker="tip-classifier", instance="b"}
        values: 0+60x20
      - series: placeguard_last_poll_timestamp_seconds{worker="profile-updater", instance="c"}
        values: 0+60x5 300x15
      - series: placeguard_retries_total{worker="profile-updater", instance="c", dependency="redis"}
        values: 0x5 30+30x15
      - series: placeguard_retries_total{worker="tip-classifier", instance="b", dependency="kafka"}
        values: 0x12 3x8
    alert_rule_test:
      - {alertname: PlaceguardWorkerStuck, eval_time: 8m, exp_alerts: []}
      - alertname: PlaceguardWorkerStuck
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, worker: tip-classifier, instance: a}
            exp_annotations:
              summary: The tip-classifier at a has stopped polling Kafka.
              runbook: docs/runbook.md#placeguardworkerstuck
      - {alertname: PlaceguardOutage, eval_time: 8m, exp_alerts: []}
      - alertname: PlaceguardOutage
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, dependency: redis}
            exp_annotations:
              summary: Workers are waiting for redis.
              runbook: docs/runbook.md#placeguardoutage

  - name: lag counts against the worker's pace, and an idle topic has none
    interval: 1m
    input_series:
      - series: placeguard_consumer_lag_events{worker="tip-classifier", topic="tips"}
        values: 2000x20
      - series: placeguard_events_total{worker="tip-classifier", topic="tips"}
        values: 0+60x20
      - series: placeguard_consumer_lag_events{worker="profile-updater", topic="checkins"}
        values: 50000x20
      - series: placeguard_events_total{worker="profile-updater", topic="checkins"}
        values: 0+600000x20
      - series: placeguard_consumer_lag_events{worker="profile-updater", topic="erasures"}
        values: 0x20
      - series: placeguard_events_total{worker="profile-updater", topic="erasures"}
        values: 0x20
    alert_rule_test:
      - {alertname: PlaceguardLag, eval_time: 5m, exp_alerts: []}
      - alertname: PlaceguardLag
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, worker: tip-classifier, topic: tips}
            exp_annotations:
              summary: The tip-classifier is 2k events behind on tips, over five minutes of work.
              runbook: docs/runbook.md#placeguardlag

  - name: a pause keeps firing while the partition is tried again
    interval: 1m
    input_series:
      - series: placeguard_paused_partitions{worker="tip-classifier", topic="tips"}
        values: 0 0 1x4 0 1 1 0x10
    alert_rule_test:
      - {alertname: PlaceguardPartitionPaused, eval_time: 1m, exp_alerts: []}
      - alertname: PlaceguardPartitionPaused
        eval_time: 7m
        exp_alerts:
          - exp_labels: {severity: critical, worker: tip-classifier, topic: tips}
            exp_annotations:
              summary: Bad events have made the tip-classifier pause part of tips.
              runbook: docs/runbook.md#placeguardpartitionpaused
      - {alertname: PlaceguardPartitionPaused, eval_time: 20m, exp_alerts: []}

  - name: a rise of dead_letters_total fires and clears
    interval: 1m
    input_series:
      - series: placeguard_dead_letters_total{worker="profile-updater", reason="invalid_json"}
        values: 0x130 7x80
    alert_rule_test:
      - {alertname: PlaceguardDeadLetters, eval_time: 130m, exp_alerts: []}
      - alertname: PlaceguardDeadLetters
        eval_time: 135m
        exp_alerts:
          - exp_labels: {severity: warning, worker: profile-updater, reason: invalid_json}
            exp_annotations:
              summary: The profile-updater rejected events as invalid_json.
              runbook: docs/runbook.md#placeguarddeadletters
      - {alertname: PlaceguardDeadLetters, eval_time: 200m, exp_alerts: []}

  - name: dead_letters_total that is above zero at the first scrape fires and clears
    interval: 1m
    input_series:
      - series: placeguard_dead_letters_total{worker="profile-updater", reason="invalid_json"}
        values: _x10 7x80
    alert_rule_test:
      - alertname: PlaceguardDeadLetters
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, worker: profile-updater, reason: invalid_json}
            exp_annotations:
              summary: The profile-updater rejected events as invalid_json.
              runbook: docs/runbook.md#placeguarddeadletters
      - {alertname: PlaceguardDeadLetters, eval_time: 80m, exp_alerts: []}

  - name: a rise of lost_events_total fires and clears
    interval: 1m
    input_series:
      - series: placeguard_lost_events_total{worker="profile-updater", topic="checkins"}
        values: 0x130 7x80
    alert_rule_test:
      - {alertname: PlaceguardEventsLost, eval_time: 130m, exp_alerts: []}
      - alertname: PlaceguardEventsLost
        eval_time: 135m
        exp_alerts:
          - exp_labels: {severity: critical, worker: profile-updater, topic: checkins}
            exp_annotations:
              summary: Kafka dropped events of checkins that the profile-updater needed.
              runbook: docs/runbook.md#placeguardeventslost
      - {alertname: PlaceguardEventsLost, eval_time: 200m, exp_alerts: []}

  - name: lost_events_total that is above zero at the first scrape fires and clears
    interval: 1m
    input_series:
      - series: placeguard_lost_events_total{worker="profile-updater", topic="checkins"}
        values: _x10 7x80
    alert_rule_test:
      - alertname: PlaceguardEventsLost
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, worker: profile-updater, topic: checkins}
            exp_annotations:
              summary: Kafka dropped events of checkins that the profile-updater needed.
              runbook: docs/runbook.md#placeguardeventslost
      - {alertname: PlaceguardEventsLost, eval_time: 80m, exp_alerts: []}

  - name: a rise of rewinds_total fires and clears
    interval: 1m
    input_series:
      - series: placeguard_rewinds_total{worker="profile-updater"}
        values: 0x130 7x80
    alert_rule_test:
      - {alertname: PlaceguardRedisLostWrites, eval_time: 130m, exp_alerts: []}
      - alertname: PlaceguardRedisLostWrites
        eval_time: 135m
        exp_alerts:
          - exp_labels: {severity: warning, worker: profile-updater}
            exp_annotations:
              summary: Redis came back older, and the profile-updater read events again.
              runbook: docs/runbook.md#placeguardredislostwrites
      - {alertname: PlaceguardRedisLostWrites, eval_time: 200m, exp_alerts: []}

  - name: rewinds_total that is above zero at the first scrape fires and clears
    interval: 1m
    input_series:
      - series: placeguard_rewinds_total{worker="profile-updater"}
        values: _x10 7x80
    alert_rule_test:
      - alertname: PlaceguardRedisLostWrites
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, worker: profile-updater}
            exp_annotations:
              summary: Redis came back older, and the profile-updater read events again.
              runbook: docs/runbook.md#placeguardredislostwrites
      - {alertname: PlaceguardRedisLostWrites, eval_time: 80m, exp_alerts: []}
