apiVersion: 1
providers:
  - name: Hearth
    type: file
    options:
      path: /etc/grafana/dashboards
