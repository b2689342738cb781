add_executable(hotkeyd_demo demo.cpp)
target_link_libraries(hotkeyd_demo PRIVATE bench_load)
