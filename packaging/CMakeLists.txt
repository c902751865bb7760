# What `cmake --install` gives, in three components: programs, service and development.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
set(share "${CMAKE_INSTALL_DATADIR}")
set(programs hearth)
set(package hearth-client)
if(HEARTH_DAEMON)
  list(APPEND programs hearthd)
  set(package hearth)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)
install(TARGETS ${programs})
if(TARGET hearth_preload)
  # The command looks for it in ../lib/hearth/.
  install(TARGETS hearth_preload DESTINATION lib/hearth)
endif()
install(PROGRAMS completion/complete DESTINATION "${share}/hearth")
foreach(program ${programs})
  install(FILES completion/hearth.bash DESTINATION "${share}/bash-completion/completions"
          RENAME ${program})
  install(FILES completion/hearth.fish DESTINATION "${share}/fish/vendor_completions.d"
          RENAME ${program}.fish)
endforeach()
install(FILES completion/hearth.zsh DESTINATION "${share}/zsh/site-functions" RENAME _hearth)
install(FILES ../CONTRIBUTING.md ../LICENSE ../README.md DESTINATION "${share}/doc/${package}")
install(DIRECTORY ../docs ../examples DESTINATION "${share}/doc/${package}"
        PATTERN CMakeLists.txt EXCLUDE PATTERN __pycache__ EXCLUDE)

if(HEARTH_DAEMON)
  set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME service)
  install(CODE "set(bindir [[${CMAKE_INSTALL_BINDIR}]])")
  install(SCRIPT systemd/install_unit.cmake)
  install(FILES systemd/hearth.conf DESTINATION lib/sysusers.d)
endif()

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME development)
foreach(library client formats proto)
  set_target_properties(hearth_${library} PROPERTIES EXPORT_NAME ${library})
  install(TARGETS hearth_${library} EXPORT HearthTargets
          INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
endforeach()
target_compile_features(hearth_client INTERFACE cxx_std_20)
install(DIRECTORY ../client/cpp/include/hearth TYPE INCLUDE)
install(DIRECTORY ../proto/hearth TYPE INCLUDE FILES_MATCHING PATTERN *.proto)

set(configuration "${CMAKE_INSTALL_LIBDIR}/cmake/Hearth")
# No release takes a public name away.
write_basic_package_version_file(HearthConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(EXPORT HearthTargets NAMESPACE Hearth:: DESTINATION "${configuration}")
install(FILES HearthConfig.cmake "${CMAKE_CURRENT_BINARY_DIR}/HearthConfigVersion.cmake"
              ../cmake/find_grpc.cmake DESTINATION "${configuration}")

include(debian/package.cmake)
