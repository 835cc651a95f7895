# Builds the examples against an installed Relief: cmake -S examples -B out -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.18)
project(relief_examples LANGUAGES C)

if(NOT TARGET relief::relief)
  find_package(relief 0.1 REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/realsense.c$")
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} relief::relief m)
endforeach()

find_package(realsense2 CONFIG QUIET)
if(realsense2_FOUND)
  add_executable(example_realsense realsense.c)
  target_link_libraries(example_realsense relief::relief realsense2::realsense2)
  # The SDK may bring a newer libstdc++ than the one that CUDA's linker would add.
  set_target_properties(example_realsense PROPERTIES LINKER_LANGUAGE C)
endif()
