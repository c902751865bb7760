target_sources(hearth_bench PRIVATE references.cc vector_peer.cc vectors.cc workshop.cc)

# CUB is slow to compile, so this is built only when it is named, as scripts/bundle does.
if(HEARTH_NVCC)
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/hearth_vector_peer")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${HEARTH_NVCC}" -std=c++20 -O3 --expt-relaxed-constexpr --extended-lambda
            "-I${PROJECT_SOURCE_DIR}" -arch=sm_90 "${CMAKE_CURRENT_SOURCE_DIR}/peer.cu" -ldl
            -o "${program}"
    DEPENDS peer.cu inputs.h loaded_library.h ../structures/cuda_calls.h ../structures/draws.h
    COMMENT "Compiling the peer of the operations on vectors")
  add_custom_target(hearth_vector_peer_program DEPENDS "${program}")
endif()
