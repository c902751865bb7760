target_sources(
  hearth_tests
  PRIVATE cli/bdd_checking_test.cc
          cli/bdd_draw_test.cc
          cli/bdd_stats_test.cc
          cli/commands_test.cc
          cli/long_jobs_test.cc
          cli/process.cc
          cli/published_searches_test.cc
          cli/published_test.cc
          cli/searches_test.cc
          cpp/array_test.cc
          cpp/bdd_test.cc
          cpp/program_test.cc
          cpp/queue_test.cc
          cpp/relay.cc
          cpp/search_test.cc
          cpp/session_test.cc
          cpp/structure_test.cc
          formats/aiger_test.cc
          formats/bench_test.cc
          formats/blif_test.cc
          formats/cnf_test.cc
          formats/diagram_text_test.cc
          formats/formula_test.cc
          formats/graph_file_test.cc
          formats/grid_files_test.cc
          formats/knapsack_file_test.cc
          formats/pla_test.cc
          formats/read_test.cc
          formats/structural_order_test.cc
          formats/text_file_test.cc
          logic/equivalence_test.cc
          logic/model.cc
          logic/reach_test.cc)
target_link_libraries(hearth_tests PRIVATE hearth_client hearth_formats hearth_logic hearth_proto
                                           GTest::gmock nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
add_dependencies(hearth_tests hearth hearth_tour hearthd)
