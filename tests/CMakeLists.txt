# Conformance needs no library, so that it also builds for arm64 and on a bare GPU machine.
add_executable(conformance conformance.c)
target_link_libraries(conformance relief_sim)
add_test(NAME conformance COMMAND conformance)
if(RELIEF_HAS_CUDA)
  target_compile_definitions(conformance PRIVATE WITH_CUDA_RUNTIME)
  target_include_directories(conformance SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

# The shim's back end comes first in the link, and so takes the place of the library's.
add_executable(conformance_shim conformance.c cuda_shim/backend.c cuda_shim/runtime.c)
target_include_directories(conformance_shim PRIVATE cuda_shim)
target_compile_definitions(conformance_shim PRIVATE WITH_CUDA_RUNTIME)
target_link_libraries(conformance_shim relief_sim)
add_test(NAME conformance_of_cuda_on_the_host COMMAND conformance_shim --cuda-only)

add_test(NAME conformance_on_a_gpu COMMAND conformance --cuda-only)
set_tests_properties(conformance_on_a_gpu PROPERTIES SKIP_RETURN_CODE 77)

if(NOT RELIEF_IO)
  return()
endif()

pkg_check_modules(cmocka IMPORTED_TARGET cmocka)
if(NOT cmocka_FOUND)
  message(STATUS "cmocka was not found, so most tests are left out")
  return()
endif()
add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC relief_sim PkgConfig::cmocka)

file(GLOB test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} test_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_options(test_memory PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc")

add_test(NAME test_command COMMAND /usr/bin/python3 -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/command)
set_tests_properties(test_command PROPERTIES ENVIRONMENT RELIEF=$<TARGET_FILE:relief>)
add_test(NAME example COMMAND example_flat_floor)
