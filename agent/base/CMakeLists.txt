find_package(spdlog REQUIRED)

hotkeyd_stage(base fmt::fmt Threads::Threads)
target_link_libraries(hotkeyd_base PRIVATE spdlog::spdlog_header_only elf)
