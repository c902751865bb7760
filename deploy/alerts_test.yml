# promtool test rules deploy/alerts_test.yml
#
# The daemon `ill` has the trouble, and `well` comes near it.
rule_files: [alerts.yml]

tests:
  - name: A daemon that stays down is reported, and a quick restart is not
    interval: 1m
    input_series:
      - { series: 'up{job="hearth", instance="ill"}', values: 1 1 0x8 }
      - { series: 'up{job="hearth", instance="well"}', values: 1 1 0 1x7 }
      - { series: 'up{job="other", instance="well"}', values: 0x10 }
    alert_rule_test:
      - { alertname: HearthDown, eval_time: 3m, exp_alerts: [] }
      - alertname: HearthDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: { job: hearth, instance: ill, severity: critical }
            exp_annotations:
              summary: The daemon does not answer, and no other serves its namespaces.

  - name: A job that has lost all its targets is reported
    interval: 1m
    input_series:
      - { series: 'up{job="hearth", instance="ill"}', values: 1x9 stale }
    alert_rule_test:
      - { alertname: HearthAbsent, eval_time: 9m, exp_alerts: [] }
      - alertname: HearthAbsent
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: hearth, severity: critical }
            exp_annotations:
              summary: Prometheus finds no daemon to scrape.

  - name: Three restarts in half an hour are reported, and two are not
    interval: 1m
    input_series:
      - { series: 'hearth_kernel_busy_seconds_total{instance="ill"}', values: 9 1 5 1 5 1+1x40 }
      - { series: 'hearth_kernel_busy_seconds_total{instance="well"}', values: 9 1 5 1+1x42 }
    alert_rule_test:
      - alertname: HearthRestarting
        eval_time: 6m
        exp_alerts:
          - exp_labels: { instance: ill, severity: critical }
            exp_annotations:
              summary: The daemon keeps restarting. Its log's fatal events say why.
      - { alertname: HearthRestarting, eval_time: 40m, exp_alerts: [] }

  - name: One change that a full disk refuses is reported
    interval: 1m
    input_series:
      - { series: 'hearth_errors_total{instance="ill", code="STORAGE_FULL"}', values: 0 0 1x10 }
      - { series: 'hearth_errors_total{instance="well", code="NAME_NOT_FOUND"}', values: 0+9x12 }
    alert_rule_test:
      - alertname: HearthStorageFull
        eval_time: 3m
        exp_alerts:
          - exp_labels: { instance: ill, code: STORAGE_FULL, severity: critical }
            exp_annotations:
              summary: Changes are refused, since the data directory's disk is full.
      - { alertname: HearthStorageFull, eval_time: 10m, exp_alerts: [] }

  - name: Failed snapshots are reported if none succeeds
    interval: 1m
    input_series:
      - { series: 'hearth_snapshot_failures_total{instance="ill"}', values: 0+1x15 }
      - { series: 'hearth_snapshots_total{instance="ill"}', values: 4x15 }
      - { series: 'hearth_snapshot_failures_total{instance="well"}', values: 0+1x15 }
      - { series: 'hearth_snapshots_total{instance="well"}', values: 0+1x15 }
    alert_rule_test:
      - { alertname: HearthSnapshotsFailing, eval_time: 5m, exp_alerts: [] }
      - alertname: HearthSnapshotsFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations:
              summary: Snapshots fail, so the log grows. The snapshot_failed events say why.

  - name: Memory is summed over its kinds
    interval: 1m
    input_series:
      - { series: 'hearth_memory_bytes{instance="ill", kind="bdd"}', values: 50x15 }
      - { series: 'hearth_memory_bytes{instance="ill", kind="queue"}', values: 45x15 }
      - { series: 'hearth_memory_limit_bytes{instance="ill"}', values: 100x15 }
      - { series: 'hearth_memory_bytes{instance="well", kind="bdd"}', values: 89x15 }
      - { series: 'hearth_memory_limit_bytes{instance="well"}', values: 100x15 }
    alert_rule_test:
      - { alertname: HearthMemoryNearlyFull, eval_time: 5m, exp_alerts: [] }
      - alertname: HearthMemoryNearlyFull
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations:
              summary: Over 90% of --memory is in use. `hearth top` shows who holds it.

  - name: Refusals that go on are reported, and one burst or a client's mistakes are not
    interval: 1m
    input_series:
      - { series: 'hearth_errors_total{instance="ill", code="OVERLOADED"}', values: 0+2x10 }
      - { series: 'hearth_errors_total{instance="well", code="OUT_OF_MEMORY"}', values: 0 500x9 }
      - { series: 'hearth_errors_total{instance="well", code="WRONG_TYPE"}', values: 0+99x10 }
    alert_rule_test:
      - { alertname: HearthRefusingWork, eval_time: 3m, exp_alerts: [] }
      - alertname: HearthRefusingWork
        eval_time: 7m
        exp_alerts:
          - exp_labels: { instance: ill, code: OVERLOADED, severity: warning }
            exp_annotations:
              summary: Programs keep failing for want of memory or quota.

  - name: Long waits are reported when a fifth of requests have them, and not a hundredth
    interval: 1m
    input_series:
      - { series: 'hearth_waiting_seconds_bucket{instance="ill", le="1.024"}', values: 0+80x15 }
      - { series: 'hearth_waiting_seconds_bucket{instance="ill", le="4.096"}', values: 0+100x15 }
      - { series: 'hearth_waiting_seconds_bucket{instance="ill", le="+Inf"}', values: 0+100x15 }
      - { series: 'hearth_waiting_seconds_bucket{instance="well", le="0.256"}', values: 0+99x15 }
      - { series: 'hearth_waiting_seconds_bucket{instance="well", le="4.096"}', values: 0+100x15 }
      - { series: 'hearth_waiting_seconds_bucket{instance="well", le="+Inf"}', values: 0+100x15 }
    alert_rule_test:
      - { alertname: HearthRequestsWaiting, eval_time: 5m, exp_alerts: [] }
      - alertname: HearthRequestsWaiting
        eval_time: 15m
        exp_alerts:
          - exp_labels: { instance: ill, severity: warning }
            exp_annotations:
              summary: A tenth of requests wait over a second for their structure.
