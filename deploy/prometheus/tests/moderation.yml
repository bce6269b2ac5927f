rule_files: [../rules/moderation.yml]
evaluation_interval: 1m

tests:
  - name: a share of spam that jumps fires
    interval: 1m
    input_series:
      - series: placeguard_tips_total{label="non_spam", action="allow"}
        values: 0+95x150
      - series: placeguard_tips_total{label="pollution", action="review"}
        values: 0+5x120 695+95x29
    alert_rule_test:
      - {alertname: PlaceguardSpamSurge, eval_time: 2h, exp_alerts: []}
      - alertname: PlaceguardSpamSurge
        eval_time: 145m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 50% of new tips are labelled spam, over three times the past day's share.
              runbook: docs/runbook.md#placeguardspamsurge

  - name: ten times the traffic with the same share is no surge
    interval: 1m
    input_series:
      - series: placeguard_tips_total{label="non_spam", action="allow"}
        values: 0+95x120 12350+950x29
      - series: placeguard_tips_total{label="pollution", action="review"}
        values: 0+5x120 650+50x29
    alert_rule_test:
      - {alertname: PlaceguardSpamSurge, eval_time: 145m, exp_alerts: []}

  - name: a few spam tips on a quiet platform are no surge
    interval: 1m
    input_series:
      - series: placeguard_tips_total{label="non_spam", action="allow"}
        values: 0+1x150
      - series: placeguard_tips_total{label="pollution", action="review"}
        values: 0x120 1+1x29
    alert_rule_test:
      - {alertname: PlaceguardSpamSurge, eval_time: 145m, exp_alerts: []}

  - name: a tip that waits over a day fires until it is decided
    interval: 5m
    input_series:
      - series: placeguard_queue_oldest_timestamp_seconds
        values: 0x300 90300+300x6
    alert_rule_test:
      - {alertname: PlaceguardQueueOld, eval_time: 23h, exp_alerts: []}
      - alertname: PlaceguardQueueOld
        eval_time: 25h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: A tip has waited 1d 1h 0m 0s for a moderator.
              runbook: docs/runbook.md#placeguardqueueold
      - {alertname: PlaceguardQueueOld, eval_time: 25h15m, exp_alerts: []}

  - name: flags that are mostly cleared fire, however many sampled tips were fine
    interval: 1m
    input_series:
      - series: placeguard_verdicts_total{outcome="overturned"}
        values: 0+3x60
      - series: placeguard_verdicts_total{outcome="upheld"}
        values: 0+11x60
      - series: placeguard_sampled_verdicts_total{outcome="upheld"}
        values: 0+10x60
    alert_rule_test:
      - {alertname: PlaceguardModelOverturned, eval_time: 20m, exp_alerts: []}
      - alertname: PlaceguardModelOverturned
        eval_time: 1h
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Moderators cleared 75% of the flagged tips.
              runbook: docs/runbook.md#placeguardmodeloverturned

  - name: the expected share of cleared flags does not fire
    interval: 1m
    input_series:
      - series: placeguard_verdicts_total{outcome="overturned"}
        values: 0+3x60
      - series: placeguard_verdicts_total{outcome="upheld"}
        values: 0+5x60
      - series: placeguard_verdicts_total{outcome="relabelled"}
        values: 0+2x60
      - series: placeguard_sampled_verdicts_total{outcome="upheld"}
        values: 0x60
    alert_rule_test:
      - {alertname: PlaceguardModelOverturned, eval_time: 1h, exp_alerts: []}

  - name: a model that stays unreadable fires
    interval: 1m
    input_series:
      - series: placeguard_model_broken{role="live"}
        values: 0 1x10
      - series: placeguard_model_broken{role="shadow"}
        values: 0x11
    alert_rule_test:
      - {alertname: PlaceguardModelBroken, eval_time: 3m, exp_alerts: []}
      - alertname: PlaceguardModelBroken
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, role: live}
            exp_annotations:
              summary: The live model's folder cannot be loaded.
              runbook: docs/runbook.md#placeguardmodelbroken

  - name: reaching the cap on hides fires and clears
    interval: 1m
    input_series:
      - series: placeguard_hides_capped_total
        values: 0x10 40x30
    alert_rule_test:
      - {alertname: PlaceguardHidesCapped, eval_time: 10m, exp_alerts: []}
      - alertname: PlaceguardHidesCapped
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The model has reached the hourly cap on hidden tips.
              runbook: docs/runbook.md#placeguardhidescapped
      - {alertname: PlaceguardHidesCapped, eval_time: 40m, exp_alerts: []}
