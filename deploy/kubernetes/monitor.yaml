apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: hearth
spec:
  selector:
    matchLabels: { app.kubernetes.io/name: hearth }
  # So the job is `hearth`, as the alerts expect.
  jobLabel: app.kubernetes.io/name
  endpoints:
    - port: metrics
      interval: 15s
      # A daemon keeps its series when its pod gets another address.
      relabelings:
        - { sourceLabels: [__meta_kubernetes_pod_name], targetLabel: instance }
