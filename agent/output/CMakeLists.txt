find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(prometheus_core REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

hotkeyd_stage(output hotkeyd_model)
target_link_libraries(hotkeyd_output PRIVATE nlohmann_json::nlohmann_json Threads::Threads
                                             PkgConfig::prometheus_core boost_url)
target_link_libraries(hotkeyd_output PRIVATE PkgConfig::systemd)
include(page/page.cmake)
set_source_files_properties(agent_facts.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       HOTKEYD_VERSION="${PROJECT_VERSION}")
