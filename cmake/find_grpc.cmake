# Makes the target PkgConfig::<name>. Other arguments go to pkg_check_modules. An install uses it too.
function(hearth_find_grpc name)
  # pkgconf 1.8 walks every path through Abseil's files, which takes CMake 20 seconds. What lies
  # deeper than this is linked by other libraries.
  set(depth "$ENV{PKG_CONFIG_MAXIMUM_TRAVERSE_DEPTH}")
  set(ENV{PKG_CONFIG_MAXIMUM_TRAVERSE_DEPTH} 6)
  pkg_check_modules(${name} ${ARGN} IMPORTED_TARGET grpc++)
  if(depth)
    set(ENV{PKG_CONFIG_MAXIMUM_TRAVERSE_DEPTH} "${depth}")
  else()
    unset(ENV{PKG_CONFIG_MAXIMUM_TRAVERSE_DEPTH})
  endif()
endfunction()
