target_sources(
  hearth_bench
  PRIVATE a_star.cc
          array.cc
          array_clients.cc
          batches.cc
          figures.cc
          knapsack.cc
          median_work.cc
          nests.cc
          parallel.cc
          path_work.cc
          paths.cc
          queue.cc
          queue_peers.cc
          queue_work.cc
          rig.cc
          routes.cc
          selection.cc
          suite.cc
          sweep.cc
          trie_peer.cc
          version_tree.cc)

# A peer that is not found says so in its row. Only its own file is compiled again when it comes.
find_package(TBB QUIET)
set_source_files_properties(queue_peers.cc TARGET_DIRECTORY hearth_bench
                            PROPERTIES COMPILE_DEFINITIONS "HEARTH_TBB=$<BOOL:${TBB_FOUND}>")
if(TBB_FOUND)
  target_link_libraries(hearth_bench PRIVATE TBB::tbb)
endif()

find_path(HEARTH_IMMER immer/map.hpp HINTS "${PROJECT_BINARY_DIR}/immer/usr/include")
if(HEARTH_IMMER)
  set(options -DHEARTH_IMMER=1 -idirafter "${HEARTH_IMMER}")
  # The trie counts bits at every level.
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
    list(APPEND options -mpopcnt)
  endif()
  set_source_files_properties(trie_peer.cc TARGET_DIRECTORY hearth_bench
                              PROPERTIES COMPILE_OPTIONS "${options}")
endif()

# It launches kernels of its own, so it is a program apart, with CUDA's runtime linked in.
if(HEARTH_NVCC)
  set(program "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/hearth_cub_sort")
  add_custom_command(
    OUTPUT "${program}"
    COMMAND "${HEARTH_NVCC}" -std=c++20 -O3 --expt-relaxed-constexpr "-I${PROJECT_SOURCE_DIR}"
            -gencode=arch=compute_80,code=sm_80 -arch=sm_90
            "${CMAKE_CURRENT_SOURCE_DIR}/cub_sort.cu" -o "${program}"
    DEPENDS cub_sort.cu cuda_calls.h draws.h
    COMMENT "Compiling the sort that stands beside the queue")
  add_custom_target(hearth_cub_sort_program DEPENDS "${program}")
  add_dependencies(hearth_bench hearth_cub_sort_program)
endif()
