# Prometheus rules for daemons that are scraped as the job `hearth`.
groups:
  - name: hearth
    rules:
      - alert: HearthDown
        expr: up{job="hearth"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The daemon does not answer, and no other serves its namespaces.

      - alert: HearthAbsent
        expr: absent(up{job="hearth"})
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: Prometheus finds no daemon to scrape.

      - alert: HearthRestarting
        expr: resets(hearth_kernel_busy_seconds_total[30m]) >= 3
        labels: { severity: critical }
        annotations:
          summary: The daemon keeps restarting. Its log's fatal events say why.

      - alert: HearthStorageFull
        expr: increase(hearth_errors_total{code="STORAGE_FULL"}[5m]) > 0
        labels: { severity: critical }
        annotations:
          summary: Changes are refused, since the data directory's disk is full.

      # A snapshot that fails is tried again about once a minute.
      - alert: HearthSnapshotsFailing
        expr: >-
          increase(hearth_snapshot_failures_total[5m]) > 0
          unless increase(hearth_snapshots_total[5m]) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Snapshots fail, so the log grows. The snapshot_failed events say why.

      - alert: HearthMemoryNearlyFull
        expr: sum without (kind) (hearth_memory_bytes) / hearth_memory_limit_bytes > 0.9
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Over 90% of --memory is in use. `hearth top` shows who holds it.

      - alert: HearthRefusingWork
        expr: rate(hearth_errors_total{code=~"OUT_OF_MEMORY|OVERLOADED"}[2m]) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Programs keep failing for want of memory or quota.

      - alert: HearthRequestsWaiting
        expr: histogram_quantile(0.9, rate(hearth_waiting_seconds_bucket[5m])) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: A tenth of requests wait over a second for their structure.
