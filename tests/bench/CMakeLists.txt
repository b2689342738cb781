find_package(absl REQUIRED)
find_package(fmt REQUIRED)

# A private Redis and a load for it. The demo uses them too.
add_library(bench_load STATIC load.cpp process.cpp server.cpp tls.cpp workload.cpp)
target_include_directories(bench_load PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(bench_load PUBLIC fmt::fmt PRIVATE hiredis ssl crypto)

add_executable(overhead_bench
  bystander.cpp cells.cpp grid.cpp main.cpp pair.cpp scan.cpp watchers.cpp)
target_link_libraries(overhead_bench PRIVATE bench_load absl::strings bpf)
# Nothing in these is timed, and their libraries are slow to optimise.
set_source_files_properties(cells.cpp main.cpp watchers.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(detection_bench detection/labels.cpp detection/main.cpp detection/scenario.cpp)
target_link_libraries(detection_bench PRIVATE simulation fmt::fmt)
