cmake_minimum_required(VERSION 3.20)
project(wave VERSION 1.2.3 LANGUAGES C CXX CUDA)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-Wall -Wshadow)

# A vendored library, which is included by its path from the top.
add_library(rng INTERFACE)
target_include_directories(rng INTERFACE ${PROJECT_SOURCE_DIR})

add_subdirectory(kernels)
add_subdirectory(src)

enable_testing()
add_subdirectory(tests)
