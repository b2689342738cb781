pkg_check_modules(systemd REQUIRED IMPORTED_TARGET libsystemd)

hotkeyd_stage(log hotkeyd_report)
target_link_libraries(hotkeyd_log PRIVATE PkgConfig::systemd)
