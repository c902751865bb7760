# Runs between installing and packing, and makes the changes that are Debian's alone.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(manual "${root}/usr/share/doc/${CPACK_PACKAGE_NAME}")

file(RENAME "${root}/usr/share/zsh/site-functions" "${root}/usr/share/zsh/vendor-completions")
file(REMOVE "${manual}/LICENSE")
configure_file("${CMAKE_CURRENT_LIST_DIR}/copyright" "${manual}/" COPYONLY NO_SOURCE_PERMISSIONS)
if(EXISTS "${root}/usr/bin/hearthd")
  configure_file("${CMAKE_CURRENT_LIST_DIR}/default" "${root}/etc/default/hearthd" COPYONLY
                 NO_SOURCE_PERMISSIONS)
endif()

file(GLOB_RECURSE libraries "${root}/*.a")
execute_process(COMMAND strip --strip-debug ${libraries} COMMAND_ERROR_IS_FATAL ANY)
# Whatever the umask of the user who packs.
execute_process(COMMAND chmod -R u=rwX,go=rX "${root}" COMMAND_ERROR_IS_FATAL ANY)
