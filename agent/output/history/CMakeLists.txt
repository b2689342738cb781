find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(SQLite3 3.34 REQUIRED)

hotkeyd_stage(history hotkeyd_model)
target_link_libraries(hotkeyd_history PRIVATE hotkeyd_output nlohmann_json::nlohmann_json
                                              SQLite::SQLite3 Threads::Threads)
