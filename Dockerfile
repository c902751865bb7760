# hearthd and hearth, for a GPU or, with --build-arg BACKEND=cpu, with no CUDA at all.
#
#   docker build -t hearth .
#   docker run --gpus all -p 127.0.0.1:7411:7411 -p 127.0.0.1:7412:7412 hearth --memory 8GiB
#
# The daemon has no authentication: publish its ports only where every client is trusted.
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
RUN scripts/setup runtime && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin hearth
COPY --from=build /hearth/build/bin/hearth /hearth/build/bin/hearthd /usr/local/bin/
ENV NVIDIA_DRIVER_CAPABILITIES=compute
USER 10001
EXPOSE 7411 7412
HEALTHCHECK --start-period=60s CMD ["hearth", "info"]
ENTRYPOINT ["hearthd", "--listen", "0.0.0.0:7411", "--metrics", "0.0.0.0:7412"]
