find_package(SQLite3 3.34 REQUIRED)

hotkeyd_stage(history hotkeyd_report)
target_link_libraries(hotkeyd_history PRIVATE SQLite::SQLite3)
