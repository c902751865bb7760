# hearthd and hearth, for a GPU or with no CUDA at all. docs/deployment.md says how to run them.
#
#   docker build --tag hearth .
#   docker build --tag hearth:cpu --target cpu .
#
# With no --target, this chooses.
ARG BACKEND=cuda

FROM nvidia/cuda:13.0.0-devel-ubuntu22.04 AS toolkit

FROM debian:12-slim AS base
WORKDIR /hearth
COPY scripts/setup scripts/
COPY scripts/parts/prelude.sh scripts/parts/

FROM base AS source
RUN scripts/setup build
COPY . .

FROM source AS build-cpu
RUN scripts/image build cpu /staged

FROM source AS build-cuda
COPY --from=toolkit /usr/local/cuda-13.0 /usr/local/cuda
RUN scripts/image build cuda /staged

FROM base AS runtime
COPY scripts/image scripts/
RUN scripts/image system / && rm -rf /var/lib/apt/lists/*
ENV HEARTH_SERVER=unix:/run/hearth/socket
USER 10001:10001
EXPOSE 7411 7412
# Restoring a large data directory takes a while.
HEALTHCHECK --interval=10s --start-period=10m CMD ["/hearth/deploy/ready", "/run/hearth/socket"]
ENTRYPOINT ["hearthd", "--listen", "0.0.0.0:7411", "--listen", "unix:/run/hearth/socket", \
            "--metrics", "0.0.0.0:7412"]

FROM runtime AS cpu
COPY --from=build-cpu /staged/ /

# The daemon links no CUDA library. The container runtime brings the host's driver.
FROM runtime AS cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute
COPY --from=build-cuda /staged/ /

FROM ${BACKEND}
