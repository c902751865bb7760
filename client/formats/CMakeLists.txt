add_library(hearth_formats STATIC pla.cc pla_cubes.cc text_file.cc)
target_link_libraries(hearth_formats PUBLIC hearth_client absl::strings)
