find_package(CLI11 REQUIRED)

hotkeyd_stage(config hotkeyd_model)
target_link_libraries(hotkeyd_config PRIVATE CLI11::CLI11 absl::strings boost_url)
target_compile_definitions(hotkeyd_config PRIVATE HOTKEYD_VERSION="${PROJECT_VERSION}")
