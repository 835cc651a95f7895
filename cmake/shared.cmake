# The shared libraries, linked from the objects of the static ones. They export what include/relief declares, and no more.

# Usage: add_shared_library(STATIC_TARGET LIBRARY...)
function(add_shared_library static)
  add_library(${static}_shared SHARED $<TARGET_OBJECTS:${static}>)
  add_dependencies(${static}_shared ${static})
  get_target_property(name ${static} OUTPUT_NAME)
  # Until 1.0, a minor version may change a struct.
  set_target_properties(${static}_shared PROPERTIES OUTPUT_NAME ${name} LINKER_LANGUAGE C VERSION ${PROJECT_VERSION}
                        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  target_link_libraries(${static}_shared PRIVATE ${ARGN})
  target_link_options(${static}_shared PRIVATE LINKER:--exclude-libs,ALL)
endfunction()

add_shared_library(relief_core ${core_dependencies})
target_sources(relief_core_shared PRIVATE ${stage_objects} ${cuda_objects})

# Public calls go to librelief.so. The helpers of src/base, which hold no state, come as hidden copies from the archive.
if(RELIEF_IO)
  add_shared_library(relief_io relief_core_shared relief_core ${io_dependencies})
  target_link_libraries(relief_io_shared INTERFACE relief_core_shared)
  set_target_properties(relief_io_shared PROPERTIES INSTALL_RPATH $ORIGIN)
endif()
