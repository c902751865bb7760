file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hearth_nest STATIC ${sources})
target_link_libraries(hearth_nest PUBLIC absl::statusor PRIVATE absl::flat_hash_map absl::strings)
