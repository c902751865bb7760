file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hearth_client STATIC ${sources})
target_include_directories(hearth_client PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(
  hearth_client
  PUBLIC absl::span absl::status absl::statusor absl::time
  PRIVATE hearth_proto absl::cleanup absl::cord absl::flat_hash_map absl::function_ref
          absl::inlined_vector absl::strings Threads::Threads)
