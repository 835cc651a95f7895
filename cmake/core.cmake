# librelief: the mapper, planners, controller, tracker and fleet, with one build of the CPU stages for each vector
# instruction set, and CUDA if nvcc is found.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(simd_variants sse2 avx2 avx512)
  set(avx2_flags -mavx2 -mbmi -mbmi2 -mpopcnt)
  set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mprefer-vector-width=512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(simd_variants neon)
else()
  message(FATAL_ERROR "Relief runs on x86-64 and arm64, not on ${CMAKE_SYSTEM_PROCESSOR}")
endif()

# Without the first two, GCC turns selects into branches, and the vectorised loops become 50% longer.
# The third is for correctness: GCC 12's vectoriser of straight-line code gets the sign of a sum of comparisons wrong.
set(gcc_flags -fno-thread-jumps -fno-tree-sink -fno-tree-slp-vectorize -fno-var-tracking-assignments)

# With a sanitizer's checks in them, the stages take over four times as long to compile at -O3.
set(stage_level -O3)
if(RELIEF_SANITIZE)
  set(stage_level -O1)
endif()

file(GLOB stage_sources CONFIGURE_DEPENDS src/*/cpu/*stages.c)
set(stage_objects)
foreach(variant ${simd_variants})
  add_library(stages_${variant} OBJECT ${stage_sources})
  target_compile_definitions(stages_${variant} PRIVATE SIMD_VARIANT=${variant})
  target_compile_options(stages_${variant} PRIVATE ${${variant}_flags} $<$<NOT:$<CONFIG:Debug>>:${stage_level}>
                         "$<$<C_COMPILER_ID:GNU>:${gcc_flags}>")
  list(APPEND stage_objects $<TARGET_OBJECTS:stages_${variant}>)
endforeach()

if(RELIEF_CUDA)
  find_program(CMAKE_CUDA_COMPILER nvcc HINTS /usr/local/cuda/bin)
endif()
if(RELIEF_CUDA AND CMAKE_CUDA_COMPILER)
  # By default it builds for those that the toolkit knows of Xavier, GTX 16xx, RTX 30xx and 40xx, Orin and H100. They
  # share the PTX of the oldest, which is made only once, and which the driver compiles for any other card.
  set(cuda_codes)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known_codes)
    string(REGEX MATCHALL "sm_(72|75|86|87|90)" cards "${known_codes}")
    if(NOT cards)
      message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} names no card that Relief runs on: it needs CUDA 11.4 or later. "
                          "Set RELIEF_CUDA to OFF to build without it.")
    endif()
    list(REMOVE_DUPLICATES cards)
    list(SORT cards)
    list(GET cards 0 oldest)
    string(REPLACE "sm_" "" oldest ${oldest})
    set(CMAKE_CUDA_ARCHITECTURES ${oldest}-virtual)
    list(TRANSFORM cards PREPEND "--generate-code=arch=compute_${oldest},code=" OUTPUT_VARIABLE cuda_codes)
  endif()
  enable_language(CUDA)
  list(REMOVE_ITEM CMAKE_CUDA_IMPLICIT_LINK_LIBRARIES stdc++) # the kernels need none of it
  find_package(CUDAToolkit REQUIRED)
  # The host flags keep libstdc++ out of the link.
  set(cuda_flags --fmad=false -Xptxas=--warn-on-spills -Xcompiler=-fno-exceptions,-fno-threadsafe-statics,-ffp-contract=off)
  if(RELIEF_WERROR)
    list(APPEND cuda_flags -Werror=all-warnings)
  endif()
  file(GLOB cuda_sources CONFIGURE_DEPENDS src/*/cuda/backend.cu)
  add_library(cuda_backend OBJECT ${cuda_sources})
  target_compile_options(cuda_backend PRIVATE ${cuda_flags} ${cuda_codes})
  set_target_properties(cuda_backend PROPERTIES CUDA_VISIBILITY_PRESET hidden)
  set(cuda_objects $<TARGET_OBJECTS:cuda_backend>)
  set(cuda_runtime ${CUDA_cudart_static_LIBRARY} -ldl -lrt)
  set(RELIEF_HAS_CUDA ON)
else()
  file(GLOB cuda_absent CONFIGURE_DEPENDS src/*/cuda/absent.c)
endif()

file(GLOB core_sources CONFIGURE_DEPENDS src/base/*.c src/terrain/*.c src/map/*.c src/survey/*.c src/cloud/*.c
     src/footholds/*.c src/odometry/*.c src/plan/*.c src/control/*.c src/track/*.c src/navigate/*.c
     src/fleet/*.c src/*/cpu/backend.c)
add_library(relief_core STATIC ${core_sources} ${stage_objects} ${cuda_objects} ${cuda_absent})
set_target_properties(relief_core PROPERTIES OUTPUT_NAME relief)
target_include_directories(relief_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
find_package(Threads REQUIRED)
set(core_dependencies ${cuda_runtime} -lm ${CMAKE_THREAD_LIBS_INIT})
target_link_libraries(relief_core PRIVATE ${core_dependencies})
