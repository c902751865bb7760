file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hearth_lift STATIC ${sources})
target_link_libraries(hearth_lift PUBLIC hearth_nest absl::function_ref absl::statusor
                      PRIVATE absl::flat_hash_map absl::str_format absl::strings Zydis::Zydis)
