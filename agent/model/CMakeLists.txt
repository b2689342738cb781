find_package(spdlog REQUIRED)
find_library(XXHASH_ARCHIVE libxxhash.a REQUIRED)
find_library(UTF8PROC_ARCHIVE libutf8proc.a REQUIRED)

hotkeyd_stage(model fmt::fmt)
target_link_libraries(hotkeyd_model PRIVATE spdlog::spdlog_header_only ${XXHASH_ARCHIVE}
                                            ${UTF8PROC_ARCHIVE})
