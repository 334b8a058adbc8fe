foreach(T int "unsigned char")
  string(MAKE_C_IDENTIFIER "fill_${T}" name)
  configure_file(fill.cu.in ${name}.cu @ONLY)
  list(APPEND instances ${name}.cu)
endforeach()

add_library(wave_kernels OBJECT seed.cu ${instances})
set_target_properties(wave_kernels PROPERTIES CUDA_SEPARABLE_COMPILATION ON)
target_include_directories(wave_kernels PRIVATE .)
target_compile_options(wave_kernels PRIVATE --use_fast_math -Xcudafe=--diag_suppress=177)

add_library(wave_hopper STATIC hopper.cu)
set_target_properties(wave_hopper PROPERTIES CUDA_ARCHITECTURES 90a-real)
