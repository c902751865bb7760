file(GLOB host_halves CONFIGURE_DEPENDS engine/instructions/*.cc)
add_library(
  hearth_server STATIC
  byte_size.cc
  daemon.cc
  device/cpu_backend.cc
  device/device.cc
  device/extent.cc
  device/memory.cc
  engine/calls.cc
  engine/catalog.cc
  engine/claim_table.cc
  engine/engine.cc
  engine/error.cc
  engine/execution.cc
  engine/instructions.cc
  ${host_halves}
  engine/job.cc
  engine/lease.cc
  engine/lease_table.cc
  engine/machine_structure.cc
  engine/operands.cc
  engine/queue.cc
  engine/regions.cc
  engine/reply_log.cc
  engine/value.cc
  engine/variable_names.cc
  engine/vector.cc
  metrics/metrics.cc
  rpc/listen_address.cc
  rpc/program_order.cc
  rpc/program_stream.cc
  rpc/request.cc
  rpc/rpc_server.cc
  rpc/stream_session.cc
  rpc/wire_check.cc)
set_source_files_properties(engine/engine.cc main.cc PROPERTIES COMPILE_DEFINITIONS
                            HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  hearth_server
  PUBLIC hearth_kernels hearth_proto absl::statusor
  PRIVATE absl::btree absl::cord absl::flat_hash_map absl::flat_hash_set absl::function_ref
          absl::str_format absl::strings absl::synchronization PkgConfig::gmp PkgConfig::prometheus
          Threads::Threads "${HEARTH_GRPC_REFLECTION}")

if(TARGET hearth_device_image)
  target_sources(hearth_server PRIVATE device/cuda_backend.cc device/cuda_driver.cc)
  target_link_libraries(hearth_server PRIVATE hearth_device_image ${CMAKE_DL_LIBS})
else()
  target_sources(hearth_server PRIVATE device/no_cuda_backend.cc)
endif()

add_executable(hearthd main.cc)
target_link_libraries(hearthd PRIVATE hearth_server CLI11::CLI11)
