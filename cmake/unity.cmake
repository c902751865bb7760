# With CMAKE_UNITY_BUILD, which the presets set, a few source files of a folder are compiled as one.
# Most of a file's time, in the compiler and in clang-tidy, goes on the headers of protobuf, gRPC and
# GoogleTest. So names in anonymous namespaces must be unique within a folder.

# More would lengthen the rebuild after one edit.
set(HEARTH_UNIT_FILES 8)

# Groups by folder, so that a new file leaves other folders' units, and their caches, as they were.
function(hearth_group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(base ${target} SOURCE_DIR)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${base}")
    if(NOT source MATCHES "\\.cc$" OR source MATCHES "\\.pb\\.cc$")
      continue()
    endif()
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
    string(MAKE_C_IDENTIFIER "${folder}" folder)
    list(LENGTH files_in_${folder} before)
    list(APPEND files_in_${folder} "${source}")
    math(EXPR unit "${before} / ${HEARTH_UNIT_FILES}")
    set_source_files_properties("${source}" TARGET_DIRECTORY ${target}
                                PROPERTIES UNITY_GROUP ${folder}_${unit})
  endforeach()
endfunction()

function(hearth_group_all_sources folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target ${targets})
    get_target_property(type ${target} TYPE)
    if(type MATCHES "EXECUTABLE|(STATIC|OBJECT)_LIBRARY")
      hearth_group_sources(${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(child ${children})
    hearth_group_all_sources("${child}")
  endforeach()
endfunction()
