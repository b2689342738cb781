pkg_check_modules(prometheus_core REQUIRED IMPORTED_TARGET prometheus-cpp-core)

hotkeyd_stage(metrics hotkeyd_report)
target_link_libraries(hotkeyd_metrics PRIVATE PkgConfig::prometheus_core)
set_source_files_properties(agent_facts.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       HOTKEYD_VERSION="${PROJECT_VERSION}")
