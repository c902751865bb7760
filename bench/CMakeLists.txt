set(echo echo.pb.cc echo.pb.h echo.grpc.pb.cc echo.grpc.pb.h)
add_custom_command(
  OUTPUT ${echo}
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" --cpp_out=. --grpc_out=.
          "--plugin=protoc-gen-grpc=${HEARTH_GRPC_PLUGIN}" echo.proto
  DEPENDS echo.proto)
add_library(hearth_echo_proto STATIC ${echo})
target_include_directories(hearth_echo_proto SYSTEM PUBLIC "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(hearth_echo_proto PUBLIC protobuf::libprotobuf PkgConfig::grpc)

add_executable(
  hearth_bench
  answers.cc
  bare_grpc.cc
  bdd.cc
  checked_load.cc
  child.cc
  cudd.cc
  cudd_workloads.cc
  daemon.cc
  exchange.cc
  hearth_workloads.cc
  latency.cc
  main.cc
  mixed.cc
  peer.cc
  plan.cc
  trials.cc
  work.cc)
target_link_libraries(
  hearth_bench PRIVATE hearth_client hearth_echo_proto hearth_formats hearth_logic hearth_proto
                       absl::str_format absl::synchronization CLI11::CLI11 PkgConfig::gmp
                       ${CMAKE_DL_LIBS})
configure_file(oxidd_peer.py "${PROJECT_BINARY_DIR}/peers/oxidd_peer.py" COPYONLY)
# Nothing in it is timed, and CLI11 is slow to optimise.
set_source_files_properties(main.cc PROPERTIES COMPILE_OPTIONS -O0)
add_subdirectory(python)
add_subdirectory(service)
add_subdirectory(structures)
add_subdirectory(vectors)

find_library(HEARTH_BUDDY bdd)
target_compile_definitions(hearth_bench PRIVATE "HEARTH_BUDDY=$<BOOL:${HEARTH_BUDDY}>")
if(HEARTH_BUDDY)
  target_sources(hearth_bench PRIVATE buddy.cc)
  target_link_libraries(hearth_bench PRIVATE "${HEARTH_BUDDY}")
endif()
