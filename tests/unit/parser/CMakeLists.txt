# The kernel's parser and the agent's decoder, built natively and always with sanitizers.
set(agent ${PROJECT_SOURCE_DIR}/agent)
add_library(
  native_parser STATIC native_parser.c native_connection.cpp ${agent}/decode/backlog.cpp
                       ${agent}/model/command_catalog.cpp ${agent}/decode/conversation.cpp
                       ${agent}/decode/decoder.cpp)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(native_parser PUBLIC ${sanitizers} -O0 -g1)
target_compile_definitions(native_parser PUBLIC _GLIBCXX_ASSERTIONS)
target_link_options(native_parser PUBLIC ${sanitizers})
# GCC cannot unroll loops that it has instrumented, and no flag silences that warning alone.
set_source_files_properties(native_parser.c PROPERTIES COMPILE_OPTIONS "-fno-strict-aliasing;-w")
target_include_directories(
  native_parser PUBLIC ${PROJECT_SOURCE_DIR}/agent ${PROJECT_SOURCE_DIR}/bpf
                       ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/tests)
find_package(absl REQUIRED)
target_link_libraries(native_parser PUBLIC absl::flat_hash_map absl::flat_hash_set)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(parser_tests traffic.cpp ${tests})
target_link_libraries(parser_tests PRIVATE native_parser GTest::gtest_main)
add_test(NAME parser COMMAND parser_tests)
