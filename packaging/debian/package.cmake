# What `cpack` makes: hearth_*.deb, or without the daemon hearth-client_*.deb.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ${package})
set(CPACK_PACKAGE_CONTACT "The Hearth project" CACHE STRING "The .deb's Maintainer field")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
# Staged under DESTDIR, so that the unit names /usr/bin.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PRE_BUILD_SCRIPTS "${CMAKE_CURRENT_LIST_DIR}/arrange.cmake")

# The programs' libraries are found by dpkg-shlibdeps. The driver is loaded only if it is there.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What find_package(Hearth) looks for.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libabsl-dev, libgrpc++-dev, libprotobuf-dev, pkgconf, zlib1g-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, graphviz")

if(HEARTH_DAEMON)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "data-structure server for a GPU")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
Hearth keeps decision diagrams, priority queues, versioned arrays, vectors and
hash tables in the memory of a GPU or a CPU, for many programs at once.
This has the daemon, the command, the C++ client and the protocol's files.")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "procps, systemd-standalone-sysusers | systemd-sysusers")
  set(CPACK_DEBIAN_PACKAGE_CONFLICTS hearth-client)
  set(CPACK_DEBIAN_PACKAGE_REPLACES hearth-client)
  set(CPACK_DEBIAN_PACKAGE_PROVIDES hearth-client)
  foreach(file conffiles postinst postrm prerm)
    list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA "${CMAKE_CURRENT_LIST_DIR}/${file}")
  endforeach()
else()
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "client of the Hearth data-structure server")
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "\
This has the command, the C++ client and the protocol's files, for a host
whose Hearth daemon is elsewhere.")
endif()
include(CPack)
