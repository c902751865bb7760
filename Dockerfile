# hearthd and hearth, for a GPU or, with --build-arg BACKEND=cpu, with no CUDA at all.
#
#   docker build -t hearth .
#   docker run --gpus all -p 7411:7411 -v /etc/hearth:/etc/hearth:ro -v hearth:/var/lib/hearth \
#       hearth --data-dir /var/lib/hearth --tokens /etc/hearth/tokens \
#       --tls-cert /etc/hearth/server.crt --tls-key /etc/hearth/server.key
#
# User 10001 must be able to read those files. Where every client that can reach the container is
# trusted, --insecure takes their place:
#
#   docker run --gpus all -p 127.0.0.1:7411:7411 -p 127.0.0.1:7412:7412 hearth --insecure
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
RUN scripts/build -DHEARTH_TESTS=OFF -DHEARTH_CUDA=OFF && strip build/bin/*

FROM source AS build-cuda
COPY --from=toolkit /usr/local/cuda-13.0 /usr/local/cuda
RUN scripts/build -DHEARTH_TESTS=OFF hearth_device_image hearth hearthd && strip build/bin/*

FROM build-${BACKEND} AS build

# The daemon links no CUDA library. The container runtime brings the host's driver.
FROM base
RUN scripts/setup runtime && apt-get install --yes --no-install-recommends curl \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin hearth \
    && install --directory --owner hearth /run/hearth /var/lib/hearth
COPY deploy/ready deploy/
COPY --from=build /hearth/build/bin/hearth /hearth/build/bin/hearthd /usr/local/bin/
ENV NVIDIA_DRIVER_CAPABILITIES=compute HEARTH_SERVER=unix:/run/hearth/socket
USER 10001
EXPOSE 7411 7412
HEALTHCHECK --start-period=60s CMD ["deploy/ready", "/run/hearth/socket"]
ENTRYPOINT ["hearthd", "--listen", "0.0.0.0:7411", "--listen", "unix:/run/hearth/socket", \
            "--metrics", "0.0.0.0:7412"]
