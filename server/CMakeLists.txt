# The format of the data files. Its code is generated beside the protocol's.
set(records "${PROJECT_BINARY_DIR}/proto/server/images/records.pb")
add_custom_command(
  OUTPUT "${records}.cc" "${records}.h"
  COMMAND protobuf::protoc -I "${PROJECT_SOURCE_DIR}" "--cpp_out=${PROJECT_BINARY_DIR}/proto"
          "${CMAKE_CURRENT_SOURCE_DIR}/images/records.proto"
  DEPENDS images/records.proto)
add_library(hearth_records STATIC "${records}.cc" "${records}.h")
target_link_libraries(hearth_records PUBLIC hearth_proto)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cc)
list(FILTER sources EXCLUDE REGEX "^(main|flags)\\.cc$|cuda_")
add_library(hearth_server STATIC ${sources})
set_source_files_properties(engine/answers.cc flags.cc main.cc PROPERTIES COMPILE_DEFINITIONS
                            HEARTH_VERSION="${PROJECT_VERSION}")
target_link_libraries(
  hearth_server
  PUBLIC hearth_kernels hearth_nest hearth_proto hearth_records absl::statusor
  PRIVATE absl::btree absl::cord absl::flat_hash_map absl::flat_hash_set absl::function_ref
          absl::str_format absl::strings absl::synchronization PkgConfig::gmp PkgConfig::prometheus
          nlohmann_json::nlohmann_json Boost::context OpenSSL::SSL ZLIB::ZLIB
          Threads::Threads "${HEARTH_GRPC_REFLECTION}")

if(TARGET hearth_device_image)
  target_sources(hearth_server PRIVATE device/cuda_backend.cc device/cuda_driver.cc)
  target_link_libraries(hearth_server PRIVATE hearth_device_image ${CMAKE_DL_LIBS})
else()
  target_sources(hearth_server PRIVATE device/no_cuda_backend.cc)
endif()

add_executable(hearthd main.cc flags.cc)
target_link_libraries(hearthd PRIVATE hearth_server CLI11::CLI11)
