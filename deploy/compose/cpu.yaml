# Given after compose.yaml, this runs the daemon with no GPU. It needs Compose 2.24 or later.
services:
  hearth:
    build:
      target: cpu
    command: [--backend=cpu, --data-dir=/var/lib/hearth, --insecure]
    deploy: !reset null
