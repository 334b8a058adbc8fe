add_executable(width_test width_test.cc)
target_link_libraries(width_test PRIVATE wave)
target_compile_definitions(width_test PRIVATE EXPECTED="${CMAKE_CURRENT_SOURCE_DIR}/width.txt")
add_test(NAME width_test COMMAND width_test)

add_test(NAME cli_reads COMMAND wave-cli ${CMAKE_CURRENT_SOURCE_DIR}/width.txt)
add_test(NAME cli_reads_model COMMAND wave-cli ${PROJECT_SOURCE_DIR}/models/downloaded.bin)
