set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS update.lua)
file(READ update.lua script)
file(CONFIGURE OUTPUT update_script.inc CONTENT "R\"lua(@script@)lua\"\n" @ONLY)

hotkeyd_stage(feed hotkeyd_report)
target_include_directories(hotkeyd_feed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hotkeyd_feed PRIVATE absl::strings hiredis)
