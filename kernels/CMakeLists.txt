# Every instruction is compiled twice from these files: for the CPU back end, and for the GPU.
set(sources
    machine/instructions.cc
    machine/machine.cc
    members/inspect.cc
    members/instructions.cc)
foreach(structure bdd esfa graph grid heap knapsack nest selection table vector)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${structure}/*.cc")
  list(APPEND sources ${found})
endforeach()

add_library(hearth_kernels STATIC ${sources} team/cpu_team.cc)
# A job's image is bytes to the copy that moves it, and structures to everything else.
target_compile_options(hearth_kernels PRIVATE -fno-strict-aliasing)
# GCC does not vectorise the interpreter's loops over lanes at -O2.
if(NOT HEARTH_SANITIZE)
  set_source_files_properties(nest/run.cc PROPERTIES COMPILE_OPTIONS -O3)
endif()

include("${PROJECT_SOURCE_DIR}/cmake/cuda.cmake")
if(HEARTH_NVCC)
  hearth_add_device_image(hearth_device_image ${sources} machine/kernel.cu)
endif()
