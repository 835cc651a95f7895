# The simulator, the command, the benchmarks and the examples.

file(GLOB sim_sources CONFIGURE_DEPENDS src/sim/*.c)
add_library(relief_sim STATIC ${sim_sources})
target_link_libraries(relief_sim PUBLIC relief_core)

# The command holds its own copy of the libraries, so it runs from any prefix and starts sooner.
if(RELIEF_IO)
  file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
  add_executable(relief ${cli_sources})
  target_link_libraries(relief relief_io relief_sim)
endif()

if(NOT RELIEF_TESTS OR NOT RELIEF_IO)
  set(only_on_request EXCLUDE_FROM_ALL)
endif()

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
foreach(source ${bench_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${only_on_request} ${source})
  target_link_libraries(bench_${name} relief_sim $<TARGET_NAME_IF_EXISTS:relief_io>)
endforeach()
if(RELIEF_HAS_CUDA)
  target_compile_definitions(bench_sizes PRIVATE WITH_CUDA_RUNTIME)
  target_include_directories(bench_sizes SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()

if(RELIEF_IO)
  add_library(relief::relief ALIAS relief_io)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  add_subdirectory(examples ${only_on_request})
  unset(CMAKE_RUNTIME_OUTPUT_DIRECTORY)
endif()
