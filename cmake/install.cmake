# What `cmake --install` copies. Nothing installed names the prefix, so the tree can be moved.

set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(packaging ${PROJECT_SOURCE_DIR}/packaging)

# Usage: install_library(STATIC_TARGET NAME PKG_CONFIG_NAME LIBS PRIVATE_LIBS).  Users link relief::NAME or relief::NAME_static.
function(install_library static name pc_name pc_libs pc_private_libs)
  set_target_properties(${static}_shared PROPERTIES EXPORT_NAME ${name})
  set_target_properties(${static} PROPERTIES EXPORT_NAME ${name}_static)
  install(TARGETS ${static}_shared ${static} EXPORT relief INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

  file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  list(JOIN pc_private_libs " " pc_private_libs)
  configure_file(${packaging}/relief.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

install_library(relief_core core relief-core -lrelief "${core_dependencies}")
if(RELIEF_IO)
  install_library(relief_io relief relief "-lrelief-io -lrelief" "${io_link_flags};${core_dependencies}")
endif()
install(DIRECTORY include/relief TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/relief)
install(EXPORT relief NAMESPACE relief:: FILE relief-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(relief-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/relief-config-version.cmake DESTINATION ${package_folder})

# The manual keeps the repository's layout, so that its links still work.
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/relief)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATADIR}/relief)

if(NOT RELIEF_IO)
  return()
endif()

install(TARGETS relief)
add_dependencies(relief relief_io_shared) # so that building the command is enough to install
install(FILES ${packaging}/completion.bash RENAME relief DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Under /usr, Debian's zsh looks in a folder of its own. The prefix is known only when installing.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr/?$" AND EXISTS /etc/debian_version)
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES ${packaging}/completion.zsh RENAME _relief DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")

if(NOT CMAKE_CROSSCOMPILING)
  add_custom_command(TARGET relief POST_BUILD COMMAND bash ${packaging}/write-man-page $<TARGET_FILE:relief> relief.1
                     VERBATIM)
  install(FILES ${PROJECT_BINARY_DIR}/relief.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
