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

# Makes `target`, a library that holds two images: the sources linked for each architecture, and
# each source's PTX, which the driver links for any newer card.
function(hearth_add_device_image target)
  set(machine_code "")
  foreach(architecture ${architectures})
    list(APPEND machine_code "-gencode=arch=compute_${architecture},code=sm_${architecture}")
  endforeach()
  list(GET architectures -1 newest)
  # 64 registers let a block of 1,024 threads fit on a multiprocessor.
  set(flags -std=c++20 -O3 -rdc=true -maxrregcount=64 --fmad=false --expt-relaxed-constexpr
            "-I${PROJECT_SOURCE_DIR}" "-gencode=arch=compute_${newest},code=compute_${newest}")
  if(HEARTH_WERROR)
    list(APPEND flags -Werror=all-warnings)
  endif()

  set(parts "")
  set(assembly ".section .rodata\n")
  set(table "")
  foreach(source ${ARGN})
    string(MAKE_C_IDENTIFIER "${source}" name)
    set(part "${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin")
    add_custom_command(
      OUTPUT "${part}"
      COMMAND "${HEARTH_NVCC}" ${flags} ${machine_code} -x cu -fatbin -MD -MF "${part}.d"
              "${CMAKE_CURRENT_SOURCE_DIR}/${source}" -o "${part}"
      DEPENDS "${source}"
      DEPFILE "${part}.d"
      COMMENT "Compiling ${source} for the GPU")
    list(APPEND parts "${part}")
    string(APPEND assembly ".balign 16\n${name}: .incbin \"${part}\"\n${name}_end:\n")
    string(APPEND table ".quad ${name}, ${name}_end - ${name}\n")
  endforeach()

  set(linked "${CMAKE_CURRENT_BINARY_DIR}/linked.fatbin")
  add_custom_command(
    OUTPUT "${linked}"
    COMMAND "${HEARTH_NVCC}" ${machine_code} -dlink -fatbin -cudadevrt=none ${parts} -o "${linked}"
    DEPENDS ${parts}
    COMMENT "Linking the GPU's image")

  # server/device/cuda_image.h declares these symbols.
  set(embedding "${CMAKE_CURRENT_BINARY_DIR}/device_image.s")
  file(CONFIGURE OUTPUT "${embedding}" CONTENT "${assembly}.balign 16
.globl kHearthLinkedImage, kHearthImageParts
kHearthLinkedImage: .incbin \"${linked}\"
.section .data.rel.ro
.balign 16
kHearthImageParts:
${table}.quad 0, 0
.section .note.GNU-stack,\"\",@progbits
")
  add_custom_command(
    OUTPUT "${embedding}.o"
    COMMAND "${CMAKE_C_COMPILER}" -c "${embedding}" -o "${embedding}.o"
    DEPENDS "${embedding}" "${linked}")
  add_library(${target} STATIC "${embedding}.o")
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${target} SYSTEM INTERFACE "${HEARTH_CUDA_INCLUDE}")
endfunction()
