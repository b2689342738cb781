find_package(absl REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS update.lua)
file(READ update.lua script)
file(CONFIGURE OUTPUT update_script.inc CONTENT "R\"lua(@script@)lua\"\n" @ONLY)

hotkeyd_stage(feed hotkeyd_model)
target_include_directories(hotkeyd_feed PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(hotkeyd_feed PRIVATE hotkeyd_output nlohmann_json::nlohmann_json
                                           absl::strings hiredis Threads::Threads)
