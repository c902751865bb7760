# The library that is loaded into the program. It links to nothing (system.h says why), so it takes
# no sanitizer, and none of the checks that need libc.
file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(hearth_preload MODULE ${sources})
set_target_properties(
  hearth_preload
  PROPERTIES PREFIX ""
             OUTPUT_NAME hearth-offload
             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
             CXX_VISIBILITY_PRESET hidden
             VISIBILITY_INLINES_HIDDEN ON
             UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(
  hearth_preload
  PRIVATE -O2 -march=x86-64 -mno-avx -fno-exceptions -fno-rtti -fno-math-errno -fno-sanitize=all
          -fno-stack-protector -fcf-protection=none -fno-lto -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(hearth_preload PRIVATE -nostdlib -fno-sanitize=all LINKER:--no-undefined)
