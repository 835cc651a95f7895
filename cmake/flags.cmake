# How every C file is compiled.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.21)
  set(CMAKE_C_STANDARD 17)
endif()
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# No fused multiply-add, so that every processor gives the same bits. The next two flags change no result, and let
# loops with square roots and selects vectorise.
set(c_flags -ffp-contract=off -fno-math-errno -fno-trapping-math -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes)
if(RELIEF_WERROR)
  list(APPEND c_flags -Werror)
endif()
if(RELIEF_SANITIZE)
  list(APPEND c_flags -fsanitize=${RELIEF_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${RELIEF_SANITIZE})
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:C>:${c_flags}>")
add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE>)
include_directories(include src)
