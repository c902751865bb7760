# Scrapes a daemon at its default metrics address: prometheus --config.file=deploy/prometheus.yml
global:
  scrape_interval: 15s

scrape_configs:
  - job_name: hearth
    static_configs:
      - targets: ["127.0.0.1:7412"]
