# find_package(Hearth) gives Hearth::client, and Hearth::formats for <hearth/diagram_text.h>.
# The libraries are static, so a program links what they use.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(absl)
find_dependency(Protobuf)
find_dependency(ZLIB)
find_dependency(PkgConfig)
include("${CMAKE_CURRENT_LIST_DIR}/find_grpc.cmake")
hearth_find_grpc(hearth_grpc QUIET)
if(NOT TARGET PkgConfig::hearth_grpc)
  set(Hearth_FOUND FALSE)
  set(Hearth_NOT_FOUND_MESSAGE "pkg-config does not find grpc++, which is libgrpc++-dev on Debian")
  return()
endif()

include("${CMAKE_CURRENT_LIST_DIR}/HearthTargets.cmake")
