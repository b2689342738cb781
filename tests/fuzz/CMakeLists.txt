# run.sh links the targets with libFuzzer. Otherwise each is a short test that replays its seeds.
option(HOTKEYD_LIBFUZZER "Link the fuzz targets with libFuzzer (needs Clang)" OFF)

add_library(fuzz_target OBJECT target.cpp)
target_include_directories(fuzz_target PUBLIC ${PROJECT_SOURCE_DIR}/tests)
add_library(fuzz_streams STATIC streams.cpp ../unit/parser/traffic.cpp)
target_link_libraries(fuzz_streams PUBLIC native_parser)

if(HOTKEYD_LIBFUZZER)
  target_compile_options(native_parser PUBLIC -O1)
  # Only these files of their stages, because the rest is slow to compile with sanitizers.
  set(agent ${PROJECT_SOURCE_DIR}/agent)
  add_library(fuzz_naming STATIC ${agent}/names/key_name.cpp ${agent}/names/masking.cpp
                                 ${agent}/names/random_text.cpp ${agent}/window/patterns.cpp)
  target_include_directories(fuzz_naming PUBLIC ${agent} ${PROJECT_SOURCE_DIR}/include)
  find_package(absl REQUIRED)
  find_package(fmt REQUIRED)
  target_link_libraries(fuzz_naming PUBLIC absl::flat_hash_map fmt::fmt ${XXHASH_ARCHIVE}
                                           ${UTF8PROC_ARCHIVE})
else()
  add_library(fuzz_naming ALIAS hotkeyd_window)
  add_library(fuzz_replay OBJECT replay.cpp)
  target_link_libraries(fuzz_replay PRIVATE fuzz_target)
  add_compile_options(-O0)
endif()

function(hotkeyd_fuzz_target name library replay_rounds)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_target ${library})
  if(HOTKEYD_LIBFUZZER)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_replay)
    add_test(NAME fuzz_${name} COMMAND fuzz_${name} ${replay_rounds})
  endif()
endfunction()
hotkeyd_fuzz_target(requests fuzz_streams 2)
hotkeyd_fuzz_target(replies fuzz_streams 5)
hotkeyd_fuzz_target(names fuzz_naming 500)
