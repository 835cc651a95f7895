# The Debian package, which `cpack` makes in the build folder.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Relief project")
set(CPACK_PACKAGE_DESCRIPTION
    "Relief turns depth images, lidar scans and odometry into a terrain map that a
robot can drive on, and plans, controls and tracks on top of it. This package
holds the command, the C libraries, their headers and the manual.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libgeotiff5, libmicrohttpd12") # loaded at run time, so dpkg-shlibdeps cannot see them
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
include(CPack)
