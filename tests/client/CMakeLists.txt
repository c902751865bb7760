file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
target_sources(hearth_tests PRIVATE ${sources})
target_link_libraries(hearth_tests PRIVATE hearth_client hearth_formats hearth_logic hearth_proto
                                           GTest::gmock nlohmann_json::nlohmann_json PNG::PNG ZLIB::ZLIB)
add_dependencies(hearth_tests hearth hearth_tour hearthd)
