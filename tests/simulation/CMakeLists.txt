# Generated traffic in simulated time, for the analysis tests and the detector's evaluation.
add_library(simulation STATIC simulation.cpp traffic.cpp)
target_include_directories(simulation PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(simulation PUBLIC hotkeyd_analysis hotkeyd_sampling)
