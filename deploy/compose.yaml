# A daemon on the GPU, Prometheus and Grafana, published on this host's loopback alone.
#
#   GRAFANA_PASSWORD=... docker compose --file deploy/compose.yaml up --detach
#
# With no GPU, add --file deploy/compose/cpu.yaml after it.
name: hearth

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  hearth:
    <<: *confined
    build:
      context: ..
      target: cuda
    # --insecure is safe only while the port below stays on loopback.
    command: [--backend=cuda, --data-dir=/var/lib/hearth, --insecure]
    ports: ["127.0.0.1:7411:7411"]
    volumes: ["structures:/var/lib/hearth"]
    read_only: true
    tmpfs: ["/run/hearth:uid=10001,gid=10001", /tmp]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./compose/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ./alerts.yml:/etc/prometheus/alerts.yml:ro
      - samples:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for Grafana's user admin}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/hearth.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/hearth.yaml:ro
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/hearth.yaml:ro
      - ./grafana/hearth.json:/etc/grafana/dashboards/hearth.json:ro
      - grafana:/var/lib/grafana

volumes:
  structures:
  samples:
  grafana:
