find_package(SQLite3 3.34 REQUIRED)
find_package(SQLiteCpp REQUIRED)

hotkeyd_stage(history hotkeyd_report)
target_link_libraries(hotkeyd_history PRIVATE SQLiteCpp SQLite::SQLite3)
