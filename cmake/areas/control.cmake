# The controller's conformance. Like the mapper's, it needs no library, so it builds for arm64 and on a bare GPU machine.
if(NOT RELIEF_TESTS OR NOT EXISTS ${PROJECT_SOURCE_DIR}/tests/conformance_control.c)
  return()
endif()

add_executable(conformance_control tests/conformance_control.c)
add_executable(conformance_control_shim tests/conformance_control.c tests/cuda_shim/control.c tests/cuda_shim/runtime.c)
target_include_directories(conformance_control_shim PRIVATE tests/cuda_shim)
foreach(target conformance_control conformance_control_shim)
  target_link_libraries(${target} relief_sim)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()

add_test(NAME conformance_of_control COMMAND conformance_control)
add_test(NAME conformance_of_control_in_cuda_on_the_host COMMAND conformance_control_shim --cuda-only)
add_test(NAME conformance_of_control_on_a_gpu COMMAND conformance_control --cuda-only)
set_tests_properties(conformance_of_control_on_a_gpu PROPERTIES SKIP_RETURN_CODE 77)
