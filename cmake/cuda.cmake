# Compiles device code, and nothing else, with nvcc. The daemon embeds the result and hands it to
# the driver, so it links no CUDA library and starts on a host that has none.
if(HEARTH_CUDA)
  find_program(HEARTH_NVCC nvcc PATHS /usr/local/cuda/bin)
else()
  unset(HEARTH_NVCC CACHE)
endif()
if(NOT HEARTH_NVCC)
  message(STATUS "CUDA back end: not built")
  return()
endif()

set(HEARTH_CUDA_ARCHITECTURES "" CACHE STRING "Such as 80;90. Empty: the local cards', else 80;90")
set(architectures ${HEARTH_CUDA_ARCHITECTURES})
if(NOT architectures)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE cards RESULT_VARIABLE failed ERROR_QUIET TIMEOUT 10)
  if(NOT failed)
    string(REGEX MATCHALL "[0-9]+\\.[0-9]" cards "${cards}")
    string(REPLACE "." "" architectures "${cards}")
    list(FILTER architectures INCLUDE REGEX "^([89].|...)$")
    list(REMOVE_DUPLICATES architectures)
    list(SORT architectures COMPARE NATURAL)
  endif()
endif()
if(NOT architectures)
  set(architectures 80 90)
endif()
message(STATUS "CUDA back end: for ${architectures}")

get_filename_component(nvcc_folder "${HEARTH_NVCC}" DIRECTORY)
find_path(HEARTH_CUDA_INCLUDE cuda.h HINTS "${nvcc_folder}/../include"
          REQUIRED)

# Makes `target`, a library that holds the sources' machine code for each architecture, and their
# PTX for any newer card.
#
# The sources are compiled as one. Between separately compiled functions, each of a block's
# threads saves its registers on every call, which takes longer than a small instruction does.
function(hearth_add_device_image target)
  list(GET architectures -1 newest)
  set(flags -std=c++20 -O3 --fmad=false --expt-relaxed-constexpr --threads 2
            "-I${PROJECT_SOURCE_DIR}" "-gencode=arch=compute_${newest},code=compute_${newest}")
  foreach(architecture ${architectures})
    list(APPEND flags "-gencode=arch=compute_${architecture},code=sm_${architecture}")
  endforeach()
  if(HEARTH_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()

  set(image "${CMAKE_CURRENT_BINARY_DIR}/device_image")
  list(TRANSFORM ARGN REPLACE ".+" "#include \"kernels/\\0\"\n" OUTPUT_VARIABLE includes)
  string(CONCAT includes ${includes})
  file(CONFIGURE OUTPUT "${image}.cu" CONTENT "${includes}")
  add_custom_command(
    OUTPUT "${image}.fatbin"
    COMMAND "${HEARTH_NVCC}" ${flags} -fatbin -MD -MF "${image}.d" "${image}.cu"
            -o "${image}.fatbin"
    DEPENDS "${image}.cu"
    DEPFILE "${image}.d"
    COMMENT "Compiling the kernel for the GPU")

  # server/device/cuda_driver.cc declares the symbol.
  file(CONFIGURE OUTPUT "${image}.s" CONTENT ".section .rodata
.balign 16
.globl kHearthDeviceImage
kHearthDeviceImage: .incbin \"${image}.fatbin\"
.section .note.GNU-stack,\"\",@progbits
")
  add_custom_command(
    OUTPUT "${image}.o"
    COMMAND "${CMAKE_C_COMPILER}" -c "${image}.s" -o "${image}.o"
    DEPENDS "${image}.s" "${image}.fatbin")
  add_library(${target} STATIC "${image}.o")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${target} SYSTEM INTERFACE "${HEARTH_CUDA_INCLUDE}")
endfunction()
