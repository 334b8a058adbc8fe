set(WAVE_FAST ON)
configure_file(config.h.in ${PROJECT_BINARY_DIR}/include/wave/config.h)

# A header that the build writes, and that has the name of one of NVIDIA's.
add_custom_command(OUTPUT private/nccl.h COMMAND ${CMAKE_COMMAND} -DOUT=private/nccl.h -P ${CMAKE_CURRENT_SOURCE_DIR}/ranks.cmake)

add_library(wave SHARED wave.cc width.c private/nccl.h)
set_target_properties(wave PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1)
target_include_directories(wave
  PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
  PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/private)
target_compile_definitions(wave PUBLIC WAVE_SHARED PRIVATE WIDTH=8)
target_link_libraries(wave PRIVATE wave_kernels rng m)
target_link_options(wave PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/wave.map)

add_library(wave_sve STATIC EXCLUDE_FROM_ALL width.c width_sve.c)
target_compile_options(wave_sve PRIVATE -march=armv8-a+sve)

add_executable(wave-cli main.cc)
target_link_libraries(wave-cli PRIVATE wave)
target_compile_options(wave-cli PRIVATE -mtune=native)
install(TARGETS wave wave-cli)
