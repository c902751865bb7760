file(GLOB sources CONFIGURE_DEPENDS *.cc)
if(NOT HEARTH_FUZZ)
  # Only so that they keep compiling, and are linted.
  add_library(hearth_fuzz_targets OBJECT ${sources})
  target_compile_options(hearth_fuzz_targets PRIVATE -O0 -g0)
  target_link_libraries(hearth_fuzz_targets PRIVATE hearth_formats hearth_records)
  return()
endif()

# Instrumenting is slow, so this has only what the targets reach, and none of gRPC's code.
set(reached client/cpp/circuit.cc client/cpp/type_names.cc client/formats/*.cc
            server/access/tokens.cc server/log.cc server/rpc/decode.cc server/rpc/wire_check.cc)
foreach(folder archive device engine images metrics store)
  list(APPEND reached server/${folder}/*.cc)
endforeach()
list(TRANSFORM reached PREPEND "${PROJECT_SOURCE_DIR}/")
file(GLOB_RECURSE reached CONFIGURE_DEPENDS ${reached})
list(FILTER reached EXCLUDE REGEX "/device/cuda_")
add_library(hearth_fuzzed OBJECT ${reached})
target_compile_definitions(hearth_fuzzed PRIVATE HEARTH_VERSION="${PROJECT_VERSION}")
target_include_directories(hearth_fuzzed PUBLIC "${PROJECT_SOURCE_DIR}/client/cpp/include")
target_link_libraries(
  hearth_fuzzed PUBLIC hearth_kernels hearth_nest hearth_records absl::btree absl::cord
                       absl::flat_hash_map absl::statusor absl::str_format absl::synchronization
                       PkgConfig::gmp PkgConfig::prometheus OpenSSL::Crypto Threads::Threads
                       ZLIB::ZLIB)
set_source_files_properties("${PROJECT_BINARY_DIR}/proto/hearth/v1/service.grpc.pb.cc"
                            TARGET_DIRECTORY hearth_proto PROPERTIES HEADER_FILE_ONLY ON)

add_executable(hearth_fuzz ${sources} ../server/program_text.cc)
target_link_libraries(hearth_fuzz PRIVATE hearth_fuzzed)
target_link_options(hearth_fuzz PRIVATE -fsanitize=fuzzer)

foreach(target hearth_fuzzed hearth_kernels hearth_nest)
  # Checks that are calls compile in much less time than those in line.
  target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link
                                           -fsanitize-address-outline-instrumentation)
endforeach()
foreach(target hearth_fuzz hearth_proto hearth_records)
  target_compile_options(${target} PRIVATE -O0 -fno-sanitize=all)
endforeach()
