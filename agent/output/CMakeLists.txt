find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(prometheus_core REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)
# civetweb's own CMake package also demands its command-line server.
find_library(CIVETWEB_LIBRARY civetweb REQUIRED)

hotkeyd_stage(output hotkeyd_model)
target_link_libraries(hotkeyd_output PRIVATE nlohmann_json::nlohmann_json Threads::Threads
                                             PkgConfig::prometheus_core ${CIVETWEB_LIBRARY})
target_link_libraries(hotkeyd_output PRIVATE PkgConfig::systemd)
include(page/page.cmake)
set_source_files_properties(agent_facts.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       HOTKEYD_VERSION="${PROJECT_VERSION}")
