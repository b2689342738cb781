# One static library for each folder. Stages link the model and never each other.
function(hotkeyd_stage name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(hotkeyd_${name} STATIC ${sources})
  target_include_directories(hotkeyd_${name} PUBLIC ${PROJECT_SOURCE_DIR}/agent
                                                    ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(hotkeyd_${name} PUBLIC ${ARGN})
endfunction()

find_package(fmt REQUIRED)

add_subdirectory(model)
add_subdirectory(config)
add_subdirectory(discovery)
add_subdirectory(capture)
add_subdirectory(window)
add_subdirectory(detect)
add_subdirectory(output)
add_subdirectory(output/live)
add_subdirectory(output/history)
add_subdirectory(output/feed)

# The wiring. Analysis is apart so that tests can drive it with generated samples.
add_library(hotkeyd_analysis STATIC analysis.cpp)
target_link_libraries(hotkeyd_analysis PUBLIC hotkeyd_window hotkeyd_detect)

add_executable(hotkeyd agent.cpp agent_servers.cpp check.cpp heap.cpp main.cpp outputs.cpp privileges.cpp run.cpp
                       signals.cpp)
target_link_libraries(hotkeyd PRIVATE hotkeyd_analysis hotkeyd_capture hotkeyd_config hotkeyd_feed
                                      hotkeyd_discovery hotkeyd_live hotkeyd_history hotkeyd_output cap)
