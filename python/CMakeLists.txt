# The Python package. In a build of your own it is importable from python/ in the build's folder.

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)

file(GLOB cython_sources CONFIGURE_DEPENDS src/*.pyx src/*.pxd src/*.pxi)
add_custom_command(
  OUTPUT _relief.c
  COMMAND Python::Interpreter -m cython --warning-errors --module-name relief._relief
          ${CMAKE_CURRENT_SOURCE_DIR}/src/_relief.pyx --output-file _relief.c
  DEPENDS ${cython_sources}
  VERBATIM)

# The compiler holds src/c_api.pxd against the real headers, so those warnings are errors. The others are Cython's own.
set(generated_flags -O2 -Wno-error -Wno-shadow -Wno-unused -Wno-strict-prototypes -Wno-missing-field-initializers
                    -Werror=implicit-function-declaration -Werror=incompatible-pointer-types -Werror=int-conversion)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/_relief.c PROPERTIES COMPILE_OPTIONS "${generated_flags}")

Python_add_library(python_package MODULE WITH_SOABI ${CMAKE_CURRENT_BINARY_DIR}/_relief.c src/points.c)
set_target_properties(python_package PROPERTIES OUTPUT_NAME _relief LIBRARY_OUTPUT_DIRECTORY relief)
target_include_directories(python_package PRIVATE src)
# Debian keeps its own NumPy's headers among Python's, and those may not be the ones that Cython has read.
target_include_directories(python_package SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
target_compile_definitions(python_package PRIVATE NPY_NO_DEPRECATED_API=NPY_1_7_API_VERSION)
target_link_libraries(python_package PRIVATE relief_io)
target_link_options(python_package PRIVATE LINKER:--exclude-libs,ALL)

if(SKBUILD)
  # PROJ is loaded through a library that only depends on it, so that auditwheel finds and bundles it.
  find_library(RELIEF_GEOTIFF_LIBRARY geotiff REQUIRED)
  find_file(RELIEF_PROJ_DATABASE proj.db REQUIRED HINTS ${RELIEF_PROJ_HEADERS}/../share/proj)
  add_library(relief-proj MODULE src/proj_loader.c)
  target_link_libraries(relief-proj PRIVATE -Wl,--no-as-needed ${RELIEF_GEOTIFF_LIBRARY})
  add_dependencies(python_package relief-proj)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/formats/crs/proj_library.c TARGET_DIRECTORY relief_io PROPERTIES
                              COMPILE_DEFINITIONS RELIEF_BUNDLES_PROJ)
  install(TARGETS python_package relief-proj LIBRARY DESTINATION relief COMPONENT python)
  install(FILES ${RELIEF_PROJ_DATABASE} DESTINATION relief COMPONENT python)
  return()
endif()

file(GLOB package_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} relief/*.py relief/*.pyi relief/*.typed)
foreach(name ${package_files})
  configure_file(${name} ${name} COPYONLY)
endforeach()

if(RELIEF_TESTS)
  add_library(bench_python MODULE ${PROJECT_SOURCE_DIR}/bench/python/calls.c)
  target_link_libraries(bench_python PRIVATE relief_io)
  add_test(NAME python COMMAND Python::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/python)
  set_tests_properties(python PROPERTIES ENVIRONMENT "RELIEF=$<TARGET_FILE:relief>;PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}")
endif()
