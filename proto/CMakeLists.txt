set(generated "${CMAKE_CURRENT_BINARY_DIR}/hearth/v1")
set(protos "")
set(outputs "${generated}/service.grpc.pb.cc" "${generated}/service.grpc.pb.h")
foreach(name array bdd catalog column flow graph grid knapsack nest program queue selection service
             table vector)
  list(APPEND protos "${CMAKE_CURRENT_SOURCE_DIR}/hearth/v1/${name}.proto")
  list(APPEND outputs "${generated}/${name}.pb.cc" "${generated}/${name}.pb.h")
endforeach()

add_custom_command(
  OUTPUT ${outputs}
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" --cpp_out=. ${protos}
  COMMAND protobuf::protoc -I "${CMAKE_CURRENT_SOURCE_DIR}" --grpc_out=.
          "--plugin=protoc-gen-grpc=${HEARTH_GRPC_PLUGIN}"
          "${CMAKE_CURRENT_SOURCE_DIR}/hearth/v1/service.proto"
  DEPENDS ${protos})

add_library(hearth_proto STATIC ${outputs})
target_include_directories(hearth_proto SYSTEM PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
# An install looks gRPC up under a name of its own, since its user may have a PkgConfig::grpc too.
target_link_libraries(hearth_proto PUBLIC protobuf::libprotobuf $<BUILD_INTERFACE:PkgConfig::grpc>
                                          $<INSTALL_INTERFACE:PkgConfig::hearth_grpc>)
