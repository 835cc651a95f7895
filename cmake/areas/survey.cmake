# This benchmark writes a map's files.
if(RELIEF_IO)
  target_link_libraries(bench_route relief_io)
else()
  set_target_properties(bench_route PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
