add_subdirectory(lift)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hearth_offload STATIC ${sources})
target_link_libraries(
  hearth_offload
  PUBLIC hearth_client hearth_lift absl::synchronization
  PRIVATE hearth_formats absl::cleanup nlohmann_json::nlohmann_json OpenSSL::Crypto
          PkgConfig::elfutils Threads::Threads Zydis::Zydis)

if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_subdirectory(preload)
  add_dependencies(hearth_offload hearth_preload)
endif()
