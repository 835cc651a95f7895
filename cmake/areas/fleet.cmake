if(TARGET test_fleet_properties)
  target_link_options(test_fleet_properties PRIVATE "LINKER:--wrap=calloc,--wrap=realloc")
endif()
