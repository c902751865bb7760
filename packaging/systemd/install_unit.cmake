# Runs when installing, since the unit names hearthd by its full path, and `cmake --install` may be
# given any prefix. It takes `bindir`.
cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX NORMALIZE OUTPUT_VARIABLE prefix)
cmake_path(ABSOLUTE_PATH bindir BASE_DIRECTORY "${prefix}")
string(REPLACE "%" "%%" bindir "${bindir}")
set(unit "${prefix}/lib/systemd/system/hearthd.service")
message(STATUS "Installing: $ENV{DESTDIR}${unit}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/hearthd.service.in" "$ENV{DESTDIR}${unit}" @ONLY
               NO_SOURCE_PERMISSIONS)
list(APPEND CMAKE_INSTALL_MANIFEST_FILES "${unit}")
