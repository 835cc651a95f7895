# Embeds the report's page in librelief-io.
if(NOT RELIEF_IO)
  set_target_properties(bench_report example_playback PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()
set(page ${PROJECT_SOURCE_DIR}/src/view/page)
set(embedder ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
file(GLOB page_sources CONFIGURE_DEPENDS ${page}/*.html ${page}/*.css ${page}/*.js)
add_custom_command(
  OUTPUT report_assets.c
  COMMAND ${CMAKE_COMMAND} -DPAGE=${page} -DOUTPUT=report_assets.c -P ${embedder}
  DEPENDS ${page_sources} ${embedder}
  VERBATIM)
target_sources(relief_io PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/report_assets.c)
target_link_libraries(bench_report relief_io)
target_link_libraries(example_playback relief_io)
