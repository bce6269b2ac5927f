groups:
  - name: placeguard-moderation
    rules:
      - alert: PlaceguardSpamSurge
        expr: |
          sum(rate(placeguard_tips_total{label!="non_spam"}[15m]))
            / sum(rate(placeguard_tips_total[15m]))
          > 3 * sum(rate(placeguard_tips_total{label!="non_spam"}[1d] offset 1h))
            / sum(rate(placeguard_tips_total[1d] offset 1h))
          and sum(increase(placeguard_tips_total{label!="non_spam"}[15m])) >= 50
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of new tips are labelled spam, over three times the
            past day's share.
          runbook: docs/runbook.md#placeguardspamsurge

      - alert: PlaceguardQueueOld
        expr: time() - max(placeguard_queue_oldest_timestamp_seconds) > 24 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A tip has waited {{ $value | humanizeDuration }} for a moderator.
          runbook: docs/runbook.md#placeguardqueueold

      # Verdicts on allowed tips that were queued at random say nothing about the model's flags.
      - alert: PlaceguardModelOverturned
        expr: |
          sum(increase(placeguard_verdicts_total{outcome="overturned"}[6h]))
          / (
            sum(increase(placeguard_verdicts_total{outcome=~"upheld|relabelled|overturned"}[6h]))
            - sum(increase(placeguard_sampled_verdicts_total{outcome="upheld"}[6h]))
            >= 50
          )
          > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Moderators cleared {{ $value | humanizePercentage }} of the flagged tips.
          runbook: docs/runbook.md#placeguardmodeloverturned

      - alert: PlaceguardModelBroken
        expr: max by (role) (placeguard_model_broken) == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The {{ $labels.role }} model's folder cannot be loaded.
          runbook: docs/runbook.md#placeguardmodelbroken

      - alert: PlaceguardHidesCapped
        expr: sum(increase(placeguard_hides_capped_total[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: The model has reached the hourly cap on hidden tips.
          runbook: docs/runbook.md#placeguardhidescapped
