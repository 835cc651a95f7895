# librelief-io: file formats, ROS, pictures, reports and the commands' jobs.

find_package(PkgConfig REQUIRED)
pkg_check_modules(formats REQUIRED IMPORTED_TARGET yaml-0.1 libpng libjpeg libtiff-4 jansson libzstd liblz4 sqlite3 libdeflate
                  expat cairo freetype2)
find_package(BZip2 REQUIRED)

# CXSparse solves the pose graph. Unlike CHOLMOD it is under the LGPL throughout, and loads no BLAS at the start.
find_path(RELIEF_CXSPARSE_HEADERS cs.h REQUIRED PATH_SUFFIXES suitesparse)
find_library(RELIEF_CXSPARSE cxsparse REQUIRED)
set(io_dependencies PkgConfig::formats BZip2::BZip2 ${RELIEF_CXSPARSE} ${CMAKE_DL_LIBS})
set(io_link_flags ${formats_STATIC_LDFLAGS} -lbz2 -lcxsparse -ldl) # the same, for users of the installed archive

# PROJ and libgeotiff are loaded when a file needs them, so the build needs only their headers.
find_path(RELIEF_PROJ_HEADERS proj.h REQUIRED)
find_path(RELIEF_GEOTIFF_HEADERS geo_normalize.h REQUIRED PATH_SUFFIXES geotiff libgeotiff)

# So is libmicrohttpd, when a live view is opened.
find_path(RELIEF_HTTP_HEADERS microhttpd.h REQUIRED)

# The pictures' font is built into the library, so that they look the same on every machine.
find_file(RELIEF_FONT DejaVuSans.ttf REQUIRED NO_CMAKE_FIND_ROOT_PATH DOC "The TrueType font of the pictures"
          PATHS /usr/share/fonts /usr/local/share/fonts PATH_SUFFIXES truetype/dejavu dejavu dejavu-sans-fonts truetype TTF)
set_source_files_properties(src/view/font.c PROPERTIES COMPILE_DEFINITIONS RELIEF_FONT_FILE="${RELIEF_FONT}"
                            OBJECT_DEPENDS ${RELIEF_FONT})

# Reading serialized messages needs Cyclone's internal headers, which change with each series. 11 came after 0.10.
if(RELIEF_DDS)
  pkg_check_modules(dds IMPORTED_TARGET CycloneDDS>=0.10 CycloneDDS<12)
endif()
if(RELIEF_DDS AND dds_FOUND)
  file(GLOB node_sources CONFIGURE_DEPENDS src/ros/dds/*.c src/jobs/node/*.c)
  list(FILTER node_sources EXCLUDE REGEX "/absent.c$")
  list(APPEND io_dependencies PkgConfig::dds)
  list(APPEND io_link_flags ${dds_LDFLAGS})
else()
  set(node_sources src/jobs/node/absent.c)
endif()

set(page ${PROJECT_SOURCE_DIR}/src/view/page)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js)
add_custom_command(
  OUTPUT report_assets.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=report_assets.c -P ${embedder}
  DEPENDS ${page_sources} ${embedder}
  VERBATIM)

# Only this library gets coverage for the fuzzers. In the mapper, it would only slow them down.
if(RELIEF_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

file(GLOB_RECURSE io_sources CONFIGURE_DEPENDS
     src/files/*.c src/poses/*.c src/loops/*.c src/formats/*.c src/ros/*.c src/view/*.c src/jobs/*.c)
list(FILTER io_sources EXCLUDE REGEX "/src/(ros/dds|jobs/node)/")
add_library(relief_io STATIC ${io_sources} ${node_sources} ${PROJECT_BINARY_DIR}/report_assets.c)
target_include_directories(relief_io SYSTEM PRIVATE ${RELIEF_PROJ_HEADERS} ${RELIEF_GEOTIFF_HEADERS} ${RELIEF_HTTP_HEADERS}
                           ${RELIEF_CXSPARSE_HEADERS})
set_target_properties(relief_io PROPERTIES OUTPUT_NAME relief-io)
target_link_libraries(relief_io PUBLIC relief_core "$<BUILD_INTERFACE:${io_dependencies}>"
                      INTERFACE "$<INSTALL_INTERFACE:${io_link_flags}>")
