pkg_check_modules(hiredis REQUIRED IMPORTED_TARGET GLOBAL hiredis)
target_sources(hearth_bench PRIVATE crowd.cc fairness.cc redis.cc same_host.cc service.cc soak.cc)
target_link_libraries(hearth_bench PRIVATE PkgConfig::hiredis)
