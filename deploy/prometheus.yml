# Scrapes a daemon at its default metrics address:
#
#   prometheus --config.file=deploy/prometheus.yml --web.listen-address=127.0.0.1:9090
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yml]

scrape_configs:
  - job_name: hearth
    static_configs:
      - targets: ["127.0.0.1:7412"]
