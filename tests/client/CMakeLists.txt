target_sources(
  hearth_tests
  PRIVATE cli/bdd_stats_test.cc
          cli/commands_test.cc
          cli/process.cc
          cpp/bdd_test.cc
          cpp/program_test.cc
          cpp/relay.cc
          cpp/session_test.cc
          cpp/structure_test.cc
          formats/pla_test.cc
          formats/text_file_test.cc)
target_link_libraries(hearth_tests PRIVATE hearth_client hearth_formats hearth_proto GTest::gmock)
add_dependencies(hearth_tests hearth hearth_tour hearthd)
