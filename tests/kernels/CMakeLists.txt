find_package(nlohmann_json REQUIRED)

add_executable(many_looks many_looks.cpp ${PROJECT_SOURCE_DIR}/agent/app/capture.cpp
                          ${PROJECT_SOURCE_DIR}/agent/app/tap.cpp)
target_link_libraries(many_looks PRIVATE hotkeyd_kernel hotkeyd_decode hotkeyd_sampling
                                         hotkeyd_skeleton bpf nlohmann_json::nlohmann_json)
