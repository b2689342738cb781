# Analysis is apart from the rest of the wiring, so that tests can drive it with generated samples.
add_library(hotkeyd_analysis STATIC analysis.cpp)
target_link_libraries(hotkeyd_analysis PUBLIC hotkeyd_window hotkeyd_detect)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/analysis\\.cpp$")
add_executable(hotkeyd ${sources})
target_link_libraries(
  hotkeyd PRIVATE hotkeyd_config hotkeyd_discovery hotkeyd_kernel hotkeyd_decode hotkeyd_sampling
                  hotkeyd_analysis hotkeyd_feed hotkeyd_history hotkeyd_http hotkeyd_live
                  hotkeyd_log cap)
